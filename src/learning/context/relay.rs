//! Passes one sub-agent's result on to the next, since sub-agents cannot talk to each other.
//!
//! A result arrives as project background, without its sender's name: the next agent should weigh
//! what was found, and not who found it.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::reviewer::is_asked_to_review;
use super::{Builder, Item, Offers, Section};
use crate::archive;
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Error, Result, text};
use crate::hosts;
use crate::store::cache::{Cache, Tenants};
use crate::store::journal::RunState;

/// The bytes of a context's budget that are kept for its headings and the line that counts
/// omissions.
const OVERHEAD: usize = 200;
const CUT: &str = " […]";
const ANONYMOUS: &str = "an earlier agent";

/// The answer of a finished run, which can be passed on to the next agent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunResult {
    pub id: String,
    pub sender: AgentId,
    pub failed: bool,
    pub answer: String,
}

impl Builder<'_> {
    /// Offers the answers of earlier runs for an agent's context. They share the bytes that the
    /// pinned notes, the rules and the best note leave, which is about half of the budget or more.
    /// An answer that is too long is cut, after a whole sentence if possible.
    pub(super) fn offer_results(&self, offers: &mut Offers) -> Result<()> {
        let results = [self.siblings_results(), &self.archived_results(offers)?].concat();
        let offered = &offers.offered;
        let best_note = offered.iter().find(|item| item.section == Section::Inherited);
        let vital = offered.iter().filter(|item| item.section <= Section::Rule).chain(best_note);
        let taken = vital.map(|item| item.line().len()).sum::<usize>().min(self.budget / 2);
        let mut max_bytes = self.budget.saturating_sub(taken + OVERHEAD);

        let mut texts: Vec<_> = results.iter().map(|it| self.relayed_text(it)).collect();
        // The shortest result goes first, so that the space it does not need goes to longer
        // results.
        let mut by_length: Vec<_> = texts.iter_mut().collect();
        by_length.sort_by_key(|text| Reverse(text.len()));
        while let Some(text) = by_length.pop() {
            *text = shortened(text, max_bytes / (by_length.len() + 1));
            max_bytes = max_bytes.saturating_sub(text::item(text).len() + 1);
        }
        offers.offered.extend(results.iter().zip(&texts).map(|(result, text)| {
            let reason =
                if text.ends_with(CUT) { "relayed, and shortened to fit" } else { "relayed" };
            Item::new(Section::Relay, &result.id, text, reason)
        }));
        Ok(())
    }

    /// Returns the results of other sub-agents that a hook adds to an agent's context
    /// automatically. A reviewer gets none of them, and is told only the results that were named
    /// for it with `--from`.
    fn siblings_results(&self) -> &[RunResult] {
        let is_withheld =
            !self.results.is_empty() && is_asked_to_review(self.request.agent, self.request.task);
        if is_withheld { &[] } else { self.results }
    }

    fn archived_results(&self, offers: &mut Offers) -> Result<Vec<RunResult>> {
        let mut results = Vec::new();
        for wanted in self.request.from {
            let run = self.find_run(&Cache::open(self.project)?, wanted)?;
            let id = &run.record.id;
            let why = "it has no answer to relay";
            let Some(answer) = archive::answer(self.project, &run)? else {
                let warning = Error::new(format!("run {} is left out: {why}", id.short()));
                self.project.warn(warning.hint("import it again once it has finished"));
                offers.withheld.push(Item::new(Section::Relay, id.as_str(), "", why));
                continue;
            };
            let failed = run.record.outcome == Outcome::Failure;
            results.push(RunResult {
                id: id.to_string(),
                sender: run.record.agent,
                failed,
                answer,
            });
        }
        Ok(results)
    }

    /// Finds the run that a `--from` value names: the latest run of an agent, or else a run by its
    /// id.
    fn find_run(&self, cache: &Cache<'_>, wanted: &str) -> Result<RunState> {
        let tenants = Tenants::SharedAnd(self.project.tenant.clone());
        let latest = match wanted.parse() {
            Ok(agent) => archive::latest(self.project, cache, agent, &tenants)?,
            Err(_) => None,
        };
        match latest {
            Some(run) => Ok(run),
            None => cache.run_among(wanted, &tenants).map_err(|error| {
                error.hint(
                    "give a run's id, or an agent's name for its latest; see `penta library list`",
                )
            }),
        }
    }

    /// Rewrites a run's answer for the next agent's context, without outcome markers or the name of
    /// the agent that gave it.
    fn relayed_text(&self, RunResult { sender, failed, answer, .. }: &RunResult) -> String {
        let markers = &self.project.config.library.markers;
        let markers = markers.success.iter().chain(&markers.failure).filter(|it| !it.is_empty());
        let answer =
            markers.fold(text::visible(answer).into_owned(), |it, marker| it.replace(marker, ""));
        let opening =
            if *failed { "Reported by an earlier attempt, which failed" } else { "Found earlier" };
        format!("{opening}: {}", anonymized(&answer, sender).trim())
    }
}

/// Replaces an agent's name in its own answer with "an earlier agent", except where the name is
/// part of a path or an identifier. The names of built-in agents, such as `main` and `Plan`, are
/// ordinary words and stay.
fn anonymized(text: &str, sender: &AgentId) -> String {
    let text = AgentId::without_tags(text);
    if hosts::is_built_in_agent(sender)
        || !text.to_lowercase().contains(&sender.as_str().to_lowercase())
    {
        return text;
    }
    let name = text::pattern(&format!("(?i){}", regex::escape(sender.as_str())));
    let joins = |c: char| c.is_ascii_alphanumeric() || "/\\_-".contains(c);
    let replaced = name.replace_all(&text, |found: &regex::Captures<'_>| {
        let name = found.get_match();
        let before = &text[..name.start()];
        let after = &text[name.end()..];
        let is_part = before.ends_with(|c| joins(c) || c == '.')
            || after.strip_prefix('.').unwrap_or(after).starts_with(joins);
        if is_part { name.as_str() } else { ANONYMOUS }.to_owned()
    });
    replaced.into_owned()
}

/// Shortens a text to as many whole sentences as fit in a list item of `max_bytes` bytes. If the
/// first sentence is too long, it keeps as many of that sentence's words as fit.
fn shortened(whole: &str, max_bytes: usize) -> String {
    let size = |text: &str| text::item(text).len() + 1;
    if size(whole) <= max_bytes {
        return whole.to_owned();
    }
    let fitting = |pieces: Vec<&str>| {
        let kept = |count: &usize| pieces[..*count].concat().trim_end().to_owned() + CUT;
        let counts = Vec::from_iter(1..=pieces.len());
        counts[..counts.partition_point(|count| size(&kept(count)) <= max_bytes)].last().map(kept)
    };
    let start = text::head(whole, max_bytes);
    fitting(text::sentences(start))
        .or_else(|| fitting(start.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).collect()))
        .unwrap_or_else(|| whole.to_owned())
}
