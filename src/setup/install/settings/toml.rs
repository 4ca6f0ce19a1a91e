//! One table at the end of a TOML file.

use toml_edit::{Document, Item};

use super::{Addition, fault, lines};
use crate::base::{Error, Result};

pub struct Table {
    pub what: &'static str,
    pub path: [&'static str; 2],
    /// Its `key = value` lines.
    pub body: &'static str,
}

pub fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        fault(text, at, format!("this is not valid TOML: {}", error.message()))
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
        let (added, [holder, _]) = (lines::append(text, &self.text()), self.path);
        if parse(&added).is_ok_and(|file| self.find(&file).is_some_and(Item::is_table))
            && !parse(text)?.get(holder).is_some_and(Item::is_array_of_tables)
        {
            return Ok(added);
        }
        Err(Error::new(format!("`{holder}` is written in a way that no table can be added to"))
            .hint(format!("write its entries as `[{holder}.NAME]` tables")))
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
