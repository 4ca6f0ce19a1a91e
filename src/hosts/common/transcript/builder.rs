//! Builds a run from the messages of a conversation, in the way that all transcript formats share.

use jiff::Timestamp;
use serde_json::Value;

use super::prompt::{self, Blocks};
use super::tool_output::ToolOutput;
use super::usage::Requests;
use super::{NO_CONVERSATION, Sink};
use crate::base::trace::usage::{self, UNKNOWN_MODEL};
use crate::base::trace::{
    ATTEMPT_FOLDER, AgentId, Ending, ErrorKind, Header, Incoming, OWN_CALL_MARK, Step, Steps,
    Tokens,
};

/// A run that is being built from a transcript's messages, in their order.
pub struct Transcript {
    pub header: Header,
    line: usize,
    steps: Steps,
    /// What the agent has said since its last tool call, which becomes the answer if no call
    /// follows.
    said: Vec<String>,
    /// The texts that programs have put into the prompt. They become steps once the conversation
    /// goes on, since until then no model has seen them.
    injected: Vec<String>,
    /// A lower bound on the number of tokens that the run used, for a transcript whose requests
    /// report none.
    least_tokens: Option<u64>,
    last_time: Option<Timestamp>,
    requests: Requests,
    /// Whether the person has stopped the agent, which makes the person's next message a
    /// correction.
    stopped: bool,
    /// Whether the run took place in a temporary worktree in which penta itself started the agent,
    /// for a task or an eval.
    is_kernel_run: bool,
}

impl Transcript {
    /// Starts a sub-agent's run, or a main conversation if `agent` is `None`. `source` names the
    /// format, and `line` is where the transcript starts.
    pub fn new(source: &str, id: Option<String>, agent: Option<AgentId>, line: usize) -> Self {
        let mut header = Header::new(source, agent.clone().unwrap_or_else(AgentId::main));
        header.id = id;
        header.origin.conversation = agent.is_none();
        Self {
            header,
            line,
            steps: Steps::default(),
            said: vec![],
            injected: vec![],
            least_tokens: None,
            last_time: None,
            requests: Requests::default(),
            stopped: false,
            is_kernel_run: false,
        }
    }

    /// Records a message's time, from which the run's start and duration follow.
    pub fn time(&mut self, time: Option<Timestamp>) {
        self.header.started = self.header.started.into_iter().chain(time).min();
        self.last_time = self.last_time.max(time);
    }

    /// Records the folder that the agent started in, whose path shows whether penta started the run
    /// for a task or an eval case.
    pub fn folder(&mut self, folder: &str) {
        self.is_kernel_run = folder.split(['/', '\\']).any(|name| name.starts_with(ATTEMPT_FOLDER));
        self.header.unstored.folder = (!folder.is_empty()).then(|| folder.to_owned());
    }

    /// Records the model that a message names. The last model named stands for the whole run.
    pub fn model(&mut self, model: Option<String>) {
        self.header.model = model.or(self.header.model.take());
    }

    /// Turns a main conversation into a sub-agent's run if its task has an `[agent: NAME]` tag.
    /// Formats that cannot tell the two apart rely on the tag, which only delegated tasks have.
    pub fn make_sub_agent_if_tagged(&mut self) {
        let header = &mut self.header;
        if header.origin.conversation
            && header.task.as_deref().and_then(AgentId::tagged_in).is_some()
        {
            header.agent = AgentId::unnamed();
            header.origin.conversation = false;
        }
    }

    /// Records the tokens of one request to a model, at the time of the latest message. A request
    /// may be reported several times.
    pub fn usage(&mut self, request: &str, model: Option<&str>, tokens: Tokens) {
        let model = model.or(self.header.model.as_deref()).unwrap_or(UNKNOWN_MODEL);
        self.requests.add(request, model, tokens, self.last_time);
    }

    /// Records the tokens of all requests together, for a format that does not have each one's.
    pub fn total_usage(&mut self, tokens: Tokens) {
        let model = self.header.model.as_deref().unwrap_or(UNKNOWN_MODEL);
        usage::add(&mut self.header.usage, model, &tokens.into());
    }

    /// Records whether the requests that follow ran in fast mode, which costs more.
    pub fn fast_mode(&mut self, is_on: bool) {
        self.requests.is_fast = is_on;
    }

    /// Records that the format reports a request's tokens after the calls that its response made.
    pub fn usage_follows_calls(&mut self) {
        self.requests.follow_their_calls = true;
    }

    /// Records a lower limit for the run's tokens, which is used if no request reports any.
    pub fn tokens_at_least(&mut self, count: Option<u64>) {
        self.least_tokens = self.least_tokens.max(count);
    }

