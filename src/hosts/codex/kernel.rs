//! Runs Codex as a kernel, with `codex exec`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::base::process::CommandLine;
use crate::base::trace::Tokens;
use crate::hosts::common::kernel::contract::Ending;
use crate::hosts::common::kernel::headless::{HeadlessHost, Report};
use crate::hosts::common::user_folder::FolderLocation;

const SANDBOX: [&str; 5] =
    ["--sandbox", "-s", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo"];
const LOGGED_OUT: [&str; 2] = ["401 Unauthorized", "Missing environment variable"];
/// The folder of the project's skills, which Codex's sandbox keeps read-only unless it is named.
const SKILLS: &str = ".agents/skills";
const ADD_SKILLS: &str = "--add-dir=.agents/skills";

pub struct Codex;

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Event {
    #[serde(rename = "thread.started")]
    Started { thread_id: String },
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Completed { usage: Option<Usage> },
    #[serde(rename = "turn.failed")]
    Failed { error: Fault },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    AgentMessage {
        text: String,
    },
    /// The item in Codex's event stream is a warning, and does not show that the agent has begun to
    /// work.
    Error {},
    #[serde(other)]
    Other,
}

/// The tokens of one turn. The input includes the cached tokens, and the output the reasoning.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    cached_input_tokens: u64,
    cache_write_input_tokens: u64,
}

#[derive(Deserialize)]
pub struct Fault {
    message: String,
}

impl HeadlessHost for Codex {
    const TITLE: &str = super::TITLE;
    const USER_FOLDER: FolderLocation = super::USER_FOLDER;
    const LOG_IN: &str = "run `codex login`, or set CODEX_API_KEY";
    type Event = Event;

    fn arguments(command: &CommandLine, worktree: &Path) -> Vec<&'static str> {
        let exec = (!command.has_any(&["exec"])).then_some("exec");
        let sandbox = (!command.has_any(&SANDBOX)).then_some("--sandbox=workspace-write");
        let skills = (sandbox.is_some() && make_skill_folder(worktree)).then_some(ADD_SKILLS);
        exec.into_iter().chain(["--json"]).chain(sandbox).chain(skills).chain(["-"]).collect()
    }

    fn apply_event(event: Event, report: &mut Report) {
        match event {
            Event::Started { thread_id } => report.session = Some(thread_id),
            Event::Item { item: Item::AgentMessage { text } } => report.answer = Some(text),
            Event::Item { item: Item::Other } => report.has_begun = true,
            Event::Item { item: Item::Error {} } => {}
            Event::Completed { usage } => {
                report.ending = Some(Ending::Completed);
                if let Some(usage) = usage {
                    report.add_tokens(Tokens::from_whole_input(
                        usage.input_tokens,
                        usage.output_tokens,
                        usage.cached_input_tokens,
                        usage.cache_write_input_tokens,
                    ));
                }
            }
            Event::Failed { error: Fault { message } } => {
                report.is_logged_out = LOGGED_OUT.iter().any(|words| message.contains(words));
                report.fail(&message);
            }
        }
    }

    /// Lists the transcripts of a Codex session and of all the sub-agents below it. Codex files
    /// transcripts by day and a sub-agent is never older than its parent, so earlier days are not
    /// read.
    fn transcripts(folder: &Path, thread: &str) -> Option<Vec<PathBuf>> {
        let walk = WalkDir::new(folder.join("sessions")).follow_links(true).sort_by_file_name();
        let all: Vec<_> = walk.into_iter().flatten().map(walkdir::DirEntry::into_path).collect();
        let name = format!("-{thread}.jsonl");
        let own = all.iter().rfind(|file| file.to_string_lossy().ends_with(&name))?;
        let later = all.iter().filter(|file| file.parent() >= own.parent());
        let mut others: Vec<_> =
            later.filter_map(|file| Some((Child::in_rollout(file)?, file))).collect();
        let mut parents = vec![thread.to_owned()];
        let mut found = vec![own.clone()];
        while let Some(parent) = parents.pop() {
            for (child, file) in others.extract_if(.., |(it, _)| it.parent_thread_id == parent) {
                parents.push(child.id);
                found.push(file.clone());
            }
        }
        Some(found)
    }
}

/// Makes sure that a worktree has the folder of skills, which the agent could not create. Returns
/// false if a symlink is in the way, since that could open any folder to the agent.
fn make_skill_folder(worktree: &Path) -> bool {
    let is_linked = Path::new(SKILLS).ancestors().take(2).any(|it| worktree.join(it).is_symlink());
    !is_linked && fs::create_dir_all(worktree.join(SKILLS)).is_ok()
}

/// A Codex sub-agent's own id and its parent's, from the first row of the sub-agent's transcript.
#[derive(Deserialize)]
struct Child {
    id: String,
    parent_thread_id: String,
}

impl Child {
    fn in_rollout(file: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct Opening {
            payload: Child,
        }
        let line = BufReader::new(File::open(file).ok()?).lines().next()?.ok()?;
        serde_json::from_str(&line).ok().map(|Opening { payload }| payload)
    }
}
