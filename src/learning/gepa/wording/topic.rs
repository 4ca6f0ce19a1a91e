//! Words a topic as a rule. Where it can, the rule prevents the failure, and gives the error as its
//! reason.

use super::{chinese, code, english};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::learning::gepa::patterns::{Advice, Remedy};
use crate::learning::topics::cure::{Fix, Observed};
use crate::learning::topics::failure::Failure;
use crate::learning::topics::{Subject, Topic};
use crate::store::config::Language;

/// The fewest characters of a literal text that can stand for its error in a rule.
const MIN_LITERAL: usize = 12;

/// A rule in penta's own words.
#[derive(Debug, Clone)]
pub struct Wording {
    pub rule: String,
    /// The literal text of the error at which an agent needs the rule, if the rule is not needed
    /// before that.
    pub on_error: Option<String>,
}

/// Words a topic as a rule. An error is the reason why penta cannot, and completes "penta cannot
/// word this topic, because".
pub fn of_topic(topic: &Topic, language: Language) -> Result<Wording, &'static str> {
    let is_english = language == Language::English;
    let failure = match &topic.subject {
        Subject::Instruction(_) => return Err("it would have to quote what people said"),
        Subject::Command(it) if it.commands.is_empty() => return Err("it has no command"),
        Subject::Command(it) => {
            let rule = if is_english { english::commands(it) } else { chinese::commands(it) };
            return Ok(Wording { rule, on_error: None });
        }
        Subject::Failure(failure) => failure,
    };
    let cure = topic.cure.as_ref().ok_or("the history shows no consistent cure for it")?;
    let rule = match (&cure.fix, is_english) {
        (Fix::Known(it), true) => it.english.clone(),
        (Fix::Known(it), false) => it.chinese.clone(),
        (Fix::Absent(it), true) => english::absent(it),
        (Fix::Absent(it), false) => chinese::absent(it),
        (Fix::Linter(it), true) => english::linter(it),
        (Fix::Linter(it), false) => chinese::linter(it),
        (Fix::Observed(it), _) => observed(it, cure.is_forceful, failure, language)
            .ok_or("its error cannot be quoted, and its cure is not always needed")?,
    };
    // A linter's rules are needed while the code is written, which is before its error.
    let on_error = failure.literal.clone().filter(|_| !matches!(cure.fix, Fix::Linter(_)));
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
    let literal = failure.literal.as_deref().map(quote::error);
    let error = literal.filter(|it| it.chars().count() >= MIN_LITERAL);
    let error = error.unwrap_or_else(|| quote::error(&failure.error));
    let first = cure.changes.first()?;
    let is_safe_always = match first {
        Response::Step(step) => {
            matches!(check_kind(step.name()), Some(CheckKind::Install | CheckKind::Build))
        }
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
    let advice = Advice::Recover { command, errors: vec![error], remedy, never_repeat: false };
    quoted.map(|_| super::rule(&advice, language))
}
