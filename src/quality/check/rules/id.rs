//! Checks that the `id` of an agent or a suggestion matches its file's name.

use super::{Check, Rule, Subject};
use crate::base::{Diagnostic, Error, text};
use crate::quality::check::Role;
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "id-mismatch",
    summary: "An agent's or a suggestion's id matches its file's name",
    explanation: "penta finds these files by their names. One that was copied or renamed without \
        its `id` would be filed as one thing and read as another. In a name, characters such as \
        `:` are percent-encoded.",
    bad: &[(".memory/agents/sql.md", "---\nid: reviewer\nstage: transient\n---\n")],
    good: &[(".memory/agents/sql.md", "---\nid: sql\nstage: transient\n---\n")],
    check: Check::File(check),
};

fn check(subject: &Subject, _: &Config) -> Vec<Diagnostic> {
    let Some(file) = subject.well_formed() else { return Vec::new() };
    let name = match &subject.role {
        Role::Agent(agent) if agent.escaped() != subject.stem() => {
            let error = Error::new("penta does not look for this agent's file under this name")
                .at(file.path(), 1)
                .hint(format!("rename it to `{}.md`", agent.escaped()));
            return vec![subject.diagnostic(RULE.name, error)];
        }
        Role::Agent(agent) => agent.as_str(),
        Role::Suggestion(_) => subject.stem(),
        _ => return Vec::new(),
    };
    let Some(id) = subject.id().filter(|id| id != name) else { return Vec::new() };
    let (id, name) = (text::code(&id, 80), text::code(name, 80));
    let error = file.error_at("id", format!("the id is {id}, and the file is named for {name}"));
    vec![subject.diagnostic(RULE.name, error.hint("change one to match the other"))]
}
