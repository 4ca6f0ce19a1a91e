//! Lists the evaluation cases, and the commands that they would run.

use std::collections::BTreeSet;

use serde::Serialize;

use super::last_result;
use super::report::State;
use crate::base::Result;
use crate::base::trace::AgentId;
use crate::knowledge::case::{self, Case, Judge};
use crate::store::project::Project;
use crate::store::trust::Grant;

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub path: String,
    pub task: String,
    pub agent: Option<AgentId>,
    #[serde(flatten)]
    pub judge: Judge,
    pub trusted: bool,
    /// The result of the evaluation case's last run in this work tree, or `None` if it has not been
    /// run here.
    pub last: Option<State>,
}

/// Lists the evaluation cases. A case that cannot be read gives a warning.
pub fn list(project: &Project) -> Result<Vec<Listed>> {
    let listed = |Case { name, path, task, judge, file }| {
        let trusted = judge.grant().is_allowed(project)?;
        let last = last_result::read(project, &name).map(|result| result.state);
        Ok(Listed { name, path, task, agent: file.agent, judge, trusted, last })
    };
    readable_cases(project)?.map(listed).collect()
}

/// Lists the permissions, given with `penta trust`, that the evaluation cases' commands and kernels
/// need, and that the evaluator in the settings needs.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let evaluator = project.config.eval.evaluator.clone().map(Judge::Evaluator);
    let mut grants = BTreeSet::from_iter(evaluator.map(|judge| judge.grant()));
    for case in readable_cases(project)? {
        grants.insert(case.judge.grant());
        if !case.is_kernel_chosen(project)? {
            grants.extend(case.file.kernel.and_then(|name| Grant::for_kernel(project, &name)));
        }
    }
    Ok(grants.into_iter().collect())
}

fn readable_cases(project: &Project) -> Result<impl Iterator<Item = Case>> {
    Ok(case::all(project)?.into_iter().filter_map(|found| project.or_warn(found.case)))
}
