//! Implements `penta model ask`, which sends one prompt to a chain of models.

use std::time::Duration;

use crate::base::model::{Fallback, Purpose};
use crate::base::{Error, Result, text};
use crate::cli::page::{DIM, PLAIN, Page, YELLOW};
use crate::cli::{Exit, Invocation, or_stdin};
use crate::store::trust;

/// Send one prompt, and show which model answered and which did not
///
/// Secrets are removed from the prompt first. Only the answer goes to stdout.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta model ask 'Say hello'
  penta model ask 'Say hello' --purpose classify")]
pub struct Args {
    /// The prompt to send, or - to read it from stdin
    prompt: String,
    /// The purpose whose chain of models is asked
    #[arg(long, value_enum, default_value_t = Purpose::Review)]
    purpose: Purpose,
    /// The time limit for the whole chain of models
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let prompt = project.redactor().text(&or_stdin(self.prompt)?);
        let timeout = Duration::from_secs(self.timeout);
        match trust::models(project)?.ask(self.purpose, &prompt, timeout) {
            Ok(answer) => invocation.show(&answer, |page, answer| {
                let tokens = text::count(answer.tokens, "token");
                let who = format_args!("{} answered, for {tokens}", answer.model);
                invocation.print_to_stderr(list_fallbacks(&answer.fallbacks).styled(DIM, who));
                page.verbatim(PLAIN, &answer.text);
            }),
            Err(failure) if failure.fallbacks.is_empty() => Err(Error::new(failure.cause)),
            Err(failure) => {
                let error =
                    Error::new("no model answered").hint("`penta model list` shows the set-up");
                invocation.print_to_stderr(&mut list_fallbacks(&failure.fallbacks));
                invocation.print_error(&error);
                let value = serde_json::json!({"error": error, "fallbacks": failure.fallbacks});
                invocation.show(&value, |_, _| {}).map(|_| Exit::CouldNotRun)
            }
        }
    }
}

/// Lists the models that gave no answer, with the cause for each.
fn list_fallbacks(fallbacks: &[Fallback]) -> Page {
    let mut page = Page::for_stderr();
    for Fallback { model, cause } in fallbacks {
        page.span(YELLOW, format_args!("{model} gave no answer: ")).line(cause);
    }
    page
}
