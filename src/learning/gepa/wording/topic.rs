//! Words a topic as a rule. Where it can, the rule prevents the failure, and gives the error as its
//! reason.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{chinese, code, english};
use crate::base::text;
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::learning::gepa::patterns::{Advice, Remedy};
use crate::learning::topics::command::Purpose;
use crate::learning::topics::cure::{Absent, Fix, Observed, Sort};
use crate::learning::topics::failure::{Class, Failure, gist};
use crate::learning::topics::{Subject, Topic};
use crate::store::config::Language;

/// The example that a rule about quoting shell glob patterns gives, if past runs have no example of
/// an option with such a pattern.
const QUOTED_PATTERN: &str = "find . -name '*.txt'";

/// A rule that penta wrote for a topic from its built-in templates, without a model.
#[derive(Debug, Clone)]
pub struct Wording {
    pub rule: String,
    /// The literal text of the error at which an agent needs the rule, if the rule is not needed
    /// before that.
    pub on_error: Option<String>,
}

/// Writes a rule for a topic from built-in templates. If that is not possible, the error gives the
/// reason, as the end of the sentence "penta cannot word this topic, because".
pub fn of_topic(topic: &Topic, language: Language) -> Result<Wording, &'static str> {
    let is_english = language == Language::English;
    let failure = match &topic.subject {
        Subject::Instruction(_) => return Err("it would have to quote what people said"),
        Subject::Command(it) if it.commands.iter().any(|it| quote::action(&it.1).is_none()) => {
            return Err("its command is not safe to put in a rule");
        }
        Subject::Command(it) if it.purpose() == Purpose::Other => {
            return Err("the name of its command does not say what that is for");
        }
        Subject::Command(it) => {
            let rule = if is_english { english::commands(it) } else { chinese::commands(it) };
            return Ok(Wording { rule, on_error: None });
        }
        Subject::Failure(failure) => failure,
    };
    let cure = topic.cure.as_ref().ok_or("the history shows no consistent cure for it")?;
    let rule = match (&cure.fix, is_english) {
        (Fix::Known(it), true) => Vec::from_iter(it.iter().map(|it| it.english.as_str())).join(" "),
        (Fix::Known(it), false) => it.iter().map(|it| it.chinese.as_str()).collect(),
        (Fix::Absent(it), true) => english::absent(it),
        (Fix::Absent(it), false) => chinese::absent(it),
        (Fix::Linter(it), true) => english::linter(it),
        (Fix::Linter(it), false) => chinese::linter(it),
        (Fix::Observed(it), _) => observed(it, cure.is_forceful, failure, language)
            .ok_or("its error cannot be quoted, and its cure is not always needed")?,
    };
    // A linter's rules are needed while the code is written, which is before its error. And
    // each tool has its own words for a missing file. A missing skill costs only the call that asks
    // for it, so a rule that arrives afterwards would save nothing.
    let has_one_error = match &cure.fix {
        Fix::Linter(_) | Fix::Absent(Absent { sort: Sort::File | Sort::Skill, .. }) => false,
        Fix::Known(errors) => errors.len() == 1,
        // A server gives the same status for any wrong address.
        Fix::Observed(it) if matches!(it.changes[..], [Response::Reshape(..), ..]) => false,
        Fix::Observed(_) | Fix::Absent(_) => true,
    };
    let (rule, trigger) = match &cure.fix {
        Fix::Known(errors) => (
            rule.replace("{example}", &quoted_pattern(topic)),
            errors.first().and_then(|it| it.trigger.clone()),
        ),
        _ => (rule, None),
    };
    let on_error = trigger.or(failure.literal.clone()).filter(|_| has_one_error);
    Ok(Wording { rule, on_error })
}

/// Words a cure that agents were seen to use. A cure that is not always needed, or that may do harm,
/// is advised only once the error has occurred.
fn observed(
    cure: &Observed,
    is_forceful: bool,
    failure: &Failure,
    language: Language,
) -> Option<String> {
    let error = quote::error(gist(&failure.error));
    let first = cure.changes.first()?;
    // A sandbox gives the same error for whatever it refuses, so the error is no use as a condition.
    if let (Response::Variable(name), Class::Sandbox) = (first, failure.class)
        && !name.contains('=')
    {
        let names = Vec::from_iter(cure.changes.iter().map(|it| it.subject().to_owned()));
        return Some(match language {
            Language::English => english::writable_folder(&names),
            Language::Chinese => chinese::writable_folder(&names),
        });
    }
    let is_safe_always = match first {
        Response::Step(step) => match check_kind(step.name()) {
            Some(CheckKind::Install) => true,
            Some(CheckKind::Build) => !cure.commands.is_empty(),
            _ => false,
        },
        Response::Quote | Response::Reshape(..) => true,
        Response::Swap(..) | Response::Unwrapped(_) => !cure.is_occasional,
        Response::With(_) if cure.path.is_some() => true,
        _ => !cure.is_occasional && !cure.commands.is_empty(),
    };
    let quoted = Some(code(&error)).filter(|_| error.contains(char::is_alphabetic));
    if is_safe_always && !is_forceful {
        return match language {
            Language::English => english::preventive(cure, quoted),
            Language::Chinese => chinese::preventive(cure, quoted),
        };
    }
    let remedy = match first {
        Response::Step(_) => Remedy::Steps {
            commands: cure.changes.iter().map(|it| it.subject().to_owned()).collect(),
            corrects: false,
        },
        other => Remedy::Change(other.clone()),
    };
    let command = match &cure.commands[..] {
        [only] => only.clone(),
        _ => String::new(),
    };
    // One sandbox stops many commands, each with an error of its own.
    if *first == Response::AskApproval {
        return Some(match language {
            Language::English => english::when_blocked(&cure.commands),
            Language::Chinese => chinese::when_blocked(&cure.commands),
        });
    }
    let advice = Advice::Recover { command, errors: vec![error], remedy, never_repeat: false };
    quoted.map(|_| super::rule(&advice, language))
}

/// Returns the option to which a topic's failed calls most often passed an unquoted glob pattern,
/// with the pattern now quoted, as an example for the rule.
fn quoted_pattern(topic: &Topic) -> String {
    static OPTION: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r": (--[a-z-]{1,20})=(\*[.a-z_]{1,20}) "));
    let mut counts = BTreeMap::<_, usize>::new();
    for found in topic.occurrences.iter().filter_map(|it| OPTION.captures(&it.quote)) {
        *counts.entry(format!("{}='{}'", &found[1], &found[2])).or_default() += 1;
    }
    let commonest = counts.iter().max_by_key(|(_, count)| **count);
    code(commonest.map_or(QUOTED_PATTERN, |(option, _)| option))
}
