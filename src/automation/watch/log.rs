//! Reads findings from the event log, and locks them while a process appends steps to them.

use jiff::Timestamp;

use super::finding::{Finding, Findings};
use super::step::Step;
use crate::base::Result;
use crate::base::files::Lock;
use crate::store::journal::{EventLog, Journal, Replay, TimedStep};
use crate::store::project::Project;

/// All of a project's findings, with the lock that keeps other processes of this clone from
/// changing them. New steps are stored only by [`Self::commit`].
pub struct LockedFindings<'p> {
    pub findings: Findings,
    /// The time that is recorded in each new step.
    now: Timestamp,
    log: EventLog<'p, Finding>,
    _lock: Lock,
}

impl<'p> LockedFindings<'p> {
    pub fn open(project: &'p Project, now: Timestamp) -> Result<Self> {
        let _lock = Lock::take(&super::local::folder(&project.repo).join("findings.lock"))?;
        let journal = Journal::open(&project.repo)?;
        let findings = read(project, &journal)?;
        Ok(Self { findings, now, log: EventLog::at(project, journal), _lock })
    }

    /// Applies a step to a finding in memory, and adds the step to the next commit.
    pub fn add(&mut self, id: &str, step: Step) {
        let entry = TimedStep { at: self.now, step };
        if let Some(finding) = self.findings.get_mut(id) {
            finding.apply(entry.clone());
            self.log.add(id, entry);
        } else if let Some(finding) = Finding::start(id, entry.clone()) {
            self.findings.insert(id.into(), finding);
            self.log.add_first(id, entry);
        }
    }

    /// Stores the added steps in the journal. With no new step, the repository is not touched.
    pub fn commit(&mut self, message: &str) -> Result<()> {
        self.log.commit(message).map(drop)
    }
}

/// Reads all the findings in a version of the journal, without taking their lock.
pub fn read(project: &Project, journal: &Journal<'_>) -> Result<Findings> {
    let mut findings = Findings::new();
    for mut finding in EventLog::<Finding>::at(project, *journal).read_all()? {
        finding.details.explain_missing_text();
        findings.insert(finding.id.clone(), finding);
    }
    Ok(findings)
}
