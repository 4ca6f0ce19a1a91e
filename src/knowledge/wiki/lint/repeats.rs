//! Text that both the wiki and memory have. One copy will be corrected, and the other will not.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde::Serialize;

use super::{Finding, Page, Rule};
use crate::base::git::Snapshot;
use crate::base::relevance::{gist, likeness};
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{self, Fate, Fates, Note};
use crate::store::project::Project;

const REPEAT: f64 = 0.75;
/// Shorter texts are alike by chance.
const MIN_TERMS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Home {
    Wiki,
    Memory,
}

pub fn find(
    project: &Project,
    files: &Snapshot<'_>,
    pages: &[Page],
    now: Timestamp,
) -> Result<Vec<Finding>> {
    let notes = memory::notes(project, files)?;
    let fates = Fates::new(files, &notes).at(now);
    let in_force = notes.iter().filter(|note| fates.of(note) == Fate::InForce);
    let pieces: Vec<_> =
        in_force.flat_map(|note| gists(&note.text).map(move |it| (note, it))).collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, (_, terms)) in pieces.iter().enumerate() {
        terms.iter().for_each(|term| holders.entry(term).or_default().push(at));
    }
    let mut findings = Vec::new();
    for page in pages {
        let mut repeated = BTreeMap::new();
        for passage in page.file.passages() {
            for ours in gists(&passage.text) {
                let mut shared: HashMap<usize, usize> = HashMap::new();
                for &at in ours.iter().filter_map(|term| holders.get(term.as_str())).flatten() {
                    *shared.entry(at).or_default() += 1;
                }
                shared.retain(|&at, shared| {
                    likeness(*shared, ours.len(), pieces[at].1.len()) >= REPEAT
                });
                for note in shared.into_keys().map(|at| pieces[at].0) {
                    let line = page.file.line_at(passage.span.start);
                    repeated.entry((&note.path, note.line)).or_insert((note, line));
                }
            }
        }
        findings.extend(repeated.into_values().map(|(note, line)| finding(page, line, note)));
    }
    Ok(findings)
}

/// Of the whole text, and of each sentence.
fn gists(text: &str) -> impl Iterator<Item = BTreeSet<String>> {
    let text = text::line(text, usize::MAX);
    let all: BTreeSet<_> = text::sentences(&text).into_iter().chain([&*text]).map(gist).collect();
    all.into_iter().filter(|terms| terms.len() >= MIN_TERMS)
}

fn finding(page: &Page, line: usize, note: &Note) -> Finding {
    let (home, hint) = if is_experience(note) {
        (
            Home::Memory,
            "this reads as experience, which belongs in memory: take it out of the page".into(),
        )
    } else {
        let id = text::shell_word(&note.id);
        (Home::Wiki, format!("stable knowledge belongs in the wiki: `penta memory forget {id}`"))
    };
    let error = Error::new(format!("this is repeated in memory, at {}:{}", note.path, note.line));
    Finding {
        belongs_in: Some(home),
        ..Finding::new(Rule::Duplicate, error.at(&page.path, line).hint(hint))
    }
}

/// Experience comes from a run, lapses, or tells of something that happened.
fn is_experience(note: &Note) -> bool {
    static NARRATIVE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)\b(?:I|tried|turned out|noticed|learned|learnt|found that|discovered|failed|broke|yesterday|today|for now|last (?:time|night|week|month))\b|踩坑|踩过|发现|上次|昨天|今天|试过|暂时|失败了",
        )
    });
    note.about.run.is_some() || note.about.expires.is_some() || NARRATIVE.is_match(&note.text)
}
