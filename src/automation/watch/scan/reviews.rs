//! Reports the review branches, suggestions and gates that have waited too long for a person.

use jiff::Timestamp;

use super::errors::is_mined;
use super::{Fix, Observation, Scan, Severity, days, hours};
use crate::automation::waiting;
use crate::base::{Result, text};
use crate::knowledge::skill::{self, SuggestionState};
use crate::learning::gepa::{self, SuggestionFile};
use crate::quality::gate::{self, Waiting};
use crate::store::config::Module;
use crate::store::review::{Branch, State, Summary};

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    if project.config.is_on(Module::Gate) {
        let max_wait = hours(scan.thresholds().approval_hours);
        let gates = gate::waiting(project, scan.now)?.into_iter();
        seen.extend(gates.filter(|it| scan.has_passed(max_wait, it.since)).map(approval));
    }
    if project.config.is_on(Module::Gepa) {
        seen.extend(suggestions(scan)?);
    }
    if !Branch::all(&project.repo)?.is_empty() && scan.default_branch_files()?.is_some() {
        seen.extend(waiting::open_reviews(project)?.into_iter().filter_map(|it| branch(scan, it)));
    }
    Ok(())
}

fn approval(Waiting { id, since, deadline, reason }: Waiting) -> Observation {
    let mut detail = format!("It has been held since {since:.0}: {reason}.");
    detail.extend(deadline.map(|it| format!(" With no decision, it is denied at {it:.0}.")));
    let severity = if deadline.is_some() { Severity::High } else { Severity::Medium };
    Observation::new("reviews/approval", &id, severity, format!("Gate {id} waits for approval"))
        .detail(detail)
        .next(format!("penta gate status {id}"))
}

/// Reports a review branch that cannot land, or that has waited longer than the settings allow.
fn branch(scan: &Scan<'_>, it: Summary) -> Option<Observation> {
    let name = text::shell_word(&it.branch);
    let title = text::line(&it.title, 100);
    let (rule, title, detail) = match it.state {
        State::Conflict => (
            "reviews/conflict",
            format!("\"{title}\" can no longer land"),
            it.problem.unwrap_or_default(),
        ),
        _ if !scan.has_passed(days(scan.thresholds().review_days), it.created) => return None,
        _ => (
            "reviews/waiting",
            format!("\"{title}\" awaits review"),
            format!("{} has waited {}.", it.branch, since(it.created)),
        ),
    };
    let seen = Observation::new(rule, &it.branch, Severity::Medium, title);
    Some(seen.detail(detail).next(format!("penta review show {name}")))
}

/// Reports the old pending suggestions that are on no review branch. Mined suggestions are left to
/// the `errors` scanner.
fn suggestions(scan: &Scan<'_>) -> Result<Vec<Observation>> {
    let project = scan.project;
    let mut pending = gepa::pending(project)?;
    pending.retain(|it| it.branch.is_none() && !is_mined(&it.suggestion));
    if pending.is_empty() {
        return Ok(Vec::new());
    }
    let updates = project.repo.last_updates(SuggestionState::Pending.folder())?;
    let observe = |filed: &SuggestionFile| {
        let written = *updates.get(&filed.path)?;
        let id = &filed.suggestion.id;
        let skill = skill::name_of(&filed.suggestion.target);
        scan.has_passed(days(scan.thresholds().review_days), written).then(|| {
            Observation::new(
                "reviews/suggestion",
                id,
                Severity::Low,
                format!("A suggestion for {skill} awaits a decision"),
            )
            .path(&filed.path)
            .detail(format!("It has been pending {}.", since(written)))
            .next(format!("penta gepa show {id}"))
            .fix(Some(Fix::Apply(filed.to_draft().into())))
        })
    };
    Ok(pending.iter().filter_map(observe).collect())
}

fn since(time: Timestamp) -> String {
    format!("since {}", time.strftime("%Y-%m-%d"))
}
