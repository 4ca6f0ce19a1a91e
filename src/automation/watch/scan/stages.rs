//! Scans for promotions and demotions that are due, going by the stages on the default branch.

use super::{Fix, Observation, Scan, Severity};
use crate::base::{Result, text};
use crate::learning::cluster::{self, Agent, Shortfall};
use crate::store::journal::Journal;

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    let Some(files) = scan.default_branch_files()? else { return Ok(()) };
    if scan.run_count()? == 0 {
        return Ok(());
    }
    for agent in cluster::list_in(project, &files)? {
        seen.extend(agent.is_offered_promotion().then(|| promotion(&agent)));
        if let Some(shortfall) = agent.shortfall() {
            seen.push(if has_evidence(scan, &agent)? {
                demotion(&agent, &shortfall)
            } else {
                unproven(&agent, &shortfall)
            });
        }
    }
    Ok(())
}

/// Tells whether this clone's journal has the runs for which an agent was given its stage.
fn has_evidence(scan: &Scan<'_>, agent: &Agent) -> Result<bool> {
    let repo = &scan.project.repo;
    let cited = agent.evidence.as_ref().and_then(|it| it.journal.parse().ok());
    match cited.filter(|&it| repo.has_commit(it)).zip(Journal::open(repo)?.tip) {
        Some((cited, tip)) => repo.is_ancestor(cited, tip),
        None => Ok(false),
    }
}

fn promotion(Agent { id, stage, earned, tally, .. }: &Agent) -> Observation {
    let successes = text::count(tally.successes, "success");
    let failures = text::count(tally.failures, "failure");
    Observation::new(
        "stages/promotion",
        format!("{id} to {earned}"),
        Severity::Medium,
        format!("{id} has earned {earned}"),
    )
    .detail(format!("It is {stage}, with {successes} and {failures}."))
    .next(format!("penta cluster promote {}", id.quoted()))
    .fix(Some(Fix::Promote(id.clone())))
}

fn demotion(Agent { id, stage, earned, .. }: &Agent, shortfall: &Shortfall) -> Observation {
    let (severity, doubt) = match shortfall.could_be_luck {
        true => (Severity::Low, " That could still be luck, so no demotion is proposed."),
        false => (Severity::Medium, ""),
    };
    Observation::new(
        "stages/demotion",
        format!("{id} from {stage}"),
        severity,
        format!("{id} has fallen below {stage}"),
    )
    .detail(format!("It has {}, and so earns {earned}.{doubt}", shortfall.lacking))
    .next(format!("penta cluster demote {}", id.quoted()))
    .fix((!shortfall.could_be_luck).then(|| Fix::Demote(id.clone())))
}

/// Reports an agent whose runs in this clone do not justify the stage that it has. The runs may
/// only be missing from this clone, so no demotion is proposed.
fn unproven(Agent { id, stage, .. }: &Agent, shortfall: &Shortfall) -> Observation {
    let title = format!("The runs here do not bear out that {id} is {stage}");
    Observation::new("stages/unproven", format!("{id} as {stage}"), Severity::Medium, title)
        .detail(format!(
            "It has {}. If runs are missing here, `penta sync` brings them.",
            shortfall.lacking
        ))
        .next("penta cluster check")
}
