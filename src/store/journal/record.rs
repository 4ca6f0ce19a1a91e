//! Defines the journal's files about runs (records, marks and tombstones), and the path of each.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::digest;
use super::step_buffer::StepBuffer;
use super::step_text::WITHHELD;
use crate::base::document::Document;
use crate::base::git::{EncodedObject, Encoder};
use crate::base::redact::Redacted;
use crate::base::trace::failure;
use crate::base::trace::outcome::judge;
use crate::base::trace::{
    AgentId, Ending, Given, Header, Lines, MAX_LABEL, Outcome, OutcomeSource, Run, RunId, Step,
    Usage, is_zero,
};
use crate::base::{Result, hash, text};
use crate::store::config::Library;

pub const RUNS: &str = "runs";
pub const MARKS: &str = "marks";
pub const TOMBSTONES: &str = "tombstones";

/// The most bytes of a task's text that a run's record keeps.
pub const MAX_TASK: usize = 400;

/// The front matter of the journal file for one revision of a run. The file's body is the run's
/// digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub id: RunId,
    pub agent: AgentId,
    pub kind: String,
    /// The start of the task's text. It is absent if the settings keep the text local.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The key that is the same for all runs of the same task.
    pub task_key: String,
    pub outcome: Outcome,
    pub outcome_source: OutcomeSource,
    /// A word for the evidence that the outcome rests on, which says more than `outcome_source`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome_basis: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// Whether the transcript says that the run is over. It is never set for a main conversation,
    /// which can always go on.
    pub finished: bool,
    /// Whether the run has a tool call and an answer, and no error that it failed to recover from.
    pub clean: bool,
    pub steps: usize,
    pub tool_calls: u32,
    pub tool_errors: u32,
    /// How many calls failed by their output, although the host reported no error.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub hidden_failures: u32,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_id: Option<String>,
    /// The id that the run's conversation has in its source, if the source names one. Like
    /// `source_id`, it is absent if the settings keep the text local.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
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
    /// The run's tokens by model and by kind, which is empty if the run's source does not say.
    #[serde(default, skip_serializing_if = "Usage::is_empty")]
    pub usage: Usage,
    /// Whether this revision was read from another run's transcript, which holds only a part of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The version of the transcript reader that made this revision, or 0 if none is known.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reader: u32,
    /// Whether the run is a main conversation, which holds a person's own words.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conversation: bool,
    /// Whether the run's text was withheld, so that its digest lists the steps without their text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub text_withheld: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given: Option<Given>,
    /// The hash of the run's full trace, which is stored outside the journal.
    pub trace: String,
    /// The hashes of the run's earlier revisions that this revision replaces, although they covered
    /// at least as much of the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// A verdict on a run's outcome, given by a person or a gate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub run: RunId,
    pub outcome: Outcome,
    pub by: String,
    /// Whether a gate or a check command gave this verdict on the run. Such a verdict is overridden
    /// by any person's verdict, and by an outcome that the run itself states.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gate: bool,
    pub at: Timestamp,
    /// The hashes of the earlier verdicts on the run that this verdict replaces.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// A journal file that hides a run in every clone, and keeps the run from being imported again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub run: RunId,
    /// Whether the run's files must also be removed from the journal's history.
    pub purge: bool,
    /// The folder of the gate, task or finding whose text is purged. If it is set, `run` is only a
    /// unique id and names no run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps: Option<String>,
}

/// The path and text of a file that is ready to be added to the journal.
pub struct Record {
    pub(super) path: String,
    pub(super) text: String,
}

/// A [`Record`] that has been hashed and compressed, so that adding it takes little time.
pub struct EncodedRecord {
    pub(super) path: String,
    pub(super) blob: EncodedObject,
    /// The hash of the file's content, by which other records refer to it.
    pub hash: String,
}

