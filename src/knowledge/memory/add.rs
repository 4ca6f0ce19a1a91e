//! Adds a note to memory, as a new file in the work tree for the user to commit.

use jiff::{Timestamp, Unit};
use serde::Serialize;

use super::note::new_id;
use super::{About, Note, NoteStatus, NoteStatuses, Scope, missing_file};
use crate::base::document::{Document, to_fields};
use crate::base::git::Snapshot;
use crate::base::relevance::{content_terms, dice_coefficient};
use crate::base::{Error, Result, text};
use crate::store::cache::Cache;
use crate::store::config::{self, Module};
use crate::store::project::Project;

/// The most bytes that a new note may have, since a note has to fit whole in an agent's context.
/// Longer text belongs in the wiki.
pub const MAX_NOTE: usize = 4000;
/// The length to which a note's author and each of its tags are cut.
const MAX_LABEL: usize = 120;
/// How alike an existing note must be to a new note, from 0 to 1, to be pointed out as similar.
const MIN_LIKENESS: f64 = 0.6;
/// How many similar notes at most are pointed out when a note is added.
const MAX_SIMILAR: usize = 3;

/// A note as the user gave it: not yet validated or redacted, and with ids that may be shortened.
pub struct Draft {
    pub text: String,
    pub about: About,
}

/// The result of `penta memory add`.
#[derive(Debug, Serialize)]
pub struct Added {
    pub id: String,
    pub path: String,
    pub status: Addition,
    /// Whether a secret or a home folder was redacted from the note's text.
    pub redacted: bool,
    pub supersedes: Vec<String>,
    /// The notes in force that say nearly the same as the new note, the most similar first.
    pub similar: Vec<Note>,
}

/// What adding a note did to memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    Added,
    /// A note with the same text already existed, and has gained the options that were given, such
    /// as tags.
    Updated,
    Unchanged,
}

/// Adds a note to a memory, unless that memory already has a note in force with the same words.
pub fn add(project: &Project, scope: &Scope, draft: &Draft) -> Result<Added> {
    let given = text::visible(draft.text.trim());
    refuse_size(&given)?;
    let text = project.redactor().text(given.trim()).to_string();
    let _lock = super::lock(project)?;
    let files = project.files()?;
    let notes = super::notes(project, &files)?;
    let statuses = NoteStatuses::new(&files, &notes);
    let about = resolve(project, &files, scope, &notes, &draft.about)?;

    let words = |text: &str| text::line(text, usize::MAX);
    let is_duplicate = |note: &&Note| {
        let lapsed_alike =
            || statuses.of(note) == NoteStatus::Expired && note.about.expires == about.expires;
        note.scope == *scope
            && words(&note.text) == words(&text)
            && !about.supersedes.contains(&note.id)
            && (statuses.of(note) == NoteStatus::InForce || lapsed_alike())
    };
    let (id, path, status) = match notes.iter().find(is_duplicate) {
        Some(existing) => {
            (existing.id.clone(), existing.path.clone(), amend(project, &files, existing, &about)?)
        }
        None => create(project, scope, &text, about.clone())?,
    };
    if !project.config.is_on(Module::Memory) {
        let warning = Error::new("memory is off, so no agent gets this note");
        project.warn(warning.in_file(config::PATH).hint("`penta memory init` turns it on"));
    }
    let others = notes.iter().filter(|note| {
        note.id != id && !about.supersedes.contains(&note.id) && scope.reaches(&note.scope)
    });
    let similar = nearest(&text, others).filter(|note| statuses.of(note) == NoteStatus::InForce);
    let similar = similar.take(MAX_SIMILAR).cloned().collect();
    Ok(Added {
        id,
        path,
        status,
        redacted: text != given.trim(),
        supersedes: about.supersedes,
        similar,
    })
}

fn refuse_size(text: &str) -> Result<()> {
    match text.trim().len() {
        0 => {
            Err(Error::new("the note is empty").hint("give its text, or `-` to read it from stdin"))
        }
        1..=MAX_NOTE => Ok(()),
        _ => Err(Error::new(format!(
            "this note is too large: the limit is {}",
            text::count(MAX_NOTE, "byte")
        ))
        .hint("split it into notes of one point each, or make it a page with `penta wiki new`")),
    }
}

