//! Prepares the agents of `penta cluster list` for the review desk, each with its progress towards
//! the next stage.

use serde::Serialize;

use super::section::Bounded;
use crate::learning::cluster::{Agent, Requirement};

#[derive(Serialize)]
pub struct AgentCard {
    #[serde(flatten)]
    agent: Agent,
    /// The agent's success rate as the terminal shows it, or `None` if no outcome is known.
    success: Option<String>,
    /// How many runs count towards the success rate that the agent's stage is judged by.
    rated_runs: u64,
    requirements: Vec<RequirementRow>,
}

#[derive(Serialize)]
struct RequirementRow {
    #[serde(flatten)]
    requirement: Requirement,
    met: bool,
    /// What the agent has and what it needs, as the terminal shows them.
    figures: [String; 2],
}

pub fn cards(agents: Vec<Agent>) -> Bounded<AgentCard> {
    let row = |it: &Requirement| RequirementRow {
        requirement: *it,
        met: it.is_met(),
        figures: it.figures(),
    };
    Bounded::of(agents).map(|agent| AgentCard {
        success: agent.tally.rate_in_words(),
        rated_runs: agent.rated_runs(),
        requirements: agent.progress.iter().map(row).collect(),
        agent,
    })
}
