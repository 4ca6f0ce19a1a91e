//! Runs the quality gate when a sub-agent stops, in projects that opt in, and has the host send the
//! sub-agent back if its work fails.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::archive;
use crate::base::trace::action::{Action, Effect};
use crate::base::trace::{Ending, Run, Step, calls, each_string};
use crate::base::{Error, Result, text};
use crate::hosts::HookHost;
use crate::hosts::hook::{Event, Reply, Reported};
use crate::quality::gate::{self, Awaited, Deliverable, MAX_ROUNDS, Report, Submission};
use crate::store::config::Module;
use crate::store::project::Project;

/// The names of the arguments in which hosts' editing tools take a file's path.
const PATH_KEYS: [&str; 4] = ["file_path", "notebook_path", "path", "target_file"];

/// Returns the run that the gate has to review, if the events say that a sub-agent has just
/// completed its work and the project gates sub-agents.
pub fn due<'e>(project: &Project, host: HookHost, events: &'e [Event]) -> Option<&'e Reported> {
    let is_on = project.config.gate.hooks
        && project.config.is_on(Module::Gate)
        && host.hooks().can_send_back();
    events.iter().filter(|_| is_on).find_map(|event| match event {
        Event::Stopped { run, .. } if run.ending == Some(Ending::Completed) => Some(run),
        _ => None,
    })
}

/// Has the gate review a sub-agent's work, and returns the hook's reply to the host. The reply is a
/// notice for the person if the gate could not run, or if it neither passed the work nor sent it
/// back to the sub-agent.
pub fn gate(project: &Project, reported: &Reported) -> Reply {
    let agent = text::code(reported.agent.as_ref().map_or("", |it| it.as_str()), 100);
    let notice = match review(project, reported) {
        Ok(report) if report.is_released() => return Reply::Nothing,
        Ok(report) if report.waits_for == Some(Awaited::Author) => {
            return Reply::SendBack(findings(&report));
        }
        Ok(Report { id, verdict, reason, .. }) => {
            Error::new(format!("the work of {agent} is not released ({verdict}): {reason}"))
                .hint(format!("see `penta gate status {id}`"))
        }
        Err(error) => Error {
            hint: error.hint.clone(),
            ..Error::new(format!("the work of {agent} was not reviewed: {error}"))
        },
    };
    project.warn(notice.clone());
    Reply::Notice(format!(
        "penta: {notice}. Next: {}",
        notice.hint.as_deref().unwrap_or("see `penta status`")
    ))
}

fn review(project: &Project, reported: &Reported) -> Result<Report> {
    let run = archive::run_so_far(reported);
    let task = run.header.task.clone().ok_or_else(|| {
        Error::new("its task is not known").hint("let the host keep its transcripts")
    })?;
    let mut deliverable = Deliverable { task, ..Deliverable::default() };
    let root = project.repo.root();
    for file in
        edited_files(&run).into_iter().map(|file| root.join(file)).filter(|file| file.is_file())
    {
        deliverable.add_any_file(&project.repo, &file)?;
    }
    let said = run.steps.iter().rev().find(|step| matches!(step, Step::FinalAnswer { .. }));
    let answer = reported.answer.as_deref().or(said.and_then(Step::text));
    if answer.is_none() && deliverable.all_paths().next().is_none() {
        return Err(Error::new("it edited no file, and its answer is not known")
            .hint("let the host keep its transcripts"));
    }
    deliverable.add_answer(answer.unwrap_or_default().into());
    let id = run.id()?;
    let submission = Submission { deliverable, run: Some(id.clone()), ..Submission::default() };
    let gating = with_secrets_of(&run, answer.unwrap_or_default(), project)?;
    let report = gate::run_for_author(&gating, &submission, id.as_str());
    gating.take_warnings().into_iter().for_each(|warning| project.warn(warning));
    report
}

/// Returns a copy of the project whose redaction patterns include the secret values found in a run.
/// The gate quotes the task, the answer and the files, where such a value may appear with no
/// context that marks it as a secret.
fn with_secrets_of(run: &Run, answer: &str, project: &Project) -> Result<Project> {
    let mut redactor = project.redactor();
    redactor.learn(run.header.task.as_deref().unwrap_or_default());
    run.steps.iter().for_each(|step| redactor.learn_step(step));
    redactor.learn(answer);
    let mut gating = project.with_folder(project.repo.root())?;
    gating.config.redact.patterns.extend(redactor.learned_patterns());
    Ok(gating)
}

/// Lists the files that a run's editing tools name. Files written through a shell are left out,
/// since they cannot be told from the work of other agents.
fn edited_files(run: &Run) -> BTreeSet<PathBuf> {
    static PATCHED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"\*\*\* (?:Add File|Update File|Move to): ([^\r\n\\]+)"));
    let mut files = BTreeSet::new();
    for call in calls(&run.steps) {
        if Action::of(&call, false).effect == Effect::EditsFiles {
            files.extend(
                PATH_KEYS.iter().filter_map(|key| call.input[key].as_str()).map(PathBuf::from),
            );
        }
        each_string(&mut call.input.clone(), &mut |text| {
            files.extend(PATCHED.captures_iter(text).map(|it| it[1].trim().into()))
        });
    }
    files
}

/// Writes the message that tells a sub-agent to continue its work and fix the problems that the
/// gate found.
fn findings(report: &Report) -> String {
    let list = report.worst_findings();
    format!(
        "The quality gate sent your work back (round {} of at most {MAX_ROUNDS}). Put these right, the gravest first:\n{list}\
         Then give your whole report again, since only your last message is delivered.",
        report.rounds
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::trace::{AgentId, Header};

    #[test]
    fn only_files_that_a_tool_changed_are_gated() {
        let steps = [
            ("Edit", json!({"file_path": "edited.rs", "old_string": "a"})),
            ("create_file", json!({"path": "created.rs", "text": "a"})),
            ("apply_patch", json!("*** Begin Patch\n*** Update File: patched.rs\n")),
            ("Read", json!({"file_path": "read.rs"})),
            ("mcp__billing__get_credits", json!({"path": "ledger.csv"})),
        ]
        .map(|(tool, input)| Step::ToolCall {
            id: tool.into(),
            tool: tool.into(),
            input,
            parallel: false,
            input_hash: None,
        });
        let run = Run { header: Header::new("codex", AgentId::unnamed()), steps: steps.into() };
        assert_eq!(
            edited_files(&run),
            ["created.rs", "edited.rs", "patched.rs"].map(PathBuf::from).into()
        );
    }
}
