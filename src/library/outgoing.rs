//! The text that a push would take off this machine.

use serde::Serialize;

use crate::git::Remote;
use crate::journal::{self, CHUNK, Journal, RunRecord, Stored};
use crate::kit::{Result, text};
use crate::project::Project;
use crate::trace::{AgentId, RunId, Step, texts};

/// Records that are shown in full.
const PREVIEWED: usize = 5;

#[derive(Debug, Serialize)]
pub struct Outgoing {
    pub url: String,
    /// Every revision of a run is sent, and so is a run that is forgotten and not purged.
    pub records: usize,
    /// Runs with a record that holds text which today's settings would have kept out.
    pub against_settings: Vec<RunId>,
    /// Those runs' records, if there are any; else the first few.
    pub samples: Vec<Sample>,
}

#[derive(Debug, Serialize)]
pub struct Sample {
    pub id: RunId,
    pub agent: AgentId,
    pub task: Option<String>,
    pub digest: Vec<Step>,
}

impl Outgoing {
    pub fn of(
        project: &Project,
        remote: &Remote,
        ours: &Journal<'_>,
        theirs: &Journal<'_>,
    ) -> Result<Self> {
        let url = text::line(&project.redactor().text(&remote.urls.join(" and ")), 300);
        let mut outgoing =
            Self { url, records: 0, against_settings: Vec::new(), samples: Vec::new() };
        for ids in ours.runs_not_in(theirs)?.chunks(CHUNK) {
            for (ours, sent) in ours.histories(ids)?.into_iter().zip(theirs.histories(ids)?) {
                let is_new = |it: &Stored<_>| sent.revisions.iter().all(|old| old.hash != it.hash);
                ours.revisions.into_iter().filter(is_new).for_each(|it| outgoing.add(project, it));
            }
        }
        outgoing.against_settings.dedup();
        Ok(outgoing)
    }

    fn add(&mut self, project: &Project, revision: Stored<RunRecord>) {
        let (record, repo) = (&revision.data, &project.repo);
        let digest = || {
            project.or_warn(journal::digest(repo, &record.id, revision.blob)).unwrap_or_default()
        };
        self.records += 1;
        let is_against = is_against_settings(project, record, digest);
        if is_against && self.against_settings.is_empty() {
            self.samples.clear();
        }
        self.against_settings.extend(is_against.then(|| record.id.clone()));
        if self.samples.len() < PREVIEWED && (is_against || self.against_settings.is_empty()) {
            self.samples.push(Sample {
                id: record.id.clone(),
                agent: record.agent.clone(),
                task: record.task.clone(),
                digest: digest(),
            });
        }
    }
}

/// Settings apply on import, so a record can be from before they changed, or from a checkout
/// that had others.
fn is_against_settings(
    project: &Project,
    record: &RunRecord,
    digest: impl Fn() -> Vec<Step>,
) -> bool {
    let (library, patterns) = (&project.config.library, &project.config.redact.patterns);
    let has_prompt = record.conversation && record.task.is_some();
    let matches =
        |text: &String| project.redactor().secrets(text).iter().any(|it| it.kind == "custom");
    (!library.journal_text && !record.text_withheld)
        || (!library.share_prompts && has_prompt)
        || (!patterns.is_empty() && record.task.iter().chain(&texts(digest())).any(matches))
}
