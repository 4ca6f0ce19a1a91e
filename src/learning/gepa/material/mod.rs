//! The first stage: which runs to learn from, and the little that is kept of each.

mod bypass;
mod episode;
mod response;
mod usage;
mod vocabulary;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use episode::{Episode, Trouble};
pub use response::{Callee, Response};
pub use usage::{FILE_EDIT, Use};

use crate::base::trace::{AgentId, Outcome, OutcomeSource, Reply, RunId, Step, calls, signature};
use crate::base::{Result, hash};
use crate::store::cache::{Cache, Filter};
use crate::store::journal::{self, RunRecord, RunState};
use crate::store::project::Project;
use vocabulary::Vocabulary;

/// Runs whose steps are in memory at once.
const CHUNK: usize = 1024;

/// What became of the archive's runs.
#[derive(Debug, Default, Serialize)]
pub struct Selection {
    pub runs: usize,
    /// Runs of tenants, which are not mined into shared skills unless the settings allow it.
    pub tenant_runs: usize,
    /// Runs whose records hold no text to mine.
    pub runs_without_text: usize,
    /// The rest, by kind of task.
    pub kinds: BTreeMap<String, usize>,
}

/// Which run something was seen in.
#[derive(Debug)]
pub struct Label {
    pub id: RunId,
    pub agent: AgentId,
    pub kind: String,

    /// Stands for the task. It is a hash, by which some tasks are held out, alike in every clone.
    pub lot: u64,
}

pub struct Sample {
    pub label: Arc<Label>,
    /// `None` if unknown, or only inferred from the very calls that it would be explained by.
    pub success: Option<bool>,
    pub calls: u32,
    pub tokens: Option<u64>,
    pub duration_ms: Option<u64>,
    pub uses: Vec<Use>,
    pub episodes: Vec<Episode>,
    pub troubles: Vec<Trouble>,
}

/// The runs that may be mined, newest first.
pub fn select(project: &Project) -> Result<(Selection, Vec<RunState>)> {
    let mut runs = Cache::open(project)?.runs(&Filter::default())?;
    let mut selection = Selection { runs: runs.len(), ..Selection::default() };
    runs.retain(|run| {
        let (counter, is_kept) = match &run.record {
            it if it.user.is_some() && !project.config.gepa.mine_tenants => {
                (&mut selection.tenant_runs, false)
            }
            it if it.text_withheld => (&mut selection.runs_without_text, false),
            it => (selection.kinds.entry(it.kind.clone()).or_default(), true),
        };
        *counter += 1;
        is_kept
    });
    Ok((selection, runs))
}

/// One sample for each run, in order. A record that cannot be read is a warning, and has no calls.
pub fn read(project: &Project, runs: &[RunState]) -> Vec<Sample> {
    let steps_of = |runs: &mut dyn Iterator<Item = &RunState>| -> Vec<Vec<Step>> {
        // Git's objects are read on one thread.
        let blobs: Vec<_> = runs.map(|run| (&run.record.id, project.repo.blob(run.blob))).collect();
        let parsed: Vec<_> =
            blobs.into_par_iter().map(|(id, blob)| journal::digest_in(id, blob?)).collect();
        parsed.into_iter().map(|steps| project.or_warn(steps).unwrap_or_default()).collect()
    };
    let spread = &mut runs.iter().step_by(runs.len().div_ceil(CHUNK).max(1));
    let vocabulary = Vocabulary::learn(steps_of(spread).iter().flat_map(|steps| calls(steps)));
    let mut samples = Vec::with_capacity(runs.len());
    for runs in runs.chunks(CHUNK) {
        let counts = |run: &RunState| {
            let is_trusted = !run.record.is_unverified()
                || project.config.thresholds(&run.record.agent).count_unverified;
            is_trusted && run.record.outcome_source != OutcomeSource::Inferred
        };
        let parts: Vec<_> = runs
            .iter()
            .zip(steps_of(&mut runs.iter()))
            .map(|(run, steps)| (run, counts(run), steps))
            .collect();
        let sample = |(run, counts, steps): (&RunState, bool, Vec<Step>)| {
            Sample::new(&run.record, counts, &steps, &vocabulary)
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

            lot: u64::from_str_radix(&hash::of(&[&run.task_key]), 16).unwrap_or_default(),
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
            troubles: Vec::new(),
        };
        // Calls on either side of a cut are not neighbours, and after a person has spoken, there
        // is no telling what they changed.
        let is_break = |step: &Step| matches!(step, Step::Cut { .. } | Step::Prompt { .. });
        for part in steps.split(is_break) {
            let mut calls = calls(part);
            // Not every source marks its refusals.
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
