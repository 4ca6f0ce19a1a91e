//! Parses what a parent's transcript says of a sub-agent: in the result of a call, or in the
//! notification that a background sub-agent has stopped.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::messages::inside;
use super::usage::Usage;
use crate::base::text;
use crate::base::trace::{Ending, lenient};
use crate::hosts::common::transcript::content::{Content, or_default, starts_with_any};

/// The openings of the errors that Claude Code hands to a parent as if they were a sub-agent's answer.
const API_ERRORS: [&str; 3] = ["API Error:", "Prompt is too long", "Request timed out"];

/// What a parent was told about one sub-agent at one time.
#[derive(Default)]
pub struct Report {
    /// The sub-agent's id.
    pub child: String,
    /// How the sub-agent ended, or `None` if it has only just started or is still working.
    pub ending: Option<Ending>,
    pub answer: String,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    /// The tokens of the sub-agent's last request. Claude Code reports no sum of all its requests.
    pub last_request: Option<Usage>,
    /// The tokens of the sub-agent's last request as a single number, which is all that Claude
    /// Code's notification to the parent gives.
    pub tokens: Option<u64>,
}

/// The `toolUseResult` of a call that starts or resumes a sub-agent, or asks for its output.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallResult {
    #[serde(alias = "task_id")]
    agent_id: Option<String>,
    resumed_agent_id: Option<String>,
    #[serde(deserialize_with = "lenient::text")]
    status: String,
    turn_limit: Option<IgnoredAny>,
    content: Content,
    #[serde(deserialize_with = "lenient::text")]
    result: String,
    resolved_model: Option<String>,
    #[serde(deserialize_with = "lenient::amount")]
    total_duration_ms: Option<u64>,
    #[serde(deserialize_with = "lenient::amount")]
    total_tokens: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    usage: Option<Usage>,
    /// The background task whose output was asked for.
    task: Option<Box<CallResult>>,
}

impl Report {
    /// Parses a call's `toolUseResult`, if it is about a sub-agent.
    pub fn in_result(result: &RawValue) -> Option<Self> {
        static MARKS: LazyLock<Regex> = LazyLock::new(|| text::pattern(r#"gentId"|"local_agent""#));
        let json = result.get();
        if !MARKS.is_match(json) {
            return None;
        }
        let mut result: CallResult = serde_json::from_str(json).ok()?;
        let result = result.task.take().map_or(result, |task| *task);
        // Older versions list the sub-agent's calls in its output, ahead of its answer.
        let output = result.result.rsplit("--- RESULT ---\n").next().unwrap_or_default();
        let said = output.lines().filter(|line| !line.starts_with("[Tool: "));
        // A model's name may end in the size of its context, as in `[1m]`.
        let model = result.resolved_model.as_deref().and_then(|it| it.split('[').next());
        let answer = result.content.texts().chain(said).collect::<Vec<_>>().join("\n");
        Some(Self {
            child: result.agent_id.or(result.resumed_agent_id)?,
            ending: ending(&result.status, result.turn_limit.is_some(), &answer),
            answer,
            model: model.map(str::to_owned),
            duration_ms: result.total_duration_ms,
            last_request: result.usage,
            tokens: result.total_tokens,
        })
    }

    /// Parses the notifications about sub-agents in a message to their parent, if the message
    /// consists of such notifications. `at_turn_limit` is whether the message's row says that the
    /// sub-agent ran out of turns.
    pub fn in_notifications(text: &str, at_turn_limit: bool) -> Vec<Self> {
        if !starts_with_any(text, &["<task-notification>", "<agent-notification>"]) {
            return Vec::new();
        }
        let parse = |text: &str| {
            // The answer may hold any tag, so the other fields are looked for around it.
            let (head, rest) = text.split_once("<result>").unwrap_or((text, text));
            let (answer, tail) = rest.rsplit_once("</result>").unwrap_or(("", text));
            let number = |tag: &str| inside(tail, tag)?.trim().parse::<u64>().ok();
            let summary = inside(head, "summary").and_then(|it| it.rsplit('"').next());
            let says_turn_limit = summary.is_some_and(|it| it.contains("-turn limit"));
            Some(Self {
                child: inside(head, "task-id").or_else(|| inside(head, "agent-id"))?.to_owned(),
                ending: ending(inside(head, "status")?, at_turn_limit || says_turn_limit, answer),
                answer: answer.to_owned(),
                duration_ms: number("duration_ms"),
                tokens: number("subagent_tokens").or_else(|| number("total_tokens")),
                ..Self::default()
            })
        };
        text.split_inclusive("</task-notification>").filter_map(parse).collect()
    }
}

/// Works out how a sub-agent ended from the status and the answer that its parent was given.
fn ending(status: &str, at_turn_limit: bool, answer: &str) -> Option<Ending> {
    match status {
        // Claude Code also reports a sub-agent that ran out of turns as completed.
        _ if at_turn_limit => Some(Ending::TurnLimit),
        "completed" if starts_with_any(answer, &API_ERRORS) => Some(Ending::ApiError),
        "completed" | "forked" => Some(Ending::Completed),
        "failed" => Some(Ending::ApiError),
        "killed" | "stopped" => Some(Ending::Interrupted),
        _ => None,
    }
}
