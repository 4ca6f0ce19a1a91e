//! Holds the made-up project of `penta demo`, and writes its runs in the run format. The runs end
//! yesterday, so that commands which look at the last week have something to show.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::document::plain_yaml;
use crate::base::trace::{self, AgentId, Given};
use crate::base::{Context, Result};
use crate::knowledge::skill::Rule;

const DEFINITION: &str = include_str!("../../../templates/demo/shop.yaml");
/// The placeholder in the demo's scripted tool calls for the part of the made-up shop project that
/// a conversation is about.
const AREA: &str = "AREA";

#[derive(Deserialize)]
pub struct Shop {
    pub files: BTreeMap<String, String>,
    models: Models,
    tokens_per_call: BTreeMap<String, usize>,
    scenes: BTreeMap<String, Vec<Action>>,
    before: Vec<Conversation>,
    after: Vec<Conversation>,
}

#[derive(Deserialize)]
struct Models {
    main: String,
    sub_agents: String,
}

#[derive(Deserialize)]
struct Conversation {
    days_ago: i64,
    area: String,
    task: String,
    /// For each agent in a demo conversation, the names of the scenes (scripted sequences of tool
    /// calls) that make up its run.
    runs: BTreeMap<String, Vec<String>>,
    /// The agents whose runs fail in this made-up conversation of the demo.
    #[serde(default)]
    failed: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Action {
    Runs { run: String, output: String },
    Fails { run: String, error: String },
    Reads { read: String },
    Edits { edit: String },
    IsTold { person: String },
}

impl Shop {
    pub fn load() -> Result<Self> {
        serde_json::from_value(plain_yaml(DEFINITION)?.into())
            .could_not("read the demo's made-up project")
    }

    pub fn runs_before(&self) -> Result<String> {
        self.runs(&self.before, None)
    }

    /// Renders the demo's made-up runs from after `rule` was merged. Each run is given the rule
    /// with its first call that fires the rule's trigger.
    pub fn runs_after(&self, rule: &Rule) -> Result<String> {
        self.runs(&self.after, Some(rule))
    }

    /// Returns the command and the error of the first call that fires a rule's trigger, among the
    /// demo's runs from after the rule was merged.
    pub fn failure_for(&self, rule: &Rule) -> Option<(String, String)> {
        self.after.iter().find_map(|conversation| {
            let scenes = conversation.runs.values().flatten();
            let (command, error) = self.actions(scenes).find_map(|it| it.failure_for(rule))?;
            Some((command.replace(AREA, &conversation.area), error.to_owned()))
        })
    }

    fn runs(&self, conversations: &[Conversation], rule: Option<&Rule>) -> Result<String> {
        let mut text = String::new();
        for conversation in conversations {
            for (agent, scenes) in &conversation.runs {
                let actions = Vec::from_iter(self.actions(scenes.iter()));
                let mut rows = vec![self.header(conversation, agent, &actions, rule)];
                rows.extend(actions.iter().enumerate().flat_map(|(id, it)| it.steps(id)));
                rows.push(json!({"type": "final_answer", "text": "That is all from me."}));
                text += &trace::to_lines(&rows)?.replace(AREA, &conversation.area);
            }
        }
        Ok(text)
    }

    fn actions<'s>(
        &'s self,
        scenes: impl Iterator<Item = &'s String>,
    ) -> impl Iterator<Item = &'s Action> {
        scenes.filter_map(|name| self.scenes.get(name)).flatten()
    }

    fn header(
        &self,
        conversation: &Conversation,
        agent: &str,
        actions: &[&Action],
        rule: Option<&Rule>,
    ) -> Value {
        let main = AgentId::main();
        let is_main = agent == main.as_str();
        let calls =
            Vec::from_iter(actions.iter().filter(|it| !matches!(it, Action::IsTold { .. })));
        let tokens = self.tokens_per_call.iter().map(|(kind, each)| (kind, each * calls.len()));
        let (model, task, minutes_in) = match is_main {
            true => (&self.models.main, conversation.task.clone(), 0),
            false => (&self.models.sub_agents, format!("Check this: {}", conversation.task), 10),
        };
        let age = SignedDuration::from_mins(conversation.days_ago * 24 * 60 - minutes_in);
        let has_failed = conversation.failed.iter().any(|it| it == agent);
        let given = rule.map(|rule| {
            let mut given = Given::default();
            if let Some(call) = calls.iter().position(|it| it.failure_for(rule).is_some()) {
                given.rules.insert(rule.id.to_string(), rule.version());
                given.calls.insert(rule.id.to_string(), call);
            }
            given
        });
        json!({
            "type": "run",
            "id": format!("made-up-{AREA}-{agent}"),
            "conversation_id": format!("made-up-{AREA}-{main}"),
            "agent": agent,
            "task": task,
            "outcome": if has_failed { "failure" } else { "success" },
            "started": Timestamp::now() - age,
            "duration_ms": 20_000 * calls.len(),
            "model": model,
            "usage": {model: BTreeMap::from_iter(tokens)},
            "given": given,
            "penta": {"conversation": is_main},
        })
    }
}

impl Action {
    /// Returns the command and error of a scripted demo call, if it fails in a way that fires a
    /// rule's trigger.
    fn failure_for(&self, rule: &Rule) -> Option<(&str, &str)> {
        let Self::Fails { run, error } = self else { return None };
        error.contains(&rule.trigger.as_ref()?.text).then_some((run, error))
    }

    fn steps(&self, id: usize) -> Vec<Value> {
        let call = |tool: &str, input: Value, reply: &str, output: &str| {
            vec![
                json!({"type": "tool_call", "id": id, "tool": tool, "input": input}),
                json!({"type": reply, "id": id, "output": output}),
            ]
        };
        match self {
            Self::Runs { run, output } => {
                call("Bash", json!({"command": run}), "tool_result", output)
            }
            Self::Fails { run, error } => call("Bash", json!({"command": run}), "error", error),
            Self::Reads { read } => call("Read", json!({"file_path": read}), "tool_result", ""),
            Self::Edits { edit } => call("Edit", json!({"file_path": edit}), "tool_result", ""),
            Self::IsTold { person } => vec![json!({"type": "prompt", "text": person})],
        }
    }
}
