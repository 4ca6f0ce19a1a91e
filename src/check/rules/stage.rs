//! An agent's stage is earned, or carries a person's override with a reason.

use super::{Check, Context, Problem, Problems, Rule, Severity, Subject};
use crate::check::{Change, Role};
use crate::cluster::{self, Claim, Verdict};
use crate::git::Snapshot;
use crate::kit::Result;
use crate::memory::AgentFile;
use crate::trace::AgentId;

pub const RULE: Rule = Rule {
    name: "unearned-stage",
    summary: "A stage is earned, or has an override with a reason",
    explanation: "A stage decides what an agent is trusted with, so the journal has to bear it \
        out. A stage that a change raises is held to the thresholds from before the change. One \
        that was earned and has slipped since is a warning, and so is one whose evidence this \
        clone lacks.",
    bad: &[(".memory/agents/sql.md", "---\nstage: permanent\n---\n")],
    good: &[(
        ".memory/agents/sql.md",
        "---\nstage: permanent\noverride: {by: Ada, reason: Proven in the billing project}\n---\n",
    )],
    check: Check::Project(|context| context.each(check)),
};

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
        thresholds = context.config_before().thresholds(agent);
        file.evidence.iter_mut().for_each(|evidence| evidence.thresholds = None);
        // What earned a stage before a demotion does not earn it again.
        file.evidence.take_if(|_| before.peak.is_some());
        file.overridden.take_if(|it| Some(&*it) == before.overridden.as_ref());
    }
    let adopted = context.adopted(agent)?;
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
    Ok(problem.into_iter().map(|problem| Problem::new(severity, problem)).collect())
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
