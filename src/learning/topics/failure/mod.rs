//! Finds the causes of failed calls that recur across conversations.
//!
//! Start with [`find`]. `output` finds the lines that name a cause, with the `table`s in
//! `causes.txt` and `linters.txt`, whose patterns are looked up by their `required_text`.
//! `cause` gives each cause its key, `culprit` names the command that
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
mod required_text;
mod subject;
mod table;
mod title;
mod wording;
mod worth;

use std::cmp::Reverse;

use rayon::prelude::*;

use super::{History, Subject, Topic, TopicId};
use crate::base::trace::signature::MASK;
pub use cost::wasted_calls;
pub use gist::of as gist;
use group::Group;
pub use subject::{Class, Failure};
use worth::Worth;
pub use worth::enough;

/// The most recurring failures that are listed as topics although their evidence is too weak to
/// recommend a rule.
const MAX_WEAK: usize = 12;

/// Returns the line of a failed call's output that best names its cause, or `None` if the output
/// names none, as when a test only fails an assertion.
pub fn cause_line(output: &str) -> Option<String> {
    let sign = output::signs(output, false).into_iter().next()?;
    (!matches!(sign.meaning, output::Meaning::FailedTest)).then_some(sign.line)
}

/// Finds the causes of failed calls that recur in past runs, and makes a topic of each.
pub fn find(history: &History) -> Vec<Topic> {
    let groups = merge::related(group::all(history));
    let weighed = groups.iter().filter_map(|group| Some((group, worth::of(group, history)?)));
    let mut weighed: Vec<_> = weighed.collect();
    weighed.sort_by_cached_key(|(group, worth)| {
        let wasted_calls: usize = group.cases.iter().map(|it| it.sequel.wasted_calls).sum();
        // Floats are not `Ord`, but positive ones sort in the same order as their bits.
        let score = Topic::score(group.conversations(), worth.weight).to_bits();
        Reverse((worth.is_strong, score, wasted_calls))
    });
    let (strong, weak) = weighed.split_at(weighed.partition_point(|(_, worth)| worth.is_strong));
    let word = |(group, worth): &(&Group, Worth)| topic(group, worth, history);
    let (mut topics, weak): (Vec<_>, Vec<_>) = rayon::join(
        || strong.par_iter().filter_map(word).collect(),
        || weak.iter().filter_map(word).take(MAX_WEAK).collect(),
    );
    topics.extend(weak);
    topics
}

/// Makes a topic from a group of failed calls with one cause. Returns `None` for a compile error
/// with no constant message, and for failed edits whose reason is unknown.
fn topic(group: &Group, worth: &Worth, history: &History) -> Option<Topic> {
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
    let occurrences = cases.iter().map(|case| wording::occurrence(case, &rules, history));
    let id = TopicId::of(&["failure", &group.key]);
    let subject = Subject::Failure(failure);
    let topic = Topic::new(id, &title, subject, occurrences.collect(), worth.weight, history);
    Some(Topic { strong: worth.is_strong, ..topic })
}
