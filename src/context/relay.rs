//! Sub-agents cannot talk to each other, so the parent hands one's result to the next. It arrives
//! as project background: the next agent should weigh what was found, not who found it.

use super::{Brief, Item, Offers, Section};
use crate::cache::{Cache, Tenants};
use crate::journal::RunState;
use crate::kit::{Error, Result, text};
use crate::library;
use crate::trace::{AgentId, Outcome};

/// For the headings and the line that counts omissions.
const OVERHEAD: usize = 200;
const CUT: &str = " […]";
const ANONYMOUS: &str = "an earlier agent";

impl Brief<'_> {
    /// Results share what the pinned notes, the rules and the best note leave, which is at least
    /// half of the budget. A longer one ends after a whole sentence.
    pub(super) fn offer_results(&self, offers: &mut Offers) -> Result<()> {
        if self.request.from.is_empty() {
            return Ok(());
        }
        let (cache, offered) = (Cache::open(self.project)?, &offers.offered);
        let best_note = offered.iter().find(|item| item.section == Section::Inherited);
        let vital = offered.iter().filter(|item| item.section <= Section::Rule).chain(best_note);
        let taken = vital.map(|item| item.line().len()).sum::<usize>().min(self.budget / 2);
        let mut room = self.budget.saturating_sub(taken + OVERHEAD);

        let mut results = Vec::new();
        for wanted in self.request.from {
            let run = self.run_meant_by(&cache, wanted)?;
            match library::answer(self.project, &run)? {
                Some(answer) => results.push((results.len(), self.retold(&run, &answer), run)),
                None => {
                    let (id, why) = (&run.record.id, "it has no answer to relay");
                    let warning = Error::new(format!("run {} is left out: {why}", id.short()));
                    self.project.warn(warning.hint("import it again once it has finished"));
                    offers.withheld.push(Item::new(Section::Relay, id.as_str(), "", why));
                }
            }
        }
        // What a short one does not need goes to the longer ones.
        results.sort_by_key(|(_, text, _)| text.len());
        let (mut items, mut waiting) = (Vec::new(), results.len());
        for (at, whole, run) in results {
            let kept = opening(&whole, room / waiting);
            let reason = if kept == whole { "relayed" } else { "relayed, and shortened to fit" };
            let item = Item::new(Section::Relay, run.record.id.as_str(), &kept, reason);
            (room, waiting) = (room.saturating_sub(item.line().len()), waiting - 1);
            items.push((at, item));
        }
        items.sort_by_key(|(at, _)| *at);
        offers.offered.extend(items.into_iter().map(|(_, item)| item));
        Ok(())
    }

    /// An agent's name means its latest run.
    fn run_meant_by(&self, cache: &Cache<'_>, wanted: &str) -> Result<RunState> {
        let tenants = Tenants::SharedAnd(self.project.tenant.clone());
        let latest =
            wanted.parse().ok().map(|agent| library::latest(self.project, cache, agent, &tenants));
        match latest.transpose()?.flatten() {
            Some(run) => Ok(run),
            None => cache.run_among(wanted, &tenants).map_err(|error| {
                error.hint(
                    "give a run's id, or an agent's name for its latest; see `penta library list`",
                )
            }),
        }
    }

    fn retold(&self, run: &RunState, answer: &str) -> String {
        let markers = &self.project.config.library.markers;
        let markers = markers.success.iter().chain(&markers.failure).filter(|it| !it.is_empty());
        let answer =
            markers.fold(text::visible(answer).into_owned(), |it, marker| it.replace(marker, ""));
        let opening = match run.record.outcome {
            Outcome::Failure => "Reported by an earlier attempt, which failed",
            _ => "Found earlier",
        };
        format!("{opening}: {}", unsigned(&answer, &run.record.agent).trim())
    }
}

/// The text without the sender's name, where that stands as a name and not in a path or in code.
/// The names of built-in agents, such as `main` and `Plan`, are ordinary words and stay.
fn unsigned(text: &str, sender: &AgentId) -> String {
    let text = AgentId::without_tags(text);
    if sender.is_built_in() {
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
