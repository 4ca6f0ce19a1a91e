//! Finds how a project is built, tested, linted and released, from the calls that worked.
//!
//! [`invocation`] finds the commands in shell lines, with the help of [`purpose`], [`part`] and
//! [`roots`]. [`usage`] works out each command's usual form, and [`routine`] puts commands together.
//! [`assess`] makes each routine a topic, and judges it by what [`finding_out`] measures. All lists
//! of words are in [`vocabulary`].

mod assess;
mod finding_out;
mod invocation;
mod part;
mod purpose;
mod roots;
mod routine;
mod usage;
mod vocabulary;

use rayon::prelude::*;

pub use purpose::Purpose;

use super::{Guidance, History, Topic};

/// The commands of one topic.
#[derive(Debug, Clone)]
pub struct ProjectCommand {
    /// Each command as a rule would give it, with what it is for, in the order in which they are
    /// run. A command is a whole shell line, which starts with `cd FOLDER &&` if it needs a folder.
    pub commands: Vec<(Purpose, String)>,
    /// Whether agents mostly ran the commands before a commit.
    pub before_commit: bool,
}

/// Finds the command topics of a history.
pub fn find(history: &History, guidance: &Guidance) -> Vec<Topic> {
    let roots = roots::Roots::of(history);
    let invocations: Vec<_> =
        history.runs.par_iter().map(|run| invocation::in_run(run, &roots)).collect();
    let usages = usage::all(&invocations, history);
    let evidence = assess::Evidence { history, guidance, invocations: &invocations };
    routine::all(&usages).iter().filter_map(|routine| evidence.topic(routine)).collect()
}
