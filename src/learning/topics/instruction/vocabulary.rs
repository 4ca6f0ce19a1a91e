//! Splits a sentence into words, and gives each word its class from `vocabulary.txt`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::relevance::{is_stop_word, is_unspaced, stem};
use crate::base::text;
use crate::hosts;
use crate::hosts::agent_files::FileKind;

/// The part that a word plays in a user's message, such as forbidding something or opening a
/// condition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// The word in the user's message adds no meaning, like "okay".
    Filler,
    /// The piece of the user's sentence is punctuation: a comma, a dash or a bracket.
    Pause,
    /// The word joins two clauses, like "then".
    Joint,
    /// The word opens a reason, like "because".
    Reason,
    /// The word makes its clause a request, like "please".
    Request,
    /// The word asks for something to be kept for later conversations, like "from now on".
    Remember,
    /// The word says that the request was made before, like "you forgot".
    Reminder,
    /// The word states a convention, like "we use".
    Custom,
    Always,
    Never,
    /// The word forbids, like "don't".
    Prohibition,
    /// The word forbids only when it opens a few words, as in "no emojis".
    Negation,
    /// The word demands, like "must".
    Obligation,
    /// The word sets one way above another, like "instead".
    Preference,
    /// The word, like "should", may state a rule, but users write it just as often when they
    /// describe a feature.
    Advice,
    Before,
    First,
    /// The word opens a condition, like "when".
    Condition,
    /// The word limits a request to the moment, like "for now".
    Passing,
    Question,
    /// The word opens a description and not an order, like "it".
    Subject,
    /// The word marks its clause as a description and not an order, like "is".
    Statement,
    /// The word is a general verb in the imperative, like "add", which marks an order but says
    /// nothing about its subject.
    Verb,
    /// The word is too general to say what a user's request is about, like "file", or is a stop
    /// word.
    Generic,
    /// The word names an everyday step of the work or its object, like "commit" or "test".
    Step,
    /// The word is about how the work is done, like "squash".
    Practice,
    /// The word, like "label", is about the way of working in some projects, and about the software
    /// being built in others.
    Ambiguous,
    /// The word is the name of a file that hosts give to agents as instructions.
    InstructionFile,
    /// The word is shaped like the name of a file, a script or an identifier.
    Name,
    Other,
}

/// The section names in `vocabulary.txt`, each with the class that the words listed in that section
/// get.
const SECTIONS: [(&str, Class); 27] = [
    ("filler", Class::Filler),
    ("joint", Class::Joint),
    ("reason", Class::Reason),
    ("request", Class::Request),
    ("remember", Class::Remember),
    ("reminder", Class::Reminder),
    ("custom", Class::Custom),
    ("always", Class::Always),
    ("never", Class::Never),
    ("prohibition", Class::Prohibition),
    ("negation", Class::Negation),
    ("obligation", Class::Obligation),
    ("preference", Class::Preference),
    ("advice", Class::Advice),
    ("before", Class::Before),
    ("first", Class::First),
    ("condition", Class::Condition),
    ("passing", Class::Passing),
    ("question", Class::Question),
    ("subject", Class::Subject),
    ("statement", Class::Statement),
    ("verb", Class::Verb),
    ("generic", Class::Generic),
    ("step", Class::Step),
    ("practice", Class::Practice),
    ("ambiguous", Class::Ambiguous),
    ("other", Class::Other),
];

/// A word or a fixed phrase of a sentence.
#[derive(Debug, Clone)]
pub struct Word {
    pub class: Class,
    /// The form in which words are compared. Synonyms have the same key.
    pub key: String,
    /// The word's bytes in its sentence.
    pub span: Range<usize>,
    /// Whether the user typed the word exactly as penta's vocabulary lists it, without an added
    /// ending such as "-ed".
    pub is_plain_form: bool,
}

impl Class {
    /// Tells whether words of this class say what a request is about.
    pub fn is_content(self) -> bool {
        matches!(self, Self::Step | Self::Practice | Self::Ambiguous | Self::Name | Self::Other)
    }
}

/// A token of a sentence: a word, one character of a script without spaces such as Chinese, or a
/// punctuation mark.
struct Unit {
    lower: String,
    stem: String,
    span: Range<usize>,
}

/// Maps each phrase of the vocabulary, as its tokens, to its word class and normalized form. Tokens
/// that only start a longer phrase map to `None`.
#[derive(Default)]
struct Phrases(HashMap<String, Option<(Class, String)>>);

#[derive(Default)]
struct Vocabulary {
    by_form: Phrases,
    by_stem: Phrases,
}

/// Splits a sentence into its words. Text in a script without spaces, such as Chinese, that is not
/// in the vocabulary yields each pair of neighbouring characters, since nothing says where its
/// words end.
pub fn words(sentence: &str) -> Vec<Word> {
    static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);
    let units = units(sentence);
    let mut words = Vec::new();
    let mut unlisted_before: Option<&Unit> = None;
    let mut rest = &units[..];
    while let Some(unit) = rest.first() {
        let listed = VOCABULARY.opening(rest);
        rest = &rest[listed.as_ref().map_or(1, |it| it.0)..];
        let before = unlisted_before.take().filter(|it| it.span.end == unit.span.start);
        if let Some((_, word)) = listed {
            words.push(word);
        } else if unit.lower.starts_with(is_unspaced) {
            words.extend(before.map(|it| unlisted(sentence, it.span.start..unit.span.end, None)));
            unlisted_before = Some(unit);
        } else {
            words.push(unlisted(sentence, unit.span.clone(), Some(unit)));
        }
    }
    words
}

