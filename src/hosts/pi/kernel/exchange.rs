//! What to say to the host, and when its work is over. It does no input or output.
//!
//! No event says that all is done. So once the events show nobody at work, and nothing has come for
//! a moment, the host is asked whether it has anything queued.

use std::collections::BTreeSet;
use std::time::Duration;

use super::protocol::{Command, Message, Record, Reply, Response, State, StopReason};
use crate::base::text;
use crate::hosts::common::kernel::contract::Ending;

const LULL: Duration = Duration::from_millis(500);
/// After this, a host that seems to be at work is asked too, in case its events have changed.
const LONG_SILENCE: Duration = Duration::from_secs(30);
const START_UP: Duration = Duration::from_secs(180);
/// The requests that wait for no answer.
const NOTICES: [&str; 5] = ["notify", "setStatus", "setWidget", "setTitle", "set_editor_text"];

#[derive(Debug, PartialEq, Eq)]
pub enum Move {
    Wait,
    Say(Command),
    HangUp,
    GiveUp(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    #[default]
    Greeting,
    Prompting,
    Working,
    Resting,
    Over,
}

#[derive(Default)]
pub struct Exchange {
    prompt: String,
    phase: Phase,
    /// It has been asked for its state, and nobody has started to work since.
    is_asked: bool,
    awaits_retry: bool,
    /// Those at work.
    children: BTreeSet<String>,
    last: Option<Reply>,
    /// The model has answered at least once.
    was_let_in: bool,
    /// The first line that was no record.
    noise: Option<String>,
    pub questions: usize,
}

impl Exchange {
    /// The greeting shows whether the host can be understood, before any tokens are spent.
    pub fn open(prompt: String) -> (Self, Command) {
        (Self { prompt, ..Self::default() }, Command::GetState)
    }

    pub fn hear(&mut self, line: &str) -> Move {
        let line = line.trim_start_matches('\u{feff}').trim();
        match serde_json::from_str(line) {
            Ok(record) => self.follow(record),
            Err(error) if error.is_data() && line.starts_with('{') => {
                not_understood(&format!("{error} in {}", text::code(line, 120)))
            }
            // A wrapper or an extension may print anything.
            Err(_) => {
                self.noise =
                    self.noise.take().or((!line.is_empty()).then(|| text::code(line, 120)));
                Move::Wait
            }
        }
    }

    pub fn hear_nothing(&mut self, silence: Duration) -> Move {
        let patience = match self.phase {
            Phase::Greeting if silence > START_UP => return Move::GiveUp(self.unanswered()),
            Phase::Working => LONG_SILENCE,
            Phase::Resting => LULL,
            _ => return Move::Wait,
        };
        if silence < patience || self.is_asked || self.awaits_retry || !self.children.is_empty() {
            return Move::Wait;
        }
        self.is_asked = true;
        Move::Say(Command::GetState)
    }

    fn follow(&mut self, record: Record) -> Move {
        match record {
            Record::Response(response) => return self.take(response),
            Record::ExtensionUiRequest { id, method } if !NOTICES.contains(&&*method) => {
                self.questions += 1;
                return Move::Say(Command::ExtensionUiResponse { id, cancelled: true });
            }
            Record::AgentStart => self.enter(Phase::Working),
            Record::AgentEnd => self.enter(Phase::Resting),
            Record::AutoRetryStart => (self.awaits_retry, self.is_asked) = (true, false),
            Record::AutoRetryEnd => self.awaits_retry = false,
            Record::MessageEnd { message: Message::Assistant(reply) } => {
                self.was_let_in |= reply.error_message.is_none();
                self.last = Some(reply);
            }
            Record::RlmChildUpdate { child } if child.is_at_work() => {
                self.children.insert(child.id);
                self.is_asked = false;
            }
            Record::RlmChildUpdate { child } => drop(self.children.remove(&child.id)),
            _ => {}
        }
        Move::Wait
    }

    fn enter(&mut self, phase: Phase) {
        if (Phase::Prompting..Phase::Over).contains(&self.phase) {
            (self.phase, self.is_asked) = (phase, false);
            self.awaits_retry &= phase == Phase::Resting;
        }
    }

    fn take(&mut self, response: Response) -> Move {
        let said = |error: Option<String>| text::line(error.as_deref().unwrap_or("no reason"), 300);
        match response {
            Response::GetState { data: Some(state), .. } => self.weigh(&state),
            Response::GetState { error, .. } | Response::Parse { error } => {
                not_understood(&said(error))
            }
            Response::Prompt { success: false, error } => {
                Move::GiveUp(format!("it refused the prompt: {}", said(error)))
            }
            Response::Prompt { .. } => {
                self.phase = self.phase.max(Phase::Working);
                Move::Wait
            }
            Response::Other => Move::Wait,
        }
    }

