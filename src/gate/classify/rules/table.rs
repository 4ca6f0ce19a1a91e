//! Rules of the form "one of these verbs, with such an object, means this class".

use std::sync::OnceLock;

use regex::Regex;

use super::Class;
use crate::kit::text::pattern;

/// Alternatives in a regular expression, compiled when first needed, since a task needs few.
pub struct Words {
    shape: &'static str,
    source: &'static str,
    compiled: OnceLock<Regex>,
    at_the_end: OnceLock<Regex>,
}

impl Words {
    /// `@` in `shape` stands for `source`.
    pub const fn shaped(shape: &'static str, source: &'static str) -> Self {
        Self { shape, source, compiled: OnceLock::new(), at_the_end: OnceLock::new() }
    }

    pub const fn anywhere(source: &'static str) -> Self {
        Self::shaped("@", source)
    }

    /// Whole English words that open the text.
    pub const fn opening(source: &'static str) -> Self {
        Self::shaped("^@(?: |$)", source)
    }

    /// Whole English words anywhere, singular or plural.
    pub const fn nouns(source: &'static str) -> Self {
        Self::shaped(r"(?-u:\b)@(?:e?s)?(?-u:\b)", source)
    }

    pub fn source(&self) -> &'static str {
        self.source
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| pattern(&self.spelled()))
    }

    fn spelled(&self) -> String {
        self.shape.replace('@', &format!("(?:{})", self.source))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// What follows the first match.
    pub fn after<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.regex().find(text).and_then(|found| text.get(found.end()..))
    }

    fn end(&self, text: &str) -> bool {
        self.at_the_end.get_or_init(|| pattern(&(self.spelled() + "$"))).is_match(text)
    }
}

pub enum Object {
    Any,
    /// The object's last noun, which in both languages says what it is: "cache layer" is no cache.
    Is(&'static Words),
    /// Anywhere in the clause but its verb.
    Mentions(&'static Words),
}

pub struct Rule(pub &'static Words, pub Object, pub Class);

impl Object {
    pub fn fits(&self, object: &str, rest: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Is(nouns) => nouns.end(object),
            Self::Mentions(words) => words.are_in(rest),
        }
    }
}
