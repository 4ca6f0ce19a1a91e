//! Selects the runs to learn from, and reduces each to a [`Sample`]. This is mining's first stage.
//!
//! `vocabulary` helps to tell which command each tool call ran. `episode` finds the errors and what
//! followed them. `usage` records the commands that were not run in
//! response to an error.

mod episode;
mod usage;
mod vocabulary;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use episode::{Episode, SeenError};
pub use usage::{FILE_EDIT, Use};

use crate::base::trace::{AgentId, Outcome, OutcomeSource, Reply, RunId, Step, calls, signature};
use crate::base::{Result, hash};
use crate::store::cache::{Cache, Filter};
use crate::store::journal::{self, RunRecord, RunState};
use crate::store::project::Project;
use vocabulary::Vocabulary;

/// How many runs have their steps loaded at once while mining reads the archive.
const CHUNK: usize = 1024;

/// Counts of the archive's runs, by whether they can be mined.
#[derive(Debug, Default, Serialize)]
pub struct Selection {
    pub runs: usize,
    /// The number of tenants' runs, which are not mined into shared skills unless the settings
    /// allow it.
    pub tenant_runs: usize,
    /// The number of runs whose records hold no text to mine.
    pub runs_without_text: usize,
    /// The number of runs that can be mined, by kind of task.
    pub kinds: BTreeMap<String, usize>,
}

/// Identifies the run in which something was seen, with that run's agent and task.
#[derive(Debug)]
pub struct Label {
    pub id: RunId,
    pub agent: AgentId,
    pub kind: String,
    /// A hash of the run's task. It identifies the task, and decides which tasks are held out, in
    /// the same way in every clone.
    pub task_hash: u64,
}

/// The facts about one run that mining needs.
pub struct Sample {
    pub label: Arc<Label>,
    /// Whether the run succeeded. It is `None` if the outcome is unknown, is not trusted, or was
    /// only inferred from the same calls that mining would explain it by.
    pub success: Option<bool>,
    pub calls: u32,
    pub tokens: Option<u64>,
    pub duration_ms: Option<u64>,
    pub uses: Vec<Use>,
    pub episodes: Vec<Episode>,
    pub errors: Vec<SeenError>,
}

/// Lists the runs that may be mined, newest first, with counts of those that were left out.
pub fn select(project: &Project) -> Result<(Selection, Vec<RunState>)> {
    let (selection, runs, _) =
        split_minable(project, Cache::open(project)?.runs(&Filter::default())?);
    Ok((selection, runs))
}

/// Splits runs into those that may be mined and the others, and counts them.
pub fn split_minable(
    project: &Project,
    runs: Vec<RunState>,
) -> (Selection, Vec<RunState>, Vec<RunState>) {
    let mut selection = Selection { runs: runs.len(), ..Selection::default() };
    let (minable, others) = runs.into_iter().partition(|RunState { record, .. }| {
        if record.user.is_some() && !project.config.gepa.mine_tenants {
            selection.tenant_runs += 1;
            false
        } else if record.text_withheld {
            selection.runs_without_text += 1;
            false
        } else {
            *selection.kinds.entry(record.kind.clone()).or_default() += 1;
            true
        }
    });
    (selection, minable, others)
}

/// Reads from each run's record the facts that mining needs, as one [`Sample`] for each run, in
/// order. A record that cannot be read gives a warning, and a sample without calls.
pub fn read(project: &Project, runs: &[RunState]) -> Vec<Sample> {
    let steps_of = |runs: &mut dyn Iterator<Item = &RunState>| -> Vec<Vec<Step>> {
        // Git's objects are read on one thread.
        let blobs: Vec<_> = runs.map(|run| (&run.record.id, project.repo.blob(run.blob))).collect();
        let parsed: Vec<_> =
            blobs.into_par_iter().map(|(id, blob)| journal::digest_in(id, blob?)).collect();
        parsed.into_iter().map(|steps| project.or_warn(steps).unwrap_or_default()).collect()
    };
    // The vocabulary is learned from at most one chunk of runs, spread evenly over all of them.
    let spread = &mut runs.iter().step_by(runs.len().div_ceil(CHUNK).max(1));
    let spread = steps_of(spread);
    let vocabulary = Vocabulary::learn(spread.iter().flat_map(|steps| calls(steps)));
    let mut of_all_runs = (runs.len() <= CHUNK).then_some(spread);
    let mut samples = Vec::with_capacity(runs.len());
    for runs in runs.chunks(CHUNK) {
        // An inferred outcome comes from the very calls that are compared. If it counted, a habit of
        // running fewer tests would seem to help.
        let outcome_counts = |run: &RunState| {
            let is_trusted = !run.record.is_unverified()
                || project.config.thresholds(&run.record.agent).count_unverified;
            is_trusted && run.record.outcome_source != OutcomeSource::Inferred
        };
        let parts: Vec<_> = runs
            .iter()
            .zip(of_all_runs.take().unwrap_or_else(|| steps_of(&mut runs.iter())))
            .map(|(run, steps)| (run, outcome_counts(run), steps))
            .collect();
        let sample = |(run, outcome_counts, steps): (&RunState, bool, Vec<Step>)| {
            Sample::new(&run.record, outcome_counts, &steps, &vocabulary)
        };
        samples.par_extend(parts.into_par_iter().map(sample));
    }
    samples
}

impl Sample {
    fn new(run: &RunRecord, outcome_counts: bool, steps: &[Step], vocabulary: &Vocabulary) -> Self {
        let label = Arc::new(Label {
            id: run.id.clone(),
            agent: run.agent.clone(),
            kind: run.kind.clone(),
            task_hash: u64::from_str_radix(&hash::of(&[&run.task_key]), 16).unwrap_or_default(),
        });
        let is_known = outcome_counts && run.outcome != Outcome::Unknown;
        let mut sample = Self {
            label,
            success: is_known.then_some(run.outcome == Outcome::Success),
            calls: run.tool_calls,
            tokens: run.tokens,
            duration_ms: run.duration_ms,
            uses: Vec::new(),
            episodes: Vec::new(),
            errors: Vec::new(),
        };
        // The steps are split at cuts and prompts. Calls on either side of a cut are not
        // neighbours, and a person who sent a prompt may also have changed anything.
        let is_break = |step: &Step| matches!(step, Step::Cut { .. } | Step::Prompt { .. });
        for part in steps.split(is_break) {
            let mut calls = calls(part);
            // Not every transcript format marks refused calls, so they are also known by their
            // text.
            for call in &mut calls {
                if matches!(call.reply, Reply::Error(output) if signature::is_refusal(output)) {
                    call.reply = Reply::Stopped;
                }
            }
            let actions: Vec<_> = calls.iter().map(|call| vocabulary.action(call)).collect();
            let responding = episode::find(&calls, &actions, &mut sample);
            usage::add(&calls, &actions, &responding, &mut sample.uses);
        }
        sample.episodes.shrink_to_fit();
        sample
    }
}
