//! Why something is not happening. Each finding that is not fine says what to do about it.

mod hosts;
mod privacy;

use std::fmt::Display;

use jiff::Timestamp;
use serde::Serialize;

use crate::archive;
use crate::base::git;
use crate::base::{Error, Result, text};
use crate::learning::cluster;
use crate::setup::install::{AGENTS, unloaded_skills};
use crate::store::config::{self, Module};
use crate::store::hook_log::{self, Fault, Host};
use crate::store::project::Project;
use crate::store::review::Base;

/// Faults that become findings. `faults` has them all.
const FAULTS_SHOWN: usize = 5;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub hosts: Vec<hosts::Host>,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    /// A host, an agent, or a part of penta.
    pub subject: String,
    /// The name of the check, for programs.
    pub check: &'static str,
    #[serde(flatten)]
    pub detail: Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Fine,
    /// How things stand, or what could not be verified.
    Note,
    Warning,
    /// Something that was set up cannot work.
    Broken,
}

/// `bad_settings` is why the project could be opened only with the default settings.
pub fn examine(project: &Project, bad_settings: Option<Error>) -> Result<Report> {
    let mut report =
        Report { faults: hook_log::faults(&project.repo, Timestamp::now()), ..Report::default() };
    let has_settings = bad_settings.is_none();
    if let Some(error) = bad_settings {
        report.broken("settings", "settings", error);
    } else if !project.files()?.exists(config::PATH)? {
        let error = Error::new("this repository is not set up for penta").hint("run `penta init`");
        report.add(Level::Warning, "settings", "settings", error);
    }
    if has_settings {
        privacy::examine_settings(&mut report, project);
    }
    if let Err(error) = git::check_version() {
        report.add(Level::Warning, "git", "git", error);
    }
    let installed: Vec<_> =
        AGENTS.into_iter().filter(|agent| hosts::examine(&mut report, project, agent)).collect();
    hosts::examine_program(&mut report, !installed.is_empty());
    match unloaded_skills(project, &installed) {
        Ok(all) => {
            all.into_iter().for_each(|it| report.add(Level::Warning, "skills", "unloaded", it))
        }
        Err(error) => report.broken("skills", "skills", error),
    }
    report.list_faults();
    report.examine_sync(project);
    privacy::examine_shared(&mut report, project);
    if let Err(error) = report.examine_promotions(project) {
        report.broken("agents", "promotion", error);
    }
    Ok(report)
}

impl Report {
    pub fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|finding| finding.level == level).count()
    }

    fn add(&mut self, level: Level, subject: impl Display, check: &'static str, detail: Error) {
        self.findings.push(Finding { level, subject: subject.to_string(), check, detail });
    }

    fn broken(&mut self, subject: &str, check: &'static str, mut error: Error) {
        error.hint.get_or_insert_with(|| "correct that, then run `penta doctor` again".into());
        self.add(Level::Broken, subject, check, error);
    }

    /// A fault is in the past and may have been mended, so it is only a warning.
    fn list_faults(&mut self) {
        const CLEAR: &str = "once that is mended, run `penta doctor --clear`";
        let describe = |Fault { time, host, error }: &Fault| {
            let place = host.map_or("archiving", Host::name);
            Error::new(format!("in {place}, last at {time:.0}: {error}"))
                .hint(error.hint.as_ref().map_or(CLEAR.into(), |hint| format!("{hint}; {CLEAR}")))
        };
        let mut errors: Vec<_> = self.faults.iter().take(FAULTS_SHOWN).map(describe).collect();
        if self.faults.len() > FAULTS_SHOWN {
            let more = text::count(self.faults.len() - FAULTS_SHOWN, "earlier fault");
            errors.push(Error::new(more).hint("`penta doctor --json` lists them all"));
        }
        errors.into_iter().for_each(|error| self.add(Level::Warning, "hooks", "fault", error));
    }

    fn examine_sync(&mut self, project: &Project) {
        let (level, detail) = match archive::unsynced(project) {
            Ok(None) => return,
            Ok(Some(it)) if it.runs == 0 => {
                (Level::Fine, Error::new(format!("no run waits to go to {}", it.remote)))
            }
            Ok(Some(it)) => {
                let runs = text::count(it.runs, "run");
                let error = Error::new(format!("{} lacks {runs} of this clone's", it.remote));
                (Level::Warning, error.hint("run `penta sync`; `git push` does not send runs"))
            }
            Err(error) => (Level::Note, could_not_verify("what is unsynced", error)),
        };
        self.add(level, "journal", "unsynced", detail);
    }

    fn examine_promotions(&mut self, project: &Project) -> Result<()> {
        if !project.config.is_on(Module::Cluster) {
            let error = Error::new("the cluster module is off, so no agent is promoted")
                .hint(format!("to have stages, add `cluster` to `modules` in {}", config::PATH));
            self.add(Level::Note, "agents", "module_off", error);
            return Ok(());
        }
        match Base::find(project).and_then(|base| base.staleness(&project.repo)) {
            Ok(None) => {}
            Ok(Some(stale)) => self.add(Level::Warning, "review", "stale_base", stale),
            Err(error) => {
                // Before a first commit there is only work still to do.
                let level = project.repo.resolve("HEAD")?.map_or(Level::Warning, |_| Level::Broken);
                self.add(level, "review", "no_base", error);
            }
        }
        for holdup in cluster::holdups(project)? {
            self.add(Level::Note, holdup.agent, holdup.reason, holdup.detail);
        }
        Ok(())
    }
}

fn could_not_verify(what: &str, cause: Error) -> Error {
    Error { message: format!("could not verify {what}: {}", cause.message), ..cause }
}
