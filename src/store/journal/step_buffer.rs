//! What stays in memory of a run's steps while its record is made: enough to judge and digest it.

use super::digest::{self, Keep};
use crate::base::trace::Step;

/// About how many bytes of steps are kept whole.
const WHOLE: usize = 16 << 20;
/// Bytes kept of each text after that, which is still more than the digest takes.
const WIDTH: usize = 1000;

#[derive(Default)]
pub struct StepBuffer {
    pub steps: Vec<Step>,
    size: usize,
    /// The last answer stays whole, since a marker may be anywhere in it.
    answer: Option<usize>,
}

impl StepBuffer {
    pub fn push(&mut self, mut step: Step) {
        if let Step::Thinking { text } | Step::ToolResult { output: text, .. } = &mut step {
            *text = String::new();
        }
        self.size += step.weight();
        let at = self.steps.len();
        let dispensable = match step {
            Step::FinalAnswer { .. } => self.answer.replace(at),
            _ => Some(at),
        };
        self.steps.push(step);
        if let Some(step) = dispensable.filter(|_| self.size > WHOLE).map(|at| &mut self.steps[at])
            && let Some(short) = digest::shorten(step, WIDTH, Keep { text: true, prompts: true })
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
        let bulk = "x".repeat(WHOLE / 20);
        let mut buffer = StepBuffer::default();
        for n in 0..30 {
            let (id, input) = (n.to_string(), json!({"path": "a.c", "content": bulk}));
            buffer.push(Step::ToolCall { id, tool: "Write".into(), input, parallel: false });
            buffer.push(Step::FinalAnswer { text: format!("{bulk} [FAILURE]") });
        }
        assert_eq!(buffer.steps.len(), 60);
        assert!(buffer.steps.iter().map(Step::weight).sum::<usize>() < WHOLE + 2 * bulk.len());

        let run = Run { header: Header::new(RUN_FORMAT, AgentId::main()), steps: buffer.steps };
        assert_eq!(judge(&run, &Markers::default()).outcome, Outcome::Failure);
    }
}
