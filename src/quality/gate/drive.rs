//! Carries out what a gate's state machine says is next, until the gate is done or has to wait.

use jiff::Timestamp;

use super::finding::{Finding, Severity};
use super::holds::{self, Holds};
use super::log::LockedGate;
use super::machine::{Clock, Gate, Next};
use super::policy::Policy;
use super::review::ReviewRound;
use super::role::Role;
use super::step::{LookBack, Review, Solver, Step, Verdict};
use super::tree_stamp::tree_stamp;
use super::{Deliverable, checks, copies, outdated, repair, sensitive};
use crate::archive;
use crate::base::git::Snapshot;
use crate::base::model::{Fallback, Models};
use crate::base::trace::Outcome;
use crate::base::{Error, Result};
use crate::store::project::Project;

/// Returns the current time and the project's approval timeout.
pub fn clock(project: &Project) -> Clock {
    Clock { now: Timestamp::now(), approval_timeout: project.config.gate.approval_timeout() }
}

/// Runs a gate's reviews and repairs until the gate is done, or has to wait for a person or for the
/// agent whose work it is. The review of work that an asynchronous gate has already released is run
/// only if `catches_up` is set.
pub fn drive(
    locked: &mut LockedGate<'_>,
    models: &Models,
    policy: &Policy,
    catches_up: bool,
) -> Result<()> {
    let project = locked.project;
    // No command is repeated in the call that ran it, though it may have changed the work tree.
    let mut have_run = Vec::new();
    loop {
        let gate = &locked.gate;
        let current = || copies::current(project, gate);
        let next = gate.next(clock(project));
        let is_asynchronous = gate.look_back() == Some(LookBack::Asynchronous);
        let is_left_for_later =
            gate.closed.is_some() && is_asynchronous && matches!(next, Next::Review(_));
        // Asynchronous work has been released already, so catching up on it repeats no command.
        if is_left_for_later && catches_up {
            have_run.clone_from(&gate.opening.commands);
        }
        let step = match next {
            Next::Review(roles) if catches_up || !is_left_for_later => {
                let round = gate.round_under_review();
                review(locked, models, &roles, round)?;
                have_run.extend(roles);
                continue;
            }
            Next::Done | Next::Review(_) => {
                let stale = stale_commands(project, gate, &have_run);
                let round = gate.rounds.len();
                if stale.is_empty() {
                    return set_outcome(locked);
                }
                review(locked, models, &stale, round)?;
                have_run.extend(stale);
                continue;
            }
            Next::Wait(..) => return Ok(()),
            Next::Repair if gate.opening.solver == Solver::Author => return Ok(()),
            Next::Hold => {
                for step in holds::steps(project, gate, &policy.sensitive) {
                    locked.record(step)?;
                }
                continue;
            }
            Next::Repair => {
                let (repaired, fallbacks) =
                    repair::repair(project, models, &current()?, &gate.findings());
                after_repair(project, policy, gate, repaired.as_ref(), fallbacks)?
            }
            Next::Deliver => Step::Delivered {
                content: gate.content().into(),
                branch: repair::deliver(project, gate, &current()?)?,
            },
            Next::Record(step) => step,
        };
        locked.record(step)?;
    }
}

/// Lists the reviewer roles whose commands have to pass again before a closed gate releases its
/// work, because the work tree has changed since they ran.
fn stale_commands(project: &Project, gate: &Gate, have_run: &[String]) -> Vec<String> {
    let is_on_disk = |copy: Deliverable| copy.differs_from_disk(&project.repo).is_none();
    let may_be_stale = !matches!(gate.closed, Some((Verdict::Fail, _)))
        && gate.opening.commands.iter().any(|role| !have_run.contains(role))
        && copies::current(project, gate).is_ok_and(is_on_disk);
    if !may_be_stale {
        return Vec::new();
    }
    let mut stale = gate.roles_with_stale_results(|| tree_stamp(&project.repo));
    stale.retain(|role| !have_run.contains(role));
    stale
}

