//! Reads the rules in force, as their files have them now. A rule that a person has deleted from
//! its file is not listed, and one that was reworded, moved or given a trigger is listed so.

use std::collections::{BTreeMap, BTreeSet};

use super::marker::{self, marker};
use super::{
    Skills, Suggestion, SuggestionId, SuggestionState, Trigger, is_for_everyone,
    is_instruction_file,
};
use crate::base::document::{Document, Passage};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Result, hash, lines, text};
use crate::hosts;
use crate::store::config::{self, Config};
use crate::store::project::Project;

/// A rule that is in a skill or in an instruction file.
#[derive(Debug, Clone)]
pub struct Rule {
    /// The id of the rule's suggestion. A rule that a person wrote has a hash in its place.
    pub id: SuggestionId,
    /// The rule's text as its file has it now, since a person may have reworded it there.
    pub text: String,
    /// The path of the file that holds the rule.
    pub target: String,
    /// The paths of the other files that hold the rule, for hosts that do not load `target`.
    pub also_in: Vec<String>,
    pub agents: Vec<AgentId>,
    pub trigger: Option<Trigger>,
    /// Whether a tool call that matches the rule's trigger is refused, with the rule's text as the
    /// reason.
    pub blocks: bool,
}

impl Rule {
    /// Tells whether an agent gets the rule.
    pub fn is_for(&self, agent: &AgentId) -> bool {
        self.agents.contains(agent) || self.is_for_everyone()
    }

    /// Tells whether every agent gets the rule: it is in an instruction file or in the project's
    /// skill, or a person wrote it with a trigger.
    pub fn is_for_everyone(&self) -> bool {
        is_for_everyone(&self.target) || (self.agents.is_empty() && self.trigger.is_some())
    }

    /// Returns the short hash that tells the wordings of one rule apart in the records of runs.
    pub fn version(&self) -> String {
        hash::of(&[&text::visible(&self.text)])[..8].to_owned()
    }

    /// Lists the paths of all the files that hold the rule.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        [&self.target].into_iter().chain(&self.also_in)
    }

    /// Tells whether one of the files at `real_paths`, which hold no symlink, has the rule.
    pub fn is_in_any(&self, files: &Snapshot<'_>, real_paths: &BTreeSet<String>) -> bool {
        !real_paths.is_empty()
            && self.paths().any(|path| files.resolve(path).is_ok_and(|it| real_paths.contains(&it)))
    }
}

/// A skill, an instruction file or another file that is searched for adopted rules.
struct RuleFile {
    document: Document,
    passages: Vec<Passage>,
    /// For each rule in the file that an HTML comment ties to a suggestion, the rule's index in
    /// `passages`, by the suggestion's id.
    marked: BTreeMap<SuggestionId, usize>,
}

