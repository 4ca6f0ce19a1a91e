//! Recognises where another text quotes a run that is being purged.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::digest::{self, AllowedText};
use super::event_log::LogId;
use super::traces::Traces;
use super::{Journal, Tombstone};
use crate::base::Result;
use crate::base::trace::{self, Step, salient, signature};

/// How many bytes of consecutive words a text must share with a purged run for the match to count
/// as a quotation and not as chance.
const PHRASE: usize = 28;
/// The fewest bytes that a purged run's line must have to be recognised in another text, if it is
/// shorter than [`PHRASE`]. Such a line has to match as a whole.
const SHORTEST_LINE: usize = 16;
/// The fewest bytes that a purged run's line must have to be recognised in another text, if it has
/// a word that mixes letters and digits, such as an access code.
const SHORTEST_CODE: usize = 8;
/// The fewest bytes at the end of a truncated text that must match the start of a purged run's
/// phrase to count as a quotation.
const SHORTEST_START: usize = 8;
/// The fewest space-separated words with which a quotation of a purged run counts as a sentence. A
/// shorter match is taken for a command or a path.
const SHORTEST_SENTENCE: usize = 5;
/// The most bytes of each text in a purged run's steps that are looked for in other records. It has
/// to cover the longest answer or error that another record can quote.
const MOST_QUOTED: usize = 8000;
/// The text that replaces a quotation of a purged run.
const MARK: &str = "[purged]";

/// The ids and phrases of the runs that are being purged, by which their quotations are found in
/// other texts.
#[derive(Default)]
pub struct Quotes {
    /// The short ids of the purged runs.
    runs: BTreeSet<String>,
    /// The gates, tasks and findings that are themselves purged.
    pub logs: BTreeSet<LogId>,
    /// The phrases in the purged runs' errors and answers.
    results: Phrases,
    /// The phrases in the purged runs' tasks, prompts and tool calls.
    requests: Phrases,
}

/// A set of phrases, which match in any letter case and with any punctuation between their words.
#[derive(Default)]
struct Phrases {
    first_words: HashSet<String>,
    joined: BTreeSet<String>,
}

impl Quotes {
    /// Collects the phrases of the runs that `tombstones` purge, from each of `journals` and from
    /// local traces, so that quotations of them can be found.
    pub fn of(tombstones: &[Tombstone], journals: &[Journal<'_>]) -> Result<Self> {
        let mut quotes = Self::default();
        for tombstone in tombstones {
            quotes.runs.insert(tombstone.run.short().to_owned());
            quotes.logs.extend(tombstone.steps.as_deref().and_then(LogId::at));
            for journal in journals {
                for revision in journal.history(&tombstone.run)?.revisions {
                    let repo = journal.repo;
                    let record = revision.data;
                    // A damaged record or trace must not keep a run from being purged.
                    let digest = super::digest(repo, &record.id, revision.blob).unwrap_or_default();
                    quotes.add_run(record.task.as_deref(), &digest);
                    if let Ok(Some(run)) = Traces::of(repo).load(&record) {
                        quotes.add_run(run.header.task.as_deref(), &run.steps);
                    }
                }
            }
        }
        Ok(quotes)
    }

    /// Returns the short ids of the purged runs.
    pub fn runs(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().map(String::as_str)
    }

    pub fn names_a_run(&self, text: &str) -> bool {
        self.runs().any(|id| text.contains(id))
    }

    pub fn is_quoted_in(&self, text: &str) -> bool {
        [&self.results, &self.requests].iter().any(|phrases| !phrases.find(text).is_empty())
    }

    /// Replaces each quotation of a purged run in a text with `[purged]`.
    pub fn remove_all(&self, text: &mut String) {
        self.remove_results(text);
        replace(text, self.requests.find(text));
    }

    /// Replaces each quotation of a purged run's errors and answers in a text with `[purged]`.
    pub fn remove_results(&self, text: &mut String) {
        replace(text, self.results.find(text));
    }

    /// Replaces the sentences and codes that a task's text quotes from a purged run's errors and
    /// answers. An agent may still have to work from that text, so a command, a path or the wording
    /// of a request stays: any task may have the same by chance.
    pub fn remove_sentences(&self, text: &mut String) {
        let mut found = self.results.find(text);
        found.retain(|range| {
            let quotation = &text[range.clone()];
            let is_sentence = quotation.split_whitespace().count() >= SHORTEST_SENTENCE
                || !quotation.is_ascii()
                || text[range.end..].trim_start().starts_with('…');
            let is_code = matches!(&words(quotation)[..], [only] if only.is_code());
            (is_sentence || is_code) && self.requests.find(quotation).is_empty()
        });
        replace(text, found);
    }

    fn add_run(&mut self, task: Option<&str>, steps: &[Step]) {
        self.requests.add(task.unwrap_or_default());
        let keep = AllowedText { text: true, prompts: true };
        for step in steps.iter().filter_map(|step| digest::shorten(step, MOST_QUOTED, keep)) {
            let is_result = matches!(
                step,
                Step::Error { .. } | Step::ToolResult { .. } | Step::FinalAnswer { .. }
            );
            // Findings and suggestions quote an error with its numbers and paths masked.
            let masked: Vec<_> = match &step {
                Step::Error { output, .. } | Step::ToolResult { output, .. } => {
                    let quoted = output.lines().chain(salient::headline(output));
                    quoted.map(signature::of).collect()
                }
                _ => Vec::new(),
            };
            let phrases = if is_result { &mut self.results } else { &mut self.requests };
            trace::texts(vec![step]).iter().chain(&masked).for_each(|text| phrases.add(text));
        }
    }
}

fn replace(text: &mut String, quotations: Vec<Range<usize>>) {
    for quotation in quotations.into_iter().rev() {
        text.replace_range(quotation, MARK);
    }
}

impl Phrases {
    fn add(&mut self, text: &str) {
        for line in text.lines() {
            let words = words(line);
            for start in 0..words.len() {
                let mut phrase = String::new();
                for word in &words[start..] {
                    phrase.push_str(&word.lower_case);
                    if phrase.len() >= PHRASE {
                        break;
                    }
                }
                let has_code = || words.iter().any(Word::is_code);
                let is_distinctive_line = || {
                    phrase.len() >= SHORTEST_LINE || (phrase.len() >= SHORTEST_CODE && has_code())
                };
                if phrase.len() >= PHRASE || (start == 0 && is_distinctive_line()) {
                    self.first_words.insert(words[start].lower_case.clone());
                    self.joined.insert(phrase);
                }
            }
        }
    }

