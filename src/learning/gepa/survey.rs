//! What the runs call for and nobody has seen to, for a watcher. Looking writes nothing.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::desk::{Desk, Filed};
use super::known::INSTRUCTIONS;
use super::material::{self, Sample};
use super::mine::{Draft, Harvest, harvest};
use super::wording::quote;
use crate::base::git::Snapshot;
use crate::base::trace::{RunId, signature};
use crate::base::{Result, hash, text};
use crate::knowledge::memory::{self, Fate, Fates};
use crate::knowledge::skill::{Shelf, Skills, Suggestion};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// The newest runs, in which recurring errors are looked for.
const RECENT_RUNS: usize = 500;
/// Fewer letters than this could be in any text.
const MIN_QUOTE: usize = 12;

/// The outcome of mining, small enough to keep until there are new runs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Survey {
    /// What `gepa run` would write, best first.
    drafts: Vec<Draft>,
    recurring: Vec<Recurring>,
}

/// An error that several tasks met.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recurring {
    /// With what varies masked, and without anything that addresses its reader.
    pub error: String,
    /// The newest of each task, newest first.
    pub meetings: Vec<Meeting>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Meeting {
    pub run: RunId,
    pub started: Option<Timestamp>,
    pub recovered: bool,
}

impl Survey {
    pub fn take(project: &Project, min_tasks: usize) -> Result<Self> {
        let Harvest { drafts, runs, samples, .. } = harvest(project)?;
        let recent = &runs[..runs.len().min(RECENT_RUNS)];
        let recurring = Recurring::of(recent, &samples, min_tasks);
        Ok(Self { drafts, recurring })
    }

    /// A hash of the files that mining depends on, beside the runs and the settings.
    pub fn grounds(project: &Project) -> Result<String> {
        let (desk, mut parts) = (Desk::open(project)?, Vec::new());
        for files in [desk.reviewed_files(), &project.files()?] {
            let shelved =
                Shelf::ALL.iter().map(|it| it.paths(files)).collect::<Result<Vec<_>>>()?;
            for path in shelved.concat().into_iter().chain(guides(project, files)?) {
                parts.extend([hash::of(&[&text_of(files, &path)]), path]);
            }
        }
        Ok(hash::of(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// The drafts that nobody has turned down, and the errors of which no suggestion, skill or
    /// note speaks.
    pub fn news(self, project: &Project, now: Timestamp) -> Result<(Vec<Draft>, Vec<Recurring>)> {
        let (Self { mut drafts, mut recurring }, desk) = (self, Desk::open(project)?);
        if !recurring.is_empty() {
            let (shelved, files) = (desk.suggestions(), project.files()?);
            let known =
                shelved.iter().map(|it| &it.1).chain(drafts.iter().map(|it| &it.suggestion));
            let known: Vec<_> = known.collect();
            let notes = memory::notes(project, &files)?;
            let fates = Fates::new(&files, &notes).at(now);
            let in_force = notes.iter().filter(|it| fates.of(it) == Fate::InForce);
            let guides = guides(project, &files)?.into_iter().map(|it| text_of(&files, &it));
            let texts: Vec<_> =
                guides.chain(in_force.map(|it| it.text.clone())).map(|it| letters(&it)).collect();
            recurring.retain(|it| {
                !known.iter().any(|rule| it.is_subject_of(rule))
                    && !texts.iter().any(|text| it.is_quoted_in(text))
            });
        }
        // A survey is kept for a while, so its drafts may predate what is known of bypasses now.
        drafts.retain(|Draft { suggestion, .. }| {
            !desk.is_turned_down(&suggestion.id) && suggestion.bypass().is_none()
        });
        Ok((drafts, recurring))
    }
}

impl Recurring {
    /// The errors that at least `min_tasks` met in these runs, which are newest first.
    pub fn among(project: &Project, runs: &[RunState], min_tasks: usize) -> Vec<Self> {
        Self::of(runs, &material::read(project, runs), min_tasks)
    }

    fn of(runs: &[RunState], samples: &[Sample], min_tasks: usize) -> Vec<Self> {
        let (mut errors, mut counted) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (run, sample) in runs.iter().zip(samples) {
            for trouble in &sample.troubles {
                let error = quote::error(&trouble.signature);
                if letters(&error).len() >= MIN_QUOTE
                    && !error.starts_with("Traceback (")
                    && counted.insert((error.clone(), sample.label.lot))
                {
                    errors.entry(error).or_default().push(Meeting {
                        run: run.record.id.clone(),
                        started: run.record.started,
                        recovered: trouble.calls_to_recover.is_some(),
                    });
                }
            }
        }
        let recurring = errors.into_iter().filter(|(_, meetings)| meetings.len() >= min_tasks);
        recurring.map(|(error, meetings)| Self { error, meetings }).collect()
    }

    pub fn is_subject_of(&self, rule: &Suggestion) -> bool {
        let mut errors = rule.evidence.iter().flat_map(|it| it.errors());
        errors
            .any(|it| quote::fits(it, &self.error) || quote::fits(&self.error, &signature::of(it)))
    }

    /// People leave out an error's prefix, and have a name where it has a mask.
    fn is_quoted_in(&self, text: &str) -> bool {
        let parts = self.error.split([':', '…']).map(letters);
        let longest = parts.max_by_key(String::len).filter(|it| it.len() >= MIN_QUOTE);
        text.contains(&longest.unwrap_or_else(|| letters(&self.error)))
    }
}

impl Filed {
    /// The same suggestion, to be proposed later.
    pub fn to_draft(&self) -> Draft {
        Draft { suggestion: self.suggestion.clone(), explanation: self.explanation() }
    }
}

/// The paths of what agents read before they work.
fn guides(project: &Project, files: &Snapshot<'_>) -> Result<Vec<String>> {
    let skills = Skills::find(files, &project.config)?.paths;
    Ok(skills.into_iter().chain(INSTRUCTIONS.map(str::to_owned)).collect())
}

/// A file that cannot be read says nothing.
fn text_of(files: &Snapshot<'_>, path: &str) -> String {
    String::from_utf8_lossy(&files.read(path).ok().flatten().unwrap_or_default()).into_owned()
}

/// So that case, quotes and wrapping make no difference.
fn letters(words: &str) -> String {
    text::visible(words)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
