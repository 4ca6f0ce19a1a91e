//! Offers an agent its adopted rules, and passages from the skills that are shared with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Builder, Item, Offers, Section};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::hosts;
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::search::Knowledge;
use crate::knowledge::skill::{self, Skills};

/// The most passages that a context quotes from all shared skills together. The agent can read the
/// rest in the skills' files.
const PASSAGES: usize = 8;
/// Why a rule, a note or a passage is left out of a context when the agent has it already.
const LOADED_BY_HOST: &str = "the host loads its file";

/// Describes which rules an agent's host delivers by itself, through its instruction files or its
/// hooks. Those rules are left out of the context that penta builds.
#[derive(Clone, Copy)]
pub struct Delivery<'a> {
    /// The host's name, as the table of hosts has it.
    pub host: &'a str,
    /// Whether the host's hooks deliver a rule that has a trigger at the tool call which matches
    /// that trigger.
    pub has_call_hooks: bool,
}

/// The rules that an agent gets through its host's instruction files or hooks, and that its context
/// therefore leaves out.
#[derive(Default)]
pub(super) struct Delivered {
    /// The real paths of the files that the host gives to the agent.
    files: BTreeSet<String>,
    has_call_hooks: bool,
}

impl Delivery<'_> {
    pub(super) fn to(self, files: &Snapshot<'_>, agent: &AgentId) -> Delivered {
        let files = skill::loaded_by(files, self.host, agent);
        Delivered { files, has_call_hooks: self.has_call_hooks }
    }
}

impl Delivered {
    /// Removes from the candidates for an agent's context the notes and passages whose file the
    /// host loads anyway, as when an instruction file imports the project's memory.
    pub(super) fn set_aside(&self, offers: &mut Offers) {
        let is_loaded =
            |item: &mut Item| item.path.as_ref().is_some_and(|it| self.files.contains(it));
        let mut loaded: Vec<_> = offers.rest_of_memory.extract_if(.., is_loaded).collect();
        offers.not_offered = offers.not_offered.saturating_sub(loaded.len());
        loaded.extend(offers.offered.extract_if(.., is_loaded));
        let with_reason = |item| Item { reason: LOADED_BY_HOST.into(), ..item };
        offers.loaded_by_host.extend(loaded.into_iter().map(with_reason));
    }
}

impl Builder<'_> {
    /// Offers the adopted rules for an agent: its own before the project's, and within each group
    /// the most relevant to the task first. Rules that reach it in another way are left out.
    pub(super) fn offer_rules(&self, delivered: &Delivered) -> Result<Offers> {
        let agent = self.request.agent;
        let mut rules = skill::adopted_rules(self.project, self.files)?;
        // The main conversation also gets the rules for the host's built-in agents, since it writes
        // their instructions.
        let is_passed_on = |rule: &skill::Rule| {
            agent.is_main() && rule.agents.iter().any(hosts::is_built_in_agent)
        };
        rules.retain(|rule| rule.is_for(agent) || is_passed_on(rule));
        rules.sort_by_cached_key(|rule| {
            (!rule.agents.contains(agent), Reverse(self.query.overlap(&rule.text)))
        });
        let mut offers = Offers::default();
        for rule in &rules {
            let (list, reason) = if rule.trigger.is_some() && delivered.has_call_hooks {
                (&mut offers.withheld, "it arrives with the call that its trigger fires on")
            } else if rule.is_in_any(self.files, &delivered.files) {
                (&mut offers.loaded_by_host, LOADED_BY_HOST)
            } else if rule.agents.contains(agent) {
                (&mut offers.offered, "adopted for this agent")
            } else {
                (&mut offers.offered, "adopted for the project")
            };
            let item = Item::new(Section::Rule, rule.id.as_str(), &worded(rule), reason);
            list.push(Item { version: rule.version(), ..item.at(&rule.target) });
        }
        Ok(offers)
    }

    /// Offers the name and description of each shared skill, and then the passages that are most
    /// relevant to the task. Among equally relevant passages, adopted rules come first.
    pub(super) fn offer_shared_skills(
        &self,
        knowledge: &Knowledge<'_>,
        offers: &mut Offers,
    ) -> Result<()> {
        let mut passages = Vec::new();
        for (path, reason) in self.shared_skills()? {
            let Some(page) = knowledge.page(&path)? else {
                let warning = Error::new(format!("the shared skill {path} is not there"));
                let file = AgentFile::path(self.request.agent);
                self.project.warn(warning.in_file(file).hint("correct `shared_skills`"));
                continue;
            };
            let item = |text: &str| Item::new(Section::SharedSkill, &path, text, &reason).at(&path);
            let about = page.description.as_ref().map_or(String::new(), |it| format!(": {it}"));
            offers.offered.push(item(&format!("{}{about}", text::code(&path, 200))));
            let is_rule = |text: &str| text.starts_with(skill::LESSONS_HEADING);
            let parts = page.parts.iter().filter(|it| Some(&it.text) != page.description.as_ref());
            passages.extend(
                parts.map(|it| (is_rule(&it.text), self.query.overlap(&it.text), item(&it.text))),
            );
        }
        passages.sort_by_key(|(is_rule, overlap, _)| Reverse((*overlap, *is_rule)));
        offers.offered.extend(passages.into_iter().take(PASSAGES).map(|(.., item)| item));
        Ok(())
    }

    /// Maps the path of each skill that is shared with the agent to the reason why. An evolved
    /// agent also gets the skills of the other evolved agents.
    fn shared_skills(&self) -> Result<BTreeMap<String, String>> {
        let mut shared = BTreeMap::new();
        if self.file.stage == Stage::Evolved {
            let skills = Skills::find(self.files, &self.project.config)?;
            for peer in AgentFile::owners(self.files)?.iter().filter(|it| *it != self.request.agent)
            {
                if AgentFile::read(self.files, peer).is_ok_and(|file| file.stage == Stage::Evolved)
                {
                    let reason = format!("the skill of {peer}, which is evolved too");
                    shared.extend(
                        skills.own(self.project, peer)?.into_iter().map(|it| (it, reason.clone())),
                    );
                }
            }
        }
        for path in &self.file.shared_skills {
            shared.insert(path.clone(), "shared with this agent".into());
        }
        Ok(shared)
    }
}

/// Returns a rule's text for an agent that gets it at the start. If the text does not name the
/// rule's trigger, that is added, since the rule may make no sense without it.
fn worded(rule: &skill::Rule) -> String {
    match rule.trigger.as_ref().filter(|it| !rule.text.contains(&it.text)) {
        Some(trigger) => format!("{} (On {trigger}.)", rule.text),
        None => rule.text.clone(),
    }
}
