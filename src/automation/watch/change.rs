//! The difference between two states of the findings, for a tick and for a report.

use serde::Serialize;

use super::finding::{Action, Finding, Findings};
use super::reward::Rewards;

#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub opened: Vec<Finding>,
    pub reopened: Vec<Finding>,
    pub closed: Vec<Finding>,
    pub acted: Vec<Taken>,
    /// Actions that have come to an outcome.
    pub settled: Vec<Taken>,
}

#[derive(Debug, Serialize)]
pub struct Taken {
    pub finding: String,
    /// The finding's title.
    pub about: String,
    #[serde(flatten)]
    pub action: Action,
}

impl Changes {
    /// Each list is ranked.
    pub fn between(before: &Findings, after: &Findings, rewards: &Rewards) -> Self {
        let mut changes = Self::default();
        for new in rewards.rank(after.values()) {
            let old = before.get(&new.id);
            let is_back = old.is_some_and(|old| old.reopened < new.reopened);
            for (list, belongs) in [
                (&mut changes.opened, old.is_none()),
                (&mut changes.reopened, is_back),
                (
                    &mut changes.closed,
                    !new.is_open() && (is_back || old.is_none_or(Finding::is_open)),
                ),
            ] {
                list.extend(belongs.then(|| new.clone()));
            }
            for (number, action) in new.actions.iter().enumerate() {
                let was = old.and_then(|old| old.actions.get(number));
                let (finding, about) = (&new.id, &new.sighting.title);
                let taken = || Taken {
                    finding: finding.clone(),
                    about: about.clone(),
                    action: action.clone(),
                };
                changes.acted.extend(was.is_none().then(taken));
                changes
                    .settled
                    .extend((was.and_then(|it| it.outcome) != action.outcome).then(taken));
            }
        }
        changes
    }

    pub fn is_empty(&self) -> bool {
        [&self.opened, &self.reopened, &self.closed].iter().all(|it| it.is_empty())
            && self.acted.is_empty()
            && self.settled.is_empty()
    }

    /// Such as `2 new, 1 acted on`.
    pub fn summary(&self) -> String {
        let counts = [
            (self.opened.len(), "new"),
            (self.reopened.len(), "back again"),
            (self.closed.len(), "closed"),
            (self.acted.len(), "acted on"),
            (self.settled.len(), "settled"),
        ];
        let parts =
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}"));
        if self.is_empty() { "nothing changed".into() } else { Vec::from_iter(parts).join(", ") }
    }
}

/// Such as `3 open, 1 dropped`.
pub fn headcount(open: &[Finding]) -> String {
    match open.iter().filter(|it| !it.is_shown()).count() {
        0 => format!("{} open", open.len()),
        dropped => format!("{} open, {dropped} dropped", open.len() - dropped),
    }
}
