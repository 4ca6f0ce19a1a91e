//! Defines a habit, which is a way of working that a run either has or lacks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::trace::action::Effect;
use crate::learning::gepa::material::{FILE_EDIT, Sample, Use};

/// How many of the most common commands are tested for whether using them affects a run's success
/// or cost.
const MAX_SUBJECTS: usize = 40;
/// How many of the most common commands are also tested in pairs, for whether the order of their
/// use affects a run's success or cost.
const MAX_PAIRED: usize = 16;
/// The largest share of its runs in which a command may fail and still be tested as a habit. A
/// command that fails more often goes with failure for that reason alone.
const MAX_FAILING: f64 = 0.25;
/// Words of commands that hand work in or tidy up. Such commands follow from success, and do not
/// lead to it.
const AFTER_SUCCESS: [&str; 12] = [
    "commit", "push", "add", "pr", "submit", "finish", "done", "complete", "answer", "final", "rm",
    "echo",
];
/// Words of commands that undo work or give it up. Such commands follow from failure.
const AFTER_FAILURE: [&str; 9] =
    ["restore", "revert", "reset", "stash", "rollback", "undo", "discard", "abort", "escalate"];

/// A way of working that is tested for its effect on runs: the use of a command or an option, alone
/// or in relation to another command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Habit {
    /// The command or option whose use is tested for an effect on runs' success or cost.
    pub subject: String,
    pub relation: Relation,
    /// Whether the command that is tested for an effect on runs only reads, and changes nothing.
    pub reads: bool,
}

/// How a command or option that is tested for an effect on runs relates to another command, such as
/// being run before it. It is then judged only among the runs that use that other command. If two
/// relations tell the runs apart equally well, the variant that is declared later is chosen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Used,
    /// What is tested for an effect on runs is the use of an option of the named command.
    OptionOf(String),
    After(String),
    Before(String),
}

impl Habit {
    /// Lists the habits, such as using a command or an option, that are common enough in the runs
    /// to be tested for an effect on success or cost. The choice does not depend on any run's
    /// outcome.
    pub fn all(samples: &[&Sample], min_tasks: usize) -> Vec<Self> {
        let mut seen: BTreeMap<&str, Vec<(u64, &Use)>> = BTreeMap::new();
        for sample in samples {
            for used in &sample.uses {
                seen.entry(&used.name).or_default().push((sample.label.task_hash, used));
            }
        }
        let tasks = |uses: &mut dyn Iterator<Item = &(u64, &Use)>| {
            BTreeSet::from_iter(uses.map(|it| it.0)).len()
        };
        let mut common: Vec<_> =
            seen.iter().filter(|(_, uses)| tasks(&mut uses.iter()) >= min_tasks).collect();
        common.sort_by_key(|(_, uses)| Reverse(uses.len()));
        common.truncate(MAX_SUBJECTS);

        let mut habits = Vec::new();
        for (rank, &(&name, uses)) in common.iter().enumerate() {
            let flags: BTreeSet<_> = uses.iter().flat_map(|(_, it)| &it.flags).collect();
            for flag in flags.into_iter().take(MAX_SUBJECTS) {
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
            let anchors = common.iter().take(MAX_PAIRED).filter(|(other, uses)| {
                rank < MAX_PAIRED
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

    /// Tells whether a run has the habit. Returns `None` if the run used no command at all, or
    /// never used the other command that the habit names.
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
        self.has_any(&AFTER_SUCCESS)
    }

    pub fn follows_from_failure(&self) -> bool {
        self.has_any(&AFTER_FAILURE)
    }

    fn has_any(&self, words: &[&str]) -> bool {
        self.subject.to_lowercase().split([' ', '_', '-']).any(|word| words.contains(&word))
    }

    /// Returns the second command that a habit involves, such as the one that its option belongs
    /// to, if there is one.
    pub fn anchor(&self) -> Option<&str> {
        match &self.relation {
            Relation::Used => None,
            Relation::OptionOf(it) | Relation::After(it) | Relation::Before(it) => Some(it),
        }
    }
}
