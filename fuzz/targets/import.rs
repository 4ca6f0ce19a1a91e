//! The importers: whatever one reads can be stored, read back, exported and imported again.

use crate::config::Library;
use crate::document::Document;
use crate::journal::{Archived, RunRecord};
use crate::kit::{Error, Result};
use crate::library::{Formats, Input, Sink, add_results};
use crate::redact::Redactor;
use crate::trace::{AgentId, Given, Header, Run, Step};

#[derive(Default)]
struct Runs(Vec<Run>);

impl Sink for Runs {
    fn run(&mut self, run: Run, line: usize) {
        assert!(line > 0);
        self.0.push(run);
    }

    fn fail(&mut self, error: Error) {
        assert!(error.place.is_some(), "nobody could find this: {error}");
    }

    fn warn(&mut self, warning: Error) {
        self.fail(warning);
    }

    fn skip(&mut self, _: &str) {}
}

fn read(bytes: &[u8]) -> Vec<Run> {
    let mut runs = Runs::default();
    let mut read = || -> Result<()> {
        let mut input = Input::new("input", None, bytes)?;
        Formats::new(None).detect(&mut input)?.map_or(Ok(()), |it| it.read(&mut input, &mut runs))
    };
    read().unwrap_or_else(|error| runs.fail(error));
    runs.0
}

pub fn any_format(input: &[u8]) {
    read(input).into_iter().for_each(survives);
}

/// The input is a log of Cursor's hooks.
pub fn cursor_results(input: &[u8]) {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, input).unwrap();
    let call =
        Step::ToolCall { id: "".into(), tool: "Shell".into(), input: "ls".into(), parallel: false };
    for steps in [vec![], vec![call.clone(), call]] {
        let mut run = Run { header: Header::new("cursor", AgentId::main()), steps: steps.clone() };
        if add_results(&mut run, log.path()).is_ok() {
            let mut after = run.steps.iter();
            assert!(steps.iter().all(|step| after.any(|it| it == step)));
            survives(run);
        }
    }
}

fn survives(mut run: Run) {
    let (id, redactor) = (run.id().unwrap(), Redactor::new(&[]));
    run.header.origin.id = Some(id.clone());
    let given = run.header.given.take().as_ref().map(Given::bounded);
    let Ok(stored) = redactor.run(run).map(|it| it.run) else { return };

    let record = Archived::new(id, &stored, &Library::default()).unwrap().record;
    let record = RunRecord { given, ..record };
    let file = Document::parse("a.md", Document::render(&record, "").unwrap()).unwrap();
    assert_eq!(file.data::<RunRecord>().unwrap(), record);

    let export = stored.to_lines().unwrap();
    let back = Run::from_lines(&export).unwrap();
    assert_eq!(back.steps, stored.steps);
    let again = read(export.as_bytes()).into_iter().map(|it| redactor.run(it).unwrap().run);
    assert_eq!(again.map(|it| it.to_lines().unwrap()).collect::<Vec<_>>(), [export]);
}
