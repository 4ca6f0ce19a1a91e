//! Defines the settings for the watcher's built-in scanners, and for the user's own scanners.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::process::CommandLine;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// A command that the watcher runs on each tick, once `penta trust` has allowed it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Scanner {
    pub command: CommandLine,
    /// The time limit for the scanner's command. The default is 300.
    timeout_seconds: Option<NonZeroU32>,
    /// How long the scanner's last result is kept before it runs again. 0 runs it on every tick.
    #[serde(default)]
    pub every_minutes: u32,
    /// How the scanner's output is read. The default is `auto`.
    #[serde(default)]
    pub output: ScannerOutput,
    /// The severity of the scanner's findings, unless they give their own.
    #[serde(default)]
    pub severity: Severity,
    /// Whether the scanner's findings are only reported, and never queued as tasks.
    #[serde(default)]
    pub report_only: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScannerOutput {
    /// Read the output as JSON lines if any line is a finding, and otherwise as text.
    #[default]
    Auto,
    /// Decide by the scanner's exit code alone.
    Text,
    /// Read each line of the output as a finding in JSON.
    Json,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

/// The thresholds of the built-in scanners.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ScanThresholds {
    /// The smallest fall in an agent's success rate that is reported.
    #[serde(deserialize_with = "super::stages::share")]
    pub decline: f64,
    /// The highest probability of being luck at which a fall in success rate is still reported.
    #[serde(deserialize_with = "super::stages::share")]
    pub decline_chance: f64,
    /// How many days a run counts as recent. Older runs are not used to judge the present.
    pub recent_days: u32,
    /// How many distinct recent tasks must have an error for it to count as recurring.
    pub error_tasks: usize,
    /// The age in days at which a note should be checked. 0 means never.
    pub note_days: u32,
    /// How many notes may be in files of their own before memory should be compacted.
    pub loose_notes: usize,
    /// How many days a review branch or a suggestion may wait.
    pub review_days: u32,
    /// How many hours a gate may wait for a person.
    pub approval_hours: u32,
    /// How many days a host's hooks may go without an event.
    pub silent_days: u32,
    /// How many runs must all have lacked an adopted rule for that rule to count as never loaded.
    pub unloaded_runs: usize,
    /// How many runs may wait for `penta sync`.
    pub unsynced_runs: u64,
    /// How many hours a run may wait for `penta sync`.
    pub unsynced_hours: u32,
    /// How many days after its last commit a branch counts as abandoned.
    pub branch_days: u32,
    /// The most megabytes that the journal may take on disk.
    pub journal_megabytes: u32,
    /// The most megabytes that full traces may take on this machine.
    pub traces_megabytes: u32,
}

impl Scanner {
    pub fn timeout(&self) -> Duration {
        self.timeout_seconds.map_or(DEFAULT_TIMEOUT, |it| Duration::from_secs(it.get().into()))
    }
}

impl Default for ScanThresholds {
    fn default() -> Self {
        Self {
            decline: 0.15,
            decline_chance: 0.001,
            recent_days: 14,
            error_tasks: 5,
            note_days: 180,
            loose_notes: 30,
            review_days: 3,
            approval_hours: 1,
            silent_days: 7,
            unloaded_runs: 10,
            unsynced_runs: 100,
            unsynced_hours: 24,
            branch_days: 60,
            journal_megabytes: 500,
            traces_megabytes: 2000,
        }
    }
}
