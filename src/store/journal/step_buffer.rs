//! Holds a run's steps in memory while its record is made, keeping just enough to judge and digest
//! the run.

use super::digest::{self, AllowedText};
use crate::base::text;
use crate::base::trace::Step;

/// About how many bytes of a run's steps are buffered before later steps are shortened.
const MAX_UNSHORTENED: usize = 16 << 20;
/// How many bytes are kept of each text in a run's steps, once the steps take too much memory. It
/// must not be less than a digest keeps.
const WIDTH: usize = 1000;
/// How many bytes are kept of a successful call's output, which is enough to see that its command
/// was still running.
const RESULT_OPENING: usize = 200;
/// How many bytes are kept of a thought or a remark, whose start may explain a failed check.
const REMARK_OPENING: usize = 400;

/// Collects a run's steps, and shortens their texts once they take too much memory.
#[derive(Default)]
pub struct StepBuffer {
    pub steps: Vec<Step>,
    size: usize,
    /// The index of the run's last answer, if it has one. That step is never shortened, because a
    /// marker of the outcome, such as `[FAILURE]`, may be anywhere in it.
    answer: Option<usize>,
}

impl StepBuffer {
    pub fn push(&mut self, mut step: Step) {
        match &mut step {
            Step::Thinking { text } => *text = text::head(text, REMARK_OPENING).to_owned(),
            Step::ToolResult { output, failed: false, .. } => {
                *output = text::head(output, RESULT_OPENING).to_owned();
            }
            _ => {}
        }
        self.size += step.memory_size();
        let at = self.steps.len();
        let to_shorten = match step {
            Step::FinalAnswer { .. } => self.answer.replace(at),
            _ => Some(at),
        };
        self.steps.push(step);
        if self.size > MAX_UNSHORTENED
            && let Some(step) = to_shorten.map(|at| &mut self.steps[at])
            && let Some(short) =
                digest::shorten(step, WIDTH, AllowedText { text: true, prompts: true })
        {
            *step = short;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::trace::outcome::{Markers, judge};
    use crate::base::trace::{AgentId, Header, Outcome, RUN_FORMAT, Run};

    #[test]
    fn a_bulky_run_keeps_its_steps_and_its_verdict_in_little_memory() {
        let bulk = "x".repeat(MAX_UNSHORTENED / 20);
        let mut buffer = StepBuffer::default();
        for n in 0..30 {
            let (id, input) = (n.to_string(), json!({"path": "a.c", "content": bulk}));
            buffer.push(Step::ToolCall {
                id,
                tool: "Write".into(),
                input,
                parallel: false,
                input_hash: None,
            });
            buffer.push(Step::FinalAnswer { text: format!("{bulk} [FAILURE]") });
        }
        assert_eq!(buffer.steps.len(), 60);
        assert!(
            buffer.steps.iter().map(Step::memory_size).sum::<usize>()
                < MAX_UNSHORTENED + 2 * bulk.len()
        );

        let run = Run { header: Header::new(RUN_FORMAT, AgentId::main()), steps: buffer.steps };
        assert_eq!(judge(&run, &Markers::default()).outcome, Outcome::Failure);
    }
}
