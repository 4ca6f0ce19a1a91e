//! Finds gates in the event log, and locks a gate while a process appends steps to it.

use std::path::PathBuf;

use jiff::Timestamp;

use super::machine::Gate;
use super::step::{Opening, Step, Verdict};
use crate::base::error::by_prefix;
use crate::base::files::Lock;
use crate::base::{Error, Result, hash};
use crate::store::journal::{EventLog, Replay, TimedStep};
use crate::store::project::Project;

type GateLog<'p> = EventLog<'p, Gate>;

/// A gate whose lock this process holds, so that no other process of this clone appends to it.
pub struct LockedGate<'p> {
    pub project: &'p Project,
    pub gate: Gate,
    log: GateLog<'p>,
    _lock: Lock,
}

impl<'p> LockedGate<'p> {
    /// Locks the gate with this id. If there is no such gate, it is created with the first step
    /// that `opening` returns.
    pub fn open(
        project: &'p Project,
        id: &str,
        opening: impl FnOnce() -> Result<Opening>,
    ) -> Result<Self> {
        let _lock = Lock::take(&folder(project).join(lock_name(id)))?;
        let mut log = GateLog::open(project)?;
        if log.next_number(id)? == 0 {
            append(&mut log, id, Step::Opened(Box::new(opening()?)))?;
            log = GateLog::open(project)?;
        }
        Ok(Self { project, gate: log.read(id)?, log, _lock })
    }

    /// Locks the existing gate whose id starts with `prefix`.
    pub fn find(project: &'p Project, prefix: &str) -> Result<Self> {
        let id = full_id(&GateLog::open(project)?, prefix)?;
        Self::open(project, &id, || Err(Error::new("this gate has no steps")))
    }

    /// Commits a step to the journal and only then applies it, so that a crash loses no step that
    /// has been acted on.
    pub fn record(&mut self, step: Step) -> Result<()> {
        let entry = append(&mut self.log, &self.gate.id, step)?;
        self.gate.apply(entry);
        Ok(())
    }
}

fn append(log: &mut GateLog<'_>, id: &str, step: Step) -> Result<TimedStep<Step>> {
    let entry = TimedStep { at: Timestamp::now(), step };
    let number = log.next_number(id)?;
    log.add(id, entry.clone());
    log.commit(&format!("Record step {number} of gate {id}"))?;
    Ok(entry)
}

/// Lists every gate, the newest first. A gate that cannot be read is left out with a warning.
pub fn all(project: &Project) -> Result<Vec<Gate>> {
    let mut gates = GateLog::open(project)?.read_all()?;
    gates.sort_by_key(|gate| std::cmp::Reverse(gate.opened));
    Ok(gates)
}

/// Lists the gates whose last step holds them for a person.
pub fn held(project: &Project) -> Result<Vec<Gate>> {
    filter_by_last_step(project, |step, _| matches!(step, Step::Held { .. }))
}

/// Lists the gates that are open or have failed, and the closed gates that two clones wrote to at
/// once, since one of those clones may have denied the work.
pub fn unreleased(project: &Project) -> Result<Vec<Gate>> {
    filter_by_last_step(project, |step, has_concurrent_steps| match step {
        // Another clone may have denied the work while this step released it.
        Step::Closed { verdict, .. } => *verdict == Verdict::Fail || has_concurrent_steps,
        _ => true,
    })
}

/// Replays only the gates whose last step `is_wanted` accepts. Its second argument says whether two
/// clones appended to the gate at once. A gate that cannot be read is left out with a warning.
fn filter_by_last_step(
    project: &Project,
    is_wanted: impl Fn(&Step, bool) -> bool,
) -> Result<Vec<Gate>> {
    let log = GateLog::open(project)?;
    let read_if_wanted = |id: &str| -> Result<Option<Gate>> {
        let Some(last) = log.last_entry(id)? else { return Ok(None) };
        if !is_wanted(&last.step, log.has_concurrent_steps(id)?) {
            return Ok(None);
        }
        log.read(id).map(Some)
    };
    let ids = log.ids("")?;
    Ok(ids.iter().filter_map(|(id, _)| project.or_warn(read_if_wanted(id)).flatten()).collect())
}

/// Makes a gate's id from the hash of its deliverable and from `circumstances`, the texts that tell
/// apart several submissions of the same deliverable.
pub fn id(content: &str, circumstances: &[&str]) -> String {
    let hash = hash::of(&[&[content], circumstances].concat());
    format!("{}{}", &content[..2], &hash[..10])
}

/// Reads the gate whose id starts with `prefix`, without taking its lock.
pub fn read(project: &Project, prefix: &str) -> Result<Gate> {
    let log = GateLog::open(project)?;
    log.read(&full_id(&log, prefix)?)
}

/// Reads the gate whose id starts with `prefix`, or every gate if no prefix is given.
pub fn one_or_all(project: &Project, prefix: Option<&str>) -> Result<Vec<Gate>> {
    match prefix {
        Some(prefix) => Ok(vec![read(project, prefix)?]),
        None => all(project),
    }
}

/// Reads the series of gates that have been opened for one submission or one author, the oldest
/// first. `id_of` returns the id of gate number 0, 1, 2 and so on in the series.
pub fn attempts(project: &Project, id_of: impl Fn(usize) -> String) -> Result<Vec<Gate>> {
    let log = GateLog::open(project)?;
    let mut gates = Vec::new();
    while log.contains(&id_of(gates.len()))? {
        gates.push(log.read(&id_of(gates.len()))?);
    }
    Ok(gates)
}

fn full_id(log: &GateLog<'_>, prefix: &str) -> Result<String> {
    let ids = log.ids(prefix)?.into_iter().map(|(id, _)| id);
    by_prefix(ids, |id| id.as_str(), prefix, "gate", "penta gate status")
}

pub fn lock_name(id: &str) -> String {
    format!("{id}.lock")
}

/// Returns the local folder that holds the gates' lock files and the copies of their deliverables.
pub fn folder(project: &Project) -> PathBuf {
    project.repo.local_dir().join("gates")
}
