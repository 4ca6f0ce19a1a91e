//! What the watcher's scanners take for a problem, and the user's own scanners.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::process::CommandLine;

const USUAL_TIMEOUT: Duration = Duration::from_secs(300);

/// A command that is run on each tick, after `penta trust`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Scanner {
    pub command: CommandLine,
    /// 300, when absent.
    timeout_seconds: Option<NonZeroU32>,
    /// How long its last result stands before it is run again. 0 runs it on every tick.
    #[serde(default)]
    pub every_minutes: u32,
    /// `auto`, when absent.
    #[serde(default)]
    pub output: ScannerOutput,
    /// Of its findings, unless they give their own.
    #[serde(default)]
    pub severity: Severity,
    /// On never queues a task for its findings.
    #[serde(default)]
    pub report_only: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScannerOutput {
    /// JSON lines if it prints any that is a finding, and else text.
    #[default]
    Auto,
    /// Only the exit code counts.
    Text,
    /// Each line is a finding.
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
    /// The least fall in an agent's success rate that counts.
    #[serde(deserialize_with = "super::stages::share")]
    pub decline: f64,
    /// The most that such a fall may be likely to be luck.
    #[serde(deserialize_with = "super::stages::share")]
    pub decline_chance: f64,
    /// Runs that are older say nothing of how things are now.
    pub recent_days: u32,
    /// The distinct recent tasks that make an error a recurring one.
    pub error_tasks: usize,
    /// The age at which a note should be looked over. 0 is never.
    pub note_days: u32,
    /// The notes in files of their own that make it time to compact memory.
    pub loose_notes: usize,
    /// How long a review branch or a suggestion may wait.
    pub review_days: u32,
    /// How long a gate may wait for a person.
    pub approval_hours: u32,
    /// How long a host's hooks may be silent.
    pub silent_days: u32,
    /// The runs that must all have gone without an adopted rule, for it to count as never loaded.
    pub unloaded_runs: usize,
    /// How many runs may wait for `penta sync`.
    pub unsynced_runs: u64,
    /// How long any may.
    pub unsynced_hours: u32,
    /// How long after its last commit a branch is dead.
    pub branch_days: u32,
    /// The most that the journal may take on disk.
    pub journal_megabytes: u32,
    /// The most that full traces may take on this machine.
    pub traces_megabytes: u32,
}

impl Scanner {
    pub fn timeout(&self) -> Duration {
        self.timeout_seconds.map_or(USUAL_TIMEOUT, |it| Duration::from_secs(it.get().into()))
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
