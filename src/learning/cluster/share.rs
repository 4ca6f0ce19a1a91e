//! Proposes sharing an evolved agent's skill with another agent.

use serde::Serialize;

use super::{Agent, pick, read_agents};
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::skill::{Skills, name_of};
use crate::store::cache::Cache;
use crate::store::project::Project;
use crate::store::review::{self, Base, Edit, Edits, Key, Proposal, Proposed};

#[derive(Debug, Serialize)]
pub struct Shared {
    pub from: AgentId,
    pub to: AgentId,
    pub skill: String,
    #[serde(flatten)]
    pub proposed: Proposed,
}

/// Proposes adding a skill's path to the receiving agent's file. The skill is not copied, so later
/// lessons reach both agents.
pub fn share(project: &Project, from: &str, to: &str, skill: Option<&str>) -> Result<Shared> {
    let base = Base::find(project)?;
    let cache = Cache::open(project)?;
    let files = base.files(&project.repo)?;
    let agent = |name| pick(read_agents(project, &cache, &files)?, name);
    let giver = agent(from)?;
    let receiver = agent(to)?;
    check_agents(&giver, &receiver)?;
    let skill = choose_skill(project, &Skills::find(&files, &project.config)?, &giver.id, skill)?;
    if AgentFile::read(&files, &receiver.id)?.shared_skills.contains(&skill) {
        return Err(Error::refusal(format!("{} has {skill} already", receiver.id))
            .hint(format!("`penta context {}` shows what it gets", receiver.id.quoted())));
    }

    let path = AgentFile::path(&receiver.id);
    let mut edits = Edits::default();
    edits.push(receiver.create_file_edit()?);
    edits.push(Edit::AddToList { path, key: "shared_skills".into(), value: skill.clone() });
    let [giving, receiving] = [&giver.id, &receiver.id].map(|id| text::code(id.as_str(), 200));
    let message = format!(
        "Share {} with {}\n\n{giving} is evolved, with {} and {}.\n\
         From now on, the context of {receiving} includes its skill {}.",
        text::line(name_of(&skill), 80),
        receiver.id,
        text::count(giver.tally.successes, "success"),
        text::count(giver.adopted, "adopted suggestion"),
        text::code(&skill, 200),
    );
    let key = Key::share(name_of(&skill), &receiver.id);
    let proposed = review::propose(project, &base, &Proposal { key, message, edits })?;
    Ok(Shared { from: giver.id, to: receiver.id, skill, proposed })
}

fn check_agents(giver: &Agent, receiver: &Agent) -> Result<()> {
    if giver.stage != Stage::Evolved {
        return Err(giver.refuse_below_stage(Stage::Evolved, "can share its skill"));
    }
    if receiver.stage == Stage::Retired || receiver.id == giver.id {
        return Err(Error::refusal(format!("{} cannot be given this skill", receiver.id))
            .hint("name another agent, and one that is not retired"));
    }
    Ok(())
}

fn choose_skill(
    project: &Project,
    skills: &Skills<'_>,
    giver: &AgentId,
    named: Option<&str>,
) -> Result<String> {
    let own = skills.own(project, giver)?;
    let chosen =
        named.map_or(own.first().cloned(), |name| skills.named(name).filter(|it| own.contains(it)));
    chosen.ok_or_else(|| match &own[..] {
        [] => Error::refusal(format!("{giver} has no skill of its own on the default branch"))
            .hint(format!(
                "add `agents: {{{giver}: {{skill: NAME}}}}` to .penta/config.md, and commit it"
            )),
        _ => Error::new(format!("that is not a skill of {giver}"))
            .hint(format!("it has {}", own.join(", "))),
    })
}
