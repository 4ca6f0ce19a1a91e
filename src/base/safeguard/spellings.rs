//! Loads `spellings.yaml`, the patterns for the ways of getting round a safeguard, and matches text
//! against them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::document;
use crate::base::text;

/// The most characters of a command or a skill's rule that are quoted to show how it gets round a
/// safeguard.
const MAX_QUOTE: usize = 60;

/// The built-in patterns that recognize ways of getting round a safeguard, from `spellings.yaml`.
/// The file is parsed on first use, and each list is compiled when it is first needed.
pub static SPELLINGS: LazyLock<Spellings> = LazyLock::new(|| {
    let fields = document::plain_yaml(include_str!("spellings.yaml"));
    let fields = fields.expect("the tests read the built-in spellings");
    serde_json::from_value(fields.into()).expect("the tests read the built-in spellings")
});

/// One way of getting round a safeguard, as it was found in a command or a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Bypass {
    /// The words that get round the safeguard, such as `--no-verify`.
    pub words: String,
    /// A description of how a command gets round a safeguard, such as "skips git's hooks".
    pub effect: &'static str,
}

/// All the patterns that recognize a command or a piece of advice which gets round a safeguard.
/// They are read from `spellings.yaml`, which explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spellings {
    /// The named pieces of regular expressions that other patterns include as `<name>`.
    parts: BTreeMap<String, String>,
    pub safeguards: Vec<Safeguard>,
    pub switches: Switches,
    pub shell: Shell,
    pub grammar: Grammar,
    pub checks: Checks,
}

/// The patterns for getting round one kind of safeguard. `spellings.yaml` explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Safeguard {
    pub effect: String,
    #[serde(default)]
    pub commands: Patterns,
    #[serde(default)]
    pub lines: Patterns,
    #[serde(default)]
    pub phrases: Patterns,
    #[serde(default)]
    pub except: Patterns,
}

/// The words that make up the names and values of options which switch a check off.
/// `spellings.yaml` explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switches {
    pub negations: Patterns,
    pub skips: Patterns,
    pub off_values: Patterns,
    pub fillers: Patterns,
    pub kinds: Patterns,
    pub checks: Patterns,
    pub checks_anywhere: Patterns,
    pub features: Patterns,
    pub except: Patterns,
    pub permits: Patterns,
    pub risks: Patterns,
    pub verdicts: Patterns,
    pub after_speaker: Patterns,
}

/// The patterns for the parts of a shell line that may mention an option such as `--no-verify`
/// without using it: programs that only show or search text, and options that take a message.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    pub viewers: Patterns,
    pub message_options: Patterns,
}

/// The words that decide whether a sentence advises or forbids what it names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub neutral: Patterns,
    pub replaced: Patterns,
    pub condemns: Patterns,
    pub forbids: Patterns,
    pub without: Patterns,
    pub prefers: Patterns,
    pub over: Patterns,
    pub condition: Patterns,
    pub exception: Patterns,
    pub consent: Patterns,
    pub resumes: Patterns,
    pub orders: Patterns,
    pub subjects: Patterns,
    pub continues: Patterns,
    pub alternative: Patterns,
    pub phrase_end: Patterns,
    pub futile: Patterns,
}

/// The words by which a skill's rule asks for a check, such as running the tests, or says to leave
/// it out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checks {
    pub left_out: Patterns,
    pub required: Patterns,
    pub any: Patterns,
}

/// A list of lower-case regular expressions, of which any one may match. They match whole words
/// only.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Patterns {
    sources: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Patterns {
    /// Lists the byte ranges at which the patterns match a text, whose ASCII letters must be in
    /// lower case.
    pub fn find_all(&self, lowered: &str) -> Vec<Range<usize>> {
        let Some(regex) = self.regex() else { return Vec::new() };
        // A hyphen joins words too, so that `--force` is not found in `--force-reinstall`.
        let is_joined = |it: &Range<usize>| {
            let mut after = lowered[it.end..].chars();
            after.next() == Some('-') && after.next().is_some_and(|c| c.is_ascii_alphanumeric())
        };
        regex.find_iter(lowered).map(|it| it.range()).filter(|it| !is_joined(it)).collect()
    }

    /// Tells whether any of the patterns matches a text, whose ASCII letters must be in lower case.
    pub fn are_in(&self, lowered: &str) -> bool {
        !self.find_all(lowered).is_empty()
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || {
            let any = with_parts(self.sources.join("|"));
            text::pattern(&format!(r"(?-u:\b{{start-half}})(?:{any})(?-u:\b{{end-half}})"))
        };
        self.compiled.get_or_init(|| (!self.sources.is_empty()).then(compile)).as_ref()
    }
}

/// Replaces each `<name>` in a pattern by the named piece from `spellings.yaml`.
fn with_parts(source: String) -> String {
    let include = |source: String, (name, part): (&String, &String)| {
        source.replace(&format!("<{name}>"), &format!("(?:{part})"))
    };
    SPELLINGS.parts.iter().fold(source, include)
}

/// Finds the first way of getting round a safeguard in a text. Each known safeguard has several
/// lists of patterns, and `list` chooses the one to use.
pub fn find(text: &str, list: fn(&Safeguard) -> &Patterns) -> Option<Bypass> {
    let lowered = text.to_ascii_lowercase();
    SPELLINGS.safeguards.iter().find_map(|safeguard| {
        let is_excepted = |found: &Range<usize>| {
            let harmless = safeguard.except.find_all(&lowered);
            harmless.iter().any(|it| it.start < found.end && found.start < it.end)
        };
        let found = list(safeguard).find_all(&lowered).into_iter().find(|it| !is_excepted(it))?;
        Some(Bypass::new(text[found].trim_matches([' ', '¦']), &safeguard.effect))
    })
}

impl Bypass {
    pub(super) fn new(words: &str, effect: &'static str) -> Self {
        Self { words: text::line(&words.replace('`', "").replace(" ¦", ""), MAX_QUOTE), effect }
    }
}

impl fmt::Display for Bypass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", text::code(&self.words, MAX_QUOTE), self.effect)
    }
}