impl Record {
    pub fn encode(self, encoder: Encoder) -> Result<EncodedRecord> {
        let Self { path, text } = self;
        Ok(EncodedRecord { path, blob: encoder.blob(text.as_bytes())?, hash: hash::of(&[&text]) })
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
    /// Makes the tombstone that purges the text of a gate, task or finding. Its id depends on the
    /// `count` of steps, so that steps which are added later can be purged by another tombstone.
    pub fn for_steps(folder: String, count: usize) -> Result<Self> {
        let run = hash::of(&[&folder, &count.to_string()]).parse()?;
        Ok(Self { run, purge: true, steps: Some(folder) })
    }

    pub fn to_record(&self) -> Result<Record> {
        Record::new(TOMBSTONES, &self.run, self, "")
    }
}

/// A run that is ready to be stored: its record and digest for the journal, and its full trace.
pub struct ArchivedRun {
    pub record: RunRecord,
    digest: String,
    /// The run's full trace, as lines in the run format.
    pub(super) trace: Lines,
}

impl ArchivedRun {
    pub fn new(
        id: RunId,
        header: Redacted<Header>,
        steps: impl Iterator<Item = Result<Redacted<Step>>>,
        settings: &Library,
    ) -> Result<Self> {
        let mut header = header.into_inner();
        header.store_requests();
        let mut trace = Lines::of(&header)?;
        let mut buffer = StepBuffer::default();
        let mut failures = failure::Marker::default();
        for step in steps {
            let mut step = step?.into_inner();
            failures.mark(&mut step);
            trace.push(&step)?;
            buffer.push(step);
        }
        if !settings.share_prompts {
            digest::withhold_reasons_for_stopping(&mut buffer.steps);
        }
        let run = &Run { header, steps: buffer.steps };
        let header = &run.header;
        let origin = &header.origin;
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
            // A stated outcome needs no word, so that its record is the same in every version.
            outcome_basis: (judgement.source != OutcomeSource::Stated)
                .then(|| judgement.basis.word().to_owned()),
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
            hidden_failures: count(|step| matches!(step, Step::ToolResult { failed: true, .. })),
            source: label(&origin.source),
            source_id: header.id.as_ref().filter(|_| settings.journal_text).map(label),
            conversation_id: origin
                .conversation_id
                .as_ref()
                .filter(|_| settings.journal_text)
                .map(label),
            model: header.model.as_ref().map(label),
            user: header.user.as_ref().map(label),
            started: header.started,
            duration_ms: header.duration_ms,
            tokens: header.total_tokens(),
            usage: header.usage.clone(),
            partial: origin.partial,
            reader: origin.reader,
            conversation: origin.conversation,
            text_withheld: !settings.journal_text,
            given: None,
            trace: trace.hash_after(&[])?,
            supersedes: Vec::new(),
            id,
        };
        let keep = digest::AllowedText { text: settings.journal_text, prompts: !private };
        Ok(Self { record, digest: digest::render(&run.steps, keep)?, trace })
    }

    pub fn to_record(&self) -> Result<Record> {
        Record::new(&shard(RUNS, &self.record.id), &self.record.id, &self.record, &self.digest)
    }
}

/// Hashes a task key, so that it still tells tasks apart but holds none of their words.
pub fn private_task_key(key: String) -> String {
    if hash::is_hash(&key) { key } else { hash::of(&[&key]) }
}

/// How much text has been taken out of a journal file since it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextLost {
    None,
    Some,
    All,
}

/// Tells how much text a journal file has lost, by comparing its content with the hash of the
/// original in its name.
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

/// Returns the subfolder for a run's records or marks. There are two levels of subfolders, so that
/// an append rewrites only small git trees.
fn shard(folder: &str, id: &RunId) -> String {
    format!("{folder}/{}/{}", &id.as_str()[..2], &id.as_str()[2..4])
}

/// Returns the folders of the journal that can hold files about a run.
pub fn folders(id: &RunId) -> [String; 3] {
    [shard(RUNS, id), shard(MARKS, id), TOMBSTONES.to_owned()]
}

/// Returns the id of the run that the journal file at `path` is about, if it is about a run.
pub fn run_of(path: &str) -> Option<RunId> {
    let (folder, name) = path.rsplit_once('/')?;
    let id = name.split('.').next()?.parse().ok()?;
    folders(&id).iter().any(|known| known == folder).then_some(id)
}
