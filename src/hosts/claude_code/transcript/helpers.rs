//! Finds Claude Code's own helper agents, and adds their tokens to the conversation they served.
//!
//! A helper, such as the compaction agent, is not archived as a run. But its requests are billed,
//! and only its own transcript records them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::names::{Sidecar, WARMUP, is_hosts_helper};
use super::usage::Usage;
use crate::base::trace::lenient;
use crate::base::{Error, Result};
use crate::hosts::common::transcript::Sink;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content::Content;
use crate::hosts::common::transcript::input::Input;
use crate::hosts::common::transcript::side_files::SideFiles;

/// Finds the transcripts of the helper agents that Claude Code runs for its own needs, such as
/// compaction, in each conversation.
#[derive(Default)]
pub struct Helpers {
    /// The transcripts of Claude Code's helper agents, by folder and then by session id, for older
    /// versions that keep them beside the sessions' files. They are cached because all the sessions
    /// of a project share that folder.
    beside: HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>,
}

/// The fields of a transcript's row that tell which session and agent it belongs to, and how many
/// tokens it used.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(default, rename = "type", deserialize_with = "lenient::text")]
    kind: String,
    session_id: Option<String>,
    agent_id: Option<String>,
    #[serde(default)]
    is_meta: bool,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    #[serde(default)]
    content: Content,
    usage: Option<Usage>,
}

impl Helpers {
    /// Adds the tokens of a session's helper agents to the run of its main conversation, whose
    /// transcript is `file`.
    pub fn add_tokens(
        &mut self,
        file: &Path,
        session: &str,
        transcript: &mut Transcript,
        sink: &mut dyn Sink,
    ) {
        let below = helpers_in(WalkDir::new(file.with_extension("").join("subagents")));
        let beside = self.beside(file).get(session);
        for helper in below.get(session).into_iter().chain(beside).flatten() {
            if let Err(error) = add_requests(helper, transcript) {
                let message = format!("{}; this helper's tokens are not counted", error.message);
                sink.warn(Error { message, ..error });
            }
        }
    }

    fn beside(&mut self, file: &Path) -> &HashMap<String, Vec<PathBuf>> {
        let folder = self.beside.entry(file.with_file_name("."));
        folder.or_insert_with_key(|folder| helpers_in(WalkDir::new(folder).max_depth(1)))
    }
}

/// Describes the files that may belong to Claude Code's helper agents in the session whose
/// transcript is `file`.
pub fn side_files(file: &Path) -> [SideFiles; 2] {
    let below = SideFiles::at(file.with_extension("").join("subagents"));
    [below, SideFiles::named("agent-", file.with_file_name("."), 1)]
}

/// Lists the transcripts of the helper agents among some files, by their session's id.
fn helpers_in(files: WalkDir) -> HashMap<String, Vec<PathBuf>> {
    let mut helpers: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for file in files.into_iter().flatten().map(walkdir::DirEntry::into_path) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("agent-")
            && name.ends_with(".jsonl")
            && file.is_file()
            && let Some(session) = session_of_helper(&file)
        {
            helpers.entry(session).or_default().push(file);
        }
    }
    helpers
}

/// Returns the id of the session that a helper agent served, or `None` if the file is not a
/// helper's transcript. A file that cannot be read is reported when it is imported itself.
fn session_of_helper(file: &Path) -> Option<String> {
    let mut input = Input::open(file).ok()?;
    let first: Line = loop {
        if let Ok(line) = input.next_row().ok()??.parse() {
            break line;
        }
    };
    let is_helper = is_hosts_helper(first.agent_id.as_deref()?)
        || first.message.content.text().trim() == WARMUP
        || Sidecar::beside(file).agent_type.as_deref() == Some("");
    first.session_id.filter(|_| is_helper)
}

/// Adds the requests that a helper agent made to a run. A helper's transcript may open with a copy
/// of the conversation, so only what follows the last prompt is the helper's own.
fn add_requests(helper: &Path, transcript: &mut Transcript) -> Result<()> {
    let mut input = Input::open(helper)?;
    let mut requests = Vec::new();
    while let Some(row) = input.next_row()? {
        let Ok(Line { kind, is_meta, message, .. }) = row.parse() else { continue };
        let Message { id, model, content, usage } = message;
        if kind == "user" && !is_meta && content.texts().next().is_some() {
            requests.clear();
        }
        let id = id.unwrap_or_else(|| format!("{}:{}", helper.display(), row.line));
        requests.extend(usage.map(|usage| (id, model, usage)));
    }
    for (id, model, usage) in requests {
        usage.record(transcript, &id, model.as_deref());
    }
    Ok(())
}
