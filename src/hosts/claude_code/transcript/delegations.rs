//! Follows the calls with which a Claude Code agent started its sub-agents, and what became of
//! each. A sub-agent's own transcript may not say what its type is or how it ended.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;
use serde_json::Value;

use super::reports::Report;
use super::rows::{Entry, Kind, Line, Progress};
use crate::base::text;
use crate::base::trace::Ending;
use crate::hosts::common::transcript::content::Block;
use crate::hosts::common::transcript::input::Input;

/// A regex that matches every transcript row which mentions a sub-agent, so that rows without a
/// match need not be parsed.
static TELLING_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r#""Agent"|"Task"|"Skill"|"SendMessage"|gentId"|"local_agent"|-notification>"#)
});

/// The calls with which a parent agent gave work to its sub-agents, in their order.
#[derive(Default)]
pub struct Delegations(Vec<Delegation>);

/// One call that started or resumed a sub-agent, with what later rows say about the sub-agent.
#[derive(Default)]
pub struct Delegation {
    pub call: String,
    pub session: Option<String>,
    pub folder: String,
    pub time: Option<Timestamp>,
    pub prompt: String,
    /// Whether the call sent a message to a sub-agent that already had a task.
    pub is_follow_up: bool,
    child: Option<String>,
    pub agent: Option<String>,
    pub ending: Option<Ending>,
    /// Whether the call ended in an error, as it does when a person stops the sub-agent.
    pub has_failed: bool,
}

impl Delegations {
    /// Reads the calls that started sub-agents from a parent's transcript. Errors are ignored here,
    /// and reported when that transcript is imported itself.
    pub fn read(parent: &Path) -> Self {
        let mut found = Self::default();
        let Ok(mut input) = Input::open(parent) else { return found };
        while let Ok(Some(row)) = input.next_row() {
            if TELLING_WORDS.is_match(row.text())
                && !row.text().contains("\"agent_progress\"")
                && let Ok(line) = Line::of(Entry::of(&row), &row)
            {
                found.note(&line);
            }
        }
        found
    }

    /// Records what a row of a parent's transcript says about its sub-agents, and returns the
    /// sub-agents' status reports in that row.
    pub fn note(&mut self, line: &Line<'_>) -> Vec<Report> {
        let mut reports = match line {
            Line::Message(entry) => self.note_message(entry),
            Line::Queue(queued) if queued.operation == "enqueue" => {
                Report::in_notifications(&queued.content.text(), false)
            }
            Line::Progress(progress) => {
                self.note_progress(progress);
                Vec::new()
            }
            _ => Vec::new(),
        };
        // Background shell commands are reported in the same way, and match no delegation.
        reports.retain(|report| {
            let latest = self.0.iter_mut().rfind(|it| it.child.as_ref() == Some(&report.child));
            let Some(latest) = latest else { return false };
            // Not every report on a sub-agent that ran out of turns says so.
            if latest.ending != Some(Ending::TurnLimit) {
                latest.ending = report.ending.or(latest.ending);
            }
            true
        });
        reports
    }

    fn note_message(&mut self, entry: &Entry<'_>) -> Vec<Report> {
        let mut reports = Vec::new();
        for block in &entry.message.content.0 {
            match block {
                Block::ToolUse { id, name, input } => {
                    self.0.extend(Delegation::of_call(name, input).map(|delegation| Delegation {
                        call: id.clone(),
                        session: entry.session_id.clone(),
                        folder: entry.cwd.to_string(),
                        time: entry.timestamp,
                        ..delegation
                    }));
                }
                Block::ToolResult { tool_use_id, is_error: Some(true), .. } => {
                    let calls = self.0.iter_mut().filter(|it| it.call == *tool_use_id);
                    calls.for_each(|delegation| delegation.has_failed = true);
                }
                Block::ToolResult { tool_use_id, .. } if !self.0.is_empty() => {
                    if let Some(report) = entry.tool_use_result.and_then(Report::in_result) {
                        self.link(tool_use_id, &report.child);
                        reports.push(report);
                    }
                }
                Block::Text { text } if entry.kind != Kind::Assistant => {
                    reports
                        .extend(Report::in_notifications(text, entry.origin.turn_limit.is_some()));
                }
                _ => {}
            }
        }
        reports
    }

    fn note_progress(&mut self, progress: &Progress<'_>) {
        let Some(child) = &progress.data.agent_id else { return };
        if self.link(&progress.call, child).is_none() && self.latest(child).is_none() {
            self.0.push(Delegation {
                call: progress.call.clone(),
                session: progress.session_id.clone(),
                folder: progress.cwd.to_string(),
                prompt: progress.prompt(),
                child: Some(child.clone()),
                ..Delegation::default()
            });
        }
    }

    /// Records which sub-agent a parent's tool call was addressed to. Returns `None` if the call is
    /// not known to have started or resumed a sub-agent.
    fn link(&mut self, call: &str, child: &str) -> Option<()> {
        let earlier_type = self.latest(child).and_then(|earlier| earlier.agent.clone());
        let delegation = self.0.iter_mut().rfind(|it| it.call == call)?;
        delegation.child = Some(child.to_owned());
        delegation.agent = earlier_type.or(delegation.agent.take());
        Some(())
    }

    /// Returns the last call that is known to have gone to the sub-agent with an id.
    pub fn latest(&self, child: &str) -> Option<&Delegation> {
        self.0.iter().rfind(|it| it.child.as_deref() == Some(child))
    }

    /// Finds the last call that went to a sub-agent: by the sub-agent's id, or else by its task, to
    /// which a hook may have added text.
    pub fn of(&self, child: &str, task: &str) -> Option<&Delegation> {
        let by_task = |it: &&Delegation| {
            let prompt = it.prompt.trim();
            it.child.is_none() && !it.is_follow_up && !prompt.is_empty() && task.contains(prompt)
        };
        self.latest(child)
            .or_else(|| self.0.iter().filter(by_task).max_by_key(|it| it.prompt.len()))
    }
}

impl Delegation {
    /// Reads the input of a tool call, if the tool can give work to a sub-agent. `Task` is the old
    /// name of `Agent`, and a skill runs as a sub-agent only if its result says so.
    fn of_call(tool: &str, input: &Value) -> Option<Self> {
        let text = |key: &str| input[key].as_str().unwrap_or_default();
        let prompt = match tool {
            "Agent" | "Task" => text("prompt").to_owned(),
            "Skill" => format!("/{} {}", text("skill"), text("args")),
            "SendMessage" => text("message").to_owned(),
            _ => return None,
        };
        let agent = input["subagent_type"].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        Some(Self { prompt, agent, is_follow_up: tool == "SendMessage", ..Self::default() })
    }
}
