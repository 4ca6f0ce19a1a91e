//! Proposes promoting, demoting or retiring an agent. Stages are read from the default branch,
//! since that is what the proposal changes.

use serde::Serialize;
use serde_json::json;

use super::thresholds::{Measure, Qualification, Requirement};
use super::{Agent, Profile, pick, read_agents};
use crate::base::document::to_fields;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{AgentFile, Evidence, Override, Stage};
use crate::store::cache::Cache;
use crate::store::config::{self, Module};
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, Change, Edit, Edits, Key, Proposal, Proposed};

/// A proposed change of an agent's stage, with its review branch.
#[derive(Debug, Serialize)]
pub struct StageChange {
    pub agent: AgentId,
    pub from: Stage,
    pub to: Stage,
    pub evidence: Option<Evidence>,
    #[serde(rename = "override")]
    pub overridden: Option<Override>,
    #[serde(flatten)]
    pub proposed: Proposed,
}

/// What came of proposing the promotions that are due.
#[derive(Default)]
pub struct DuePromotions {
    pub changes: Vec<StageChange>,
    /// The errors for agents whose files cannot be read, and who may or may not be due for
    /// promotion.
    pub unreadable: Vec<Error>,
    /// Why promotions that are due could not be proposed.
    pub failed: Vec<Error>,
}

/// Puts changes of agents' stages on review branches.
pub struct Proposer<'p> {
    project: &'p Project,
    base: Base,
    cache: Cache<'p>,
}

impl<'p> Proposer<'p> {
    pub fn new(project: &'p Project) -> Result<Self> {
        Ok(Self { project, base: Base::find(project)?, cache: Cache::open(project)? })
    }

    /// Proposes promoting an agent to the highest stage that it has earned.
    pub fn promote(&self, name: &str) -> Result<StageChange> {
        let agent = self.sub_agent(name)?;
        let id = &agent.id;
        let stage = agent.stage;
        let force = format!("`penta cluster promote {} --force --reason WHY`", id.quoted());
        match agent.next {
            _ if agent.earned > stage && stage != Stage::Retired => {
                self.propose(&agent, agent.earned, None)
            }
            Some(next) => Err(Error::refusal(format!(
                "{id} is {stage} and has not earned {next}: {}",
                agent.qualification.shortfall(next)
            ))
            .hint(format!("import more runs, or decide it yourself with {force}"))),
            None if stage == Stage::Retired => {
                Err(Error::refusal(format!("{id} is retired"))
                    .hint(format!("{force} brings it back")))
            }
            None => Err(Error::refusal(format!("{id} is {stage}, which is the highest stage"))),
        }
    }

    /// Proposes every promotion that is due, except where a person's own decision awaits review.
    /// What goes wrong for one agent stops no other.
    pub fn promote_due(&self) -> Result<DuePromotions> {
        self.propose_due(|_| true)
    }

    /// Proposes the promotions that are due for the agents that `chosen` accepts. A proposal that
    /// fails is only a warning, unless no other proposal was made.
    pub fn promote_due_of(&self, chosen: impl Fn(&AgentId) -> bool) -> Result<Vec<StageChange>> {
        let DuePromotions { changes, unreadable, mut failed } = self.propose_due(chosen)?;
        let error = failed.pop_if(|_| changes.is_empty());
        unreadable.into_iter().chain(failed).for_each(|problem| self.project.warn(problem));
        error.map_or(Ok(changes), Err)
    }

    fn propose_due(&self, chosen: impl Fn(&AgentId) -> bool) -> Result<DuePromotions> {
        let project = self.project;
        let mut due = DuePromotions::default();
        for agent in
            read_agents(project, &self.cache, &self.base.files(&project.repo)?)?.into_values()
        {
            match agent {
                Ok(agent) if agent.due && chosen(&agent.id) => match self.propose_earned(&agent) {
                    Ok(change) => due.changes.extend(change),
                    Err(error) => due.failed.push(error),
                },
                Ok(_) => {}
                Err(error) => due.unreadable.push(error),
            }
        }
        Ok(due)
    }

    /// Proposes demoting an agent to the stage that it earns now, if it has fallen below its stage
    /// and no person's decision awaits review.
    pub fn demote_if_below(&self, id: &AgentId) -> Result<Option<StageChange>> {
        let agent = self.sub_agent(id.as_str())?;
        if agent.shortfall().is_none() {
            return Ok(None);
        }
        self.propose_earned(&agent)
    }

