//! Stale memory: notes about files that are gone, notes that are old, and notes that have lapsed.

use std::collections::BTreeMap;

use super::problems::{self, Problem, listed};
use super::{Fix, Observation, Scan, Severity, days};
use crate::base::git::Snapshot;
use crate::base::{Error, Result, text};
use crate::knowledge::memory::{self, Fate, Fates, Note, Scope};

const REVIEW: &str = "review-memory";

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let files = scan.project.files()?;
    if files.list_through(memory::FOLDER)?.is_empty() {
        let missing = Observation::no_source("memory", "There is no memory to scan")
            .detail("The memory module is on, and .memory/ has no file. Start it, or take it out of `modules`.");
        seen.push(missing.next("penta memory init"));
        return Ok(());
    }
    let problem = |error| Problem {
        rule: "memory/stale".into(),
        severity: Severity::Medium,
        gist: "has a note about a file that is gone".into(),
        error,
        template: Some(REVIEW),
    };
    let find = |files: &Snapshot<'_>| Ok(stale(scan, files)?.into_iter().map(problem).collect());
    seen.extend(problems::observe(scan, "penta memory status", find)?);
    if let Some(committed) = scan.committed()? {
        seen.extend(old(scan, &committed)?);
        seen.extend(compaction(scan)?);
    }
    Ok(())
}

/// The notes that no agent gets, since a file that they cite is gone.
pub fn stale(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Error>> {
    Ok(judged(scan, files)?.iter().filter_map(|(note, fate)| fate.warning(note)).collect())
}

/// Findings are shared, so they tell of no tenant's notes.
fn judged(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<(Note, Fate)>> {
    let notes = memory::notes(scan.project, files)?;
    let fates = Fates::new(files, &notes).at(scan.now);
    let shared = notes.iter().filter(|it| it.scope.tenant.is_none());
    Ok(shared.map(|it| (it.clone(), fates.of(it))).collect())
}

/// One observation for each memory. A note that is pinned or has an end has been thought about.
fn old(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Observation>> {
    let limit = scan.bar().note_days;
    let mut memories: BTreeMap<Scope, Vec<Note>> = BTreeMap::new();
    for (note, fate) in judged(scan, files)? {
        let about = &note.about;
        let is_exempt = about.pinned || about.expires.is_some() || about.is_profile();
        let is_old = limit > 0 && about.date.is_some_and(|it| scan.has_passed(days(limit), it));
        if fate == Fate::InForce && is_old && !is_exempt {
            memories.entry(note.scope.clone()).or_default().push(note);
        }
    }
    let observe = |(scope, notes): (Scope, Vec<Note>)| {
        let (file, count) = (scope.file(), text::count(notes.len(), "note"));
        let places =
            notes.iter().map(|it| format!("{}:{}: {}", it.path, it.line, text::code(&it.id, 80)));
        let whose = scope.agent.map_or("project".into(), |it| it.quoted().to_string());
        let title = format!("{file} has {count} from over {} ago", text::count(limit, "day"));
        let seen = Observation::new("memory/old", &file, Severity::Low, title)
            .detail(format!(
                "Give each that is still true a new `date`, and forget the others.\n{}",
                listed(places.collect())
            ))
            .next(format!("penta memory show {whose}"));
        if notes.iter().all(|it| scan.may_send(files, &it.path)) { seen.task(REVIEW) } else { seen }
    };
    Ok(memories.into_iter().map(observe).collect())
}

fn compaction(scan: &Scan<'_>) -> Result<Option<Observation>> {
    if scan.project.tenant.is_some() {
        return Ok(None);
    }
    let (_, plan) = memory::plan_compaction(scan.project, None, scan.now)?;
    let (lapsed, loose) = (plan.dropped.len(), plan.folded.len());
    let detail = format!(
        "It would drop {} that expired or were superseded, and fold {loose} into their memory files.",
        text::count(lapsed, "note")
    );
    Ok((lapsed > 0 || loose >= scan.bar().loose_notes.max(1)).then(|| {
        Observation::new("memory/compact", "memory", Severity::Low, "Memory is due to be compacted")
            .detail(detail)
            .next("penta memory compact")
            .fix(Some(Fix::CompactMemory(scan.now)))
    }))
}
