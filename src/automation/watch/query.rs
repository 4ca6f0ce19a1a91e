//! Reading findings, and a person's word on them.

use jiff::Timestamp;
use serde::Serialize;

use super::filter::{Weighed, weigh};
use super::finding::{Finding, Findings};
use super::ledger::{self, Ledger};
use super::local::Local;
use super::reward::{Rewards, Standing};
use super::step::{Decision, Feedback, Step, Verdict};
use crate::base::error::by_prefix;
use crate::base::{Result, text};
use crate::store::journal::Journal;
use crate::store::project::Project;

const MAX_NOTE: usize = 500;

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub finding: Finding,
    /// Of its rule.
    pub standing: Standing,
}

/// All of them, closed and dropped ones too, ranked.
pub fn findings(project: &Project, now: Timestamp) -> Result<Vec<Listed>> {
    let findings = current(project)?;
    let rewards = Rewards::learn(&findings, now);
    Ok(rewards.rank(findings.values()).into_iter().map(|it| Listed::new(it, &rewards)).collect())
}

pub fn find(project: &Project, prefix: &str, now: Timestamp) -> Result<Listed> {
    let findings = current(project)?;
    Ok(Listed::new(chosen(&findings, prefix)?, &Rewards::learn(&findings, now)))
}

/// It replaces the same person's earlier word on that finding.
pub fn feedback(
    project: &Project,
    prefix: &str,
    verdict: Verdict,
    note: Option<&str>,
    now: Timestamp,
) -> Result<Listed> {
    let mut ledger = Ledger::open(project, now)?;
    let id = chosen(&ledger.findings, prefix)?.id.clone();
    let clean = |text: &str| text::line(&project.redactor().text(&text::visible(text)), MAX_NOTE);
    let feedback = Feedback { verdict, by: clean(&project.person()), note: note.map(clean) };
    ledger.add(&id, Step::Feedback(feedback));

    // Dropping it, or taking it back, need not wait for a tick. Acting on it does.
    let (finding, mut local) = (&ledger.findings[&id], Local::load(project));
    let standing = Rewards::learn(&ledger.findings, now).of(&finding.sighting.rule);
    let ruling = match (verdict, weigh(finding, None, standing), finding.ruling.decision) {
        (Verdict::Noise, Weighed::Ruled(ruling), _) => Some(ruling),
        (_, _, Decision::Drop) => Some(Decision::Report.because("the next tick weighs it anew")),
        _ => None,
    };
    if let Some(ruling) = ruling.filter(|_| finding.is_open() || local.seen.contains_key(&id)) {
        ledger.add(&id, Step::Decided(ruling.clone()));
        local.seen.entry(id.clone()).and_modify(|seen| seen.ruling = ruling);
    }
    ledger.commit(&format!("Record feedback on finding {id}"))?;
    local.save(&project.repo)?;
    find(project, &id, now)
}

/// As this clone sees them.
pub(super) fn current(project: &Project) -> Result<Findings> {
    let mut findings = ledger::read(project, &Journal::open(&project.repo)?)?;
    Local::load(project).overlay(&mut findings);
    Ok(findings)
}

fn chosen<'f>(findings: &'f Findings, prefix: &str) -> Result<&'f Finding> {
    by_prefix(findings.values(), |it| &it.id, prefix, "finding", "penta watch findings --all")
}

impl Listed {
    fn new(finding: &Finding, rewards: &Rewards) -> Self {
        Self { finding: finding.clone(), standing: rewards.of(&finding.sighting.rule) }
    }
}
