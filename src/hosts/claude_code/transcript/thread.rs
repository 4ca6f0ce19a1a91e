//! Builds the run of one conversation among a transcript's rows: the main conversation, or a
//! sub-agent's.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::super::NAME;
use super::delegations::{Delegations, Sidecar};
use super::rows::{Entry, Role};
use crate::base::text;
use crate::base::trace::{AgentId, Ending, ErrorKind};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{Block, Content};
use crate::hosts::common::transcript::input::Row;
use crate::hosts::common::transcript::{SKIPPED_AS_HELPER, Sink};

/// The prefixes of the ids of Claude Code's own helper agents.
const INTERNAL_AGENTS: [&str; 3] = ["acompact-", "aprompt_suggestion-", "aside_question-"];
const INTERRUPT: &str = "[Request interrupted by user";
/// The openings of the results that Claude Code writes for a call that was not allowed.
const REFUSALS: [&str; 5] = [
    "The user doesn't want to",
    "User rejected",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
];

/// Tells whether a sub-agent's id is that of one of Claude Code's own helpers, such as the
/// compaction agent.
pub fn is_hosts_helper(id: &str) -> bool {
    INTERNAL_AGENTS.iter().any(|start| id.starts_with(start))
}

/// One agent's run, while its rows are being read.
pub struct Thread {
    transcript: Transcript,
    session: Option<String>,
    /// The sub-agent's id, or in the oldest layout the id of its first row. A main conversation has
    /// none.
    child: Option<String>,
    file: Option<PathBuf>,
    name: Option<String>,
    /// The slash command in the person's last message, if it had one. It counts as their request,
    /// unless a plain message follows before the agent responds.
    command: Option<String>,
    /// The id of the model's response that made the last tool call, if there has been a call. Calls
    /// from one response are recorded as parallel.
    response: Option<String>,
    /// The report that the sub-agent sent to its parent, if its last call was `SubagentHandback`.
    /// The report becomes the run's answer, in place of the last message.
    handed_back: Option<String>,
    /// The hashes of the rows read so far, since resuming a session can write its rows again.
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Thread {
    pub fn starting_with(entry: &Entry<'_>, file: Option<&Path>, line: usize) -> Self {
        let child = entry
            .is_sidechain
            .then(|| entry.agent_id.clone().or(entry.uuid.clone()).unwrap_or_default());
        let id = entry.session_id.as_ref().or(entry.uuid.as_ref()).map(|session| match &child {
            Some(child) => format!("{session}/{child}"),
            None => session.clone(),
        });
        let agent = child.as_ref().map(|_| AgentId::unnamed());
        let mut transcript = Transcript::new(NAME, id, agent, line);
        transcript.folder(&entry.cwd);
        Self {
            transcript,
            session: entry.session_id.clone(),
            child,
            file: file.map(Path::to_owned),
            name: None,
            command: None,
            response: None,
            handed_back: None,
            seen: HashSet::new(),
            hasher: RandomState::new(),
        }
    }

    /// Tells whether a transcript's row has the same session id and sub-agent id as the run that is
    /// being built.
    pub fn holds(&self, entry: &Entry<'_>) -> bool {
        self.session == entry.session_id
            && self.child.as_ref() == entry.agent_id.as_ref().filter(|_| entry.is_sidechain)
    }

    /// Tells whether a sub-agent's row that has no agent id continues the run that is being built.
    /// This decides when the row's `parentUuid` leads to no known row, as after a row of an ignored
    /// type.
    pub fn continues_with(&self, entry: &Entry<'_>) -> bool {
        let opens = entry.parent_uuid.is_none()
            && matches!(
                (entry.role, entry.message.content.0.first()),
                (Role::User, Some(Block::Text { .. }))
            );
        self.child.is_some() && entry.is_sidechain && entry.agent_id.is_none() && !opens
    }

    pub fn add(&mut self, entry: Entry<'_>, row: &Row, sink: &mut dyn Sink) {
        if entry.uuid.is_some() && !self.seen.insert(self.hasher.hash_one(row.text())) {
            return;
        }
        self.transcript.time(entry.timestamp);
        match entry.role {
            Role::Assistant if entry.is_api_error_message => {
                self.transcript.ended(Ending::ApiError)
            }
            Role::Assistant => self.add_response(entry, row.line),
            Role::User if entry.is_compact_summary => {}
            Role::User => {
                let mut words = Vec::new();
                for block in entry.message.content.0 {
                    match block {
                        Block::ToolResult { tool_use_id, content, is_error } => {
                            let output = self.full_output(content.text(), row, sink);
                            self.add_result(&tool_use_id, output, is_error == Some(true));
                        }
                        other => words.push(other),
                    }
                }
                self.add_user_text(&Content(words).text(), entry.is_meta);
            }
        }
    }

    fn add_response(&mut self, entry: Entry<'_>, line: usize) {
        let message = entry.message;
        let transcript = &mut self.transcript;
        // Claude Code fills gaps with messages of its own, such as "No response requested."
        if message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        if let Some(command) = self.command.take() {
            transcript.asked(&command);
        }
        self.name = self.name.take().or(entry.attribution_agent);
        transcript.model(message.model);
        let response = message.id.unwrap_or_else(|| line.to_string());
        if let Some(usage) = message.usage {
            transcript.tokens(&response, usage.total());
        }
        for block in message.content.0 {
            match block {
                Block::Text { text } => transcript.said(&text),
                Block::Thinking { thinking } => transcript.thought(&thinking),
                Block::ToolUse { id, name, input } => {
                    let report = input.get("message").and_then(|report| report.as_str());
                    self.handed_back =
                        report.filter(|_| name == "SubagentHandback").map(str::to_owned);
                    let parallel =
                        self.response.replace(response.clone()).as_ref() == Some(&response);
                    transcript.called(&id, &name, input, parallel);
                }
                _ => {}
            }
        }
    }

    fn add_result(&mut self, id: &str, output: String, is_error: bool) {
        if !is_error {
            return self.transcript.succeeded(id, output);
        }
        let bare = output
            .trim()
            .strip_prefix("<tool_use_error>")
            .map(|rest| rest.trim_end_matches("</tool_use_error>"));
        let output = bare.map(str::to_owned).unwrap_or(output);
        let starts = |opening: &str| output.starts_with(opening);
        let kind = match () {
            _ if REFUSALS.into_iter().any(starts) || starts("PreToolUse:") => ErrorKind::Refusal,
            _ if starts(INTERRUPT) || starts("Interrupted by user") => ErrorKind::Interrupt,
            _ if starts("Sibling tool call errored") || starts("Cancelled: parallel tool call") => {
                ErrorKind::Cancelled
            }
            _ => ErrorKind::Tool,
        };
        match output.split_once("the user said:").filter(|_| kind == ErrorKind::Refusal) {
            Some((notice, words)) => {
                self.transcript.failed(
                    id,
                    notice.trim_end_matches("To tell you how to proceed, ").trim().to_owned(),
                    kind,
                );
                // Claude Code writes this message itself, when a question is answered with "let's
                // talk".
                if !words.trim().starts_with("The user wants to clarify") {
                    self.transcript.corrected(words);
                }
            }
            None => self.transcript.failed(id, output, kind),
        }
    }

    fn add_user_text(&mut self, text: &str, is_meta: bool) {
        static WRAPPED: LazyLock<Regex> = LazyLock::new(|| {
            let tags = "system-reminder task-notification ide_opened_file ide_selection command-name command-message \
                        command-args local-command-caveat local-command-stdout local-command-stderr bash-input \
                        bash-stdout bash-stderr user-prompt-submit-hook";
            text::pattern(
                &tags
                    .split_whitespace()
                    .map(|tag| format!("(?s:<{tag}>.*?</{tag}>)"))
                    .collect::<Vec<_>>()
                    .join("|"),
            )
        });
        let inside = |tag: &str| {
            Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
        };
        if let Some(feedback) = text.strip_prefix("Stop hook feedback:") {
            self.transcript.corrected(feedback);
        } else if text.starts_with(INTERRUPT) {
            self.transcript.ended(Ending::Interrupted);
        } else if !is_meta
            && !text.is_empty()
            && !text.starts_with("This session is being continued from")
        {
            self.command = inside("command-name")
                .map(|name| format!("{name} {}", inside("command-args").unwrap_or_default()));
            self.transcript.asked(&if text.contains("</") {
                WRAPPED.replace_all(text, "")
            } else {
                text.into()
            });
        }
    }

    /// Returns a tool's whole output. Claude Code moves a long output to the session's
    /// `tool-results` folder, and leaves only a preview in the transcript.
    fn full_output(&self, output: String, row: &Row, sink: &mut dyn Sink) -> String {
        let saved = output
            .strip_prefix("<persisted-output>")
            .and_then(|rest| rest.split_once("saved to: "));
        // Only the file's name is used, since a path in a transcript cannot be trusted and may have
        // moved.
        let Some(name) =
            saved.and_then(|(_, rest)| rest.lines().next()?.trim().rsplit(['/', '\\']).next())
        else {
            return output;
        };
        let file = self.session_folder().map(|folder| folder.join("tool-results").join(name));
        match file
            .filter(|file| file.is_file() && !file.is_symlink())
            .and_then(|file| std::fs::read(file).ok())
        {
            Some(bytes) => text::decode(&bytes).into_owned(),
            None => {
                sink.warn(row.error("the file that holds a long tool result is missing, so only its preview is kept"));
                output
            }
        }
    }

    fn session_folder(&self) -> Option<PathBuf> {
        let file = self.file.as_ref()?;
        match (&self.child, file.ancestors().find(|folder| folder.ends_with("subagents"))) {
            (None, _) => Some(file.with_extension("")),
            (Some(_), Some(subagents)) => subagents.parent().map(Path::to_owned),
            (Some(_), None) => Some(file.with_file_name(text::escape(self.session.as_ref()?))),
        }
    }

    /// Returns the transcript of a sub-agent's parent, if that file exists.
    pub fn parent_file(&self) -> Option<PathBuf> {
        self.child.as_ref()?;
        let mut parent = self.session_folder()?.into_os_string();
        parent.push(".jsonl");
        Some(PathBuf::from(parent)).filter(|parent| parent.is_file())
    }

    pub fn finish(mut self, delegations: &Delegations, sink: &mut dyn Sink) {
        let Some(child) = &self.child else { return self.transcript.finish(sink) };
        let task = self.transcript.header.task.as_deref().unwrap_or_default();
        let delegation = delegations.of(child, task);
        let sidecar = self.file.as_deref().map(Sidecar::beside).unwrap_or_default();
        let name = sidecar.agent_type.or(self.name).or_else(|| delegation?.agent.clone());
        if is_hosts_helper(child) || name.as_deref() == Some("") || task == "Warmup" {
            return sink.skip(SKIPPED_AS_HELPER);
        }
        if let Some(agent) = name.and_then(|name| name.parse().ok()) {
            self.transcript.header.agent = agent;
        }
        if let Some(report) = self.handed_back {
            self.transcript.replace_answer(&report);
        }
        if let (None, Some(ending)) =
            (self.transcript.header.origin.ending, delegation.and_then(|it| it.ending))
        {
            self.transcript.ended(ending);
        }
        self.transcript.finish(sink);
    }
}
