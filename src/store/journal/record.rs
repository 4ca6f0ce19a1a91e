//! The files in the journal, and where each belongs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::digest;
use super::step_buffer::StepBuffer;
use super::step_text::WITHHELD;
use crate::base::document::Document;
use crate::base::redact::Redacted;
use crate::base::trace::outcome::judge;
use crate::base::trace::{
    AgentId, Ending, Given, Header, Lines, MAX_LABEL, Outcome, OutcomeSource, Run, RunId, Step,
};
use crate::base::{Result, hash, text};
use crate::store::config::Library;

pub const RUNS: &str = "runs";
pub const MARKS: &str = "marks";
pub const TOMBSTONES: &str = "tombstones";

pub const MAX_TASK: usize = 400;

/// The front matter of one revision of a run. Its body is the digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub id: RunId,
    pub agent: AgentId,
    pub kind: String,
    /// The opening of the task, unless the settings keep it local.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub task_key: String,
    pub outcome: Outcome,
    pub outcome_source: OutcomeSource,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The source says that the run is over.
    pub finished: bool,
    /// It has a call, an answer and no unrecovered error.
    pub clean: bool,
    pub steps: usize,
    pub tool_calls: u32,
    pub tool_errors: u32,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// A main conversation, which holds a person's own words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conversation: bool,
    /// The digest has the shape of the steps and none of their text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub text_withheld: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// The hash of the full trace.
    pub trace: String,
    /// Revisions of the same length that this one corrects, by hash.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// A person's verdict on a run, or a gate's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub run: RunId,
    pub outcome: Outcome,
    pub by: String,
    /// A gate's mark yields to any person's, and to a stated outcome.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gate: bool,
    pub at: Timestamp,
    /// The marks that this one replaces, by hash.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// Hides a run in every clone, and keeps it from being imported again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub run: RunId,
    /// The run's files must be gone from history too.
    pub purge: bool,
    /// The folder of a gate, task or finding whose text is purged. `run` then names no run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
}

/// A file ready for the journal.
pub struct Record {
    pub(super) path: String,
    pub(super) text: String,
}

impl Record {
    /// The content hash, by which other records name this one.
    pub fn hash(&self) -> String {
        hash::of(&[&self.text])
    }

    fn new(folder: &str, id: &RunId, data: &impl Serialize, body: &str) -> Result<Self> {
        let text = Document::render(data, body)?;
        Ok(Self { path: format!("{folder}/{id}.{}.md", hash::of(&[&text])), text })
    }
}

impl Mark {
    pub fn to_record(&self) -> Result<Record> {
        Record::new(&shard(MARKS, &self.run), &self.run, self, "")
    }
}

impl Tombstone {
    /// Makes the tombstone that purges the text of the `count` steps in a folder. Once there are
    /// more steps, another tombstone can purge those.
    pub fn for_steps(folder: String, count: usize) -> Result<Self> {
        let run = hash::of(&[&folder, &count.to_string()]).parse()?;
        Ok(Self { run, purge: true, steps: Some(folder) })
    }

    pub fn to_record(&self) -> Result<Record> {
        Record::new(TOMBSTONES, &self.run, self, "")
    }
}

/// A run in both of the forms in which it is kept.
pub struct Archived {
    pub record: RunRecord,
    digest: String,
    /// The full trace, in the run format.
    pub(super) trace: Lines,
}

impl Archived {
    pub fn new(
        id: RunId,
        header: Redacted<Header>,
        steps: impl Iterator<Item = Result<Redacted<Step>>>,
        settings: &Library,
    ) -> Result<Self> {
        let mut trace = Lines::of(&*header)?;
        let mut buffer = StepBuffer::default();
        for step in steps {
            let step = step?.into_inner();
            trace.push(&step)?;
            buffer.push(step);
        }
        let run = &Run { header: header.into_inner(), steps: buffer.steps };
        let (header, origin) = (&run.header, &run.header.origin);
        let private = origin.conversation && !settings.share_prompts;
        let judgement = judge(run, &settings.markers);
        let label = |text: &String| text::line(text, MAX_LABEL);
        let count = |is: fn(&&Step) -> bool| run.steps.iter().filter(is).count() as u32;
        let answered = count(|step| matches!(step, Step::FinalAnswer { .. })) > 0;
        let record = RunRecord {
            agent: header.agent.clone(),
            kind: header.kind.as_ref().map_or_else(|| header.agent.to_string(), label),
            task: header
                .task
                .as_ref()
                .filter(|_| settings.journal_text && !private)
                .map(|task| text::line(task, MAX_TASK)),
            task_key: match run.task_key(&id) {
                key if settings.journal_text => label(&key),
                key => private_task_key(key),
            },
            outcome: judgement.outcome,
            outcome_source: judgement.source,
            ending: origin.ending,
            // A host's transcript can go on after an answer, and a conversation after anything.
            finished: !origin.conversation
                && (header.outcome.is_some_and(|outcome| outcome != Outcome::Unknown)
                    || matches!(origin.ending, Some(Ending::Completed | Ending::TurnLimit))
                    || (answered && origin.source == crate::base::trace::RUN_FORMAT)),
            clean: judgement.clean,
            steps: run.steps.len(),
            tool_calls: count(|step| matches!(step, Step::ToolCall { .. })),
            tool_errors: count(|step| matches!(step, Step::Error { .. })),
            source: label(&origin.source),
            source_id: header.id.as_ref().filter(|_| settings.journal_text).map(label),
            model: header.model.as_ref().map(label),
            user: header.user.as_ref().map(label),
            started: header.started,
            duration_ms: header.duration_ms,
            tokens: header.tokens,
            conversation: origin.conversation,
            text_withheld: !settings.journal_text,
            given: None,
            trace: trace.hash_after(&[])?,
            supersedes: Vec::new(),
            id,
        };
        let keep = digest::Keep { text: settings.journal_text, prompts: !private };
        Ok(Self { record, digest: digest::render(&run.steps, keep)?, trace })
    }

    pub fn to_record(&self) -> Result<Record> {
        Record::new(&shard(RUNS, &self.record.id), &self.record.id, &self.record, &self.digest)
    }
}

/// Returns a key that still tells tasks apart, and holds none of their words.
pub fn private_task_key(key: String) -> String {
    if hash::is_hash(&key) { key } else { hash::of(&[&key]) }
}

/// How much text has been taken out of a file since it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextLost {
    None,
    Some,
    All,
}

/// Tells from a file's name, which has the hash of its first text, what it has lost.
pub fn text_lost(path: &str, content: &[u8]) -> TextLost {
    let content = String::from_utf8_lossy(content);
    let front_matter = content.split_inclusive("\n---\n").next().unwrap_or_default();
    if front_matter.contains(&format!("\n{WITHHELD}: true\n")) {
        TextLost::All
    } else if path.ends_with(&format!(".{}.md", hash::of(&[&content]))) {
        TextLost::None
    } else {
        TextLost::Some
    }
}

/// Runs and marks are spread over two levels, so that an append rewrites only small trees.
fn shard(folder: &str, id: &RunId) -> String {
    format!("{folder}/{}/{}", &id.as_str()[..2], &id.as_str()[2..4])
}

/// The folders that can hold files about a run.
pub fn folders(id: &RunId) -> [String; 3] {
    [shard(RUNS, id), shard(MARKS, id), TOMBSTONES.to_owned()]
}

/// The run that a journal file is about.
pub fn run_of(path: &str) -> Option<RunId> {
    let (folder, name) = path.rsplit_once('/')?;
    let id = name.split('.').next()?.parse().ok()?;
    folders(&id).iter().any(|known| known == folder).then_some(id)
}
