//! What a task needs this clone to trust: its kernel and its check.
//!
//! Nothing in the journal shows which clone made a task, since whoever can push can write anything
//! there. So a person's choice of a kernel is recorded in this clone, for the task as they saw it.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::history::Task;
use super::queue;
use crate::kernel::Kernel;
use crate::kit::Result;
use crate::project::Project;
use crate::template::templates;
use crate::trust::{self, Grant};

/// Lists the grants that the templates, and the tasks that are still to do, need.
pub fn grants(project: &Project) -> Result<Vec<Grant>> {
    let mut needs: Vec<_> = templates(project)?.into_iter().map(|it| (it.terms, false)).collect();
    for task in queue::list(project, Timestamp::now())? {
        if !task.state.is_over() {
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

/// Records that a person has chosen the kernel that a task names. It holds for no other task.
pub fn choose_kernel(project: &Project, task: &Task) -> Result<()> {
    choice(project, task).iter().try_for_each(|grant| grant.give(project))
}

pub fn is_kernel_chosen(project: &Project, task: &Task) -> Result<bool> {
    choice(project, task).map_or(Ok(false), |grant| grant.is_given(project))
}

/// Finds a task's kernel, if it is trusted. `typed` is from the worker's command line.
pub(super) fn kernel(project: &Project, task: &Task, typed: Option<&str>) -> Result<Kernel> {
    let name = task.opening.terms.kernel.as_deref().or(typed);
    let is_chosen = (typed.is_some() && name == typed) || is_kernel_chosen(project, task)?;
    trust::kernel(project, name, is_chosen)
}

/// The grant covers the task's text and the tasks that it comes after, which reach its agent too.
fn choice(project: &Project, task: &Task) -> Option<Grant> {
    let (kernel, after) = (task.opening.terms.kernel.as_ref()?, task.opening.after.join(" "));
    Grant::for_chosen_kernel(project, kernel, &format!("task {}", task.id), &[&task.text, &after])
}
