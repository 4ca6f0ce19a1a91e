//! A run between its transcript and the archive. However long it is, only its start is in memory.

use super::{Header, Lines, Run, RunId, Step};
use crate::base::{Context, Result};

/// About how many bytes of steps are held.
const IN_MEMORY: usize = 16 << 20;

pub struct Incoming {
    pub header: Header,
    pub steps: Steps,
}

#[derive(Default)]
pub struct Steps {
    first: Vec<Step>,
    /// Of the first ones.
    size: usize,
    /// A fault in keeping them is told when they are read.
    rest: Option<Result<Lines>>,
}

impl Incoming {
    /// The same as [`Run::id`].
    pub fn id(&mut self) -> Result<RunId> {
        self.header.run_id(|lines| {
            self.steps.first.iter().try_for_each(|step| lines.push(step))?;
            self.steps.rest()?.map_or(Ok(()), |rest| lines.append(rest))
        })
    }

    /// With every step in memory.
    pub fn into_run(mut self) -> Result<Run> {
        Ok(Run { steps: self.steps.drain()?.collect::<Result<_>>()?, header: self.header })
    }
}

impl From<Run> for Incoming {
    fn from(Run { header, steps }: Run) -> Self {
        let size = steps.iter().map(Step::weight).sum();
        Self { header, steps: Steps { first: steps, size, rest: None } }
    }
}

impl Steps {
    pub fn push(&mut self, step: Step) {
        if self.size < IN_MEMORY {
            self.size += step.weight();
            return self.first.push(step);
        }
        let rest = self.rest.take().unwrap_or_else(|| Ok(Lines::default()));
        self.rest = Some(rest.and_then(|mut rest| rest.push(&step).map(|()| rest)));
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// About how many bytes of memory they take.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Shows every step to `visit`, and keeps them all. No step is to be added afterwards.
    pub fn for_each(&mut self, mut visit: impl FnMut(&Step)) -> Result<()> {
        self.first.iter().for_each(&mut visit);
        self.read_rest()?.try_for_each(|step| step.map(|step| visit(&step)))
    }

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
        self.rest.as_mut().map(|rest| rest.as_mut().map_err(|error| error.clone())).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::hash;
    use crate::base::trace::{AgentId, RUN_FORMAT};

    #[test]
    fn a_run_that_outgrows_memory_keeps_its_steps_and_its_id() {
        let result = |n: usize, output| Step::ToolResult { id: n.to_string(), output };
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
