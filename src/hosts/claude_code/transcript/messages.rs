//! Finds what a person, a parent agent or a hook said, among all the text that Claude Code sends in
//! their name.

use std::sync::LazyLock;

use regex::Regex;

use super::rows::Entry;
use super::tool_errors::INTERRUPT;
use crate::base::trace::Ending;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{self, starts_with_any};

/// The opening of the message that gives a forked sub-agent its task.
pub const FORK_OPENING: &str = "<fork-boilerplate>";
/// The openings of messages that Claude Code writes without marking the row as its own.
const HOST_OPENINGS: [&str; 10] = [
    "<agent-notification>",
    "<task-notification>",
    "<teammate-message",
    "[Workflow harness",
    "Another Claude session sent a message:",
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "This session is being continued from",
    "Unknown skill:",
    "Unknown slash command:",
];
/// The wrappers around a sub-agent's task: how each opens, and the text after which the task starts.
const TASK_WRAPPERS: [(&str, &str); 3] = [
    (FORK_OPENING, "Your directive:"),
    ("[Workflow harness", "The computed task text follows:"),
    ("Base directory for this skill:", "\n"),
];
const FOLLOW_UP_OPENING: &str = "The coordinator sent a message while you were working:";
const FOLLOW_UP_CLOSING: &str = "Address this before completing your current task.";
/// The label before what a person typed when they approved a plan.
const PLAN_FEEDBACK: &str = "\n\nUser feedback on this plan:";

/// The author of a transcript's message that has the role `user`, as far as the fields of its row
/// tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    /// The message is from a person, or is the task that a parent gave, unless its text shows
    /// otherwise.
    User,
    /// A parent sent the message to a sub-agent that it had started before.
    Parent,
    Host,
}

impl Sender {
    pub fn of(entry: &Entry<'_>) -> Self {
        match entry.origin.kind.as_str() {
            "coordinator" => Self::Parent,
            "" | "human" if !entry.is_meta => Self::User,
            _ => Self::Host,
        }
    }
}

/// Adds the messages of one conversation that have the role `user` to that conversation's run.
#[derive(Default)]
pub struct Messages {
    /// The slash command in the person's last message, if it had one. It counts as their request,
    /// unless a plain message follows before the agent responds.
    command: Option<String>,
}

impl Messages {
    pub fn add(&mut self, text: &str, sender: Sender, transcript: &mut Transcript) {
        let text = text.trim();
        if text.is_empty() {
            return;
        }
        let header = &transcript.header;
        let awaits_task = !header.origin.conversation && header.task.is_none();
        if let Some(feedback) = text.strip_prefix("Stop hook feedback:") {
            transcript.corrected(feedback);
        } else if text.starts_with(INTERRUPT) {
            transcript.ended(Ending::Interrupted);
        } else if sender == Sender::Parent || text.starts_with(FOLLOW_UP_OPENING) {
            let words = text.trim_start_matches(FOLLOW_UP_OPENING);
            transcript.corrected(words.trim_end_matches(FOLLOW_UP_CLOSING));
        } else if let Some((wrapper, task)) = unwrap_task(text).filter(|_| awaits_task) {
            transcript.injected(wrapper);
            transcript.asked(&task);
        } else if let Some(request) = team_request(text, transcript) {
            transcript.asked(request);
        } else if starts_with_any(text, &HOST_OPENINGS) {
            transcript.injected(text);
        } else if sender == Sender::User {
            self.add_typed(text, transcript);
        } else if awaits_task && !text.starts_with('<') {
            // A command that runs as a sub-agent has its own text as the task.
            transcript.asked(text);
        } else {
            transcript.injected(text);
        }
    }

    /// Records that the agent is about to respond. If the person's last message was a slash
    /// command, that command now counts as their request.
    pub fn before_response(&mut self, transcript: &mut Transcript) {
        if let Some(command) = self.command.take() {
            transcript.asked(&command);
        }
    }

    fn add_typed(&mut self, text: &str, transcript: &mut Transcript) {
        static COMMAND: LazyLock<Regex> =
            LazyLock::new(|| content::elements("command-name command-message command-args"));
        static LOCAL: LazyLock<Regex> = LazyLock::new(|| {
            content::elements(
                "local-command-caveat local-command-stdout local-command-stderr bash-input \
                 bash-stdout bash-stderr",
            )
        });
        // A command with output of its own was handled by Claude Code, and is no request. But one
        // with arguments may be all that sets the agent to work, as `/goal TEXT` is.
        let is_output = text.starts_with("<local-command-stdout>");
        let may_be_task = |command: &String| {
            is_output && transcript.header.task.is_none() && command.trim().contains(' ')
        };
        self.command = inside(text, "command-name")
            .map(|name| format!("{name} {}", inside(text, "command-args").unwrap_or_default()))
            .or(self.command.take().filter(may_be_task));
        if let Some((plan, feedback)) = text.rsplit_once(PLAN_FEEDBACK) {
            transcript.asked(plan);
            transcript.asked(feedback);
        } else if text.contains("</") {
            LOCAL.find_iter(text).for_each(|block| transcript.injected(block.as_str()));
            transcript.asked(&COMMAND.replace_all(&LOCAL.replace_all(text, ""), ""));
        } else {
            transcript.asked(text);
        }
    }
}

/// Returns the content of the first XML-like element in a text that has the given tag. The tag must
/// have no attributes.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// Splits the first message of a fork, a workflow's agent or a forked skill into Claude Code's
/// wrapper and the task.
fn unwrap_task(text: &str) -> Option<(&str, String)> {
    let (_, label) = TASK_WRAPPERS.iter().find(|(opening, _)| text.starts_with(opening))?;
    let (wrapper, task) = text.split_at(text.find(label)? + label.len());
    // A workflow indents every line of the task.
    let is_indented = task.lines().all(|line| line.is_empty() || line.starts_with("  "));
    Some((wrapper, if is_indented { task.replace("\n  ", "\n") } else { task.to_owned() }))
}

/// Returns what a team's lead asks of a teammate in a message: its task, or a further request.
fn team_request<'a>(text: &'a str, transcript: &Transcript) -> Option<&'a str> {
    let (attributes, rest) = text.strip_prefix("<teammate-message")?.split_once('>')?;
    let words = rest.split_once("</teammate-message>")?.0.trim();
    let is_request = transcript.header.task.is_none() || attributes.contains("\"team-lead\"");
    // Claude Code sends its own notices, such as a request to shut down, as JSON.
    (is_request && !words.starts_with("{\"")).then_some(words)
}
