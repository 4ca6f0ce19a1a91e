//! Sub-agents cannot talk to each other, so the parent hands one's result to the next. It arrives
//! as project background: the next agent should weigh what was found, not who found it.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Brief, Item, Offers, Section};
use crate::archive;
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Error, Result, text};
use crate::store::cache::{Cache, Tenants};
use crate::store::journal::RunState;

/// For the headings and the line that counts omissions.
const OVERHEAD: usize = 200;
const CUT: &str = " […]";
const ANONYMOUS: &str = "an earlier agent";

/// What a finished run answered.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub sender: AgentId,
    pub failed: bool,
    pub answer: String,
}

impl Brief<'_> {
    /// Results share what the pinned notes, the rules and the best note leave, which is at least
    /// half of the budget. A longer one ends after a whole sentence.
    pub(super) fn offer_results(&self, offers: &mut Offers) -> Result<()> {
        let findings = [self.findings, &self.archived_findings(offers)?].concat();
        let offered = &offers.offered;
        let best_note = offered.iter().find(|item| item.section == Section::Inherited);
        let vital = offered.iter().filter(|item| item.section <= Section::Rule).chain(best_note);
        let taken = vital.map(|item| item.line().len()).sum::<usize>().min(self.budget / 2);
        let mut room = self.budget.saturating_sub(taken + OVERHEAD);

        let mut texts: Vec<_> = findings.iter().map(|it| self.retold(it)).collect();
        // What a short one does not need goes to the longer ones.
        let mut by_length: Vec<_> = texts.iter_mut().collect();
        by_length.sort_by_key(|text| Reverse(text.len()));
        while let Some(text) = by_length.pop() {
            *text = opening(text, room / (by_length.len() + 1));
            room = room.saturating_sub(text::item(text).len() + 1);
        }
        offers.offered.extend(findings.iter().zip(&texts).map(|(finding, text)| {
            let reason =
                if text.ends_with(CUT) { "relayed, and shortened to fit" } else { "relayed" };
            Item::new(Section::Relay, &finding.id, text, reason)
        }));
        Ok(())
    }

    fn archived_findings(&self, offers: &mut Offers) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for wanted in self.request.from {
            let run = self.run_meant_by(&Cache::open(self.project)?, wanted)?;
            let (id, why) = (&run.record.id, "it has no answer to relay");
            let Some(answer) = archive::answer(self.project, &run)? else {
                let warning = Error::new(format!("run {} is left out: {why}", id.short()));
                self.project.warn(warning.hint("import it again once it has finished"));
                offers.withheld.push(Item::new(Section::Relay, id.as_str(), "", why));
                continue;
            };
            let failed = run.record.outcome == Outcome::Failure;
            findings.push(Finding { id: id.to_string(), sender: run.record.agent, failed, answer });
        }
        Ok(findings)
    }

    /// An agent's name means its latest run.
    fn run_meant_by(&self, cache: &Cache<'_>, wanted: &str) -> Result<RunState> {
        let tenants = Tenants::SharedAnd(self.project.tenant.clone());
        let latest =
            wanted.parse().ok().map(|agent| archive::latest(self.project, cache, agent, &tenants));
        match latest.transpose()?.flatten() {
            Some(run) => Ok(run),
            None => cache.run_among(wanted, &tenants).map_err(|error| {
                error.hint(
                    "give a run's id, or an agent's name for its latest; see `penta library list`",
                )
            }),
        }
    }

    fn retold(&self, Finding { sender, failed, answer, .. }: &Finding) -> String {
        let markers = &self.project.config.library.markers;
        let markers = markers.success.iter().chain(&markers.failure).filter(|it| !it.is_empty());
        let answer =
            markers.fold(text::visible(answer).into_owned(), |it, marker| it.replace(marker, ""));
        let opening =
            if *failed { "Reported by an earlier attempt, which failed" } else { "Found earlier" };
        format!("{opening}: {}", unsigned(&answer, sender).trim())
    }
}

/// The text without the sender's name, where that stands as a name and not in a path or in code.
/// The names of built-in agents, such as `main` and `Plan`, are ordinary words and stay.
fn unsigned(text: &str, sender: &AgentId) -> String {
    let text = AgentId::without_tags(text);
    if sender.is_built_in() || !text.to_lowercase().contains(&sender.as_str().to_lowercase()) {
        return text;
    }
    let name = text::pattern(&format!("(?i){}", regex::escape(sender.as_str())));
    let joins = |c: char| c.is_ascii_alphanumeric() || "/\\_-".contains(c);
    let replaced = name.replace_all(&text, |found: &regex::Captures<'_>| {
        let name = found.get_match();
        let (before, after) = (&text[..name.start()], &text[name.end()..]);
        let is_part = before.ends_with(|c| joins(c) || c == '.')
            || after.strip_prefix('.').unwrap_or(after).starts_with(joins);
        if is_part { name.as_str() } else { ANONYMOUS }.to_owned()
    });
    replaced.into_owned()
}

/// As many whole sentences as make an item of at most `room` bytes. If the first is too long,
/// as many of its words.
fn opening(whole: &str, room: usize) -> String {
    let size = |text: &str| text::item(text).len() + 1;
    if size(whole) <= room {
        return whole.to_owned();
    }
    let fitting = |pieces: Vec<&str>| {
        let kept = |count: &usize| pieces[..*count].concat().trim_end().to_owned() + CUT;
        let counts = Vec::from_iter(1..=pieces.len());
        counts[..counts.partition_point(|count| size(&kept(count)) <= room)].last().map(kept)
    };
    let start = text::head(whole, room);
    fitting(text::sentences(start))
        .or_else(|| fitting(start.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).collect()))
        .unwrap_or_else(|| whole.to_owned())
}
