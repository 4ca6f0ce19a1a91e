//! Tells what people typed in a run from what gates and parent agents sent.

use super::Message;
use super::shortening::MESSAGE;
use crate::base::text;
use crate::base::trace::{Call, ErrorKind, Header, RUN_FORMAT, Step};

/// The most messages that are kept of one run. No person types more in one conversation.
const MAX_MESSAGES: usize = 2000;

/// What an agent last did, which shows who sent the correction that follows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Worked,
    /// The agent had just given its final answer. A person's next message would be recorded as a
    /// prompt, so a correction at this point comes from a review gate.
    Answered,
    /// The agent had just made a call that was refused, so a correction at this point is a person's
    /// reason for the refusal.
    WasRefused,
}

/// Lists what people typed in a run.
pub fn typed(header: &Header, steps: &[Step], calls: &[Call<'_>]) -> Vec<Message> {
    let is_conversation = header.origin.conversation;
    let is_run_format = header.origin.source == RUN_FORMAT;
    let message = |text: &str, step: usize, is_correction| Message {
        text: text::head(text, MESSAGE).to_owned(),
        calls_before: calls.partition_point(|call| call.step < step),
        is_correction,
    };
    let task = header.task.iter().filter(|task| is_conversation && !is_plan_title(task, steps));
    let mut last = Last::Worked;
    let later = steps.iter().enumerate().filter_map(|(at, step)| {
        let before = last;
        last = match step {
            Step::FinalAnswer { .. } => Last::Answered,
            Step::Error { kind: ErrorKind::Refusal, .. } => Last::WasRefused,
            Step::ToolCall { .. } | Step::Thinking { .. } | Step::Prompt { .. } => Last::Worked,
            Step::Correction { .. } if before == Last::WasRefused => Last::Worked,
            _ => before,
        };
        let is_by_person = match before {
            Last::Worked => is_conversation,
            Last::Answered => false,
            Last::WasRefused => true,
        };
        match step {
            Step::Prompt { text } if is_conversation || is_run_format => {
                Some(message(text, at, false))
            }
            Step::Correction { text } if is_by_person || is_run_format => {
                Some(message(text, at, true))
            }
            _ => None,
        }
    });
    let all = task.map(|task| message(task, 0, false)).chain(later);
    all.filter(|it| !it.text.is_empty()).take(MAX_MESSAGES).collect()
}

/// Tells whether a run's task is only the title of a plan that an agent wrote, and that the host put
/// into the first prompt.
fn is_plan_title(task: &str, steps: &[Step]) -> bool {
    let injected = steps.iter().map_while(|step| match step {
        Step::Context { text } => Some(text),
        _ => None,
    });
    let mut lines = injected.flat_map(|text| text.lines());
    lines.any(|line| line.starts_with('#') && line.trim_start_matches('#').trim() == task)
}

#[cfg(test)]
mod tests {
    use super::typed;
    use crate::base::trace::{AgentId, Header, RUN_FORMAT, steps_from_lines};

    const STEPS: &str = r##"{"type":"context","text":"Implement this plan:\n# Add a cart"}
{"type":"correction","text":"after an interrupt"}
{"type":"final_answer","text":"Done."}
{"type":"correction","text":"from a gate"}
{"type":"tool_call","id":"1","tool":"Bash"}
{"type":"error","id":"1","kind":"refusal"}
{"type":"correction","text":"a reason"}
{"type":"final_answer","text":"Done."}
{"type":"prompt","text":"a request"}"##;

    fn typed_in(source: &str, is_conversation: bool, task: &str) -> Vec<String> {
        let mut header = Header::new(source, AgentId::main());
        header.task = Some(task.to_owned());
        header.origin.conversation = is_conversation;
        let steps = steps_from_lines(STEPS).unwrap();
        typed(&header, &steps, &[]).into_iter().map(|message| message.text).collect()
    }

    #[test]
    fn only_a_persons_messages_are_kept() {
        let in_conversation = ["Go", "after an interrupt", "a reason", "a request"];
        assert_eq!(typed_in("host", true, "Go"), in_conversation);
        assert_eq!(typed_in("host", true, "Add a cart"), in_conversation[1..]);
        assert_eq!(typed_in("host", false, "Go"), ["a reason"]);
        let stated = ["after an interrupt", "from a gate", "a reason", "a request"];
        assert_eq!(typed_in(RUN_FORMAT, false, "Go"), stated);
    }
}
