//! What an agent's history says of it. This is the first content of its specialist memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::history;
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::relevance::{Strength, Term, is_commonplace, terms};
use crate::base::trace::action::{Action, Style};
use crate::base::trace::{AgentId, Outcome, Reply, calls};
use crate::base::{Result, hash, text};
use crate::knowledge::memory::{About, PROFILE_TAG, RECOVERY_TAG, Scope};
use crate::learning::gepa;
use crate::store::cache::{Cache, Tenants};
use crate::store::journal::RunState;
use crate::store::project::Project;
use crate::store::review::Edit;

const DOMAINS: usize = 8;
const TOOLS: usize = 8;
const RECOVERIES: usize = 5;
/// Something is usual if it is in this share of the tasks, and in two at least.
const USUAL: f64 = 0.05;

#[derive(Debug, Default, Serialize)]
pub struct Profile {
    /// Its kinds of task, and the words that keep coming up in those that did not fail.
    pub domains: Vec<String>,
    /// Tools and commands that worked, the one in most tasks first.
    pub tools: Vec<String>,
    pub recoveries: Vec<String>,
}

impl Profile {
    /// It is shared, so tenants' runs are left out unless the settings allow them.
    pub(super) fn of(project: &Project, cache: &Cache<'_>, agent: &AgentId) -> Result<Self> {
        let tenants =
            if project.config.gepa.mine_tenants { Tenants::All } else { Tenants::SharedAnd(None) };
        let runs = history::recent(cache, agent, tenants)?;
        let good: Vec<_> = runs.iter().filter(|it| it.record.outcome != Outcome::Failure).collect();
        let mut recoveries = gepa::recoveries(project, &runs)?;
        recoveries.truncate(RECOVERIES);
        Ok(Self { domains: domains(&good, agent), tools: tools(project, &good), recoveries })
    }

    /// The edits that write it into the agent's file. If a person has written there, that file
    /// stays as it is, and these become notes in its folder.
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
            Ok(Edit::AddItem { path: scope.file(), heading: heading.into(), item, marker })
        };
        // An agent that was permanent before has some of them.
        notes
            .filter(|(_, _, id, _)| !file.as_ref().is_some_and(|it| it.body().contains(id)))
            .map(edit)
            .collect()
    }
}

/// For each value, the distinct tasks that it is in.
#[derive(Default)]
struct Spread<'r> {
    tasks: BTreeSet<&'r str>,
    of: BTreeMap<String, BTreeSet<&'r str>>,
}

impl<'r> Spread<'r> {
    fn add(&mut self, run: &'r RunState, values: impl IntoIterator<Item = String>) {
        self.tasks.insert(&run.record.task_key);
        for value in values {
            self.of.entry(value).or_default().insert(&run.record.task_key);
        }
    }

    fn is_usual(&self, value: &str) -> bool {
        let needed = (USUAL * self.tasks.len() as f64).max(2.0).min(self.tasks.len() as f64);
        self.of.get(value).is_some_and(|tasks| tasks.len() as f64 >= needed)
    }

    fn usual(&self) -> Vec<String> {
        let mut usual: Vec<_> = self.of.iter().filter(|(value, _)| self.is_usual(value)).collect();
        usual.sort_by_key(|(_, tasks)| Reverse(tasks.len()));
        usual.into_iter().map(|(value, _)| value.clone()).collect()
    }
}

fn domains(runs: &[&RunState], agent: &AgentId) -> Vec<String> {
    let is_subject = |term: &Term| {
        term.strength == Strength::Word
            && term.key.chars().count() > 1
            && term.key.starts_with(char::is_alphabetic)
            && !(term.key.is_ascii() && is_commonplace(&term.key))
    };
    let task = |run: &RunState| {
        terms(&AgentId::without_tags(run.record.task.as_deref().unwrap_or_default()))
    };
    let tasks: Vec<_> = runs.iter().map(|&run| (run, task(run))).collect();
    let (mut kinds, mut stems, mut phrases) = <(Spread<'_>, Spread<'_>, Spread<'_>)>::default();
    let mut spelling = BTreeMap::new();
    for (run, terms) in &tasks {
        kinds.add(run, Some(run.record.kind.clone()).filter(|kind| kind != agent.as_str()));
        stems.add(run, terms.iter().filter(|it| is_subject(it)).map(|it| it.key.clone()));
        terms.iter().for_each(|term| _ = spelling.entry(&term.key).or_insert(&term.word));
    }
    // Chinese has only pairs of characters, and usual pairs that overlap are one phrase.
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
    domains.into_iter().take(DOMAINS).collect()
}

fn tools(project: &Project, runs: &[&RunState]) -> Vec<String> {
    let mut used = Spread::default();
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
    used.usual().into_iter().take(TOOLS).collect()
}