    /// Proposes the stage that an agent earns. If another kind of change to its stage awaits
    /// review, that branch is kept and a warning is given.
    fn propose_earned(&self, agent: &Agent) -> Result<Option<StageChange>> {
        let repo = &self.project.repo;
        if let Some(waiting) = Branch::named(repo, &Key::stage_branch(&agent.id))? {
            let may_replace = match waiting.key(repo, &self.base)?.change() {
                Some(Change::Promote { .. }) => agent.earned > agent.stage,
                other => other == Some(&change(agent, agent.earned, false)),
            };
            if !may_replace {
                let title = waiting.title(repo, &self.base)?;
                let warning =
                    Error::new(format!("{} is due, but \"{title}\" awaits review", agent.id));
                self.project.warn(warning.hint("accept or drop that first"));
                return Ok(None);
            }
        }
        self.propose(agent, agent.earned, None).map(Some)
    }

    /// Proposes a promotion by a person's decision. Without `to`, the agent goes one stage up, or
    /// as far as it has earned if that is higher.
    pub fn force(&self, name: &str, to: Option<Stage>, reason: &str) -> Result<StageChange> {
        let agent = self.sub_agent(name)?;
        let one_up = Stage::ALL.into_iter().filter(|&stage| stage > agent.stage).min();
        match to.or(one_up.map(|next| next.max(agent.earned))) {
            Some(to) if to > agent.stage => self.propose(&agent, to, Some(reason)),
            _ => Err(Error::refusal(format!("{} is {} already", agent.id, agent.stage))
                .hint("`penta cluster demote` lowers a stage")),
        }
    }

    /// Proposes a demotion. Without `to`, the agent goes one stage down, or to the stage that it
    /// earns now if that is lower.
    pub fn demote(
        &self,
        name: &str,
        to: Option<Stage>,
        reason: Option<&str>,
    ) -> Result<StageChange> {
        let agent = self.sub_agent(name)?;
        let one_down = Stage::ALL.into_iter().filter(|&stage| stage < agent.stage).max();
        match to.or(one_down.map(|below| below.min(agent.earned))) {
            Some(to) if to > agent.earned && to < agent.stage && reason.is_none() => {
                let error = Error::refusal(format!(
                    "{} does not earn {to} either: {}",
                    agent.id,
                    agent.qualification.shortfall(to)
                ));
                Err(error.hint("give --reason to hold it there anyway, or leave out --to"))
            }
            Some(to) if to < agent.stage && to != Stage::Retired => {
                self.propose(&agent, to, reason)
            }
            _ => Err(Error::refusal(format!(
                "{} is {}, and cannot be demoted to that",
                agent.id, agent.stage
            ))
            .hint("`penta cluster retire` takes an agent out of use")),
        }
    }

    pub fn retire(&self, name: &str, reason: Option<&str>) -> Result<StageChange> {
        match self.sub_agent(name)? {
            agent if agent.stage == Stage::Retired => {
                Err(Error::refusal(format!("{} is retired already", agent.id)))
            }
            agent => self.propose(&agent, Stage::Retired, reason),
        }
    }

    fn sub_agent(&self, name: &str) -> Result<Agent> {
        let agent = pick(
            read_agents(self.project, &self.cache, &self.base.files(&self.project.repo)?)?,
            name,
        )?;
        if agent.id.is_main() && agent.stage == Stage::Transient {
            return Err(Error::refusal(
                "`main` is the main conversation, which is never promoted or retired",
            )
            .hint("`penta cluster list` shows the sub-agents"));
        }
        Ok(agent)
    }

    fn propose(&self, agent: &Agent, to: Stage, reason: Option<&str>) -> Result<StageChange> {
        let Agent { id, stage: from, qualification, .. } = agent;
        self.refuse_other_spelling(id)?;
        let decision = reason.map(|reason| self.decision(to, reason)).transpose()?;
        // A stage that the journal supports is recorded with evidence and not as an override, so
        // that it is noticed when the agent falls below it.
        let is_earned = (Stage::Candidate..=agent.earned).contains(&to);
        let evidence = is_earned.then(|| self.evidence(qualification));
        let overridden = decision.clone().filter(|_| !is_earned || to < agent.earned);
        let peak = agent.peak.max(Some(*from)).filter(|&peak| peak > to.max(Stage::Transient));

        let path = AgentFile::path(id);
        let mut edits = Edits::default();
        edits.push(agent.create_file_edit()?);
        edits.push(Edit::SetKeys {
            path: path.clone(),
            keys: to_fields(
                &json!({"stage": to, "peak": peak, "evidence": evidence, "override": overridden}),
            )?,
            expect: to_fields(&json!({"stage": from}))?,
        });
        if to >= Stage::Permanent && self.project.config.is_on(Module::Memory) {
            let body = include_str!("../../../templates/specialist-memory.md")
                .replace("{agent}", &text::code(id.as_str(), 200));
            edits.push(Edit::FillBody { path, body });
            if *from < Stage::Permanent {
                let profile = Profile::of(self.project, &self.cache, id)?;
                edits.extend(profile.edits(&self.base.files(&self.project.repo)?, id)?);
            }
        }
        let key = Key::stage(id, change(agent, to, decision.is_some()));
        let message = message(agent, to, decision.as_ref(), evidence.as_ref());
        let proposed =
            review::propose(self.project, &self.base, &Proposal { key, message, edits })?;
        Ok(StageChange { agent: id.clone(), from: *from, to, evidence, overridden, proposed })
    }

