//! Finds out why something that was set up is not happening, for `penta doctor`. Each check adds a
//! [`Diagnostic`] to the [`Report`], with a hint on what to do unless all is fine.
//!
//! [`hosts`] checks each host's hooks, and [`privacy`] checks the privacy settings and shared
//! secrets. The other checks are in this file.

mod hosts;
mod privacy;

use std::collections::BTreeSet;
use std::fmt::Display;

use jiff::Timestamp;

use crate::archive;
use crate::base::git;
use crate::base::{Diagnostic, Error, Result, Severity, text};
use crate::hosts::HookHost;
use crate::knowledge::skill;
use crate::learning::cluster;
use crate::setup::init;
use crate::setup::install::{Installer, unloaded_skills};
use crate::store::config::{self, Module};
use crate::store::hook_log::{self, Fault};
use crate::store::project::Project;
use crate::store::review::Base;

/// How many of the hooks' latest faults become diagnostics. The JSON output lists every fault.
const FAULTS_SHOWN: usize = 5;
/// The most reasons against promotions that a short report lists. If there are more, it only
/// counts the agents.
const BLOCKERS_SHOWN: usize = 3;

/// Everything that `penta doctor` found.
#[derive(Debug, Default)]
pub struct Report {
    pub sections: Vec<Section>,
    pub hosts: Vec<hosts::Host>,
    /// All the faults that hooks have logged, including those too old to be shown as diagnostics.
    pub faults: Vec<Fault>,
}

