//! Builds an agent's profile from its runs. The profile is the first content of its specialist
//! memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::history;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::relevance::{Strength, Term, is_generic_term, terms};
use crate::base::trace::action::{Action, Style};
use crate::base::trace::{AgentId, Outcome, Reply, calls};
use crate::base::{Result, hash, text};
use crate::knowledge::memory::{About, PROFILE_TAG, RECOVERY_TAG, Scope};
use crate::learning::gepa;
use crate::store::cache::{Cache, Tenants};
use crate::store::journal::RunState;
use crate::store::project::Project;
use crate::store::review::Edit;

const MAX_DOMAINS: usize = 8;
const MAX_TOOLS: usize = 8;
const MAX_RECOVERIES: usize = 5;
/// The share of an agent's tasks in which a word or a tool must occur to be listed in the agent's
/// profile. It must also occur in two tasks, unless the agent has only one.
const USUAL_SHARE: f64 = 0.05;

/// What an agent usually works on, which tools it uses, and how it recovers from errors.
#[derive(Debug, Default, Serialize)]
pub struct Profile {
    /// The agent's kinds of task, and the words that keep coming up in tasks that did not fail.
    pub domains: Vec<String>,
    /// The tools and commands that worked for the agent, ordered by how many tasks used them.
    pub tools: Vec<String>,
    pub recoveries: Vec<String>,
}

impl Profile {
    /// Builds an agent's profile from its recent runs. A profile is shared, so tenants' runs are
    /// left out unless `gepa.mine_tenants` is on.
    pub(super) fn of(project: &Project, cache: &Cache<'_>, agent: &AgentId) -> Result<Self> {
        let tenants =
            if project.config.gepa.mine_tenants { Tenants::All } else { Tenants::SharedAnd(None) };
        let runs = history::recent(cache, agent, tenants)?;
        let good: Vec<_> = runs.iter().filter(|it| it.record.outcome != Outcome::Failure).collect();
        let mut recoveries = gepa::recoveries(project, &runs)?;
        recoveries.truncate(MAX_RECOVERIES);
        Ok(Self { domains: domains(&good, agent), tools: tools(project, &good), recoveries })
    }

    /// Returns the edits that write the profile into the agent's file. If a person has written in
    /// that file, it stays as it is, and the profile becomes notes in the agent's folder.
    pub(super) fn edits(&self, files: &Snapshot<'_>, agent: &AgentId) -> Result<Vec<Edit>> {
        let scope = Scope::specialist(agent);
        let file = Document::read(files, &scope.file())?;
        let is_written = file.as_ref().is_some_and(Document::has_content);
        let id = |name: &str, subject: &str| {
            format!("{name}-{}", &hash::of(&[agent.as_str(), subject])[..6])
        };
        let summary = |name, label: &str, words: &[String]| {
            let words: Vec<_> = words.iter().map(|word| text::code(word, 60)).collect();
            let text = format!("{label}: {}.", words.join(", "));
            (!words.is_empty()).then(|| ("Profile", PROFILE_TAG, id(name, ""), text))
        };
        let learned =
            |rule: &String| Some(("Recoveries", RECOVERY_TAG, id("recovery", rule), rule.clone()));
        let notes = [
            summary("domains", "Domains", &self.domains),
            summary("tools", "Usual tools", &self.tools),
        ];
        let notes = notes.into_iter().chain(self.recoveries.iter().map(learned)).flatten();
        let edit = |(heading, tag, id, text): (&str, &str, String, String)| {
            let about = About { tags: vec![tag.into()], ..About::default() };
            if is_written {
                return Ok(Edit::Create {
                    path: scope.note_path(&id),
                    text: about.file(&id, &text)?,
                });
            }
            let (item, marker) = about.item(&id, &text)?;
            Ok(Edit::AddItem {
                path: scope.file(),
                heading: heading.into(),
                item,
                marker,
                section: None,
            })
        };
        // An agent that was permanent before already has some of these notes.
        notes
            .filter(|(_, _, id, _)| !file.as_ref().is_some_and(|it| it.body().contains(id)))
            .map(edit)
            .collect()
    }
}

