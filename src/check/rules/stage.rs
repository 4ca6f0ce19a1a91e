//! An agent's stage is earned, or carries a person's override with a reason.

use super::{Context, Problems, Rule, Severity, Subject};
use crate::check::Role;
use crate::cluster::{Verdict, verify};
use crate::config::Config;
use crate::git::Snapshot;
use crate::kit::Result;
use crate::memory::AgentFile;
use crate::review::Base;
use crate::skill;
use crate::trace::AgentId;

pub const RULE: Rule = Rule { name: "unearned-stage", check };

fn check(subject: &Subject, context: &Context<'_>) -> Result<Problems> {
    let (Role::Agent(agent), Some(document)) = (&subject.role, subject.well_formed()) else {
        return Ok(Vec::new());
    };
    let Ok(file) = document.data::<AgentFile>() else { return Ok(Vec::new()) };
    let before = AgentFile::read(context.before, agent).unwrap_or_default();
    let is_raised = file.stage > before.stage && !is_on_default_branch(context, agent, &file)?;

    // An override is for the stage that it was given with.
    let overridden =
        file.overridden.as_ref().filter(|it| !is_raised || Some(*it) != before.overridden.as_ref());
    if !agent.is_main() && overridden.is_some_and(|it| !it.reason.trim().is_empty()) {
        return Ok(Vec::new());
    }
    // A change is held to the thresholds from before it, so it cannot lower its own bar.
    let (thresholds, thresholds_then) = if is_raised {
        let thresholds = Config::load(context.before)
            .map(|(config, _)| config)
            .unwrap_or_default()
            .thresholds(agent);
        (thresholds, thresholds)
    } else {
        let thresholds = context.config.thresholds(agent);
        (
            thresholds,
            file.evidence.as_ref().and_then(|evidence| evidence.thresholds).unwrap_or(thresholds),
        )
    };
    let adopted = skill::adopted_counts(context.project, context.files)?.remove(agent).unwrap_or(0);

    let stage = file.stage;
    let problem = |severity, message: String, hint: &str| {
        vec![(severity, document.error_at("stage", message).hint(hint))]
    };
    Ok(match verify(context.project, agent, &file, adopted, thresholds, thresholds_then)? {
        Verdict::Supported => Vec::new(),
        Verdict::FallenBelow(_) if is_raised => Vec::new(),
        Verdict::FallenBelow(lacking) => problem(
            Severity::Warning,
            format!("{agent} earned {stage}, and has since fallen below it: {lacking}"),
            "consider a lower stage",
        ),
        Verdict::Unverifiable(lacking) => problem(
            if is_raised { Severity::Error } else { Severity::Warning },
            format!("could not verify that {agent} earned {stage}: the runs here give {lacking}"),
            "its evidence names a journal commit that this clone lacks; run `penta sync --fetch-only`, then check again",
        ),
        Verdict::NeverEarned(lacking) => problem(
            Severity::Error,
            format!("{agent} has not earned {stage}: {lacking}"),
            &format!(
                "let `penta cluster promote {}` propose it, or add `override: {{by: NAME, reason: WHY}}`",
                agent.quoted()
            ),
        ),
    })
}

/// A stage that the default branch has was checked on its way there. Merging it is no raise.
fn is_on_default_branch(context: &Context<'_>, agent: &AgentId, file: &AgentFile) -> Result<bool> {
    let repo = &context.project.repo;
    let base = Base::look_up(repo, context.config)?;
    for tip in base.iter().flat_map(|base| [base.local, base.remote]).flatten() {
        if AgentFile::read(&Snapshot::of_commit(repo, Some(tip))?, agent)
            .is_ok_and(|known| known == *file)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
