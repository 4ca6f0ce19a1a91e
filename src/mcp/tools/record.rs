//! Defines the tool that archives a run.
//!
//! Its arguments are the run format without the keys `user` and `penta`. With those keys, a caller
//! could write as another tenant, or overwrite any run whose id it knows.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::archive;
use crate::base::trace::{self, ErrorKind, Header, Outcome, RUN_FORMAT, Run, lenient};
use crate::base::{Error, Result};
use crate::mcp::tool::{Call, Effect, Tool};

/// Archive what an agent did on one task, so that it counts towards the agent's stage and lessons
/// can be learned from its errors. Secrets are taken out. Give failed calls as they happened. Do
/// not record a run that penta's hooks archive, or it counts twice.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// The agent's name, the same in all its runs.
    agent: String,
    /// The task that the agent was given.
    #[serde(default, deserialize_with = "lenient::label")]
    task: Option<String>,
    /// The run's outcome, only if tests or a person checked it. Default: inferred from the steps.
    outcome: Option<Outcome>,
    /// The steps of the run, in order.
    #[serde(default)]
    steps: Vec<Step>,
    /// Your own id for the run. Recording the same id, agent and task again updates the run.
    #[serde(default, deserialize_with = "lenient::label")]
    id: Option<String>,
    /// A key that all attempts at one task share. Default: made from the task's words.
    #[serde(default, deserialize_with = "lenient::label")]
    task_key: Option<String>,
    /// The family of tasks that this task belongs to. Default: the agent's name.
    #[serde(default, deserialize_with = "lenient::label")]
    kind: Option<String>,
    /// The model that did the work.
    model: Option<String>,
    /// When the run began, such as `2027-01-31T09:30:00Z`.
    #[serde(default, deserialize_with = "lenient::time")]
    #[schemars(with = "Option<String>")]
    started: Option<Timestamp>,
    /// How long the run took, in milliseconds.
    duration_ms: Option<u64>,
    /// How many tokens the run used, input and output together.
    tokens: Option<u64>,
}

// Every type of step has this one shape, since not every host passes on a schema with alternatives.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// A `tool_call` is followed by its `tool_result`, or by an `error` if it failed. A
    /// `correction` is a person putting the agent right, and a `prompt` is a further request.
    r#type: StepType,
    /// The words of a `thinking`, `correction`, `prompt` or `final_answer`.
    text: Option<String>,
    /// Pairs a `tool_call` with its `tool_result` or `error`.
    #[serde(default, deserialize_with = "lenient::text")]
    id: String,
    /// The name of the tool, which a `tool_call` must have.
    tool: Option<String>,
    /// The arguments of a `tool_call`.
    input: Option<Map<String, Value>>,
    /// Whether a `tool_call` was issued together with the one before it.
    #[serde(default)]
    parallel: bool,
    /// What the tool said, in a `tool_result` or an `error`.
    output: Option<String>,
    /// The cause of an `error`. Default: `tool`.
    #[serde(default)]
    #[schemars(with = "String", extend("enum" = ["tool", "refusal", "interrupt", "cancelled"]))]
    kind: ErrorKind,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StepType {
    Thinking,
    ToolCall,
    ToolResult,
    Error,
    Correction,
    Prompt,
    FinalAnswer,
}

impl Tool for Record {
    const NAME: &str = "record_run";
    const EFFECT: Effect = Effect::Adds;

    fn call(self, &Call { project, user }: &Call<'_>) -> Result<Value> {
        let run = self.into_run(user)?;
        let id = run.id()?;
        let mut imported = archive::import_runs(project, [run])?;
        imported.warnings.into_iter().for_each(|warning| project.warn(warning));
        if let Some(error) = imported.errors.pop() {
            return Err(error);
        }
        let status = match (imported.added, imported.updated, imported.skipped.pop()) {
            (_, _, Some(skipped)) => {
                let error = Error::refusal(format!("this was skipped, as {}", skipped.reason));
                return Err(error.hint("if it is another run, give it an `id` of its own"));
            }
            (0, 0, _) => "unchanged",
            (0, _, _) => "updated",
            _ => "added",
        };
        Ok(json!({ "id": id, "status": status }))
    }
}

impl Record {
    fn into_run(self, user: Option<&str>) -> Result<Run> {
        let Self { id, task, task_key, kind, outcome, model, started, duration_ms, tokens, .. } =
            self;
        let header = Header {
            id,
            task,
            task_key,
            kind,
            outcome,
            model,
            started,
            duration_ms,
            tokens,
            user: user.map(str::to_owned),
            ..Header::new(RUN_FORMAT, self.agent.parse()?)
        };
        let steps = self.steps.into_iter().enumerate().map(|(at, step)| step.into_trace(at));
        Ok(Run { header, steps: steps.collect::<Result<_>>()? })
    }
}

impl Step {
    fn into_trace(self, at: usize) -> Result<trace::Step> {
        let Self { id, parallel, kind, .. } = self;
        // No type of step uses both `text` and `output`, so joining them keeps words that a model
        // put under the wrong key.
        let text = [self.text, self.output].into_iter().flatten().collect::<Vec<_>>().join("\n");
        Ok(match self.r#type {
            StepType::Thinking => trace::Step::Thinking { text },
            StepType::Correction => trace::Step::Correction { text },
            StepType::Prompt => trace::Step::Prompt { text },
            StepType::FinalAnswer => trace::Step::FinalAnswer { text },
            StepType::ToolResult => trace::Step::ToolResult { id, output: text, failed: false },
            StepType::Error => trace::Step::Error { id, output: text, kind },
            StepType::ToolCall => {
                let tool = self.tool.ok_or_else(|| {
                    Error::new(format!("steps[{at}] is a `tool_call` that names no `tool`"))
                        .hint("add the tool's name, and call again")
                })?;
                trace::Step::ToolCall {
                    id,
                    tool,
                    input: self.input.into(),
                    parallel,
                    input_hash: None,
                }
            }
        })
    }
}