    fn weigh(&mut self, state: &State) -> Move {
        let is_done = std::mem::take(&mut self.is_asked) && state.is_idle();
        match self.phase {
            Phase::Greeting => {
                self.phase = Phase::Prompting;
                Move::Say(Command::Prompt { message: std::mem::take(&mut self.prompt) })
            }
            Phase::Working if is_done => not_understood("it is idle, and sent no `agent_end`"),
            Phase::Resting if is_done => {
                self.phase = Phase::Over;
                Move::HangUp
            }
            _ => Move::Wait,
        }
    }

    /// Whether the host has taken the prompt.
    pub fn has_begun(&self) -> bool {
        self.phase >= Phase::Working
    }

    /// What the API said, if it never took the key. That is no fault of the task's.
    pub fn refused_key(&self) -> Option<String> {
        let said = self.last.as_ref()?.error_message.as_deref()?;
        (!self.was_let_in && said.starts_with("401")).then(|| text::line(said, 300))
    }

    pub fn unanswered(&self) -> String {
        let printed = self.noise.as_ref().map(|line| format!(", and printed {line}"));
        format!("it did not answer in pi's RPC protocol{}", printed.unwrap_or_default())
    }

    /// `None` if the work is not over.
    pub fn ending(&self) -> Option<Ending> {
        let failed = |why: &str| Ending::Failed(why.into());
        let last = self.last.as_ref();
        (self.phase == Phase::Over).then(|| match last.map(|reply| reply.stop_reason) {
            _ if !self.children.is_empty() => failed("it left a sub-agent at work"),
            None => failed("it sent no message of the model's"),
            Some(StopReason::Error) => {
                let said = last.and_then(|it| it.error_message.as_deref()).unwrap_or("no reason");
                failed(&format!("the model's API gave an error: {}", text::line(said, 300)))
            }
            Some(StopReason::Aborted) => failed("its run was aborted"),
            Some(StopReason::Length) => failed("the model's last message was cut off at its limit"),
            Some(StopReason::Other) => Ending::Completed,
        })
    }

    pub fn answer(&self) -> Option<String> {
        self.last.as_ref()?.text()
    }
}

fn not_understood(what: &str) -> Move {
    Move::GiveUp(format!("it speaks a protocol that this penta does not understand: {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDLE: &str = r#"{"type":"response","command":"get_state","data":{"isStreaming":false,"isCompacting":false}}"#;
    const ASK: Move = Move::Say(Command::GetState);

    fn after(events: &[&str]) -> Exchange {
        let (mut exchange, _) = Exchange::open("Do it".into());
        exchange.hear(IDLE);
        for event in events {
            assert_eq!(exchange.hear(&format!(r#"{{"type":"{event}"}}"#)), Move::Wait);
        }
        exchange
    }

    #[test]
    fn an_end_under_another_name_is_noticed() {
        let mut exchange = after(&["agent_start", "run_finished"]);
        assert_eq!(exchange.hear_nothing(LULL), Move::Wait);
        assert_eq!(exchange.hear_nothing(LONG_SILENCE), ASK);
        assert!(matches!(exchange.hear(IDLE), Move::GiveUp(why) if why.contains("agent_end")));
    }

    #[test]
    fn a_retry_is_waited_for_however_long_it_takes() {
        let mut exchange = after(&["agent_start", "agent_end", "auto_retry_start"]);
        assert_eq!(exchange.hear_nothing(START_UP), Move::Wait);
        exchange.hear(r#"{"type":"auto_retry_end"}"#);
        assert_eq!(exchange.hear_nothing(LULL), ASK);
        assert_eq!(exchange.hear(IDLE), Move::HangUp);
    }

    #[test]
    fn a_state_that_events_have_overtaken_ends_nothing() {
        let mut exchange = after(&["agent_start", "agent_end"]);
        assert_eq!(exchange.hear_nothing(LULL), ASK);
        exchange.hear(r#"{"type":"agent_start"}"#);
        assert_eq!(exchange.hear(IDLE), Move::Wait);
    }

    #[test]
    fn a_host_that_never_answers_is_given_up() {
        let (mut exchange, _) = Exchange::open(String::new());
        exchange.hear("Welcome!");
        let last = exchange.hear_nothing(2 * START_UP);
        assert!(matches!(last, Move::GiveUp(why) if why.ends_with("printed `Welcome!`")));
    }
}
