//! Adds one table to the end of a TOML settings file, and removes it again.

use toml_edit::{Document, Item};

use super::{Addition, error_at_offset};
use crate::base::lines;
use crate::base::{Error, Result};

/// A TOML table that penta adds to a user's file, such as `[mcp_servers.penta]`.
pub struct Table {
    /// The table's name, as the plan of an install shows it.
    pub what: &'static str,
    /// The two parts of the table's header, such as `mcp_servers` and `penta`.
    pub path: [&'static str; 2],
    /// The table's `key = value` lines.
    pub body: String,
}

/// Parses a TOML file. An error names the line.
pub fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        error_at_offset(text, at, format!("this is not valid TOML: {}", error.message()))
    })
}

impl Table {
    fn text(&self) -> String {
        format!("[{}]\n{}", self.path.join("."), self.body)
    }

    fn find<'d>(&self, file: &'d Document<&str>) -> Option<&'d Item> {
        self.path.iter().try_fold(file.as_item(), |item, key| item.get(key))
    }
}

impl Addition for Table {
    fn what(&self) -> &'static str {
        self.what
    }

    fn add(&self, text: &str) -> Result<String> {
        if self.find(&parse(text)?).is_some() {
            return Ok(text.to_owned());
        }
        let added = lines::append(text, &self.text());
        let [parent, _] = self.path;
        if parse(&added).is_ok_and(|file| self.find(&file).is_some_and(Item::is_table))
            && !parse(text)?.get(parent).is_some_and(Item::is_array_of_tables)
        {
            return Ok(added);
        }
        Err(Error::new(format!("`{parent}` is written in a way that no table can be added to"))
            .hint(format!("write its entries as `[{parent}.NAME]` tables")))
    }

    fn remove(&self, text: &str) -> Result<String> {
        let file = parse(text)?;
        let span = self.find(&file).and_then(Item::as_table).and_then(|table| {
            let ends = table.iter().map(|(_, item)| Some(item.as_value()?.span()?.end));
            let end = ends.collect::<Option<Vec<_>>>()?.into_iter().max()?;
            Some(lines::around(text, table.span()?.start..end))
        });
        Ok(match span {
            Some(span) if text[span.clone()].lines().eq(self.text().lines()) => {
                lines::cut(text, span)
            }
            _ => text.to_owned(),
        })
    }
}
