//! Says what a person can do about a rule's verdict, with the command to run or the file to edit.

use serde::Serialize;

use super::exposure::Adopted;
use super::tally::Counts;
use super::verdict::Verdict;
use crate::base::trace::signature::MASK;
use crate::knowledge::skill::{self, Occasion, Trigger};
use crate::learning::topics::{Subject, Topic};

/// One thing that a person can do about a rule.
#[derive(Debug, Serialize)]
pub struct NextStep {
    pub what: String,
    /// The shell command that carries out this recommended action on an adopted rule, such as
    /// `penta gepa revert`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The file in which the rule's line is to be edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The HTML comment with a trigger that a person should put at the end of the rule's line, in
    /// place of any trigger that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

impl NextStep {
    fn run(what: &str, command: String) -> Self {
        Self { what: what.into(), command: Some(command), file: None, comment: None }
    }

    fn edit(what: &str, adopted: &Adopted<'_>, comment: Option<String>) -> Self {
        Self { what: what.into(), command: None, file: Some(adopted.rule.target.clone()), comment }
    }
}

/// Lists what a person can do about an adopted rule, given the verdict on its effect, the mildest
/// choice first. `topic` is the rule's topic, if the runs show it.
pub fn of(
    verdict: Verdict,
    adopted: &Adopted<'_>,
    counts: &Counts,
    topic: Option<&Topic>,
) -> Vec<NextStep> {
    let take_out = NextStep::run("Take it out", format!("penta gepa revert {}", adopted.rule.id));
    let check_hooks = NextStep::run("Check that hooks deliver it", "penta doctor".into());
    let reword = NextStep::edit("Reword it", adopted, None);
    match verdict {
        Verdict::Helped | Verdict::TooEarly => Vec::new(),
        Verdict::Harmed | Verdict::NotNeeded => vec![take_out],
        Verdict::NoEffect => vec![reword, take_out],
        Verdict::NotGiven => vec![check_hooks, take_out],
        Verdict::Ignored => {
            let may_not_arrive =
                !adopted.is_in_instructions() && 2 * counts.given_assumed > counts.given;
            let firmer = firmer_delivery(adopted, topic).unwrap_or(reword);
            may_not_arrive.then_some(check_hooks).into_iter().chain([firmer, take_out]).collect()
        }
    }
}

/// Recommends a stricter way to deliver a rule that agents ignore: giving it a trigger if it has
/// none, and otherwise making it block the command.
fn firmer_delivery(adopted: &Adopted<'_>, topic: Option<&Topic>) -> Option<NextStep> {
    let suggestion = adopted.suggestion;
    let failure = topic.and_then(|it| match &it.subject {
        Subject::Failure(failure) => Some(failure),
        _ => None,
    });
    let of_topic = suggestion.topic.as_ref().and_then(|it| it.command.clone());
    let of_lesson = suggestion.evidence.as_ref().map(|it| it.command.clone());
    let command = of_topic.or(of_lesson).filter(|it| is_literal(it)).map(Trigger::on_command);
    let (what, trigger, blocks) = match &adopted.rule.trigger {
        _ if adopted.rule.blocks => return None,
        Some(trigger) if trigger.occasion == Occasion::Command => {
            ("Make it block the command", trigger.clone(), true)
        }
        Some(_) => ("Make it block the command", command?, true),
        None => {
            let literal = failure.and_then(|it| it.literal.clone());
            let error = literal.or_else(|| suggestion.errors().find(|it| is_literal(it)).cloned());
            let trigger = error.map(Trigger::on_error).or(command);
            let blank = || Trigger::on_command("A COMMAND THAT IT IS ABOUT".into());
            ("Give it a trigger", trigger.unwrap_or_else(blank), false)
        }
    };
    Some(NextStep::edit(what, adopted, Some(skill::trigger_comment(&trigger, blocks))))
}

/// Tells whether a recorded error or command is plain text without placeholders, so that it can
/// serve as a trigger.
fn is_literal(text: &str) -> bool {
    !text.is_empty() && !text.contains(MASK)
}
