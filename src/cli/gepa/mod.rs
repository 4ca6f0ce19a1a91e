//! Defines the subcommands of `penta gepa`, and the output that they share.

mod apply;
pub mod candidates;
mod evolve;
mod history;
mod impact;
mod pending;
mod reject;
mod revert;
mod run;
mod show;
mod stats;
mod suggest;

use super::{Exit, Invocation};
use crate::base::{Result, text};
use crate::cli::page::{BOLD, DIM, GREEN, Page, RED, YELLOW};
use crate::knowledge::skill::Suggestion;
use crate::learning::gepa::{self, Funnel, LeftOut, SuggestionFile};

/// Find what keeps going wrong, and turn it into rules
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta gepa candidates
  penta gepa run
  penta gepa show 3f9a1c
  penta gepa apply 3f9a1c")]
pub enum Command {
    Run(run::Args),
    #[command(alias = "topics")]
    Candidates(candidates::Args),
    Suggest(suggest::Args),
    #[command(alias = "list")]
    Pending(pending::Args),
    Show(show::Args),
    Apply(apply::Args),
    Reject(reject::Args),
    History(history::Args),
    Stats(stats::Args),
    Impact(impact::Args),
    Revert(revert::Args),
    Evolve(evolve::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Run(args) => args.run(invocation),
            Self::Pending(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Apply(args) => args.run(invocation),
            Self::Reject(args) => args.run(invocation),
            Self::History(args) => args.run(invocation),
            Self::Candidates(args) => args.run(invocation),
            Self::Suggest(args) => args.run(invocation),
            Self::Stats(args) => args.run(invocation),
            Self::Impact(args) => args.run(invocation),
            Self::Revert(args) => args.run(invocation),
            Self::Evolve(args) => args.run(invocation),
        }
    }
}

/// Prints a suggestion in a few lines, with its review branch and a blank line after it.
fn card(page: &mut Page, filed: &SuggestionFile) {
    summary(page, &filed.suggestion);
    if let Some(branch) = &filed.branch {
        page.styled(DIM, format_args!("  In review on {branch}."));
    }
    page.blank();
}

fn summary(page: &mut Page, suggestion: &Suggestion) {
    let what = if suggestion.retires.is_some() {
        "retire from".into()
    } else {
        format!("{} for", suggestion.label())
    };
    page.span(BOLD, &suggestion.id).line(format_args!("  {what} {}", suggestion.target));
    match &suggestion.evolution {
        Some(evolution) => {
            for edit in &evolution.edits {
                for (style, sign, line) in [(RED, '-', &edit.old), (GREEN, '+', &edit.new)] {
                    if let Some(line) = line {
                        page.styled(
                            style,
                            format_args!("  {sign} {}", text::line(line, usize::MAX)),
                        );
                    }
                }
            }
            page.styled(DIM, format_args!("  {}", evolution.held_out))
        }
        None => page.line(format_args!("  {}", text::line(&suggestion.rule, usize::MAX))),
    };
    if let Some(evidence) = &suggestion.evidence {
        let early = if evidence.early { "Early lead. " } else { "" };
        page.styled(DIM, format_args!("  {early}{}", gepa::in_brief(evidence)));
        for caution in gepa::cautions(evidence) {
            page.styled(YELLOW, format_args!("  {caution}"));
        }
    }
    for line in gepa::topic_summary(suggestion) {
        page.styled(DIM, format_args!("  {line}"));
    }
    for caution in gepa::topic_cautions(suggestion) {
        page.styled(YELLOW, format_args!("  {caution}"));
    }
    if let Some(old) = &suggestion.replaces {
        page.styled(YELLOW, format_args!("  The skill is full, so it replaces {old}."));
    }
}

/// Prints one line of counts for each step of mining: selecting runs, extracting lessons,
/// suggesting their rules and wording topics.
fn funnel(page: &mut Page, funnel: &Funnel) {
    let selection = &funnel.selection;
    let mut left_out = String::new();
    for (runs, why) in [
        (selection.tenant_runs, "of tenants (`gepa.mine_tenants` is off)"),
        (selection.runs_without_text, "recorded without text (`library.journal_text` was off)"),
    ] {
        left_out.extend(
            (runs > 0).then(|| format!("; could not mine {} {why}", text::count(runs, "run"))),
        );
    }
    let mined = text::number(funnel.runs_mined);
    let runs = text::count(selection.runs, "run");
    page.field("1. Select", format_args!("{mined} of {runs}{left_out}"));
    let errors = text::count(funnel.recurring_errors, "recurring error");
    let habits = text::count(funnel.habits.seen, "habit");
    page.field(
        "2. Extract",
        format_args!("{} from {errors} and {habits}", text::count(funnel.lessons, "lesson")),
    );
    let no_room =
        (funnel.no_room > 0).then(|| format!(", {} with no room in their skill", funnel.no_room));
    let new = funnel.lessons - funnel.known - funnel.no_room;
    page.field(
        "3. Suggest",
        format_args!("{new} new, {} known already{}", funnel.known, no_room.unwrap_or_default()),
    );
    let topics = &funnel.strong_topics;
    if topics.found > 0 {
        let known = topics.known + topics.said.len();
        let rest = topics.found - topics.new - known;
        let found = text::count(topics.found, "strong topic");
        page.field(
            "4. Topics",
            format_args!(
                "{} new, {known} known already, {rest} left to you, of {found}",
                topics.new
            ),
        );
    }
    bypasses(page, &funnel.left_out);
    for it in &funnel.unreached {
        let agents = Vec::from_iter(it.agents.iter().map(|agent| agent.as_str())).join(", ");
        let id = &it.id;
        let path = &it.path;
        page.line(format_args!(
            "Rule {id} would also serve {agents}. To pass it on, extend `agents` in {path}."
        ));
    }
}

/// Explains each lesson that is not suggested because it gets round a safeguard.
fn bypasses(page: &mut Page, left_out: &[LeftOut]) {
    if left_out.is_empty() {
        return;
    }
    let lessons = text::count(left_out.len(), "lesson");
    page.styled(YELLOW, format_args!("Left out {lessons} that would get round a safeguard:"));
    for LeftOut { error, tasks, bypass, .. } in left_out {
        let occasion = match error.as_str() {
            "" => "As a habit".to_owned(),
            error => format!("After {}", text::code(error, 110)),
        };
        page.line(format_args!("  {occasion}, on {}: {bypass}.", text::count(*tasks, "task")));
    }
}
