//! Applies the current redaction rules and privacy settings to one file that is already stored.
//!
//! A file may have been written by an older version, or before a setting changed.

use serde_json::Value;

use super::digest::{self, AllowedText};
use super::record::{MAX_TASK, RunRecord, private_task_key};
use super::step_text::{StepText, WITHHELD};
use crate::base::document::Document;
use crate::base::redact::{MARK, Redactor, USER};
use crate::base::trace::{Run, Step, each_string, usage};
use crate::base::{Context, Result, text};
use crate::store::config::Config;

/// The keys of a run's record whose values come from its transcript, and so may hold a secret.
const FROM_SOURCE: [&str; 7] =
    ["task", "task_key", "source_id", "conversation_id", "kind", "model", "user"];

/// The new text of a run's record, after more of it has been redacted, withheld or purged.
pub struct RecheckedRun {
    pub record: String,
    /// The full trace that the record now names, if redaction has changed it.
    pub trace: Option<Run>,
}

/// Redacts a run's record again, and withholds the text that the settings keep local. The full
/// trace, if given, reveals secrets that the digest alone would not. Returns `None` if nothing
/// changes.
pub fn run(file: &Document, trace: Option<Run>, config: &Config) -> Result<Option<RecheckedRun>> {
    let record: RunRecord = file.data()?;
    let stored = stored_digest(file)?;
    let mut redactor = redactor_for(config, &record, &stored);
    let new_trace = match trace {
        Some(run) => redact_trace(&mut redactor, run)?,
        None => None,
    };

    let mut fields = file.fields()?;
    let had_prompts = !record.conversation || record.task.is_some() || stored.iter().any(is_prompt);
    let keep = AllowedText {
        text: config.library.journal_text && !record.text_withheld,
        prompts: had_prompts && (!record.conversation || config.library.share_prompts),
    };
    let loses_text = (!keep.text && !record.text_withheld) || keep.prompts != had_prompts;
    let mut steps = stored.clone();
    if let Some(run) = &new_trace {
        // The digest is made again, since a secret that it cut in two no longer looks like one.
        steps = digest::parse(&digest::render(&run.steps, keep)?)?;
        if let Some(task) = run.header.task.as_ref().filter(|_| record.task.is_some()) {
            fields.insert("task".into(), text::line(task, MAX_TASK).into());
        }
        fields.insert("trace".into(), super::traces::hash_of(run)?.into());
    }
    if !config.library.share_prompts {
        digest::withhold_reasons_for_stopping(&mut steps);
    }
    let steps = redact_steps(&redactor, steps);
    for (_, value) in fields.iter_mut().filter(|(key, _)| FROM_SOURCE.contains(&key.as_str())) {
        each_string(value, &mut |text| redact_in_place(&redactor, text));
    }
    let usage = usage::renamed_and_bounded(&record.usage, |model| {
        let mut model = model.to_owned();
        redact_in_place(&redactor, &mut model);
        model
    });
    if usage != record.usage {
        fields.insert("usage".into(), serde_json::to_value(usage).could_not("redact a record")?);
    }
    if !keep.text || !keep.prompts {
        fields.shift_remove("task");
    }
    if !keep.text {
        fields.shift_remove("source_id");
        fields.shift_remove("conversation_id");
        fields.insert("task_key".into(), private_task_key(record.task_key).into());
        fields.insert(WITHHELD.into(), Value::Bool(true));
    }

    if !loses_text && steps == stored && fields == file.fields()? {
        return Ok(None);
    }
    let record = Document::render(&fields, &digest::render(&steps, keep)?)?;
    Ok(Some(RecheckedRun { record, trace: new_trace }))
}

/// Takes text out of a run's record and trace, by calling `remove` on its task and on each text in
/// its steps. Returns `None` if nothing changes.
pub fn run_without(
    file: &Document,
    trace: Option<Run>,
    remove: impl Fn(&mut String),
) -> Result<Option<RecheckedRun>> {
    let remove_from = |steps: &[Step]| {
        let without = |old: &Step| {
            let mut new = old.clone();
            each_text(&mut new, &remove);
            without_stale_hash(old, new)
        };
        steps.iter().map(without).collect::<Vec<_>>()
    };
    let new_trace = trace.and_then(|old| {
        let mut new = Run { header: old.header.clone(), steps: remove_from(&old.steps) };
        new.header.task.iter_mut().for_each(&remove);
        (new != old).then_some(new)
    });

    let mut fields = file.fields()?;
    let stored = digest::parse(file.body())?;
    if let Some(task) = fields.get_mut("task") {
        each_string(task, &mut |text| remove(text));
    }
    if let Some(run) = &new_trace {
        fields.insert("trace".into(), super::traces::hash_of(run)?.into());
    }
    let steps = remove_from(&stored);
    if steps == stored && fields == file.fields()? {
        return Ok(None);
    }
    let digest = digest::render(&steps, AllowedText { text: true, prompts: true })?;
    Ok(Some(RecheckedRun { record: Document::render(&fields, &digest)?, trace: new_trace }))
}

