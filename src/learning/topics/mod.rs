//! Finds what keeps coming up in a project's history, without a model.
//!
//! Start with [`find`]. [`history`] holds the runs in the form that topics are found in. [`failure`],
//! [`instruction`] and [`command`] each find one kind of [`topic`]. [`cure`] works out what cleared
//! a failure, [`guidance`] compares topics with the project's instruction files, `overlap` leaves one
//! strong topic for each command, and [`rank`] puts
//! the best first. [`evidence`] gathers what the history shows about one topic. `tally` counts values
//! by conversation for all of them, and `waste` prices the calls that each topic wasted.

pub mod command;
pub mod cure;
pub mod evidence;
pub mod failure;
pub mod guidance;
pub mod history;
pub mod instruction;
mod overlap;
mod rank;
mod tally;
mod topic;
mod waste;

pub use guidance::Guidance;
pub use history::{History, RECENT_RUNS};
pub use topic::{Contradicted, Kind, Moment, Occurrence, Subject, Topic, TopicId};
pub use waste::count_waste;

use std::collections::HashMap;

use crate::archive;
use crate::base::cost::CallCost;
use crate::base::error::by_prefix;
use crate::base::trace::RunId;
use crate::base::{Error, Result, text};
use crate::store::cache::TokenTotals;
use crate::store::journal::RunState;
use crate::store::project::Project;
use history::{Newest, PastRun};

/// How many archived runs are read in one batch for finding topics, before checking whether older
/// runs would still fit in the memory budget.
const RUNS_AT_ONCE: usize = 512;

/// A project's topics, with the past runs and the instruction files that they were found from.
pub struct Topics {
    pub history: History,
    pub guidance: Guidance,
    /// The topics, best first.
    pub all: Vec<Topic>,
}

impl Topics {
    /// Finds the topics of archived runs, which must be given newest first.
    pub fn of(project: &Project, runs: &[RunState]) -> Result<Self> {
        let (history, costs) = recent_history(project, runs);
        let guidance = Guidance::read(project, &project.files()?)?;
        let mut all = find(&history, &guidance);
        count_waste(&mut all, &history, |run| costs.get(run).map(Vec::as_slice));
        Ok(Self { all, history, guidance })
    }

    /// Finds a topic by its id, or by a unique start of its id.
    pub fn get(&self, id: &str) -> Result<&Topic> {
        by_prefix(&self.all, |it| it.id.as_str(), id, "topic", "penta gepa candidates")
    }
}

/// Reads the newest of some archived runs, as far as the limits on their number and size allow.
/// Also returns what each run's tool calls cost.
fn recent_history(
    project: &Project,
    runs: &[RunState],
) -> (History, HashMap<RunId, Vec<CallCost>>) {
    let (mut costs, prices) = (HashMap::new(), &project.config.prices);
    let recent = &runs[..runs.len().min(RECENT_RUNS)];
    let newest = Newest::default();
    let has_room = |runs: &&[RunState]| !newest.is_too_old(runs[0].record.started);
    for runs in recent.chunks(RUNS_AT_ONCE).take_while(has_room) {
        costs.extend(archive::read_each(project, runs, history::shorten, |record, mut run| {
            let (requests, tokens) =
                (run.header.take_stored_requests(), TokenTotals::of_run(record));
            let past = PastRun::new(record.id.clone(), run);
            let (made, kept) = (record.tool_calls as usize, past.calls.len());
            newest.add(past);
            (record.id.clone(), CallCost::of_each(made, kept, &requests, &tokens, prices))
        }));
    }
    let is_full = newest.is_full();
    let history = newest.into_history();
    if is_full {
        let newest = text::count(history.runs.len(), "run");
        project.warn(Error::new(format!(
            "topics were found in the newest {newest} only, to limit the memory that is used"
        )));
    }
    (history, costs)
}

/// Finds the topics of a history, best first.
pub fn find(history: &History, guidance: &Guidance) -> Vec<Topic> {
    let (mut topics, (instructions, commands)) = rayon::join(
        || {
            let mut failures = failure::find(history);
            cure::add_to(&mut failures, history);
            failures
        },
        || rayon::join(|| instruction::find(history), || command::find(history, guidance)),
    );
    topics.extend(instructions);
    topics.extend(commands);
    guidance.compare(&mut topics, history);
    command::yield_to_failures(&mut topics);
    overlap::keep_best(&mut topics);
    rank::sort(&mut topics, history);
    topics
}
