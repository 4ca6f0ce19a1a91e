//! What a rule may look at besides the file in hand.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::rules::{self, Problems};
use super::{Baseline, Catalog, Change, Rule, Subject};
use crate::base::Result;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::knowledge::skill;
use crate::store::config::{Config, Level};
use crate::store::project::Project;

pub struct Context<'a> {
    pub project: &'a Project,
    pub files: &'a Snapshot<'a>,
    pub config: &'a Config,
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
        let (config_before, adopted) = Default::default();
        Self { project, files, config, before, catalog, config_before, adopted }
    }

    /// Applies a check to each selected file in turn.
    pub fn each(
        &self,
        mut check: impl FnMut(&Subject, &Self) -> Result<Problems>,
    ) -> Result<Problems> {
        let mut problems = Vec::new();
        for subject in &self.catalog.selected {
            problems.extend(check(subject, self)?);
        }
        Ok(problems)
    }

    /// The settings from before the change.
    pub fn config_before(&self) -> &Config {
        let load = || Config::load(&self.before.files).map(|(config, _)| config);
        self.config_before.get_or_init(|| load().unwrap_or_default())
    }

    /// Gives a rule's severity in the settings. A change cannot lower it for the rules that judge
    /// the change itself, so those take the stricter of the settings before and after it.
    pub fn level(&self, rule: &Rule) -> Option<Level> {
        let level_in = |config: &Config| config.check.severity.get(rule.name).copied();
        let now = level_in(self.config);
        let is_guarded = [rules::STAGE, rules::WEAKENED].contains(&rule.name);
        if !is_guarded || self.before.change == Change::Uncommitted {
            return now;
        }
        std::cmp::max_by_key(now, level_in(self.config_before()), |it| Level::strictness(*it))
    }

    /// How many adopted suggestions list an agent.
    pub fn adopted(&self, agent: &AgentId) -> Result<u64> {
        match self.adopted.get_or_init(|| skill::adopted_counts(self.project, self.files)) {
            Ok(counts) => Ok(counts.get(agent).copied().unwrap_or(0)),
            Err(error) => Err(error.clone()),
        }
    }
}
