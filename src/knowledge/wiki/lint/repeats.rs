//! Finds text that is both in the wiki and in memory. That is worth a warning, since a later
//! correction usually reaches only one of the copies.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use super::{Page, rule};
use crate::base::git::Snapshot;
use crate::base::relevance::{content_terms, dice_coefficient};
use crate::base::{Diagnostic, Error, Result, text};
use crate::knowledge::memory::{self, Note, NoteStatus, NoteStatuses};
use crate::store::project::Project;

/// How alike a passage of a wiki page and a note must be, from 0 to 1, to count as the same text.
const MIN_LIKENESS: f64 = 0.75;
/// The fewest key words that a note or a wiki passage needs to be checked for repeats, since
/// shorter texts are alike by chance.
const MIN_TERMS: usize = 4;

/// Reports each note in force that a page repeats, once for each page.
pub fn find(
    project: &Project,
    files: &Snapshot<'_>,
    pages: &[Page],
    now: Timestamp,
) -> Result<Vec<Diagnostic>> {
    let notes = memory::notes(project, files)?;
    let statuses = NoteStatuses::new(files, &notes).at(now);
    let in_force = notes.iter().filter(|note| statuses.of(note) == NoteStatus::InForce);
    let pieces: Vec<_> =
        in_force.flat_map(|note| gists(&note.text).map(move |it| (note, it))).collect();
    let mut pieces_by_term: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, (_, terms)) in pieces.iter().enumerate() {
        terms.iter().for_each(|term| pieces_by_term.entry(term).or_default().push(at));
    }
    let mut findings = Vec::new();
    for page in pages {
        let mut repeated = BTreeMap::new();
        for passage in page.file.passages() {
            for ours in gists(&passage.text) {
                let mut shared: HashMap<usize, usize> = HashMap::new();
                for &at in
                    ours.iter().filter_map(|term| pieces_by_term.get(term.as_str())).flatten()
                {
                    *shared.entry(at).or_default() += 1;
                }
                shared.retain(|&at, shared| {
                    let (_, theirs) = &pieces[at];
                    dice_coefficient(*shared, ours.len(), theirs.len()) >= MIN_LIKENESS
                });
                for at in shared.into_keys() {
                    let (note, _) = pieces[at];
                    let line = page.file.line_at(passage.span.start);
                    repeated.entry((&note.path, note.line)).or_insert((note, line));
                }
            }
        }
        findings.extend(repeated.into_values().map(|(note, line)| diagnostic(page, line, note)));
    }
    Ok(findings)
}

/// Returns the key words of a whole text and those of each of its sentences, as separate sets.
fn gists(text: &str) -> impl Iterator<Item = BTreeSet<String>> {
    let text = text::line(text, usize::MAX);
    let all: BTreeSet<_> =
        text::sentences(&text).into_iter().chain([&*text]).map(content_terms).collect();
    all.into_iter().filter(|terms| terms.len() >= MIN_TERMS)
}

/// Reports a repeated note, and says whether the wiki or memory should keep the text.
fn diagnostic(page: &Page, line: usize, note: &Note) -> Diagnostic {
    let (belongs_in, hint) = if is_experience(note) {
        let hint = "this reads as experience, which belongs in memory: take it out of the page";
        ("memory", hint.to_owned())
    } else {
        let id = text::shell_word(&note.id);
        ("wiki", format!("stable knowledge belongs in the wiki: `penta memory forget {id}`"))
    };
    let error = Error::new(format!("this is repeated in memory, at {}:{}", note.path, note.line));
    Diagnostic {
        properties: BTreeMap::from([("belongs_in", belongs_in)]),
        ..Diagnostic::warning(rule::DUPLICATE, error.at(&page.path, line).hint(hint))
    }
}

/// Tells whether a note records experience and not stable knowledge: it comes from a run, it
/// expires, or its words tell of something that happened.
fn is_experience(note: &Note) -> bool {
    static NARRATIVE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)\b(?:I|tried|turned out|noticed|learned|learnt|found that|discovered|failed|broke|yesterday|today|for now|last (?:time|night|week|month))\b|踩坑|踩过|发现|上次|昨天|今天|试过|暂时|失败了",
        )
    });
    note.about.run.is_some() || note.about.expires.is_some() || NARRATIVE.is_match(&note.text)
}
