//! Scans memory for notes about files that are gone, for old notes, and for a due compaction.

use std::collections::BTreeMap;

use super::diagnostics::{Checker, listed};
use super::{Fix, Observation, Scan, Severity, days};
use crate::base::git::Snapshot;
use crate::base::{Diagnostic, Result, text};
use crate::knowledge::memory::{self, Note, NoteStatus, NoteStatuses, Scope};

const REVIEW_TEMPLATE: &str = "review-memory";

const STALE_NOTES: Checker = Checker {
    name: "memory",
    command: "penta memory status",
    urgency: |_| Severity::Medium,
    summary: |_| "has a note about a file that is gone".into(),
    template: |_| Some(REVIEW_TEMPLATE),
};

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let files = scan.project.files()?;
    if files.list_through(memory::FOLDER)?.is_empty() {
        let missing = Observation::no_source("memory", "There is no memory to scan")
            .detail("The memory module is on, and .memory/ has no file. Start it, or take it out of `modules`.");
        seen.push(missing.next("penta memory init"));
        return Ok(());
    }
    seen.extend(STALE_NOTES.observe(scan, |files| stale(scan, files))?);
    if let Some(committed) = scan.default_branch_files()? {
        seen.extend(old(scan, &committed)?);
        seen.extend(compaction(scan)?);
    }
    Ok(())
}

/// Reports the notes that no agent gets because a file that they cite is gone.
pub fn stale(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Diagnostic>> {
    let notes = shared_notes(scan, files)?;
    let warnings = notes.iter().filter_map(|(note, status)| status.warning(note));
    Ok(warnings.map(|warning| Diagnostic::warning("stale", warning)).collect())
}

/// Lists the notes that everyone shares, each with its status. Tenants' notes are left out, since
/// the watcher's findings are shared with the team.
fn shared_notes(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<(Note, NoteStatus)>> {
    let notes = memory::notes(scan.project, files)?;
    let statuses = NoteStatuses::new(files, &notes).at(scan.now);
    let shared = notes.iter().filter(|it| it.scope.tenant.is_none());
    Ok(shared.map(|it| (it.clone(), statuses.of(it))).collect())
}

/// Makes one observation for each memory that has notes older than `note_days`. Notes that are
/// pinned, have an expiry or describe an agent are exempt.
fn old(scan: &Scan<'_>, files: &Snapshot<'_>) -> Result<Vec<Observation>> {
    let limit = scan.thresholds().note_days;
    let mut memories: BTreeMap<Scope, Vec<Note>> = BTreeMap::new();
    for (note, status) in shared_notes(scan, files)? {
        let about = &note.about;
        let is_exempt = about.pinned || about.expires.is_some() || about.is_profile();
        let is_old = limit > 0 && about.date.is_some_and(|it| scan.has_passed(days(limit), it));
        if status == NoteStatus::InForce && is_old && !is_exempt {
            memories.entry(note.scope.clone()).or_default().push(note);
        }
    }
    let observe = |(scope, notes): (Scope, Vec<Note>)| {
        let file = scope.file();
        let count = text::count(notes.len(), "note");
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
        if notes.iter().all(|it| scan.may_send(files, &it.path)) {
            seen.task(REVIEW_TEMPLATE)
        } else {
            seen
        }
    };
    Ok(memories.into_iter().map(observe).collect())
}

/// Proposes to compact memory if any note has expired or been superseded, or if at least
/// `watch.thresholds.loose_notes` notes are in files of their own.
fn compaction(scan: &Scan<'_>) -> Result<Option<Observation>> {
    if scan.project.tenant.is_some() {
        return Ok(None);
    }
    let (_, plan) = memory::plan_compaction(scan.project, None, scan.now)?;
    let lapsed = plan.dropped.len();
    let loose = plan.folded.len();
    let detail = format!(
        "It would drop {} that expired or were superseded, and fold {loose} into their memory files.",
        text::count(lapsed, "note")
    );
    let is_due = lapsed > 0 || loose >= scan.thresholds().loose_notes.max(1);
    Ok(is_due.then(|| {
        Observation::new("memory/compact", "memory", Severity::Low, "Memory is due to be compacted")
            .detail(detail)
            .next("penta memory compact")
            .fix(Some(Fix::CompactMemory(scan.now)))
    }))
}
