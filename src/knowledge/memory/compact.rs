//! Moves notes from their own files into the one Markdown file of their memory, on a review branch.
//! This is called folding.
//!
//! A folded note keeps its id and its keys in a comment, so it can still expire, be superseded and
//! be forgotten. Notes that have expired or been superseded are dropped.

use jiff::Timestamp;
use serde::Serialize;

use super::note::label_of;
use super::{Note, NoteStatus, NoteStatuses, Scope};
use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, text};
use crate::store::project::Project;
use crate::store::review::{self, Base, Edit, Edits, Key, Proposal, Proposed};

const HEADING: &str = "Notes";

/// The report of a memory compaction, which lists notes by their ids.
#[derive(Debug, Default, Serialize)]
pub struct Compacted {
    pub folded: Vec<String>,
    /// The ids of the notes that are removed because they are superseded or expired.
    pub dropped: Vec<String>,
    /// The notes that the compaction could not move into their memory's file, each with the reason.
    pub left: Vec<Left>,
    /// The review branch that holds the compaction. It is absent if there was nothing to do.
    #[serde(flatten)]
    pub proposed: Option<Proposed>,
}

#[derive(Debug, Serialize)]
pub struct Left {
    pub id: String,
    pub reason: String,
}

/// The edits and the report of a compaction that is being planned.
struct Compaction<'a> {
    project: &'a Project,
    files: &'a Snapshot<'a>,
    edits: Edits,
    report: Compacted,
}

/// Proposes compacting the memories of the project's tenant, as the default branch has them. `only`
/// limits it to one agent's memory, or with `Some(None)` to the project's memory.
pub fn compact(
    project: &Project,
    only: Option<Option<AgentId>>,
    now: Timestamp,
) -> Result<Compacted> {
    let (proposal, mut report) = plan_compaction(project, only, now)?;
    if let Some(proposal) = proposal {
        report.proposed = Some(review::propose(project, &Base::find(project)?, &proposal)?);
    }
    Ok(report)
}

/// Works out the proposal that [`compact`] would make, if any, without making a branch.
pub fn plan_compaction(
    project: &Project,
    only: Option<Option<AgentId>>,
    now: Timestamp,
) -> Result<(Option<Proposal>, Compacted)> {
    let base = Base::find(project)?;
    let own = Scope::own(project, only.clone().flatten())?;
    let is_chosen =
        |it: &Note| it.scope == own || (only.is_none() && it.scope.tenant == own.tenant);
    let files = base.files(&project.repo)?;
    let notes = super::notes(project, &files)?;
    let statuses = NoteStatuses::new(&files, &notes).at(now);
    let mut chosen: Vec<_> = notes.iter().filter(|note| is_chosen(note)).collect();
    chosen.sort_by_key(|note| (&note.scope, note.about.date));
    // A note that supersedes a note which this compaction keeps has to stay too. Otherwise the
    // older note would come back into force.
    let must_stay = |note: &Note| {
        let stays = |old: &&Note| !is_chosen(old) || is_hand_written(old);
        notes.iter().filter(stays).any(|old| note.superseded_ids().any(|id| id == old.id))
    };

    let mut compaction = Compaction {
        project,
        files: &files,
        edits: Edits::default(),
        report: Compacted::default(),
    };
    for memory in chosen.chunk_by(|a, b| a.scope == b.scope) {
        let mut file = compaction.memory_file(&memory[0].scope);
        for &note in memory {
            match (statuses.of(note), &mut file) {
                _ if is_hand_written(note) => {}
                (status, _) if status.has_lapsed() && !must_stay(note) => compaction.drop(note)?,
                _ if !note.has_own_file() => {}
                (status @ NoteStatus::Stale { .. }, _) => {
                    compaction.leave(note, format!("it is {status}"))
                }
                (_, Ok(file)) => compaction.fold(note, file)?,
                (_, Err(error)) => compaction.leave(note, error.to_string()),
            }
        }
    }
    for note in super::notes(project, &project.files()?)?.iter().filter(|it| is_chosen(it)) {
        if note.has_own_file() && !files.exists(&note.path)? {
            compaction.leave(note, format!("it is not committed to {} yet", base.name));
        }
    }

    let Compaction { edits, report, .. } = compaction;
    if report.folded.is_empty() && report.dropped.is_empty() {
        return Ok((None, report));
    }
    let key = Key::compaction(
        own.tenant.as_ref(),
        own.agent.as_ref(),
        report.folded.len(),
        report.dropped.len(),
    );
    Ok((Some(Proposal { key, message: message(&report), edits }), report))
}