/// Classifies a word that is not in the vocabulary by its spelling, for example as a file's name.
/// `unit` is `None` for a pair of characters in a script without spaces.
fn unlisted(sentence: &str, span: Range<usize>, unit: Option<&Unit>) -> Word {
    let typed = &sentence[span.clone()];
    let (lower, key) = unit.map_or((typed, typed), |it| (it.lower.as_str(), it.stem.as_str()));
    let is_hiragana = |c: char| ('\u{3040}'..='\u{309f}').contains(&c);
    let has_inner_capital = || {
        typed.chars().zip(typed.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
    };
    // A word in Latin letters within a Chinese sentence is a technical name.
    let is_foreign = || typed.is_ascii() && sentence.contains(is_unspaced);
    let class = if !typed.starts_with(char::is_alphanumeric) {
        Class::Pause
    } else if lower.len() < 2
        || lower.starts_with(char::is_numeric)
        || lower.contains(is_hiragana)
        || is_stop_word(lower)
    {
        Class::Generic
    } else if !typed.contains(['.', '_', '/', ':', '@']) && !has_inner_capital() && !is_foreign() {
        Class::Other
    } else if hosts::all_agent_files().any(|it| it == (FileKind::Instructions, lower)) {
        Class::InstructionFile
    } else {
        Class::Name
    };
    Word { class, key: key.to_owned(), span, is_plain_form: false }
}

fn units(sentence: &str) -> Vec<Unit> {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        let unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー";
        let letters = format!(r"[\p{{L}}\p{{M}}\p{{N}}--[{unspaced}]]+");
        let word = format!(r"{letters}(?:['’._/@-]+{letters}|:[a-z]+)*");
        text::pattern(&format!(
            r"[{unspaced}]|https?://[!-~]*[[:alnum:]]|{word}|[,;()，；：（）—]|\s-+>?\s|:\s"
        ))
    });
    let unit = |found: regex::Match<'_>| {
        let lower = found.as_str().to_lowercase().replace(['\'', '’'], "");
        // People call `CHANGELOG.md` the changelog too.
        let name = [".md", ".rst", ".txt"].iter().find_map(|it| lower.strip_suffix(it));
        let stem = if lower.is_ascii() { stem(name.unwrap_or(&lower)) } else { lower.clone() };
        Unit { lower, stem, span: found.range() }
    };
    UNIT.find_iter(sentence).map(unit).collect()
}

impl Vocabulary {
    fn load() -> Self {
        let mut vocabulary = Self::default();
        let mut class = Class::Other;
        for line in include_str!("vocabulary.txt").lines().filter(|it| !it.starts_with('#')) {
            let heading = line.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            match SECTIONS.iter().find(|it| Some(it.0) == heading) {
                Some(section) => class = section.1,
                None => line.split(',').for_each(|entry| vocabulary.add(entry.trim(), class)),
            }
        }
        vocabulary
    }

    fn add(&mut self, entry: &str, class: Class) {
        let key = stem(entry.split('=').next().unwrap_or_default());
        for units in entry.split('=').map(units) {
            self.by_form.add(units.iter().map(|it| &it.lower), class, &key);
            // A verb with an ending gives no order.
            let class = if class == Class::Verb { Class::Generic } else { class };
            if class == Class::Generic || class.is_content() {
                self.by_stem.add(units.iter().map(|it| &it.stem), class, &key);
            }
        }
    }

    /// Finds the longest phrase of the vocabulary with which the tokens in `units` start, and
    /// returns it with its number of tokens.
    fn opening(&self, units: &[Unit]) -> Option<(usize, Word)> {
        let by_form = self.by_form.longest(units.iter().map(|it| &it.lower));
        let by_stem = self.by_stem.longest(units.iter().map(|it| &it.stem));
        let is_plain_form = by_form.map(|it| it.0) >= by_stem.map(|it| it.0);
        let (length, (class, key)) = if is_plain_form { by_form } else { by_stem }?;
        let span = units[0].span.start..units[length - 1].span.end;
        Some((length, Word { class: *class, key: key.clone(), span, is_plain_form }))
    }
}

impl Phrases {
    /// Adds a phrase to the vocabulary, unless an earlier phrase has the same tokens.
    fn add<'a>(&mut self, units: impl Iterator<Item = &'a String>, class: Class, key: &str) {
        let mut phrase = String::new();
        for unit in units {
            phrase.extend([unit.as_str(), " "]);
            self.0.entry(phrase.clone()).or_default();
        }
        self.0.entry(phrase).or_default().get_or_insert_with(|| (class, key.to_owned()));
    }

    fn longest<'a>(
        &self,
        units: impl Iterator<Item = &'a String>,
    ) -> Option<(usize, &(Class, String))> {
        let (mut phrase, mut longest) = (String::new(), None);
        for (at, unit) in units.enumerate() {
            phrase.extend([unit.as_str(), " "]);
            let Some(entry) = self.0.get(&phrase) else { break };
            longest = entry.as_ref().map(|it| (at + 1, it)).or(longest);
        }
        longest
    }
}
