//! The hosts that penta knows how to run.

use schemars::JsonSchema;
use serde::Deserialize;

use super::claude_code::ClaudeCode;
use super::codex::Codex;
use super::contract::{Assignment, Work};
use super::{headless, rpc};
use crate::base::Result;
use crate::base::process::CommandLine;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    ClaudeCode,
    Codex,
    Pi,
    PrimeAgent,
}

impl Preset {
    pub const ALL: &[Self] = &[Self::ClaudeCode, Self::Codex, Self::Pi, Self::PrimeAgent];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Pi => "pi",
            Self::PrimeAgent => "prime-agent",
        }
    }

    /// For a definition that gives none.
    pub fn command(self) -> CommandLine {
        let program = match self {
            Self::ClaudeCode => "claude",
            other => other.name(),
        };
        CommandLine::Words { program: program.into(), arguments: Vec::new() }
    }

    pub fn run(self, command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
        match self {
            Self::ClaudeCode => headless::run::<ClaudeCode>(command, assignment),
            Self::Codex => headless::run::<Codex>(command, assignment),
            Self::Pi => rpc::pi(command, assignment),
            Self::PrimeAgent => rpc::prime_agent(command, assignment),
        }
    }
}
