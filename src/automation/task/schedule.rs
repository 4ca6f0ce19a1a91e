//! Queues the tasks of templates whose schedule is due.

use jiff::Timestamp;

use super::add::{NewTask, add};
use super::queue::Queue;
use crate::knowledge::template::Template;
use crate::store::project::Project;

/// Queues a task for the most recent due time of each scheduled template, unless an earlier task
/// from that template is unfinished. The due time determines the task's id, so all clones queue the
/// same task. Returns whether any task was queued.
pub(super) fn queue_due(
    project: &Project,
    templates: &[Template],
    queue: &Queue,
    now: Timestamp,
) -> bool {
    if project.tenant.is_some() {
        return false;
    }
    let unfinished: Vec<_> =
        queue.in_order().into_iter().filter(|task| !task.state.is_over()).collect();
    let mut has_queued = false;
    for template in templates {
        let name = &template.name;
        if unfinished.iter().any(|task| task.opening.template.as_ref() == Some(name)) {
            continue;
        }
        let Some(due) = template.schedule.as_ref().and_then(|it| it.last_due(now)) else {
            continue;
        };
        let key = format!("{name} at {due}");
        let task = NewTask { template: Some(name.clone()), key: Some(key), ..NewTask::default() };
        has_queued |= project.or_warn(add(project, &task, now)).is_some_and(|added| added.created);
    }
    has_queued
}
