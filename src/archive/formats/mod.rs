//! Tells the format of a transcript from its content.
//!
//! Hosts' formats come from the table of hosts. The formats that belong to no host are the other
//! files in this folder.

mod atif;
mod openai;
mod run_format;
mod sharegpt;

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::hosts::HOSTS;
use crate::hosts::transcript::Format;
use crate::hosts::transcript::input::Input;

/// How many rows of a file are examined to recognise its transcript format, before the format
/// counts as unknown.
const ROWS_TO_RECOGNISE: usize = 50;

/// A reader for each known transcript format, in the order in which they are tried.
pub struct Formats {
    readers: Vec<Box<dyn Format>>,
    /// The index of the first transcript reader that must read its files in order, because the ids
    /// that it gives runs depend on the files that it has read before.
    first_ordered: usize,
}

/// The reader for one input's format.
pub struct Detected<'f> {
    pub format: &'f mut dyn Format,
    /// Whether one reader must read all inputs of this format, in their order.
    pub is_ordered: bool,
}

impl Formats {
    /// Creates a reader for each transcript format. If `agent` is given, runs in penta's own format
    /// need not name an agent.
    pub fn new(agent: Option<AgentId>) -> Self {
        let mut formats: Vec<Box<dyn Format>> = vec![Box::new(run_format::RunFormat { agent })];
        formats.extend(HOSTS.iter().filter_map(|host| host.history.format()));
        formats.push(Box::new(atif::Atif));
        let first_ordered = formats.len();
        formats.push(Box::new(sharegpt::ShareGpt::default()));
        // OpenAI's format comes last, since other formats hold chat messages too.
        formats.push(Box::new(openai::OpenAi::default()));
        Self { readers: formats, first_ordered }
    }

    /// Finds the reader for an input's format, or returns `None` for valid JSON in no known format.
    pub fn detect(&mut self, input: &mut Input<'_>) -> Result<Option<&mut dyn Format>> {
        Ok(self.detect_with_order(input)?.map(|found| found.format))
    }

    /// Finds the reader for an input's format, and tells whether the order of inputs matters to it.
    pub fn detect_with_order(&mut self, input: &mut Input<'_>) -> Result<Option<Detected<'_>>> {
        let mut fault = None;
        for n in 0..ROWS_TO_RECOGNISE {
            let Some(row) = input.peek(n)? else { break };
            match row.probe() {
                Ok(probe) => {
                    if let Some(found) =
                        self.readers.iter().position(|format| format.recognises(&probe))
                    {
                        let is_ordered = found >= self.first_ordered;
                        return Ok(Some(Detected {
                            format: self.readers[found].as_mut(),
                            is_ordered,
                        }));
                    }
                }
                Err(_) => fault = fault.or(row.parse::<serde::de::IgnoredAny>().err()),
            }
        }
        fault.map_or(Ok(None), Err)
    }
}
