//! Defines a rule's trigger: the literal text that marks the moment at which the rule is needed.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::base::trace::failure::is_quotation;

/// The starts of the HTML comments that mark a rule's line in its file. A trigger does not fire on
/// a line of output that has one, since that line only quotes a rule.
const RULE_MARKS: [&str; 2] = ["<!-- penta:", "<!-- on-error:"];

/// The literal text in a tool call that marks the moment at which a rule is needed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trigger {
    #[serde(rename = "when")]
    pub occasion: Occasion,
    /// The text to look for. Its case counts, and no character in it has a special meaning.
    pub text: String,
    /// How the trigger did on past runs when the rule was suggested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

/// The part of a tool call in which a trigger's text is looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    /// The text is looked for in a call's output, whatever its exit code was.
    Error,
    /// The text is looked for in a call's shell line.
    Command,
}

/// How often a trigger would have fired on past runs. It fires at most once in a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// How many runs the trigger was tried on.
    pub runs: usize,
    /// In how many runs the trigger fired.
    pub fired: usize,
    /// In how many runs the trigger fired on the rule's own topic.
    pub on_topic: usize,
}

impl Trigger {
    pub fn on_error(text: String) -> Self {
        Self { occasion: Occasion::Error, text, replay: None }
    }

    pub fn on_command(text: String) -> Self {
        Self { occasion: Occasion::Command, text, replay: None }
    }

    /// Tells whether the trigger fires on a call's output. Colours in the output make no
    /// difference.
    pub fn fires_on_output(&self, output: &str) -> bool {
        self.occasion == Occasion::Error && self.is_in(output)
    }

    /// Tells whether a rule's trigger matches the output of a tool call that ran `shell_line`. A
    /// match does not count if the output only quotes the text, from a file that the call shows or
    /// from the rule itself.
    pub fn fires_after(&self, shell_line: Option<&str>, output: &str) -> bool {
        if !self.fires_on_output(output) {
            return false;
        }
        let output = text::visible(output);
        let first_line = self.text.lines().find(|it| !it.is_empty()).unwrap_or_default();
        let is_met = |line: &str| {
            !RULE_MARKS.iter().any(|mark| line.contains(mark))
                && !shell_line.is_some_and(|it| is_quotation(it, line))
        };
        output.lines().filter(|line| line.contains(first_line)).any(is_met)
    }

    /// Tells whether the trigger fires on a call's shell line.
    pub fn fires_on_command(&self, shell_line: &str) -> bool {
        self.occasion == Occasion::Command && self.is_in(shell_line)
    }

    fn is_in(&self, whole: &str) -> bool {
        !self.text.is_empty()
            && (whole.contains(&self.text)
                || (whole.contains('\u{1b}') && text::visible(whole).contains(&self.text)))
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.occasion {
            Occasion::Error => "a call's output",
            Occasion::Command => "a command",
        };
        write!(f, "{} in {place}", text::code(&self.text, 200))
    }
}
