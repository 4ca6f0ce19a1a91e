//! Reports a project's topics, and what mining would suggest. It writes nothing.

use serde::Serialize;

use super::funnel::Funnel;
use super::mine::{MiningResult, mine};
use crate::base::Result;
use crate::knowledge::skill::Suggestion;
use crate::learning::topics::{Topic, Topics};
use crate::store::project::Project;

/// The output of `penta gepa candidates`.
#[derive(Debug, Serialize)]
pub struct Candidates {
    /// What keeps coming up in the history, best first.
    pub topics: Vec<Topic>,
    /// How many conversations were searched for topics.
    pub conversations: usize,
    #[serde(flatten)]
    pub funnel: Funnel,
    /// The suggestions that `gepa run` would write, best first.
    pub ready: Vec<Suggestion>,
}

/// Mines the archive and reports what it finds, without writing any suggestion.
pub fn candidates(project: &Project) -> Result<Candidates> {
    let MiningResult { funnel, drafts, topics, .. } = mine(project)?;
    let Topics { all, history, .. } = topics;
    Ok(Candidates {
        topics: all,
        conversations: history.conversations,
        funnel,
        ready: drafts.into_iter().map(|draft| draft.suggestion).collect(),
    })
}
