//! Finds what keeps coming up in a project's history, without a model.
//!
//! Start with [`find`]. [`history`] holds the runs in the form that topics are found in. [`failure`],
//! [`instruction`] and [`command`] each find one kind of [`topic`]. [`cure`] works out what cleared
//! a failure, [`guidance`] compares topics with the project's instruction files, `overlap` leaves one
//! strong topic for each command, and [`rank`] puts
//! the best first. [`evidence`] gathers what the history shows about one topic.

pub mod command;
pub mod cure;
pub mod evidence;
pub mod failure;
pub mod guidance;
pub mod history;
pub mod instruction;
mod overlap;
mod rank;
mod topic;

pub use guidance::Guidance;
pub use history::History;
pub use topic::{Kind, Moment, Occurrence, Subject, Topic, TopicId};

use crate::archive;
use crate::base::error::by_prefix;
use crate::base::{Error, Result, text};
use crate::store::journal::RunState;
use crate::store::project::Project;
use history::PastRun;

/// How many of the newest runs are searched for topics. The limit bounds time and memory.
pub const RECENT_RUNS: usize = 5000;
/// The bytes of memory after which no older runs are read.
const MAX_HISTORY_SIZE: usize = 1 << 30;
/// How many runs are read before their size is checked.
const RUNS_AT_ONCE: usize = 128;

/// A project's topics, with what they were found in.
pub struct Topics {
    pub history: History,
    pub guidance: Guidance,
    /// The topics, best first.
    pub all: Vec<Topic>,
}

impl Topics {
    /// Finds the topics of archived runs, which must be given newest first.
    pub fn of(project: &Project, runs: &[RunState]) -> Result<Self> {
        let history = recent_history(project, runs);
        let guidance = Guidance::read(project, &project.files()?)?;
        Ok(Self { all: find(&history, &guidance), history, guidance })
    }

    /// Finds a topic by its id, or by a unique start of its id.
    pub fn get(&self, id: &str) -> Result<&Topic> {
        by_prefix(&self.all, |it| it.id.as_str(), id, "topic", "penta gepa candidates")
    }
}

/// Reads the newest of some archived runs, as far as the limits on their number and size allow.
fn recent_history(project: &Project, runs: &[RunState]) -> History {
    let (mut read, mut size) = (Vec::new(), 0);
    for runs in runs[..runs.len().min(RECENT_RUNS)].chunks(RUNS_AT_ONCE) {
        if size > MAX_HISTORY_SIZE {
            let newest = text::count(read.len(), "run");
            project.warn(Error::new(format!(
                "topics were found in the newest {newest} only, to limit the memory that is used"
            )));
            break;
        }
        let mut more = archive::read_each(project, runs, history::shorten, |record, run| {
            PastRun::new(record.id.clone(), run)
        });
        size += more.iter().map(PastRun::memory_size).sum::<usize>();
        read.append(&mut more);
    }
    History::new(read)
}

/// Finds the topics of a history, best first.
pub fn find(history: &History, guidance: &Guidance) -> Vec<Topic> {
    let (mut topics, (instructions, commands)) = rayon::join(
        || failure::find(history),
        || rayon::join(|| instruction::find(history), || command::find(history, guidance)),
    );
    cure::add_to(&mut topics, history);
    topics.extend(instructions);
    topics.extend(commands);
    guidance.compare(&mut topics, history);
    command::yield_to_failures(&mut topics);
    overlap::keep_best(&mut topics);
    rank::sort(&mut topics, history);
    topics
}