    /// Finds the places in a text that quote a purged run, in order. Those that overlap or touch
    /// are joined.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let cut_short = text.strip_suffix('…').or_else(|| text.strip_suffix(" [cut]"));
        let words = words(cut_short.unwrap_or(text));
        let mut found: Vec<Range<usize>> = Vec::new();
        for start in 0..words.len() {
            let length = self.longest_match(&words[start..], cut_short.is_some());
            let Some(end) = length.map(|length| start + length) else { continue };
            match found.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => found.push(start..end),
            }
        }
        found.into_iter().map(|it| words[it.start].span.start..words[it.end - 1].span.end).collect()
    }

    /// Counts the words in the longest phrase of a purged run that `words` start with. If the text
    /// was truncated, it is enough that such a phrase starts with those words.
    fn longest_match(&self, words: &[Word], is_cut_short: bool) -> Option<usize> {
        self.first_words.get(&words.first()?.lower_case)?;
        let mut phrase = String::new();
        let mut longest = None;
        for (index, word) in words.iter().enumerate() {
            phrase.push_str(&word.lower_case);
            if self.joined.contains(&phrase) {
                longest = Some(index + 1);
            }
            if phrase.len() >= PHRASE {
                return longest;
            }
        }
        let next = self.joined.range(phrase.clone()..).next();
        let starts_a_phrase =
            phrase.len() >= SHORTEST_START && next.is_some_and(|next| next.starts_with(&phrase));
        if is_cut_short && starts_a_phrase { Some(words.len()) } else { longest }
    }
}

struct Word {
    span: Range<usize>,
    lower_case: String,
}

impl Word {
    fn is_code(&self) -> bool {
        let has = |is: fn(&u8) -> bool| self.lower_case.as_bytes().iter().any(is);
        has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
    }
}

/// Splits a text into runs of ASCII letters and digits. Any other letter is a word by itself,
/// because Chinese has no spaces.
fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let span = at..at + c.len_utf8();
        match words.last_mut() {
            Some(word) if c.is_ascii_alphanumeric() && previous.is_ascii_alphanumeric() => {
                word.span.end = span.end;
                word.lower_case.push(c.to_ascii_lowercase());
            }
            _ if c.is_alphanumeric() => {
                words.push(Word { span, lower_case: c.to_lowercase().collect() });
            }
            _ => {}
        }
        previous = c;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(source: &str, text: &str) -> String {
        let (mut quotes, mut text) = (Quotes::default(), text.to_owned());
        quotes.results.add(source);
        quotes.remove_results(&mut text);
        text
    }

    #[test]
    fn a_quotation_goes_whatever_its_punctuation_and_the_words_around_it_stay() {
        let error = "Error: customer Ada Quill of Tarn Street has no open invoice";
        assert_eq!(
            without(error, "Why does `customer ada quill of Tarn Street has no open` recur?"),
            "Why does `[purged]` recur?"
        );
        assert_eq!(
            without("客户张三的账户余额不足，无法扣款", "错误：客户张三的账户余额不足。"),
            "错误：[purged]。"
        );
        assert_eq!(without(error, "Follow up: Ada Quill of Ta…"), "Follow up: [purged]…");
        assert_eq!(without("kiwi4471", "The code is KIWI4471."), "The code is [purged].");
    }

    #[test]
    fn a_few_common_words_are_no_quotation() {
        let text = "Make sure that all tests pass, and say when it is done.";
        assert_eq!(without("Done.\nAll tests pass\nI did make sure that it builds", text), text);
    }
}
