//! Finds, for the watcher, the lessons and recurring errors that nobody has dealt with. It writes
//! no suggestion.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::known::INSTRUCTIONS;
use super::material::Sample;
use super::mine::{MiningResult, mine};
use super::suggestions::{SuggestionFile, Suggestions};
use super::topic_drafts::Effort;
use super::wording::quote;
use crate::base::git::Snapshot;
use crate::base::trace::{RunId, signature};
use crate::base::{Result, hash, text};
use crate::knowledge::memory::{self, NoteStatus, NoteStatuses};
use crate::knowledge::skill::{Skills, Suggestion, SuggestionState};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// How many of the newest runs are searched for recurring errors.
const RECENT_RUNS: usize = 500;
/// How many bytes of letters and digits an error's text needs to be reported as recurring, or to be
/// looked for in skills and notes. A shorter text could occur anywhere.
const MIN_QUOTE: usize = 12;

/// The result of mining, small enough for the watcher to cache until there are new runs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Survey {
    /// The suggestions that `gepa run` would write, best first.
    drafts: Vec<Draft>,
    recurring: Vec<Recurring>,
}

/// An error that several tasks ran into.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recurring {
    /// The error's text, with its varying parts masked, and without any words that address its
    /// reader.
    pub error: String,
    /// The newest occurrence of the error in each task, newest first.
    #[serde(rename = "meetings")]
    pub occurrences: Vec<Occurrence>,
}

/// One run in which a recurring error happened.
#[derive(Debug, Serialize, Deserialize)]
pub struct Occurrence {
    pub run: RunId,
    pub started: Option<Timestamp>,
    pub recovered: bool,
}

impl Survey {
    pub fn take(project: &Project, min_tasks: usize) -> Result<Self> {
        let MiningResult { drafts, runs, samples, .. } =
            mine(project, &Suggestions::open(project)?, Effort::default())?;
        let recent = &runs[..runs.len().min(RECENT_RUNS)];
        let recurring = Recurring::of(recent, &samples, min_tasks);
        Ok(Self { drafts, recurring })
    }

    /// Hashes the files that mining depends on beside the runs and the settings, so that the
    /// watcher can tell when its cached result of mining is out of date.
    pub fn input_hash(project: &Project) -> Result<String> {
        let suggestions = Suggestions::open(project)?;
        let mut parts = Vec::new();
        for files in [suggestions.reviewed_files(), &project.files()?] {
            let on_file = SuggestionState::ALL
                .iter()
                .map(|it| it.paths(files))
                .collect::<Result<Vec<_>>>()?;
            for path in on_file.concat().into_iter().chain(instruction_paths(project, files)?) {
                parts.extend([hash::of(&[&text_of(files, &path)]), path]);
            }
        }
        Ok(hash::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// Returns the mined suggestions that nobody has rejected, and the recurring errors that no
    /// suggestion, skill or note mentions.
    pub fn unhandled(
        self,
        project: &Project,
        now: Timestamp,
    ) -> Result<(Vec<Draft>, Vec<Recurring>)> {
        let Self { mut drafts, mut recurring } = self;
        let suggestions = Suggestions::open(project)?;
        if !recurring.is_empty() {
            let on_file = suggestions.list();
            let files = project.files()?;
            let known =
                on_file.iter().map(|(_, rule)| rule).chain(drafts.iter().map(|it| &it.suggestion));
            let known: Vec<_> = known.collect();
            let notes = memory::notes(project, &files)?;
            let statuses = NoteStatuses::new(&files, &notes).at(now);
            let in_force = notes.iter().filter(|it| statuses.of(it) == NoteStatus::InForce);
            let instructions =
                instruction_paths(project, &files)?.into_iter().map(|it| text_of(&files, &it));
            let texts: Vec<_> = instructions
                .chain(in_force.map(|it| it.text.clone()))
                .map(|it| text::letters(&it))
                .collect();
            recurring.retain(|it| {
                !known.iter().any(|rule| it.is_subject_of(rule))
                    && !texts.iter().any(|text| it.is_quoted_in(text))
            });
        }
        // A survey is cached, so its drafts may be older than today's checks for bypasses.
        drafts.retain(|Draft { suggestion, .. }| {
            !suggestions.is_rejected(&suggestion.id) && suggestion.bypass().is_none()
        });
        Ok((drafts, recurring))
    }
}

impl Recurring {
    /// Finds the errors that at least `min_tasks` tasks ran into. The runs must be given newest
    /// first.
    fn of(runs: &[RunState], samples: &[Sample], min_tasks: usize) -> Vec<Self> {
        let (mut errors, mut counted) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (run, sample) in runs.iter().zip(samples) {
            for failure in &sample.errors {
                let error = quote::error(&failure.signature);
                if text::letters(&error).len() >= MIN_QUOTE
                    && !error.starts_with("Traceback (")
                    && counted.insert((error.clone(), sample.label.task_hash))
                {
                    errors.entry(error).or_default().push(Occurrence {
                        run: run.record.id.clone(),
                        started: run.record.started,
                        recovered: failure.calls_to_recover.is_some(),
                    });
                }
            }
        }
        let recurring =
            errors.into_iter().filter(|(_, occurrences)| occurrences.len() >= min_tasks);
        recurring.map(|(error, occurrences)| Self { error, occurrences }).collect()
    }

    fn is_subject_of(&self, rule: &Suggestion) -> bool {
        rule.errors()
            .any(|it| quote::fits(it, &self.error) || quote::fits(&self.error, &signature::of(it)))
    }

    /// Tells whether a text quotes the error. Only the error's longest part is looked for, because
    /// people leave out its prefix, and write a name where the error is masked.
    fn is_quoted_in(&self, text: &str) -> bool {
        let parts = self.error.split([':', '…']).map(text::letters);
        let longest = parts.max_by_key(String::len).filter(|it| it.len() >= MIN_QUOTE);
        text.contains(&longest.unwrap_or_else(|| text::letters(&self.error)))
    }
}

impl SuggestionFile {
    /// Copies a suggestion into a draft, so that it can be proposed later.
    pub fn to_draft(&self) -> Draft {
        Draft { suggestion: self.suggestion.clone(), explanation: self.explanation() }
    }
}

/// Lists the skills and instruction files that agents read before they work.
fn instruction_paths(project: &Project, files: &Snapshot<'_>) -> Result<Vec<String>> {
    let skills = Skills::find(files, &project.config)?.paths;
    Ok(skills.into_iter().chain(INSTRUCTIONS.map(str::to_owned)).collect())
}

/// Returns a file's text, or an empty string if the file cannot be read.
fn text_of(files: &Snapshot<'_>, path: &str) -> String {
    text::decode(&files.read(path).ok().flatten().unwrap_or_default()).into_owned()
}
