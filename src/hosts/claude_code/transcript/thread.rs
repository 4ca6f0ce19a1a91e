//! Builds the run of one conversation among a transcript's rows: the main conversation, or a
//! sub-agent's.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::quality::RandomState;

use super::super::NAME;
use super::copies::is_uuid;
use super::delegations::{Delegation, Delegations};
use super::messages::{FORK_OPENING, Messages, Sender};
use super::names::{Sidecar, WARMUP, agent_of_type, is_hosts_helper};
use super::rows::{Entry, Kind};
use super::{questions, tool_errors};
use crate::base::text;
use crate::base::trace::{AgentId, Ending};
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{Block, Content};
use crate::hosts::common::transcript::input::Row;
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{SKIPPED_AS_HELPER, Sink};

/// The words before the path of the earlier transcript, in the message that carries a plan or a
/// summary over to a new session.
const EARLIER_TRANSCRIPT: &str = "read the full transcript at:";

/// One agent's run, while its rows are being read.
pub struct Thread {
    pub transcript: Transcript,
    pub session: Option<String>,
    /// The sub-agent's id, or in the oldest layout the id of its first row. A main conversation has
    /// none.
    pub child: Option<String>,
    file: Option<PathBuf>,
    name: Option<String>,
    messages: Messages,
    /// The id of the last call in which the agent asked the person multiple-choice questions.
    questions: Option<String>,
    /// The id of the model's response that made the last tool call, if there has been a call. Calls
    /// from one response are recorded as parallel.
    response: Option<String>,
    /// The report that the sub-agent sent to its parent, if its last call was `SubagentHandback`.
    /// The report becomes the run's answer, in place of the last message.
    handed_back: Option<String>,
    /// The hashes of the rows read so far, since resuming a session can write its rows again.
    seen: HashSet<u64, RandomState>,
}

impl Thread {
    pub fn starting_with(entry: &Entry<'_>, file: Option<&Path>, line: usize) -> Self {
        let uuid = entry.uuid.as_deref().map(str::to_owned);
        let child =
            entry.is_sidechain.then(|| entry.agent_id.clone().or(uuid.clone()).unwrap_or_default());
        let id = entry.session_id.as_ref().or(uuid.as_ref());
        let mut thread = Self::new(id, child, &entry.cwd, file, line);
        thread.session.clone_from(&entry.session_id);
        thread.transcript.header.origin.partial = entry.is_copy;
        thread
    }

    /// Starts the run of a sub-agent that is known only from its parent's transcript, `file`.
    pub fn partial(delegation: &Delegation, child: &str, file: Option<&Path>, line: usize) -> Self {
        let child = Some(child.to_owned());
        let mut thread =
            Self::new(delegation.session.as_ref(), child, &delegation.folder, file, line);
        thread.transcript.header.origin.partial = true;
        thread
    }

    fn new(
        session: Option<&String>,
        child: Option<String>,
        folder: &str,
        file: Option<&Path>,
        line: usize,
    ) -> Self {
        let id = session.map(|session| match &child {
            Some(child) => format!("{session}/{child}"),
            None => session.clone(),
        });
        let agent = child.as_ref().map(|_| AgentId::unnamed());
        let mut transcript = Transcript::new(NAME, id, agent, line);
        transcript.header.belongs_to(session.map(String::as_str));
        transcript.folder(folder);
        Self {
            transcript,
            session: session.cloned(),
            child,
            file: file.map(Path::to_owned),
            name: None,
            messages: Messages::default(),
            questions: None,
            response: None,
            handed_back: None,
            seen: HashSet::default(),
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
                (entry.kind, entry.message.content.0.first()),
                (Kind::User, Some(Block::Text { .. }))
            );
        self.child.is_some() && entry.is_sidechain && entry.agent_id.is_none() && !opens
    }

    pub fn add(&mut self, entry: Entry<'_>, row: &Row, sink: &mut dyn Sink) {
        if entry.uuid.is_some() && !self.seen.insert(self.seen.hasher().hash_one(row.text())) {
            return;
        }
        if self.child.is_some() && opens_a_fork(&entry) {
            return self.start_fork(&entry, row.line);
        }
        self.transcript.time(entry.timestamp);
        if entry.kind == Kind::User && self.response.is_none() {
            self.transcript
                .header
                .belongs_to(entry.message.content.texts().find_map(continued_session));
        }
        match entry.kind {
            Kind::Assistant if entry.is_api_error_message => {
                self.transcript.ended(Ending::ApiError)
            }
            Kind::Assistant => self.add_response(entry, row.line),
            _ if entry.is_compact_summary => {
                self.transcript.injected(&entry.message.content.text())
            }
            _ => self.add_results_and_message(entry, row, sink),
        }
    }

