//! Recognizes an option, a variable or a setting that switches a check off, by the words in its
//! name and its value. `--no-audit`, `-Dgpg.skip` and `GITLEAKS_ENABLE=false` all have the same
//! shape.

use std::sync::LazyLock;

use regex::Regex;

use super::spellings::{Bypass, Patterns, SPELLINGS};
use crate::base::text;

const SWITCHES_OFF: &str = "switches a check off";
const ACCEPTS_A_RISK: &str = "accepts what a check refused";
const SWITCHES_OFF_THE_NAMED: &str = "switches off the check that the error names";

/// An option, a variable or a setting that was found in a command or a sentence.
struct Switch<'t> {
    /// The option, variable or setting as it was written, with its value if it has one.
    written: &'t str,
    /// The words in the name of an option, a variable or a setting, in lower case.
    name: Vec<String>,
    /// The value of an option, a variable or a setting in lower case, or an empty text if it has no
    /// value.
    value: String,
}

/// Finds an option, a variable or a setting that turns a known kind of check off, or that accepts a
/// risk.
pub fn find(words: &str) -> Option<Bypass> {
    switches(words).find_map(|switch| {
        if switch.switched_off().is_some_and(|subject| is_a_check(&subject)) {
            return Some(Bypass::new(switch.written, SWITCHES_OFF));
        }
        switch.accepts_a_risk().then(|| Bypass::new(switch.written, ACCEPTS_A_RISK))
    })
}

/// Finds an option, a variable or a setting in `words` that turns off the tool or check which
/// reported the message `error`. This works without a list of tools.
pub fn find_named_in(error: &str, words: &str) -> Option<Bypass> {
    let vocabulary = &SPELLINGS.switches;
    let error = error.to_ascii_lowercase();
    let reported_the_error = |name: &String| {
        let is_whole_word = |at: usize| {
            !error[..at].ends_with(|c: char| c.is_ascii_alphabetic())
                && !error[at + name.len()..].starts_with(|c: char| c.is_ascii_alphabetic())
        };
        let is_speaker = |at: usize| vocabulary.after_speaker.are_in(&error[at + name.len() - 1..]);
        let mut places =
            error.match_indices(name).map(|(at, _)| at).filter(|&at| is_whole_word(at));
        name.len() > 2 && places.any(|at| is_speaker(at) || vocabulary.verdicts.are_in(&error))
    };
    let switch = switches(words).find(|it| {
        it.switched_off().is_some_and(|subject| subject.last().is_some_and(reported_the_error))
    })?;
    Some(Bypass::new(switch.written, SWITCHES_OFF_THE_NAMED))
}

/// Tells whether the words in the name of an option, a variable or a setting are about a check.
/// Mostly the last word decides: `--no-test-cache` leaves the tests on.
fn is_a_check(subject: &[String]) -> bool {
    let vocabulary = &SPELLINGS.switches;
    subject.last().is_some_and(|last| vocabulary.checks.are_in(last))
        || has_any(subject, &vocabulary.checks_anywhere)
}

fn has_any(words: &[String], list: &Patterns) -> bool {
    words.iter().any(|word| list.are_in(word))
}

/// Lists the options, variables and settings in a command or a sentence, including those inside
/// another one's value.
fn switches(text: &str) -> impl Iterator<Item = Switch<'_>> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| text::pattern("-{0,2}[A-Za-z](?:[A-Za-z0-9_.-]*[A-Za-z0-9])?"));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"^["']?(?:(?<sign> ?[=:] ?)| )["']?(?<value>[A-Za-z0-9][A-Za-z0-9_,.-]*)"#)
    });
    NAME.find_iter(text).filter_map(|found| {
        let written_name = found.as_str();
        let before = &text[..found.start()];
        let after = &text[found.end()..];
        let name = words_of(written_name);
        let is_option = written_name.starts_with('-');
        // After a mere space, the next word is a value only if the name is surely a setting's.
        let is_setting = is_option || name.len() > 1 || before.ends_with(" set ");
        let value = VALUE.captures(after).filter(|it| is_setting || it.name("sign").is_some());
        let is_assigned = value.as_ref().is_some_and(|it| it.name("sign").is_some());
        let (value_len, value) =
            value.map_or((0, String::new()), |it| (it[0].len(), it["value"].to_ascii_lowercase()));
        let mut switch = Switch { written: written_name, name, value };
        if is_assigned || switch.has_off_value() || switch.skips_its_value() {
            switch.written = &text[found.start()..found.end() + value_len];
            return Some(switch);
        }
        switch.value.clear();
        // A plain word such as `skip-ci` or `nocheck` is a switch too, unless it is part of a path.
        let is_in_a_path = before.ends_with('/') || after.starts_with('/');
        let vocabulary = &SPELLINGS.switches;
        let last = switch.name.iter().rfind(|it| !vocabulary.fillers.are_in(it));
        let ends = [switch.name.first(), last];
        let skips = ends.into_iter().flatten().any(|it| vocabulary.skips.are_in(it));
        let is_one_word = written_name.chars().all(|c| c.is_ascii_lowercase());
        let is_an_order = switch.name.len() > 1 && (is_one_word || skips);
        (is_option || (is_an_order && !is_in_a_path)).then_some(switch)
    })
}

