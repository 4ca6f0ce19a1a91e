//! Learns the verbs of each tool that takes a command language, such as SQL, from the first words
//! of the tool's inputs.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::trace::Call;
use crate::base::trace::action::{Action, Style, main_text, opening_word};

/// Words that often open an English sentence, and so must not be taken for the verbs of a command
/// language such as SQL.
const PROSE: [&str; 9] = ["THE", "A", "AN", "I", "WE", "TO", "THIS", "IT", "THERE"];

/// The verbs, such as `SELECT`, that agents used with each tool that takes a command language like
/// SQL, by the tool's name.
pub struct Vocabulary(BTreeMap<String, BTreeSet<String>>);

impl Vocabulary {
    pub fn learn<'a>(calls: impl Iterator<Item = Call<'a>>) -> Self {
        let mut texts: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for call in calls {
            texts.entry(call.tool).or_default().extend(main_text(call.input));
        }
        let verbs = |(tool, texts): (&str, BTreeSet<&str>)| {
            let mut uses: BTreeMap<String, usize> = BTreeMap::new();
            for word in texts.iter().filter_map(|text| opening_word(text)) {
                *uses.entry(word.to_uppercase()).or_default() += 1;
            }
            // Free text opens with any word, while a command language keeps returning to a few.
            uses.retain(|word, uses| *uses >= 3 && !PROSE.contains(&word.as_str()));
            (uses.values().sum::<usize>() * 2 > texts.len())
                .then(|| (tool.to_owned(), uses.into_keys().collect()))
        };
        Self(texts.into_iter().filter_map(verbs).collect())
    }

    /// Works out which command a tool call ran. In a command language such as SQL, a verb is
    /// replaced by its abbreviation if agents use that too.
    pub fn action(&self, call: &Call<'_>) -> Action {
        let verbs = self.0.get(call.tool);
        let mut action = Action::of(call, verbs.is_some());
        let abbreviates =
            |verb: &&String| verb.len() >= 4 && action.head.starts_with(verb.as_str());
        let verbs = verbs.filter(|_| action.style == Style::Statement);
        if let Some(short) = verbs.and_then(|verbs| verbs.iter().find(abbreviates)) {
            action.head = short.clone();
        }
        action
    }
}
