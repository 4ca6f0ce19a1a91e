//! Prepares a run that comes straight from a transcript. Redacting all of it would take longer than
//! finding its topics, so what no topic reads is dropped first. The rest is redacted before it is
//! cut within any line, so that no topic holds a secret or a piece of one.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use regex::Regex;
use serde_json::Value;

use super::shortening::{self, CONTEXT, SUCCESS_OUTPUT};
use super::{CALLS_AFTER_FAILURE, PastRun};
use crate::base::Result;
use crate::base::redact::Redactor;
use crate::base::trace::action::{self, Effect};
use crate::base::trace::{Incoming, Run, Step, Steps, failure};
use crate::base::word_list::has;
use crate::hosts::{self, ToolError};

/// The extensions of the files that hold a program's source code.
const CODE_EXTENSIONS: &str = "c cc cjs cpp cs css dart ex exs go h hpp hs java js jsx kt lua m mjs \
    php py rb rs scala scss svelte swift ts tsx vue zig";
/// The parts of a path which suggest that a file holds settings, even if it is source code.
const SETTINGS: [&str; 5] = ["conf", "cred", "env", "secret", "setting"];

/// Whether the content of one step of an unredacted run can be dropped before redaction, and
/// whether it is source code.
#[derive(Clone, Copy, Default)]
struct Treatment {
    /// Whether the step's content is not needed for finding topics: it is what a tool other than a
    /// shell read or wrote, and no call failed shortly before.
    is_unused: bool,
    /// Whether the step holds source code. Code that is dropped is not searched for secrets, since
    /// it is most of a transcript.
    is_code: bool,
}

impl PastRun {
    /// Keeps what topics need of a run that has not been redacted, and removes its secrets and what
    /// matches the user's own `patterns`. That is enough to find topics in. It is too little to check
    /// a rule against, since a rule may name anything that an agent saw.
    pub fn redacted(mut run: Incoming, patterns: &[Regex]) -> Result<Self> {
        let id = run.id()?;
        let mut redactor = Redactor::new(patterns);
        redactor.learn(run.header.task.as_deref().unwrap_or_default());
        let treatments = treatments(&mut run.steps)?;
        let mut failures = failure::Marker::default();
        let mut kept = Steps::default();
        for (step, treatment) in run.steps.drain()?.zip(treatments) {
            let mut step = step?;
            failures.mark(&mut step);
            // A secret that was read from a file may later be used where nothing shows what it is.
            drop_unused(&mut step, treatment, |whole| {
                if !treatment.is_code {
                    redactor.learn_step(whole);
                }
            });
            kept.push(step);
        }

        let mut learned = redactor.learn_steps(kept)?;
        let (mut steps, mut cuts) = (Vec::new(), Vec::new());
        let header = redactor.header(run.header, &mut cuts)?.into_inner();
        for step in redactor.steps(&mut learned, &mut cuts)? {
            let mut step = step?.into_inner();
            shortening::shorten(&mut step);
            steps.push(step);
        }
        Ok(Self::new(id, Run { header, steps }))
    }
}

/// Works out, for each step of a run, whether its content is needed for finding topics, and whether
/// it is source code.
fn treatments(steps: &mut Steps) -> Result<Vec<Treatment>> {
    let mut all = Vec::<Treatment>::new();
    // The position of each unanswered call that is not to a shell, by its id.
    let mut waiting = HashMap::with_hasher(RandomState::default());
    let mut left_to_compare = 0_usize;
    steps.for_each(|step| {
        let mut treatment = Treatment::default();
        match step {
            Step::ToolCall { id, tool, input, .. } if action::shell_line(tool, input).is_none() => {
                treatment.is_code = names_code(input);
                waiting.insert(id.clone(), all.len());
            }
            Step::ToolResult { id, failed: false, .. } => {
                if let Some(call) = waiting.remove(id) {
                    all[call].is_unused = left_to_compare == 0;
                    treatment = all[call];
                }
                left_to_compare = left_to_compare.saturating_sub(1);
            }
            Step::ToolResult { id, output, .. } | Step::Error { id, output, .. } => {
                let is_protocol = || hosts::tool_error(output) == Some(ToolError::Protocol);
                if waiting.remove(id).is_some() && !is_protocol() {
                    left_to_compare = CALLS_AFTER_FAILURE;
                }
            }
            _ => {}
        }
        all.push(treatment);
    })?;
    Ok(all)
}

/// Tells whether a call's arguments name a file of source code.
fn names_code(input: &Value) -> bool {
    let Some(path) = action::given_path(input) else { return false };
    let has_extension = path.rsplit_once('.').is_some_and(|(_, it)| has(CODE_EXTENSIONS, it));
    let mut name_and_folder = path.rsplit(['/', '\\']).take(2);
    has_extension && !name_and_folder.any(suggests_settings)
}

fn suggests_settings(name: &str) -> bool {
    let name = name.to_lowercase();
    SETTINGS.iter().any(|part| name.contains(part))
}

/// Drops the parts of a run's step that are not needed for finding topics. `look_at` is first
/// called with the whole step, unless the step is only the agent's thinking or answer.
fn drop_unused(step: &mut Step, treatment: Treatment, mut look_at: impl FnMut(&Step)) {
    let needed = match step {
        Step::Thinking { text } | Step::FinalAnswer { text } => {
            *text = String::new();
            return;
        }
        Step::ToolCall { tool, input, .. } if treatment.is_unused && has_contents(tool, input) => {
            look_at(step);
            return drop_contents(step);
        }
        Step::ToolResult { .. } if treatment.is_unused => 0,
        Step::ToolResult { failed: false, .. } => SUCCESS_OUTPUT,
        Step::Context { .. } => CONTEXT,
        _ => return,
    };
    let whole = step.text().unwrap_or_default();
    let kept = first_lines(whole, needed);
    if kept.len() < whole.len() {
        let kept = kept.to_owned();
        look_at(step);
        if let Some(text) = step.text_mut() {
            *text = kept;
        }
    }
}

/// Returns the fewest whole lines at the start of a text that have `bytes` bytes.
fn first_lines(text: &str, bytes: usize) -> &str {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if end >= bytes {
            break;
        }
        end += line.len();
    }
    &text[..end]
}

/// Tells whether a tool call has bulky arguments, such as a file's content, that are not needed for
/// finding topics. Calls that run a command or query, and calls that only read, keep all their
/// arguments.
fn has_contents(tool: &str, input: &Value) -> bool {
    input.as_object().is_some_and(|fields| fields.values().any(is_content))
        && action::main_text(input).is_none()
        && action::effect_of_tool(tool) != Effect::Reads
}

/// Tells whether an argument is a list or spans several lines, as the content of a file does.
fn is_content(argument: &Value) -> bool {
    argument.is_array() || argument.as_str().is_some_and(|text| text.contains('\n'))
}

fn drop_contents(step: &mut Step) {
    if let Step::ToolCall { input: Value::Object(fields), .. } = step {
        fields.values_mut().filter(|it| is_content(it)).for_each(|it| *it = Value::Null);
    }
}
