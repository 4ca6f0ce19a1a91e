//! Lists what `penta trust` has to allow for a project's tasks and templates.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::consent::is_kernel_chosen;
use super::queue;
use crate::base::Result;
use crate::knowledge::template::templates;
use crate::store::project::Project;
use crate::store::trust::Grant;

/// Lists the permissions that `penta trust` has to give for the check commands and kernels of a
/// project's task templates and unfinished tasks.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let mut needs: Vec<_> = templates(project)?.into_iter().map(|it| (it.terms, false)).collect();
    for task in queue::list(project, Timestamp::now())? {
        // If a task's text is withheld, this clone has only a placeholder for its check.
        if !task.state.is_over() && !task.text.is_empty() {
            let is_chosen = is_kernel_chosen(project, &task)?;
            needs.push((task.opening.terms, is_chosen));
        }
    }
    let grants = needs.iter().flat_map(|(terms, is_chosen)| {
        let kernel = terms.kernel.as_deref().filter(|_| !is_chosen);
        terms.grant().into_iter().chain(kernel.and_then(|it| Grant::for_kernel(project, it)))
    });
    Ok(BTreeSet::from_iter(grants).into_iter().collect())
}
