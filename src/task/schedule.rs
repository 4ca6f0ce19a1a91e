//! Templates that queue themselves.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::add::{NewTask, add};
use super::queue::Queue;
use super::template::Template;
use crate::document::Document;
use crate::kit::Result;
use crate::project::Project;

#[derive(Debug, Clone, Serialize)]
pub struct Schedule {
    pub cron: String,
    /// Never the machine's own, on which clones could differ.
    pub time_zone: String,
    #[serde(skip)]
    parsed: (Box<Cron>, TimeZone),
}

impl Schedule {
    pub(super) fn read(file: &Document, cron: String, time_zone: Option<String>) -> Result<Self> {
        let times = cron.parse::<Cron>().map_err(|cause| {
            file.error_at("schedule", format!("this is no cron schedule: {cause}"))
                .hint("write five fields in quotes, such as '0 9 * * MON', or '@daily'")
        })?;
        let zone = time_zone.as_deref().map_or(Ok(TimeZone::UTC), TimeZone::get).map_err(|_| {
            file.error_at("time_zone", "this machine knows no such time zone")
                .hint("write its IANA name, such as Asia/Shanghai")
        })?;
        let time_zone = time_zone.unwrap_or_else(|| "UTC".into());
        Ok(Self { cron, time_zone, parsed: (times.into(), zone) })
    }

    fn last_due(&self, now: Timestamp) -> Option<Timestamp> {
        let (times, zone) = &self.parsed;
        let now = Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(zone.clone());
        Some(times.find_previous_occurrence(&now, true).ok()?.timestamp())
    }
}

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
