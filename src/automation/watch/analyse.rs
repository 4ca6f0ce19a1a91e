//! Turns what the scanners saw into findings: merges duplicates, assigns ids, and opens, closes and
//! reopens them.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Finding;
use super::local::LocalState;
use super::log::LockedFindings;
use super::scan::{Observation, Scanned};
use super::step::{FindingDetails, Step};
use super::version::ScannedCommit;
use crate::base::{Result, hash, text};
use crate::store::project::Project;

const ID_LENGTH: usize = 12;
const MAX_LINE: usize = 300;
const MAX_DETAIL: usize = 4_000;

/// Everything that the scanners observed in one tick, keyed by the id of the finding.
pub struct Observations {
    pub present: BTreeMap<String, Observation>,
    /// The scanners that did not finish, so that a finding which they did not report may still
    /// exist.
    pub incomplete: BTreeSet<String>,
    version: Option<ScannedCommit>,
}

impl Observations {
    pub fn new(project: &Project, scans: Vec<Scanned>) -> Result<Self> {
        let version = ScannedCommit::checked_out(&project.repo)?;
        let mut survey = Self { present: BTreeMap::new(), incomplete: BTreeSet::new(), version };
        for Scanned { scanner, complete, observations, .. } in scans {
            for observation in observations {
                let (id, mut observation) = cleaned(project, &scanner, observation);
                if let Some(earlier) = survey.present.remove(&id) {
                    observation = merged(observation, earlier);
                }
                survey.present.insert(id, observation);
            }
            if !complete {
                survey.incomplete.insert(scanner);
            }
        }
        Ok(survey)
    }

    /// Adds the steps that open, reopen and close findings to match this tick's observations.
    ///
    /// Clones share findings, but may observe different things. So a clone records a change that it
    /// has seen happen, and otherwise defers to the clone that scanned the newer commit.
    pub fn record(
        &self,
        project: &Project,
        local: &LocalState,
        locked: &mut LockedFindings<'_>,
    ) -> Result<()> {
        let is_before = |a: Option<ScannedCommit>, b: Option<ScannedCommit>| match a.zip(b) {
            Some((a, b)) => a.is_before(b, &project.repo),
            None => Ok(false),
        };
        for (id, Observation { details, .. }) in &self.present {
            let version = match locked.findings.get(id) {
                None => self.version,
                Some(known) if known.is_open() && !has_new_severity(known, details, local) => {
                    continue;
                }
                Some(known) if known.is_open() => known.version,
                Some(closed) if is_before(self.version, closed.version)? => {
                    if local.last_tick.is_none() || local.seen.contains_key(id) {
                        continue;
                    }
                    None
                }
                // The finding never went away in this clone.
                Some(_) if local.seen.contains_key(id) => None,
                Some(_) => self.version,
            };
            locked.add(id, Step::Opened { details: details.clone().into(), version });
        }
        let mut gone = Vec::new();
        for open in locked.findings.values().filter(|finding| finding.is_open()) {
            if self.is_gone(&open.id, &open.details)
                && (local.seen.contains_key(&open.id) || is_before(open.version, self.version)?)
            {
                gone.push(open.id.clone());
            }
        }
        gone.iter().for_each(|id| locked.add(id, Step::Closed { version: self.version }));
        Ok(())
    }

    /// Tells whether a finding is known to be gone: its scanner would have reported it, and did
    /// not.
    pub fn is_gone(&self, id: &str, details: &FindingDetails) -> bool {
        // A `scanner/` finding says why a scan failed, so even an incomplete scan would report it.
        let is_sure =
            !self.incomplete.contains(&details.scanner) || details.rule.starts_with("scanner/");
        is_sure && !self.present.contains_key(id)
    }
}

/// Tells whether this clone has seen a finding's severity change. A change of wording does not
/// count, since it may happen on every tick.
fn has_new_severity(known: &Finding, now: &FindingDetails, local: &LocalState) -> bool {
    let before = local.seen.get(&known.id).map(|it| it.details.severity);
    known.details.severity != now.severity && before != Some(now.severity)
}

/// Redacts and shortens an observation, and returns it with the id of its finding.
fn cleaned(project: &Project, scanner: &str, raw: Observation) -> (String, Observation) {
    let redactor = project.redactor();
    let it = raw.details;
    // Hidden characters go first, since they could split a secret.
    let clean = |text: &str| redactor.text(&text::visible(text));
    let line = |text: &str| text::line(&clean(text), MAX_LINE);
    let id = hash::of(&[&it.rule, &clean(&it.subject)])[..ID_LENGTH].to_owned();
    let details = FindingDetails {
        scanner: scanner.into(),
        rule: line(&it.rule),
        subject: line(&it.subject),
        path: it.path.as_deref().map(line),
        severity: it.severity,
        title: line(&it.title),
        detail: text::shortened(clean(&it.detail).trim(), MAX_DETAIL),
        next: it.next.as_deref().map(line),
    };
    (id, Observation { details, remedy: raw.remedy })
}

/// Merges two observations of one finding: keeps the more severe, and appends the other's detail.
fn merged(later: Observation, earlier: Observation) -> Observation {
    let (mut kept, other) = match later.details.severity > earlier.details.severity {
        true => (later, earlier),
        false => (earlier, later),
    };
    let detail = &mut kept.details.detail;
    let more = &other.details.detail;
    if !detail.contains(more) {
        *detail = text::shortened(format!("{detail}\n{more}").trim(), MAX_DETAIL);
    }
    Observation { remedy: kept.remedy.or(other.remedy), ..kept }
}
