//! Proposing the stage that an agent has earned. Stages are read from the base branch, since that
//! is what the proposal changes.

use serde::Serialize;
use serde_json::json;

use super::merit::{Measure, Merit};
use super::{Agent, pick, roster};
use crate::cache::Cache;
use crate::config::Module;
use crate::document::{Document, to_fields};
use crate::kit::{Error, Result, text};
use crate::memory::{AgentFile, Evidence, Stage};
use crate::project::Project;
use crate::review::{self, Base, Edit, Edits, Proposal, Proposed};
use crate::trace::AgentId;

#[derive(Debug, Serialize)]
pub struct Promotion {
    pub agent: AgentId,
    pub from: Stage,
    pub to: Stage,
    pub evidence: Evidence,
    #[serde(flatten)]
    pub proposed: Proposed,
}

pub fn promote(project: &Project, name: &str) -> Result<Promotion> {
    let (base, cache) = (Base::find(project)?, Cache::open(project)?);
    let agent = pick(roster(project, &cache, &base.files(&project.repo)?)?, name)?;
    let (id, stage) = (&agent.id, agent.stage);
    match agent.next {
        _ if agent.due => propose(project, &base, &cache, agent),
        _ if id.is_main() => {
            Err(Error::refusal("`main` is the main conversation, which is never promoted")
                .hint("`penta cluster list` shows the sub-agents"))
        }
        Some(next) => Err(Error::refusal(format!(
            "{id} is {stage} and has not earned {next}: {}",
            agent.merit.shortfall(next)
        ))
        .hint(format!(
            "import more runs; `penta cluster show {}` follows its progress",
            id.quoted()
        ))),
        None => {
            Err(Error::refusal(format!("{id} is {stage}, so there is no stage to promote it to")))
        }
    }
}

/// Proposes every promotion that is due.
pub fn promote_due(project: &Project) -> Result<Vec<Promotion>> {
    let (base, cache) = (Base::find(project)?, Cache::open(project)?);
    let agents = roster(project, &cache, &base.files(&project.repo)?)?.into_values();
    let due = agents.filter_map(|agent| project.or_warn(agent)).filter(|agent| agent.due);
    due.map(|agent| propose(project, &base, &cache, agent)).collect()
}

fn propose(project: &Project, base: &Base, cache: &Cache<'_>, agent: Agent) -> Result<Promotion> {
    let Agent { id, stage: from, earned: to, merit, .. } = agent;
    let evidence = Evidence {
        journal: cache.journal.tip.map(String::from).unwrap_or_default(),
        successes: merit.tally.successes,
        failures: merit.tally.failures,
        unverified: merit.tally.unverified(),
        high_quality: merit.tally.high_quality,
        adopted: merit.adopted,
        thresholds: Some(merit.thresholds),
    };
    let path = AgentFile::path(&id);
    let mut edits = Edits::default();
    edits.push(Edit::Create {
        path: path.clone(),
        text: Document::render(&json!({"id": id, "stage": from}), "")?,
    });
    edits.push(Edit::SetKeys {
        path: path.clone(),
        keys: to_fields(&json!({"stage": to, "evidence": evidence, "override": null}))?,
        expect: to_fields(&json!({"stage": from}))?,
    });
    if to >= Stage::Permanent && project.config.is_on(Module::Memory) {
        let body = include_str!("../../templates/specialist-memory.md")
            .replace("{agent}", &text::code(id.as_str(), 200));
        edits.push(Edit::FillBody { path, body });
    }
    let message = message(&id, from, to, &merit, &evidence);
    let proposed = review::propose(
        project,
        base,
        &Proposal { name: format!("stage/{}", id.escaped()), message, edits },
    )?;
    Ok(Promotion { agent: id, from, to, evidence, proposed })
}

fn message(id: &AgentId, from: Stage, to: Stage, merit: &Merit, evidence: &Evidence) -> String {
    let tally = &merit.tally;
    let line = |it: &super::Requirement| {
        let (has, needs) = (it.has as u64, text::number(it.needs as u64));
        match it.measure {
            Measure::Successes => format!("- {} (needs {needs})\n", text::count(has, "success")),
            Measure::Rate => format!(
                "- a success rate of {} (needs {})\n",
                text::percent(it.has),
                text::percent(it.needs)
            ),
            Measure::HighQuality => {
                format!("- {} (needs {needs})\n", text::count(has, "high-quality run"))
            }
            Measure::Adopted => {
                format!("- {} (needs {needs})\n", text::count(has, "adopted suggestion"))
            }
        }
    };
    format!(
        "Promote {id} to {to}\n\n{} is {from}, and has earned {to} with:\n\n{}\n\
         Of {}: {}, {} and {} unknown.\n\
         {} of the {} known outcomes rest on the agent's own account (unverified).\n\n\
         Journal commit: {}",
        text::code(id.as_str(), 200),
        merit.requirements(to).iter().map(line).collect::<String>(),
        text::count(tally.runs, "run"),
        text::count(tally.successes, "success"),
        text::count(tally.failures, "failure"),
        text::number(tally.unknown),
        text::number(tally.unverified()),
        text::number(tally.decided()),
        evidence.journal,
    )
}
