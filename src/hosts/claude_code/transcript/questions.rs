//! Finds the answers that a person typed to the agent's multiple-choice questions.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The name of the tool with which a Claude Code agent asks the person multiple-choice questions.
pub const TOOL: &str = "AskUserQuestion";

#[derive(Deserialize)]
struct Answered {
    questions: Vec<Question>,
    answers: HashMap<String, String>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    label: String,
}

/// Returns the answers that the person typed to the agent's multiple-choice questions. Options that
/// they only picked are the agent's words, and are left out.
pub fn typed_answers(result: &RawValue) -> Vec<String> {
    let Ok(Answered { questions, answers }) = serde_json::from_str(result.get()) else {
        return Vec::new();
    };
    let typed = |question: &Question| {
        // The picked choices come first, with commas between them.
        let mut rest = format!("{}, ", answers.get(&question.question)?);
        let picked = |rest: &str| {
            let mut labels = question.options.iter().map(|it| format!("{}, ", it.label));
            labels.find(|label| rest.starts_with(label))
        };
        while let Some(label) = picked(&rest) {
            rest.drain(..label.len());
        }
        rest.strip_suffix(", ").map(str::to_owned)
    };
    questions.iter().filter_map(typed).collect()
}