    /// Adds text that a host, a slash command or another tool put into the prompt.
    pub fn injected(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.injected.push(text.trim().to_owned());
        }
    }

    /// Adds a message from the person or the parent agent: the task, a correction or a further
    /// request. What a program added to the message is kept apart from it.
    pub fn asked(&mut self, message: &str) {
        // A run without an id is identified by its content, which therefore must not change.
        if self.header.id.is_none() {
            return self.add_request(message.trim());
        }
        let is_conversation = self.header.origin.conversation;
        let blocks = if is_conversation { Blocks::MarkedOrLeading } else { Blocks::Marked };
        let mut parts = prompt::split(message, blocks);
        // A person may put their whole task in a tag of their own.
        if parts.typed.is_empty() && self.header.task.is_none() {
            parts = prompt::split(message, Blocks::Marked);
        }
        parts.added.iter().for_each(|block| self.injected(block));
        match prompt::plan_title(&parts.typed).filter(|_| is_conversation) {
            Some(title) => {
                self.answered();
                self.injected(&parts.typed);
                self.header.task.get_or_insert_with(|| title.to_owned());
            }
            None => self.add_request(&parts.typed),
        }
    }

    /// Adds a message that arrived while the agent was working. What the agent had said by then was
    /// no answer.
    pub fn interjected(&mut self, message: &str) {
        if !message.trim().is_empty() {
            self.turn_remarks_into_thoughts();
            self.asked(message);
        }
    }

    fn add_request(&mut self, text: &str) {
        match self.header.task {
            _ if text.is_empty() => {}
            None => self.header.task = Some(text.to_owned()),
            Some(_) if self.stopped => self.corrected(text),
            Some(_) => self.end_turn(Step::Prompt { text: text.to_owned() }),
        }
    }

    pub fn corrected(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.stopped = false;
            self.end_turn(Step::Correction { text: text.trim().to_owned() });
        }
    }

    pub fn thought(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push_work(Step::Thinking { text: text.to_owned() });
        }
    }

    /// Adds the agent's own words, which become its answer unless more work follows.
    pub fn said(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.header.origin.ending = None;
            self.stopped = false;
            self.push_injected();
            self.said.push(text.to_owned());
        }
    }

    /// Adds a tool call. `parallel` means that the call was issued in the same response as the call
    /// before it.
    pub fn called(&mut self, id: &str, tool: &str, input: Value, parallel: bool) {
        self.requests.calls += 1;
        self.push_work(Step::ToolCall {
            id: id.to_owned(),
            tool: tool.to_owned(),
            input,
            parallel,
            input_hash: None,
        });
    }

    pub fn succeeded(&mut self, id: &str, output: String) {
        self.steps.push(Step::ToolResult { id: id.to_owned(), output, failed: false });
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

    /// Records how the host says that the run ended. The ending is withdrawn if the agent goes on.
    pub fn ended(&mut self, ending: Ending) {
        if ending != Ending::Completed {
            self.turn_remarks_into_thoughts();
        }
        self.stopped |= ending == Ending::Interrupted;
        self.header.origin.ending = Some(ending);
    }

    /// Makes a report that the agent sent through a tool call the run's answer. What the agent has
    /// said since its last call is kept as thoughts.
    pub fn replace_answer(&mut self, text: &str) {
        self.turn_remarks_into_thoughts();
        self.said(text);
    }

    /// Closes a turn, making what the agent has said since its last call its answer.
    pub fn answered(&mut self) {
        if !self.said.is_empty() {
            let text = std::mem::take(&mut self.said).join("\n\n");
            self.steps.push(Step::FinalAnswer { text });
        }
    }

    /// Sends the finished run to `sink`, or tells `sink` why the transcript is skipped.
    pub fn finish(mut self, sink: &mut dyn Sink) {
        self.answered();
        let least_tokens = self.least_tokens;
        let Self { mut header, steps, line, last_time, requests, is_kernel_run, .. } = self;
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
        requests.add_to(&mut header);
        let totals = header.usage.values().map(|used| used.tokens.total());
        header.tokens = header.tokens.or(totals.reduce(u64::saturating_add)).or(least_tokens);
        let run = Incoming { header, steps };
        if is_kernel_run { sink.kernels_run(run, line) } else { sink.run(run, line) }
    }

    /// Tells `sink` that the transcript is skipped, because it is a forked session's and holds
    /// nothing but copied history.
    pub fn finish_as_empty_fork(mut self, sink: &mut dyn Sink) {
        self.header.started = self.last_time;
        self.header.duration_ms = Some(0);
        sink.fork(Incoming { header: self.header, steps: Steps::default() });
    }

    fn end_turn(&mut self, step: Step) {
        self.answered();
        self.push_injected();
        self.steps.push(step);
    }

    fn push_injected(&mut self) {
        self.injected.drain(..).for_each(|text| self.steps.push(Step::Context { text }));
    }

    /// Adds a thought or a tool call to the run. The agent is evidently still working, so any
    /// recorded ending is withdrawn, and what it has just said is no longer its answer.
    fn push_work(&mut self, step: Step) {
        self.header.origin.ending = None;
        self.stopped = false;
        self.turn_remarks_into_thoughts();
        self.push_injected();
        self.steps.push(step);
    }

    /// Stores what the agent has said as thoughts, since it turned out not to be the answer.
    fn turn_remarks_into_thoughts(&mut self) {
        self.said.drain(..).for_each(|text| self.steps.push(Step::Thinking { text }));
    }
}
