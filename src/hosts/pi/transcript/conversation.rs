//! Builds a run from the entries on one branch of a pi session.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Regex;

use super::rows::{Body, Message};
use crate::base::text;
use crate::base::trace::{Ending, ErrorKind};
use crate::hosts::common::hook::without_trailing_context;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::content;

pub struct Conversation {
    transcript: Transcript,
    /// The report that a sub-agent has sent to its parent, if its last tool call sent one. The
    /// report becomes the run's answer, in place of the last message.
    report: Option<String>,
    pub has_messages: bool,
}

impl Conversation {
    pub fn new(transcript: Transcript) -> Self {
        Self { transcript, report: None, has_messages: false }
    }

    /// Adds an entry on a pi session's active branch to the run. `at` is the entry's position in
    /// the session.
    pub fn add(&mut self, body: Body, at: usize, time: Option<Timestamp>) {
        if matches!(&body, Body::Message { message } if message.role == "assistant") {
            self.transcript.time(time);
        }
        self.add_usage(&body, at);
        match body {
            Body::Message { message } => match message.role.as_str() {
                "user" => self.add_words(&message.content.text()),
                "assistant" => self.add_response(message),
                "toolResult" => self.add_result(&message),
                _ => return,
            },
            Body::CustomMessage { custom_type, content, details }
                if custom_type == "agent_message" && details["fromRelationship"] != "child" =>
            {
                let whole = content.text();
                let bare = whole.trim_start_matches("[task from parent]");
                self.close_turn();
                self.transcript.asked(details["message"].as_str().unwrap_or(bare));
            }
            // Other custom messages are an extension's context, or reports from sub-agents.
            Body::CustomMessage { content, .. } => {
                return self.transcript.injected(&content.text());
            }
            _ => return,
        }
        self.has_messages = true;
        self.transcript.time(time);
    }

    /// Adds the tokens of a pi session's entry to the run. They were spent even if the person later
    /// abandoned that branch of the conversation.
    pub fn add_usage(&mut self, body: &Body, at: usize) {
        if let Body::Message { message: Message { role, model, usage: Some(usage), .. } } = body
            && role == "assistant"
        {
            self.transcript.usage(&at.to_string(), model.as_deref(), usage.tokens());
        }
    }

    pub fn into_transcript(mut self) -> Transcript {
        self.close_turn();
        self.transcript
    }

    fn add_words(&mut self, text: &str) {
        static INJECTED: LazyLock<Regex> = LazyLock::new(|| content::elements("skill"));
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^/[a-z-]+$"));
        self.close_turn();
        INJECTED.find_iter(text).for_each(|skill| self.transcript.injected(skill.as_str()));
        let header = &self.transcript.header;
        let words = INJECTED.replace_all(text.trim(), "");
        match header.task {
            _ if words.trim().is_empty() => {}
            // A parent agent writes by agent message, so a user's message here is from a gate or a
            // person.
            Some(_) if !header.origin.conversation => self.transcript.corrected(&words),
            None if COMMAND.is_match(&words) => {}
            _ => self.transcript.asked(&words),
        }
    }

    fn add_response(&mut self, message: Message) {
        let transcript = &mut self.transcript;
        transcript.model(message.model);
        message.content.add_response_to(transcript);
        match message.stop_reason.as_deref() {
            Some("aborted") => transcript.ended(Ending::Interrupted),
            Some("error") => transcript.ended(Ending::ApiError),
            _ => {}
        }
    }

    fn add_result(&mut self, message: &Message) {
        let sent = message.details["sentAgentMessages"].as_array().into_iter().flatten();
        let report = sent.rev().find(|it| it["receiverRole"] == "parent");
        self.report = report.and_then(|it| it["message"].as_str()).map(str::to_owned);
        let id = &message.tool_call_id;
        let output = without_trailing_context(&message.content.text()).to_owned();
        match message.error(&output) {
            None => self.transcript.succeeded(id, output),
            Some(kind) => {
                self.transcript.failed(id, output, kind);
                if kind == ErrorKind::Interrupt {
                    self.transcript.ended(Ending::Interrupted);
                }
            }
        }
    }

    fn close_turn(&mut self) {
        if let Some(report) = self.report.take() {
            self.transcript.replace_answer(&report);
        }
    }
}
