//! Queueing what schedules have due.

use jiff::Timestamp;

use super::add::{NewTask, add};
use super::queue::Queue;

use crate::knowledge::template::Template;

use crate::store::project::Project;

/// Queues each schedule's last time, unless an earlier task of it is still to do. The time makes
/// the task's id, so all clones queue the same task. Returns whether it queued any.
pub(super) fn queue_due(
    project: &Project,
    templates: &[Template],
    queue: &Queue,
    now: Timestamp,
) -> bool {
    let open: Vec<_> = queue.in_order().into_iter().filter(|it| !it.state.is_over()).collect();
    let is_idle =
        |it: &&Template| open.iter().all(|task| task.opening.template.as_ref() != Some(&it.name));
    let due =
        templates.iter().filter(|_| project.tenant.is_none()).filter(is_idle).filter_map(|it| {
            let key = format!("{} at {}", it.name, it.schedule.as_ref()?.last_due(now)?);
            Some(NewTask { template: Some(it.name.clone()), key: Some(key), ..NewTask::default() })
        });
    due.filter_map(|task| project.or_warn(add(project, &task, now))).filter(|it| it.created).count()
        > 0
}