/// The diagnostics that `penta doctor` prints under one heading.
#[derive(Debug)]
pub struct Section {
    /// The host, agent or part of penta that the section's diagnostics are about.
    pub subject: String,
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs every check of `penta doctor`. If the project's settings could not be read, so that it was
/// opened with the defaults, `bad_settings` is the reason. `in_full` lists every reason why an
/// agent is not promoted.
pub fn examine(project: &Project, bad_settings: Option<Error>, in_full: bool) -> Result<Report> {
    let mut report =
        Report { faults: hook_log::faults(&project.repo, Timestamp::now()), ..Report::default() };
    let has_settings = bad_settings.is_none();
    if let Some(error) = bad_settings {
        report.broken("settings", "settings", error);
    } else if !project.files()?.exists(config::PATH)? {
        let error = Error::new("this repository is not set up for penta").hint("run `penta init`");
        report.add(Severity::Warning, "settings", "settings", error);
    }
    if has_settings {
        privacy::examine_settings(&mut report, project);
        report.examine_starters(project);
    }
    if let Err(error) = git::check_version() {
        report.add(Severity::Warning, "git", "git", error);
    }
    let installed: Vec<_> = Installer::all()
        .filter(|&installer| hosts::examine(&mut report, project, installer))
        .collect();
    hosts::examine_program(&mut report, !installed.is_empty());
    match unloaded_skills(project, &installed) {
        Ok(unloaded) => {
            for skill in unloaded {
                report.add(Severity::Warning, "skills", "unloaded", skill);
            }
        }
        Err(error) => report.broken("skills", "skills", error),
    }
    match skill::repeated_rules(project, &project.files()?) {
        Ok(repeats) => {
            for repeat in repeats {
                report.add(Severity::Warning, "rules", "repeated", repeat.problem);
            }
        }
        Err(error) => report.broken("rules", "rules", error),
    }
    report.list_faults();
    report.examine_sync(project);
    privacy::examine_shared(&mut report, project);
    if let Err(error) = report.examine_promotions(project, in_full) {
        report.broken("agents", "promotion", error);
    }
    Ok(report)
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        let diagnostics = self.sections.iter().flat_map(|section| &section.diagnostics);
        diagnostics.filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// Adds a diagnostic to the last section of `penta doctor`'s report, or to a new section if its
    /// subject is another one.
    fn add(
        &mut self,
        severity: Severity,
        subject: impl Display,
        rule: &'static str,
        detail: Error,
    ) {
        let subject = subject.to_string();
        let diagnostic = Diagnostic::new(rule, severity, detail);
        match self.sections.last_mut() {
            Some(section) if section.subject == subject => section.diagnostics.push(diagnostic),
            _ => self.sections.push(Section { subject, diagnostics: vec![diagnostic] }),
        }
    }

    /// Adds an error to the report, with a general hint if the error has none.
    fn broken(&mut self, subject: &str, rule: &'static str, mut error: Error) {
        error.hint.get_or_insert_with(|| "correct that, then run `penta doctor` again".into());
        self.add(Severity::Error, subject, rule, error);
    }

    /// Reports the faults that hooks have logged. Each is only a warning, since its cause may have
    /// been fixed since.
    fn list_faults(&mut self) {
        const CLEAR: &str = "once that is fixed, run `penta doctor --clear`";
        let describe = |Fault { time, host, error }: &Fault| {
            let place = host.map_or("the background", HookHost::name);
            Error::new(format!("in {place}, last at {time:.0}: {error}"))
                .hint(error.hint.as_ref().map_or(CLEAR.into(), |hint| format!("{hint}; {CLEAR}")))
        };
        let mut errors: Vec<_> = self.faults.iter().take(FAULTS_SHOWN).map(describe).collect();
        if self.faults.len() > FAULTS_SHOWN {
            let more = text::count(self.faults.len() - FAULTS_SHOWN, "earlier fault");
            errors.push(Error::new(more).hint("`penta doctor --json` lists them all"));
        }
        for error in errors {
            self.add(Severity::Warning, "hooks", "fault", error);
        }
    }

    /// Reports the skills and the commit hook that an earlier version of `penta init` wrote, and
    /// that are now out of date.
    fn examine_starters(&mut self, project: &Project) {
        // Skills that cannot be listed are reported by the check that they are loaded.
        let outdated = init::outdated_files(project).unwrap_or_default();
        if !outdated.is_empty() {
            let error = Error::new(format!("an earlier penta wrote {}", outdated.join(", ")))
                .hint("run `penta init --update`, which keeps every file that you have edited");
            self.add(Severity::Warning, "settings", "outdated", error);
        }
    }

    fn examine_sync(&mut self, project: &Project) {
        let (severity, detail) = match archive::unsynced(project) {
            Ok(None) => return,
            Ok(Some(it)) if it.runs == 0 => {
                (Severity::Fine, Error::new(format!("every run has been synced to {}", it.remote)))
            }
            Ok(Some(it)) => {
                let runs = text::count(it.runs, "run");
                let error = Error::new(format!("{} lacks {runs} that this clone has", it.remote));
                (Severity::Warning, error.hint("run `penta sync`; `git push` does not send runs"))
            }
            Err(error) => (Severity::Note, could_not_verify("what is unsynced", error)),
        };
        self.add(severity, "journal", "unsynced", detail);
    }

    fn examine_promotions(&mut self, project: &Project, in_full: bool) -> Result<()> {
        if !project.config.is_on(Module::Cluster) {
            let error = Error::new("the cluster module is off, so no agent is promoted")
                .hint(format!("to have stages, add `cluster` to `modules` in {}", config::PATH));
            self.add(Severity::Note, "agents", "module_off", error);
            return Ok(());
        }
        match Base::find(project).and_then(|base| base.staleness(&project.repo)) {
            Ok(None) => {}
            Ok(Some(stale)) => self.add(Severity::Warning, "review", "stale_base", stale),
            Err(error) => {
                // Before a first commit there is only work still to do.
                let has_commit = project.repo.resolve("HEAD")?.is_some();
                let severity = if has_commit { Severity::Error } else { Severity::Warning };
                self.add(severity, "review", "no_base", error);
            }
        }
        let blockers = cluster::blockers(project)?;
        if !in_full && blockers.len() > BLOCKERS_SHOWN {
            let agents = BTreeSet::from_iter(blockers.iter().map(|it| &it.agent));
            let agents = text::count(agents.len(), "sub-agent");
            let summary = Error::new(format!("{agents} could still be promoted"))
                .hint("`penta doctor --all` says what each one waits for");
            self.add(Severity::Note, "agents", "promotion", summary);
            return Ok(());
        }
        for blocker in blockers {
            self.add(Severity::Note, blocker.agent, blocker.reason, blocker.detail);
        }
        Ok(())
    }
}

/// Rewords an error as "could not verify `what`", for a check of `penta doctor` that the error kept
/// from running.
fn could_not_verify(what: &str, cause: Error) -> Error {
    Error { message: format!("could not verify {what}: {}", cause.message), ..cause }
}