    /// Adds a message on the user's side of the conversation.
    pub fn add_message(&mut self, text: &str, sender: Sender) {
        self.messages.add(text, sender, &mut self.transcript);
    }

    /// Discards what has been read of a forked sub-agent's run, and restarts the run at the row
    /// with its task. The rows before the task are a copy of the parent's conversation.
    fn start_fork(&mut self, entry: &Entry<'_>, line: usize) {
        *self = Self::starting_with(entry, self.file.as_deref(), line);
        self.transcript.time(entry.timestamp);
        self.add_message(&entry.message.content.text(), Sender::User);
    }

    fn add_results_and_message(&mut self, entry: Entry<'_>, row: &Row, sink: &mut dyn Sink) {
        let sender = Sender::of(&entry);
        let mut words = Vec::new();
        for block in entry.message.content.0 {
            let Block::ToolResult { tool_use_id: id, content, is_error } = block else {
                words.push(block);
                continue;
            };
            let output = self.full_output(content.into_text(), row, sink);
            if is_error == Some(true) {
                tool_errors::add(&id, output, &entry.tool_denial_kind, &mut self.transcript);
                continue;
            }
            self.transcript.succeeded(&id, output);
            let answered = entry.tool_use_result.filter(|_| self.questions.as_ref() == Some(&id));
            for answer in answered.map(questions::typed_answers).unwrap_or_default() {
                self.transcript.interjected(&answer);
            }
        }
        self.add_message(&Content(words).into_text(), sender);
    }

    fn add_response(&mut self, entry: Entry<'_>, line: usize) {
        let message = entry.message;
        let transcript = &mut self.transcript;
        if message.is_synthetic() {
            return;
        }
        self.messages.before_response(transcript);
        self.name = self.name.take().or(entry.attribution_agent);
        transcript.model(message.model);
        let response = message.id.unwrap_or_else(|| line.to_string());
        if let Some(usage) = message.usage {
            usage.record(transcript, &response, None);
        }
        for block in message.content.0 {
            match block {
                Block::Text { text } => transcript.said(&text),
                Block::Thinking { thinking } => transcript.thought(&thinking),
                Block::ToolUse { id, name, input } => {
                    let report = input.get("message").and_then(|report| report.as_str());
                    self.handed_back =
                        report.filter(|_| name == "SubagentHandback").map(str::to_owned);
                    if name == questions::TOOL {
                        self.questions = Some(id.clone());
                    }
                    let parallel =
                        self.response.replace(response.clone()).as_ref() == Some(&response);
                    transcript.called(&id, &name, input, parallel);
                }
                _ => {}
            }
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
        self.parent_path().filter(|parent| parent.is_file())
    }

    fn parent_path(&self) -> Option<PathBuf> {
        self.child.as_ref()?;
        let mut parent = self.session_folder()?.into_os_string();
        parent.push(".jsonl");
        Some(PathBuf::from(parent))
    }

    /// Describes the files that may add to the run: its long outputs, and for a sub-agent its
    /// parent's transcript and its metadata.
    pub fn side_files(&self) -> impl Iterator<Item = SideFiles> {
        let outputs = self.session_folder().map(|folder| folder.join("tool-results"));
        let metadata = self.child.as_ref().and(self.file.as_deref()).map(Sidecar::path_beside);
        [outputs, self.parent_path(), metadata].into_iter().flatten().map(SideFiles::at)
    }

    pub fn finish(mut self, delegations: &Delegations, sink: &mut dyn Sink) {
        let Some(child) = &self.child else { return self.transcript.finish(sink) };
        let task = self.transcript.header.task.as_deref().unwrap_or_default();
        let delegation = delegations.of(child, task);
        // A partial run's file is its parent's, and so is any metadata beside that file.
        let own_file = self.file.as_deref().filter(|_| !self.transcript.header.origin.partial);
        let sidecar = own_file.map(Sidecar::beside).unwrap_or_default();
        let name = sidecar.agent_type.clone().or(self.name).or_else(|| delegation?.agent.clone());
        if is_hosts_helper(child) || name.as_deref() == Some("") || task == WARMUP {
            return sink.skip(SKIPPED_AS_HELPER);
        }
        if let Some(agent) = sidecar.agent().or_else(|| agent_of_type(name.as_deref()?)) {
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

/// Returns the session that a plan or a summary was carried over from, if a message names it.
fn continued_session(message: &str) -> Option<&str> {
    let path = message.rsplit_once(EARLIER_TRANSCRIPT)?.1.split_once(".jsonl")?.0;
    path.rsplit(['/', '\\']).next().filter(|name| is_uuid(name))
}

fn opens_a_fork(entry: &Entry<'_>) -> bool {
    entry.kind == Kind::User
        && entry.message.content.texts().next().is_some_and(|text| text.starts_with(FORK_OPENING))
}
