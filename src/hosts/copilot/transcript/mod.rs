//! Reads Copilot CLI's `events.jsonl`, which holds a session's events and those of its sub-agents.
//!
//! This file sorts the events by run. [`agent`] builds one run, [`events`] has the events' types,
//! and [`shell`] reads what the shell tools add to a command's output.

mod agent;
mod events;
mod shell;

use std::collections::{BTreeMap, HashMap};

use super::NAME;
use crate::base::Result;
use crate::base::trace::Ending;
use crate::hosts::common::hook::agent_or_unnamed;
use crate::hosts::common::transcript::builder::Transcript;
use crate::hosts::common::transcript::claims::RowId;
use crate::hosts::common::transcript::input::{Input, Probe, Row};
use crate::hosts::common::transcript::side_files::SideFiles;
use crate::hosts::common::transcript::{Format, Sink, each_row};
use agent::Agent;
use events::{Envelope, ModelTotals, SessionStart, Shutdown, SubAgent, data};

pub struct Copilot;

impl Format for Copilot {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.word("type") == "session.start" && row.has("data")
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut session: Option<Session> = None;
        each_row(input, sink, |row, sink| {
            let event: Envelope = row.parse()?;
            if event.kind == "session.start" {
                let earlier = session.replace(Session::new(data(row)?, row.line));
                earlier.into_iter().for_each(|earlier| earlier.finish(sink));
            }
            session.as_mut().map_or(Ok(()), |session| session.add(&event, row, sink))
        })?;
        session.into_iter().for_each(|session| session.finish(sink));
        Ok(())
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(Vec::new())
    }
}

/// The runs of one session, while its events are read.
struct Session {
    id: String,
    folder: String,
    main: Agent,
    /// The sub-agents' runs, by their ids.
    children: BTreeMap<String, Agent>,
    /// The id of the run that each delegating call has started.
    started_by: HashMap<String, String>,
    /// The tokens that the session reported when it was last shut down, by model.
    totals: BTreeMap<String, ModelTotals>,
    /// Whether any single request has reported its tokens, which earlier versions do not save.
    has_requests: bool,
    /// Whether the current turn was copied from another session, as a fork's first turns are.
    is_copied: bool,
}

impl Session {
    fn new(start: SessionStart, line: usize) -> Self {
        let mut main = Transcript::new(NAME, Some(start.session_id.clone()), None, line);
        main.folder(&start.context.cwd);
        main.model(start.selected_model);
        Self {
            id: start.session_id,
            folder: start.context.cwd,
            main: Agent::new(main),
            children: BTreeMap::new(),
            started_by: HashMap::new(),
            totals: BTreeMap::new(),
            has_requests: false,
            is_copied: false,
        }
    }

    fn add(&mut self, event: &Envelope, row: &Row, sink: &mut dyn Sink) -> Result<()> {
        let by_call = || self.started_by.get(event.data.parent_tool_call_id.as_ref()?);
        let child = event.agent_id.as_ref().or_else(by_call).cloned();
        if event.kind == "user.message" && child.is_none() {
            self.is_copied = self.counts_for_another(event, sink)?;
        }
        self.has_requests |= event.kind == "session.usage_record";
        match event.kind.as_str() {
            _ if self.is_copied => {}
            "subagent.started" => self.start_child(event, data(row)?, row.line),
            "subagent.completed" | "subagent.failed" => self.end_child(event, &data(row)?),
            "session.shutdown" => self.totals = data::<Shutdown>(row)?.model_metrics,
            _ => match child {
                Some(id) => return self.child(id, row.line).add(event, row),
                None => return self.main.add(event, row),
            },
        }
        Ok(())
    }

    /// Tells whether a prompt is already owned by another session, which means that a fork has
    /// copied it. Otherwise it records the prompt as this session's.
    fn counts_for_another(&self, prompt: &Envelope, sink: &mut dyn Sink) -> Result<bool> {
        let (Some(id), Some(time), Some(claims)) =
            (&prompt.id, prompt.timestamp, sink.row_claims())
        else {
            return Ok(false);
        };
        Ok(!claims.claim(&RowId { session: &self.id, id, time })?)
    }

    /// Returns a sub-agent's run, which is started if this is its first event.
    fn child(&mut self, id: String, line: usize) -> &mut Agent {
        self.children.entry(id).or_insert_with_key(|id| {
            let mut run =
                Transcript::new(NAME, Some(id.clone()), Some(agent_or_unnamed(None)), line);
            run.header.belongs_to(Some(&self.id));
            run.folder(&self.folder);
            Agent::new(run)
        })
    }

    fn start_child(&mut self, event: &Envelope, started: SubAgent, line: usize) {
        // Earlier versions give a sub-agent no id, and have its task only in the parent's call.
        let call = started.tool_call_id;
        let id = event.agent_id.clone().unwrap_or_else(|| format!("{}/{call}", self.id));
        let task = self.main.task_in(&call).filter(|_| event.agent_id.is_none());
        self.started_by.insert(call, id.clone());
        let run = &mut self.child(id, line).transcript;
        run.header.agent = agent_or_unnamed(started.agent_name.as_deref());
        run.time(event.timestamp);
        run.asked(&task.unwrap_or_default());
    }

    fn end_child(&mut self, event: &Envelope, ended: &SubAgent) {
        let id = event.agent_id.as_ref().or(self.started_by.get(&ended.tool_call_id));
        let Some(child) = id.and_then(|id| self.children.get_mut(id)) else { return };
        child.transcript.ended(match event.kind.as_str() {
            "subagent.failed" => Ending::ApiError,
            _ if ended.cancelled => Ending::Interrupted,
            _ => Ending::Completed,
        });
    }

    fn finish(mut self, sink: &mut dyn Sink) {
        if !self.has_requests {
            let main = &mut self.main.transcript;
            let last_model = main.header.model.clone();
            for (model, totals) in self.totals {
                main.model(Some(model));
                main.total_usage(totals.usage.tokens());
            }
            main.model(last_model);
        }
        self.main.finish(sink);
        self.children.into_values().for_each(|child| child.finish(sink));
    }
}
