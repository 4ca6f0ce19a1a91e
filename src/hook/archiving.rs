//! Does the slow part of a hook's work: turns spooled events into archived runs, and proposes the
//! promotions that those runs have earned.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::de::IgnoredAny;

use super::spool::{self, Spooled};
use super::tracked::Pace;
use super::tracker::{self, Tracker};
use crate::archive;
use crate::base::files::{self, Lock};
use crate::base::git::{LOCATION_VARIABLES, Repo};
use crate::base::{Context, Error, Result, dry_run};
use crate::learning::cluster;
use crate::store::config::Module;
use crate::store::hook_log::{record_fault, state};
use crate::store::project::Project;

/// How long a command waits for another process that is archiving the events which hooks have
/// saved. That process may itself be waiting for a key to sign a commit that proposes an agent's
/// promotion.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// The variables that keep git, ssh and Git Credential Manager from asking for a password, on a
/// terminal or in a window. An empty `GIT_ASKPASS` also overrides `core.askPass`.
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

/// Starts a background process that archives the events which hooks have saved, and then syncs the
/// journal and searches for new rules if that is due. The host does not wait for that process, and
/// sees none of its output.
pub fn detach(root: &Path) -> Result<()> {
    let mut command = Command::new(std::env::current_exe().could_not("find penta")?);
    command.arg("drain").current_dir(root).envs(NO_PROMPTS);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // With no terminal, a signing program that wants a passphrase fails, and does not draw over the
    // host's screen.
    for variable in LOCATION_VARIABLES.into_iter().chain(["GPG_TTY"]) {
        command.env_remove(variable);
    }
    let mut command = process_wrap::std::CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    command.spawn().map(drop).could_not("start the process that archives runs")
}

/// Tells whether any event that a hook has saved, or any run that hooks have reported, waits to be
/// archived. The test is cheap enough to run before every command.
fn has_work(repo: &Repo, pace: Pace) -> bool {
    !spool::ready(repo).is_empty() || tracker::any_due(repo, pace)
}

/// Archives the runs that hooks have reported. An error is logged, and the work that it held up is
/// tried again next time. A dry run only warns that runs are waiting.
pub fn archive_pending(project: &Project, pace: Pace) {
    let repo = &project.repo;
    if !has_work(repo, pace) {
        return;
    }
    if dry_run::is_on() {
        let warning = Error::new(
            "runs from hooks are waiting to be archived, and this dry run leaves them out",
        );
        return project
            .warn(warning.hint("a real run archives them first, as does `penta status`"));
    }
    // In an agent's sandbox the events stay saved, until a hook or a later command archives them.
    if files::is_read_only(&repo.local_dir()) {
        if pace == Pace::AtOnce {
            project.warn(Error::new(
                "git's folder is read-only here, so the latest runs from hooks are left out",
            ));
        }
        return;
    }
    // The project is opened again, so that warnings from archiving are not shown as the command's
    // own.
    let result = Project::open(repo.root()).and_then(|own| {
        let _lock = Lock::within(&state::folder(repo, "drain.lock"), LOCK_TIMEOUT)?;
        let result = archive_spooled(&own, pace);
        own.take_warnings().iter().for_each(|warning| record_fault(repo, None, warning));
        result
    });
    if let Err(error) = result {
        record_fault(repo, None, &error);
        let warning = Error::new(format!("runs from hooks are still waiting: {error}"));
        project.warn(Error { hint: error.hint, ..warning });
    }
}

fn archive_spooled(project: &Project, pace: Pace) -> Result<()> {
    let mut tracker = Tracker::load(project);
    let mut taken = Vec::new();
    let mut has_newer_format = false;
    for path in spool::ready(&project.repo) {
        match state::read::<Vec<Spooled>>(&path) {
            // Valid JSON of another shape is left for the version of penta that wrote it.
            Err(_) if state::read::<IgnoredAny>(&path).is_ok() => has_newer_format = true,
            read => {
                let events = project.or_warn(read).flatten().unwrap_or_default();
                events.into_iter().try_for_each(|event| tracker.apply(event))?;
                taken.push(path);
            }
        }
    }
    let needs_runs = [Module::Library, Module::Cluster, Module::Gepa]
        .into_iter()
        .any(|it| project.config.is_on(it));
    // A project that keeps no runs has nothing to postpone, and so makes no backups.
    let due = tracker.due(if needs_runs { pace } else { Pace::AtOnce });
    tracker.save()?;
    taken.iter().try_for_each(|path| files::remove(path).map(drop))?;

    if !due.is_empty() && needs_runs {
        let imported = archive::archive(project, &due)?;
        imported.errors.into_iter().for_each(|error| project.warn(error));
        if imported.commit.is_some() && project.config.is_on(Module::Cluster) {
            project.or_warn(cluster::offer_promotions(project));
        }
    }
    // The runs are marked as archived last, so that a command which finds nothing due also finds
    // the promotion made.
    tracker.mark_archived()?;
    if has_newer_format {
        return Err(Error::new("a hook has left events in a newer format").hint("upgrade penta"));
    }
    Ok(())
}
