//! Reads Cursor's agent transcripts. They hold no results, ids or times, so only a file's path
//! tells one conversation from another, and a sub-agent from its parent.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{NAME, workspace};
use crate::base::trace::{AgentId, Ending};
use crate::base::{Result, hash};
use crate::hosts::common::hook::without_context;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::{self, Block, Content, or_default};
use crate::hosts::common::transcript::input::{Input, Probe};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, Sink, each_row};

const UUID_LENGTH: usize = 36;

pub struct Cursor;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(deserialize_with = "or_default")]
    role: String,
    #[serde(deserialize_with = "or_default")]
    message: Message,
    #[serde(rename = "type", deserialize_with = "or_default")]
    kind: String,
    #[serde(deserialize_with = "or_default")]
    status: String,
}

#[derive(Default, Deserialize)]
struct Message {
    content: Content,
}

impl Format for Cursor {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        // Claude Code's rows have the same `message`, but have `type` in place of `role`.
        matches!(row.word("role"), "user" | "assistant")
            && row.has("message")
            && !row.has("type")
            && !row.has("content")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let path = input.path.as_deref().and_then(|path| std::path::absolute(path).ok());
        let folder = path.as_deref().and_then(Path::parent);
        let sub_agents = folder.filter(|it| it.ends_with("subagents"));
        let agent = sub_agents.map(|_| AgentId::unnamed());
        let line = input.peek(0)?.map_or(1, |row| row.line);
        let mut transcript = Transcript::new(NAME, None, agent, line);
        transcript.header.unstored.folder = path.as_deref().and_then(workspace::of);
        each_row(input, sink, |row, _| {
            let entry: Entry = row.parse()?;
            if let (Some(path), None) = (&path, &transcript.header.id) {
                transcript.header.id = id(path, &entry.message.content.text());
            }
            entry.add_to(&mut transcript);
            Ok(())
        })?;
        // A sub-agent's folder lies in one that is named after its conversation.
        let parent = sub_agents.and_then(|it| it.parent()?.file_name()?.to_str());
        transcript.header.belongs_to(parent.filter(|name| name.len() == UUID_LENGTH));
        transcript.make_sub_agent_if_tagged();
        transcript.finish(sink);
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(Vec::new())
    }
}

/// Makes a run's id from its file's name, which Cursor sets to the conversation's id. A copy may
/// have any name, such as `log`, so a hash of the first message is then added.
fn id(path: &Path, opening: &str) -> Option<String> {
    let name = path.file_stem()?.to_string_lossy();
    Some(match name.len() {
        UUID_LENGTH => name.into_owned(),
        _ => format!("{name}/{}", hash::of(&[opening])),
    })
}

impl Entry {
    fn add_to(self, transcript: &mut Transcript) {
        let mut content = self.message.content;
        match (self.role.as_str(), self.kind.as_str(), self.status.as_str()) {
            ("user", ..) => add_user_message(&content.text(), transcript),
            ("assistant", ..) => {
                for block in &mut content.0 {
                    // Cursor writes this mark in place of the model's reasoning.
                    if let Block::Text { text } = block {
                        *text = text.trim_end_matches("[REDACTED]").trim_end().to_owned();
                    }
                }
                content.add_response_to(transcript);
            }
            (_, "turn_ended", "aborted") => transcript.ended(Ending::Interrupted),
            (_, "turn_ended", "error") => transcript.ended(Ending::ApiError),
            (_, "turn_ended", _) => transcript.answered(),
            _ => {}
        }
    }
}

/// Adds what the person typed, apart from the elements that Cursor adds to a user's message.
fn add_user_message(text: &str, transcript: &mut Transcript) {
    static QUERY: LazyLock<Regex> = LazyLock::new(|| content::elements("user_query"));
    static INJECTED: LazyLock<Regex> = LazyLock::new(|| {
        content::elements(
            "timestamp user_info rules attached_files git_status system_reminder \
             system_notification open_and_recently_viewed_files",
        )
    });
    let query = content::insides(&QUERY, text).last();
    let typed = match query {
        Some(query) => {
            transcript.injected(&QUERY.replace_all(text, ""));
            query.into()
        }
        None => {
            INJECTED.find_iter(text).for_each(|found| transcript.injected(found.as_str()));
            INJECTED.replace_all(text, "")
        }
    };
    transcript.asked(&without_context(&typed));
}
