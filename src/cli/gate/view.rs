//! Prints a gate's report, and turns its verdict into an exit code.

use crate::base::{Result, text};
use crate::cli::page::{self, PLAIN, Page, word};
use crate::cli::{Exit, Invocation};
use crate::quality::gate::{Awaited, LookBack, Report, Verdict};

const NO_REVIEWER: &str = "A command can review it: repeat this with `--check 'npm test'`. \
    Or add a line such as `command: npm test` to a role whose `for` or `paths` covers this \
    work, as .penta/gate/roles/tests.md covers code. Once \
    that is on the default branch, run `penta trust` and repeat this command.";

/// Prints a gate's report, and returns the exit code for its verdict.
pub fn show(invocation: &Invocation, report: &Report) -> Result<Exit> {
    invocation.show(report, describe)?;
    Ok(exit(report))
}

pub fn exit(report: &Report) -> Exit {
    match report.verdict {
        _ if report.outdated.is_some() => Exit::Waiting,
        // Only the repaired copy passed, and the caller would go on to deliver the original.
        _ if report.is_released() && report.repaired => Exit::SaidNo,
        _ if report.is_released() => Exit::Fine,
        Verdict::Fail => Exit::SaidNo,
        _ => Exit::Waiting,
    }
}

pub fn describe(page: &mut Page, report: &Report) {
    let Report { id, verdict, reason, .. } = report;
    page.field("Gate", id);
    page.field("Task", format_args!("{} ({})", page::brief(&report.task, 100), report.class));
    page.field("Verdict", format_args!("{verdict}: {reason}"));
    if let Some(reason) = &report.outdated {
        page.field("Outdated", format_args!("{reason}. Repeat `penta gate run`."));
    }
    if report.rounds > 0 {
        page.field("Rounds", format_args!("{}, by {}", report.rounds, report.roles.join(", ")));
    }
    for (number, command) in (1..).zip(&report.checks) {
        page.field(&format!("Check {number}"), command);
    }
    if report.rounds > 0 && !report.idle_roles.is_empty() {
        page.field(
            "Not run",
            format_args!("{}, as no model is set up", report.idle_roles.join(", ")),
        );
    }
    for path in &report.unread {
        page.field("Unread", path);
    }
    if report.dropped > 0 {
        let dropped = text::count(report.dropped, "finding");
        page.field("Dropped", format_args!("{dropped}, with no quote and no requirement"));
    }
    for fallback in &report.fallbacks {
        page.field("Fallback", fallback);
    }
    if let Some(fault) = &report.solver_fault {
        page.field("Solver", fault);
    }
    if let Some(hindsight) = report.hindsight {
        let why =
            if report.look_back == Some(LookBack::Sample) { "as a sample" } else { "afterwards" };
        page.field("Reviewed", format_args!("{why}: {}", word(hindsight)));
    }
    for entry in report.missed_by.iter().flatten() {
        page.field("Missed by", format_args!("the allowlist entry {}", text::code(entry, 200)));
    }
    if !report.findings.is_empty() {
        page.blank();
    }
    for finding in &report.findings {
        page.line(finding);
    }
    describe_repairs(page, report);
    describe_next_steps(page, report);
}

fn describe_repairs(page: &mut Page, report: &Report) {
    if report.repaired {
        page.blank().line(
            "The verdict is on a repaired copy. What you submitted is unchanged, and did not pass.",
        );
    }
    if let Some(branch) = &report.branch {
        page.next("See the repairs", format_args!("penta review show {branch}"));
        page.next("Take them", format_args!("git restore --source {branch} -- FILE"));
    }
    for part in &report.repairs {
        page.blank().line(format_args!("The repaired {}:", part.name()));
        for line in part.text.iter().flat_map(|text| text.lines()) {
            page.verbatim(PLAIN, line);
        }
    }
}

fn describe_next_steps(page: &mut Page, report: &Report) {
    let Report { id, verdict, waits_for, .. } = report;
    match waits_for {
        Some(Awaited::Person) => {
            page.blank().line("It is held until a person decides.");
            let release = if report.here { "Release it" } else { "In its own clone, release it" };
            page.next(release, format_args!("penta gate approve {id}"));
            page.next("Refuse it", format_args!("penta gate deny {id}"));
            let has_fault = report.history.last().is_some_and(|round| round.fault.is_some());
            if *verdict == Verdict::Degraded && report.roles.is_empty() && report.unread.is_empty()
            {
                page.blank().line(NO_REVIEWER);
            } else if *verdict == Verdict::Degraded && has_fault {
                page.next("Or fix the reviewer, and repeat", "penta gate run --again …");
            }
        }
        Some(Awaited::Resume) => {
            page.blank().next("Continue it", format_args!("penta gate resume {id}"));
        }
        Some(Awaited::Author) | None => {}
    }
}
