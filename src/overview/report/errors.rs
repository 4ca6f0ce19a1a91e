//! Prepares the repeated errors of `penta library stats` for the review desk, each with its runs.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::links::{self, Link, Occurrence, StepAddress, Targets};
use super::section::Bounded;
use crate::archive::{self, Repeat, RepeatedError};
use crate::base::trace::{AgentId, signature};
use crate::base::{Result, hash};
use crate::store::project::Project;

/// The most repeated errors that the review desk lists, since each adds the timelines of its runs
/// to the page.
const MAX_ERRORS: usize = 50;

#[derive(Serialize)]
pub struct ErrorRow {
    id: String,
    #[serde(flatten)]
    repeat: Repeat,
    last: Option<Timestamp>,
    agents: BTreeSet<AgentId>,
    links: Bounded<Link>,
    /// The command that searches the whole archive for the error.
    search: String,
}

/// Lists the errors that came up more than once in recent runs, starting with those in most runs.
pub fn list(
    project: &Project,
    since: Option<Timestamp>,
    targets: &mut Targets,
) -> Result<Bounded<ErrorRow>> {
    let errors = Bounded::first(MAX_ERRORS, archive::all_repeated_errors(project, since)?);
    Ok(errors.map(|RepeatedError { repeat, failures }| {
        let id = hash::of(&[&repeat.error]);
        let occurrences = failures.iter().map(|it| Occurrence {
            run: &it.run,
            agent: &it.agent,
            started: it.started,
            step: StepAddress::Position(it.position),
            line: Some(&it.line),
            quote: Some(&it.line),
        });
        let unmasked = repeat.error.split(signature::MASK).map(str::trim);
        ErrorRow {
            last: failures.iter().filter_map(|it| it.started).max(),
            agents: failures.iter().map(|it| it.agent.clone()).collect(),
            links: targets.link(&id, occurrences),
            search: links::search_command(unmasked.max_by_key(|it| it.len()).unwrap_or_default()),
            id,
            repeat,
        }
    }))
}
