//! Reads and writes a note in either of its forms: a file of its own, or a passage of a memory
//! file.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scope::refuse_path;
use super::{INDEX, PROFILE_TAG, Scope};
use crate::base::document::{Document, Passage};
use crate::base::error::by_prefix;
use crate::base::git::Snapshot;
use crate::base::trace::lenient;
use crate::base::{Context, Error, Result, hash, text};
use crate::store::review::Edit;

/// The start of the HTML comment that holds a note's id and options when the note is a passage of a
/// memory file. A note in a file of its own has them as front matter.
const LABEL: &str = "penta:note ";
/// The headings in a memory file under which hand-written notes are pinned, which means that agents
/// get them whatever their task.
const PINNED_HEADINGS: [&str; 2] = ["pinned", "置顶"];
/// The length to which a note's opening words are cut to make its id.
const MAX_SLUG: usize = 36;

/// One thing that agents remember, with its options and the place where it is written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    pub text: String,
    #[serde(flatten)]
    pub about: About,
    #[serde(flatten)]
    pub scope: Scope,
    pub path: String,
    pub line: usize,
}

/// A note's front matter. Every key is optional, and so is the front matter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct About {
    #[serde(deserialize_with = "lenient::label", skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(deserialize_with = "lenient::time", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub date: Option<Timestamp>,
    #[serde(deserialize_with = "lenient::list", skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Whether every agent that can read this memory gets the note, whatever its task.
    #[serde(deserialize_with = "lenient::switch", skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The files that the note is about, from the repository's root. If one of them is gone, the
    /// note is held back.
    #[serde(deserialize_with = "lenient::list", skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The run in which the note was learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(deserialize_with = "lenient::time", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires: Option<Timestamp>,
    /// The ids of the notes that this note replaces.
    #[serde(deserialize_with = "lenient::list", skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

/// A note's id together with its other front matter keys, as they are stored.
#[derive(Serialize, Deserialize)]
struct Labelled<A> {
    id: Option<String>,
    #[serde(flatten)]
    about: A,
}

#[derive(Deserialize)]
struct Identified {
    id: Option<String>,
}

impl Note {
    /// Reads the notes in one file below `.memory`. It is an error if the file is misplaced, has a
    /// merge conflict, or is a symlink into another tenant's memory.
    pub fn read(files: &Snapshot<'_>, path: &str) -> Result<Vec<Self>> {
        let Some(scope) = Scope::of(path) else {
            refuse_stray(files, path)?;
            return Ok(Vec::new());
        };
        let real = files.resolve(path)?;
        if !Scope::is_open(&real, scope.tenant.as_ref()) {
            let error =
                Error::new("this is a symlink into another user's memory, so it is not read");
            return Err(error
                .in_file(path)
                .hint("copy what should be shared, and remove the link"));
        }
        let Some(file) = Document::read(files, path)? else { return Ok(Vec::new()) };
        refuse_conflict(&file)?;
        refuse_bare_returns(&file)?;
        Self::all_in(&file, &scope)
    }

    /// Tells from a file's text, without parsing it, whether any of its notes can be pinned or
    /// supersede another.
    pub fn may_pin_or_supersede(text: &str) -> bool {
        let text = text.to_lowercase();
        PINNED_HEADINGS.iter().chain(&["pinned", "supersedes"]).any(|word| text.contains(word))
    }

    /// Parses the notes in a file: one for each passage of a memory file, or else the whole file as
    /// one note.
    pub fn all_in(file: &Document, scope: &Scope) -> Result<Vec<Self>> {
        if Scope::is_file(file.path()) {
            let pinned = file.fields()?.get("pinned").is_some_and(|it| it == true);
            let note = |passage: Passage| Self::of_passage(file, &passage, scope, pinned);
            return file.passages().into_iter().map(note).collect();
        }
        // The id is read apart from the other keys, so that an id such as `007` keeps its spelling.
        let Identified { id } = file.data()?;
        let name = file.path().rsplit('/').next().unwrap_or_default().trim_end_matches(".md");
        let body = file.body().trim_start();
        let note = Self {
            id: id.unwrap_or_else(|| name.to_owned()),
            text: body.trim_end().replace("\r\n", "\n"),
            about: file.data()?,
            scope: scope.clone(),
            path: file.path().to_owned(),
            line: file.line_at(file.text().len() - body.len()),
        };
        Ok(Vec::from_iter((!body.is_empty()).then_some(note)))
    }

    fn of_passage(file: &Document, passage: &Passage, scope: &Scope, pinned: bool) -> Result<Self> {
        let path = file.path().to_owned();
        let line = file.line_at(passage.span.start);
        let (id, text, about) = match label_of(passage) {
            Some(label) => {
                let Labelled { id, about } =
                    serde_json::from_str(&label[LABEL.len()..]).map_err(|cause| {
                        let error = Error::new(format!("this note's comment is damaged: {cause}"));
                        error.at(&path, line).hint("correct it, or remove the comment")
                    })?;
                (id, passage.text.clone(), about)
            }
            None => {
                let heading = passage.heading.as_deref();
                let is_pin =
                    |it: &&str| PINNED_HEADINGS.contains(&it.trim().to_lowercase().as_str());
                let pinned = pinned || heading.as_ref().is_some_and(is_pin);
                let text = passage.text_in_context(heading.filter(|it| !is_pin(it)));
                (None, text, About { pinned, ..About::default() })
            }
        };
        let id = id.unwrap_or_else(|| new_id(&passage.text, &scope.file()));
        Ok(Self { id, text, about, scope: scope.clone(), path, line })
    }

