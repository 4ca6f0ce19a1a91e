//! Stores each case's last result in this work tree's git folder, for `penta eval show`.

use std::path::PathBuf;

use super::report::CaseResult;
use crate::base::error::by_prefix;
use crate::base::{Error, Result, files, hash};
use crate::knowledge::case;
use crate::store::project::Project;

pub(super) fn save(project: &Project, result: &CaseResult) -> Result<()> {
    files::replace_json(&path(project, &result.name), result)
}

/// Reads a case's last result. A file that cannot be read counts as no result, since the next run
/// replaces it.
pub(super) fn read(project: &Project, name: &str) -> Option<CaseResult> {
    files::read_json(&path(project, name)).ok()?
}

/// Returns the last result of the case whose name is, or starts with, `wanted`.
pub fn last(project: &Project, wanted: &str) -> Result<CaseResult> {
    let wanted = case::name_of(wanted).unwrap_or(wanted);
    let name =
        by_prefix(case::all(project)?, |it| &it.name, wanted, "case", "penta eval list")?.name;
    read(project, &name).ok_or_else(|| {
        Error::new(format!("the case {name} has not been run here"))
            .hint("`penta eval run` runs it")
    })
}

fn path(project: &Project, name: &str) -> PathBuf {
    project.repo.work_tree_dir().join(format!("evals/{}.json", hash::of(&[name])))
}
