//! Keeping gates: their steps in the journal, and their deliverables on this machine.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::deliverable::Deliverable;
use super::machine::Gate;
use super::step::{Opening, Step, Verdict};
use crate::document::Document;
use crate::journal::Series::Gates;
use crate::journal::{Journal, StepFile, Writer};
use crate::kit::error::by_prefix;
use crate::kit::files::{self, Lock};
use crate::kit::{Error, Result, hash};
use crate::project::Project;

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
        let mut steps = steps(project, &Journal::open(&project.repo)?, id)?;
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
        ids.iter().filter_map(|(id, _)| project.or_warn(gate(project, &journal, id))).collect();
    gates.sort_by_key(|gate| std::cmp::Reverse(gate.opened));
    Ok(gates)
}

/// The gates whose last step holds them for a person.
pub fn held(project: &Project) -> Result<Vec<Gate>> {
    chosen_by_last_step(project, |_, step| *step == Step::Held)
}

/// It reads no more than that step of the others. One that cannot be read is a warning.
fn chosen_by_last_step(
    project: &Project,
    is_wanted: impl Fn(&str, &Step) -> bool,
) -> Result<Vec<Gate>> {
    let journal = Journal::open(&project.repo)?;
    let read = |id: &str| {
        let last = journal.steps(Gates, id)?.next_back().map(|file| file?.data::<Entry>());
        let last = last.transpose()?.filter(|last| is_wanted(id, &last.step));
        last.map(|_| gate(project, &journal, id)).transpose()
    };
    let ids = journal.members(Gates, "")?;
    Ok(ids.iter().filter_map(|(id, _)| project.or_warn(read(id))?).collect())
}

/// It opens as the content's hash does, so that other gates on that content are quick to find.
pub fn id(content: &str, circumstances: &[&str]) -> String {
    format!("{}{}", &content[..2], &hash::of(&[&[content], circumstances].concat())[..10])
}

/// A gate that keeps this content back, which a new one must not get round.
///
/// A hook's gate and a repair are not found by their ids, so all that ended in no release are read.
pub fn withholding(project: &Project, content: &str) -> Result<Option<String>> {
    let gates = chosen_by_last_step(project, |id, step| match step {
        // Another clone may have denied it at the same time.
        Step::Closed { verdict, .. } => *verdict == Verdict::Fail || id.starts_with(&content[..2]),
        _ => true,
    })?;
    let has_it = |gate: &Gate| gate.opening.content == content || gate.content() == content;
    Ok(gates.into_iter().find(|gate| has_it(gate) && gate.is_withheld()).map(|gate| gate.id))
}

/// Without waiting for whoever is at work on it.
pub fn read(project: &Project, id: &str) -> Result<Gate> {
    gate(project, &Journal::open(&project.repo)?, &whole_id(project, id)?)
}

pub fn one_or_all(project: &Project, id: Option<&str>) -> Result<Vec<Gate>> {
    id.map_or_else(|| all(project), |id| Ok(vec![read(project, id)?]))
}

/// How many gates there are in a numbered row of ids.
pub fn count(project: &Project, id_of: impl Fn(usize) -> String) -> Result<usize> {
    let (journal, mut count) = (Journal::open(&project.repo)?, 0);
    while !journal.step_files(Gates, &id_of(count))?.is_empty() {
        count += 1;
    }
    Ok(count)
}

/// Returns its hash. It is not redacted, since repairs are made from it.
pub fn keep(project: &Project, deliverable: &Deliverable) -> Result<String> {
    let hash = deliverable.hash();
    save(project, &hash, deliverable).map(|()| hash)
}

pub fn deliverable(project: &Project, hash: &str) -> Result<Deliverable> {
    load(project, hash)?.filter(|it: &Deliverable| it.hash() == hash).ok_or_else(|| {
        Error::new("this gate's deliverable is not on this machine")
            .hint("go on with it in the clone where it was run")
    })
}

fn whole_id(project: &Project, id: &str) -> Result<String> {
    let ids = Journal::open(&project.repo)?.members(Gates, id)?;
    Ok(by_prefix(ids, |it| &it.0, id, "gate", "penta gate status")?.0)
}

fn gate(project: &Project, journal: &Journal<'_>, id: &str) -> Result<Gate> {
    replay(id, steps(project, journal, id)?)
}

fn replay(id: &str, steps: Vec<(Timestamp, Step)>) -> Result<Gate> {
    Gate::replay(id, steps).ok_or_else(|| Error::new(format!("gate {id} has lost its first step")))
}

fn steps(project: &Project, journal: &Journal<'_>, id: &str) -> Result<Vec<(Timestamp, Step)>> {
    let whole = |file: Result<Document>| {
        let Entry { at, step } = file?.data()?;
        Ok((at, load(project, &local_name(id, at))?.unwrap_or(step)))
    };
    journal.steps(Gates, id)?.map(whole).collect()
}

fn write(project: &Project, id: &str, number: usize, step: &Step) -> Result<Timestamp> {
    let mut entry = Entry { at: Timestamp::now(), step: step.clone() };
    if !project.config.library.journal_text {
        save(project, &local_name(id, entry.at), step)?;
        entry.step = entry.step.without_text();
    }
    let mut writer = Writer::new(&project.repo)?;
    writer.add(Gates.record(id, StepFile::new(number, &entry, "")?))?;
    writer.lock()?.commit(&format!("Record step {number} of gate {id}"))?;
    Ok(entry.at)
}

/// Of a step's text, when that is kept out of the journal.
fn local_name(id: &str, at: Timestamp) -> String {
    hash::of(&[id, &at.to_string()])
}

fn save(project: &Project, name: &str, value: &impl Serialize) -> Result<()> {
    files::replace_json(&folder(project).join(name), value)
}

fn load<T: DeserializeOwned>(project: &Project, name: &str) -> Result<Option<T>> {
    let bytes =
        hash::is_hash(name).then(|| files::read(&folder(project).join(name))).transpose()?;
    Ok(bytes.flatten().and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

pub fn lock_name(id: &str) -> String {
    format!("{id}.lock")
}

pub fn folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("gates")
}
