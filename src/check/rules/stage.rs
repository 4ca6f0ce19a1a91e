//! An agent's stage is earned, or carries a person's override with a reason.

use super::{Context, Problems, Rule, Severity, Subject};
use crate::check::{Change, Role};
use crate::cluster::{self, Claim, Verdict};
use crate::config::Config;
use crate::git::Snapshot;
use crate::kit::Result;
use crate::memory::AgentFile;
use crate::skill;
use crate::trace::AgentId;

pub const RULE: Rule = Rule { name: "unearned-stage", check };

fn check(subject: &Subject, context: &Context<'_>) -> Result<Problems> {
    let (Role::Agent(agent), Some(document)) = (&subject.role, subject.well_formed()) else {
        return Ok(Vec::new());
    };
    let Ok(mut file) = document.data::<AgentFile>() else { return Ok(Vec::new()) };
    let before = AgentFile::read(&context.before.files, agent).unwrap_or_default();
    let is_raised = file.stage > before.stage && !is_inherited(context, agent, &file)?;
    if !is_raised && context.before.change != Change::Uncommitted {
        return Ok(Vec::new());
    }
    let mut thresholds = context.config.thresholds(agent);
    if is_raised {
        // A change cannot lower its own bar, name its own, or reuse an override of a lower stage.
        thresholds = Config::load(&context.before.files)
            .map(|(config, _)| config)
            .unwrap_or_default()
            .thresholds(agent);
        file.evidence.iter_mut().for_each(|evidence| evidence.thresholds = None);
        file.overridden.take_if(|it| Some(&*it) == before.overridden.as_ref());
    }
    let adopted = skill::adopted_counts(context.project, context.files)?.remove(agent).unwrap_or(0);
    let claim = Claim { agent, file: &file, adopted, thresholds };
    let verdict = cluster::verify(context.project, &claim)?;
    let severity = match verdict {
        Verdict::FallenBelow(_) if is_raised => return Ok(Vec::new()),
        Verdict::NeverEarned(_) => Severity::Error,
        _ if is_raised => Severity::Error,
        _ => Severity::Warning,
    };
    let problem = verdict
        .problem(&claim)
        .map(|problem| problem.at(document.path(), document.line_of("stage")));
    Ok(problem.into_iter().map(|problem| (severity, problem)).collect())
}

fn is_inherited(context: &Context<'_>, agent: &AgentId, file: &AgentFile) -> Result<bool> {
    let repo = &context.project.repo;
    for commit in context.before.inherited(repo, context.config)? {
        if AgentFile::read(&Snapshot::of_commit(repo, Some(commit))?, agent)
            .is_ok_and(|it| it.stage >= file.stage)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
