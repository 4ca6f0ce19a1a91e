//! Runs `penta digest`, and lays out its text in at most 15 lines.

use jiff::Timestamp;

use crate::base::{Result, text};
use crate::cli::page::{self, PLAIN, Page};
use crate::cli::since::parse_since;
use crate::cli::{Exit, Invocation};
use crate::overview::digest::{Digest, NewTopic, digest};

/// How many rules, topics or ids a list in `penta digest` names before it only counts the rest.
const MAX_NAMED: usize = 3;
/// The most characters of a rule or a topic's title that `penta digest` prints.
const MAX_TEXT: usize = 160;

/// Sum up a week for a chat: what was learned, what it saved, what is new, and what waits
///
/// The text has at most 15 lines, and none of the words that people typed to their agents.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta digest
  penta digest --since 30d --json")]
pub struct Args {
    /// Start at this date or time (UTC unless it has a zone), or this long ago, such as 12h or 2w
    #[arg(long, value_name = "DATE", value_parser = parse_since, default_value = "7d")]
    since: Timestamp,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&digest(invocation.project()?, self.since, Timestamp::now())?, render)
    }
}

fn render(page: &mut Page, digest: &Digest) {
    let [since, until] = [digest.since, digest.until].map(|it| page::date(Some(it)));
    let runs = digest.runs.map_or("the gepa module is off".into(), |it| text::count(it, "run"));
    let mut lines = vec![format!("penta digest, {since} to {until}: {runs}")];
    if digest.runs.is_some() {
        lines.extend(learned(digest));
        lines.push(saved(digest));
        lines.extend(not_helping(digest));
        lines.extend(new_topics(&digest.new));
    }
    lines.push(match tally(digest.waiting.iter().map(|it| it.kind.label()), text::count) {
        none if none.is_empty() => "Waiting: nothing".into(),
        kinds => format!("Waiting: {kinds} (`penta status`)"),
    });
    // A chat wraps lines by itself.
    for line in lines {
        page.verbatim(PLAIN, line);
    }
}

fn learned(digest: &Digest) -> Vec<String> {
    let heading = match digest.learned.len() {
        0 => "Learned: no new rule".into(),
        all @ ..=MAX_NAMED => format!("Learned: {}", text::count(all, "rule")),
        all => format!("Learned: {}, the latest being", text::count(all, "rule")),
    };
    let named = digest.learned.iter().take(MAX_NAMED);
    let named = named.map(|it| format!("- {}", text::line(&it.rule, MAX_TEXT)));
    [heading].into_iter().chain(named).collect()
}

fn saved(Digest { saved, helped, .. }: &Digest) -> String {
    let amounts = [
        (saved.calls as u64, "call"),
        (saved.tokens.unwrap_or(0), "token"),
        (saved.conversations as u64, "repeat"),
    ];
    let amounts = amounts.into_iter().filter(|&(amount, _)| amount > 0);
    let amounts: Vec<_> =
        amounts.map(|(amount, unit)| text::count(roughly(amount), unit)).collect();
    let rules = text::count(helped.len(), "rule");
    match (amounts.is_empty(), helped.is_empty()) {
        (true, true) => "Saved: nothing that shows yet".into(),
        (true, false) => format!("Saved: nothing that can be counted, though {rules} helped"),
        (false, _) => format!("Saved: about {}, by {rules} that helped", amounts.join(", ")),
    }
}

/// Rounds an estimate to two significant digits.
fn roughly(amount: u64) -> u64 {
    let unit = 10_u64.pow(amount.checked_ilog10().unwrap_or(0).saturating_sub(1));
    amount.saturating_add(unit / 2) / unit * unit
}

fn not_helping(digest: &Digest) -> Option<String> {
    let labels = digest.not_helping.iter().map(|it| it.verdict.label());
    let verdicts = tally(labels, |count, label| format!("{} {label}", text::number(count)));
    (!verdicts.is_empty()).then(|| format!("Rules to look at: {verdicts} (`penta gepa impact`)"))
}

fn new_topics(topics: &[NewTopic]) -> Vec<String> {
    if topics.is_empty() {
        return vec!["New: no topic".into()];
    }
    let all = text::count(topics.len(), "topic");
    let mut lines = vec![format!("New: {all} (`penta gepa candidates`)")];
    let titled = topics.iter().filter_map(|it| Some((it, it.title.as_ref()?)));
    lines.extend(titled.take(MAX_NAMED).map(|(topic, title)| {
        let conversations = text::count(topic.sessions, "conversation");
        format!("- {}, in {conversations}: {}", topic.id, text::line(title, MAX_TEXT))
    }));
    let untitled = topics.iter().filter(|it| it.title.is_none());
    let ids: Vec<_> = untitled.map(|it| it.id.as_str()).collect();
    if !ids.is_empty() {
        let instructions = text::count(ids.len(), "instruction");
        let named = ids[..ids.len().min(MAX_NAMED)].join(", ");
        let more = if ids.len() > MAX_NAMED { " and more" } else { "" };
        lines.push(format!("- {instructions} that people keep giving: {named}{more}"));
    }
    lines
}

/// Counts how often each label occurs, and returns the counts as a comma-separated text, in the
/// order in which the labels first occur. `in_words` formats each count.
fn tally<'a>(
    labels: impl Iterator<Item = &'a str>,
    in_words: impl Fn(usize, &str) -> String,
) -> String {
    let mut counts = Vec::<(&str, usize)>::new();
    for label in labels {
        match counts.iter_mut().find(|(known, _)| *known == label) {
            Some((_, count)) => *count += 1,
            None => counts.push((label, 1)),
        }
    }
    Vec::from_iter(counts.into_iter().map(|(label, count)| in_words(count, label))).join(", ")
}