/// Counts in how many distinct tasks each value, such as a word or a tool, occurs.
#[derive(Default)]
struct TaskCounts<'r> {
    tasks: BTreeSet<&'r str>,
    by_value: BTreeMap<String, BTreeSet<&'r str>>,
}

impl<'r> TaskCounts<'r> {
    fn add(&mut self, run: &'r RunState, values: impl IntoIterator<Item = String>) {
        self.tasks.insert(&run.record.task_key);
        for value in values {
            self.by_value.entry(value).or_default().insert(&run.record.task_key);
        }
    }

    fn is_usual(&self, value: &str) -> bool {
        let needed = (USUAL_SHARE * self.tasks.len() as f64).max(2.0).min(self.tasks.len() as f64);
        self.by_value.get(value).is_some_and(|tasks| tasks.len() as f64 >= needed)
    }

    fn usual(&self) -> Vec<String> {
        let mut usual: Vec<_> =
            self.by_value.iter().filter(|(value, _)| self.is_usual(value)).collect();
        usual.sort_by_key(|(_, tasks)| Reverse(tasks.len()));
        usual.into_iter().map(|(value, _)| value.clone()).collect()
    }
}

fn domains(runs: &[&RunState], agent: &AgentId) -> Vec<String> {
    let is_subject = |term: &Term| {
        term.strength == Strength::Word
            && term.key.chars().count() > 1
            && term.key.starts_with(char::is_alphabetic)
            && !(term.key.is_ascii() && is_generic_term(&term.key))
    };
    let task = |run: &RunState| {
        terms(&AgentId::without_tags(run.record.task.as_deref().unwrap_or_default()))
    };
    let tasks: Vec<_> = runs.iter().map(|&run| (run, task(run))).collect();
    let mut kinds = TaskCounts::default();
    let mut stems = TaskCounts::default();
    let mut phrases = TaskCounts::default();
    let mut spelling = BTreeMap::new();
    for (run, terms) in &tasks {
        kinds.add(run, Some(run.record.kind.clone()).filter(|kind| kind != agent.as_str()));
        stems.add(run, terms.iter().filter(|it| is_subject(it)).map(|it| it.key.clone()));
        for term in terms {
            spelling.entry(&term.key).or_insert(&term.word);
        }
    }
    // Chinese text is indexed as pairs of characters, so usual pairs that overlap are joined into
    // one phrase.
    let overlap = |a: &Term, b: &Term| {
        [a, b]
            .iter()
            .all(|it| !it.key.is_ascii() && it.key.chars().count() == 2 && stems.is_usual(&it.key))
            && a.key.chars().last() == b.key.chars().next()
    };
    for (run, terms) in &tasks {
        let phrase = |pairs: &[Term]| {
            let rest = pairs[1..].iter().filter_map(|pair| pair.key.chars().last());
            stems
                .is_usual(&pairs[0].key)
                .then(|| spelling[&pairs[0].key].chars().chain(rest).collect())
        };
        phrases.add(run, terms.chunk_by(overlap).filter_map(phrase));
    }
    let mut domains = kinds.usual();
    domains.extend(phrases.usual().into_iter().filter(|it| !kinds.is_usual(it)));
    domains.into_iter().take(MAX_DOMAINS).collect()
}

fn tools(project: &Project, runs: &[&RunState]) -> Vec<String> {
    let mut used = TaskCounts::default();
    for &run in runs {
        let steps = project.or_warn(run.digest(&project.repo)).unwrap_or_default();
        let worked = calls(&steps).into_iter().filter(|call| call.reply == Reply::Success);
        let names = worked.map(|call| Action::of(&call, false)).map(|it| match it.style {
            Style::Structured => it.tool,
            _ if it.head.is_empty() => it.tool,
            _ => format!("{}({})", it.tool, it.head),
        });
        used.add(run, names);
    }
    used.usual().into_iter().take(MAX_TOOLS).collect()
}
