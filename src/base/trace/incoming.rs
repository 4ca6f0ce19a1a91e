//! Holds a run on its way from a transcript to the archive. However long the run is, only its first
//! steps are in memory.

use super::{Header, Lines, Run, RunId, Step};
use crate::base::{Context, Result};

/// About how many bytes of a run's steps are held in memory.
const IN_MEMORY: usize = 16 << 20;

/// A run that is being imported, whose later steps may be in a temporary file.
pub struct Incoming {
    pub header: Header,
    pub steps: Steps,
}

/// The steps of a run that is being imported. The earliest are held in memory, and those that do
/// not fit are kept as JSON Lines.
#[derive(Default)]
pub struct Steps {
    first: Vec<Step>,
    /// About how many bytes of memory the run's earliest steps, which are held in `first`, take.
    size: usize,
    /// The steps that did not fit in memory. An error in storing them is kept here, and returned
    /// when the steps are read.
    rest: Option<Result<Lines>>,
}

impl Incoming {
    /// Returns the id that [`Run::id`] gives for the same run, without loading all its steps.
    pub fn id(&mut self) -> Result<RunId> {
        self.header.run_id(|lines| {
            self.steps.first.iter().try_for_each(|step| step.add_to_id(lines))?;
            self.steps.read_rest()?.try_for_each(|step| step?.add_to_id(lines))
        })
    }

    /// Loads every step into memory, and returns the whole run.
    pub fn into_run(mut self) -> Result<Run> {
        Ok(Run { steps: self.steps.drain()?.collect::<Result<_>>()?, header: self.header })
    }
}

impl From<Run> for Incoming {
    fn from(Run { header, steps }: Run) -> Self {
        let size = steps.iter().map(Step::memory_size).sum();
        Self { header, steps: Steps { first: steps, size, rest: None } }
    }
}

impl Steps {
    pub fn push(&mut self, step: Step) {
        if self.size < IN_MEMORY {
            self.size += step.memory_size();
            return self.first.push(step);
        }
        let rest = self.rest.take().unwrap_or_else(|| Ok(Lines::default()));
        self.rest = Some(rest.and_then(|mut lines| {
            lines.push(&step)?;
            Ok(lines)
        }));
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// Estimates how many bytes the steps that are held in memory take.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Calls `visit` on every step, and keeps the steps. No step may be added afterwards.
    pub fn for_each(&mut self, mut visit: impl FnMut(&Step)) -> Result<()> {
        self.first.iter().for_each(&mut visit);
        for step in self.read_rest()? {
            visit(&step?);
        }
        Ok(())
    }

    /// Removes all the steps of a run that is being imported, and returns them in order.
    pub fn drain(&mut self) -> Result<impl Iterator<Item = Result<Step>>> {
        let first = std::mem::take(&mut self.first).into_iter().map(Ok);
        Ok(first.chain(self.read_rest()?))
    }

    /// Reads the steps that did not fit in memory.
    fn read_rest(&mut self) -> Result<impl Iterator<Item = Result<Step>>> {
        let rest = self.rest()?.map(Lines::read).transpose()?.into_iter();
        let rest = rest.flat_map(|text| serde_json::Deserializer::from_reader(text).into_iter());
        Ok(rest.map(|step| step.could_not("read a long run's step back")))
    }

    fn rest(&mut self) -> Result<Option<&mut Lines>> {
        match &mut self.rest {
            None => Ok(None),
            Some(Ok(lines)) => Ok(Some(lines)),
            Some(Err(error)) => Err(error.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::hash;
    use crate::base::trace::{AgentId, RUN_FORMAT};

    #[test]
    fn a_run_that_outgrows_memory_keeps_its_steps_and_its_id() {
        let result =
            |n: usize, output| Step::ToolResult { id: n.to_string(), output, failed: false };
        let long = result(0, "x".repeat(IN_MEMORY));
        let all = [long].into_iter().chain((1..4).map(|n| result(n, format!("\"第{n}行\"\n"))));
        let run = Run { header: Header::new(RUN_FORMAT, AgentId::main()), steps: all.collect() };

        let mut incoming = Incoming { header: run.header.clone(), steps: Steps::default() };
        run.steps.iter().for_each(|step| incoming.steps.push(step.clone()));
        assert_eq!(incoming.steps.first.len(), 1);
        let by_content = hash::of(&[RUN_FORMAT, "", "", &run.to_lines().unwrap()]);
        assert_eq!(incoming.id().unwrap().as_str(), by_content);
        let mut seen = Vec::new();
        incoming.steps.for_each(|step| seen.push(step.clone())).unwrap();
        assert!(seen == run.steps);
        assert!(incoming.into_run().unwrap() == run);
    }
}