    /// Refuses an agent whose file or review branch would have the same name as another agent's,
    /// apart from letter case or Unicode normalization.
    fn refuse_other_spelling(&self, agent: &AgentId) -> Result<()> {
        let repo = &self.project.repo;
        (self.base.files(repo)?.refuse_other_spelling(&AgentFile::path(agent)))
            .and_then(|()| Branch::refuse_other_spelling(repo, &Key::stage_branch(agent)))
            .map_err(|error| match error.refusal {
                true => error.hint(format!(
                    "macOS and Windows cannot keep both; give the runs of {agent} to the other \
                     agent, or to a new name, with `library.aliases` in {}, and import them again",
                    config::PATH
                )),
                false => error,
            })
    }

    fn decision(&self, stage: Stage, reason: &str) -> Result<Override> {
        let reason = text::line(&self.project.redactor().text(reason), 1000);
        if reason.is_empty() {
            return Err(Error::new("the reason is empty").hint("say why, for whoever reviews it"));
        }
        Ok(Override { by: self.project.person(), reason, stage: Some(stage) })
    }

    fn evidence(&self, qualification: &Qualification) -> Evidence {
        Evidence {
            journal: self.cache.journal.tip.map(String::from).unwrap_or_default(),
            successes: qualification.tally.successes,
            failures: qualification.tally.failures,
            unverified: qualification.tally.unverified(),
            high_quality: qualification.tally.high_quality,
            adopted: qualification.adopted,
            thresholds: Some(qualification.thresholds),
        }
    }
}

/// Names the kind of change that moving an agent to the stage `to` is, for the proposal's key.
fn change(agent: &Agent, to: Stage, is_decision: bool) -> Change {
    match to {
        Stage::Retired => Change::Retire,
        _ if to < agent.stage => Change::Demote { to: to.to_string() },
        _ if is_decision => Change::PromoteByDecision { to: to.to_string() },
        _ => Change::Promote { to: to.to_string() },
    }
}

fn title(agent: &Agent, to: Stage, is_decision: bool) -> String {
    let id = &agent.id;
    match change(agent, to, is_decision) {
        Change::Retire => format!("Retire {id}"),
        Change::Demote { .. } => format!("Demote {id} to {to}"),
        Change::PromoteByDecision { .. } => format!("Promote {id} to {to}, by decision"),
        _ => format!("Promote {id} to {to}"),
    }
}

fn message(
    agent: &Agent,
    to: Stage,
    decision: Option<&Override>,
    evidence: Option<&Evidence>,
) -> String {
    let tally = &agent.qualification.tally;
    let measured = to.max(agent.stage);
    let mut paragraphs = vec![title(agent, to, decision.is_some())];
    paragraphs.extend(decision.map(|it| format!("Decided by {}: {}", it.by, it.reason)));
    let requirements: Vec<_> =
        agent.qualification.requirements(measured).iter().map(requirement).collect();
    if !requirements.is_empty() {
        let name = text::code(agent.id.as_str(), 200);
        paragraphs.push(format!(
            "{name} is {}. Against what {measured} takes, it has:\n\n{}",
            agent.stage,
            requirements.join("\n")
        ));
    }
    paragraphs.push(format!(
        "Of {}: {}, {} and {} unknown.\n{} of the {} known outcomes rest on the agent's own account (unverified).",
        text::count(tally.runs, "run"),
        text::count(tally.successes, "success"),
        text::count(tally.failures, "failure"),
        text::number(tally.unknown),
        text::number(tally.unverified()),
        text::number(tally.decided()),
    ));
    paragraphs.extend(evidence.map(|evidence| format!("Journal commit: {}", evidence.journal)));
    paragraphs.join("\n\n")
}

fn requirement(it: &Requirement) -> String {
    let counted = |noun| (text::count(it.has as u64, noun), text::number(it.needs as u64));
    let (has, needs) = match it.measure {
        Measure::Successes => counted("success"),
        Measure::Rate => {
            (format!("a success rate of {}", text::percent(it.has)), text::percent(it.needs))
        }
        Measure::HighQuality => counted("high-quality run"),
        Measure::Adopted => counted("adopted suggestion"),
    };
    format!("- {has} (needs {needs}){}", if it.is_met() { "" } else { ": not met" })
}
