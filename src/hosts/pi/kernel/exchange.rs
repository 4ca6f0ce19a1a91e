//! Decides what to send to a host in RPC mode, and when its work is over. This file does no input
//! or output.
//!
//! No event says that all work is done. So once the events show no agent at work, and nothing has
//! come for a moment, the host is asked whether it has anything queued.

use std::collections::BTreeSet;
use std::time::Duration;

use super::protocol::{Command, Message, Record, Reply, Response, State, StopReason};
use crate::base::text;
use crate::hosts::common::kernel::contract::Ending;

/// How long a host that seems to be idle may be silent before it is asked for its state.
const SHORT_SILENCE: Duration = Duration::from_millis(500);
/// How long a host that seems to be at work may be silent before it is asked for its state, in case
/// its events have changed.
const LONG_SILENCE: Duration = Duration::from_secs(30);
/// How long a host may take to answer the first request.
const START_TIMEOUT: Duration = Duration::from_secs(180);
/// The methods of pi's `extension_ui_request` that only display something, and so expect no answer.
const NOTICES: [&str; 5] = ["notify", "setStatus", "setWidget", "setTitle", "set_editor_text"];

/// What the caller has to do next in the exchange of RPC messages with pi or PrimeAgent.
#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Wait,
    Send(Command),
    CloseInput,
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

/// The state of one run's exchange of messages with the host.
#[derive(Default)]
pub struct Exchange {
    prompt: String,
    phase: Phase,
    /// Whether the host has been asked for its state, and no agent has started to work since.
    is_asked: bool,
    awaits_retry: bool,
    /// The ids of the sub-agents that are at work.
    children: BTreeSet<String>,
    last: Option<Reply>,
    /// Whether the model has answered at least once without an error.
    has_model_answered: bool,
    /// The first line that the host printed which was not a message of pi's RPC protocol, if there
    /// was one.
    noise: Option<String>,
    /// How many questions the host asked that no person was there to answer.
    pub questions: usize,
}

impl Exchange {
    /// Starts the exchange of RPC messages with pi or PrimeAgent, and returns the first command to
    /// send. That command asks for the host's state, which shows whether the host can be understood
    /// before any tokens are spent.
    pub fn open(prompt: String) -> (Self, Command) {
        (Self { prompt, ..Self::default() }, Command::GetState)
    }

    pub fn on_line(&mut self, line: &str) -> Action {
        let line = line.trim();
        match serde_json::from_str(line) {
            Ok(record) => self.on_record(record),
            Err(error) if error.is_data() && line.starts_with('{') => {
                not_understood(&format!("{error} in {}", text::code(line, 120)))
            }
            // A wrapper or an extension may print anything.
            Err(_) => {
                self.noise =
                    self.noise.take().or((!line.is_empty()).then(|| text::code(line, 120)));
                Action::Wait
            }
        }
    }

    pub fn on_silence(&mut self, silence: Duration) -> Action {
        let limit = match self.phase {
            Phase::Greeting if silence > START_TIMEOUT => return Action::GiveUp(self.unanswered()),
            Phase::Working => LONG_SILENCE,
            Phase::Resting => SHORT_SILENCE,
            _ => return Action::Wait,
        };
        if silence < limit || self.is_asked || self.awaits_retry || !self.children.is_empty() {
            return Action::Wait;
        }
        self.is_asked = true;
        Action::Send(Command::GetState)
    }

    fn on_record(&mut self, record: Record) -> Action {
        match record {
            Record::Response(response) => return self.take(response),
            Record::ExtensionUiRequest { id, method } if !NOTICES.contains(&&*method) => {
                self.questions += 1;
                return Action::Send(Command::ExtensionUiResponse { id, cancelled: true });
            }
            Record::AgentStart => self.enter(Phase::Working),
            Record::AgentEnd => self.enter(Phase::Resting),
            Record::AutoRetryStart => (self.awaits_retry, self.is_asked) = (true, false),
            Record::AutoRetryEnd => self.awaits_retry = false,
            Record::MessageEnd { message: Message::Assistant(reply) } => {
                self.has_model_answered |= reply.error_message.is_none();
                self.last = Some(reply);
            }
            Record::RlmChildUpdate { child } if child.is_at_work() => {
                self.children.insert(child.id);
                self.is_asked = false;
            }
            Record::RlmChildUpdate { child } => drop(self.children.remove(&child.id)),
            _ => {}
        }
        Action::Wait
    }

    fn enter(&mut self, phase: Phase) {
        if (Phase::Prompting..Phase::Over).contains(&self.phase) {
            self.phase = phase;
            self.is_asked = false;
            self.awaits_retry &= phase == Phase::Resting;
        }
    }

