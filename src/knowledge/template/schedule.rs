//! Parses a task template's cron schedule, and works out when it was last due.

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::base::Result;
use crate::base::document::Document;

/// The times at which a task template is queued automatically.
#[derive(Debug, Clone, Serialize)]
pub struct Schedule {
    pub cron: String,
    /// The schedule's time zone, which defaults to UTC. The machine's own zone is never used, since
    /// clones could then disagree.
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
        let schedule = Self { cron, time_zone, parsed: (times.into(), zone) };
        if schedule.last_due(Timestamp::now()).is_none() {
            return Err(file
                .error_at("schedule", "this time never comes")
                .hint("check its day and month"));
        }
        Ok(schedule)
    }

    /// Returns the latest scheduled time that is not after `now`.
    pub fn last_due(&self, now: Timestamp) -> Option<Timestamp> {
        let (times, zone) = &self.parsed;
        let now = Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(zone.clone());
        Some(times.find_previous_occurrence(&now, true).ok()?.timestamp())
    }
}
