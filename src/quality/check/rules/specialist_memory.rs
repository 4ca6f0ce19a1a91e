//! Checks that only an agent that is or was permanent has specialist memory.

use std::collections::BTreeMap;

use super::{Check, Context, Rule, Subject};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Diagnostic, Error, Result, Severity, text};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::quality::check::Role;

pub const RULE: Rule = Rule {
    name: "unearned-memory",
    summary: "Only an agent that is or was permanent has specialist memory",
    explanation: "Specialist memory is the body of an agent's file and the notes in its folder. \
        It is given out from `permanent` on, so before that nothing would read it. An agent that \
        was demoted or retired keeps it: its `peak`, or the git history of its file, shows that \
        it was permanent. A shallow clone may lack that history, so there this is a warning.",
    bad: &[(".memory/agents/sql.md", "---\nstage: transient\n---\n\nOrders are in `shop`.\n")],
    good: &[
        (".memory/agents/sql.md", "---\nstage: transient\n---\n"),
        (".memory/project-memory.md", "Orders are in `shop`.\n"),
    ],
    check: Check::Project(check),
};

fn check(context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let mut files_by_agent = BTreeMap::<_, Vec<_>>::new();
    for subject in &context.catalog.selected {
        if let Role::Agent(agent) | Role::Note(agent) = &subject.role
            && subject.well_formed().is_some_and(|file| file.has_content())
        {
            files_by_agent.entry(agent).or_default().push(subject);
        }
    }
    let mut diagnostics = Vec::new();
    for (agent, subjects) in files_by_agent {
        // A file that cannot be read says nothing of the stage, and another rule reports it.
        let Ok(file) = AgentFile::read(context.files, agent) else { continue };
        if !shows_permanent(&file) && !was_permanent(context, agent)? {
            let is_shallow = context.project.repo.is_shallow();
            diagnostics.extend(subjects.into_iter().map(|it| diagnostic(it, agent, is_shallow)));
        }
    }
    Ok(diagnostics)
}

fn shows_permanent(file: &AgentFile) -> bool {
    file.stage >= Stage::Permanent || file.peak >= Some(Stage::Permanent)
}

/// Tells whether git's history shows that an agent was ever permanent. The commits of the change
/// that is being checked do not count.
fn was_permanent(context: &Context<'_>, agent: &AgentId) -> Result<bool> {
    let repo = &context.project.repo;
    let inherited = context.before.inherited(repo, context.config)?;
    for tip in context.before.commit.into_iter().chain(inherited) {
        for commit in repo.commits_changing(tip, &AgentFile::path(agent))? {
            let file = AgentFile::read(&Snapshot::of_commit(repo, Some(commit))?, agent);
            if file.is_ok_and(|file| shows_permanent(&file)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn diagnostic(subject: &Subject, agent: &AgentId, is_shallow: bool) -> Diagnostic {
    let agent = text::code(agent.as_str(), 80);
    let (severity, message, hint) = if is_shallow {
        let message = format!("could not verify that {agent} was ever permanent");
        (Severity::Warning, message, "this clone is shallow; `git fetch --unshallow` completes it")
    } else {
        let message = format!("{agent} has specialist memory, and has never been permanent");
        (Severity::Error, message, "move the text to the project's memory, or promote the agent")
    };
    let line = subject
        .fenced()
        .map_or(1, |file| file.line_at(file.text().len() - file.body().trim_start().len()));
    Diagnostic::new(RULE.name, severity, Error::new(message).at(&subject.path, line).hint(hint))
}
