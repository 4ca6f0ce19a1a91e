//! Explains why each agent is not being promoted, for `penta doctor`.

use super::{Agent, Requirement, list, refuse_unearned, supersedes};
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::hosts;
use crate::knowledge::memory::{AgentFile, Stage};
use crate::store::config;
use crate::store::project::Project;
use crate::store::review::{self, Base, Key, State, Summary};

/// One reason why an agent is not being promoted.
pub struct Blocker {
    pub agent: AgentId,
    /// A stable name for why the agent is not promoted, such as `awaiting_review`, for scripts to
    /// match.
    pub reason: &'static str,
    pub detail: Error,
}

type Reason = (&'static str, Error);

/// Lists every reason why a sub-agent is not being promoted.
pub fn blockers(project: &Project) -> Result<Vec<Blocker>> {
    let base = Base::look_up(&project.repo, &project.config)?;
    let reviews = if base.is_some() { review::list(project, refuse_unearned)? } else { Vec::new() };
    let mut blockers = Vec::new();
    for agent in list(project)?.into_iter().filter(|agent| !agent.id.is_main()) {
        let reasons = match agent.waiting_for_person(project, base.as_ref(), &reviews)? {
            Some(reason) => vec![reason],
            None => agent.missing_runs(),
        };
        for (reason, detail) in reasons.into_iter().chain(agent.generic_name()) {
            blockers.push(Blocker { agent: agent.id.clone(), reason, detail });
        }
    }
    Ok(blockers)
}

impl Agent {
    /// Finds the review branch that would change the agent's stage, among the given branches.
    pub fn waiting_in<'r>(&self, reviews: &'r [Summary]) -> Option<&'r Summary> {
        let name = Key::stage_branch(&self.id);
        reviews.iter().find(|it| it.branch == name && it.state != State::Landed)
    }

    /// Tells whether the agent is due for a promotion that none of the given branches proposes. A
    /// waiting promotion to a lower stage does not count.
    pub fn is_due_despite(&self, reviews: &[Summary]) -> bool {
        let is_lower = |it: &Summary| supersedes(&self.earned_promotion(), &it.key);
        self.due && self.waiting_in(reviews).is_none_or(is_lower)
    }

    /// Finds what blocks the agent's promotion if a person has to act, since more runs would not
    /// help.
    fn waiting_for_person(
        &self,
        project: &Project,
        base: Option<&Base>,
        reviews: &[Summary],
    ) -> Result<Option<Reason>> {
        let Self { stage, earned, .. } = self;
        let promote = format!("penta cluster promote {}", self.id.quoted());
        let why = self.overridden.as_ref().map(|it| format!(" by {}: {}", it.by, it.reason));
        let on_base = base.map(|it| it.files(&project.repo)).transpose()?;
        let on_base = on_base.and_then(|files| AgentFile::read(&files, &self.id).ok());
        let waiting = self.waiting_in(reviews).filter(|_| !self.is_due_despite(reviews));
        let (reason, message, hint) = match (waiting, base.zip(on_base)) {
            (Some(Summary { branch, state: State::Conflict, problem: Some(problem), .. }), _) => (
                "branch_conflict",
                format!("{branch} cannot land: {problem}"),
                format!("run `penta review drop {}`, then propose again", text::shell_word(branch)),
            ),
            (Some(Summary { branch, title, .. }), _) => (
                "awaiting_review",
                format!("\"{title}\" awaits review"),
                format!(
                    "run `penta review push {0}` for a pull request, or else `penta review accept {0}`",
                    text::shell_word(branch)
                ),
            ),
            (_, Some((base, file))) if file.stage > (*stage).max(Stage::Transient) => (
                "behind_base",
                format!("it is {} on {}, and {stage} in this checkout", file.stage, base.name),
                format!("merge {} into what is checked out", base.name),
            ),
            _ if *stage == Stage::Retired => (
                "retired",
                format!("it was retired{}", why.unwrap_or_default()),
                format!("`{promote} --force --reason WHY` brings it back"),
            ),
            _ if self.due && base.is_none() => (
                "no_base",
                format!("it has earned {earned}, but there is no branch to propose that against"),
                format!("make a first commit, or set `review.base` in {}", config::PATH),
            ),
            _ if self.due => (
                "due",
                format!("it has earned the stage {earned}, and no review branch proposes that yet"),
                format!("run `{promote}`"),
            ),
            _ if earned > stage => (
                "held_down",
                format!(
                    "it has earned {earned}, but is held at {stage}{}",
                    why.unwrap_or_default()
                ),
                format!("`{promote}` proposes it all the same"),
            ),
            _ => return Ok(None),
        };
        Ok(Some((reason, Error::new(message).hint(hint))))
    }

    /// Lists what the agent's runs lack for the next stage, and which of its runs do not count.
    fn missing_runs(&self) -> Vec<Reason> {
        let Some(next) = self.next else { return Vec::new() };
        let name = self.id.quoted();
        let unmet = Requirement::unmet(&self.progress);
        let shortfall = Error::new(format!("it is {}, and for {next} has {unmet}", self.stage))
            .hint(format!("give it more work; `penta cluster show {name}` follows its progress"));
        let mut reasons = vec![("shortfall", shortfall)];
        if self.tally.unknown > 0 {
            let runs = text::count(self.tally.unknown, "run");
            let error = Error::new(format!("not counted, as the outcome is unknown: {runs}")).hint(
                "judge one with `penta library mark RUN success`; `penta library list` has them",
            );
            reasons.push(("unknown_outcomes", error));
        }
        if !self.qualification.thresholds.count_unverified && self.unverified > 0 {
            let runs = text::count(self.unverified, "run");
            let error = Error::new(format!("not counted, as `count_unverified` is off: {runs}"))
                .hint(format!("confirm their outcomes with `penta library mark --agent {name}`"));
            reasons.push(("unverified_outcomes", error));
        }
        reasons
    }

    fn generic_name(&self) -> Option<Reason> {
        let error = Error::new(
            "this is a host's generic name, so unrelated work shares one record",
        )
        .hint(format!(
            "define named sub-agents, begin tasks with `[agent: NAME]`, or set \
                 `library.aliases` in {}",
            config::PATH
        ));
        (hosts::is_built_in_agent(&self.id) && self.next.is_some())
            .then_some(("generic_name", error))
    }
}
