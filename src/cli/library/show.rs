//! Implements `penta library show`, which prints one run as a timeline.

use crate::archive::{self, Shown};
use crate::base::cost::Cost;
use crate::base::trace::outcome::Basis;
use crate::base::trace::{ErrorKind, OutcomeSource, Step, Tokens, action, salient};
use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation};

/// Show one run as a timeline
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library show 3f9a1c")]
pub struct Args {
    /// The run's id, or the start of it
    run: String,
    /// Print every text in full
    #[arg(long)]
    full: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&archive::show(invocation.project()?, &self.run)?, |page, shown| {
            heading(page, shown);
            shown.timeline.iter().for_each(|it| step(page, it, self.full));
            if !shown.full_trace {
                page.blank().styled(
                    DIM,
                    "This is the journal's digest. The full trace is not on this machine.",
                );
            }
        })
    }
}

/// How many characters of a step are shown without `--full`.
const WIDTH: usize = 300;

/// Prints a run's id, its outcome with the evidence for it, its size, its usage and its task.
pub fn heading(page: &mut Page, shown: &Shown) {
    let run = &shown.row.record;
    let source = match run.outcome_source {
        OutcomeSource::Mark => {
            format!("marked by {}", shown.row.marked_by.as_deref().unwrap_or("a person"))
        }
        OutcomeSource::Stated => "stated by its source".to_owned(),
        OutcomeSource::Host => format!("the host reported: {}", page::word(run.ending)),
        OutcomeSource::Gate => "by a quality gate".to_owned(),
        _ if run.is_verified() => "verified by the project's own checks".to_owned(),
        OutcomeSource::Marker => "unverified, from a marker in its answer".to_owned(),
        OutcomeSource::Inferred => "unverified, inferred from its steps".to_owned(),
        OutcomeSource::None => "nothing tells how it went".to_owned(),
    };
    let mut size = vec![text::count(run.tool_calls, "call"), text::count(run.tool_errors, "error")];
    if run.hidden_failures > 0 {
        size.push(text::count(run.hidden_failures, "hidden failure"));
    }
    size.extend(run.tokens.map(|tokens| text::count(tokens, "token")));
    size.extend(run.duration_ms.map(text::duration));
    page.styled(BOLD, format_args!("Run {} of {}", run.id, run.agent));
    page.field("Outcome", format_args!("{} ({source})", run.outcome));
    if let Some(word) = &run.outcome_basis {
        // A word from a later version of penta is shown as it is.
        page.field("Basis", Basis::from_word(word).map_or(word.as_str(), |it| it.sentence()));
    }
    page.field("Size", size.join(", "));
    if run.partial {
        page.field(
            "Partial",
            "This run was read from another run's transcript, which may lack steps.",
        );
    }
    for (model, used) in &run.usage {
        page.field("Usage", format_args!("{model}: {}", tokens_by_kind(used.tokens)));
    }
    let cost = shown.cost.as_ref().map(Cost::brief);
    let started = run.started.map(|time| page::time(Some(time)));
    let task = run.task.as_ref().map(|task| text::line(task, usize::MAX));
    for (name, value) in [
        ("Cost", &cost),
        ("Started", &started),
        ("Source", &Some(run.source.clone())),
        ("Model", &run.model),
        ("Tenant", &run.user),
        ("Task", &task),
    ] {
        if let Some(value) = value {
            page.field(name, value);
        }
    }
    page.blank();
}

/// Describes the tokens of one model, kind by kind.
fn tokens_by_kind(tokens: Tokens) -> String {
    let kinds = [
        (tokens.input, "input"),
        (tokens.output, "output"),
        (tokens.cache_read, "cache read"),
        (tokens.cache_write, "cache write"),
    ];
    kinds.map(|(count, kind)| format!("{} {kind}", text::number(count))).join(", ")
}

/// Prints one step of a run: on one line, or with its whole text if `full` is set.
pub fn step(page: &mut Page, step: &Step, full: bool) {
    let cause =
        |output: &str| salient::headline(output).filter(|_| !full).unwrap_or(output).to_owned();
    let (label, style, content) = match step {
        Step::Context { text } => ("context", DIM, text.clone()),
        Step::Thinking { text } => ("thinks", DIM, text.clone()),
        Step::ToolCall { tool, input, .. } => {
            let whole = (full && !input.is_null()).then(|| input.to_string());
            let arguments = whole.or_else(|| action::in_brief(input));
            ("calls", CYAN, format!("{tool}  {}", arguments.unwrap_or_default()))
        }
        Step::ToolResult { output, failed: true, .. } => ("  failed", RED, cause(output)),
        Step::ToolResult { output, .. } => ("  ok", GREEN, output.clone()),
        Step::Error { output, kind, .. } => {
            let label = match kind {
                ErrorKind::Tool => "  error",
                ErrorKind::Refusal => "  refused",
                ErrorKind::Interrupt => "  stopped",
                ErrorKind::Cancelled => "  cancelled",
            };
            (label, RED, cause(output))
        }
        Step::Correction { text } => ("corrected", YELLOW, text.clone()),
        Step::Prompt { text } => ("asked", YELLOW, text.clone()),
        Step::FinalAnswer { text } => ("answers", BOLD, text.clone()),
        Step::Cut { steps } => ("…", DIM, format!("{} left out", text::count(*steps, "step"))),
        Step::Unknown => return,
    };
    page.span(style, format_args!("{label:<11} "));
    if full {
        page.verbatim(PLAIN, content.trim_end().replace('\n', "\n            "));
    } else {
        page.line(text::line(&content, WIDTH));
    }
}
