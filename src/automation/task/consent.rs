//! Checks that this clone trusts what a task would run: its kernel and its check.
//!
//! Nothing in the journal proves which clone made a task, since anyone who can push can write
//! anything there. So a person's choice of a kernel is recorded in this clone, for the task as they
//! saw it.

use super::history::Task;
use crate::base::{Error, Result};
use crate::hosts::kernel::Kernel;
use crate::store::project::Project;
use crate::store::trust::{self, Grant};

/// Records that a person has chosen the kernel that a task names. The choice applies to no other
/// task.
pub fn choose_kernel(project: &Project, task: &Task) -> Result<()> {
    choice(project, task).iter().try_for_each(|grant| grant.give(project))
}

/// Tells whether a person in this clone has chosen the kernel that a task names.
pub fn is_kernel_chosen(project: &Project, task: &Task) -> Result<bool> {
    choice(project, task).map_or(Ok(false), |grant| grant.is_given(project))
}

/// Finds the kernel for a task, and fails unless it is trusted. `typed` is the kernel named on the
/// worker's command line.
pub(super) fn kernel(project: &Project, task: &Task, typed: Option<&str>) -> Result<Kernel> {
    let name = task.opening.terms.kernel.as_deref().or(typed);
    let is_chosen = (typed.is_some() && name == typed) || is_kernel_chosen(project, task)?;
    trust::kernel(project, name, is_chosen)
}

/// Says why this clone cannot use a task's check or kernel, if it cannot. A task with no kernel is
/// fine, since the worker's command line may name one.
pub(super) fn fault(project: &Project, task: &Task) -> Option<Error> {
    let terms = &task.opening.terms;
    let has_kernel = terms.kernel.is_some() || project.config.kernels.default.is_some();
    if let Some(grant) = terms.grant()
        && let Err(untrusted) = grant.require(project)
    {
        return Some(untrusted);
    }
    if has_kernel { kernel(project, task, None).err() } else { None }
}

/// Returns the permission which records that a person chose a task's kernel, the program that runs
/// its agent. The permission is tied to the task's text and dependencies, because both reach the
/// agent's prompt.
fn choice(project: &Project, task: &Task) -> Option<Grant> {
    let kernel = task.opening.terms.kernel.as_ref()?;
    let after = task.opening.after.join(" ");
    Grant::for_chosen_kernel(project, kernel, &format!("task {}", task.id), &[&task.text, &after])
}
