//! Reads penta's own run format. A run with a bad line is left out whole, and the other runs are
//! imported.

use serde_json::Value;

use crate::base::document::Fields;
use crate::base::trace::{AgentId, Header, Incoming, Step, Steps, Usage, lenient, stated_usage};
use crate::base::{Error, Result, text};
use crate::hosts::transcript::input::{Input, Probe, Row};
use crate::hosts::transcript::side_files::SideFiles;
use crate::hosts::transcript::{Format, Sink};

/// The keys that penta's own run format allows on the line that opens a run.
const KEYS: [&str; 14] = [
    "type",
    "id",
    "conversation_id",
    "agent",
    "task",
    "task_key",
    "kind",
    "outcome",
    "model",
    "user",
    "started",
    "duration_ms",
    "tokens",
    "usage",
];

pub struct RunFormat {
    pub agent: Option<AgentId>,
}

/// The state of reading a file in penta's own run format: before the first run, inside a run, or
/// skipping a bad run.
enum Reading {
    NothingYet,
    /// A run is being read, which started on the given line.
    Run(Box<Incoming>, usize),
    /// The run that is being imported has an invalid line, so its remaining lines are skipped.
    Skipping,
}

impl Format for RunFormat {
    fn recognises(&self, row: &Probe<'_>) -> bool {
        row.word("type") == "run" || (row.word("type") == "tool_call" && row.has("tool"))
    }

    fn side_files(&self) -> Option<Vec<SideFiles>> {
        Some(Vec::new())
    }

    fn read(&mut self, input: &mut Input<'_>, sink: &mut dyn Sink) -> Result<()> {
        let mut reading = Reading::NothingYet;
        while let Some(row) = input.next_row()? {
            if opens_run(&row) {
                reading.finish(sink);
                reading = match self.header(&row, sink) {
                    Ok(header) => Reading::Run(
                        Box::new(Incoming { header, steps: Steps::default() }),
                        row.line,
                    ),
                    Err(error) => Reading::failed(error, sink),
                };
                continue;
            }
            match (row.parse(), &mut reading) {
                (_, Reading::Skipping) => {}
                (Ok(Step::Unknown), _) => {
                    let kind = text::code(row.probe()?.word("type"), 40);
                    sink.warn(row.error(format!("lines of the unknown type {kind} are left out")));
                }
                (Ok(step), Reading::Run(run, _)) => run.steps.push(step),
                (Ok(_), Reading::NothingYet) => {
                    let error = row.error("this step comes before any `run` line");
                    reading = Reading::failed(
                        error.hint(r#"open each run with {"type":"run","agent":"NAME"}"#),
                        sink,
                    );
                }
                (Err(error), Reading::Run(_, line)) => {
                    let message =
                        format!("{}; the run from line {line} is left out", error.message);
                    reading = Reading::failed(Error { message, ..error }, sink);
                }
                (Err(error), Reading::NothingYet) => reading = Reading::failed(error, sink),
            }
        }
        reading.finish(sink);
        Ok(())
    }
}

impl RunFormat {
    fn header(&self, row: &Row, sink: &mut dyn Sink) -> Result<Header> {
        let mut fields: Fields = row.parse()?;
        for key in fields.keys().filter(|key| !KEYS.contains(&key.as_str())) {
            if let Some(meant) =
                text::nearest(key, KEYS).filter(|meant| !fields.contains_key(*meant))
            {
                let warning =
                    row.error(format!("the key {} means nothing here", text::code(key, 40)));
                sink.warn(warning.hint(format!("did you mean `{meant}`?")));
            }
        }
        fields.extend(self.agent.iter().map(|agent| ("agent".to_owned(), agent.as_str().into())));
        if !fields.get("agent").is_some_and(Value::is_string) {
            return Err(row
                .error("this run names no `agent`")
                .hint(r#"add "agent":"NAME", or import with --agent NAME"#));
        }
        let usage = take_usage(&mut fields, row, sink);
        let conversation = fields.shift_remove("conversation_id").unwrap_or_default();
        let bad_line = |error| row.error(error).hint("correct this line, then import again");
        let mut header: Header = serde_json::from_value(fields.into()).map_err(bad_line)?;
        header.belongs_to(lenient::label(conversation).map_err(bad_line)?.as_deref());
        Ok(Header { usage, ..header })
    }
}

/// Takes the usage out of a run's fields. A usage that cannot be read gives a warning, and the run
/// is imported without it.
fn take_usage(fields: &mut Fields, row: &Row, sink: &mut dyn Sink) -> Usage {
    let stated = fields.shift_remove("usage").filter(|usage| !usage.is_null());
    let model = fields.get("model").and_then(Value::as_str);
    let Some(stated) = stated else {
        // The key `tokens` may hold an object of counts, whose total is read in any case.
        let counts = fields.get("tokens").and_then(|it| stated_usage::read(it, model).ok());
        return counts.unwrap_or_default();
    };
    stated_usage::read(&stated, model).unwrap_or_else(|why| {
        let warning = row.error(format!("this run's `usage` is left out: {why}"));
        sink.warn(warning.hint(r#"write "usage":{"MODEL":{"input":1200,"output":300}}"#));
        Usage::new()
    })
}

impl Reading {
    fn failed(error: Error, sink: &mut dyn Sink) -> Self {
        sink.fail(error);
        Self::Skipping
    }

    fn finish(self, sink: &mut dyn Sink) {
        if let Self::Run(run, line) = self {
            sink.run(*run, line);
        }
    }
}

/// Tells whether a row starts a new run. A broken `run` line counts too, so that its error does not
/// discard the valid run before it.
fn opens_run(row: &Row) -> bool {
    row.text().contains("\"run\"")
        && row.probe().map_or_else(
            |_| text::head(row.text(), 200).replace(' ', "").contains(r#""type":"run""#),
            |probe| probe.word("type") == "run",
        )
}
