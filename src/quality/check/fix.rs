//! Makes the repairs of `penta check --fix`, none of which can change what a file means.

use std::collections::BTreeSet;

use super::{Checked, Repair, Scope, examine};
use crate::base::{Result, files};
use crate::store::project::Project;

/// The most times that `--fix` repairs the files and checks them again. One repair can reveal
/// another fault: a byte order mark is reported only once the YAML is valid.
const MAX_PASSES: usize = 4;

/// Repairs files in the work tree, and returns what is still wrong after that.
pub fn fix(project: &Project, scope: &Scope) -> Result<Checked> {
    let mut fixed = BTreeSet::new();
    let (mut checked, mut repairs) = examine(project, scope)?;
    for _ in 0..MAX_PASSES {
        if repairs.is_empty() {
            break;
        }
        for Repair { file, splices } in repairs {
            // Leaves alone a file that was saved meanwhile, or that a sparse checkout hides.
            let on_disk = files::read(&project.repo.file(file.path())?)?;
            if on_disk.as_deref() == Some(file.text().as_bytes()) {
                project.repo.write_file(file.path(), &file.spliced(splices))?;
                fixed.insert(file.path().to_owned());
            }
        }
        (checked, repairs) = examine(project, scope)?;
    }
    Ok(Checked { fixed: fixed.into_iter().collect(), ..checked })
}
