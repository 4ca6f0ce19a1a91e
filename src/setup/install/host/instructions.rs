//! The marked section of AGENTS.md. Its first line names the hosts that it is there for, so that
//! it goes with the last of them, in any clone.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Agent;
use super::part::Part;
use crate::base::Result;
use crate::base::git::Repo;
use crate::setup::install::settings::{Addition, fault, lines};

const AGENTS_MD: &str = "AGENTS.md";
const CLAUDE_MD: &str = "CLAUDE.md";
const TEXT: &str = include_str!("../../../../templates/hosts/instructions.md");
const IMPORT: &str = "@AGENTS.md\n";
const BEGIN: &str = "<!-- penta:begin";
const END: &str = "<!-- penta:end -->";

struct Section {
    host: &'static str,
    body: &'static str,
}

struct Marked<'t> {
    lines: Range<usize>,
    /// The first line, without its line end.
    opening: Range<usize>,
    hosts: BTreeSet<&'t str>,
}

pub fn section(host: &'static str) -> Part {
    Part::entry(AGENTS_MD, Section { host, body: TEXT })
}

/// Has CLAUDE.md take in AGENTS.md.
pub fn import(host: &'static str) -> Part {
    Part::entry(CLAUDE_MD, Section { host, body: IMPORT })
}

/// A warning for the hosts that read CLAUDE.md only while there is no AGENTS.md.
pub fn hides_claude_md(repo: &Repo, agent: &Agent) -> Option<&'static str> {
    let has = |name| repo.root().join(name).exists();
    (agent.user.is_some() && has(CLAUDE_MD) && !has(AGENTS_MD)).then_some(
        "This host reads CLAUDE.md only where there is no AGENTS.md. Move what it should still \
         know into AGENTS.md.",
    )
}

impl Addition for Section {
    fn what(&self) -> &'static str {
        if self.body == IMPORT { "the import of AGENTS.md" } else { "penta's section" }
    }

    fn what_went(&self, rest: &str) -> &'static str {
        if rest.contains(BEGIN) { "this host's name; others need the section" } else { self.what() }
    }

    fn add(&self, text: &str) -> Result<String> {
        let is_import = |word: &str| ["@AGENTS.md", "@./AGENTS.md"].contains(&word);
        Ok(match marked(text)? {
            Some(mut found) => {
                found.hosts.insert(self.host);
                lines::splice(text, found.opening, &opening(&found.hosts))
            }
            None if self.body == IMPORT && text.split_whitespace().any(is_import) => text.into(),
            None => {
                let opening = opening(&[self.host].into());
                lines::append(text, &format!("{opening}\n\n{}\n{END}\n", self.body))
            }
        })
    }

    fn remove(&self, text: &str) -> Result<String> {
        let Some(mut found) = marked(text)? else { return Ok(text.to_owned()) };
        Ok(match (found.hosts.remove(self.host), found.hosts.is_empty()) {
            (false, _) => text.to_owned(),
            (true, false) => lines::splice(text, found.opening, &opening(&found.hosts)),
            (true, true) => lines::cut(text, found.lines),
        })
    }
}

fn opening(hosts: &BTreeSet<&str>) -> String {
    format!("{BEGIN} {} -->", Vec::from_iter(hosts.iter().copied()).join(" "))
}

fn marked(text: &str) -> Result<Option<Marked<'_>>> {
    let line_with = |mark, from| {
        let mut starts = text.match_indices(mark).map(|(at, _)| at);
        starts.find(|&at| at >= from && lines::start_of(text, at) == at)
    };
    let Some(start) = line_with(BEGIN, 0) else { return Ok(None) };
    let end = line_with(END, start)
        .ok_or_else(|| fault(text, start, format!("penta's section has no `{END}` line")))?;
    let first = text[start..].lines().next().unwrap_or_default();
    Ok(Some(Marked {
        lines: lines::around(text, start..end),
        opening: start..start + first.len(),
        hosts: first[BEGIN.len()..].split_whitespace().filter(|word| *word != "-->").collect(),
    }))
}
