//! Lists and looks up findings, and records a person's feedback on them.

use jiff::Timestamp;
use serde::Serialize;

use super::filter::{Filtered, filter_finding};
use super::finding::{Finding, Findings};
use super::local::LocalState;
use super::log::{self, LockedFindings};
use super::reward::{Rewards, RuleScore};
use super::step::{Decision, Feedback, Step, Verdict};
use crate::base::error::by_prefix;
use crate::base::{Result, text};
use crate::store::journal::Journal;
use crate::store::project::Project;

const MAX_NOTE: usize = 500;

/// A watcher's finding as commands show it, with a score for how welcome its scanner rule's
/// findings have been.
#[derive(Debug, Serialize)]
pub struct ListedFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// How welcome the findings of the scanner rule that produced this finding have been so far.
    #[serde(rename = "standing")]
    pub rule_score: RuleScore,
}

/// Lists all findings in ranked order, including those that are closed or dropped.
pub fn findings(project: &Project, now: Timestamp) -> Result<Vec<ListedFinding>> {
    let findings = current(project)?;
    let rewards = Rewards::learn(&findings, now);
    Ok(rewards
        .rank(findings.values())
        .into_iter()
        .map(|it| ListedFinding::new(it, &rewards))
        .collect())
}

/// Looks up the finding whose id starts with `prefix`.
pub fn find(project: &Project, prefix: &str, now: Timestamp) -> Result<ListedFinding> {
    let findings = current(project)?;
    Ok(ListedFinding::new(find_by_prefix(&findings, prefix)?, &Rewards::learn(&findings, now)))
}

/// Records a person's feedback on a finding, replacing any earlier feedback of theirs on it.
pub fn feedback(
    project: &Project,
    prefix: &str,
    verdict: Verdict,
    note: Option<&str>,
    now: Timestamp,
) -> Result<ListedFinding> {
    let mut locked = LockedFindings::open(project, now)?;
    let id = find_by_prefix(&locked.findings, prefix)?.id.clone();
    let clean = |text: &str| text::line(&project.redactor().text(&text::visible(text)), MAX_NOTE);
    let feedback = Feedback { verdict, by: clean(&project.person()), note: note.map(clean) };
    locked.add(&id, Step::Feedback(feedback));

    // Feedback drops or restores a finding at once. Acting on it waits for the next tick.
    let finding = &locked.findings[&id];
    let mut local = LocalState::load(project);
    let rule_score = Rewards::learn(&locked.findings, now).of(&finding.details.rule);
    let assessment =
        match (verdict, filter_finding(finding, None, rule_score), finding.assessment.decision) {
            (Verdict::Noise, Filtered::Decided(assessment), _) => Some(assessment),
            (_, _, Decision::Drop) => {
                Some(Decision::Report.because("the next tick decides on it again"))
            }
            _ => None,
        };
    if let Some(assessment) =
        assessment.filter(|_| finding.is_open() || local.seen.contains_key(&id))
    {
        locked.add(&id, Step::Decided(assessment.clone()));
        local.seen.entry(id.clone()).and_modify(|seen| seen.assessment = assessment);
    }
    locked.commit(&format!("Record feedback on finding {id}"))?;
    local.save(&project.repo)?;
    find(project, &id, now)
}

/// Reads the findings from the journal, updated with what this clone's last tick saw.
pub(super) fn current(project: &Project) -> Result<Findings> {
    let mut findings = log::read(project, &Journal::open(&project.repo)?)?;
    LocalState::load(project).overlay(&mut findings);
    Ok(findings)
}

fn find_by_prefix<'f>(findings: &'f Findings, prefix: &str) -> Result<&'f Finding> {
    by_prefix(findings.values(), |it| &it.id, prefix, "finding", "penta watch findings --all")
}

impl ListedFinding {
    fn new(finding: &Finding, rewards: &Rewards) -> Self {
        Self { finding: finding.clone(), rule_score: rewards.of(&finding.details.rule) }
    }
}
