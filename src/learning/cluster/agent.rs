//! Describes one agent: the stage that its file records, beside the stage that its runs support.

use serde::Serialize;
use serde_json::json;

use super::thresholds::Measure;
use super::{Qualification, Requirement};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::stats;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::knowledge::memory::{AgentFile, Evidence, Override, Stage};
use crate::store::cache::Tally;
use crate::store::project::Project;
use crate::store::review::Edit;

/// An agent with its recorded stage, its run counts and its progress towards the next stage.
#[derive(Debug, Serialize)]
pub struct Agent {
    pub id: AgentId,
    /// The stage that the agent's file records.
    pub stage: Stage,
    /// The highest stage that the agent's runs in the journal support.
    pub earned: Stage,
    #[serde(flatten)]
    pub tally: Tally,
    pub rate: Option<f64>,
    pub unverified: u64,
    /// How many adopted suggestions list the agent.
    pub adopted: u64,
    /// Whether the agent has earned a higher stage than its file records, and no person has decided
    /// against the promotion.
    pub due: bool,
    /// The first stage above both the agent's recorded stage and its earned stage. It is `None` if
    /// there is no higher stage, and for `main` and retired agents.
    pub next: Option<Stage>,
    /// The requirements of the agent's next stage, each with how much of it is met.
    pub progress: Vec<Requirement>,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    #[serde(skip)]
    pub(super) qualification: Qualification,
    #[serde(skip)]
    pub(super) peak: Option<Stage>,
}

/// How an agent falls short of the stage that it holds.
pub struct Shortfall {
    /// The requirements of its recorded stage that the agent does not meet, such as "2/10
    /// successes".
    pub lacking: String,
    /// Whether the agent misses its stage only by its success rate, and the rate that the stage
    /// requires lies within the 95% interval of the agent's own.
    pub could_be_luck: bool,
}

impl Agent {
    /// Returns how many runs count towards the success rate that the agent's stage is judged by.
    pub fn rated_runs(&self) -> u64 {
        self.qualification.tally.decided()
    }

    pub(super) fn new(
        project: &Project,
        files: &Snapshot<'_>,
        id: &AgentId,
        tally: Tally,
        adopted: u64,
    ) -> Result<Self> {
        let AgentFile { stage, peak, evidence, overridden, .. } = AgentFile::read(files, id)?;
        let qualification = Qualification::new(tally, adopted, project.config.thresholds(id));
        let earned = if id.is_main() { Stage::Transient } else { qualification.earned() };
        let is_held_down = overridden.is_some() && peak > Some(stage);
        let can_rise = !id.is_main() && stage != Stage::Retired;
        let next = Stage::EARNED.into_iter().find(|&next| can_rise && next > stage.max(earned));
        Ok(Self {
            id: id.clone(),
            stage,
            earned,
            tally,
            rate: tally.rate(),
            unverified: tally.unverified(),
            adopted,
            due: can_rise && earned > stage && !is_held_down,
            next,
            progress: next.map(|next| qualification.requirements(next)).unwrap_or_default(),
            evidence,
            overridden,
            qualification,
            peak,
        })
    }

    /// Says how the agent falls short of its recorded stage. Returns `None` if its runs or a
    /// person's decision support that stage.
    pub fn shortfall(&self) -> Option<Shortfall> {
        let is_decided = self.overridden.as_ref().is_some_and(|it| it.covers(self.stage));
        let requirements = self.qualification.requirements(self.stage);
        let is_near = |it: &Requirement| {
            let trials = self.qualification.tally.decided() as usize;
            it.measure == Measure::Rate && stats::wilson_interval(it.has, trials).high >= it.needs
        };
        (self.stage > self.earned && !is_decided).then(|| Shortfall {
            lacking: Requirement::unmet(&requirements),
            could_be_luck: requirements.iter().all(|it| it.is_met() || is_near(it)),
        })
    }

    /// Returns the edit that creates the agent's file, if it has none yet.
    pub(super) fn create_file_edit(&self) -> Result<Edit> {
        let text = Document::render(&json!({"id": self.id, "stage": self.stage}), "")?;
        Ok(Edit::Create { path: AgentFile::path(&self.id), text })
    }

    /// Builds the error for an agent that lacks the stage which a `privilege` needs. The error says
    /// how far from that stage the agent is.
    pub(super) fn refuse_below_stage(&self, needed: Stage, privilege: &str) -> Error {
        let id = &self.id;
        let name = self.id.quoted();
        let (situation, hint) = match self.stage {
            _ if id.is_main() => ("is never promoted".into(), "name a sub-agent".into()),
            Stage::Retired => (
                "is retired".into(),
                format!("`penta cluster promote {name} --force --reason WHY` brings it back"),
            ),
            stage if self.earned >= needed => (
                format!("is {stage}, though it has earned {}", self.earned),
                format!("run `penta cluster promote {name}` and accept that branch"),
            ),
            stage => (
                format!("is {stage}, with {}", self.qualification.shortfall(needed)),
                "`penta cluster list` follows its progress".into(),
            ),
        };
        Error::refusal(format!("an agent {privilege} once it is {needed}, and {id} {situation}"))
            .hint(hint)
    }
}
