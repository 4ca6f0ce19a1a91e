//! Reads the Agent Trajectory Interchange Format (ATIF), which has one JSON document for each run.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::trace::{AgentId, Tokens, lenient};
use crate::base::{Result, hash};
use crate::hosts::transcript::builder::Transcript;
use crate::hosts::transcript::content::{self, Content, arguments, or_default};
use crate::hosts::transcript::input::{Input, Probe};
use crate::hosts::transcript::side_files::SideFiles;
use crate::hosts::transcript::tool_output::ToolOutput;
use crate::hosts::transcript::{Format, Sink, each_row};

pub struct Atif;

#[derive(Deserialize)]
struct Trajectory {
    #[serde(default, deserialize_with = "lenient::label")]
    session_id: Option<String>,
    #[serde(default, deserialize_with = "lenient::label")]
    trajectory_id: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    agent: Agent,
    steps: Vec<Step>,
    #[serde(default, deserialize_with = "or_default")]
    final_metrics: Metrics,
    subagent_trajectories: Option<Vec<Trajectory>>,
}

#[derive(Default, Deserialize)]
struct Agent {
    name: String,
    model_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    source: String,
    #[serde(deserialize_with = "content::time")]
    timestamp: Option<Timestamp>,
    model_name: Option<String>,
    message: Content,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<Call>>,
    observation: Option<Observation>,
    #[serde(deserialize_with = "or_default")]
    metrics: Metrics,
    /// Whether this step of an ATIF trajectory is a copy of a step in an earlier trajectory, which
    /// this one continues.
    #[serde(deserialize_with = "or_default")]
    is_copied_context: bool,
}

#[derive(Deserialize)]
struct Call {
    #[serde(default, deserialize_with = "lenient::text")]
    tool_call_id: String,
    function_name: String,
    #[serde(default, deserialize_with = "arguments")]
    arguments: Value,
}

#[derive(Deserialize)]
struct Observation {
    #[serde(default)]
    results: Vec<Observed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Observed {
    #[serde(deserialize_with = "lenient::label")]
    source_call_id: Option<String>,
    content: Content,
    extra: Value,
}

/// The token counts of a step or a trajectory. Cached tokens are included in the prompt's count.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Metrics {
    #[serde(alias = "total_prompt_tokens", deserialize_with = "lenient::amount")]
    prompt_tokens: Option<u64>,
    #[serde(alias = "total_completion_tokens", deserialize_with = "lenient::amount")]
    completion_tokens: Option<u64>,
    #[serde(alias = "total_cached_tokens", deserialize_with = "lenient::amount")]
    cached_tokens: Option<u64>,
    extra: Value,
}

impl Format for Atif {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.word("schema_version").starts_with("ATIF") && row.has("steps")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        each_row(input, sink, |row, sink| {
            if row.probe()?.has("steps") {
                row.parse::<Trajectory>()?.finish(row.line, sink);
            }
            Ok(())
        })
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(Vec::new())
    }
}

impl Trajectory {
    fn finish(self, line: usize, sink: &mut dyn Sink) {
        let agent = self.agent.name.parse().unwrap_or_else(|_| AgentId::unnamed());
        let mut transcript = Transcript::new("atif", self.id(), Some(agent), line);
        transcript.header.belongs_to(self.session_id.as_deref());
        transcript.model(self.agent.model_name);
        // A trajectory's totals can include its sub-agents and the trajectory that it continues, so
        // they are used only if no step has a count.
        if self.steps.iter().all(|step| step.metrics.tokens().is_none())
            && let Some(tokens) = self.final_metrics.tokens()
        {
            transcript.total_usage(tokens);
        }
        for (at, step) in self.steps.into_iter().enumerate() {
            step.add_to(&mut transcript, &format!("step-{}", at + 1));
        }
        transcript.finish(sink);
        for mut child in self.subagent_trajectories.into_iter().flatten() {
            child.session_id = child.session_id.or_else(|| self.session_id.clone());
            child.finish(line, sink);
        }
    }

    /// Makes a run's id from the ids in an ATIF trajectory, if it has any. Sub-agents and
    /// continuations can share a session's id, so a hash of the agent's name, the task and the
    /// copied steps is added to tell them apart.
    fn id(&self) -> Option<String> {
        let ids: Vec<_> = self.session_id.iter().chain(&self.trajectory_id).cloned().collect();
        let task = self.steps.iter().find(|step| step.source == "user");
        let copied = self.steps.iter().filter(|step| step.is_copied_context);
        let words: String =
            task.into_iter().chain(copied).map(|step| step.message.text()).collect();
        let opening = hash::of(&[&self.agent.name, &words]);
        (!ids.is_empty()).then(|| format!("{}/{opening}", ids.join("/")))
    }
}

impl Step {
    fn add_to(self, transcript: &mut Transcript, name: &str) {
        if self.is_copied_context {
            if self.source == "user" && transcript.header.task.is_none() {
                transcript.asked(&self.message.text());
            }
            return;
        }
        transcript.time(self.timestamp);
        match self.source.as_str() {
            "user" => transcript.asked(&self.message.text()),
            "agent" => self.add_response(transcript, name),
            _ => {}
        }
    }

    fn add_response(self, transcript: &mut Transcript, name: &str) {
        transcript.model(self.model_name);
        if let Some(tokens) = self.metrics.tokens() {
            transcript.usage(name, None, tokens);
        }
        transcript.thought(&self.reasoning_content.unwrap_or_default());
        let calls = self.tool_calls.unwrap_or_default();
        let results = self.observation.map(|it| it.results).unwrap_or_default();
        // An agent without function calling acts through its message, so a message with results is
        // no answer.
        match results.is_empty() {
            true => transcript.said(&self.message.text()),
            false => transcript.thought(&self.message.text()),
        }
        for (n, call) in calls.iter().enumerate() {
            let input = call.arguments.clone();
            transcript.called(&call.tool_call_id, &call.function_name, input, n > 0);
        }
        for (n, result) in results.iter().enumerate() {
            let by_order = calls.get(n).map_or(name, |call| &call.tool_call_id);
            transcript
                .replied(result.source_call_id.as_deref().unwrap_or(by_order), result.reply());
        }
        if let Some(call) = calls.last().filter(|call| call.function_name == "finish") {
            transcript.said(call.arguments["message"].as_str().unwrap_or_default());
        }
    }
}

impl Observed {
    /// Returns a call's output, and whether the call failed. ATIF has no error flag, though some
    /// writers add one to `extra`.
    fn reply(&self) -> ToolOutput {
        match ["is_error", "tool_result_is_error"].iter().find_map(|key| self.extra[key].as_bool())
        {
            Some(failed) => ToolOutput::new(self.content.text(), failed),
            None => ToolOutput::judged(self.content.text()),
        }
    }
}

impl Metrics {
    fn tokens(&self) -> Option<Tokens> {
        self.prompt_tokens.or(self.completion_tokens)?;
        let keys = ["cache_creation_input_tokens", "total_cache_creation_input_tokens"];
        let cache_write = keys.iter().find_map(|key| lenient::to_amount(&self.extra[key]));
        let [input, output, cache_read, cache_write] =
            [self.prompt_tokens, self.completion_tokens, self.cached_tokens, cache_write]
                .map(Option::unwrap_or_default);
        Some(Tokens::from_whole_input(input, output, cache_read, cache_write))
    }
}
