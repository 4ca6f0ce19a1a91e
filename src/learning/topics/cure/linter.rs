//! Finds the command that checks a project's style, and the fixer that agents run when it fails.

use super::trial::WINDOW;
use super::{Cure, Failed, Fix, Linter, usual};
use crate::base::trace::action::{Action, Effect, Style};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::signature::MASK;
use crate::base::trace::{quote, shell};
use crate::learning::topics::failure::{Class, Failure};
use crate::learning::topics::history::PastCall;
use crate::learning::topics::{History, Topic};

/// The most linter rules that are named in the advice for a recurring lint failure.
const MAX_RULES: usize = 5;
/// The options and subcommands, such as `fix`, that make a linter or formatter rewrite files.
const REPAIRING: [&str; 8] =
    ["fix", "write", "w", "apply", "autocorrect", "autofix", "a", "phpcbf"];
/// The options and subcommands, such as `check`, that make a formatter report problems without
/// changing files.
const REPORTING: [&str; 10] =
    ["check", "l", "d", "diff", "dry", "verify", "test", "lint", "exit", "different"];

/// Returns the advice for a recurring lint or format failure, if agents ran an auto-fix command or
/// there are linter rules to name.
pub fn find(failure: &Failure, failed: &[Failed<'_>], history: &History) -> Option<Cure> {
    let checks = failed.iter().map(|it| (it.conversation, &*it.call.action));
    let checks: Vec<_> = checks.filter(|(_, it)| is_check(it) && !is_fixer(it)).collect();
    // The project's own task has the linter's version and settings.
    let is_task = |(_, it): &(usize, &Action)| it.head.ends_with(" lint");
    let check = commonest(checks.iter().copied().filter(is_task).collect());
    let check = check.filter(|it| !it.contains(MASK));
    let check = check.or_else(|| commonest(checks)).filter(|it| !it.contains(MASK));

    let fixed: Vec<_> = failed.iter().filter_map(|it| fixer_after(it, history)).collect();
    let conversations = usual::count(fixed.iter().map(|it| it.0));
    // A fixer repairs all that a format check finds, but only some of a linter's findings.
    let is_often = failure.class == Class::Format
        || 3 * conversations >= usual::count(failed.iter().map(|it| it.conversation));
    let fixer = commonest(fixed.iter().map(|(at, it)| (*at, it)).collect()).filter(|_| is_often);

    let rules: Vec<_> = failure.rules.iter().take(MAX_RULES).map(|it| quote::command(it)).collect();
    let names_rules = failure.class == Class::Lint && !rules.is_empty();
    let tried = if fixer.is_some() { fixed.len() } else { 0 };
    let mut messages = failure.messages.clone();
    messages.retain(|_, message| quote::error(message) == *message);
    let name = failure.linter.clone();
    (fixer.is_some() || names_rules).then(|| Cure {
        tried,
        worked: tried,
        conversations: conversations.min(tried),
        ..Cure::untried(Fix::Linter(Linter { name, check, fixer, rules, messages }))
    })
}

/// Removes an auto-fix command from the advice for a lint failure if the advice for a format
/// failure gives it too, so that two rules do not say the same.
pub fn leave_fixers_to_formats(topics: &mut [Topic]) {
    let mut linters = Vec::new();
    for topic in topics {
        if let Some(Cure { fix: Fix::Linter(linter), .. }) = &mut topic.cure {
            linters.push(linter);
        }
    }
    let of_formats = linters.iter().filter(|it| it.rules.is_empty());
    let fixers: Vec<_> = of_formats.filter_map(|it| it.fixer.clone()).collect();
    for linter in linters.into_iter().filter(|it| !it.rules.is_empty()) {
        linter.fixer.take_if(|it| fixers.contains(it));
    }
}

/// Returns the command that agents ran in the most conversations, with the arguments that most of
/// them typed.
fn commonest(mut seen: Vec<(usize, &Action)>) -> Option<String> {
    let (head, _) =
        usual::ranked(seen.iter().map(|&(at, it)| (at, &it.head))).into_iter().next()?;
    seen.retain(|(_, it)| it.head == *head);
    usual::command(&seen)
}

/// Returns the conversation of a failed lint or format check, with the auto-fix command that the
/// agent ran next. Returns `None` if the agent edited a file first, or if the check then failed
/// again.
fn fixer_after(failed: &Failed<'_>, history: &History) -> Option<(usize, Action)> {
    let (run, at) = failed.place;
    let later = history.runs[run].calls[at + 1..].iter().take(WINDOW);
    let mut unedited = later.take_while(|it| it.action.effect != Effect::EditsFiles);
    let (fixer, call) = unedited.by_ref().find_map(|it| Some((fixer_in(it)?, it)))?;
    let is_recheck = |it: &&PastCall| it.action.is_retry_of(&failed.call.action);
    let fails_again =
        [call].into_iter().chain(unedited).find(is_recheck).is_some_and(PastCall::has_failed);
    (!fails_again).then_some((failed.conversation, fixer))
}

/// Returns the first command on a call's shell line that repairs style.
fn fixer_in(call: &PastCall) -> Option<Action> {
    let commands = shell::split(call.shell_line.as_deref()?).into_iter();
    commands.map(|it| Action::shell(&call.action.tool, &it.words.join(" "))).find(is_fixer)
}

fn is_check(action: &Action) -> bool {
    action.style == Style::Shell
        && check_kind(&action.text).is_some_and(|it| it != CheckKind::Install)
}

/// Tells whether a command repairs style, as `cargo fmt` and `ruff check --fix` do.
fn is_fixer(action: &Action) -> bool {
    // Operands are left out, since a file's name may hold any word.
    let named = [&action.head].into_iter().chain(&action.flags);
    let task = action.operands.first().filter(|it| !it.contains(['/', '.']));
    let names = Vec::from_iter(named.chain(task).map(|it| it.to_lowercase())).join(" ");
    let has_any = |words: &[&str]| {
        let is_in =
            |name: &str, word: &str| name == word || (word.len() > 2 && name.ends_with(word));
        let mut names = names.split(|c: char| !c.is_alphanumeric());
        names.any(|name| words.iter().any(|word| is_in(name, word)))
    };
    match check_kind(&action.text) {
        Some(CheckKind::Format) => has_any(&REPAIRING) || !has_any(&REPORTING),
        Some(CheckKind::Lint) => {
            has_any(&REPAIRING) || has_any(&["format", "fmt"]) && !has_any(&REPORTING)
        }
        Some(CheckKind::Test) | None => {
            action.head.ends_with("fix") || action.flags.contains("--fix")
        }
        Some(CheckKind::Install | CheckKind::Build) => false,
    }
}
