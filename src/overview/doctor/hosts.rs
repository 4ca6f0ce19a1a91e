//! Checks whether each host's hooks are installed, are trusted and have really fired.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{Report, could_not_verify};
use crate::base::{Error, Result, Severity, text};
use crate::hosts::install::Trust;
use crate::setup::install::{Installer, program};
use crate::store::hook_log;
use crate::store::project::Project;

/// The state of one host's hooks in this clone.
#[derive(Debug, Serialize)]
pub struct Host {
    pub host: &'static str,
    pub installed: bool,
    /// Whether the host trusts the hooks, or `None` if that could not be verified.
    pub trusted: Option<bool>,
    /// When each of the host's events last reached penta.
    pub fired: BTreeMap<String, Timestamp>,
}

/// Adds the state of one host's hooks, and its diagnostics, to the report of `penta doctor`.
/// Returns whether the host is installed.
pub fn examine(report: &mut Report, project: &Project, installer: Installer) -> bool {
    let fired = hook_log::last_fired(&project.repo, installer.host);
    let mut host = Host { host: installer.host.name(), installed: false, trusted: None, fired };
    if let Err(error) = host.examine(report, project, installer) {
        report.broken(installer.host.name(), "settings", error);
    }
    let installed = host.installed;
    report.hosts.push(host);
    installed
}

/// Checks that `penta` on the PATH is this program, since hooks silently do nothing if they cannot
/// find penta. `is_needed` says that some host is installed.
pub fn examine_program(report: &mut Report, is_needed: bool) {
    let (level, detail) = match program::for_hooks() {
        Ok(file) => match program::other_install(&file) {
            Some(warning) => (Severity::Warning, warning),
            None => (Severity::Fine, Error::new(format!("the PATH has {}", file.display()))),
        },
        Err(error) => (if is_needed { Severity::Error } else { Severity::Warning }, error),
    };
    report.add(level, "penta", "path", detail);
    if report.hosts.iter().all(|host| !host.installed && host.fired.is_empty()) {
        let error = Error::new("no agent host is installed, so runs are archived only by import")
            .hint("run `penta install HOST`; `penta install --help` lists them");
        report.add(Severity::Note, "hosts", "installed", error);
    }
}

impl Host {
    fn examine(
        &mut self,
        report: &mut Report,
        project: &Project,
        installer: Installer,
    ) -> Result<()> {
        let install = format!("run `penta install {}`", self.host);
        self.installed = installer.is_installed(&project.repo)?;
        let mut add =
            |level, check, detail| report.add(level, installer.host.name(), check, detail);
        let last = self.fired.iter().max_by_key(|(_, time)| **time).map(|(event, time)| {
            let kinds = text::count(self.fired.len(), "kind");
            format!("{kinds} of event came, last {event} at {time:.0}")
        });
        if !self.installed {
            if installer.is_installed_by_user(&project.repo) {
                let error =
                    Error::new("you installed it, but this checkout's files lack penta's entries");
                add(Severity::Warning, "installed", error.hint(format!("{install}, and commit")));
            } else if let Some(last) = last {
                let error = Error::new(format!("it is not installed here, though {last}"));
                add(Severity::Note, "installed", error.hint(format!("to use it here, {install}")));
            }
            return Ok(());
        }
        let trust = installer.trust(&project.repo)?;
        if matches!(trust, Trust::Unused) && last.is_none() {
            let error =
                Error::new("it is installed, but this host has not been started on this machine");
            add(
                Severity::Note,
                "installed",
                error.hint(format!("if you start to use it, {install}")),
            );
            return Ok(());
        }
        let plan = installer.install(project)?;
        match &plan.changed_files()[..] {
            [] => add(Severity::Fine, "installed", Error::new("it is installed")),
            files => {
                let error = Error::new(format!("missing or out of date: {}", files.join(", ")));
                add(Severity::Warning, "installed", error.hint(install));
            }
        }
        for limit in plan.warnings {
            add(Severity::Note, "files", limit);
        }
        match trust {
            Trust::Given(how) => {
                self.trusted = Some(true);
                add(Severity::Fine, "trusted", Error::new(how));
            }
            Trust::Withheld(why) => {
                self.trusted = Some(false);
                add(Severity::Error, "trusted", why);
            }
            Trust::Unknown(why) => {
                add(Severity::Note, "trusted", could_not_verify("that the hooks are trusted", why));
            }
            Trust::Unused => {}
        }
        match last {
            Some(last) => add(Severity::Fine, "fired", Error::new(last)),
            None => {
                let error = Error::new("no hook has fired in this clone yet")
                    .hint("start a new session of the host here, then run `penta doctor` again; `penta library import` brings in the runs that were missed");
                // A user of another host probably has this host's files from a teammate, so a note
                // is enough.
                let has_fired =
                    |it: Installer| !hook_log::last_fired(&project.repo, it.host).is_empty();
                let level = if Installer::all().any(has_fired) {
                    Severity::Note
                } else {
                    Severity::Warning
                };
                add(level, "fired", error);
            }
        }
        Ok(())
    }
}