/// Builds the gate's step that records a repair after a failed round of review. It has the hash of
/// the repaired deliverable, or the reason why there is none.
pub fn after_repair(
    project: &Project,
    policy: &Policy,
    gate: &Gate,
    repaired: Result<&Deliverable, &String>,
    fallbacks: Vec<Fallback>,
) -> Result<Step> {
    let class = gate.opening.classification.class;
    let (content, sensitive, fault) = match repaired {
        Ok(new) => {
            let mut found = policy.sensitive.in_deliverable(project, new, class);
            found.extend(
                Holds::on(project, new)?.withheld_by.as_deref().map(sensitive::withheld_by),
            );
            (copies::keep(project, gate, new)?, found, None)
        }
        Err(fault) => (gate.content().into(), Vec::new(), Some(fault.clone())),
    };
    let on_disk = match gate.opening.solver {
        Solver::Author => Some(outdated::hash_on_disk(project, &gate.opening.files)?),
        Solver::Model | Solver::Nobody => None,
    };
    Ok(Step::Repaired { round: gate.rounds.len(), content, on_disk, sensitive, fault, fallbacks })
}

/// Has the named roles review the gate's current deliverable, and records each review.
fn review(
    locked: &mut LockedGate<'_>,
    models: &Models,
    names: &[String],
    round: usize,
) -> Result<()> {
    let project = locked.project;
    let gate = &locked.gate;
    let deliverable = copies::current(project, gate)?;
    if deliverable.is_empty() {
        return names.iter().try_for_each(|role| locked.record(empty_work(role, round)));
    }
    let policy = gate.opening.policy.as_ref().map(|commit| commit.parse()).transpose()?;
    let mut all = Role::all(&Snapshot::of_commit(&project.repo, policy)?)?;
    let checks = checks::typed_here(project, gate)?;
    all.retain(|role| checks.iter().all(|check| check.name != role.name));
    all.extend(checks.iter().cloned());
    let why_unknown = match gate.opening.checks_hash {
        Some(_) => "its command was not typed in this clone; repeat `penta gate run` with --again",
        None => "this version of penta does not have that role",
    };
    let review_round = ReviewRound {
        project,
        models,
        deliverable: &deliverable,
        checks: &checks,
        round,
        earlier: gate.blockers_before(round),
    };
    for unknown_role in names.iter().filter(|name| all.iter().all(|role| role.name != **name)) {
        let fault = Some(why_unknown.into());
        locked.record(Step::Reviewed(Review {
            round,
            role: unknown_role.clone(),
            fault,
            ..Review::default()
        }))?;
    }
    let roles: Vec<_> = all.iter().filter(|role| names.contains(&role.name)).collect();
    review_round.run(&roles, |review| locked.record(Step::Reviewed(review)))
}

/// Returns the review that empty work gets, for which no model or command is needed.
fn empty_work(role: &str, round: usize) -> Step {
    let finding = Finding {
        severity: Severity::P0,
        problem: "The deliverable is empty.".into(),
        quote: String::new(),
        missing: "the work that the task asks for".into(),
        roles: vec![role.into()],
    };
    Step::Reviewed(Review {
        round,
        role: role.into(),
        findings: vec![finding],
        ..Review::default()
    })
}

/// Sets the outcome of the run that made a gate's deliverable from the gate's verdict, if that is a
/// pass or a failure. Work that a model had to repair counts as the run's failure, and a pass of
/// checks that cannot fail counts for nothing.
fn set_outcome(LockedGate { project, gate, .. }: &LockedGate<'_>) -> Result<()> {
    let outcome = match gate.closed {
        Some((Verdict::Pass, _)) if gate.opening.run.is_some() && checks::prove_nothing(gate) => {
            let warning = Error::new("no check can fail, so the run's outcome stays as it was");
            let hint = "give --check the project's tests, or use `penta library mark`";
            project.warn(warning.hint(hint));
            return Ok(());
        }
        Some((Verdict::Pass, _))
            if gate.opening.solver == Solver::Author || !gate.is_repaired() =>
        {
            Outcome::Success
        }
        Some((Verdict::Pass | Verdict::Fail, _)) => Outcome::Failure,
        _ => return Ok(()),
    };
    let by = format!("gate {}", gate.id);
    gate.opening.run.iter().try_for_each(|run| archive::mark_by_machine(project, run, outcome, &by))
}
