//! Adds penta's marked section to an instruction file such as AGENTS.md, and takes it out again.
//! The section's first line names the hosts that need it, so that in any clone the section is
//! removed with the last of those hosts.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::base::document::carriage_returns;
use crate::base::{Result, lines};
use crate::hosts::agent_files::{SECTION_BEGIN as BEGIN, SECTION_END as END};
use crate::setup::install::renewal;
use crate::setup::install::settings::{Addition, error_at_offset};

const TEXT: &str = include_str!("../../../../templates/hosts/instructions.md");
const IMPORT: &str = "@AGENTS.md\n";

/// The text that one host needs in an instruction file such as AGENTS.md, where it goes between
/// penta's `begin` and `end` comments.
pub struct Section {
    host: &'static str,
    body: &'static str,
}

/// The place of penta's section in a text, and the hosts that the section names.
struct Marked<'t> {
    lines: Range<usize>,
    /// The byte range of the line that opens penta's section in an instruction file, without its
    /// line ending.
    opening: Range<usize>,
    /// The byte range of the text between the opening and closing lines of penta's section in an
    /// instruction file, without the white space around it.
    body: Range<usize>,
    hosts: BTreeSet<&'t str>,
}

impl Section {
    /// Returns the section that tells agents how to use penta.
    pub fn instructions(host: &'static str) -> Self {
        Self { host, body: TEXT }
    }

    /// Returns the section that makes another instruction file import AGENTS.md.
    pub fn import(host: &'static str) -> Self {
        Self { host, body: IMPORT }
    }

    fn added_to(&self, text: &str) -> Result<String> {
        let is_import = |word: &str| ["@AGENTS.md", "@./AGENTS.md"].contains(&word);
        Ok(match marked(text)? {
            Some(mut found) => {
                found.hosts.insert(self.host);
                let text = with_current_body(text, found.body);
                lines::splice(&text, found.opening, &opening(&found.hosts))
            }
            None if self.body == IMPORT && text.split_whitespace().any(is_import) => text.into(),
            None => {
                let opening = opening(&[self.host].into());
                lines::append(text, &format!("{opening}\n\n{}\n{END}\n", self.body))
            }
        })
    }

    fn removed_from(&self, text: &str) -> Result<String> {
        let Some(mut found) = marked(text)? else { return Ok(text.to_owned()) };
        Ok(match (found.hosts.remove(self.host), found.hosts.is_empty()) {
            (false, _) => text.to_owned(),
            (true, false) => lines::splice(text, found.opening, &opening(&found.hosts)),
            (true, true) => lines::cut(text, found.lines),
        })
    }
}

impl Addition for Section {
    fn what(&self) -> &'static str {
        if self.body == IMPORT { "the import of AGENTS.md" } else { "penta's section" }
    }

    fn what_was_removed(&self, rest: &str) -> &'static str {
        if rest.contains(BEGIN) { "this host's name from the shared section" } else { self.what() }
    }

    fn add(&self, text: &str) -> Result<String> {
        carriage_returns::edit(text, |text| self.added_to(text))
    }

    fn remove(&self, text: &str) -> Result<String> {
        carriage_returns::edit(text, |text| self.removed_from(text))
    }
}

/// Updates the text of penta's section in an instruction file, if it is still as an earlier release
/// wrote it.
fn with_current_body(text: &str, body: Range<usize>) -> String {
    if !renewal::is_released(&(text[body.clone()].replace("\r\n", "\n") + "\n")) {
        return text.to_owned();
    }
    lines::splice(text, body, &TEXT.trim_end().replace('\n', lines::newline(text)))
}

fn opening(hosts: &BTreeSet<&str>) -> String {
    format!("{BEGIN} {} -->", Vec::from_iter(hosts.iter().copied()).join(" "))
}

/// Finds penta's section in a text. A section that has no closing line is an error.
fn marked(text: &str) -> Result<Option<Marked<'_>>> {
    let line_with = |mark, from| {
        let mut starts = text.match_indices(mark).map(|(at, _)| at);
        starts.find(|&at| at >= from && lines::start_of(text, at) == at)
    };
    let Some(start) = line_with(BEGIN, 0) else { return Ok(None) };
    let end = line_with(END, start).ok_or_else(|| {
        error_at_offset(text, start, format!("penta's section has no `{END}` line"))
    })?;
    let first = text[start..].lines().next().unwrap_or_default();
    let inside = text[start + first.len()..end].trim_start();
    let body_start = end - inside.len();
    Ok(Some(Marked {
        body: body_start..body_start + inside.trim_end().len(),
        lines: lines::around(text, start..end),
        opening: start..start + first.len(),
        hosts: first[BEGIN.len()..].split_whitespace().filter(|word| *word != "-->").collect(),
    }))
}
