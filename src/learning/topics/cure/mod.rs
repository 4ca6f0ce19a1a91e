//! Works out what clears a recurring failure.
//!
//! Start with [`add_to`]. Some failures need no observed retry: `known` lists the errors of shells
//! and platforms whose cure is common knowledge, `absent` finds an option, script or skill that does
//! not exist, and `linter` finds the commands that check and repair style. For any other failure,
//! `trial` lists what agents changed after each occurrence, with help from `folders`, and `choice`
//! picks the change that worked consistently. `usual` finds the words that conversations share.

mod absent;
mod choice;
mod folders;
mod known;
mod linter;
mod trial;
mod usual;

use rayon::prelude::*;

pub use absent::{Absent, Sort};
pub use folders::ROOT;
pub use known::Known;
pub use linter::Linter;

use super::failure::Class;
use super::history::PastCall;
use super::{History, Moment, Subject, Topic};
use crate::base::text;
use crate::base::trace::response::Response;
use folders::Folders;

/// The most characters of a title to which a cure has been added.
const MAX_TITLE: usize = 300;

/// What clears a failure. Every text in it is safe to quote in a rule.
#[derive(Debug, Clone)]
pub struct Cure {
    pub fix: Fix,
    /// How many times the cure was tried. It is 0 for a cure that needed no retry to be known.
    pub tried: usize,
    /// How many times the failed work then succeeded.
    pub worked: usize,
    /// In how many distinct conversations the cure worked.
    pub conversations: usize,
    /// Whether the cure may work by force, or by destroying something.
    pub is_forceful: bool,
    /// Whether the error's own text spelled the cure out.
    pub is_dictated: bool,
}

/// What an agent should do about a failure.
#[derive(Debug, Clone)]
pub enum Fix {
    /// The agent should do what others did before the same work succeeded.
    Observed(Observed),
    /// The agent should follow common knowledge about its shell or platform.
    Known(&'static Known),
    /// The agent should stop using something that does not exist.
    Absent(Absent),
    /// The agent should run a linter or its fixer, and mind its commonest rules.
    Linter(Linter),
}

/// What agents changed before the failed work succeeded.
#[derive(Debug, Clone)]
pub struct Observed {
    /// The changes, all of one variant. A variable without a value was set to a writable folder.
    pub changes: Vec<Response>,
    /// The commands that mostly needed the changes. It is empty if those varied too much.
    pub commands: Vec<String>,
    /// The relative path that most of the failed calls named, if they agree on one.
    pub path: Option<String>,
    /// Whether the commands mostly work without the changes, so that a rule must not ask for them
    /// every time.
    pub is_occasional: bool,
}

/// One failed call of a topic.
#[derive(Clone, Copy)]
struct Failed<'h> {
    conversation: usize,
    /// The positions of the run in the history, and of the call in the run.
    place: (usize, usize),
    call: &'h PastCall,
    /// The position of the later call with which the same work went on, if there is one.
    resolved_by: Option<usize>,
}

/// Gives each failure topic its cure, if the history shows one, and adds the cure to its title.
pub fn add_to(topics: &mut [Topic], history: &History) {
    let folders = Folders::new(history);
    topics.par_iter_mut().for_each(|topic| {
        topic.cure = find(topic, history, &folders);
        if let Some(brief) = topic.cure.as_ref().and_then(Cure::for_title) {
            let room = MAX_TITLE.saturating_sub(brief.chars().count() + 2);
            topic.title = format!("{}; {brief}", text::line(&topic.title, room));
        }
    });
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
        class => known::find(topic).map(|it| Cure::untried(Fix::Known(it))).or_else(|| {
            let observed = choice::best(&trial::all(&failed, class, history, folders), history);
            absent::find(&failed, observed.as_ref()).or(observed)
        }),
    }
}

impl Cure {
    /// Makes a cure that needed no retry to be known.
    fn untried(fix: Fix) -> Self {
        Self { fix, tried: 0, worked: 0, conversations: 0, is_forceful: false, is_dictated: false }
    }

    /// Returns the command, option or variable that the cure advises, or an empty text.
    pub fn action(&self) -> String {
        let action = match &self.fix {
            Fix::Observed(it) => it.changes.first().map(Response::subject),
            Fix::Known(it) => Some(it.action.as_str()),
            Fix::Absent(it) => Some(it.instead.as_deref().unwrap_or(&it.name)),
            Fix::Linter(it) => it.fixer.as_deref().or(it.check.as_deref()),
        };
        action.unwrap_or_default().to_owned()
    }

    /// Says in a few words what to do.
    pub fn in_brief(&self) -> String {
        let action = code(&self.action());
        match &self.fix {
            Fix::Observed(it) => Vec::from_iter(it.changes.iter().map(in_brief)).join(", and "),
            Fix::Known(it) => it.brief.clone(),
            Fix::Absent(Absent { instead: Some(_), .. }) => format!("use {action}"),
            Fix::Absent(_) => format!("do not use {action}"),
            Fix::Linter(Linter { fixer: Some(_), .. }) => format!("run {action} first"),
            Fix::Linter(_) => format!("check with {action}"),
        }
    }

    /// Returns the words that the cure adds to a title, or `None` if the symptom says as much.
    pub fn for_title(&self) -> Option<String> {
        match &self.fix {
            Fix::Absent(Absent { instead: None, .. }) | Fix::Linter(Linter { fixer: None, .. }) => {
                None
            }
            _ => Some(self.in_brief()),
        }
    }
}

/// Says in a few words how to change a call.
fn in_brief(change: &Response) -> String {
    let subject = code(change.subject());
    match change {
        Response::Repeat => "try again".into(),
        Response::Step(_) | Response::After(_) => format!("run {subject} first"),
        Response::With(_) => format!("add {subject}"),
        Response::Without(_) | Response::Unwrapped(_) => format!("drop {subject}"),
        Response::Swap(..) | Response::Reshape(..) | Response::Instead(_) => {
            format!("use {subject}")
        }
        Response::Quote => "quote the argument".into(),
        Response::InFolder(folder) if &**folder == ROOT => "run it from the root".into(),
        Response::InFolder(_) => format!("run it in {subject}"),
        Response::Variable(_) => format!("set {subject}"),
        Response::AskApproval => "ask for approval to leave the sandbox".into(),
        Response::Through(_) => format!("run it through {subject}"),
    }
}

fn code(words: &str) -> String {
    text::code(words, usize::MAX)
}
