//! Defines the arguments and the output of `penta gepa candidates`.

use std::collections::BTreeSet;

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, DIM, Page};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Candidates, Requirement};
use crate::learning::topics::Topic;
use crate::store::config::Gepa;

/// List what keeps coming up in this project's history, best first
///
/// A topic is a failure that recurs, something that people keep telling their agents, one of the
/// project's own commands, or a line of its instruction files that the history contradicts. This
/// command needs no model, and writes nothing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa candidates
  penta gepa candidates --all")]
pub struct Args {
    /// Also list the weak topics, and the thresholds that stopped each statistical lesson. JSON always
    /// has them
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::candidates(project)?, |page, found| {
            topics(page, found, self.all);
            if self.all {
                super::funnel(page.blank(), &found.funnel);
                stopped_patterns(page, found, &project.config.gepa);
            } else {
                super::bypasses(page, &found.funnel.left_out);
            }
            next_steps(page.blank(), found);
        })
    }
}

fn topics(page: &mut Page, found: &Candidates, with_weak: bool) {
    let strong_count = found.topics.iter().take_while(|topic| topic.strong).count();
    let (strong, weak) = found.topics.split_at(strong_count);
    let conversations = text::count(found.conversations, "conversation");
    if strong.is_empty() {
        page.line(format_args!("Nothing comes up often enough to act on, in {conversations}."));
    } else {
        page.styled(BOLD, format_args!("What keeps coming up, in {conversations}"));
        table(page, strong);
    }
    if weak.is_empty() {
        return;
    }
    if with_weak {
        table(page.blank().styled(BOLD, "Weak topics"), weak);
    } else {
        let weak = text::count(weak.len(), "weak topic");
        page.styled(DIM, format_args!("Left out {weak}, which `--all` lists."));
    }
}

fn table(page: &mut Page, topics: &[Topic]) {
    let row = |topic: &Topic| {
        let wasted =
            if topic.wasted_calls > 0 { text::number(topic.wasted_calls) } else { "".into() };
        let title = format!("{}{}", topic.title, remark(topic).unwrap_or_default());
        [topic.id.to_string(), topic.kind.to_string(), text::number(topic.sessions), wasted, title]
    };
    page.table(["ID", "KIND", ">SEEN IN", ">WASTED CALLS", "TOPIC"], topics.iter().map(row));
}

/// Says what else a reader should know before acting on a topic.
fn remark(topic: &Topic) -> Option<String> {
    let remark = match &topic.already_said {
        _ if topic.stopped => format!("not seen since {}", page::date(topic.last_seen)),
        Some(place) if topic.contradicted.is_none() => format!("{place} says so already"),
        _ => return None,
    };
    Some(format!(" [{remark}]"))
}

fn next_steps(page: &mut Page, found: &Candidates) {
    if !found.ready.is_empty() {
        page.styled(BOLD, "Rules that penta can word by itself");
        found.ready.iter().for_each(|it| super::summary(page, it));
        page.blank().next("Write the best of them", "penta gepa run");
    } else if let Some(reason) = &found.funnel.reason {
        page.line(format_args!("penta has no rule to suggest by itself, because {reason}."));
    }
    if !found.topics.is_empty() {
        page.next("Read a topic's evidence", "penta gepa show ID");
        page.next("Word its rule yourself", "penta gepa suggest ID --rule TEXT");
        page.line("Or tell your agent: \"Learn from our history.\"");
    }
}

fn stopped_patterns(page: &mut Page, found: &Candidates, settings: &Gepa) {
    let errors = &found.funnel.errors.stopped;
    let habits = &found.funnel.habits.stopped;
    let row = |check: &Requirement| {
        let why = match check {
            Requirement::Runs => {
                format!("under {} runs of its kind (`gepa.min_runs`)", settings.min_runs)
            }
            Requirement::Tasks => {
                format!("under {} distinct tasks (`gepa.min_tasks`)", settings.min_tasks)
            }
            Requirement::Size => "works too seldom, or makes too little difference".into(),
            Requirement::Comparison => "no better than the rest, like for like".into(),
            Requirement::Chance => "could be luck (`gepa.false_discovery_rate`)".into(),
            Requirement::Confirmation => "did not hold on held-out tasks".into(),
            Requirement::Safety => "not safe to put in a skill".into(),
        };
        let [errors, habits] =
            [errors, habits].map(|it| text::number(it.get(check).copied().unwrap_or(0)));
        [errors, habits, why]
    };
    let checks: BTreeSet<_> = errors.keys().chain(habits.keys()).collect();
    if !checks.is_empty() {
        page.blank().table([">ERRORS", ">HABITS", "STOPPED BY"], checks.into_iter().map(row));
    }
}
