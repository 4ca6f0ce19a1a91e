//! Keeping the steps of gates in the journal.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::machine::Gate;
use super::step::{Opening, Step, Verdict};
use crate::base::document::Document;
use crate::base::error::by_prefix;
use crate::base::files::Lock;
use crate::base::{Error, Result, hash};
use crate::store::journal::Series::Gates;
use crate::store::journal::{Journal, Writer};
use crate::store::project::Project;

/// One file of the journal.
#[derive(Serialize, Deserialize)]
struct Entry {
    at: Timestamp,
    #[serde(flatten)]
    step: Step,
}

/// A gate that only this process may take further.
pub struct Ledger<'p> {
    pub project: &'p Project,
    pub gate: Gate,
    steps: usize,
    _lock: Lock,
}

impl<'p> Ledger<'p> {
    /// Takes up a gate. If there is none with this id, `opening` may make it.
    pub fn open(
        project: &'p Project,
        id: &str,
        opening: impl FnOnce() -> Result<Opening>,
    ) -> Result<Self> {
        let _lock = Lock::take(&folder(project).join(lock_name(id)))?;
        let mut steps = steps(&Journal::open(&project.repo)?, id)?;
        if steps.is_empty() {
            let step = Step::Opened(Box::new(opening()?));
            steps.push((write(project, id, 0, &step)?, step));
        }
        Ok(Self { project, steps: steps.len(), gate: replay(id, steps)?, _lock })
    }

    pub fn find(project: &'p Project, id: &str) -> Result<Self> {
        Self::open(project, &whole_id(project, id)?, || Err(Error::new("this gate has no steps")))
    }

    /// The step is in the journal before anything follows from it.
    pub fn record(&mut self, step: Step) -> Result<()> {
        let at = write(self.project, &self.gate.id, self.steps, &step)?;
        self.gate.apply(at, step);
        self.steps += 1;
        Ok(())
    }
}

/// Every gate, the newest first. One that cannot be read is a warning.
pub fn all(project: &Project) -> Result<Vec<Gate>> {
    let journal = Journal::open(&project.repo)?;
    let ids = journal.members(Gates, "")?;
    let mut gates: Vec<_> =
        ids.iter().filter_map(|(id, _)| project.or_warn(gate(&journal, id))).collect();
    gates.sort_by_key(|gate| std::cmp::Reverse(gate.opened));
    Ok(gates)
}

/// The gates whose last step holds them for a person.
pub fn held(project: &Project) -> Result<Vec<Gate>> {
    chosen_by_last_step(project, |step, _| matches!(step, Step::Held { .. }))
}

/// Lists the gates that may not have let their work out.
pub fn unreleased(project: &Project) -> Result<Vec<Gate>> {
    chosen_by_last_step(project, |step, has_forked| match step {
        // Another clone may have denied it at the same time.
        Step::Closed { verdict, .. } => *verdict == Verdict::Fail || has_forked,
        _ => true,
    })
}

/// Reads the gates that are wanted, and only the last step of the others. The test is also told
/// whether two clones took the gate further at once. A gate that cannot be read is a warning.
fn chosen_by_last_step(
    project: &Project,
    is_wanted: impl Fn(&Step, bool) -> bool,
) -> Result<Vec<Gate>> {
    let journal = Journal::open(&project.repo)?;
    let read = |id: &str| {
        let last = journal.steps(Gates, id)?.next_back().map(|file| file?.data::<Entry>());
        let files = journal.step_files(Gates, id)?;
        let numbers: BTreeSet<_> = files.keys().map(|name| name.split('.').next()).collect();
        let has_forked = numbers.len() < files.len();
        let last = last.transpose()?.filter(|last| is_wanted(&last.step, has_forked));
        last.map(|_| gate(&journal, id)).transpose()
    };
    let ids = journal.members(Gates, "")?;
    Ok(ids.iter().filter_map(|(id, _)| project.or_warn(read(id))?).collect())
}

/// Makes the id of the gate for this content under these circumstances.
pub fn id(content: &str, circumstances: &[&str]) -> String {
    format!("{}{}", &content[..2], &hash::of(&[&[content], circumstances].concat())[..10])
}

/// Reads a gate without taking its lock.
pub fn read(project: &Project, id: &str) -> Result<Gate> {
    gate(&Journal::open(&project.repo)?, &whole_id(project, id)?)
}

pub fn one_or_all(project: &Project, id: Option<&str>) -> Result<Vec<Gate>> {
    id.map_or_else(|| all(project), |id| Ok(vec![read(project, id)?]))
}

/// Reads the earlier attempts at one submission, whose ids are made from their numbers.
pub fn attempts(project: &Project, id_of: impl Fn(usize) -> String) -> Result<Vec<Gate>> {
    let (journal, mut gates) = (Journal::open(&project.repo)?, Vec::new());
    while !journal.step_files(Gates, &id_of(gates.len()))?.is_empty() {
        gates.push(gate(&journal, &id_of(gates.len()))?);
    }
    Ok(gates)
}

fn whole_id(project: &Project, id: &str) -> Result<String> {
    let ids = Journal::open(&project.repo)?.members(Gates, id)?;
    Ok(by_prefix(ids, |it| &it.0, id, "gate", "penta gate status")?.0)
}

fn gate(journal: &Journal<'_>, id: &str) -> Result<Gate> {
    replay(id, steps(journal, id)?)
}

fn replay(id: &str, steps: Vec<(Timestamp, Step)>) -> Result<Gate> {
    Gate::replay(id, steps).ok_or_else(|| Error::new(format!("gate {id} has lost its first step")))
}

fn steps(journal: &Journal<'_>, id: &str) -> Result<Vec<(Timestamp, Step)>> {
    let read = |file: Result<Document>| file?.data().map(|Entry { at, step }| (at, step));
    journal.steps(Gates, id)?.map(read).collect()
}

fn write(project: &Project, id: &str, number: usize, step: &Step) -> Result<Timestamp> {
    let entry = Entry { at: Timestamp::now(), step: step.clone() };
    let mut writer = Writer::new(&project.repo)?;
    writer.add(Gates.record(id, Gates.draft(project, id, number, &entry, "")?))?;
    writer.lock()?.commit(&format!("Record step {number} of gate {id}"))?;
    Ok(entry.at)
}

pub fn lock_name(id: &str) -> String {
    format!("{id}.lock")
}

pub fn folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("gates")
}
