//! Defines what a suggestion records of the topic that its rule is for, and of who worded the rule.
//! The record is committed, so it holds counts and hashes, and never a person's words.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text;

/// The topic that a rule is for, as it stood when the rule was suggested.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TopicRecord {
    pub id: String,
    /// The kind of topic: `failure`, `instruction`, `command` or `conflict`.
    pub kind: String,
    /// The error of a failure, with its varying parts masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The command that failed, or the project's command that the topic is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// In how many conversations the topic came up.
    pub sessions: usize,
    /// How many conversations were searched.
    pub out_of: usize,
    /// The day on which the topic last came up, as `2025-06-30`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seen: Option<String>,
    /// How many calls were spent on the topic before the same work went on.
    pub wasted_calls: usize,
    /// How the cure that the rule advises did in past runs, if penta worded the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cure: Option<CureCounts>,
    /// The `path:line` of an instruction that the history contradicts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradicts: Option<String>,
    /// The `path:line` of an instruction that says the same already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub already_said: Option<String>,
    /// Whether the rule may work by overriding a safeguard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forceful: bool,
    /// The commands and addresses in the rule that come from a tool's output. Anyone may have
    /// written that output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dictated: Vec<String>,
    /// The score by which topics are ranked, highest first.
    pub score: f64,
    /// Hashes of some places in runs where the topic came up, with spaces between them. They
    /// identify the topic if its id changes.
    pub sample: String,
}

/// How often a cure was tried, and how often the failed work then succeeded.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct CureCounts {
    pub tried: usize,
    pub worked: usize,
}

/// Who worded a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Author {
    pub by: Writer,
    /// The name that the settings give to the model that worded the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// The ways in which a rule gets its wording.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Writer {
    Penta,
    CommandLine,
    Mcp,
    Model,
}

impl Author {
    pub fn penta() -> Self {
        Self { by: Writer::Penta, model: None }
    }

    pub fn command_line() -> Self {
        Self { by: Writer::CommandLine, model: None }
    }

    pub fn mcp() -> Self {
        Self { by: Writer::Mcp, model: None }
    }

    pub fn model(name: String) -> Self {
        Self { by: Writer::Model, model: Some(name) }
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.by, &self.model) {
            (Writer::Penta, _) => f.write_str("penta"),
            (Writer::CommandLine, _) => f.write_str("a person or an agent, on the command line"),
            (Writer::Mcp, _) => f.write_str("an agent, through MCP"),
            (Writer::Model, Some(name)) => write!(f, "the model {}", text::code(name, 60)),
            (Writer::Model, None) => f.write_str("a model"),
        }
    }
}
