//! Defines what a rule of `penta check` may look at besides a single file.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{Baseline, Catalog, Subject};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Diagnostic, Result};
use crate::knowledge::skill;
use crate::store::config::Config;
use crate::store::project::Project;

/// The repository, the settings and the change, as the rules that compare several files see them.
pub struct Context<'a> {
    pub project: &'a Project,
    pub files: &'a Snapshot<'a>,
    pub config: &'a Config,
    /// The state of the repository before the change.
    pub before: &'a Baseline<'a>,
    pub catalog: Catalog<'a>,
    config_before: OnceCell<Config>,
    adopted: OnceCell<Result<BTreeMap<AgentId, u64>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        files: &'a Snapshot<'a>,
        config: &'a Config,
        before: &'a Baseline<'a>,
        catalog: Catalog<'a>,
    ) -> Self {
        Self {
            project,
            files,
            config,
            before,
            catalog,
            config_before: OnceCell::new(),
            adopted: OnceCell::new(),
        }
    }

    /// Runs a check on each selected file in turn, and collects the diagnostics.
    pub fn each(
        &self,
        mut check: impl FnMut(&Subject, &Self) -> Result<Vec<Diagnostic>>,
    ) -> Result<Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        for subject in &self.catalog.selected {
            diagnostics.extend(check(subject, self)?);
        }
        Ok(diagnostics)
    }

    /// Returns the settings from before the change, or the defaults if those cannot be read.
    pub fn config_before(&self) -> &Config {
        let load = || Config::load(&self.before.files).map(|(config, _)| config);
        self.config_before.get_or_init(|| load().unwrap_or_default())
    }

    /// Counts the suggested rules for an agent that have been adopted into skills.
    pub fn adopted(&self, agent: &AgentId) -> Result<u64> {
        match self.adopted.get_or_init(|| skill::adopted_counts(self.project, self.files)) {
            Ok(counts) => Ok(counts.get(agent).copied().unwrap_or(0)),
            Err(error) => Err(error.clone()),
        }
    }
}
