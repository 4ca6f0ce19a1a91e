//! One agent: what its file says, beside what the journal does.

use serde::Serialize;
use serde_json::json;

use super::thresholds::Measure;
use super::{Merit, Requirement};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::stats;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::knowledge::memory::{AgentFile, Evidence, Override, Stage};
use crate::store::cache::Tally;
use crate::store::project::Project;
use crate::store::review::Edit;

#[derive(Debug, Serialize)]
pub struct Agent {
    pub id: AgentId,
    /// What the agent's file says.
    pub stage: Stage,
    /// What the journal supports.
    pub earned: Stage,
    #[serde(flatten)]
    pub tally: Tally,
    pub rate: Option<f64>,
    pub unverified: u64,
    pub adopted: u64,
    /// It has earned more than its file says, and no person has decided against that.
    pub due: bool,
    /// The stage after both `stage` and `earned`, and how near it is.
    pub next: Option<Stage>,
    pub progress: Vec<Requirement>,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    #[serde(skip)]
    pub(super) merit: Merit,
    #[serde(skip)]
    pub(super) peak: Option<Stage>,
}

/// How an agent falls short of the stage that it holds.
pub struct Slip {
    pub lacking: String,
    /// Only its rate is short, and the threshold is within that rate's 95% interval.
    pub could_be_luck: bool,
}

impl Agent {
    pub(super) fn new(
        project: &Project,
        files: &Snapshot<'_>,
        id: &AgentId,
        tally: Tally,
        adopted: u64,
    ) -> Result<Self> {
        let AgentFile { stage, peak, evidence, overridden, .. } = AgentFile::read(files, id)?;
        let merit = Merit::new(tally, adopted, project.config.thresholds(id));
        let earned = if id.is_main() { Stage::Transient } else { merit.earned() };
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
            progress: next.map(|next| merit.requirements(next)).unwrap_or_default(),
            evidence,
            overridden,
            merit,
            peak,
        })
    }

    /// `None` if its runs or a person's decision support its stage.
    pub fn slip(&self) -> Option<Slip> {
        let is_decided = self.overridden.as_ref().is_some_and(|it| it.covers(self.stage));
        let requirements = self.merit.requirements(self.stage);
        let is_near = |it: &Requirement| {
            let trials = self.merit.tally.decided() as usize;
            it.measure == Measure::Rate && stats::interval(it.has, trials).high >= it.needs
        };
        (self.stage > self.earned && !is_decided).then(|| Slip {
            lacking: Requirement::unmet(&requirements),
            could_be_luck: requirements.iter().all(|it| it.is_met() || is_near(it)),
        })
    }

    /// The edit that gives it a file, if it has none yet.
    pub(super) fn start_file(&self) -> Result<Edit> {
        let text = Document::render(&json!({"id": self.id, "stage": self.stage}), "")?;
        Ok(Edit::Create { path: AgentFile::path(&self.id), text })
    }

    /// The refusal of a `privilege` that comes with a stage, saying how far off that is.
    pub(super) fn not_yet(&self, needed: Stage, privilege: &str) -> Error {
        let (id, name) = (&self.id, self.id.quoted());
        let (standing, hint) = match self.stage {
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
                format!("is {stage}, with {}", self.merit.shortfall(needed)),
                "`penta cluster list` follows its progress".into(),
            ),
        };
        Error::refusal(format!("an agent {privilege} once it is {needed}, and {id} {standing}"))
            .hint(hint)
    }
}
