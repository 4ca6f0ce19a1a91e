//! Defines the settings for when the watcher scans and reports, and how much work it may start.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use jiff::civil::Time;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{ScanThresholds, Scanner, or_default};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Watch {
    /// The minutes between the ticks of `penta watch run`.
    pub tick_minutes: NonZeroU16,
    /// The local time of the daily report, such as 21:00.
    #[serde(deserialize_with = "time_of_day")]
    #[schemars(with = "String", extend("default" = "21:00"))]
    pub report_at: Time,
    /// A folder of the work tree for the daily reports. If it is unset, they are kept in the git
    /// folder.
    pub reports: Option<String>,
    /// The most branches and tasks that one tick may open. With 0, the watcher only reports.
    pub max_actions: usize,
    /// The watcher opens no more branches or tasks while this many wait for a worker or a person.
    pub max_waiting: usize,
    /// Your own scanners, by name.
    #[serde(deserialize_with = "or_default")]
    pub scanners: BTreeMap<String, Scanner>,
    #[serde(deserialize_with = "or_default")]
    pub thresholds: ScanThresholds,
}

impl Default for Watch {
    fn default() -> Self {
        Self {
            tick_minutes: const { NonZeroU16::new(15).unwrap() },
            report_at: Time::constant(21, 0, 0, 0),
            reports: None,
            max_actions: 3,
            max_waiting: 10,
            scanners: BTreeMap::new(),
            thresholds: ScanThresholds::default(),
        }
    }
}

fn time_of_day<'de, D: Deserializer<'de>>(value: D) -> Result<Time, D::Error> {
    let text = String::deserialize(value).unwrap_or_default();
    let time = text
        .split_once(':')
        .and_then(|(hour, minute)| Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok());
    time.ok_or_else(|| D::Error::custom("write a time of day from 00:00 to 23:59"))
}
