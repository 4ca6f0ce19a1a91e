//! The types that `spellings.yaml` is read into.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::document;
use crate::base::text;

/// The most characters of a command or a rule that an explanation quotes.
const MAX_QUOTE: usize = 60;

/// The file is parsed on first use, and each list is compiled when it is first needed.
pub static SPELLINGS: LazyLock<Spellings> = LazyLock::new(|| {
    let fields = document::plain_yaml(include_str!("spellings.yaml"));
    let fields = fields.expect("the tests read the built-in spellings");
    serde_json::from_value(fields.into()).expect("the tests read the built-in spellings")
});

/// One way of getting round a safeguard, as it was found in a command or a rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Bypass {
    /// The words that do it, such as `--no-verify`.
    pub words: String,
    /// What they do, such as "skips git's hooks".
    pub effect: &'static str,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spellings {
    /// The parts that other patterns include as `<name>`.
    parts: BTreeMap<String, String>,
    pub safeguards: Vec<Safeguard>,
    pub switches: Switches,
    pub shell: Shell,
    pub grammar: Grammar,
    pub checks: Checks,
}

/// The ways of getting round one kind of safeguard. The data file explains each key.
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

/// The words from which the names and values of switches are made. The data file explains each key.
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

/// What tells the parts of a shell line that act from those that only mention something.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shell {
    pub viewers: Patterns,
    pub message_options: Patterns,
}

/// The words that decide whether a sentence advises what it names.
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

/// The words for a check that a rule can ask for, or tell its reader to leave out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checks {
    pub left_out: Patterns,
    pub required: Patterns,
    pub any: Patterns,
}

/// Regular expressions in lower case, of which any one may match. They match whole words only.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Patterns {
    sources: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Patterns {
    /// Lists the places of the matches in a text whose ASCII letters are in lower case.
    pub fn find_all(&self, lowered: &str) -> Vec<Range<usize>> {
        let Some(regex) = self.regex() else { return Vec::new() };
        // A hyphen joins words too, so that `--force` is not found in `--force-reinstall`.
        let is_joined = |it: &Range<usize>| {
            let mut after = lowered[it.end..].chars();
            after.next() == Some('-') && after.next().is_some_and(|c| c.is_ascii_alphanumeric())
        };
        regex.find_iter(lowered).map(|it| it.range()).filter(|it| !is_joined(it)).collect()
    }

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

fn with_parts(source: String) -> String {
    let include = |source: String, (name, part): (&String, &String)| {
        source.replace(&format!("<{name}>"), &format!("(?:{part})"))
    };
    SPELLINGS.parts.iter().fold(source, include)
}

/// Finds the first bypass in a text, by one of the lists that each safeguard has.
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
