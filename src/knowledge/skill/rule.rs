//! Reads the adopted rules, as their skills have them now.

use std::collections::BTreeMap;

use super::{Suggestion, SuggestionId, SuggestionState, is_project_skill, label};
use crate::base::Result;
use crate::base::document::{Document, Passage, Statement};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::store::project::Project;

/// A rule that has been adopted into a skill.
#[derive(Debug, Clone)]
pub struct Rule {
    pub id: SuggestionId,
    /// The rule's text as its skill has it now, since a person may have reworded it there.
    pub text: String,
    pub target: String,
    pub agents: Vec<AgentId>,
}

impl Rule {
    /// Tells whether an agent gets the rule. Rules in the project's skill are for every agent.
    pub fn is_for(&self, agent: &AgentId) -> bool {
        self.agents.contains(agent) || is_project_skill(&self.target)
    }
}

/// Lists the rules of the applied suggestions. A file that cannot be read gives a warning.
pub fn adopted_rules(project: &Project, files: &Snapshot<'_>) -> Result<Vec<Rule>> {
    let (mut rules, mut skills) =
        (Vec::new(), BTreeMap::<String, (Vec<Passage>, Vec<Statement>)>::new());
    for path in SuggestionState::Applied.paths(files)? {
        let parse = |file: Option<Document>| file.map(|file| file.data()).transpose();
        let read = Document::read(files, &path).and_then(parse);
        let Some(Suggestion { id, rule, target, agents, evolution, .. }) =
            project.or_warn(read).flatten()
        else {
            continue;
        };
        let (passages, statements) = skills.entry(target.clone()).or_insert_with(|| {
            let skill = project.or_warn(Document::read(files, &target)).flatten();
            skill.map(|skill| (skill.passages(), skill.statements())).unwrap_or_default()
        });
        let label = label(&id);
        let marked = passages.iter().find(|passage| passage.comments.contains(&label));
        let is_still_there = |line: &&str| statements.iter().any(|it| it.text == *line);
        let text = match &evolution {
            Some(evolution) => Vec::from_iter(evolution.lines().filter(is_still_there)).join(" "),
            None => marked.map_or(rule, |it| it.text.clone()),
        };
        if evolution.is_none() || !text.is_empty() {
            rules.push(Rule { id, text, target, agents });
        }
    }
    Ok(rules)
}
