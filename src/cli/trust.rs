//! Implements `penta trust`, which lets this clone use the commands and addresses that came from
//! other clones.

use jiff::Timestamp;

use crate::automation::task;
use crate::base::{Result, text};
use crate::cli::page::{PLAIN, Page};
use crate::cli::{Exit, Invocation};
use crate::learning::eval;
use crate::quality::gate;
use crate::store::journal::REMOTES;
use crate::store::project::Project;
use crate::store::trust::{self, Grant, ListedGrant};

/// Let this clone use what the settings name, or list or revoke that trust
///
/// Settings, tasks and cases arrive from other clones, so no command, kernel or address that they
/// name is used until you have run this. When one changes, it has to be trusted again.
#[derive(clap::Args)]
#[group(multiple = false)]
#[command(after_help = "Examples:
  penta trust
  penta trust --list
  penta trust --revoke 3fa9")]
pub struct Args {
    /// Show what this clone trusts, and trust nothing new
    #[arg(long)]
    list: bool,
    /// Revoke these grants, by their ids in --list or the starts of those ids
    #[arg(long, value_name = "ID", num_args = 1..)]
    revoke: Vec<String>,
    /// Revoke every grant, and the consent to push the journal
    #[arg(long)]
    revoke_all: bool,
    /// Release a task's result that is held for what looks like a secret, once you have read it
    #[arg(long, value_name = "TASK")]
    result: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        if let Some(task) = &self.result {
            return allow_result(invocation, task);
        }
        if !self.list && !self.revoke_all && self.revoke.is_empty() {
            return give(invocation);
        }
        // Broken settings must not stand in the way of taking trust back.
        let project = invocation.project().or_else(|_| invocation.unconfigured_project())?;
        let known = known_grants(project);
        if self.list {
            return invocation
                .show(&trust::list(project, &known)?, |page, all| show_list(page, all));
        }
        let revoked = match self.revoke_all {
            true => trust::revoke_all(project, &known)?,
            false => trust::revoke(project, &self.revoke, &known)?,
        };
        invocation.show(&revoked, |page, revoked| {
            for given in revoked {
                page.verbatim(PLAIN, format_args!("Revoked {}: {}", given.id, describe(given)));
            }
            if revoked.is_empty() {
                page.line("This clone trusted nothing.");
            }
        })
    }
}

fn give(invocation: &Invocation) -> Result<Exit> {
    let project = invocation.project()?;
    let mut grants = Vec::new();
    for grant in needed_grants(project).into_iter().collect::<Result<Vec<_>>>()?.concat() {
        if !grants.contains(&grant) {
            grants.push(grant);
        }
    }
    trust::give_all(project, &grants)?;
    invocation.show(&grants, |page, grants| {
        for Grant { purpose, target } in grants {
            page.verbatim(PLAIN, format_args!("This clone may now {purpose} {target}"));
        }
        if grants.is_empty() {
            page.line("The settings name nothing that needs trust.");
        }
    })
}

fn allow_result(invocation: &Invocation, task: &str) -> Result<Exit> {
    invocation.show(
        &task::allow_result(invocation.project()?, task, Timestamp::now())?,
        |page, allowed| {
            page.line(format_args!("The result of task {} may be delivered, with:", allowed.task));
            for place in &allowed.places {
                page.verbatim(PLAIN, format_args!("  {}", text::line(place, 300)));
            }
            page.next("Deliver it", "penta task work");
        },
    )
}

fn needed_grants(project: &Project) -> [Result<Vec<Grant>>; 4] {
    let in_settings = Ok(Grant::in_settings(project));
    [in_settings, gate::grants(project), task::grants(project), eval::grants(project)]
}

/// Lists every command, kernel and address that this clone might have been told to trust, so that a
/// permission which is stored as a bare hash can be described.
fn known_grants(project: &Project) -> Vec<Grant> {
    let repo = &project.repo;
    let synced = repo.refs(&[REMOTES]).unwrap_or_default();
    let names = synced.iter().map(|(name, _)| name[REMOTES.len()..].strip_suffix("/journal"));
    let remotes = names.chain([None]).filter_map(|name| repo.remote(name).ok()?);
    let pushes = remotes.map(|remote| Grant::push_journal(&remote.urls));
    let tasks = task::list(project, Timestamp::now()).unwrap_or_default();
    let checks = tasks.iter().filter_map(|task| task.opening.terms.grant());
    needed_grants(project).into_iter().flatten().flatten().chain(pushes).chain(checks).collect()
}

fn show_list(page: &mut Page, all: &[ListedGrant]) {
    if all.is_empty() {
        page.line("This clone trusts nothing.");
        return;
    }
    page.line("This clone may:");
    for given in all {
        page.verbatim(PLAIN, format_args!("{}  {}", given.id, describe(given)));
    }
    page.next("Revoke one", "penta trust --revoke ID");
}

fn describe(given: &ListedGrant) -> String {
    match given.purpose.as_ref().zip(given.target.as_ref()) {
        Some((purpose, target)) => format!("{purpose} {}", text::line(target, usize::MAX)),
        None => "use something that nothing here names any more".into(),
    }
}
