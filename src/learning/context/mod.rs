//! The text that an agent starts with: what its stage opens to it and its task calls for.
//!
//! Each of [`notes`], [`skills`] and [`relay`] offers items, best first, and [`pack`] takes as
//! many as the stage's budget holds.

mod briefing;
mod item;
mod notes;
mod pack;
mod relay;
mod skills;

use serde::Serialize;

pub use item::{Item, Section};
pub use relay::Finding;

use crate::base::git::Snapshot;
use crate::base::relevance::Query;
use crate::base::trace::{AgentId, Given};
use crate::base::{Error, Result};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::search::Knowledge;
use crate::store::config::Module;
use crate::store::project::Project;

pub struct Request<'a> {
    pub agent: &'a AgentId,
    pub task: &'a str,
    /// Runs whose results it is to be told, each by its id or its agent's name.
    pub from: &'a [String],
    /// Also list what was left out, which takes a look at every note.
    pub explain: bool,
}

#[derive(Debug, Serialize)]
pub struct Context {
    pub agent: AgentId,
    pub stage: Stage,
    pub budget: usize,
    pub bytes: usize,
    pub text: String,
    pub included: Vec<Item>,
    /// The rules and notes among them, as the run format takes them.
    pub given: Given,
    /// How many notes in force, rules and results it could have been given, and was not.
    pub omitted: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Vec<Item>>,
}

/// What the offers are drawn up from.
struct Brief<'a> {
    project: &'a Project,
    files: &'a Snapshot<'a>,
    request: &'a Request<'a>,
    findings: &'a [Finding],
    file: AgentFile,
    query: Query,
    budget: usize,
}

/// Items that may go in, and items that may not, each with its reason.
#[derive(Default)]
struct Offers {
    offered: Vec<Item>,
    withheld: Vec<Item>,
    /// Notes that it may read, and that were not even offered.
    passed_over: usize,
}

pub fn build(project: &Project, request: &Request<'_>) -> Result<Context> {
    build_with(project, request, &[])
}

/// Also relays what runs have found that are not in the archive yet.
pub fn build_with(
    project: &Project,
    request: &Request<'_>,
    findings: &[Finding],
) -> Result<Context> {
    let (files, budgets) = (project.files()?, &project.config.context.budgets);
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
    let (stage, query) = (file.stage, Query::new(request.task));
    let brief = Brief { project, files: &files, request, findings, file, query, budget };
    let offers = if stage == Stage::Retired {
        let warning = Error::new(format!("{} is retired, so it gets no context", request.agent));
        project.warn(warning.hint("`penta cluster route TASK` finds an agent that is in use"));
        Offers::default()
    } else {
        brief.offers()?
    };
    let packed = pack::pack(offers.offered, offers.passed_over, budget);
    Ok(Context {
        agent: request.agent.clone(),
        stage,
        budget,
        bytes: packed.text.len(),
        text: packed.text,
        given: given(&packed.included),
        included: packed.included,
        omitted: packed.omitted,
        excluded: request.explain.then(|| [packed.crowded_out, offers.withheld].concat()),
    })
}

fn given(items: &[Item]) -> Given {
    let versions = |sections: &[Section]| {
        let items = items.iter().filter(|item| sections.contains(&item.section));
        items.map(|item| (item.id.clone(), item.version.clone())).collect()
    };
    let notes = [Section::Pinned, Section::Inherited, Section::Specialist, Section::Background];
    Given { rules: versions(&[Section::Rule]), notes: versions(&notes), cut: 0 }
}

impl Brief<'_> {
    fn offers(&self) -> Result<Offers> {
        let rules = self.rules()?;
        let mut offers = Knowledge::with(self.project, self.files, |knowledge| {
            let mut offers = Offers { offered: rules.clone(), ..Offers::default() };
            self.offer_notes(knowledge, &mut offers)?;
            if self.project.config.is_on(Module::Wiki) {
                self.offer_wiki(knowledge, &mut offers)?;
            }
            self.offer_shared_skills(knowledge, &mut offers)?;
            Ok(offers)
        })?;
        if self.request.agent.is_main() {
            offers.offered.extend(self.briefing()?);
        }
        self.offer_results(&mut offers)?;
        Ok(offers)
    }
}
