//! A way of working that a run either has or lacks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::trace::action::Effect;
use crate::learning::gepa::material::{FILE_EDIT, Sample, Use};

/// The commonest commands that are tried alone, and that are tried in pairs.
const MOST_SUBJECTS: usize = 40;
const MOST_PAIRED: usize = 16;
/// A command that fails in more of its runs than this goes with failure for that reason alone.
const MAX_FAILING: f64 = 0.25;
/// Handing work in, or tidying up, follows from success and does not lead to it.
const AFTERMATH: [&str; 12] = [
    "commit", "push", "add", "pr", "submit", "finish", "done", "complete", "answer", "final", "rm",
    "echo",
];
/// Undoing work, or giving it up, follows from failure in the same way.
const RETREATS: [&str; 9] =
    ["restore", "revert", "reset", "stash", "rollback", "undo", "discard", "abort", "escalate"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Habit {
    pub subject: String,
    pub relation: Relation,
    /// Whether the subject only looks at things.
    pub reads: bool,
}

/// A habit that names another command is judged among the runs that have that one. Of habits that
/// tell the runs apart equally well, the later variant is chosen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Used,
    /// The subject is an option of this command.
    OptionOf(String),
    After(String),
    Before(String),
}

impl Habit {
    /// Those worth testing. Which they are depends on no outcome.
    pub fn all(samples: &[&Sample], min_tasks: usize) -> Vec<Self> {
        let mut seen: BTreeMap<&str, Vec<(u64, &Use)>> = BTreeMap::new();
        for sample in samples {
            sample
                .uses
                .iter()
                .for_each(|it| seen.entry(&it.name).or_default().push((sample.label.lot, it)));
        }
        let tasks = |uses: &mut dyn Iterator<Item = &(u64, &Use)>| {
            BTreeSet::from_iter(uses.map(|it| it.0)).len()
        };
        let mut common: Vec<_> =
            seen.iter().filter(|(_, uses)| tasks(&mut uses.iter()) >= min_tasks).collect();
        common.sort_by_key(|(_, uses)| Reverse(uses.len()));
        common.truncate(MOST_SUBJECTS);

        let mut habits = Vec::new();
        for (rank, &(&name, uses)) in common.iter().enumerate() {
            let flags: BTreeSet<_> = uses.iter().flat_map(|(_, it)| &it.flags).collect();
            for flag in flags.into_iter().take(MOST_SUBJECTS) {
                if tasks(&mut uses.iter().filter(|(_, it)| it.flags.contains(flag))) >= min_tasks {
                    habits.push(Self {
                        subject: flag.to_string(),
                        relation: Relation::OptionOf(name.into()),
                        reads: false,
                    });
                }
            }
            let failing =
                uses.iter().filter(|(_, it)| it.failed).count() as f64 / uses.len() as f64;
            let effect = uses[0].1.effect;
            if failing > MAX_FAILING || name == FILE_EDIT || effect == Effect::EditsFiles {
                continue;
            }
            let anchors = common.iter().take(MOST_PAIRED).filter(|(other, uses)| {
                rank < MOST_PAIRED
                    && **other != name
                    && (uses[0].1.effect != Effect::Reads || effect == Effect::Reads)
            });
            let orders = anchors.flat_map(|&(&other, _)| {
                [Relation::Before(other.into()), Relation::After(other.into())]
            });
            let habit =
                |relation| Self { subject: name.into(), relation, reads: effect == Effect::Reads };
            habits.extend([Relation::Used].into_iter().chain(orders).map(habit));
        }
        habits
    }

    /// `None` for a run in which the question does not arise.
    pub fn is_in(&self, sample: &Sample) -> Option<bool> {
        let find = |name: &str| sample.uses.iter().find(|it| *it.name == *name);
        Some(match &self.relation {
            Relation::Used => sample.uses.first().map(|_| find(&self.subject).is_some())?,
            Relation::OptionOf(command) => {
                find(command)?.flags.iter().any(|it| **it == *self.subject)
            }
            Relation::Before(other) => find(other)
                .map(|other| find(&self.subject).is_some_and(|it| it.first < other.first))?,
            Relation::After(other) => find(other)
                .map(|other| find(&self.subject).is_some_and(|it| it.last > other.last))?,
        })
    }

    pub fn follows_from_success(&self) -> bool {
        self.has_any(&AFTERMATH)
    }

    pub fn follows_from_failure(&self) -> bool {
        self.has_any(&RETREATS)
    }

    fn has_any(&self, words: &[&str]) -> bool {
        self.subject.to_lowercase().split([' ', '_', '-']).any(|word| words.contains(&word))
    }

    /// The other command that it names.
    pub fn anchor(&self) -> Option<&str> {
        match &self.relation {
            Relation::Used => None,
            Relation::OptionOf(it) | Relation::After(it) | Relation::Before(it) => Some(it),
        }
    }
}
