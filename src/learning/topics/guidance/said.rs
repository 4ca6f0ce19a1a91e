//! Finds the line that already says how to deal with a failure.
//!
//! A line says a lesson only if it names the cure or the trap together with what that is for. A
//! list of commands names both the cure and the failed command, and says nothing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::line::{self, Form, Line};
use super::teaching::{Takeaway, Teaching};
use super::tone;
use crate::base::relevance::{content_terms, is_generic_term};
use crate::base::text;

/// How many distinctive words of an error a line of an instruction file must share to count as a
/// warning about that error, when it gives no fix.
const TERMS_OF_A_TRAP: usize = 3;

/// Finds the first of some lines of instruction files that already gives a lesson's advice, and
/// returns its place as `path:line`.
pub fn find<'g>(
    lines: impl IntoIterator<Item = &'g Line>,
    teaching: &Teaching<'_>,
) -> Option<String> {
    let lesson = Comparison::new(teaching);
    let lines = Vec::from_iter(lines);
    let with_cure = lines.iter().find_map(|line| Some(line.at(lesson.cure_in(line)?).place()));
    with_cure.or_else(|| lines.iter().find_map(|line| Some(line.at(lesson.trap_in(line)?).place())))
}

/// A lesson from past runs, with the search terms that are used to check whether an instruction
/// file already gives it.
struct Comparison<'a> {
    teaching: &'a Teaching<'a>,
    /// The search terms of the fix that a lesson advises. It is empty if the fix has no name or
    /// description.
    cure: BTreeSet<String>,
    /// The search terms of each error that a lesson is about, without those of the failed command
    /// and of the fix.
    errors: Vec<BTreeSet<String>>,
    /// The environment variables that are named in the errors which a lesson is about.
    variables: Vec<&'a str>,
}