    fn take(&mut self, response: Response) -> Action {
        let said = |error: Option<String>| text::line(error.as_deref().unwrap_or("no reason"), 300);
        match response {
            Response::GetState { data: Some(state), .. } => self.on_state(&state),
            Response::GetState { error, .. } | Response::Parse { error } => {
                not_understood(&said(error))
            }
            Response::Prompt { success: false, error } => {
                Action::GiveUp(format!("it refused the prompt: {}", said(error)))
            }
            Response::Prompt { .. } => {
                self.phase = self.phase.max(Phase::Working);
                Action::Wait
            }
            Response::Other => Action::Wait,
        }
    }

    fn on_state(&mut self, state: &State) -> Action {
        let is_done = std::mem::take(&mut self.is_asked) && state.is_idle();
        match self.phase {
            Phase::Greeting => {
                self.phase = Phase::Prompting;
                Action::Send(Command::Prompt { message: std::mem::take(&mut self.prompt) })
            }
            Phase::Working if is_done => not_understood("it is idle, and sent no `agent_end`"),
            Phase::Resting if is_done => {
                self.phase = Phase::Over;
                Action::CloseInput
            }
            _ => Action::Wait,
        }
    }

    /// Tells whether the host has accepted the prompt.
    pub fn has_begun(&self) -> bool {
        self.phase >= Phase::Working
    }

    /// Returns the error message of the model's API if it rejected the API key before the model
    /// ever answered. Such a failure is not the task's fault.
    pub fn refused_key(&self) -> Option<String> {
        let said = self.last.as_ref()?.error_message.as_deref()?;
        (!self.has_model_answered && said.starts_with("401")).then(|| text::line(said, 300))
    }

    pub fn unanswered(&self) -> String {
        let printed = self.noise.as_ref().map(|line| format!(", and printed {line}"));
        format!("it did not answer in pi's RPC protocol{}", printed.unwrap_or_default())
    }

    /// Returns how the run ended, or `None` if the work is not over.
    pub fn ending(&self) -> Option<Ending> {
        let failed = |why: &str| Ending::Failed(why.into());
        let last = self.last.as_ref();
        (self.phase == Phase::Over).then(|| match last.map(|reply| reply.stop_reason) {
            _ if !self.children.is_empty() => failed("a sub-agent was still running when it ended"),
            None => failed("it reported no message from the model"),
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

fn not_understood(what: &str) -> Action {
    Action::GiveUp(format!("it speaks a protocol that this penta does not understand: {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDLE: &str = r#"{"type":"response","command":"get_state","data":{"isStreaming":false,"isCompacting":false}}"#;
    const ASK: Action = Action::Send(Command::GetState);

    fn after(events: &[&str]) -> Exchange {
        let (mut exchange, _) = Exchange::open("Do it".into());
        exchange.on_line(IDLE);
        for event in events {
            assert_eq!(exchange.on_line(&format!(r#"{{"type":"{event}"}}"#)), Action::Wait);
        }
        exchange
    }

    #[test]
    fn an_end_under_another_name_is_noticed() {
        let mut exchange = after(&["agent_start", "run_finished"]);
        assert_eq!(exchange.on_silence(SHORT_SILENCE), Action::Wait);
        assert_eq!(exchange.on_silence(LONG_SILENCE), ASK);
        assert!(matches!(exchange.on_line(IDLE), Action::GiveUp(why) if why.contains("agent_end")));
    }

    #[test]
    fn a_retry_is_waited_for_however_long_it_takes() {
        let mut exchange = after(&["agent_start", "agent_end", "auto_retry_start"]);
        assert_eq!(exchange.on_silence(START_TIMEOUT), Action::Wait);
        exchange.on_line(r#"{"type":"auto_retry_end"}"#);
        assert_eq!(exchange.on_silence(SHORT_SILENCE), ASK);
        assert_eq!(exchange.on_line(IDLE), Action::CloseInput);
    }

    #[test]
    fn a_state_that_events_have_overtaken_ends_nothing() {
        let mut exchange = after(&["agent_start", "agent_end"]);
        assert_eq!(exchange.on_silence(SHORT_SILENCE), ASK);
        exchange.on_line(r#"{"type":"agent_start"}"#);
        assert_eq!(exchange.on_line(IDLE), Action::Wait);
    }

    #[test]
    fn a_host_that_never_answers_is_given_up() {
        let (mut exchange, _) = Exchange::open(String::new());
        exchange.on_line("Welcome!");
        let last = exchange.on_silence(2 * START_TIMEOUT);
        assert!(matches!(last, Action::GiveUp(why) if why.ends_with("printed `Welcome!`")));
    }
}
