//! Keeps agents from making the decisions that are a person's, such as accepting a review branch.
//!
//! The guard reads a shell call before the host runs it, and needs neither the repository nor its
//! settings. It stops an agent that types such a command plainly, and is no sandbox against an
//! agent that hides the command.

use crate::base::process::INTERNAL_VARIABLE;
use crate::base::safeguard::decision::{self, Decision, Found};
use crate::base::{Error, Result, text};
use crate::hosts::hook::{Reply, Script};

/// Returns the reply that stops a shell command or Python cell, if it would do something that only
/// a person may do. The reply asks the person where the host can ask, and refuses the call
/// otherwise.
pub fn check(script: &Script<'_>, host_can_ask: bool) -> Option<Reply> {
    let Found { decision, command } = match script {
        Script::Shell(line) => decision::in_shell(line),
        Script::Python(code) => decision::in_python(code),
    }?;
    let decision = decision.action();
    let command = text::code(&command, 1000);
    Some(if host_can_ask && !is_started_by_penta() {
        Reply::Ask(format!(
            "Only a person may {decision}. If the user does not allow this call, do not try \
             another way: they can run {command} in their own terminal."
        ))
    } else {
        Reply::Refusal(format!(
            "Only a person may {decision}, so this call was refused. Do not try another way. \
             Ask the user to run {command} in their own terminal."
        ))
    })
}

/// Returns an error if penta is asked to do something that only a person may do, from inside a
/// kernel, a check or any other command that penta started. This works even in a host that has no
/// hooks.
pub fn refuse_if_unattended(arguments: &[String]) -> Result<()> {
    match Decision::of_penta(arguments).filter(|_| is_started_by_penta()).map(Decision::action) {
        // Exit code 1 would say that the command ran and said no, as a failed check does.
        Some(decision) => Err(Error::new(format!(
            "only a person may {decision}, and this runs inside a command that penta started"
        ))
        .hint("say in your answer which command a person should run in their own terminal")),
        None => Ok(()),
    }
}

/// Tells whether this process runs below a command that penta started, where no person can be
/// asked.
pub fn is_started_by_penta() -> bool {
    std::env::var_os(INTERNAL_VARIABLE).is_some()
}