/// Tells whether the current redaction rules find a secret in a run's full trace.
pub fn trace_has_secret(trace: Run, config: &Config) -> Result<bool> {
    Ok(redact_trace(&mut Redactor::new(&config.redact.patterns), trace)?.is_some())
}

/// Tells whether the current redaction rules find a secret in a run's record.
pub fn run_has_secret(file: &Document, config: &Config) -> Result<bool> {
    let record: RunRecord = file.data()?;
    let stored = stored_digest(file)?;
    let redactor = redactor_for(config, &record, &stored);
    let changes = |text: &String| {
        let mut redacted = text.clone();
        redact_in_place(&redactor, &mut redacted);
        redacted != *text
    };
    let labels = [
        record.task,
        record.source_id,
        record.conversation_id,
        Some(record.task_key),
        Some(record.kind),
    ];
    let mut labels = labels.iter().flatten().chain(record.usage.keys());
    Ok(labels.any(changes) || redact_steps(&redactor, stored.clone()) != stored)
}

/// Redacts a step of a gate, a task or a finding again.
pub fn redacted_step(step: &StepText, config: &Config) -> StepText {
    let mut redactor = Redactor::new(&config.redact.patterns);
    step.texts().iter().for_each(|text| redactor.learn(text));
    step.with_each_text(|text| redact_in_place(&redactor, text))
}

fn stored_digest(file: &Document) -> Result<Vec<Step>> {
    let mut steps = digest::parse(file.body()).map_err(|error| error.in_file(file.path()))?;
    steps.iter_mut().for_each(|step| each_text(step, drop_cut_mark));
    Ok(steps)
}

fn each_text(step: &mut Step, change: impl Fn(&mut String)) {
    step.text_mut().into_iter().for_each(&change);
    if let Step::ToolCall { input, .. } = step {
        each_string(input, &mut |text| change(text));
    }
}

/// Drops a partial redaction mark, or a partial `USER` placeholder, from the end of a truncated
/// text. Otherwise that fragment would be redacted again on every check.
fn drop_cut_mark(text: &mut String) {
    let Some(kept) = text.strip_suffix(" [cut]").or_else(|| text.strip_suffix('…')) else {
        return;
    };
    let in_mark = kept.rfind('[').filter(|&start| {
        let part = &kept[start..];
        !part.contains([']', ' ']) && (part.starts_with(MARK) || MARK.starts_with(part))
    });
    let last_name = kept.rfind(['/', '\\', '-']).map(|at| at + 1);
    let in_user = last_name.filter(|&start| USER.starts_with(&kept[start..]));
    if let Some(start) = in_mark.or(in_user) {
        text.truncate(start);
    }
}

fn redactor_for<'c>(config: &'c Config, record: &RunRecord, digest: &[Step]) -> Redactor<'c> {
    let mut redactor = Redactor::new(&config.redact.patterns);
    redactor.learn(record.task.as_deref().unwrap_or_default());
    digest.iter().for_each(|step| redactor.learn_step(step));
    redactor
}

/// Returns the trace redacted again, or `None` if that changes nothing.
fn redact_trace(redactor: &mut Redactor<'_>, old: Run) -> Result<Option<Run>> {
    redactor.learn(old.header.task.as_deref().unwrap_or_default());
    old.steps.iter().for_each(|step| redactor.learn_step(step));
    let header = redactor.header(old.header.clone(), &mut Vec::new())?.into_inner();
    let mut has_changed = header != old.header;
    let mut steps = old.steps;
    for step in &mut steps {
        let redacted = redactor.step(step.clone(), &mut Vec::new()).into_inner();
        has_changed |= redacted != *step;
        *step = redacted;
    }
    Ok(has_changed.then_some(Run { header, steps }))
}

fn redact_steps(redactor: &Redactor<'_>, steps: Vec<Step>) -> Vec<Step> {
    let redact = |old: Step| {
        let new = redactor.step(old.clone(), &mut Vec::new()).into_inner();
        without_stale_hash(&old, new)
    };
    steps.into_iter().map(redact).collect()
}

/// Drops the hash of a call's input if text was taken out of the call, since the hash would confirm
/// a guess at that text.
fn without_stale_hash(old: &Step, mut new: Step) -> Step {
    if new != *old
        && let Step::ToolCall { input_hash, .. } = &mut new
    {
        *input_hash = None;
    }
    new
}

/// Redacts a text, but only if it holds a secret. A path in a home folder alone is left as it is,
/// because a task's check command may need it.
fn redact_in_place(redactor: &Redactor<'_>, text: &mut String) {
    let mut whole = text.clone();
    drop_cut_mark(&mut whole);
    let redacted = redactor.text(&whole).into_inner();
    if redacted != whole && redacted.contains(MARK) {
        *text = redacted;
    }
}

fn is_prompt(step: &Step) -> bool {
    matches!(step, Step::Prompt { text } | Step::Correction { text } if !text.is_empty())
}
