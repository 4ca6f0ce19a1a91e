//! Reports the errors that recur in agents' runs and that no rule in a skill covers, with a
//! suggested rule if the runs show a fix. It also reports the other lessons that are mined from the
//! runs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Fix, Observation, Scan, Severity, days, hours};
use crate::base::{Result, text};
use crate::knowledge::skill::{self, Author, Suggestion};
use crate::learning::gepa::{self, Draft, Recurring, Survey};
use crate::store::journal::Journal;

/// The archive is mined for lessons again when new runs make up at least 1/`GROWTH` of it, or when
/// `gepa.due_hours` have passed. Mining reads every run, so it is not repeated for each new one.
const GROWTH: u64 = 100;
/// How many runs a finding names as examples of an error.
const EXAMPLES: usize = 5;

/// The cached result of mining, with the time and the state of the archive that it was made from.
#[derive(Serialize, Deserialize)]
struct Mined {
    at: Timestamp,
    version: String,
    runs: u64,
    survey: Survey,
}

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    // A lesson that `gepa run` has filed as pending is still undecided, so its finding stays open.
    let pending = gepa::pending(project)?;
    let mined = pending.iter().filter(|it| is_mined(&it.suggestion));
    seen.extend(mined.map(|it| lesson(it.to_draft(), "penta gepa show")));
    if scan.run_count()? == 0 {
        return Ok(());
    }
    let (drafts, recurring) = survey(scan)?.unhandled(project, scan.now)?;
    seen.extend(drafts.into_iter().map(|it| lesson(it, "penta gepa suggest")));
    seen.extend(recurring.into_iter().filter_map(|it| without_fix(scan, it)));
    Ok(())
}

/// Tells whether a suggestion was mined from runs, and not written by a person or a model.
pub fn is_mined(suggestion: &Suggestion) -> bool {
    suggestion.evidence.is_some()
        || suggestion.retires.is_some()
        || suggestion.author == Some(Author::penta())
}

/// Mines the archive, or returns the cached result if too little has changed since the last mining.
fn survey(scan: &Scan<'_>) -> Result<Survey> {
    let project = scan.project;
    let runs = scan.run_count()?;
    let version = Journal::open(&project.repo)?.version_of_runs()?;
    let is_valid = |old: &Mined| {
        let has_grown_little =
            runs.checked_sub(old.runs).is_some_and(|new| new.max(1) * GROWTH < runs);
        let is_fresh =
            old.at <= scan.now && !scan.has_passed(hours(project.config.gepa.due_hours), old.at);
        old.version == version || (has_grown_little && is_fresh)
    };
    let mine = || {
        let survey = Survey::take(project, scan.thresholds().error_tasks)?;
        Ok(Mined { at: scan.now, version: version.clone(), runs, survey })
    };
    Ok(scan.cached("errors", &[&Survey::input_hash(project)?], is_valid, mine)?.survey)
}

fn lesson(draft: Draft, command: &str) -> Observation {
    let Suggestion { id, rule, target, retires, .. } = &draft.suggestion;
    let skill = skill::name_of(target);
    let error = draft.suggestion.errors().next();
    let (name, severity, title) = match (retires, error) {
        (Some(_), _) => {
            ("errors/bad-rule", Severity::Medium, format!("A rule of {skill} should be retired"))
        }
        (_, Some(error)) => (
            "errors/lesson",
            Severity::Medium,
            format!("{} recurs, and the runs show a rule for it", text::code(error, 80)),
        ),
        _ => ("errors/habit", Severity::Low, format!("The runs show a better habit for {skill}")),
    };
    Observation::new(name, id, severity, title)
        .detail(format!("> {}\n\n{}", text::line(rule, 1000), draft.explanation))
        .next(format!("{command} {id}"))
        .fix(Some(Fix::Apply(draft.into())))
}

/// Reports an error that enough recent tasks met, and for which the runs show no reliable fix.
fn without_fix(
    scan: &Scan<'_>,
    Recurring { error, mut occurrences }: Recurring,
) -> Option<Observation> {
    let recent = days(scan.thresholds().recent_days);
    occurrences.retain(|it| !it.started.is_some_and(|it| scan.has_passed(recent, it)));
    if occurrences.len() < scan.thresholds().error_tasks {
        return None;
    }
    let stuck = occurrences.iter().filter(|it| !it.recovered).count();
    let examples: Vec<_> = occurrences.iter().take(EXAMPLES).map(|it| it.run.as_str()).collect();
    let title = format!("{} recurs, and no rule speaks of it", text::code(&error, 80));
    let detail = format!(
        "{} met it, and in {stuck} the failed work never succeeded. The runs show no reliable cure.\n\
         Runs, for `penta library show`: {}.",
        text::count(occurrences.len(), "recent task"),
        examples.join(", ")
    );
    let is_costly = 2 * stuck >= occurrences.len();
    let severity = if is_costly { Severity::Medium } else { Severity::Low };
    let seen = Observation::new("errors/no-rule", error, severity, title).detail(detail);
    let seen = seen.next(format!("penta library show {}", examples.first()?));
    Some(if is_costly { seen.task("investigate") } else { seen })
}
