//! Defines the settings for running regression cases.

use std::num::{NonZeroU16, NonZeroU32};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::process::CommandLine;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Eval {
    /// The kernel that runs the cases which name no kernel.
    pub kernel: Option<String>,
    /// A command that scores, without a kernel, the cases that have neither a check nor an
    /// evaluator of their own.
    pub evaluator: Option<CommandLine>,
    /// How many trials run at once.
    pub jobs: NonZeroU16,
    /// How many trials each case gets.
    pub repeat: NonZeroU16,
    /// The time limit for a trial's kernel. Its check then gets the same time again.
    pub timeout_seconds: NonZeroU32,
}

impl Default for Eval {
    fn default() -> Self {
        Self {
            kernel: None,
            evaluator: None,
            jobs: const { NonZeroU16::new(4).unwrap() },
            repeat: NonZeroU16::MIN,
            timeout_seconds: const { NonZeroU32::new(900).unwrap() },
        }
    }
}