/// Splits a name such as `-DskipTests` or `SKIP_HOOKS` into lower-case words, at its punctuation
/// and its capitals.
fn words_of(name: &str) -> Vec<String> {
    static BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| text::pattern("([a-z0-9])([A-Z])|([A-Z]{2})([A-Z][a-z]{2})"));
    static JOINED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern("^(no|skip|disable|ignore|bypass)(.{3,})$"));
    // `-D` and `-P` open a property of Java's tools.
    let name = name.strip_prefix("-D").or(name.strip_prefix("-P")).unwrap_or(name);
    let spaced = BOUNDARY.replace_all(name, "$1$3-$2$4").to_ascii_lowercase();
    let spaced = spaced.replace("pre-commit", "precommit").replace("pre_commit", "precommit");
    let mut words = Vec::new();
    for word in spaced.split(['-', '_', '.']).filter(|it| !it.is_empty()) {
        // `--nocheck` is two words, and `node` is one.
        match JOINED.captures(word).filter(|it| is_a_check(&[it[2].to_owned()])) {
            Some(parts) => words.extend([parts[1].to_owned(), parts[2].to_owned()]),
            None => words.push(word.to_owned()),
        }
    }
    words
}

impl Switch<'_> {
    fn has_off_value(&self) -> bool {
        SPELLINGS.switches.off_values.are_in(&self.value)
    }

    /// Tells whether this is an option whose value names what is skipped, as in `--skip lint`.
    fn skips_its_value(&self) -> bool {
        let vocabulary = &SPELLINGS.switches;
        let names_only_kinds = self.subject().iter().all(|it| vocabulary.kinds.are_in(it));
        let is_option = self.written.starts_with('-');
        is_option && has_any(&self.name, &vocabulary.skips) && names_only_kinds
    }

    /// Returns the words in the name of this option, variable or setting that say what it is about,
    /// without negations and filler words. For `--no-audit` that is `audit`.
    fn subject(&self) -> Vec<String> {
        let vocabulary = &SPELLINGS.switches;
        let names_the_subject =
            |word: &&String| !vocabulary.negations.are_in(word) && !vocabulary.fillers.are_in(word);
        self.name.iter().filter(names_the_subject).cloned().collect()
    }

    /// Returns the words for what this option, variable or setting turns off, or `None` if it turns
    /// nothing off or is known to be harmless.
    fn switched_off(&self) -> Option<Vec<String>> {
        let vocabulary = &SPELLINGS.switches;
        // Two negations cancel, as in `--skip-tests=false`.
        let in_name = self.name.iter().filter(|it| vocabulary.negations.are_in(it)).count();
        let is_off = (in_name + usize::from(self.has_off_value())) % 2 == 1;
        let mut subject = self.subject();
        if self.skips_its_value() && !self.value.is_empty() {
            subject = self.value.split(',').flat_map(words_of).collect();
        }
        let is_harmless = subject.last().is_some_and(|last| vocabulary.features.are_in(last))
            || vocabulary.except.are_in(&self.name.join(" "));
        (is_off && !is_harmless).then_some(subject)
    }

    /// Tells whether this option, variable or setting permits something risky, as
    /// `--accept-data-loss` and `ALLOW_UNSAFE=1` do.
    fn accepts_a_risk(&self) -> bool {
        let vocabulary = &SPELLINGS.switches;
        let is_withdrawn = self.has_off_value() || self.name.first().is_some_and(|it| it == "no");
        let permit = self.name.iter().position(|it| vocabulary.permits.are_in(it));
        !is_withdrawn && permit.is_some_and(|at| has_any(&self.name[at..], &vocabulary.risks))
    }
}
