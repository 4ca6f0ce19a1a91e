//! Writes a daily report as Markdown. Text from a scanner, a path or a branch goes in a code span,
//! so that it cannot act as markup.

use super::{RepoReport, Report, Totals};
use crate::automation::waiting;
use crate::automation::watch::change::{FindingAction, count_open};
use crate::automation::watch::finding::Finding;
use crate::base::text::{self, code, count};

/// How many items a list in the report shows before it only counts the rest.
const MAX_LISTED: usize = 20;
/// The most characters that the report quotes of a title, a reason or a path.
const MAX_QUOTE: usize = 300;

impl Report {
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec![format!("# Watch report for {}", self.totals.date)];
        let mut summaries = Vec::new();
        let mut warnings = Vec::new();
        let mut details = Vec::new();
        for visit in &self.repositories {
            let name = code(&visit.repository.to_string_lossy(), MAX_QUOTE);
            if let Some(error) = &visit.error {
                summaries.push(format!(
                    "{name} could not be read: {}",
                    code(&error.to_string(), MAX_QUOTE)
                ));
            }
            let Some(part) = &visit.result else { continue };
            let mut summary =
                format!("{name}: {}; {}", part.changes.summary(), count_open(&part.open));
            if !part.waiting.is_empty() {
                summary += &format!("; {} waiting for a person", count(part.waiting.len(), "item"));
            }
            summaries.push(summary);
            warnings.extend(part.idling.iter().map(|how| format!("{name}: {how}")));
            let sections = part.sections();
            if !sections.is_empty() {
                details.push(format!("## {name}"));
            }
            details.extend(sections);
        }
        blocks.extend([bullet_list(&summaries), self.totals.in_words()]);
        if !warnings.is_empty() {
            blocks.push(format!("**The watcher is idling.**\n\n{}", bullet_list(&warnings)));
        }
        blocks.extend(details);
        blocks.join("\n\n") + "\n"
    }
}

impl Totals {
    /// Says in words how many findings led to action, and how many ticks acted on nothing.
    pub fn in_words(&self) -> String {
        let share = match self.findings {
            0 => "There was no finding to act on.".into(),
            all => format!(
                "{} of {} led to action ({}).",
                self.led_to_action,
                count(all, "finding"),
                text::percent(self.led_to_action as f64 / all as f64)
            ),
        };
        let ticks = format!(
            "{} of {} acted on nothing.",
            text::number(self.idle_ticks),
            count(self.ticks, "tick")
        );
        match self.missed_days {
            0 => format!("{share} {ticks}"),
            days => format!(
                "{share} {ticks} This also covers {}, when the watcher was not running at the report's time.",
                count(days, "earlier day")
            ),
        }
    }
}

impl RepoReport {
    fn sections(&self) -> Vec<String> {
        let changes = &self.changes;
        let is_new = |it: &Finding| {
            changes.opened.iter().chain(&changes.reopened).any(|new| new.id == it.id)
        };
        let older = self.open.iter().filter(|it| !is_new(it));
        let (shown, dropped): (Vec<_>, Vec<_>) = older.partition(|it| it.is_shown());
        let rules = self.rules.iter().map(|(rule, it)| format!("{}: {it}", code(rule, MAX_QUOTE)));
        let acted: Vec<_> = changes.acted.iter().map(action_item).collect();
        let sections: [(_, Vec<_>); 8] = [
            ("Acted on", acted.clone()),
            (
                "Settled",
                changes.settled.iter().map(action_item).filter(|it| !acted.contains(it)).collect(),
            ),
            ("New", changes.opened.iter().map(finding_item).collect()),
            ("Back again", changes.reopened.iter().map(finding_item).collect()),
            ("Closed", changes.closed.iter().map(finding_item).collect()),
            ("Still open", shown.into_iter().map(finding_item).collect()),
            ("Dropped by the filter", dropped.into_iter().map(finding_item).collect()),
            ("What the filter has learned", rules.collect()),
        ];
        let waiting = self.waiting.iter().map(waiting_item).collect();
        let mut blocks =
            Vec::from_iter(section("Waiting for a person", waiting, "penta status --json"));
        for (title, lines) in sections {
            blocks.extend(section(title, lines, "penta watch findings --all"));
        }
        blocks
    }
}

/// Writes a titled list, or returns `None` if the list is empty. A long list is cut, and ends with
/// the command that shows all of it.
fn section(title: &str, mut lines: Vec<String>, command_for_all: &str) -> Option<String> {
    if lines.is_empty() {
        return None;
    }
    if lines.len() > MAX_LISTED {
        let rest = lines.split_off(MAX_LISTED).len();
        lines.push(format!("and {rest} more: `{command_for_all}`"));
    }
    Some(format!("### {title}\n\n{}", bullet_list(&lines)))
}

fn waiting_item(item: &waiting::Item) -> String {
    let mut lines = vec![format!("{}: {}", item.kind.label(), code(&item.title, MAX_QUOTE))];
    lines.extend(item.detail.iter().map(|detail| format!("Why: {}", code(detail, MAX_QUOTE))));
    let commands: Vec<_> = item.commands.iter().map(|command| code(command, usize::MAX)).collect();
    lines.push(format!("Next: {}", commands.join(" or ")));
    lines.join("\n")
}

fn finding_item(it: &Finding) -> String {
    let Finding { id, details, assessment, .. } = it;
    let severity = format!("{:?}", details.severity).to_lowercase();
    let mut lines = vec![format!("{id} ({severity}) {}", code(&details.title, MAX_QUOTE))];
    if it.is_open() {
        lines.push(format!("{:?}: {}", assessment.decision, code(&assessment.reason, MAX_QUOTE)));
        lines.extend(details.next.iter().map(|next| format!("Next: {}", code(next, MAX_QUOTE))));
    }
    lines.join("\n")
}

fn action_item(FindingAction { finding, about, action }: &FindingAction) -> String {
    let branch_or_task = code(&action.kind.to_string(), MAX_QUOTE);
    let outcome = action.outcome.map_or("is under way", |it| it.describe());
    format!("{finding} {}: {branch_or_task} {outcome}", code(about, MAX_QUOTE))
}

fn bullet_list(lines: &[String]) -> String {
    Vec::from_iter(lines.iter().map(|line| text::item(line))).join("\n")
}
