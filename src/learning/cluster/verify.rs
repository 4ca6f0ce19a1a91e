//! Checks whether the journal supports the stage that an agent's file records. Nothing here depends
//! on today's date.
//!
//! Anyone who can push can invent runs, so this catches mistakes and not fraud.

use serde::Serialize;

use super::Qualification;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::knowledge::skill;
use crate::store::cache::Cache;
use crate::store::config::Thresholds;
use crate::store::journal::Journal;
use crate::store::project::Project;

/// The stage that an agent's file claims, with the counts and thresholds to check it by.
pub struct Claim<'a> {
    pub agent: &'a AgentId,
    pub file: &'a AgentFile,
    pub adopted: u64,
    pub thresholds: Thresholds,
}

/// Whether the journal supports an agent's recorded stage. A variant that holds text says which
/// requirements the agent lacks now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", content = "lacking", rename_all = "snake_case")]
pub enum Verdict {
    Supported,
    Overridden,
    /// The agent had earned its recorded stage at the journal commit that its file cites as
    /// evidence, but no longer meets the requirements.
    FallenBelow(String),
    /// The agent's file cites, as evidence for its stage, a journal commit that this clone does not
    /// have.
    Unverifiable(String),
    NeverEarned(String),
    /// The agent's file cannot be read, so its stage is not known.
    Unreadable,
}

#[derive(Debug, Serialize)]
pub struct Audited {
    pub id: AgentId,
    /// The agent's recorded stage, which is absent if its file cannot be read.
    pub stage: Option<Stage>,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub problem: Option<Error>,
}

/// Checks the stage in every agent's file in the work tree against the runs in the journal.
pub fn audit(project: &Project) -> Result<Vec<Audited>> {
    if Journal::open(&project.repo)?.tip.is_none() {
        return Err(Error::new("this clone has no journal to check stages against")
            .hint("run `penta sync --fetch-only`; cloning does not bring it"));
    }
    let files = project.files()?;
    let adopted = skill::adopted_counts(project, &files)?;
    let audit = |id: AgentId| {
        let file = match AgentFile::read(&files, &id) {
            Ok(file) => file,
            Err(error) => {
                let verdict = Verdict::Unreadable;
                let problem = Some(error);
                return Ok(Audited { id, stage: None, verdict, problem });
            }
        };
        let adopted = adopted.get(&id).copied().unwrap_or(0);
        let claim =
            Claim { agent: &id, file: &file, adopted, thresholds: project.config.thresholds(&id) };
        let verdict = verify(project, &claim)?;
        let problem = verdict.problem(&claim).map(|problem| problem.in_file(AgentFile::path(&id)));
        Ok(Audited { id, stage: Some(file.stage), verdict, problem })
    };
    AgentFile::owners(&files)?.into_iter().map(audit).collect()
}

/// Refuses a change that raises an agent to a stage which the journal does not support now: runs
/// may have failed, or been marked as failed, since the proposal. If this clone lacks the evidence,
/// it only warns.
pub fn refuse_unearned(
    project: &Project,
    before: &Snapshot<'_>,
    after: &Snapshot<'_>,
) -> Result<()> {
    for agent in &AgentFile::owners(after)? {
        let path = AgentFile::path(agent);
        if before.read(&path) == after.read(&path) {
            continue;
        }
        let was = AgentFile::read(before, agent).unwrap_or_default().stage;
        let Some(file) = AgentFile::read(after, agent).ok().filter(|it| it.stage > was) else {
            continue;
        };
        let adopted = skill::adopted_counts(project, after)?.remove(agent).unwrap_or(0);
        let claim =
            Claim { agent, file: &file, adopted, thresholds: project.config.thresholds(agent) };
        match verify(project, &claim)? {
            Verdict::FallenBelow(lacking) | Verdict::NeverEarned(lacking) => {
                let stage = file.stage;
                let name = agent.quoted();
                let error = Error::refusal(format!("{agent} does not earn {stage} now: {lacking}"));
                return Err(error.hint(format!(
                    "drop this branch, or decide it yourself with \
                     `penta cluster promote {name} --to {stage} --force --reason WHY`"
                )));
            }
            verdict => verdict.problem(&claim).into_iter().for_each(|it| project.warn(it)),
        }
    }
    Ok(())
}

/// Checks whether the runs now in the journal earn the stage that an agent's file records, by the
/// thresholds in the [`Claim`]. If they do not, it checks whether they did at the journal commit
/// that the file's evidence names, by the thresholds recorded there.
pub fn verify(
    project: &Project,
    &Claim { agent, file, adopted, thresholds }: &Claim<'_>,
) -> Result<Verdict> {
    match &file.overridden {
        _ if file.stage <= Stage::Transient => return Ok(Verdict::Supported),
        _ if agent.is_main() => {
            return Ok(Verdict::NeverEarned("the main conversation is never promoted".into()));
        }
        Some(decision) if decision.covers(file.stage) => return Ok(Verdict::Overridden),
        _ => {}
    }
    let qualification = |cache: Cache<'_>, adopted, thresholds| -> Result<Qualification> {
        Ok(Qualification::new(
            cache.tallies()?.remove(agent).unwrap_or_default(),
            adopted,
            thresholds,
        ))
    };
    let cache = Cache::open(project)?;
    let has_journal = cache.journal.tip.is_some();
    let now = qualification(cache, adopted, thresholds)?;
    let lacking = now.shortfall(file.stage);
    let cited = file.evidence.as_ref().and_then(|it| Some((it.journal.parse().ok()?, it)));
    Ok(match cited {
        _ if now.earned() >= file.stage => Verdict::Supported,
        None => Verdict::NeverEarned(lacking),
        Some((commit, _)) if !project.repo.has_commit(commit) => Verdict::Unverifiable(lacking),
        Some((commit, evidence)) => {
            let then = qualification(
                Cache::of(project, Journal::at(&project.repo, Some(commit))?),
                // A rule that has been reverted since still counted then.
                adopted.max(evidence.adopted),
                evidence.thresholds.unwrap_or(thresholds),
            )?;
            match then.earned() >= file.stage {
                true if has_journal => Verdict::FallenBelow(lacking),
                // A clone from a local path has the journal's objects without its ref.
                true => Verdict::Supported,
                false => Verdict::NeverEarned(lacking),
            }
        }
    })
}

impl Verdict {
    /// Turns the verdict on an agent's recorded stage into an error that says what is wrong and
    /// what to do. Returns `None` for a stage that is supported or overridden, and for an
    /// unreadable file.
    pub fn problem(&self, Claim { agent, file, .. }: &Claim<'_>) -> Option<Error> {
        let stage = file.stage;
        let name = agent.quoted();
        Some(match self {
            Self::Supported | Self::Overridden | Self::Unreadable => return None,
            Self::FallenBelow(lacking) => Error::new(format!("{agent} earned {stage}, and has since fallen below it: {lacking}"))
                .hint(format!("`penta cluster demote {name}` proposes the stage that it earns now")),
            Self::Unverifiable(lacking) => {
                Error::new(format!("could not verify that {agent} earned {stage}: the runs here give {lacking}")).hint(
                    "its evidence names a journal commit that this clone lacks; run `penta sync` where it was promoted, \
                     and `penta sync --fetch-only` here (after a purge it is gone for good, so demote it or force it)",
                )
            }
            Self::NeverEarned(lacking) => Error::new(format!("{agent} has not earned {stage}: {lacking}")).hint(format!(
                "if runs are missing here, `penta sync`; to decide it anyway, `penta cluster promote {name} --force --reason WHY`"
            )),
        })
    }
}
