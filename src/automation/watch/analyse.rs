//! From what the scanners saw to findings: merged, named, opened, closed and reopened.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::Finding;
use super::ledger::Ledger;
use super::local::Local;
use super::scan::{Observation, Scanned};
use super::step::{Sighting, Step};
use super::version::Version;
use crate::base::{Result, hash, text};
use crate::store::project::Project;

const ID_LENGTH: usize = 12;
const MAX_LINE: usize = 300;
const MAX_DETAIL: usize = 4_000;

/// One tick's observations, each under the id of its finding.
pub struct Survey {
    pub present: BTreeMap<String, Observation>,
    /// The scanners whose silence proves nothing.
    pub incomplete: BTreeSet<String>,
    version: Option<Version>,
}

impl Survey {
    pub fn new(project: &Project, scans: Vec<Scanned>) -> Result<Self> {
        let version = Version::checked_out(&project.repo)?;
        let mut survey = Self { present: BTreeMap::new(), incomplete: BTreeSet::new(), version };
        for Scanned { scanner, complete, observations, .. } in scans {
            for observation in observations {
                let (id, new) = cleaned(project, &scanner, observation);
                let old = survey.present.remove(&id);
                survey.present.insert(id, old.into_iter().fold(new, merged));
            }
            survey.incomplete.extend((!complete).then_some(scanner));
        }
        Ok(survey)
    }

    /// Opens, reopens and closes.
    ///
    /// Clones share findings, and need not see the same. So a clone believes a change that it has
    /// watched happen, and otherwise whoever looked at the newer commit.
    pub fn record(&self, project: &Project, local: &Local, ledger: &mut Ledger<'_>) -> Result<()> {
        let is_before = |a: Option<Version>, b: Option<Version>| match a.zip(b) {
            Some((a, b)) => a.is_before(b, &project.repo),
            None => Ok(false),
        };
        for (id, Observation { sighting, .. }) in &self.present {
            let version = match ledger.findings.get(id) {
                None => self.version,
                Some(known) if known.is_open() && !has_moved(known, sighting, local) => continue,
                Some(known) if known.is_open() => known.version,
                Some(closed) if is_before(self.version, closed.version)? => {
                    if local.last_tick.is_none() || local.seen.contains_key(id) {
                        continue;
                    }
                    None
                }
                // It never went away here.
                Some(_) if local.seen.contains_key(id) => None,
                Some(_) => self.version,
            };
            ledger.add(id, Step::Opened { sighting: sighting.clone().into(), version });
        }
        let mut gone = Vec::new();
        for it in
            ledger.findings.values().filter(|it| it.is_open() && self.misses(&it.id, &it.sighting))
        {
            if local.seen.contains_key(&it.id) || is_before(it.version, self.version)? {
                gone.push(it.id.clone());
            }
        }
        gone.iter().for_each(|id| ledger.add(id, Step::Closed { version: self.version }));
        Ok(())
    }

    /// Whether its scanner would have seen it, and did not.
    pub fn misses(&self, id: &str, sighting: &Sighting) -> bool {
        // What keeps a scanner from finishing is said also when it does not.
        let is_sure =
            !self.incomplete.contains(&sighting.scanner) || sighting.rule.starts_with("scanner/");
        is_sure && !self.present.contains_key(id)
    }
}

/// Whether its severity has changed under this clone's eyes. Wording may change with every tick.
fn has_moved(known: &Finding, now: &Sighting, local: &Local) -> bool {
    let before = local.seen.get(&known.id).map(|it| it.sighting.severity);
    known.sighting.severity != now.severity && before != Some(now.severity)
}

/// Redacted and bounded, and with the id of its finding.
fn cleaned(project: &Project, scanner: &str, raw: Observation) -> (String, Observation) {
    let (redactor, it) = (project.redactor(), raw.sighting);
    // Hidden characters go first, since they could split a secret.
    let clean = |text: &str| redactor.text(&text::visible(text));
    let line = |text: &str| text::line(&clean(text), MAX_LINE);
    let id = hash::of(&[&it.rule, &clean(&it.subject)])[..ID_LENGTH].to_owned();
    let sighting = Sighting {
        scanner: scanner.into(),
        rule: line(&it.rule),
        subject: line(&it.subject),
        path: it.path.as_deref().map(line),
        severity: it.severity,
        title: line(&it.title),
        detail: text::opening(clean(&it.detail).trim(), MAX_DETAIL),
        next: it.next.as_deref().map(line),
    };
    (id, Observation { sighting, remedy: raw.remedy })
}

/// The graver of the two, with what the other adds.
fn merged(later: Observation, earlier: Observation) -> Observation {
    let (mut kept, other) = match later.sighting.severity > earlier.sighting.severity {
        true => (later, earlier),
        false => (earlier, later),
    };
    let (detail, more) = (&mut kept.sighting.detail, &other.sighting.detail);
    if !detail.contains(more) {
        *detail = text::opening(format!("{detail}\n{more}").trim(), MAX_DETAIL);
    }
    Observation { remedy: kept.remedy.or(other.remedy), ..kept }
}
