//! Offers an agent its adopted rules, and passages from the skills that are shared with it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Builder, Item, Offers, Section};
use crate::base::{Error, Result, text};
use crate::hosts;
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::search::Knowledge;
use crate::knowledge::skill::{self, Skills};

/// The most passages that a context quotes from all shared skills together. The agent can read the
/// rest in the skills' files.
const PASSAGES: usize = 8;

impl Builder<'_> {
    /// Lists the adopted rules for an agent: its own before the project's, and within each group
    /// the most relevant to the task first.
    pub(super) fn rules(&self) -> Result<Vec<Item>> {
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
        let item = |rule: &skill::Rule| {
            let whom = if rule.agents.contains(agent) { "this agent" } else { "the project" };
            Item::new(Section::Rule, rule.id.as_str(), &rule.text, format!("adopted for {whom}"))
                .at(&rule.target)
        };
        Ok(rules.iter().map(item).collect())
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
