//! What a task needs this clone to trust: its kernel and its check.
//!
//! Nothing in the journal shows which clone made a task, since whoever can push can write anything
//! there. So a person's choice of a kernel is recorded in this clone, for the task as they saw it.

use super::history::Task;
use crate::base::{Error, Result};
use crate::hosts::kernel::Kernel;
use crate::store::project::Project;
use crate::store::trust::{self, Grant};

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

/// Says why this clone cannot use a task's check or kernel. That no kernel is named yet is no
/// fault, since the worker's command line may name one.
pub(super) fn fault(project: &Project, task: &Task) -> Option<Error> {
    let terms = &task.opening.terms;
    let has_kernel = terms.kernel.is_some() || project.config.kernels.default.is_some();
    let of_check = terms.grant().and_then(|grant| grant.demand(project).err());
    of_check.or_else(|| has_kernel.then(|| kernel(project, task, None).err())?)
}

/// The grant covers the task's text and the tasks that it comes after, which reach its agent too.
fn choice(project: &Project, task: &Task) -> Option<Grant> {
    let (kernel, after) = (task.opening.terms.kernel.as_ref()?, task.opening.after.join(" "));
    Grant::for_chosen_kernel(project, kernel, &format!("task {}", task.id), &[&task.text, &after])
}
