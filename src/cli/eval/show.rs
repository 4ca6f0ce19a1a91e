//! Implements `penta eval show`, which shows the trials of a case's last run.

use crate::base::trace::Step;
use crate::base::{Result, text};
use crate::cli::library::show::step;
use crate::cli::page::{self, BOLD, Page, RED};
use crate::cli::{Exit, Invocation};
use crate::learning::eval::{self, Trials};

/// Show a case's last run: each trial's steps, answer and feedback
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta eval show fix-the-login")]
pub struct Args {
    /// The case's name, or the start of it
    case: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&eval::last(invocation.project()?, &self.case)?, |page, result| {
            page.styled(BOLD, format_args!("Case {}: {}", result.name, page::word(result.state)));
            if let (Some(error), []) = (&result.error, &result.current.trials[..]) {
                page.problem("error", RED, error);
            }
            trials(page, "the work tree", &result.current);
            if let Some(base) = &result.base {
                trials(page, "the base", base);
            }
        })
    }
}

fn trials(page: &mut Page, side: &str, trials: &Trials) {
    for (number, trial) in (1..).zip(&trials.trials) {
        page.blank()
            .styled(BOLD, format_args!("Trial {number}, with the skills and memory of {side}"));
        let work = trial.work();
        for it in work.trace.iter().filter(|it| !matches!(it, Step::FinalAnswer { .. })) {
            step(page, it, false);
        }
        if let Some(answer) = &work.answer {
            page.field("Answer", answer);
        }
        if let Some(tokens) = work.tokens {
            page.field("Tokens", text::number(tokens));
        }
        match trial.score() {
            Ok(score) if score.feedback.is_empty() => page.field("Score", score.value),
            Ok(score) => page.field("Score", score.value).field("Feedback", &score.feedback),
            Err(error) => page.problem("error", RED, error),
        };
    }
}
