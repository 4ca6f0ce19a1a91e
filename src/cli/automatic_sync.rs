//! Offers automatic syncs once a person has agreed to a first push, and says what they send.

use std::io::IsTerminal;

use crate::automation::background::consent::{Consent, Scope};
use crate::base::{Result, text};
use crate::cli::Invocation;
use crate::cli::page::Page;
use crate::store::project::Project;

/// Asks the person at the terminal whether later syncs may happen by themselves. Returns `None` if
/// the answer is no.
pub fn ask(invocation: &Invocation, project: &Project, remote: &str) -> Option<Scope> {
    let mut page = Page::for_stderr();
    page.blank().line(format_args!(
        "penta can sync with {remote} by itself from now on, {}.",
        when(project)
    ));
    page.line(format_args!("  j  pushes {}", what(project, Scope::Journal)));
    page.line(format_args!("  b  pushes {}", what(project, Scope::JournalAndBranches)));
    page.line(
        "It runs your pre-push hook, and asks for no password. `penta sync --no-auto` ends it.",
    );
    match invocation.ask(&mut page, "Sync automatically? [j/b/N]")?.as_str() {
        "j" | "y" | "yes" => Some(Scope::Journal),
        "b" => Some(Scope::JournalAndBranches),
        _ => None,
    }
}

/// Tells whether there is a person at a terminal who can be asked.
pub fn can_ask(invocation: &Invocation) -> bool {
    !invocation.json && std::io::stdin().is_terminal()
}

/// Records a person's consent to automatic syncs with the named remote.
pub fn allow(project: &Project, remote: &str, scope: Scope) -> Result<()> {
    let remote = project.repo.remote(Some(remote))?;
    remote.map_or(Ok(()), |remote| Consent::give(project, &remote, scope))
}

/// Tells the user that this clone now syncs automatically, what it pushes, and how to end that.
pub fn confirm(page: &mut Page, project: &Project, remote: &str, scope: Scope) {
    let (when, what) = (when(project), what(project, scope));
    page.line(format_args!("From now on this clone syncs with {remote} by itself, {when}."));
    page.line(format_args!("It pushes {what}."));
    page.next("To end that", "penta sync --no-auto");
}

/// Prints the commands that allow automatic syncs, for a person who could not be asked.
pub fn hint(page: &mut Page, remote: &str) {
    let remote = if remote == "origin" { String::new() } else { text::shell_word(remote) + " " };
    page.next("Push new runs by themselves from now on", format_args!("penta sync {remote}--auto"));
    page.next(
        "Or review branches too, as pull requests",
        format_args!("penta sync {remote}--auto --with-branches"),
    );
}

fn when(project: &Project) -> String {
    match project.config.library.sync_minutes {
        0 => "after each of an agent's turns".into(),
        minutes => format!("at most once in {} while agents work", text::count(minutes, "minute")),
    }
}

fn what(project: &Project, scope: Scope) -> String {
    let journal = match project.config.traces.store {
        Some(_) => "the journal's new records (and full traces, to the team's store)",
        None => "the journal's new records",
    };
    match scope {
        Scope::Journal => format!("{journal}, and no branch"),
        Scope::JournalAndBranches => format!(
            "{journal} and the review branches of rules and promotions, and opens their pull requests"
        ),
    }
}
