//! Keeping findings: their steps in the journal.

use jiff::Timestamp;

use super::finding::{Finding, Findings};
use super::step::{Entry, Step};
use crate::base::files::Lock;
use crate::base::{Error, Result};
use crate::store::journal::{Journal, Series, Writer};
use crate::store::project::Project;

/// All the findings, which only this process may take further. Nothing is kept before `commit`.
pub struct Ledger<'p> {
    project: &'p Project,
    pub findings: Findings,
    now: Timestamp,
    unwritten: Vec<(String, usize, Step)>,
    _lock: Lock,
}

impl<'p> Ledger<'p> {
    pub fn open(project: &'p Project, now: Timestamp) -> Result<Self> {
        let _lock = Lock::take(&super::local::folder(&project.repo).join("findings.lock"))?;
        let findings = read(project, &Journal::open(&project.repo)?)?;
        Ok(Self { project, findings, now, unwritten: Vec::new(), _lock })
    }

    pub fn add(&mut self, id: &str, step: Step) {
        let number = self.findings.get(id).map_or(0, |finding| finding.steps);
        apply(&mut self.findings, id, Entry { at: self.now, step: step.clone() });
        self.unwritten.push((id.into(), number, step));
    }

    /// With no new step it does not touch the repository.
    pub fn commit(&mut self, message: &str) -> Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let repo = &self.project.repo;
        let mut writer = Writer::new(repo)?;
        for (id, number, step) in self.unwritten.drain(..) {
            let entry = Entry { at: self.now, step };
            let file = Series::Findings.draft(self.project, &id, number, &entry, "")?;
            writer.add(Series::Findings.record(&id, file))?;
        }
        writer.lock()?.commit(message)?;
        self.project.or_warn(repo.tidy());
        Ok(())
    }
}

/// A step that cannot be read is a warning.
pub fn read(project: &Project, journal: &Journal<'_>) -> Result<Findings> {
    let mut findings = Findings::new();
    for (id, _) in journal.members(Series::Findings, "")? {
        let mut steps = 0;
        for file in journal.steps(Series::Findings, &id)? {
            steps += 1;
            if let Some(entry) = project.or_warn(file.and_then(|file| file.data())) {
                apply(&mut findings, &id, entry);
            }
        }
        match findings.get_mut(&id) {
            Some(finding) => {
                finding.steps = steps;
                finding.sighting.explain_missing_text();
            }
            None => project.warn(Error::new(format!("finding {id} has lost its first step"))),
        }
    }
    Ok(findings)
}

fn apply(findings: &mut Findings, id: &str, entry: Entry) {
    match findings.get_mut(id) {
        Some(finding) => finding.apply(entry),
        None => findings.extend(Finding::start(id, entry).map(|finding| (id.into(), finding))),
    }
}
