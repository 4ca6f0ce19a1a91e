//! Makes a hook's reply to its host: the context for a starting agent, the notes for a prompt, or
//! the refusal of a retired agent. No archived run is read here, so a hook's cost does not grow with
//! the archive.

use super::ledger::Ledger;
use super::session::{MAX_TEXT, Session};
use crate::archive;
use crate::base::trace::{AgentId, Ending, Given};
use crate::base::{Result, text};
use crate::hosts::HookHost;
use crate::hosts::hook::{Event, Reply, Reported};
use crate::knowledge::memory::{AgentFile, Stage};
use crate::learning::context::{self, Context, RunResult};
use crate::store::project::Project;

struct Responder<'a> {
    project: &'a Project,
    host: HookHost,
    /// The rules and notes that the main conversation is given at its start, if this call of the
    /// hook reports that start.
    at_start: Given,
}

/// Makes the reply to a hook's events, and records in the events what context each run was given.
/// If a sub-agent is refused, the events are cleared, since no run will follow.
pub fn respond(project: &Project, host: HookHost, events: &mut Vec<Event>) -> Result<Reply> {
    let mut responder = Responder { project, host, at_start: Given::default() };
    let mut reply = Reply::Nothing;
    for event in events.iter_mut() {
        match responder.to(event)? {
            Reply::Nothing => {}
            refusal @ Reply::Refusal(_) => {
                events.clear();
                return Ok(refusal);
            }
            // A conversation's start and its first prompt can come in one payload.
            Reply::Context(more) => match &mut reply {
                Reply::Context(text) => *text = format!("{}\n\n{more}", text.trim_end()),
                _ => reply = Reply::Context(more),
            },
            other => reply = other,
        }
    }
    Ok(reply)
}

impl Responder<'_> {
    fn to(&mut self, event: &mut Event) -> Result<Reply> {
        match event {
            Event::Opened { run, .. } => {
                let context = self.context(&AgentId::main(), "", &[])?;
                self.at_start = context.given.clone();
                run.given = Some(context.given.clone());
                Ok(context.into())
            }
            Event::Prompted { id, prompt, given } => self.prompted(id, prompt, given),
            Event::Delegating { session, agent, task, given, .. } => {
                self.delegating(&self.session(session), agent, task, given)
            }
            Event::Started { session, run, .. } => self.started(&self.session(session), run),
            Event::Stopped { session, run } => self.stopped(&self.session(session), run),
            Event::Spawned { .. }
            | Event::Compacted { .. }
            | Event::Worked { .. }
            | Event::Paused { .. }
            | Event::Closed { .. } => Ok(Reply::Nothing),
        }
    }

    /// Returns a hook's reply with the memory notes that match a user's prompt, leaving out those
    /// that the conversation already has.
    fn prompted(&self, run: &str, prompt: &str, given: &mut Given) -> Result<Reply> {
        let mut already = Ledger::read(&self.project.repo.location(), self.host, run).in_context;
        already.add(self.at_start.clone());
        let (text, notes) = context::for_prompt(
            self.project,
            self.host.name(),
            text::head(prompt, MAX_TEXT),
            &already,
        )?;
        *given = notes;
        Ok(context_if_any(text))
    }

    /// Answers an agent's request to start a sub-agent. It refuses a sub-agent that the project has
    /// retired. Otherwise it returns the sub-agent's context, if the host can pass context on only
    /// as part of the task.
    fn delegating(
        &self,
        session: &Session,
        agent: &AgentId,
        task: &str,
        given: &mut Option<Given>,
    ) -> Result<Reply> {
        let archived_name = self.archived_name(agent, task);
        if let Some(refusal) = self.refusal(&archived_name)? {
            return Ok(refusal);
        }
        if !self.host.hooks().injects_with_the_task() {
            return Ok(Reply::Nothing);
        }
        let context = self.child_context(session, &archived_name, task)?;
        *given = Some(context.given.clone());
        Ok(context.into())
    }

    /// Returns the context, such as rules and notes, for a sub-agent that is starting. If the host
    /// has already added that context to the task, it only refuses an agent that the project has
    /// retired.
    fn started(&self, session: &Session, run: &mut Reported) -> Result<Reply> {
        let agent = run.agent.clone().unwrap_or_else(AgentId::unnamed);
        let task = run.task.as_deref().unwrap_or_default();
        let archived_name = self.archived_name(&agent, task);
        if let Some(id) = &run.id {
            Ledger::name_agent(&self.project.repo.location(), self.host, id, &archived_name)?;
        }
        if self.host.hooks().injects_with_the_task() {
            return Ok(self.refusal(&archived_name)?.unwrap_or_default());
        }
        let context = self.child_context(session, &archived_name, task)?;
        run.given = Some(context.given.clone());
        Ok(context.into())
    }

    /// Saves a sub-agent's answer, so that later sub-agents of the session can be told what it
    /// found.
    fn stopped(&self, session: &Session, run: &Reported) -> Result<Reply> {
        if let Some(answer) = &run.answer {
            session.add_answer(&RunResult {
                id: run.id.clone().or(run.task.clone()).unwrap_or_default(),
                sender: run.agent.clone().unwrap_or_else(AgentId::unnamed),
                failed: run.ending.is_some_and(|ending| ending != Ending::Completed)
                    || self.project.config.library.markers.report_failure(answer),
                answer: self.project.redactor().text(text::head(answer, MAX_TEXT)).to_string(),
            })?;
        }
        Ok(Reply::Nothing)
    }

    /// Returns the agent that the archive will count a run for, after any `[agent: NAME]` tag in
    /// its task and the aliases in the settings are applied.
    fn archived_name(&self, agent: &AgentId, task: &str) -> AgentId {
        archive::agent_for(agent, Some(task), &self.project.config.library)
    }

    /// Returns the hook's reply that stops a sub-agent from starting, if the project has retired
    /// that agent.
    fn refusal(&self, agent: &AgentId) -> Result<Option<Reply>> {
        let file = self.project.or_warn(AgentFile::read(&self.project.files()?, agent));
        Ok(file.filter(|file| file.stage == Stage::Retired).map(|_| {
            Reply::Refusal(format!(
                "The agent {} is retired in this project. Delegate to another: \
                 `penta cluster route \"TASK\"` ranks them.",
                text::code(agent.as_str(), 200)
            ))
        }))
    }

    fn child_context(&self, session: &Session, agent: &AgentId, task: &str) -> Result<Context> {
        self.context(agent, task, &session.findings(self.project.config.hooks.relay))
    }

    fn context(&self, agent: &AgentId, task: &str, findings: &[RunResult]) -> Result<Context> {
        context::build_in_host(
            self.project,
            &context::Request { agent, task, from: &[], explain: false },
            findings,
            context::Delivery { host: self.host.name(), has_call_hooks: true },
        )
    }

    fn session(&self, id: &str) -> Session {
        Session::of(&self.project.repo, self.host, id)
    }
}

impl From<Context> for Reply {
    fn from(context: Context) -> Self {
        context_if_any(context.text)
    }
}

fn context_if_any(text: String) -> Reply {
    if text.is_empty() { Reply::Nothing } else { Reply::Context(text) }
}
