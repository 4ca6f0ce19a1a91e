//! Defines the decisions that only a person may make, and the arguments with which penta makes
//! each.

use super::arguments::Arguments;

/// A decision that only a person may make, and that an agent is therefore stopped from making.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// The command merges a review branch, and so adopts the change that the branch proposes.
    AcceptReview,
    /// The command approves an agent's work that a gate is holding back.
    ApproveGate,
    /// The command is `penta trust`, which approves the commands and addresses that the
    /// repository's settings name.
    Trust,
    /// The command has the global option `--trust`, which lets penta use commands and addresses
    /// from the settings that nobody has approved in this clone.
    SkipTrust,
    /// The command names a program with `--check`, `--evaluator` or `--kernel`, which penta then
    /// runs without a person's approval through `penta trust`.
    TrustTypedCommand,
    /// The command has `--yes`, which agrees that the journal may be pushed to a remote from then
    /// on.
    AgreeToPush,
    /// The command is `penta sync --auto`, after which this clone pushes without being asked to.
    AllowAutomaticSync,
}

impl Decision {
    /// Returns the decision reserved for a person, such as merging a review branch, that penta
    /// makes when it is run with these arguments, if any.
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
            ["sync", ..] if arguments.has(&["--auto"]) => Some(Self::AllowAutomaticSync),
            ["sync", ..] if arguments.has(&["--fetch-only"]) => None,
            ["sync" | "review" | "task", ..] => {
                arguments.has(&["-y", "--yes"]).then_some(Self::AgreeToPush)
            }
            _ => None,
        }
    }

    /// Describes a decision reserved for a person, in words that complete the sentence "Only a
    /// person may ...".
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
            Self::AllowAutomaticSync => "allow with `--auto` that this clone pushes by itself",
        }
    }
}

/// Tells whether a penta subcommand uses no command or address that `penta trust` has to approve,
/// so that `--trust` makes no difference to it. A subcommand that is not listed is assumed to need
/// approval.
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
