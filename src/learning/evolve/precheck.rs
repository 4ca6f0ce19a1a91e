//! Checks proposed edits of a skill before they are evaluated, and refuses those that copy text
//! from one evaluation case, hold a secret or an HTML comment, or make the skill too large.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::document::{Document, Revision};
use crate::base::redact::Redactor;
use crate::base::text;
use crate::base::trace::each_string;
use crate::knowledge::case::Case;
use crate::store::config::Config;

/// How many words in a row an edit of the skill must share with an evaluation case to count as
/// copied from it. A Chinese character counts as half a word.
const QUOTATION: usize = 6;

/// The checks that a proposed edit of a skill must pass before any evaluation is spent on it.
pub struct Precheck<'a> {
    config: &'a Config,
    start: &'a Document,
    /// The phrases and values that only one evaluation case has. An edit of the skill must not copy
    /// them, since it would then fit only that case.
    unique_to_one_case: BTreeSet<String>,
}

impl<'a> Precheck<'a> {
    pub fn new(
        config: &'a Config,
        start: &'a Document,
        cases: impl Iterator<Item = &'a Case>,
    ) -> Self {
        let mut owners = BTreeMap::<String, usize>::new();
        for case in cases {
            data_of(case).into_iter().for_each(|it| *owners.entry(it).or_default() += 1);
        }
        let text_words = spaced(&words(start.text()));
        let own =
            owners.into_iter().filter(|(data, owners)| *owners == 1 && !text_words.contains(data));
        Self { config, start, unique_to_one_case: own.map(|(data, _)| data).collect() }
    }

    /// Returns the reason to refuse proposed `edits` of a skill, if there is one. `skill` is the
    /// text with those edits made.
    pub fn objection(&self, edits: &[Revision], skill: &Document) -> Option<String> {
        let new = edits
            .iter()
            .flat_map(|edit| edit.new.iter().chain(edit.old.is_none().then_some(&edit.section)));
        new.into_iter().find_map(|line| self.fault_in(line)).or_else(|| self.excess(skill))
    }

    fn fault_in(&self, line: &str) -> Option<String> {
        if line.contains("<!--")
            || line.contains("[redacted")
            || !Redactor::new(&self.config.redact.patterns).secrets(line).is_empty()
        {
            return Some("it holds a comment or a secret".into());
        }
        let text_words = spaced(&words(line));
        let copied = self.unique_to_one_case.iter().find(|data| text_words.contains(*data))?;
        Some(format!("it copies {} from one case", text::code(copied.trim(), 80)))
    }

    /// Returns an objection if the skill has grown beyond its size budget. A skill that was over
    /// the budget already may stay as large, or shrink.
    fn excess(&self, skill: &Document) -> Option<String> {
        let budgets = &self.config.check.budgets;
        let bytes = |it: &Document| it.text().len();
        let lines = |it: &Document| it.text().lines().count();
        let sizes = [
            ("bytes", budgets.skill, bytes(self.start), bytes(skill)),
            ("lines", budgets.skill_lines, lines(self.start), lines(skill)),
        ];
        let (unit, most, ..) =
            sizes.into_iter().find(|&(_, most, before, now)| most > 0 && now > most.max(before))?;
        Some(format!("it takes the skill over its {most} {unit}, so something has to go first"))
    }
}

/// Lists what an edit could copy from a case: its phrases, its words with digits, which may be ids
/// or answers, and the values under `data`.
fn data_of(case: &Case) -> BTreeSet<String> {
    let mut texts = vec![case.task.clone()];
    let mut data = BTreeSet::new();
    if let Some(mut given) = case.file.data.clone() {
        texts.push(given.to_string());
        each_string(&mut given, &mut |value| {
            data.extend((value.chars().count() >= 4).then(|| spaced(&words(value))))
        });
    }
    for words in texts.iter().map(|it| words(it)) {
        let is_literal =
            |word: &&String| word.len() >= 3 && word.contains(|c: char| c.is_ascii_digit());
        data.extend(words.iter().filter(is_literal).map(|word| format!(" {word} ")));
        let is_cjk =
            |run: &[String]| run.iter().any(|word| !word.is_ascii() && word.chars().count() == 1);
        data.extend(
            words
                .windows(QUOTATION)
                .filter(|run| !is_cjk(run))
                .chain(words.windows(2 * QUOTATION))
                .map(spaced),
        );
    }
    data.retain(|it| !it.trim().is_empty());
    data
}

fn words(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+")
    });
    WORD.find_iter(&text.to_lowercase()).map(|word| word.as_str().to_owned()).collect()
}

/// Joins words, with a space at each end so that only whole words match.
fn spaced(words: &[String]) -> String {
    format!(" {} ", words.join(" "))
}
