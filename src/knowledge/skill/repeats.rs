//! Finds the rules that a host loads twice, because two of its instruction files have a copy.
//!
//! Copies are placed so that each host gets one. An import or a host that is added later can undo
//! that.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::section_of;
use super::marker::{self, label, marked, marker, trigger_comment};
use super::placement::{known_hosts, only_adds};
use super::{LESSONS_HEADING, Rule, adopted_rules};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::{Error, Result, text};
use crate::hosts::loaded::at_start;
use crate::hosts::{self, HOSTS};
use crate::store::project::Project;
use crate::store::review::Edit;

/// A copy of a rule that makes a host load the rule twice.
pub struct Repeat {
    pub rule: Rule,
    /// The path of the instruction file that has the redundant copy of a rule.
    pub path: String,
    /// Whether the path of the file with the redundant copy of a rule leads through a symlink.
    is_link: bool,
    /// The instruction file to which the redundant copy of a rule should move, or `None` if no host
    /// needs the copy.
    belongs_in: Option<&'static str>,
    /// The warning that a rule is loaded twice, which names the hosts and the place of the
    /// redundant copy. Its hint says how to fix that.
    pub problem: Error,
}

/// The real paths of the instruction files that each host loads, by the host's name.
struct Readers(BTreeMap<&'static str, BTreeSet<String>>);

/// Lists the copies of rules that make a host load a rule twice. A copy is left out if no other place
/// for it would reach the hosts that need it.
pub fn repeated_rules(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Repeat>> {
    // Most projects keep their rules in one file, and are spared reading every suggestion.
    let real = hosts::instruction_files().filter_map(|path| files.resolve(path).ok());
    let has_rules = |path: &&String| {
        files.read(path).ok().flatten().is_some_and(|it| marker::is_any_in(&text::decode(&it)))
    };
    if BTreeSet::from_iter(real).iter().filter(has_rules).count() < 2 {
        return Ok(Vec::new());
    }
    let mut rules = adopted_rules(project, files)?;
    rules.retain(|rule| !rule.also_in.is_empty());
    Ok(rules.iter().filter_map(|rule| repeat_of(files, rule)).collect())
}

/// Tells whether every host that loads the file at `path` also loads the one at `other`.
pub fn is_covered_by(files: &Snapshot<'_>, path: &str, other: &str) -> bool {
    let readers = Readers::of(files, &[path, other]);
    let real = |path| files.resolve(path).unwrap_or_default();
    let (of_path, of_other) = (readers.of_file(&real(path)), readers.of_file(&real(other)));
    !of_path.is_empty() && of_path.is_subset(&of_other)
}

fn repeat_of(files: &Snapshot<'_>, rule: &Rule) -> Option<Repeat> {
    let with_real = |path: &String| Some((files.resolve(path).ok()?, path.clone()));
    let copies = BTreeMap::from_iter(rule.paths().filter_map(with_real));
    let pairs = copies.keys().flat_map(|copy| copies.keys().map(move |other| (copy, other)));
    // The copy in AGENTS.md sorts early, and is the one to keep if either could go.
    let pairs = Vec::from_iter(pairs.filter(|(copy, other)| copy != other).rev());
    let (readers, installed) = (Readers::of(files, &[]), known_hosts(files, [].into_iter()));
    let needless = |&(copy, other): &(&String, &String)| {
        is_covered_by(files, copy, other)
            .then(|| (copy.clone(), other.clone(), readers.of_file(copy), None))
    };
    let misplaced = |&(copy, other): &(&String, &String)| {
        let (of_copy, of_other) = (readers.of_file(copy), readers.of_file(other));
        let repeating = &(&of_copy & &of_other) & &installed;
        if repeating.is_empty() {
            return None;
        }
        let place = file_for_only(files, &(&of_copy - &of_other))?;
        Some((copy.clone(), other.clone(), repeating, Some(place)))
    };
    let (copy, other, repeating, belongs_in) =
        pairs.iter().find_map(needless).or_else(|| pairs.iter().find_map(misplaced))?;

    let titles = repeating.iter().filter_map(|name| Some(hosts::named(name)?.title));
    let titles = Vec::from_iter(titles).join(" and ");
    let hint = match belongs_in {
        Some(place) => format!("move this line to {place}"),
        None => format!("delete this line; every host that loads {copy} also loads {other}"),
    };
    let problem = Error::new(format!("{other} has this rule too, so it reaches {titles} twice"))
        .at(&copy, line_of(files, &copy, rule).unwrap_or(1))
        .hint(hint);
    let path = copies.get(&copy)?.clone();
    Some(Repeat { rule: rule.clone(), is_link: path != copy, path, belongs_in, problem })
}

/// Finds an instruction file, which may be new, that exactly the `wanted` hosts would load.
fn file_for_only(files: &Snapshot<'_>, wanted: &BTreeSet<&str>) -> Option<&'static str> {
    let mut places = hosts::instruction_files().filter(|path| only_adds(files, path));
    places.find(|&path| {
        let readers = Readers::of(files, &[path]);
        files.resolve(path).is_ok_and(|real| readers.of_file(&real).iter().eq(wanted))
    })
}

/// Returns the number of the line with the HTML comment that marks a rule, in the file at `path`.
fn line_of(files: &Snapshot<'_>, path: &str, rule: &Rule) -> Option<usize> {
    let file = Document::parse_prose(path, files.read(path).ok()??).ok()?;
    Some(file.line_at(file.text().find(&marker(&rule.id))?))
}

impl Repeat {
    /// Builds the edits that delete the redundant copy of a rule, or move it to the instruction
    /// file where it belongs.
    pub fn cure(&self) -> Vec<Edit> {
        let Self { rule, path, .. } = self;
        let (sign, section) = (label(&rule.id), section_of(path));
        let mut edits = vec![Edit::RemovePassage { path: path.clone(), sign, section }];
        if !self.is_link {
            // A file left empty is deleted. Creating it first lets the edits be applied again
            // later.
            edits.insert(0, Edit::Create { path: path.clone(), text: String::new() });
            edits.push(Edit::Discard { path: path.clone(), text: String::new() });
        }
        if let Some(place) = self.belongs_in {
            let mut item = marked(&rule.id, &rule.text);
            if let Some(trigger) = &rule.trigger {
                item = format!("{item} {}", trigger_comment(trigger, rule.blocks));
            }
            edits.push(Edit::Create { path: place.into(), text: String::new() });
            edits.push(Edit::AddItem {
                path: place.into(),
                heading: LESSONS_HEADING.into(),
                item,
                marker: marker(&rule.id),
                section: section_of(place),
            });
        }
        edits
    }
}

impl Readers {
    /// Works out which instruction files each host loads. The files in `planned` count as if they
    /// existed.
    fn of(files: &Snapshot<'_>, planned: &[&str]) -> Self {
        Self(HOSTS.iter().map(|it| (it.name, at_start(files, &it.instructions, planned))).collect())
    }

    /// Names the hosts that load an instruction file, given its path with symlinks resolved.
    fn of_file(&self, path: &str) -> BTreeSet<&'static str> {
        self.0.iter().filter(|(_, loaded)| loaded.contains(path)).map(|(name, _)| *name).collect()
    }
}
