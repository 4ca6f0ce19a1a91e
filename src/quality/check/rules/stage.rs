//! Checks that an agent's stage is earned, or has a person's override with a reason.

use super::{Check, Context, Rule, Subject};
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Diagnostic, Result, Severity};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::skill;
use crate::learning::cluster::{self, Claim, Verdict};
use crate::quality::check::{Change, Role};
use crate::store::config::{Config, Level, Thresholds};
use crate::store::project::Project;

pub const RULE: Rule = Rule {
    name: "unearned-stage",
    summary: "A stage is earned, or has an override with a reason",
    explanation: "A stage decides what an agent is trusted with, so the journal has to bear it \
        out. A stage that a change raises is held to the thresholds from before the change. A \
        change may not take away what an existing stage rests on, such as its override. One \
        that was earned and has slipped since is a warning, and so is one whose evidence this \
        clone lacks.",
    bad: &[(".memory/agents/sql.md", "---\nstage: permanent\n---\n")],
    good: &[(
        ".memory/agents/sql.md",
        "---\nstage: permanent\noverride: {by: Ada, reason: Proven in the billing project}\n---\n",
    )],
    check: Check::Project(|context| context.each(check)),
};

fn check(subject: &Subject, context: &Context<'_>) -> Result<Vec<Diagnostic>> {
    let (Role::Agent(agent), Some(document)) = (&subject.role, subject.well_formed()) else {
        return Ok(Vec::new());
    };
    let Ok(mut file) = document.data::<AgentFile>() else { return Ok(Vec::new()) };
    let before = AgentFile::read(&context.before.files, agent).unwrap_or_default();
    let is_raised = file.stage > before.stage && !is_inherited(context, agent, &file)?;
    if !is_raised && context.before.change != Change::Uncommitted && !loses_support(context, agent)?
    {
        return Ok(Vec::new());
    }
    let mut thresholds = context.config.thresholds(agent);
    if is_raised {
        // A change that raises a stage cannot lower the thresholds for it, state thresholds of its
        // own, or reuse the override of a lower stage.
        thresholds = context.config_before().thresholds(agent);
        if let Some(evidence) = &mut file.evidence {
            evidence.thresholds = None;
            evidence.adopted = 0;
        }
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
    let Some(error) = verdict.problem(&claim) else { return Ok(Vec::new()) };
    let error = error.at(document.path(), document.line_of("stage"));
    Ok(vec![Diagnostic::new(RULE.name, severity, error)])
}

/// Everything that the verdict on an agent's stage depends on, besides the journal.
#[derive(PartialEq)]
struct StageInputs {
    file: AgentFile,
    adopted: u64,
    thresholds: Thresholds,
    /// Whether the settings make an unearned stage an error.
    is_enforced: bool,
}

impl StageInputs {
    fn read(
        project: &Project,
        files: &Snapshot<'_>,
        config: &Config,
        agent: &AgentId,
    ) -> Result<Self> {
        let file = AgentFile::read(files, agent).unwrap_or_default();
        let adopted = match file.stage {
            Stage::Evolved => skill::adopted_counts(project, files)?.remove(agent).unwrap_or(0),
            _ => 0,
        };
        let is_enforced = matches!(config.check.severity.get(RULE.name), None | Some(Level::Error));
        Ok(Self { file, adopted, thresholds: config.thresholds(agent), is_enforced })
    }

    fn is_unearned(&self, project: &Project, agent: &AgentId) -> Result<bool> {
        let claim =
            Claim { agent, file: &self.file, adopted: self.adopted, thresholds: self.thresholds };
        Ok(matches!(cluster::verify(project, &claim)?, Verdict::NeverEarned(_)))
    }
}

/// Tells whether an agent's stage passed this check before the change, and is unearned after it, as
/// when an override is deleted. The journal is read only if the change touches what the stage
/// depends on.
fn loses_support(context: &Context<'_>, agent: &AgentId) -> Result<bool> {
    let project = context.project;
    let repo = &project.repo;
    let now = StageInputs::read(project, context.files, context.config, agent)?;
    let before = StageInputs::read(project, &context.before.files, context.config_before(), agent)?;
    if now == before || !now.is_unearned(project, agent)? {
        return Ok(false);
    }
    let mut earlier = vec![before];
    for commit in context.before.inherited(repo, context.config)? {
        let files = Snapshot::of_commit(repo, Some(commit))?;
        let config = Config::load(&files).map(|(config, _)| config).unwrap_or_default();
        earlier.push(StageInputs::read(project, &files, &config, agent)?);
    }
    for inputs in earlier.iter().filter(|it| it.is_enforced || !now.is_enforced) {
        if inputs.is_unearned(project, agent)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Tells whether an agent already has the stage that `file` gives it, or a higher one, on the
/// branch that the checked change builds on.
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
