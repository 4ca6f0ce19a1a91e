//! Works out what clears a recurring failure.
//!
//! Start with [`add_to`], and with `fix`, which defines a cure.
//! Some failures need no observed retry: `known` lists the errors of shells
//! and platforms whose cure is common knowledge, `absent` finds an option, script or skill that does
//! not exist, and `linter` finds the commands that check and repair style. For any other failure,
//! `trial` lists what agents changed after each occurrence, with help from `folders`, and `choice`
//! picks the change that worked consistently. `moved` finds the file or URL that agents meant.
//! `usual` finds the words that conversations share.
//!
//! A cure is a correlation, and not the result of an experiment. One that is an edit of the code or
//! of a settings file is not found. Runs do not record their checkout, so an absolute working
//! folder counts as the repository's root unless some command names it by a relative path.

mod absent;
mod choice;
pub mod fix;
mod folders;
mod known;
mod linter;
mod moved;
mod trial;
mod usual;

use rayon::prelude::*;

pub use fix::{Absent, Cure, Fix, Known, Linter, Observed, ROOT, Sort};

use super::failure::{Class, enough};
use super::history::PastCall;
use super::{History, Moment, Subject, Topic};
use crate::base::{safeguard, text};
use folders::Folders;

/// The most characters of a failure topic's title after its fix has been appended.
const MAX_TITLE: usize = 300;

/// In how many conversations a fix must have worked for its failure to count as worth a rule,
/// whatever the error.
const PROVEN: usize = 4;

/// A well-known shell or platform error that wastes fewer than two calls per conversation is worth
/// a rule only if it occurs in at least one in this many conversations.
const COMMON_ONE_IN: usize = 15;
/// A failure that is not a well-known error, and wastes fewer than two calls per conversation, is
/// worth a rule only if it occurs in at least one in this many conversations.
const RARE_ONE_IN: usize = 40;

/// One failed call of a topic.
#[derive(Clone, Copy)]
struct Failed<'h> {
    conversation: usize,
    /// The positions of the run in the history, and of the call in the run.
    place: (usize, usize),
    call: &'h PastCall,
    /// The position of the later tool call that got past this failure, if there is one.
    resolved_by: Option<usize>,
}

/// Finds the fix for each topic about a recurring failure, if past runs show one, and appends the
/// fix to the topic's title.
pub fn add_to(topics: &mut [Topic], history: &History) {
    let folders = Folders::new(history);
    topics.par_iter_mut().for_each(|topic| topic.cure = find(topic, history, &folders));
    linter::leave_fixers_to_formats(topics);
    for topic in topics {
        let Some(cure) = &topic.cure else { continue };
        topic.strong = (topic.strong || is_proven(cure)) && !saves_little(cure, topic, history);
        topic.title = title_with(cure, &topic.title);
    }
}

/// Tells whether a rule would save little: agents seldom meet the failure and fix it at once, or
/// the fix applies to few of its occurrences.
fn saves_little(cure: &Cure, topic: &Topic, history: &History) -> bool {
    let is_cheap = topic.wasted_calls < 2 * topic.sessions;
    let is_rarer_than = |one_in: usize| topic.sessions * one_in < history.conversations;
    match &cure.fix {
        Fix::Known(errors) => {
            let fits = |it: &&Known| known::preventable(it, topic, history) >= enough(history);
            (is_cheap && is_rarer_than(COMMON_ONE_IN)) || !errors.iter().any(fits)
        }
        _ => is_cheap && is_rarer_than(RARE_ONE_IN),
    }
}

/// Appends a fix to the title of its failure topic. For a well-known error or a missing skill, the
/// title is rewritten to name the cause in plain words.
fn title_with(cure: &Cure, title: &str) -> String {
    let cause = match &cure.fix {
        Fix::Known(errors) if errors.len() == 1 => return errors[0].title.clone(),
        Fix::Absent(Absent { sort: Sort::Skill, name, .. }) => {
            format!("Agents call a {} skill that does not exist", text::code(name, MAX_TITLE))
        }
        _ => title.to_owned(),
    };
    let Some(brief) = cure.for_title() else { return cause };
    let room = MAX_TITLE.saturating_sub(brief.chars().count() + 2);
    format!("{}; {brief}", text::line(&cause, room))
}

fn find(topic: &Topic, history: &History, folders: &Folders<'_>) -> Option<Cure> {
    let Subject::Failure(failure) = &topic.subject else { return None };
    let failed: Vec<_> = (topic.occurrences.iter())
        .filter_map(|it| {
            let (run, Moment::Call(at)) = (history.runs.get(it.run)?, it.moment) else {
                return None;
            };
            Some(Failed {
                conversation: run.conversation,
                place: (it.run, at),
                call: run.calls.get(at)?,
                resolved_by: it.resolved_by,
            })
        })
        .collect();
    match failure.class {
        Class::Code | Class::Outage => None,
        Class::Lint | Class::Format => linter::find(failure, &failed, history),
        class => known::find(topic, &failure.error, history)
            .map(|it| Cure::untried(Fix::Known(it)))
            .or_else(|| {
                let observed = choice::best(&trial::all(&failed, class, history, folders), history);
                let observed = observed.filter(|it| !switches_off(it, &failure.error));
                let cure = absent::find(&failed, observed.as_ref(), history).or(observed);
                moved::file(&failed, history).or(cure).or_else(|| moved::url(&failed, history))
            }),
    }
}

/// Tells whether agents had to find the same harmless change again in many conversations.
fn is_proven(cure: &Cure) -> bool {
    matches!(cure.fix, Fix::Observed(_)) && cure.conversations >= PROVEN && !cure.is_forceful
}

/// Tells whether a fix for a failure gets round a safeguard by disabling the very tool that the
/// error names. That cannot be seen from the retried call alone.
fn switches_off(cure: &Cure, error: &str) -> bool {
    let error = text::code(error, MAX_TITLE);
    safeguard::in_rule(&format!("When it fails with {error}, {}.", cure.in_brief())).is_some()
}
