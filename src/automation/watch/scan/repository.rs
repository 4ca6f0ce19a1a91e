//! Reports on the repository's health: unsynced runs, dead branches, and a journal or traces that
//! have grown large.

use indicatif::HumanBytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::diagnostics::listed;
use super::observation::in_full;
use super::{Observation, Scan, Severity, days, hours};
use crate::archive;
use crate::base::{Result, text};
use crate::store::config::Module;
use crate::store::journal::Journal;
use crate::store::journal::traces::Traces;
use crate::store::review::{Base, Branch, State};

const MEGABYTE: u64 = 1 << 20;

/// The sizes in bytes of the journal and of the full traces, and when they were measured.
#[derive(Serialize, Deserialize)]
struct Sizes {
    at: Timestamp,
    journal: u64,
    traces: u64,
}

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    match Base::find(scan.project) {
        Ok(base) => seen.extend(dead_branches(scan, &base)?),
        Err(error) => {
            let missing = Observation::no_source("default branch", "Nothing can be proposed");
            seen.push(missing.severity(Severity::Medium).detail(in_full(&error)));
        }
    }
    seen.extend(growth(scan)?);
    if scan.project.config.is_on(Module::Library) {
        seen.extend(unsynced(scan)?);
    }
    Ok(())
}

fn unsynced(scan: &Scan<'_>) -> Result<Option<Observation>> {
    let project = scan.project;
    let thresholds = scan.thresholds();
    let Some(all) = archive::unsynced(project)?.filter(|it| it.runs > 0) else { return Ok(None) };
    let overdue = scan.now.checked_sub(hours(thresholds.unsynced_hours)).unwrap_or(Timestamp::MIN);
    if all.runs < thresholds.unsynced_runs && !archive::is_unsynced_since(project, overdue)? {
        return Ok(None);
    }
    let title =
        format!("{} lacks {} that this clone has", all.remote, text::count(all.runs, "run"));
    let seen = Observation::new("repository/unsynced", &all.remote, Severity::Medium, title);
    Ok(Some(
        seen.detail("`git push` does not send runs, so they are only here.").next("penta sync"),
    ))
}

/// Reports review branches that have landed, and other local branches that have had no commit for
/// a long time. The watcher never deletes a branch itself.
fn dead_branches(scan: &Scan<'_>, base: &Base) -> Result<Option<Observation>> {
    let repo = &scan.project.repo;
    let mut dead = Vec::new();
    for branch in Branch::all(repo)? {
        if branch.summary(repo, base)?.state == State::Landed {
            let drop = format!("penta review drop {}", text::shell_word(&branch.name));
            dead.push((branch.full_name(), format!("{} has landed", branch.name), drop));
        }
    }
    for (full_name, tip) in repo.refs(&["refs/heads"])? {
        let name = full_name.trim_start_matches("refs/heads/");
        let time = repo.commit(tip)?.time;
        if name == base.name
            || name.starts_with("penta/")
            || !scan.has_passed(days(scan.thresholds().branch_days), time)
        {
            continue;
        }
        let word = text::shell_word(name);
        let last = time.strftime("%Y-%m-%d");
        let (state, next) = match repo.is_ancestor(tip, base.tip)? {
            true => ("merged", format!("git branch -d {word}")),
            false => ("unmerged", format!("git log {}..{word}", text::shell_word(&base.name))),
        };
        dead.push((
            full_name.clone(),
            format!("{name} is {state}, with no commit since {last}"),
            next,
        ));
    }
    let mut unused = Vec::new();
    for (full_name, description, next) in dead {
        if repo.checkout_of(&full_name)?.is_none() {
            unused.push((description, next));
        }
    }
    let Some((_, first)) = unused.first() else { return Ok(None) };
    let title = format!("This clone has {}", text::count(unused.len(), "dead branch"));
    let detail = listed(
        unused
            .iter()
            .map(|(description, next)| format!("{description}: {}", text::code(next, 300)))
            .collect(),
    );
    Ok(Some(
        Observation::new("repository/dead-branches", "branches", Severity::Low, title)
            .detail(detail)
            .next(first),
    ))
}

fn growth(scan: &Scan<'_>) -> Result<Vec<Observation>> {
    let repo = &scan.project.repo;
    let thresholds = scan.thresholds();
    let [journal_limit, traces_limit] = [thresholds.journal_megabytes, thresholds.traces_megabytes]
        .map(|it| u64::from(it) * MEGABYTE);
    // Measuring visits every record, so it is done once a day, or once an hour while a size is
    // over its limit.
    let is_valid = |old: &Sizes| {
        let is_over = old.journal > journal_limit || old.traces > traces_limit;
        old.at <= scan.now && !scan.has_passed(hours(if is_over { 1 } else { 24 }), old.at)
    };
    let measure = || {
        let journal = Journal::open(repo)?.tip.map_or(Ok(0), |tip| repo.disk_usage(tip))?;
        Ok(Sizes {
            at: scan.now,
            journal,
            traces: Traces::of(repo).all().into_iter().map(|it| it.size).sum(),
        })
    };
    let sizes = scan.cached("sizes", &[], is_valid, measure)?;
    let parts = [
        ("journal", "The journal takes", sizes.journal, journal_limit, "git gc"),
        ("traces", "Full traces take", sizes.traces, traces_limit, "penta library prune"),
    ];
    let observe = |(part, takes, size, limit, next)| {
        Observation::new(
            "repository/growth",
            part,
            Severity::Low,
            format!("{takes} {}", HumanBytes(size)),
        )
        .detail(format!(
            "That is over {} (`watch.thresholds.{part}_megabytes`).",
            HumanBytes(limit)
        ))
        .next(next)
    };
    Ok(parts.into_iter().filter(|(_, _, size, limit, _)| size > limit).map(observe).collect())
}
