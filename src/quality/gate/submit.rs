//! The entry points of the gates: submitting a deliverable, resuming a gate, and deciding on one.

use super::drive::{after_repair, clock, drive};
use super::holds::Holds;
use super::log::{self, LockedGate};
use super::machine::{Gate, Next};
use super::opening::Intake;
use super::policy::Policy;
use super::prune::{prune, sweep};
use super::report::Report;
use super::step::{Decision, LookBack, Solver, Step, Verdict};
use super::submission::{Submission, circumstances};
use super::superseded::close_superseded;
use super::{checks, copies, outdated};
use crate::base::model::Purpose;
use crate::base::{Error, Result, hash, text};
use crate::store::project::Project;
use crate::store::trust;

/// Takes a submission through the gates, and reports the verdict. A repeated submission continues
/// its earlier gate, unless it is to be reviewed `again` or that gate's verdict is outdated.
pub fn run(project: &Project, submission: &Submission, again: bool) -> Result<Report> {
    let work = &submission.deliverable;
    if work.task.trim().is_empty() || (work.parts.is_empty() && work.unread.is_empty()) {
        return Err(Error::new("a gate needs a task and a deliverable, and one of them is empty")
            .hint("give --task, and files, --diff or --answer"));
    }
    checks::refuse_secrets(project, &submission.checks)?;
    let models = &trust::models(project)?;
    let policy = &Policy::read(project)?;
    policy.warn_of_other_roles_here(project)?;
    let intake = Intake { project, models, policy, submission, holds: Holds::on(project, work)? };
    let (roles, _) = policy.roles_for(work, models);
    let checks = checks::roles(&submission.checks);
    checks::refuse_name_clash(&checks, &roles)?;
    let reviewers: Vec<_> = roles.iter().copied().chain(&checks).collect();
    let mut gate_key = circumstances(submission, &reviewers, policy.mode, &project.config.gate);
    // Trust is part of the gate's id, so a review that lacked it is repeated once it is given.
    for grant in roles.iter().filter_map(|role| role.grant()) {
        if !grant.is_allowed(project)? {
            gate_key.push_str(" untrusted");
        }
    }

    let content = work.hash();
    let id_of = |attempt: usize| log::id(&content, &[&gate_key, &attempt.to_string()]);
    let earlier = log::attempts(project, id_of)?;
    let still_holds =
        |gate: &&Gate| !again && !outdated::needs_new_gate(project, gate, policy, &intake.holds);
    let id = earlier.last().filter(still_holds).map_or(id_of(earlier.len()), |it| it.id.clone());
    let is_approved = !again && earlier.iter().any(|it| it.is_approved() && !it.is_repaired());

    let may_repair = models.has(Purpose::Solve) && !submission.forbids_repair;
    let solver = if may_repair { Solver::Model } else { Solver::Nobody };
    let locked = LockedGate::open(project, &id, || intake.opening(solver, is_approved))?;
    let report = advance(locked, &intake)?;
    project.or_warn(close_superseded(project, &report.id));
    project.or_warn(sweep(project));
    Ok(report)
}

/// Takes a sub-agent's work through the gates from a host's stop hook. The agent repairs its own
/// work, and each of its stops starts the next round of review.
pub fn run_for_author(project: &Project, submission: &Submission, author: &str) -> Result<Report> {
    let work = &submission.deliverable;
    let models = &trust::models(project)?;
    let policy = &Policy::read(project)?;
    policy.warn_of_other_roles_here(project)?;
    let intake = Intake { project, models, policy, submission, holds: Holds::on(project, work)? };
    let open = || intake.opening(Solver::Author, false);

    let id_of = |turn: usize| hash::of(&[author, &turn.to_string()])[..12].to_owned();
    let turns = log::attempts(project, id_of)?.len();
    let mut locked = LockedGate::open(project, &id_of(turns.saturating_sub(1)), open)?;
    let gate = &locked.gate;
    if gate.next(clock(project)) != Next::Repair {
        let is_outdated = gate.content() != work.hash()
            || outdated::needs_new_gate(project, gate, policy, &intake.holds);
        if turns > 0 && is_outdated {
            locked = LockedGate::open(project, &id_of(turns), open)?;
        }
    } else if intake.needs_other_review(&gate.opening)? {
        let reason = format!("its author's next version went to gate {}", id_of(turns));
        locked.record(Step::Closed { verdict: Verdict::Fail, reason })?;
        locked = LockedGate::open(project, &id_of(turns), open)?;
    } else {
        locked.record(after_repair(project, policy, gate, Ok(work), Vec::new())?)?;
    }
    let report = advance(locked, &intake)?;
    project.or_warn(sweep(project));
    Ok(report)
}

