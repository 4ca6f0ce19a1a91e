//! Building a run from a conversation, in the way that all hosts' formats share.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::tool_output::ToolOutput;
use super::{NO_CONVERSATION, Sink};
use crate::base::trace::{
    ATTEMPT_FOLDER, AgentId, Ending, ErrorKind, Header, Incoming, OWN_CALL_MARK, Step, Steps,
};

pub struct Transcript {
    pub header: Header,
    line: usize,
    steps: Steps,
    /// What the agent has said since its last call. It is the answer if no call follows.
    said: Vec<String>,
    last_time: Option<Timestamp>,
    /// By response, since hosts repeat one response's usage on several rows.
    tokens: HashMap<String, u64>,
    /// The person has stopped the agent, so their next words put it right.
    stopped: bool,
    is_kernels: bool,
}

impl Transcript {
    /// A sub-agent's transcript, or with no `agent` a main conversation, which starts at `line`.
    pub fn new(source: &str, id: Option<String>, agent: Option<AgentId>, line: usize) -> Self {
        let mut header = Header::new(source, agent.clone().unwrap_or_else(AgentId::main));
        (header.id, header.origin.conversation) = (id, agent.is_none());
        Self {
            header,
            line,
            steps: Steps::default(),
            said: vec![],
            last_time: None,
            tokens: HashMap::new(),
            stopped: false,
            is_kernels: false,
        }
    }

    pub fn time(&mut self, time: Option<Timestamp>) {
        self.header.started = self.header.started.into_iter().chain(time).min();
        self.last_time = self.last_time.max(time);
    }

    /// The folder that the agent started in.
    pub fn folder(&mut self, folder: &str) {
        self.is_kernels = folder.split(['/', '\\']).any(|name| name.starts_with(ATTEMPT_FOLDER));
    }

    /// The last model that is named stands for the run.
    pub fn model(&mut self, model: Option<String>) {
        self.header.model = model.or(self.header.model.take());
    }

    /// For a format that cannot tell a sub-agent from a main conversation: only a task that was
    /// delegated has an `[agent: NAME]` tag.
    pub fn make_child_if_tagged(&mut self) {
        let header = &mut self.header;
        if header.origin.conversation
            && header.task.as_deref().and_then(AgentId::tagged_in).is_some()
        {
            (header.agent, header.origin.conversation) = (AgentId::unnamed(), false);
        }
    }

    pub fn tokens(&mut self, response: &str, count: u64) {
        let known = self.tokens.entry(response.to_owned()).or_default();
        *known = count.max(*known);
    }

    /// Words from whoever set the task: the task itself, a correction or a further request.
    pub fn asked(&mut self, text: &str) {
        let text = text.trim().to_owned();
        match self.header.task {
            _ if text.is_empty() => {}
            None => self.header.task = Some(text),
            Some(_) if self.stopped => self.corrected(&text),
            Some(_) => self.end_turn(Step::Prompt { text }),
        }
    }

    pub fn corrected(&mut self, text: &str) {
        self.stopped = false;
        self.end_turn(Step::Correction { text: text.trim().to_owned() });
    }

    pub fn thought(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.go_on(Step::Thinking { text: text.to_owned() });
        }
    }

    pub fn said(&mut self, text: &str) {
        if !text.trim().is_empty() {
            (self.header.origin.ending, self.stopped) = (None, false);
            self.said.push(text.to_owned());
        }
    }

    /// `parallel`: it was issued in the same response as the call before it.
    pub fn called(&mut self, id: &str, tool: &str, input: Value, parallel: bool) {
        self.go_on(Step::ToolCall { id: id.to_owned(), tool: tool.to_owned(), input, parallel });
    }

    pub fn succeeded(&mut self, id: &str, output: String) {
        self.steps.push(Step::ToolResult { id: id.to_owned(), output });
    }

    pub fn failed(&mut self, id: &str, output: String, kind: ErrorKind) {
        self.stopped |= matches!(kind, ErrorKind::Refusal | ErrorKind::Interrupt);
        self.steps.push(Step::Error { id: id.to_owned(), output, kind });
    }

    pub fn replied(&mut self, id: &str, reply: ToolOutput) {
        match reply.error {
            Some(kind) => self.failed(id, reply.output, kind),
            None => self.succeeded(id, reply.output),
        }
    }

    /// The host's word on how the run ended. It is withdrawn if the agent goes on.
    pub fn ended(&mut self, ending: Ending) {
        if ending != Ending::Completed {
            self.demote_remarks();
        }
        self.stopped |= ending == Ending::Interrupted;
        self.header.origin.ending = Some(ending);
    }

    /// The answer came another way, so the agent's last words were only a remark.
    pub fn replace_answer(&mut self, text: &str) {
        self.demote_remarks();
        self.said(text);
    }

    /// Closes a turn: what the agent has said is its answer.
    pub fn answered(&mut self) {
        if !self.said.is_empty() {
            let text = std::mem::take(&mut self.said).join("\n\n");
            self.steps.push(Step::FinalAnswer { text });
        }
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        self.answered();
        let Self { mut header, steps, line, last_time, tokens, is_kernels, .. } = self;
        match header.task.as_deref() {
            Some(task) if task.starts_with(OWN_CALL_MARK) => {
                return sink.skip("penta's own model call");
            }
            None if steps.is_empty() => return sink.skip(NO_CONVERSATION),
            _ => {}
        }
        let span =
            header.started.zip(last_time).map(|(start, end)| end.duration_since(start).as_millis());
        header.duration_ms = header.duration_ms.or(span.and_then(|span| span.try_into().ok()));
        header.tokens = header.tokens.or(tokens.into_values().reduce(u64::saturating_add));
        let run = Incoming { header, steps };
        if is_kernels { sink.kernels_run(run, line) } else { sink.run(run, line) }
    }

    fn end_turn(&mut self, step: Step) {
        self.answered();
        self.steps.push(step);
    }

    fn go_on(&mut self, step: Step) {
        (self.header.origin.ending, self.stopped) = (None, false);
        self.demote_remarks();
        self.steps.push(step);
    }

    /// What was said turns out to have been on the way, and no answer.
    fn demote_remarks(&mut self) {
        self.said.drain(..).for_each(|text| self.steps.push(Step::Thinking { text }));
    }
}
