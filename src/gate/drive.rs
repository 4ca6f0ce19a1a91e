//! Doing what the machine says is next, until it is done or needs someone else.

use jiff::Timestamp;

use super::ledger::{self, Ledger};
use super::machine::{Gate, Moment, Next};
use super::review::Sitting;
use super::role::Role;
use super::step::{LookBack, Review, Solver, Step, Verdict};
use super::{Class, Deliverable, plan, repair};
use crate::git::Snapshot;
use crate::kit::Result;
use crate::library;
use crate::model::{Fallback, Models};
use crate::project::Project;
use crate::trace::Outcome;

pub fn moment(project: &Project) -> Moment {
    Moment { now: Timestamp::now(), patience: project.config.gate.patience() }
}

/// What only a person can allow in it, fit for the journal.
pub fn sensitive(
    project: &Project,
    deliverable: &Deliverable,
    class: Class,
) -> Result<Vec<String>> {
    let found = plan::sensitive(deliverable, class, &project.config.gate.sensitive);
    let found = found.iter().map(|it| project.redactor().text(it).to_string());
    let other = ledger::withholding(project, &deliverable.hash())?;
    Ok(found.chain(other.map(|id| format!("gate {id} has not let it out"))).collect())
}

/// An asynchronous gate's review is left for a later call, which `catches_up`.
pub fn drive(ledger: &mut Ledger<'_>, models: &Models, catches_up: bool) -> Result<()> {
    let project = ledger.project;
    loop {
        let gate = &ledger.gate;
        let current = || ledger::deliverable(project, gate.content());
        let step = match gate.next(moment(project)) {
            Next::Done => return set_outcome(ledger),
            Next::Wait(..) => return Ok(()),
            Next::Repair if gate.opening.solver == Solver::Author => return Ok(()),
            Next::Review(_) if gate.look_back() == Some(LookBack::Asynchronous) && !catches_up => {
                return Ok(());
            }
            Next::Review(roles) => {
                review(ledger, models, &roles)?;
                continue;
            }
            Next::Repair => {
                let (repaired, fallbacks) =
                    repair::repair(project, models, &current()?, &gate.findings());
                after_repair(project, gate, repaired.as_ref(), fallbacks)?
            }
            Next::Deliver => Step::Delivered {
                content: gate.content().into(),
                branch: repair::deliver(project, gate, &current()?)?,
            },
            Next::Record(step) => step,
        };
        ledger.record(step)?;
    }
}

/// The step that ends the last round, with the solver's new content or with why there is none.
pub fn after_repair(
    project: &Project,
    gate: &Gate,
    repaired: Result<&Deliverable, &String>,
    fallbacks: Vec<Fallback>,
) -> Result<Step> {
    let class = gate.opening.classification.class;
    let (content, sensitive, fault) = match repaired {
        Ok(new) => (ledger::keep(project, new)?, sensitive(project, new, class)?, None),
        Err(fault) => (gate.content().into(), Vec::new(), Some(fault.clone())),
    };
    Ok(Step::Repaired { round: gate.rounds.len(), content, sensitive, fault, fallbacks })
}

fn review(ledger: &mut Ledger<'_>, models: &Models, names: &[String]) -> Result<()> {
    let (project, gate) = (ledger.project, &ledger.gate);
    let (round, deliverable) =
        (gate.round_under_review(), ledger::deliverable(project, gate.content())?);
    let policy = gate.opening.policy.as_ref().map(|commit| commit.parse()).transpose()?;
    let all = Role::all(&Snapshot::of_commit(&project.repo, policy)?)?;
    let sitting = Sitting {
        project,
        models,
        deliverable: &deliverable,
        round,
        earlier: gate.blockers_before(round),
    };
    for gone in names.iter().filter(|name| all.iter().all(|role| role.name != **name)) {
        let fault = Some("this version of penta does not have that role".into());
        ledger.record(Step::Reviewed(Review {
            round,
            role: gone.clone(),
            fault,
            ..Review::default()
        }))?;
    }
    let roles: Vec<_> = all.iter().filter(|role| names.contains(&role.name)).collect();
    sitting.hold(&roles, |review| ledger.record(Step::Reviewed(review)))
}

/// What a solver had to repair was the run's failure.
fn set_outcome(Ledger { project, gate, .. }: &Ledger<'_>) -> Result<()> {
    let outcome = match gate.closed {
        Some((Verdict::Pass, _))
            if gate.opening.solver == Solver::Author || !gate.is_repaired() =>
        {
            Outcome::Success
        }
        Some((Verdict::Pass | Verdict::Fail, _)) => Outcome::Failure,
        _ => return Ok(()),
    };
    let by = format!("gate {}", gate.id);
    gate.opening.run.iter().try_for_each(|run| library::mark_by_machine(project, run, outcome, &by))
}