    /// Finds the note that a person means by an id, by the start of an id, or by a file's path.
    pub fn find<'n>(notes: impl IntoIterator<Item = &'n Self>, typed: &str) -> Result<&'n Self> {
        let notes: Vec<_> = notes.into_iter().collect();
        if let Some(note) = notes.iter().find(|it| it.path == typed && it.has_own_file()) {
            return Ok(note);
        }
        refuse_path(typed, "a note")?;
        let id = typed.trim_end_matches(".md");
        by_prefix(notes, |note| &note.id, id, "note", "penta memory show project")
    }

    /// Returns the edit that removes a note: its passage from a memory file, or else its whole
    /// file.
    pub fn removal(&self, files: &Snapshot<'_>) -> Result<Option<Edit>> {
        let Some(file) = Document::read(files, &self.path)? else { return Ok(None) };
        let path = self.path.clone();
        if self.has_own_file() {
            return Ok(Some(Edit::Discard { path, text: file.text().into() }));
        }
        Ok(self.passage_in(&file).map(|it| {
            let sign = label_of(&it).cloned().unwrap_or_else(|| text::line(&it.text, usize::MAX));
            Edit::RemovePassage { path, sign, section: None }
        }))
    }

    pub(super) fn passage_in(&self, file: &Document) -> Option<Passage> {
        file.passages().into_iter().find(|it| file.line_at(it.span.start) == self.line)
    }

    /// Tells whether a note is a file of its own, as opposed to a passage of a memory file.
    pub fn has_own_file(&self) -> bool {
        !Scope::is_file(&self.path)
    }
}

impl About {
    /// Tells whether a note describes an agent, as opposed to something that the agent has learned.
    pub fn is_profile(&self) -> bool {
        self.tags.iter().any(|tag| tag == PROFILE_TAG)
    }

    /// Renders a note as a file of its own, with front matter.
    pub fn file(&self, id: &str, text: &str) -> Result<String> {
        Document::render(&Labelled { id: Some(id.to_owned()), about: self }, &format!("{text}\n"))
    }

    /// Renders a note as a list item of a memory file. Returns the item's content, and separately
    /// the HTML comment in it that holds the id and options.
    pub fn item(&self, id: &str, text: &str) -> Result<(String, String)> {
        let json = serde_json::to_string(&Labelled { id: Some(id.to_owned()), about: self });
        let json = json.could_not("write a note")?.replace('>', "\\u003e");
        let comment = format!("<!-- {LABEL}{json} -->");
        let gap = if text.contains('\n') { "\n\n" } else { " " };
        Ok((text::item(&format!("{text}{gap}{comment}"))["- ".len()..].to_owned(), comment))
    }
}

/// Returns the HTML comment that holds a passage's id, author and date, if the passage has one.
pub(super) fn label_of(passage: &Passage) -> Option<&String> {
    passage.comments.iter().rfind(|comment| comment.starts_with(LABEL))
}

/// Makes a note's id from its opening words and a short hash of its text and `salt`.
pub(super) fn new_id(text: &str, salt: &str) -> String {
    let slug = text::slug(text.lines().next().unwrap_or_default(), MAX_SLUG);
    format!("{}-{}", if slug.is_empty() { "note" } else { &slug }, &hash::of(&[text, salt])[..6])
}

fn refuse_conflict(file: &Document) -> Result<()> {
    let opens_line = |at: usize| at == 0 || file.text()[..at].ends_with('\n');
    let mut markers = file.text().match_indices("<<<<<<< ").map(|(at, _)| at);
    let Some(at) = markers.find(|&at| opens_line(at) && !file.is_in_code(at)) else {
        return Ok(());
    };
    let error = Error::new("this file has a merge conflict, so it is not read");
    Err(error.at(file.path(), file.line_at(at)).hint("resolve it"))
}

/// Refuses a memory file whose lines end in a lone carriage return. Notes are edited by whole
/// lines, and those edits know only LF and CRLF.
fn refuse_bare_returns(file: &Document) -> Result<()> {
    if Scope::is_file(file.path()) && file.text().trim_end().replace("\r\n", "").contains('\r') {
        let error = Error::new("lines here end in a lone carriage return, so it is not read");
        return Err(error.in_file(file.path()).hint("save it with LF or CRLF line endings"));
    }
    Ok(())
}

/// Refuses a file in `.memory` that belongs to no memory, so that nothing a person put there is
/// ignored in silence.
fn refuse_stray(files: &Snapshot<'_>, path: &str) -> Result<()> {
    let name = path.rsplit('/').next().unwrap_or_default();
    if path == INDEX || name == "README.md" || name.starts_with('.') {
        return Ok(());
    }
    files.resolve(path)?;
    Err(Error::new("this is not where memory is kept, so no agent reads it")
        .in_file(path)
        .hint("notes are `.md` files in .memory/project-memory/ or .memory/agents/AGENT/"))
}
