//! Builds a gate's first step, which says who reviews the submission and what in it needs a person.

use super::holds::Holds;
use super::outdated;
use super::plan::{self, Origin, PlanInputs};
use super::policy::Policy;
use super::review::ROUND_VARIABLE;
use super::role::Role;
use super::sensitive;
use super::step::{Opening, Plan, Solver};
use super::submission::Submission;
use super::{checks, classify};
use crate::base::model::Models;
use crate::base::{Error, Result, hash, text};
use crate::store::config::GateMode;
use crate::store::project::Project;

/// The most files of a deliverable that a gate's first step lists.
const MOST_FILES: usize = 100;
/// The role name under which an empty deliverable fails. No real role reviews empty work.
const EMPTY_CHECK: &str = "empty";

/// A submission, with everything that is needed to open a gate for it.
pub struct Intake<'a> {
    pub project: &'a Project,
    pub models: &'a Models,
    pub policy: &'a Policy,
    pub submission: &'a Submission,
    pub holds: Holds,
}

impl Intake<'_> {
    /// Builds the first step of the submission's gate. `is_approved` says that a person has already
    /// approved the sensitive operations in this exact submission.
    pub fn opening(&self, solver: Solver, is_approved: bool) -> Result<Opening> {
        let Self { project, models, policy, submission, .. } = *self;
        let work = &submission.deliverable;
        let classification = classify(project, models, &work.task);
        let plan = plan::plan(work, &classification, &self.plan_inputs());
        if submission.asks_for_async && plan == Plan::Review {
            let warning =
                Error::new("generated work cannot choose asynchronous mode, so it is reviewed now");
            project
                .warn(warning.hint("a project can, with `gate.mode: async` on its default branch"));
        }

        let mut sensitive = Vec::new();
        if !is_approved {
            sensitive = policy.sensitive.in_deliverable(project, work, classification.class);
            sensitive.extend(submission.is_sensitive.then(|| sensitive::DECLARED.into()));
        }
        sensitive.extend(self.holds.withheld_by.as_deref().map(sensitive::withheld_by));

        let (mut roles, idle) = self.roles()?;
        let checks = checks::roles(&submission.checks);
        roles.extend(checks.iter().filter(|_| !work.is_empty()));
        let names = |roles: &[&Role]| roles.iter().map(|role| role.name.clone()).collect();
        let commands: Vec<_> = roles.iter().copied().filter(|it| it.command.is_some()).collect();
        let clean = |text: &str| text::line(&project.redactor().text(text), 400);
        let files: Vec<_> = work.paths().take(MOST_FILES).map(clean).collect();
        // A model does not repair empty work, or work that no model is going to review.
        let is_repairable = plan == Plan::Review && !work.is_empty();
        Ok(Opening {
            task: clean(&work.task),
            content: work.hash(),
            on_disk: Some(outdated::hash_on_disk(project, &files)?),
            files,
            unread: work.unread.iter().take(MOST_FILES).map(|it| clean(it)).collect(),
            unreadable: work.unreadable(),
            sensitive,
            policy: policy.commit.map(String::from),
            settings: Some(policy.hash.clone()),
            roles: if work.is_empty() { vec![EMPTY_CHECK.into()] } else { names(&roles) },
            commands: names(&commands),
            checks: submission.checks.iter().map(|it| clean(it)).collect(),
            checks_hash: checks::hash(&submission.checks),
            idle_roles: names(&idle),
            run: submission.run.clone(),
            for_review: work.commit.is_some(),
            solver: if solver == Solver::Model && !is_repairable { Solver::Nobody } else { solver },
            classification,
            plan,
        })
    }

    /// Tells whether an agent's repaired work needs a new gate, because the gate that sent the
    /// agent back has other reviewer roles or settings than the work now needs, or skipped a review
    /// that is now due.
    pub fn needs_other_review(&self, opening: &Opening) -> Result<bool> {
        let work = &self.submission.deliverable;
        if work.is_empty() {
            return Ok(opening.plan != Plan::Review);
        }
        let plan = plan::plan(work, &opening.classification, &self.plan_inputs());
        let (roles, _) = self.roles()?;
        let has_new_role = roles.iter().any(|role| !opening.roles.contains(&role.name));
        Ok(has_new_role
            || opening.roles == [EMPTY_CHECK]
            || (plan == Plan::Review && opening.plan != Plan::Review)
            || work.unreadable() != opening.unreadable
            || opening.settings.as_ref() != Some(&self.policy.hash))
    }

    /// Returns the roles that review the submission, and the roles that cannot because no model is
    /// set up.
    fn roles(&self) -> Result<(Vec<&Role>, Vec<&Role>)> {
        let work = &self.submission.deliverable;
        if work.is_empty() {
            return Ok(Default::default());
        }
        let (fitting, idle) = self.policy.roles_for(work, self.models);
        let mut roles = Vec::new();
        for role in fitting {
            let takes_part = match role.grant() {
                None => !work.parts.is_empty(),
                // A role's command may itself run a gate, which must not start that command again.
                // An untrusted command is left out too: none is trusted in a task's worktree, and
                // the task's result goes through its own gate afterwards.
                Some(grant) if self.submission.origin == Origin::Platform => {
                    std::env::var_os(ROUND_VARIABLE).is_none() && grant.is_allowed(self.project)?
                }
                Some(_) => true,
            };
            if takes_part {
                roles.push(role);
            }
        }
        Ok((roles, idle))
    }

    fn plan_inputs(&self) -> PlanInputs {
        // The time goes into the hash, so that no author can tell beforehand whether the work will
        // be sampled for review.
        let now = jiff::Timestamp::now().to_string();
        let draw = hash::of(&[&self.submission.deliverable.hash(), &now]);
        let draw = f64::from(u16::from_str_radix(&draw[..4], 16).unwrap_or(0)) / 65536.0;
        PlanInputs {
            origin: self.submission.origin,
            reviews_unattended: self.policy.reviews_unattended,
            asks_for_async: self.submission.asks_for_async,
            is_always_async: self.policy.mode == GateMode::Async,
            is_sampled: draw < self.project.config.gate.sample,
            awaits_review: self.holds.awaits_review,
        }
    }
}