impl<'a> Comparison<'a> {
    fn new(teaching: &'a Teaching<'a>) -> Self {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"(?-u:\b)[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?-u:\b)"));
        let cure = match &teaching.takeaway {
            Takeaway::Use(it) | Takeaway::Avoid(it) | Takeaway::Mind(it) => content_terms(it),
            Takeaway::Described(words) => content_terms(&words.join(" ")),
            Takeaway::Retry | Takeaway::NeverRepeat | Takeaway::Unknown => BTreeSet::new(),
        };
        let own = &cure | &content_terms(teaching.command);
        let telling = |error: &&str| {
            let mut terms = &content_terms(error) - &own;
            terms.retain(|term| !is_generic_term(term));
            terms
        };
        let variables = teaching.errors.iter().flat_map(|error| VARIABLE.find_iter(error));
        Self {
            errors: teaching.errors.iter().map(telling).collect(),
            variables: variables.map(|found| found.as_str()).collect(),
            teaching,
            cure,
        }
    }

    /// Returns the offset at which a line of an instruction file gives a lesson's fix, if the line
    /// also says what the fix is for.
    fn cure_in(&self, line: &Line) -> Option<usize> {
        let has_any = |signs: &[&str]| {
            let words = line.text.to_lowercase();
            signs.iter().any(|sign| words.contains(sign))
        };
        let is_about_repeating =
            || has_any(&["repeat", "retry", "re-run", "rerun", "重复", "重试"]);
        let offset = match &self.teaching.takeaway {
            // A sentence can give an option and its value in words, as in "the `slow` tag".
            Takeaway::Use(option)
                if option.starts_with('-')
                    && option.contains('=')
                    && line.form == Form::Prose
                    && self.cure.len() > 1
                    && self.cure.is_subset(line.terms())
                    && !tone::has_negation(&line.text) =>
            {
                return Some(0);
            }
            Takeaway::Use(name) => self.offset_of(name, line, false)?,
            Takeaway::Avoid(name) => self.offset_of(name, line, true)?,
            Takeaway::Described(words) if line.form != Form::Code => {
                words.iter().find_map(|word| line::find_name(&line.text, word))?
            }
            Takeaway::Mind(rule)
                if line.form != Form::Code && self.cure.is_subset(line.terms()) =>
            {
                // A rule with a name such as `unused` is only meant where it is written as code.
                let is_plain = rule.chars().all(|c| c.is_ascii_lowercase());
                let is_meant = !is_plain || line.code().contains(&rule.as_str());
                let is_advice = is_meant && tone::is_a_rule(&words_of(line));
                return line::find_name(&line.text, rule).filter(|_| is_advice);
            }
            Takeaway::Retry if is_about_repeating() => 0,
            Takeaway::NeverRepeat if is_about_repeating() => {
                return has_any(&["unchanged", "same", "identical", "原样", "相同"]).then_some(0);
            }
            _ => return None,
        };
        let Teaching { command, errors, takeaway } = self.teaching;
        let context = format!("{}\n{}", line.lead, line.text);
        let explains = tone::gives_a_reason(&words_of(line));
        let has_purpose = match takeaway {
            Takeaway::Described(words) => {
                let names_command = line.names(command) && !words.iter().any(|it| it == command);
                tone::is_a_rule(&line.text) && (names_command || tone::names_a_platform(&context))
            }
            _ if command.is_empty() && errors.is_empty() => {
                explains || line.form == Form::Prose && tone::asks(&line.text)
            }
            _ => explains && line::find_name(&context, command).is_some(),
        };
        let heading = line.heading.as_deref().unwrap_or_default();
        (has_purpose || self.is_error_in(&format!("{heading}\n{context}"), explains))
            .then_some(offset)
    }

    /// Finds where a line of an instruction file advises a command, or warns against it if
    /// `is_forbidden` is set.
    fn offset_of(&self, name: &str, line: &Line, is_forbidden: bool) -> Option<usize> {
        if !self.cure.is_subset(line.terms()) {
            return None;
        }
        // The `make` of the failed `make app` does not advise `make`.
        let failed = line::find_names(&line.text, self.teaching.command);
        let mut found = line::find_names(&line.text, name).into_iter();
        let advice = found.find(|it| {
            let is_in_failed =
                failed.iter().any(|all| all.start <= it.start && it.end <= all.end && all != it);
            !is_in_failed && line.forbids(it.start) == is_forbidden
        });
        advice.map(|span| span.start)
    }

    /// Tells whether a text describes one of a lesson's errors. It must have most of the error's
    /// words, or an environment variable that the error names. If the text gives a reason
    /// (`explains`), two of the words are enough.
    fn is_error_in(&self, text: &str, explains: bool) -> bool {
        let terms = content_terms(text);
        let describes = |error: &BTreeSet<String>| {
            let shared = error.intersection(&terms).count();
            2 * shared > error.len() || (explains && shared >= 2)
        };
        self.errors.iter().any(describes) || self.variables.iter().any(|it| text.contains(it))
    }

    /// Returns the offset at which a line of an instruction file warns of a lesson's error: the
    /// line says that a variable which the error names is needed, or has nearly all the words of
    /// the error.
    fn trap_in(&self, line: &Line) -> Option<usize> {
        if line.form == Form::Code {
            return None;
        }
        let variable = self.variables.iter().find_map(|it| line.text.find(it));
        let is_quoted = |error: &BTreeSet<String>| {
            let shared = error.intersection(line.terms()).count();
            shared >= TERMS_OF_A_TRAP && 4 * shared >= 3 * error.len()
        };
        let offset = variable.or(self.errors.iter().any(is_quoted).then_some(0))?;
        // An item in a list of variables does not say how to come by their values.
        let words = if variable.is_some() { line.text.clone() } else { words_of(line) };
        tone::gives_a_reason(&words).then_some(offset)
    }
}

/// Returns the prose of a line of an instruction file, after the text that introduces it. For a
/// line of code, the prose is its comment.
fn words_of(line: &Line) -> String {
    let own = match line.form {
        Form::Code => line.text.split_once('#').unwrap_or_default().1,
        Form::Prose | Form::Table => &line.text,
    };
    format!("{}\n{own}", line.lead)
}
