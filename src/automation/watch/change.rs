//! Compares two states of the findings, to say what a tick or a reporting period changed.

use serde::Serialize;

use super::finding::{Action, Finding, Findings};
use super::reward::Rewards;

/// What happened to a project's findings between two points in time.
#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub opened: Vec<Finding>,
    pub reopened: Vec<Finding>,
    pub closed: Vec<Finding>,
    pub acted: Vec<FindingAction>,
    /// The watcher's review branches and tasks that ended between the two points in time, for
    /// example by being merged.
    pub settled: Vec<FindingAction>,
}

/// A review branch or task that the watcher created, with the id and title of the finding that it
/// was for.
#[derive(Debug, Serialize)]
pub struct FindingAction {
    pub finding: String,
    /// The title of the finding that the action was taken for.
    pub about: String,
    #[serde(flatten)]
    pub action: Action,
}

impl Changes {
    /// Lists what changed between two states of the findings. Each list is in ranked order.
    pub fn between(before: &Findings, after: &Findings, rewards: &Rewards) -> Self {
        let mut changes = Self::default();
        for new in rewards.rank(after.values()) {
            let old = before.get(&new.id);
            let is_back = old.is_some_and(|old| old.reopened < new.reopened);
            if old.is_none() {
                changes.opened.push(new.clone());
            }
            if is_back {
                changes.reopened.push(new.clone());
            }
            if !new.is_open() && (is_back || old.is_none_or(Finding::is_open)) {
                changes.closed.push(new.clone());
            }
            for (number, action) in new.actions.iter().enumerate() {
                let old_action = old.and_then(|old| old.actions.get(number));
                let with_finding = || FindingAction {
                    finding: new.id.clone(),
                    about: new.details.title.clone(),
                    action: action.clone(),
                };
                if old_action.is_none() {
                    changes.acted.push(with_finding());
                }
                if old_action.and_then(|it| it.outcome) != action.outcome {
                    changes.settled.push(with_finding());
                }
            }
        }
        changes
    }

    pub fn is_empty(&self) -> bool {
        [&self.opened, &self.reopened, &self.closed].iter().all(|it| it.is_empty())
            && self.acted.is_empty()
            && self.settled.is_empty()
    }

    /// Summarises the changes in a few words, such as `2 new, 1 acted on`.
    pub fn summary(&self) -> String {
        let counts = [
            (self.opened.len(), "new"),
            (self.reopened.len(), "back again"),
            (self.closed.len(), "closed"),
            (self.acted.len(), "acted on"),
            (self.settled.len(), "settled"),
        ];
        let nonzero = counts.iter().filter(|(count, _)| *count > 0);
        let parts = nonzero.map(|(count, what)| format!("{count} {what}"));
        if self.is_empty() { "nothing changed".into() } else { Vec::from_iter(parts).join(", ") }
    }
}

/// Counts open findings for a message, such as `3 open, 1 dropped`.
pub fn count_open(open: &[Finding]) -> String {
    match open.iter().filter(|it| !it.is_shown()).count() {
        0 => format!("{} open", open.len()),
        dropped => format!("{} open, {dropped} dropped", open.len() - dropped),
    }
}