/// Lists the rules of the applied suggestions, and then the rules with a trigger that people wrote.
/// A file that cannot be read gives a warning.
pub fn adopted_rules(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Rule>> {
    let read = |path: &String| {
        let file = Document::read(files, path);
        project.or_warn(file.and_then(|it| it.map(|it| it.data::<Suggestion>()).transpose()))?
    };
    let applied = Vec::from_iter(SuggestionState::Applied.paths(files)?.iter().filter_map(read));
    let rule_files = read_files(project, files, &applied)?;
    let mut rules = Vec::from_iter(applied.iter().filter_map(|it| find(project, it, &rule_files)));
    let mut seen: BTreeSet<_> = applied.into_iter().map(|it| it.id).collect();
    for file in &rule_files {
        for passage in file.passages.iter().filter(|it| !it.comments.is_empty()) {
            let path = file.document.path();
            let id = passage.comments.iter().find_map(|it| marker::id_in(it));
            let id = id.unwrap_or_else(|| SuggestionId::of(&[path, &passage.text]));
            if !seen.contains(&id)
                && let Some((trigger, blocks)) = file.trigger(project, passage)
            {
                seen.insert(id.clone());
                let (text, target) = (passage.text.clone(), path.to_owned());
                let (also_in, agents, trigger) = (Vec::new(), Vec::new(), Some(trigger));
                rules.push(Rule { id, text, target, also_in, agents, trigger, blocks });
            }
        }
    }
    Ok(rules)
}

/// Lists the files and folders to check for modification in order to notice that a rule with a
/// trigger was added, changed or removed. Some of them may not exist.
pub fn rule_sources(config: &Config, files: &Snapshot<'_>) -> Result<Vec<String>> {
    let fixed = [config::PATH, SuggestionState::Applied.folder()].into_iter();
    let mut sources: BTreeSet<_> =
        fixed.chain(hosts::instruction_files()).map(str::to_owned).collect();
    sources.extend(config.skills.folders().into_iter().map(str::to_owned));
    sources.extend(Skills::find(files, config)?.paths);
    Ok(sources.into_iter().collect())
}

/// Reads the files that suggestions name, and the skills and instruction files that have a marker
/// or a trigger. A file that several paths lead to is read once.
fn read_files(
    project: &Project,
    files: &Snapshot<'_>,
    applied: &[Suggestion],
) -> Result<Vec<RuleFile>> {
    let named: BTreeSet<_> = applied.iter().flat_map(Suggestion::paths).cloned().collect();
    let skills = Skills::find(files, &project.config)?.paths;
    let others = hosts::instruction_files().map(str::to_owned).chain(skills);
    let (mut read, mut real_paths) = (Vec::new(), BTreeSet::new());
    for path in named.iter().cloned().chain(others) {
        let is_named = named.contains(&path);
        let is_new = files.resolve(&path).is_ok_and(|real| real_paths.insert(real));
        let bytes = match files.read(&path) {
            bytes if is_named => project.or_warn(bytes).flatten(),
            Ok(Some(bytes)) if is_new && marker::may_be_in(&text::decode(&bytes)) => Some(bytes),
            _ => None,
        };
        let document = bytes.and_then(|it| project.or_warn(Document::parse_prose(&path, it)));
        read.extend(document.map(RuleFile::new));
    }
    Ok(read)
}

/// Finds a suggestion's rule: in the files that it names, or else by its marker in any other file.
/// A copy in another instruction file always counts, since a host may load that file.
fn find(project: &Project, suggestion: &Suggestion, files: &[RuleFile]) -> Option<Rule> {
    let named = suggestion.paths().filter_map(|path| files.iter().find(|it| it.is_at(path)));
    let mut found = Vec::from_iter(named.filter_map(|it| Some((it, it.rule(suggestion)?))));
    let has_moved = found.is_empty();
    let is_other_copy = |file: &&RuleFile| {
        file.marked.contains_key(&suggestion.id)
            && !suggestion.paths().any(|path| file.is_at(path))
            && (has_moved || is_instruction_file(file.document.path()))
    };
    let copies = files.iter().filter(is_other_copy);
    found.extend(copies.filter_map(|it| Some((it, it.rule(suggestion)?))));
    let ((file, (text, passage)), others) = found.split_first()?;
    let (trigger, blocks) = passage.and_then(|it| file.trigger(project, it)).unzip();
    Some(Rule {
        id: suggestion.id.clone(),
        text: text.clone(),
        target: file.document.path().to_owned(),
        also_in: others.iter().map(|(it, _)| it.document.path().to_owned()).collect(),
        agents: suggestion.agents.clone(),
        trigger,
        blocks: blocks == Some(true),
    })
}

impl RuleFile {
    fn new(document: Document) -> Self {
        let passages = document.passages();
        let mut marked = BTreeMap::new();
        for (at, passage) in passages.iter().enumerate() {
            marked.extend(passage.comments.iter().filter_map(|it| Some((marker::id_in(it)?, at))));
        }
        Self { document, passages, marked }
    }

    fn is_at(&self, path: &str) -> bool {
        self.document.path() == path
    }

    /// Returns the text that a suggestion's rule has in this file, with the passage that may hold
    /// its trigger. A rule is found by its marker, or else by its words.
    fn rule(&self, suggestion: &Suggestion) -> Option<(String, Option<&Passage>)> {
        if let Some(evolution) = &suggestion.evolution {
            let statements = self.document.statements();
            let is_still_there = |line: &&str| statements.iter().any(|it| it.text == *line);
            let text = Vec::from_iter(evolution.lines().filter(is_still_there)).join(" ");
            return (!text.is_empty()).then_some((text, None));
        }
        let words = text::line(&suggestion.rule, usize::MAX);
        let marked = self.marked.get(&suggestion.id).map(|&at| &self.passages[at]);
        let is_in_place = suggestion.stands_in_place();
        if let Some(passage) = marked.filter(|_| !is_in_place) {
            return Some((passage.text.clone(), Some(passage)));
        }
        // A rule that corrects a statement may share its line with other sentences.
        if let Some(line) = self.words_before(&marker(&suggestion.id)) {
            return Some((if line.ends_with(&words) { words } else { line }, marked));
        }
        let says_it = |it: &&Passage| text::line(&it.text, usize::MAX).contains(&words);
        let passage = self.passages.iter().find(says_it).filter(|_| !words.is_empty())?;
        Some((if is_in_place { words } else { passage.text.clone() }, Some(passage)))
    }

    /// Returns a rule's text from the line on which its `marker` comment stands: the words before
    /// the comment, without a list bullet or a table's other cells.
    fn words_before(&self, marker: &str) -> Option<String> {
        let whole = self.document.text();
        let at = whole.find(marker).filter(|&at| !self.document.is_in_code(at))?;
        let line = whole[lines::start_of(whole, at)..at].trim();
        let cell = if line.starts_with('|') { line.rsplit(" | ").next()? } else { line };
        let is_bullet = |word: &str| !word.contains(char::is_alphabetic) && !word.contains('`');
        let words =
            cell.split_once(' ').filter(|(first, _)| is_bullet(first)).map_or(cell, |it| it.1);
        let is_in_force = words.contains(char::is_alphabetic) && !line.contains("<!--");
        is_in_force.then(|| words.replace("\\|", "|"))
    }

    /// Reads the trigger of the rule in a passage, and whether it blocks the matching tool call. A
    /// trigger that cannot be parsed gives a warning.
    fn trigger(&self, project: &Project, passage: &Passage) -> Option<(Trigger, bool)> {
        let read = marker::trigger_in(&passage.comments).map_err(|error| {
            error.at(self.document.path(), self.document.line_at(passage.span.start))
        });
        project.or_warn(read).flatten()
    }
}
