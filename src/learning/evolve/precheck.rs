//! Edits that are refused without a trial.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::base::document::{Document, Revision};
use crate::base::redact::Redactor;
use crate::base::text;
use crate::base::trace::each_string;
use crate::knowledge::case::Case;
use crate::store::config::Config;

/// So many words in a row are a quotation. A Chinese character counts as half a word.
const QUOTATION: usize = 6;

pub struct Vet<'a> {
    config: &'a Config,
    start: &'a Document,
    /// The phrases and values that only one case has.
    own_data: BTreeSet<String>,
}

impl<'a> Vet<'a> {
    pub fn new(
        config: &'a Config,
        start: &'a Document,
        cases: impl Iterator<Item = &'a Case>,
    ) -> Self {
        let mut owners = BTreeMap::<String, usize>::new();
        for case in cases {
            data_of(case).into_iter().for_each(|it| *owners.entry(it).or_default() += 1);
        }
        let said = spaced(&words(start.text()));
        let own = owners.into_iter().filter(|(data, owners)| *owners == 1 && !said.contains(data));
        Self { config, start, own_data: own.map(|(data, _)| data).collect() }
    }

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
        let said = spaced(&words(line));
        let copied = self.own_data.iter().find(|data| said.contains(*data))?;
        Some(format!("it copies {} from one case", text::code(copied.trim(), 80)))
    }

    /// A skill that is over its budget already may still shrink.
    fn excess(&self, skill: &Document) -> Option<String> {
        let budgets = &self.config.check.budgets;
        let sizes = |it: &Document| [it.text().len(), it.text().lines().count()];
        let limits = [(budgets.skill, "bytes"), (budgets.skill_lines, "lines")];
        let mut all = sizes(skill).into_iter().zip(sizes(self.start)).zip(limits);
        let (_, (most, unit)) =
            all.find(|&((now, before), (most, _))| most > 0 && now > most.max(before))?;
        Some(format!("it takes the skill over its {most} {unit}, so something has to go first"))
    }
}

/// Its phrases, whatever has digits enough to be an id or an answer, and the values under `data`.
fn data_of(case: &Case) -> BTreeSet<String> {
    let (mut texts, mut data) = (vec![case.task.clone()], BTreeSet::new());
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

/// With a space at each end, so that only whole words match.
fn spaced(words: &[String]) -> String {
    format!(" {} ", words.join(" "))
}