/// Tells whether a note is a person's own prose in a memory file, which is never rewritten.
fn is_hand_written(note: &Note) -> bool {
    !note.has_own_file() && note.about.date.is_none() && note.about.author.is_none()
}

impl Compaction<'_> {
    fn memory_file(&self, scope: &Scope) -> Result<Document> {
        let path = scope.file();
        match Document::read(self.files, &path)? {
            Some(file) => Note::all_in(&file, scope).map(|_| file),
            None if scope.tenant.is_none() && scope.agent.is_some() => {
                Err(Error::new("this agent has no file yet").in_file(path))
            }
            None => Document::parse(&path, ""),
        }
    }

    fn fold(&mut self, note: &Note, file: &mut Document) -> Result<()> {
        let (item, marker) = note.about.item(&note.id, &note.text)?;
        let Some(grown) = file.with_item(HEADING, &item).ok().filter(|it| reads_back(it, note))
        else {
            self.leave(note, "its Markdown would not read the same in a list".into());
            return Ok(());
        };
        let budget = self.project.config.check.budgets.memory;
        if budget > 0 && grown.text().len() > budget {
            self.leave(note, format!("{} would go over `check.budgets.memory`", file.path()));
            return Ok(());
        }
        let path = file.path().to_owned();
        if file.text().is_empty() {
            self.edits.push(Edit::Create { path: path.clone(), text: String::new() });
        }
        self.edits.push(Edit::AddItem {
            path,
            heading: HEADING.into(),
            item,
            marker,
            section: None,
        });
        self.consume(note)?;
        self.report.folded.push(note.id.clone());
        *file = grown;
        Ok(())
    }

    fn drop(&mut self, note: &Note) -> Result<()> {
        if note.has_own_file() {
            self.consume(note)?;
        } else if let Some(file) = Document::read(self.files, &note.path)?
            && let Some(sign) = note.passage_in(&file).as_ref().and_then(label_of).cloned()
        {
            self.edits.push(Edit::RemovePassage { path: note.path.clone(), sign, section: None });
        }
        self.report.dropped.push(note.id.clone());
        Ok(())
    }

    fn consume(&mut self, note: &Note) -> Result<()> {
        let blob = self.project.repo.blob_id(&self.files.read(&note.path)?.unwrap_or_default())?;
        self.edits.push(Edit::Consume { path: note.path.clone(), blob });
        Ok(())
    }

    fn leave(&mut self, note: &Note, reason: String) {
        self.report.left.push(Left { id: note.id.clone(), reason });
    }
}

/// Tells whether a note that was moved into a memory file reads back from that file exactly as it
/// was.
fn reads_back(file: &Document, note: &Note) -> bool {
    let is_it = |it: &Note| (&it.id, &it.text, &it.about) == (&note.id, &note.text, &note.about);
    Note::all_in(file, &note.scope).is_ok_and(|notes| notes.iter().any(is_it))
}

fn message(report: &Compacted) -> String {
    let list = |title: &str, ids: &[String]| {
        let items: String = ids.iter().map(|id| format!("- {}\n", text::code(id, 80))).collect();
        if ids.is_empty() { String::new() } else { format!("\n{title}:\n\n{items}") }
    };
    format!(
        "Compact memory: fold {}, drop {}\n{}{}",
        text::count(report.folded.len(), "note"),
        text::number(report.dropped.len()),
        list("Moved into their memory files, word for word", &report.folded),
        list("Dropped, since they are superseded or expired", &report.dropped),
    )
}
