//! Finds how a project is built, tested, linted and released, from the calls that worked.
//!
//! [`invocation`] finds the commands in shell lines, with the help of [`purpose`], [`part`] and
//! [`roots`]. [`usage`] works out each command's usual form, and [`routine`] puts commands together.
//! [`worth`] judges each command by what [`finding_out`] measures, and [`summary`] and [`title`] make
//! each routine a topic. All lists of words are in [`vocabulary`].

mod finding_out;
mod invocation;
mod part;
mod purpose;
mod roots;
mod routine;
mod subject;
mod summary;
mod title;
mod usage;
mod vocabulary;
mod worth;

use std::collections::HashSet;

use rayon::prelude::*;

pub use purpose::Purpose;
pub use subject::ProjectCommand;

use super::{Guidance, History, Moment, Subject, Topic};

/// The factor that lowers the score of a topic about a project command if a failure topic already
/// covers the same failed calls.
const WEIGHT_ONCE_SHOWN: f64 = 0.5;

/// Finds, from past runs, the commands with which the project is built, tested, linted and
/// released, and makes topics of them.
pub fn find(history: &History, guidance: &Guidance) -> Vec<Topic> {
    let roots = roots::Roots::of(history);
    let invocations: Vec<_> = history
        .runs
        .par_iter()
        .map_init(Default::default, |tasks, run| invocation::in_run(run, &roots, tasks))
        .collect();
    let usages = usage::all(&invocations, history);
    let evidence =
        worth::Evidence { history, guidance, invocations: &invocations, usages: &usages };
    routine::all(&usages).par_iter().filter_map(|routine| evidence.topic(routine)).collect()
}

/// Stops recommending a rule for a project command if failure topics that are worth a rule already
/// cover most of agents' failed guesses at that command. One rule is enough for both.
pub fn yield_to_failures(topics: &mut [Topic]) {
    let is_failure = |it: &&Topic| it.strong && matches!(it.subject, Subject::Failure(_));
    let failures = topics.iter().filter(is_failure).flat_map(|it| &it.occurrences);
    let shown: HashSet<_> = failures
        .filter_map(|it| match it.moment {
            Moment::Call(call) => Some((it.run, call)),
            Moment::Message(_) => None,
        })
        .collect();
    for topic in topics {
        if let Subject::Command(ProjectCommand { rests_on, .. }) = &topic.subject
            && rests_on.iter().filter(|it| shown.contains(it)).count() * 2 > rests_on.len()
        {
            topic.strong = false;
            topic.score *= WEIGHT_ONCE_SHOWN;
        }
    }
}