/// Validates the files, the run and the notes that a new note refers to, and expands shortened ids.
fn resolve(
    project: &Project,
    files: &Snapshot<'_>,
    scope: &Scope,
    notes: &[Note],
    given: &About,
) -> Result<About> {
    for path in &given.files {
        files.resolve(path)?;
    }
    if let Some(missing) = missing_file(files, &given.files) {
        let error = Error::new("there is no such file to cite").in_file(missing);
        return Err(error.hint("name a file or folder in the repository"));
    }
    if given.expires.is_some_and(|expires| expires <= Timestamp::now()) {
        let warning = Error::new("that time has passed, so no agent gets this note");
        project.warn(warning.hint("give a later date, or a span such as `30d`"));
    }
    let label = |text: &String| text::line(&project.redactor().text(text), MAX_LABEL);
    let run = |id: &String| Ok(Cache::open(project)?.run(id)?.record.id.to_string());
    let superseded = |typed: &String| {
        let reached = notes.iter().filter(|note| scope.reaches(&note.scope));
        Note::find(reached, typed).map(|note| note.id.clone())
    };
    Ok(About {
        author: given.author.as_ref().map(label),
        tags: given.tags.iter().map(label).filter(|tag| !tag.is_empty()).collect(),
        run: given.run.as_ref().map(run).transpose()?,
        supersedes: given.supersedes.iter().map(superseded).collect::<Result<_>>()?,
        ..given.clone()
    })
}

/// Writes a new note's file, and returns the note's id and path. The id is a hash that covers the
/// author and the time, so two people who write the same words make two files and no conflict.
fn create(
    project: &Project,
    scope: &Scope,
    text: &str,
    mut about: About,
) -> Result<(String, String, Addition)> {
    let now = Timestamp::now();
    about.author.get_or_insert_with(|| project.person());
    about.date = now.round(Unit::Second).ok();
    let id = new_id(text, &format!("{now} {}", about.author.as_deref().unwrap_or_default()));
    let path = scope.note_path(&id);
    project.files()?.refuse_other_spelling(&path)?;
    project.repo.write_file(&path, &about.file(&id, text)?)?;
    Ok((id, path, Addition::Added))
}

/// Adds the given options, such as tags, to an existing note that has the same text.
fn amend(project: &Project, files: &Snapshot<'_>, note: &Note, given: &About) -> Result<Addition> {
    let joined = |old: &[String], new: &[String]| {
        old.iter().chain(new.iter().filter(|it| !old.contains(it))).cloned().collect()
    };
    let old = &note.about;
    let new = About {
        tags: joined(&old.tags, &given.tags),
        pinned: old.pinned || given.pinned,
        files: joined(&old.files, &given.files),
        run: old.run.clone().or(given.run.clone()),
        expires: given.expires.or(old.expires),
        supersedes: joined(&old.supersedes, &given.supersedes),
        ..old.clone()
    };
    if new == *old {
        return Ok(Addition::Unchanged);
    }
    let Some(file) = Document::read(files, &note.path)?.filter(|_| note.has_own_file()) else {
        let error = Error::new("this is written here already, and was left as it is");
        let hint = format!("to give it other options, add `--supersedes {}`", note.id);
        return Err(error.at(&note.path, note.line).hint(hint));
    };
    let before = to_fields(old)?;
    let mut changed = to_fields(&new)?;
    changed.retain(|key, value| before.get(key) != Some(value));
    project.repo.write_file(&note.path, file.with_keys(&changed)?.text())?;
    Ok(Addition::Updated)
}

/// Lists the notes that are similar to a text, the most similar first.
fn nearest<'n>(
    text: &str,
    notes: impl Iterator<Item = &'n Note>,
) -> impl Iterator<Item = &'n Note> {
    let ours = content_terms(text);
    let measure = |note: &'n Note| {
        let theirs = content_terms(&note.text);
        (dice_coefficient(ours.intersection(&theirs).count(), ours.len(), theirs.len()), note)
    };
    let mut near: Vec<_> =
        notes.map(measure).filter(|(likeness, _)| *likeness >= MIN_LIKENESS).collect();
    near.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    near.into_iter().map(|(_, note)| note)
}
