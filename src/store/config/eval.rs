//! How regression cases are run.

use std::num::{NonZeroU16, NonZeroU32};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::process::CommandLine;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Eval {
    /// For cases that name none.
    pub kernel: Option<String>,
    /// Scores, with no kernel, the cases that have neither a check nor an evaluator of their own.
    pub evaluator: Option<CommandLine>,
    /// Trials that run at once.
    pub jobs: NonZeroU16,
    /// Trials of each case.
    pub repeat: NonZeroU16,
    /// For the kernel, and again for the check.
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
