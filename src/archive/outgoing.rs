//! Previews the text that a push of the journal would send off this machine.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::git::{Oid, Remote};
use crate::base::trace::{AgentId, RunId, Step};
use crate::base::{Result, text};
use crate::store::journal::{self, Contents, Journal, LogId, LogKind, Mark, RunRecord};
use crate::store::project::Project;

/// How many records of each kind a preview shows in full.
const PREVIEWED: usize = 5;

/// A preview of the journal records that a push would send, shown when the user is asked to agree.
#[derive(Debug, Serialize)]
pub struct Outgoing {
    pub url: String,
    /// The number of run records that would be sent. Every revision of a run is a record.
    pub records: usize,
    pub tasks: usize,
    pub gates: usize,
    pub findings: usize,
    pub marks: usize,
    /// The first few run records that would be sent.
    pub samples: Vec<Sample>,
    /// The first few tasks, gates and findings whose text would be sent.
    pub step_samples: Vec<StepSample>,
    pub mark_samples: Vec<Mark>,
}

#[derive(Debug, Serialize)]
pub struct Sample {
    pub id: RunId,
    pub agent: AgentId,
    pub task: Option<String>,
    pub digest: Vec<Step>,
}

#[derive(Debug, Serialize)]
pub struct StepSample {
    #[serde(flatten)]
    pub log: LogId,
    pub texts: Vec<String>,
}

impl Outgoing {
    pub fn of(
        project: &Project,
        remote: &Remote,
        ours: &Journal<'_>,
        theirs: &Journal<'_>,
    ) -> Result<Self> {
        let Contents { revisions, marks, steps } = Contents::of(ours.files_not_in(theirs)?);
        let count = |kind| steps.keys().filter(|log| log.kind == kind).count();
        let sample = |(id, blob): &(RunId, Oid)| {
            let RunRecord { agent, task, .. } = ours.file(*blob)?.data()?;
            let digest = journal::digest(&project.repo, id, *blob)?;
            Ok(Sample { id: id.clone(), agent, task, digest })
        };
        let mark = |blob: &Oid| project.or_warn(ours.file(*blob).and_then(|file| file.data()));
        Ok(Self {
            url: text::line(&project.redactor().text(&remote.urls.join(" and ")), 300),
            records: revisions.len(),
            tasks: count(LogKind::Tasks),
            gates: count(LogKind::Gates),
            findings: count(LogKind::Findings),
            marks: marks.len(),
            samples: revisions.iter().take(PREVIEWED).map(sample).collect::<Result<_>>()?,
            step_samples: step_samples(ours, &steps)?,
            mark_samples: marks.iter().take(PREVIEWED).filter_map(mark).collect(),
        })
    }
}

fn step_samples(
    journal: &Journal<'_>,
    steps: &BTreeMap<LogId, Vec<Oid>>,
) -> Result<Vec<StepSample>> {
    let mut samples = Vec::new();
    for kind in LogKind::ALL {
        let enough = samples.len() + PREVIEWED;
        for (log, blobs) in steps.iter().filter(|(log, _)| log.kind == kind) {
            let mut texts: Vec<String> = Vec::new();
            for text in journal.texts_of_steps(blobs)? {
                // Show each text once: a task's title is the start of its text, and a finding's
                // title contains its subject.
                texts.retain(|earlier| !text.contains(earlier));
                if texts.iter().all(|earlier| !earlier.contains(&text)) {
                    texts.push(text);
                }
            }
            if !texts.is_empty() {
                samples.push(StepSample { log: log.clone(), texts });
            }
            if samples.len() == enough {
                break;
            }
        }
    }
    Ok(samples)
}
