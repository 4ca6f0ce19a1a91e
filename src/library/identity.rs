//! Naming the runs that their host left generic: by a tag in the task, then by the alias rules.

use std::sync::LazyLock;

use regex::Regex;

use crate::config::Library;
use crate::kit::text;
use crate::trace::{AgentId, Header};

/// What instructions about the tag have in the place of a name.
const PLACEHOLDERS: [&str; 4] = ["name", "<name>", "{name}", "..."];

/// The agent that a run counts for.
pub fn agent_of(header: &Header, settings: &Library) -> AgentId {
    let (given, task) = (&header.agent, header.task.as_deref());
    if header.origin.conversation {
        return given.clone();
    }
    let is_generic = given.is_built_in() && !given.is_main();
    let agent = task.filter(|_| is_generic).and_then(tag).unwrap_or_else(|| given.clone());
    let alias = settings.aliases.iter().find(|alias| alias.matches(&agent, task));
    alias.map_or(agent, |alias| alias.agent.clone())
}

/// The first `[agent: NAME]` that holds a name.
fn tag(task: &str) -> Option<AgentId> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"\[\s*(?i:agent)\s*[:：]([^\[\]\n]*)\]"));
    let mut names = TAG.captures_iter(task).filter_map(|found| found[1].parse::<AgentId>().ok());
    names.find(|name| {
        !name.is_main() && !PLACEHOLDERS.iter().any(|it| name.as_str().eq_ignore_ascii_case(it))
    })
}
