//! Reads Gemini CLI's sessions. [`recording`] puts a session together from its rows, and
//! [`results`] reads what its calls gave back.

mod recording;
mod results;

use std::path::Path;

use super::{NAME, project_folder};
use crate::base::Result;
use crate::base::trace::{Ending, Tokens};
use crate::hosts::common::hook::agent_or_unnamed;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::starts_with_any;
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, Sink, each_row};
use recording::{Message, Recording, Usage, text_of};

/// The openings of the messages that Gemini CLI writes in the person's place.
const INJECTED: [&str; 6] = [
    "System: ",
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "This is the Gemini CLI. We are setting up the context",
    "I ran the following shell command:",
];
/// The line after which a prompt holds the files that it mentions with `@`.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";
/// The reply that Gemini CLI writes in the model's place after a compaction.
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";
/// How many characters of a session's id are in the name of its file.
const ID_IN_NAME: usize = 8;

#[derive(Default)]
pub struct Gemini {
    /// The parent sessions' files that were searched for a sub-agent's name while the last
    /// transcript was read.
    parents: Vec<SideFiles>,
}

impl Format for Gemini {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.has("sessionId") && row.has("projectHash")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        self.parents.clear();
        let file = input.path.clone();
        let mut recording = Recording::default();
        each_row(input, sink, |row, sink| {
            if let Some(earlier) = recording.apply(row)? {
                self.transcript(earlier, file.as_deref()).finish(sink);
            }
            Ok(())
        })?;
        self.transcript(recording, file.as_deref()).finish(sink);
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(self.parents.clone())
    }
}

impl Gemini {
    fn transcript(&mut self, recording: Recording, file: Option<&Path>) -> Transcript {
        let Recording { session_id, start_time, kind, messages } = recording;
        let is_sub_agent = kind.as_deref() == Some("subagent");
        let chats = file.and_then(project_folder::chats_around);
        let own_folder =
            file.and_then(Path::parent).filter(|it| is_sub_agent && Some(*it) != chats);
        let parent = own_folder.and_then(|folder| folder.file_name()?.to_str());
        let name = chats.zip(parent).and_then(|(chats, it)| self.name_of(&session_id, it, chats));
        let agent = is_sub_agent.then(|| agent_or_unnamed(name.as_deref()));

        // One session can have several files, each with messages of its own.
        let id = format!("{session_id}/{start_time}");
        let mut transcript = Transcript::new(NAME, Some(id), agent, 1);
        transcript.header.belongs_to(parent.filter(|_| chats.is_some()).or(Some(&session_id)));
        if let Some(root) = chats.and_then(Path::parent).and_then(project_folder::root) {
            transcript.folder(&root.to_string_lossy());
        }
        for (position, message) in messages.into_iter().enumerate() {
            add_message(position, message, &mut transcript);
        }
        transcript
    }

    /// Finds a sub-agent's name, which only the call in its parent's transcript has.
    fn name_of(&mut self, child: &str, parent: &str, chats: &Path) -> Option<String> {
        let name_part = format!("-{}.json", parent.get(..ID_IN_NAME)?);
        self.parents.push(SideFiles::named(&name_part, chats.to_owned(), 1));
        let entries = std::fs::read_dir(chats).ok()?.flatten();
        let mut files = entries.filter(|it| it.file_name().to_string_lossy().contains(&name_part));
        files.find_map(|file| name_in(&file.path(), child))
    }
}

/// Returns the name under which a transcript's agent started the session `child`.
fn name_in(transcript: &Path, child: &str) -> Option<String> {
    let mut input = Input::open(transcript).ok()?;
    while let Some(row) = input.next_row().ok()? {
        let message = row.text().contains(child).then(|| row.parse::<Message>().ok()).flatten();
        let mut calls = message.into_iter().flat_map(|message| message.tool_calls);
        if let Some(call) = calls.find(|call| call.agent_id.as_deref() == Some(child)) {
            // In older versions each sub-agent is a tool of its own.
            return Some(call.args["agent_name"].as_str().map_or(call.name, str::to_owned));
        }
    }
    None
}

fn add_message(position: usize, message: Message, transcript: &mut Transcript) {
    let text = text_of(&message.content);
    match message.kind.as_str() {
        "user" => {
            transcript.time(message.timestamp);
            add_prompt(&text, &text_of(&message.display_content), transcript);
        }
        "gemini" if text != ACKNOWLEDGEMENT => add_response(position, &text, message, transcript),
        "info" if text.starts_with("Request cancelled") => transcript.ended(Ending::Interrupted),
        "error" if text.starts_with("[API Error") => transcript.ended(Ending::ApiError),
        _ => {}
    }
}

/// Adds a message in the person's role. `shown` is what they typed, if that differs from `sent`.
fn add_prompt(sent: &str, shown: &str, transcript: &mut Transcript) {
    let first_word = sent.split_whitespace().next().unwrap_or_default();
    let is_slash_command = first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'));
    if !shown.is_empty() {
        transcript.asked(shown);
    } else if is_slash_command || starts_with_any(sent, &INJECTED) {
        transcript.injected(sent);
    } else {
        transcript.asked(sent.split_once(REFERENCED_FILES).map_or(sent, |(typed, _)| typed));
    }
}

fn add_response(position: usize, text: &str, response: Message, transcript: &mut Transcript) {
    transcript.time(response.timestamp);
    transcript.model(response.model);
    if let Some(usage) = response.tokens {
        transcript.usage(&position.to_string(), None, tokens(&usage));
    }
    for thought in response.thoughts {
        transcript.thought(format!("{}\n{}", thought.subject, thought.description).trim());
    }
    transcript.said(text);
    let (reports, calls): (Vec<_>, Vec<_>) =
        response.tool_calls.iter().partition(|call| results::is_report(call));
    for (index, call) in calls.iter().enumerate() {
        transcript.called(&call.id, &call.name, call.args.clone(), index > 0);
    }
    for call in calls {
        if let Some(result) = results::of(call) {
            transcript.replied(&call.id, result);
        }
    }
    if let Some(report) = reports.last() {
        transcript.replace_answer(&results::report_in(&report.args));
    }
}

fn tokens(usage: &Usage) -> Tokens {
    Tokens {
        input: usage.input.saturating_sub(usage.cached).saturating_add(usage.tool),
        output: usage.output.saturating_add(usage.thoughts),
        cache_read: usage.cached,
        ..Tokens::default()
    }
}
