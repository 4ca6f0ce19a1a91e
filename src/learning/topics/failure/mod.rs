//! Finds the causes of failed calls that recur across conversations.
//!
//! Start with [`find`]. `output` finds the lines that name a cause, with the `table`s in
//! `causes.txt` and `linters.txt`. `cause` gives each cause its key, `culprit` names the command that
//! failed, and `cost` follows what happened next. `group` gathers equal causes, `merge` joins the
//! groups that one rule covers, `worth` weighs each group, and
//! `gist`, `wording` and `title` describe it.
//! `edits` handles the one error of a host's own tools that
//! can be a project's trouble.

mod cause;
mod cost;
mod culprit;
mod edits;
mod gist;
mod group;
mod merge;
mod output;
mod subject;
mod table;
mod title;
mod wording;
mod worth;

use super::{History, Moment, Occurrence, Subject, Topic, TopicId};
use crate::base::trace::signature::MASK;
pub use gist::of as gist;
use group::Group;
pub use subject::{Class, Failure};
pub use worth::enough;

/// The most topics that are listed although they are not strong.
const MAX_WEAK: usize = 12;

/// Returns the line of a failed call's output that best names its cause, or `None` if the output
/// names none, as when a test only fails an assertion.
pub fn cause_line(output: &str) -> Option<String> {
    let sign = output::signs(output, false).into_iter().next()?;
    (!matches!(sign.meaning, output::Meaning::FailedTest)).then_some(sign.line)
}

/// Finds the failure topics of a history.
pub fn find(history: &History) -> Vec<Topic> {
    let mut topics: Vec<_> =
        merge::related(group::all(history)).iter().filter_map(|it| topic(it, history)).collect();
    topics.sort_by(|a, b| {
        b.strong
            .cmp(&a.strong)
            .then(b.score.total_cmp(&a.score))
            .then(b.wasted_calls.cmp(&a.wasted_calls))
    });
    topics.truncate(topics.iter().filter(|topic| topic.strong).count() + MAX_WEAK);
    topics
}

/// Makes a topic of a group of failures, unless the group is not worth listing.
fn topic(group: &Group, history: &History) -> Option<Topic> {
    let worth = worth::of(group, history)?;
    let cases = wording::typical_first(group);
    let mut failure = wording::shared(group, &cases);
    if group.class == Class::Code && gist::of(&failure.error).contains(MASK) {
        return None;
    }
    let mut title = title::of(group, &cases, &failure);
    if group.key == cause::TEXT_NOT_FOUND {
        edits::reason(group, history)?.clone_into(&mut failure.error);
        // The rule is needed before the first edit, and not after its error.
        failure.literal = None;
        title = format!("Edits miss their text, because {}", failure.error);
    }
    let rules = group::rules(group);
    let occurrences = cases.iter().map(|case| Occurrence {
        run: case.run,
        moment: Moment::Call(case.call),
        quote: wording::quote(case, &rules, history),
        resolved_by: case.sequel.resolved_by,
        wasted_calls: case.sequel.wasted_calls,
    });
    let id = TopicId::of(&["failure", &group.key]);
    let subject = Subject::Failure(failure);
    let topic = Topic::new(id, &title, subject, occurrences.collect(), worth.weight, history);
    Some(Topic { strong: worth.is_strong, ..topic })
}
