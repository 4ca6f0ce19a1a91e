//! Defines the arguments and the output of `penta gepa candidates`.

use std::collections::BTreeSet;

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, DIM, Page};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Candidates, ListedTopic, Requirement};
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
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::candidates(project, self.since.since)?, |page, found| {
            self.since
                .explain(page, "Topics are still ranked, and rules still mined, from all runs.");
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
    let (strong, others): (Vec<_>, Vec<_>) =
        found.list.topics.iter().partition(|it| it.topic.strong);
    let (weak, with_rule): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.is_weak());
    let conversations = text::count(found.list.conversations, "conversation");
    if strong.is_empty() {
        page.line(format_args!("No topic needs a rule, in {conversations}."));
    } else {
        table(page.styled(BOLD, format_args!("What keeps coming up, in {conversations}")), &strong);
    }
    if !with_rule.is_empty() {
        table(page.blank().styled(BOLD, "Topics that have a rule"), &with_rule);
    }
    if with_weak && !weak.is_empty() {
        table(page.blank().styled(BOLD, "Weak topics"), &weak);
    }

    let left_out = [
        (if with_weak { 0 } else { weak.len() }, "weak topic", " (`--all` lists them)"),
        (found.list.rejected_topics, "rejected topic", ""),
        (found.list.older_runs, "older run", ""),
    ];
    let left_out: Vec<_> = left_out
        .into_iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, remark)| text::count(count, noun) + remark)
        .collect();
    if !strong.is_empty() || with_weak {
        page.styled(
            DIM,
            "SEEN counts the conversations in which it came up, or that ran the command. WASTED \
             counts the calls until the work went on.",
        );
    }
    let shown = found.list.topics.iter().filter(|it| with_weak || !it.is_weak());
    for note in gepa::note_on_cost(shown).iter().chain(&found.list.note_on_summaries) {
        page.styled(DIM, note);
    }
    if !left_out.is_empty() {
        page.styled(DIM, format_args!("Left out: {}.", left_out.join(", ")));
    }
}

pub fn table(page: &mut Page, topics: &[&ListedTopic]) {
    let has_costs = topics.iter().any(|it| it.topic.cost.cost_usd > 0.0);
    let row = |listed: &&ListedTopic| {
        let topic = &listed.topic;
        let wasted = Some(topic.wasted_calls).filter(|&calls| calls > 0).map(text::number);
        let remark = remark(listed).map(|remark| format!(" [{remark}]"));
        [
            topic.id.to_string(),
            topic.kind.to_string(),
            text::number(topic.sessions),
            wasted.unwrap_or_default(),
            topic.cost_in_brief().filter(|_| has_costs).unwrap_or_default(),
            format!("{}{}", topic.title, remark.unwrap_or_default()),
        ]
    };
    page.table(["ID", "KIND", ">SEEN", ">WASTED", "?>COST", "TOPIC"], topics.iter().map(row));
}

/// Returns the remark that is listed with a topic, if there is one: the state of its rule, when it
/// was last seen if it has stopped, or where an instruction file already covers it.
fn remark(ListedTopic { topic, rule, verdict, .. }: &ListedTopic) -> Option<String> {
    match (rule, &topic.already_said) {
        (Some(rule), _) => Some(match verdict {
            Some(verdict) => format!("{rule}: {}", verdict.label()),
            None => rule.to_string(),
        }),
        _ if topic.stopped => Some(format!("not seen since {}", page::date(topic.last_seen))),
        (None, Some(place)) if topic.contradicted.is_none() => Some(format!("said in {place}")),
        _ => None,
    }
}

fn next_steps(page: &mut Page, found: &Candidates) {
    if !found.ready.is_empty() {
        page.styled(BOLD, "Rules that penta can word by itself");
        found.ready.iter().for_each(|it| super::summary(page, it));
        page.blank().next("Write the best of them", "penta gepa run");
    } else if let Some(reason) = &found.funnel.reason {
        page.line(format_args!("penta has no rule to suggest by itself, because {reason}."));
    }
    if !found.list.topics.is_empty() {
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
