//! A report as a person reads it. Whatever a scanner or a path says stays inside a code span.

use super::{Head, Part, Report};
use crate::automation::watch::change::{Taken, headcount};
use crate::automation::watch::finding::Finding;
use crate::base::text::{self, code, count};

/// Items that a list names before it counts the rest.
const LISTED: usize = 20;
const MAX_QUOTE: usize = 300;

impl Report {
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec![format!("# Watch report for {}", self.head.date)];
        let (mut lead, mut warnings, mut details) = (Vec::new(), Vec::new(), Vec::new());
        for visit in &self.repositories {
            let name = code(&visit.repository.to_string_lossy(), MAX_QUOTE);
            if let Some(error) = &visit.error {
                lead.push(format!(
                    "{name} could not be read: {}",
                    code(&error.to_string(), MAX_QUOTE)
                ));
            }
            let Some(part) = &visit.result else { continue };
            lead.push(format!("{name}: {}; {}", part.changes.summary(), headcount(&part.open)));
            warnings.extend(part.idling.iter().map(|how| format!("{name}: {how}")));
            let sections = part.sections();
            details.extend((!sections.is_empty()).then(|| format!("## {name}")));
            details.extend(sections);
        }
        blocks.extend([items(&lead), self.head.share()]);
        blocks.extend(
            (!warnings.is_empty())
                .then(|| format!("**The watcher is idling.**\n\n{}", items(&warnings))),
        );
        blocks.extend(details);
        blocks.join("\n\n") + "\n"
    }
}

impl Head {
    pub fn share(&self) -> String {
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

impl Part {
    fn sections(&self) -> Vec<String> {
        let changes = &self.changes;
        let is_news = |it: &Finding| {
            changes.opened.iter().chain(&changes.reopened).any(|new| new.id == it.id)
        };
        let older = self.open.iter().filter(|it| !is_news(it));
        let (shown, dropped): (Vec<_>, Vec<_>) = older.partition(|it| it.is_shown());
        let rules = self.rules.iter().map(|(rule, it)| format!("{}: {it}", code(rule, MAX_QUOTE)));
        let acted: Vec<_> = changes.acted.iter().map(taken).collect();
        let sections: [(_, Vec<_>); 8] = [
            ("Acted on", acted.clone()),
            (
                "Settled",
                changes.settled.iter().map(taken).filter(|it| !acted.contains(it)).collect(),
            ),
            ("New", changes.opened.iter().map(explained).collect()),
            ("Back again", changes.reopened.iter().map(explained).collect()),
            ("Closed", changes.closed.iter().map(explained).collect()),
            ("Still open", shown.into_iter().map(explained).collect()),
            ("Dropped by the filter", dropped.into_iter().map(explained).collect()),
            ("What the filter has learned", rules.collect()),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        filled
            .map(|(title, mut lines)| {
                let more = lines.drain(LISTED.min(lines.len())..).count();
                lines.extend(
                    (more > 0).then(|| format!("and {more} more: `penta watch findings --all`")),
                );
                format!("### {title}\n\n{}", items(&lines))
            })
            .collect()
    }
}

fn explained(it: &Finding) -> String {
    let Finding { id, sighting, ruling, .. } = it;
    let severity = format!("{:?}", sighting.severity).to_lowercase();
    let mut lines = vec![format!("{id} ({severity}) {}", code(&sighting.title, MAX_QUOTE))];
    if it.is_open() {
        lines.push(format!("{:?}: {}", ruling.decision, code(&ruling.reason, MAX_QUOTE)));
        lines.extend(sighting.next.iter().map(|next| format!("Next: {}", code(next, MAX_QUOTE))));
    }
    lines.join("\n")
}

fn taken(Taken { finding, about, action }: &Taken) -> String {
    let deed = code(&action.deed.to_string(), MAX_QUOTE);
    let outcome = action.outcome.map_or("is under way", |it| it.told());
    format!("{finding} {}: {deed} {outcome}", code(about, MAX_QUOTE))
}

fn items(lines: &[String]) -> String {
    Vec::from_iter(lines.iter().map(|line| text::item(line))).join("\n")
}