/// Continues the gate with the given id, or with no id every unfinished gate whose deliverable is
/// on this machine.
pub fn resume(project: &Project, id: Option<&str>) -> Result<Vec<Report>> {
    let models = trust::models(project)?;
    let policy = Policy::read(project)?;
    let mut gates = log::one_or_all(project, id)?;
    gates.retain(|gate| {
        id.is_some()
            || (gate.next(clock(project)) != Next::Done && copies::current(project, gate).is_ok())
    });
    let catch_up = |id: &str| {
        let mut locked = LockedGate::find(project, id)?;
        // Asynchronous work went out when it was submitted, so this call releases nothing.
        let only_looks_back = locked.gate.closed.is_some()
            && locked.gate.look_back() == Some(LookBack::Asynchronous)
            && locked.gate.look_back_verdict().is_none();
        drive(&mut locked, &models, &policy, true)?;
        finish(&locked, (!only_looks_back).then_some(&policy))
    };
    // Every gate is tried before the first error is returned.
    let reports: Vec<_> = gates.iter().rev().map(|gate| catch_up(&gate.id)).collect();
    project.or_warn(sweep(project));
    reports.into_iter().collect()
}

/// Records a person's decision on a gate that waits for one.
pub fn decide(project: &Project, id: &str, approved: bool, reason: Option<&str>) -> Result<Report> {
    let models = trust::models(project)?;
    let policy = Policy::read(project)?;
    let mut locked = LockedGate::find(project, id)?;
    let gate = &locked.gate;
    if !matches!(gate.next(clock(project)), Next::Wait(..)) {
        let Report { verdict, reason, .. } = Report::of(project, gate);
        return Err(Error::refusal(format!(
            "gate {} waits for no decision. Its verdict is {verdict}: {reason}",
            gate.id
        ))
        .hint("`penta gate run --again` reviews a deliverable anew"));
    }
    if approved && let Some(path) = changed_file(project, gate)? {
        let error = Error::refusal(
            "this has changed since the gate ran, and an approval is for that exact content",
        );
        return Err(error.in_file(path).hint("run `penta gate run` on it as it is now"));
    }
    let reason = reason.map(|reason| text::line(&project.redactor().text(reason), 1000));
    locked.record(Step::Decided(Decision {
        approved,
        by: project.person(),
        reason,
        content: gate.content().into(),
    }))?;
    drive(&mut locked, &models, &policy, false)?;
    finish(&locked, None)
}

/// Saves a submission's deliverable and check commands, runs its gate until the gate is done or has
/// to wait, and returns the gate's report.
fn advance(mut locked: LockedGate<'_>, intake: &Intake<'_>) -> Result<Report> {
    checks::keep(intake.project, &locked.gate, &intake.submission.checks)?;
    copies::keep(intake.project, &locked.gate, &intake.submission.deliverable)?;
    drive(&mut locked, intake.models, intake.policy, false)?;
    finish(&locked, None)
}

/// Reports on a gate, and then removes the copies of its deliverable that it no longer needs. If
/// the current review `policy` is given, the report also says whether a verdict that released the
/// work is outdated.
fn finish(
    LockedGate { project, gate, .. }: &LockedGate<'_>,
    policy: Option<&Policy>,
) -> Result<Report> {
    let mut report = Report::of(project, gate);
    if let Some(policy) = policy.filter(|_| report.releases_submission()) {
        report.outdated = outdated::reason(project, gate, policy)?;
    }
    project.or_warn(prune(project, gate));
    Ok(report)
}

/// Returns the path of a file that has changed since a gate ran, if the work tree holds neither the
/// deliverable as it was submitted nor its latest repair.
fn changed_file(project: &Project, gate: &Gate) -> Result<Option<String>> {
    let changed = |content| {
        let kept = copies::load(project, gate, content)?;
        Ok::<_, Error>(kept.differs_from_disk(&project.repo).map(str::to_owned))
    };
    Ok(changed(gate.content())?.and(changed(&gate.opening.content)?))
}
