//! Checks that every run which an importer reads can be stored, read back, exported and imported
//! again.

use crate::archive::Formats;
use crate::base::document::Document;
use crate::base::redact::{Redacted, Redactor};
use crate::base::trace::{AgentId, Given, Header, Incoming, Run, Step};
use crate::base::{Error, Result};
use crate::hosts;
use crate::hosts::transcript::Sink;
use crate::hosts::transcript::input::Input;
use crate::store::config::Library;
use crate::store::journal::{ArchivedRun, RunRecord};

#[derive(Default)]
struct Runs(Vec<Run>);

impl Sink for Runs {
    fn run(&mut self, run: Incoming, line: usize) {
        assert!(line > 0);
        self.0.push(run.into_run().unwrap());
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

/// Takes the input for a log of Cursor's hooks, and checks that adding its results to a run loses
/// no step.
pub fn cursor_results(input: &[u8]) {
    let add_results = hosts::named("cursor").unwrap().history.logged_results().unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, input).unwrap();
    let call = Step::ToolCall {
        id: "".into(),
        tool: "Shell".into(),
        input: "ls".into(),
        parallel: false,
        input_hash: None,
    };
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
    let id = run.id().unwrap();
    run.header.origin.id = Some(id.clone());
    let given = run.header.given.take().as_ref().map(Given::bounded);
    let Ok((header, steps)) = redacted(run) else { return };

    let archived =
        ArchivedRun::new(id, header.clone(), steps.iter().cloned().map(Ok), &Library::default());
    let record = RunRecord { given, ..archived.unwrap().record };
    let file = Document::parse("a.md", Document::render(&record, "").unwrap()).unwrap();
    assert_eq!(file.data::<RunRecord>().unwrap(), record);

    let whole = |(header, steps): Parts| Run {
        header: header.into_inner(),
        steps: steps.into_iter().map(Redacted::into_inner).collect(),
    };
    let stored = whole((header, steps));
    let export = stored.to_lines().unwrap();
    assert_eq!(Run::from_lines(&export).unwrap().steps, stored.steps);
    let again = read(export.as_bytes()).into_iter().map(|it| whole(redacted(it).unwrap()));
    assert_eq!(again.map(|it| it.to_lines().unwrap()).collect::<Vec<_>>(), [export]);
}

type Parts = (Redacted<Header>, Vec<Redacted<Step>>);

fn redacted(Run { header, steps }: Run) -> Result<Parts> {
    let (redactor, cuts) = (Redactor::new(&[]), &mut Vec::new());
    Ok((
        redactor.header(header, cuts)?,
        steps.into_iter().map(|it| redactor.step(it, cuts)).collect(),
    ))
}
