//! Defines the arguments and the output of `penta gepa run`.

use crate::base::{Result, text};
use crate::cli::page::{DIM, Page};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Funnel, Mined};
use crate::learning::topics::TopicId;

/// The most characters of a rule or a topic's title that `penta gepa run` quotes in its output.
const MAX_QUOTE: usize = 120;

/// Mine the archive for lessons, and write the best as suggestions
///
/// Beside the lessons that pass its statistical tests, penta words each strong topic whose cure or
/// command the history shows. Suggestions go to .gepa/pending. No skill changes until one is applied and its branch accepted.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa run --limit 5
  penta gepa run --if-due")]
pub struct Args {
    /// Write at most N new suggestions [default: 3, or `gepa.limit`]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Do nothing unless there are `gepa.due_runs` new runs, or `gepa.due_hours` have passed with any
    #[arg(long)]
    if_due: bool,
    /// Let the model for `reflect` word the strong topics, also those that penta cannot word, and
    /// reword each new lesson. Its rules pass the same checks as `gepa suggest --rule`
    #[arg(long)]
    polish: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation
            .show(&gepa::run(invocation.project()?, self.limit, self.if_due, self.polish)?, render)
    }
}

fn render(page: &mut Page, mined: &Mined) {
    if mined.ran {
        super::funnel(page, &mined.funnel);
        page.blank();
    }
    if let Some(reason) = &mined.funnel.reason {
        page.line(format_args!("No new suggestion, because {reason}."));
        if mined.ran {
            other_topics(page, &mined.funnel);
            page.next(
                "See the topics, and what stopped each lesson",
                "penta gepa candidates --all",
            );
        }
        return;
    }
    mined.suggestions.iter().for_each(|filed| super::card(page, filed));
    page.line(format_args!(
        "Wrote {} to .gepa/pending.",
        text::count(mined.suggestions.len(), "suggestion")
    ));
    if mined.funnel.held_back > 0 {
        page.line(format_args!(
            "Held back {} for the next run.",
            text::count(mined.funnel.held_back, "weaker one")
        ));
    }
    other_topics(page, &mined.funnel);
    page.next("Read one with its evidence", "penta gepa show ID");
    page.next("Put one on a review branch", "penta gepa apply ID");
    page.line("Git ignores .gepa/pending, so the team sees a suggestion only on a review branch.");
}

/// Prints what `penta gepa run` found but did not suggest: advice that an instruction file already
/// gives, topics that contradict those files, and topics for which penta cannot word a rule.
fn other_topics(page: &mut Page, funnel: &Funnel) {
    let topics = &funnel.strong_topics;
    for it in funnel.said.iter().chain(&topics.said) {
        let rule = text::line(&it.rule, MAX_QUOTE);
        page.styled(DIM, format_args!("Already said in {}: {rule}", it.already_said));
    }
    let ids = |ids: &[TopicId]| Vec::from_iter(ids.iter().map(TopicId::as_str)).join(", ");
    if !topics.conflicts.is_empty() {
        page.line(format_args!(
            "The history contradicts your instruction files in {}: {}. `penta gepa suggest TOPIC` proposes the correction.",
            text::count(topics.conflicts.len(), "topic"),
            ids(&topics.conflicts)
        ));
    }
    if !topics.unworded.is_empty() {
        page.line(format_args!(
            "penta cannot word {} by itself: {}. Tell your agent: \"Learn from our history.\"",
            text::count(topics.unworded.len(), "strong topic"),
            ids(&topics.unworded)
        ));
    }
    if topics.conflicts.len() + topics.unworded.len() > 0 {
        page.next("Read a topic's evidence", "penta gepa show TOPIC");
    }
}
