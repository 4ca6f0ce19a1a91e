//! Builds the text that an agent starts with, from what its stage allows and its task calls for.
//!
//! [`notes`], [`skills`], [`relay`] and, for the main conversation, [`briefing`] each offer items,
//! best first. [`pack`] then takes as many as fit in the stage's byte budget. [`prompt`]
//! chooses the notes that the main conversation gets later, with each prompt. [`kernel`] builds the
//! context of an agent that penta starts itself.

mod briefing;
mod item;
mod kernel;
mod notes;
mod pack;
mod prompt;
mod relay;
mod reviewer;
mod short_memory;
mod skills;

use serde::Serialize;

pub use item::{Item, Section};
pub use kernel::{build_for_kernel, given_to_kernel};
pub use prompt::for_prompt;
pub use relay::RunResult;
pub use skills::Delivery;

use crate::base::git::Snapshot;
use crate::base::relevance::Query;
use crate::base::trace::{AgentId, Given};
use crate::base::{Error, Result};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::search::Knowledge;
use crate::store::config::Module;
use crate::store::project::Project;
use skills::Delivered;

/// The agent and the task that a context is built for.
pub struct Request<'a> {
    pub agent: &'a AgentId,
    pub task: &'a str,
    /// The runs whose results are passed on to the agent, each named by its id or by its agent.
    pub from: &'a [String],
    /// Whether to also list what was left out of the agent's context, which requires reading every
    /// note.
    pub explain: bool,
}

/// The text that an agent starts with, and a record of what went into that text.
#[derive(Debug, Serialize)]
pub struct Context {
    pub agent: AgentId,
    pub stage: Stage,
    pub budget: usize,
    pub bytes: usize,
    pub text: String,
    pub included: Vec<Item>,
    /// The included rules and notes, in the form in which a run records what its agent was given.
    pub given: Given,
    /// How many notes in force, rules and other items the agent was allowed to get, but that are
    /// not in its context.
    pub omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Vec<Item>>,
}

/// The inputs from which one agent's context is built.
struct Builder<'a> {
    project: &'a Project,
    files: &'a Snapshot<'a>,
    request: &'a Request<'a>,
    results: &'a [RunResult],
    file: AgentFile,
    query: Query,
    budget: usize,
}

/// The items that may go into an agent's context and the items that may not, each with a reason.
#[derive(Clone, Default)]
struct Offers {
    offered: Vec<Item>,
    withheld: Vec<Item>,
    /// The rules that the host gives to the agent by itself, which count as given.
    loaded_by_host: Vec<Item>,
    /// How many notes the agent may read, but that were never considered for a place in its
    /// context.
    not_offered: usize,
    /// The project's remaining notes, if its memory is short. They are added to an agent's context
    /// only if everything fits.
    rest_of_memory: Vec<Item>,
}

/// Builds the context for an agent and its task.
pub fn build(project: &Project, request: &Request<'_>) -> Result<Context> {
    assemble(project, request, &[], |_| Delivered::default())
}

/// Builds an agent's context without the rules that reach it in another way, and passes on the
/// results of runs that are not archived yet.
pub fn build_in_host(
    project: &Project,
    request: &Request<'_>,
    results: &[RunResult],
    delivery: Delivery<'_>,
) -> Result<Context> {
    assemble(project, request, results, |files| delivery.to(files, request.agent))
}

fn assemble(
    project: &Project,
    request: &Request<'_>,
    results: &[RunResult],
    delivered: impl FnOnce(&Snapshot<'_>) -> Delivered,
) -> Result<Context> {
    let files = project.files()?;
    let budgets = &project.config.context.budgets;
    // An agent whose file is broken still gets what every agent gets.
    let file = project.or_warn(AgentFile::read(&files, request.agent)).unwrap_or_default();
    let budget = match file.stage {
        _ if request.agent.is_main() => budgets.main,
        Stage::Retired => 0,
        Stage::Transient => budgets.transient,
        Stage::Candidate => budgets.candidate,
        Stage::Permanent => budgets.permanent,
        Stage::Evolved => budgets.evolved,
    };
    let stage = file.stage;
    let query = Query::new(request.task);
    let builder = Builder { project, files: &files, request, results, file, query, budget };
    let mut offers = if stage == Stage::Retired {
        let warning = Error::new(format!("{} is retired, so it gets no context", request.agent));
        project.warn(warning.hint("`penta cluster route TASK` finds an agent that is in use"));
        Offers::default()
    } else {
        builder.offers(&delivered(&files))?
    };
    let packed = offers.pack(budget);
    Ok(Context {
        agent: request.agent.clone(),
        stage,
        budget,
        bytes: packed.text.len(),
        text: packed.text,
        given: given(&[&packed.included[..], &offers.loaded_by_host].concat()),
        included: packed.included,
        omitted: packed.omitted,
        excluded: request
            .explain
            .then(|| [packed.crowded_out, offers.loaded_by_host, offers.withheld].concat()),
    })
}

fn given(items: &[Item]) -> Given {
    let versions = |sections: &[Section]| {
        let items = items.iter().filter(|item| sections.contains(&item.section));
        items.map(|item| (item.id.clone(), item.version.clone())).collect()
    };
    let notes = [Section::Pinned, Section::Inherited, Section::Specialist, Section::Background];
    Given { rules: versions(&[Section::Rule]), notes: versions(&notes), ..Given::default() }
}

impl Offers {
    /// Fits the candidate items for an agent's context into `budget` bytes. If the project's memory
    /// is short, its remaining notes go in too, provided that nothing is then left out.
    fn pack(&mut self, budget: usize) -> pack::Packed {
        let rest = &self.rest_of_memory;
        if !rest.is_empty() {
            let not_offered = self.not_offered.saturating_sub(rest.len());
            let whole = pack::pack([&self.offered[..], rest].concat(), not_offered, budget);
            if whole.omitted == 0 {
                self.withheld.retain(|item| !rest.iter().any(|note| note.is_same_as(item)));
                return whole;
            }
        }
        pack::pack(std::mem::take(&mut self.offered), self.not_offered, budget)
    }
}

impl Builder<'_> {
    fn offers(&self, delivered: &Delivered) -> Result<Offers> {
        let rules = self.offer_rules(delivered)?;
        let mut offers = Knowledge::with(self.project, self.files, |knowledge| {
            let mut offers = rules.clone();
            self.offer_notes(knowledge, &mut offers)?;
            offers.rest_of_memory = self.rest_of_short_memory(knowledge, &offers.offered)?;
            if self.project.config.is_on(Module::Wiki) {
                self.offer_wiki(knowledge, &mut offers)?;
            }
            self.offer_shared_skills(knowledge, &mut offers)?;
            offers.offered.extend(notes::notice_of_gaps(knowledge));
            Ok(offers)
        })?;
        delivered.set_aside(&mut offers);
        if self.request.agent.is_main() {
            offers.offered.extend(self.briefing()?);
        }
        self.offer_results(&mut offers)?;
        Ok(offers)
    }
}
