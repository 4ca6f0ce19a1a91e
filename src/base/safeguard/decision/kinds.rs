//! The decisions that are a person's, and the arguments with which penta makes each.

use super::arguments::Arguments;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    AcceptReview,
    ApproveGate,
    /// `penta trust`.
    Trust,
    /// The global `--trust`.
    SkipTrust,
    /// What is named with `--check`, `--evaluator` or `--kernel` needs no other trust.
    TrustTypedCommand,
    /// `--yes` lets the journal go to a remote from then on.
    AgreeToPush,
}

impl Decision {
    pub fn of_penta(arguments: &[String]) -> Option<Self> {
        let arguments = Arguments::read(arguments, &["-C", "--user", "--answer"]);
        if arguments.has(&["-h", "--help", "-V", "--version"]) {
            return None;
        }
        let names_what_runs = arguments.has(&["--check", "--evaluator", "--kernel"]);
        match arguments.operands[..] {
            ["help", ..] => None,
            ["review", "accept", ..] => Some(Self::AcceptReview),
            ["gate", "approve", ..] => Some(Self::ApproveGate),
            ["trust", ..] if !arguments.has(&["--list", "--revoke", "--revoke-all"]) => {
                Some(Self::Trust)
            }
            ref command if arguments.has(&["--trust"]) && !uses_no_trust(command) => {
                Some(Self::SkipTrust)
            }
            ["task" | "eval" | "gepa", ..] if names_what_runs => Some(Self::TrustTypedCommand),
            ["sync", ..] if arguments.has(&["--fetch-only"]) => None,
            ["sync" | "review" | "task", ..] => {
                arguments.has(&["-y", "--yes"]).then_some(Self::AgreeToPush)
            }
            _ => None,
        }
    }

    /// Completes the sentence "Only a person may ...".
    pub fn action(self) -> &'static str {
        match self {
            Self::AcceptReview => "land a review branch",
            Self::ApproveGate => "approve work that a gate holds",
            Self::Trust => "trust what this repository's settings name",
            Self::SkipTrust => "use `--trust`, which runs what this clone has not trusted",
            Self::TrustTypedCommand => {
                "name a check, an evaluator or a kernel, since penta then trusts it"
            }
            Self::AgreeToPush => "agree with `--yes` that the journal goes to a remote",
        }
    }
}

/// Tells whether a command runs and reaches nothing that needs trust, so that `--trust` grants it
/// nothing. A command that is not listed here is taken to use trust.
fn uses_no_trust(command: &[&str]) -> bool {
    matches!(
        command,
        ["check" | "status" | "search" | "context" | "memory" | "wiki" | "completions" | "man", ..]
            | ["cluster", "list" | "show" | "stats" | "check" | "route", ..]
            | ["review" | "eval" | "task", "list" | "show", ..]
            | ["task", "templates", ..]
            | ["library", "list" | "stats", ..]
            | ["gepa", "pending" | "history", ..]
            | ["model", "list", ..]
    )
}
