//! Describes a change as data, and applies it to a commit. Edits say what is meant and not which
//! lines move, so several changes to one file can land in any order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::LinePlace;
use crate::base::document::{Document, Fields, Passage, Revision, carriage_returns};
use crate::base::git::{Entry, Mode, Oid, Pack, Repo, Snapshot};
use crate::base::trace::lenient::to_list;
use crate::base::{Error, Result, text};

/// One operation on one file in a proposed change, as a review commit's `Penta-Operation` trailer
/// records it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Edit {
    /// Creates a file whose content is too long for a commit trailer, unless the file exists. The
    /// content is a blob in the review commit's own tree.
    Write { path: String, blob: Oid },
    /// Gives a file the content `blob`, or removes the file if `blob` is `None`. The file must
    /// still have the content `was`, or have the new content already.
    Replace { path: String, blob: Option<Oid>, was: Option<Oid> },
    /// Creates a file with the given text, unless the file exists.
    Create { path: String, text: String },
    /// Sets front matter keys, or removes those that are null. The keys in `expect` must still have
    /// the values that the proposal saw; if they have the new values, the whole change has been
    /// made already.
    SetKeys { path: String, keys: Fields, expect: Fields },
    /// Adds a body below a Markdown file's front matter, unless the file already has a body.
    FillBody { path: String, body: String },
    /// Adds a list item under a heading, unless the file already contains `marker`. With
    /// `section`, the item goes into the marked section of that name.
    AddItem {
        path: String,
        heading: String,
        item: String,
        marker: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        section: Option<String>,
    },
    /// Removes a file that a proposed change makes obsolete, such as the suggestion that it
    /// applies. The file is removed only if the change's other edits alter something, so that
    /// committing the file after the merge does not make the change look unmerged. Accepting the
    /// branch also removes an untracked copy that holds exactly `blob`.
    Remove { path: String, blob: Oid },
    /// Removes a file if it holds exactly `text`, and otherwise leaves it.
    Discard { path: String, text: String },
    /// Removes a file whose content the other edits move elsewhere, so the file must still hold
    /// `blob`. Once all the files that a change removes in this way are gone, the change counts as
    /// made.
    Consume { path: String, blob: Oid },
    /// Removes the Markdown passage that has `sign` as a comment, or as its whole text. With
    /// `section`, the marked section of that name goes with its last item.
    RemovePassage {
        path: String,
        sign: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        section: Option<String>,
    },
    /// Adds, replaces or deletes one statement in a Markdown file. If `lines` is set, the old and
    /// new texts are exact lines of the file.
    Revise {
        path: String,
        revision: Revision,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lines: Option<LinePlace>,
    },
    /// Adds a value to a list in the front matter, unless the list has it.
    AddToList { path: String, key: String, value: String },
    /// Refuses the whole change while the file at `path` exists.
    Forbid { path: String },
}

/// The edits that make up one proposed change, in the order in which they are applied.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Edits {
    pub(super) list: Vec<Edit>,
    /// The content of written files that are not in the repository yet.
    #[serde(skip)]
    unsaved: Vec<String>,
}

impl Edits {
    pub fn push(&mut self, edit: Edit) {
        self.list.push(edit);
    }

    pub fn extend(&mut self, edits: impl IntoIterator<Item = Edit>) {
        self.list.extend(edits);
    }

    /// Adds an edit that creates a file with a text too long to keep in a commit trailer.
    pub fn write(&mut self, repo: &Repo, path: String, text: String) -> Result<()> {
        self.push(Edit::Write { path, blob: repo.blob_id(text.as_bytes())? });
        self.unsaved.push(text);
        Ok(())
    }

    /// Adds an edit that replaces or removes a whole file. The edit applies only while the file
    /// still has the content that it has in `base`.
    pub fn replace(
        &mut self,
        repo: &Repo,
        base: &Snapshot<'_>,
        path: &str,
        text: Option<String>,
    ) -> Result<()> {
        let was = base.read(path)?.map(|content| repo.blob_id(&content)).transpose()?;
        let blob = text.as_ref().map(|text| repo.blob_id(text.as_bytes())).transpose()?;
        self.push(Edit::Replace { path: path.into(), blob, was });
        self.unsaved.extend(text);
        Ok(())
    }

    /// Stores and returns the tree that results from making the edits on a commit.
    pub fn apply(&self, repo: &Repo, commit: Oid) -> Result<Oid> {
        let base = Snapshot::of_commit(repo, Some(commit))?;
        let mut pack = Pack::new(repo)?;
        let mut entries = BTreeMap::new();
        for (path, content) in self.new_contents(repo, &base)? {
            let mode = base.entry(&path)?.map_or(Mode::File, |entry| entry.mode);
            if !mode.is_file() {
                return Err(Error::new(
                    "a review branch has to edit this path, but it is not a regular file",
                )
                .in_file(path)
                .hint("rename it and commit"));
            }
            if content.is_some() && !base.exists(&path)? {
                base.refuse_other_spelling(&path)?;
            }
            let oid = content.map(|content| pack.blob(&content)).transpose()?;
            entries.insert(path, oid.map(|oid| Entry { oid, mode }));
        }
        let tree = pack.tree(repo.tree_of(Some(commit))?, &entries)?;
        pack.store()?;
        Ok(tree)
    }

    /// Tells whether making the edits on a commit gives exactly `tree`. It writes nothing, so that
    /// a full disk cannot make a branch look edited by hand.
    pub fn result_in(&self, repo: &Repo, commit: Oid, tree: Oid) -> Result<bool> {
        let base = Snapshot::of_commit(repo, Some(commit))?;
        let Ok(new_contents) = self.new_contents(repo, &base) else { return Ok(false) };
        for (path, content) in &new_contents {
            let mode = base.entry(path)?.map_or(Mode::File, |entry| entry.mode);
            let oid = content.as_ref().map(|content| repo.blob_id(content)).transpose()?;
            if repo.entry(Some(tree), path)? != oid.map(|oid| Entry { oid, mode }) {
                return Ok(false);
            }
        }
        let changes = repo.changes(repo.tree_of(Some(commit))?, Some(tree))?;
        Ok(changes.iter().all(|change| new_contents.contains_key(&change.path)))
    }

    /// Returns the diff that the edits would make, without storing anything.
    pub fn preview(&self, repo: &Repo, base: &Snapshot<'_>) -> Result<String> {
        let diff = |(path, after): (String, Option<Vec<u8>>)| {
            Ok(text::diff(&path, base.read(&path)?, after))
        };
        self.new_contents(repo, base)?.into_iter().map(diff).collect()
    }

    /// Works out the new content of each file that the edits name, with `None` for a file that is
    /// removed. The result is empty if the change has been made already.
    fn new_contents(
        &self,
        repo: &Repo,
        base: &Snapshot<'_>,
    ) -> Result<BTreeMap<String, Option<Vec<u8>>>> {
        let mut new_contents = BTreeMap::new();
        let mut consumed =
            self.list.iter().filter(|edit| matches!(edit, Edit::Consume { .. })).peekable();
        if consumed.peek().is_some() && consumed.all(|edit| base.exists(edit.path()) == Ok(false)) {
            return Ok(new_contents);
        }
        let mut changes_anything = false;
        for edit in &self.list {
            if let Edit::Revise { lines: Some(LinePlace { made_with: Some(sign), .. }), .. } = edit
                && base.exists(sign)?
            {
                continue;
            }
            let path = base.resolve(edit.path())?;
            let before = new_contents.remove(&path).map_or_else(|| base.read(&path), Ok)?;
            if edit.is_already_made(before.as_deref()) {
                return Ok(BTreeMap::new());
            }
            let after = self.apply_one(repo, edit, before.clone())?;
            changes_anything |= after != before && !matches!(edit, Edit::Remove { .. });
            new_contents.insert(path, after);
        }
        Ok(if changes_anything { new_contents } else { BTreeMap::new() })
    }

    fn content(&self, repo: &Repo, blob: Oid) -> Result<Vec<u8>> {
        let unsaved = self.unsaved.iter().find(|text| repo.blob_id(text.as_bytes()) == Ok(blob));
        unsaved.map_or_else(|| repo.blob(blob), |text| Ok(text.clone().into()))
    }

    /// Returns a file's content after one edit, or `None` if there is then no file.
    fn apply_one(
        &self,
        repo: &Repo,
        edit: &Edit,
        before: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>> {
        let outdated = |why: String| {
            Error::refusal(why)
                .in_file(edit.path())
                .hint("this proposal is out of date: drop its branch and propose again")
        };
        let content =
            |bytes: Option<Vec<u8>>| bytes.ok_or_else(|| outdated("this file is gone".into()));
        let document = |bytes| Document::parse(edit.path(), content(bytes)?);
        let edit_prose = |bytes, change: &dyn Fn(&Document) -> Result<String>| -> Result<_> {
            let (original, _) = Document::parse_leniently(edit.path(), content(bytes)?)?;
            let edited = carriage_returns::edit(original.text(), |text| {
                change(&Document::parse_prose(edit.path(), text.into())?)
            })?;
            Ok(Some(edited.into_bytes()))
        };
        let edited = match edit {
            Edit::Write { .. } if before.is_some() => return Ok(before),
            Edit::Write { blob, .. } => return self.content(repo, *blob).map(Some),
            Edit::Replace { blob, was, .. } => {
                let now = before.as_ref().map(|content| repo.blob_id(content)).transpose()?;
                if ![was, blob].contains(&&now) {
                    return Err(outdated("this file has changed since this was proposed".into()));
                }
                return blob.map(|blob| self.content(repo, blob)).transpose();
            }
            Edit::Create { text, .. } => return Ok(before.or_else(|| Some(text.clone().into()))),
            Edit::Remove { .. } => return Ok(None),
            Edit::Discard { text, .. } => return Ok(before.filter(|it| it != text.as_bytes())),
            Edit::Consume { blob, .. } => {
                return match before {
                    Some(content) if repo.blob_id(&content)? == *blob => Ok(None),
                    _ => Err(outdated("this file has changed since this was proposed".into())),
                };
            }
            Edit::RemovePassage { sign, section: Some(name), .. } => {
                return edit_prose(before, &|file| {
                    file.without_section_item(name, passage_with(file, sign).as_ref())
                });
            }
            Edit::RemovePassage { sign, .. } => {
                let document = document(before)?;
                match passage_with(&document, sign) {
                    Some(passage) => document.without(&passage)?,
                    None => document,
                }
            }
            Edit::Revise { revision, lines: Some(place), .. } => {
                let has_changed = || {
                    let old = text::code(revision.old.as_ref().unwrap_or(&place.above), 120);
                    outdated(format!("the line {old} has changed since this was proposed"))
                };
                return edit_prose(before, &|file| {
                    place.revise(file.text(), revision).ok_or_else(&has_changed)
                });
            }
            Edit::Revise { revision, .. } => {
                document(before)?.revised(revision).map_err(|error| outdated(error.message))?
            }
            Edit::AddToList { key, value, .. } => {
                let document = document(before)?;
                let mut list = document.fields()?.remove(key).map(to_list).unwrap_or_default();
                if list.contains(value) {
                    document
                } else {
                    list.push(value.clone());
                    document.with_keys(&Fields::from_iter([(key.clone(), list.into())]))?
                }
            }
            Edit::Forbid { .. } if before.is_none() => return Ok(None),
            Edit::Forbid { .. } => return Err(outdated("this file rules the change out".into())),
            Edit::SetKeys { keys, expect, .. } => {
                let document = document(before)?;
                let fields = document.fields()?;
                let now = |key| fields.get(key).unwrap_or(&Value::Null);
                match expect.iter().find(|&(key, seen)| now(key) != seen) {
                    None => document.with_keys(keys)?,
                    Some((key, _)) => {
                        return Err(outdated(format!(
                            "`{key}` has changed to {} since this was proposed",
                            now(key)
                        )));
                    }
                }
            }
            Edit::FillBody { body, .. } => match document(before)? {
                empty if empty.body().trim().is_empty() => empty.with_appended(body)?,
                written => written,
            },
            Edit::AddItem { heading, item, marker, section: Some(name), .. } => {
                return edit_prose(before, &|file| match file.body().contains(marker) {
                    true => Ok(file.text().to_owned()),
                    false => file.with_section_item(name, heading, item),
                });
            }
            Edit::AddItem { heading, item, marker, .. } => match document(before)? {
                has_it if has_it.body().contains(marker) => has_it,
                lacks_it => lacks_it.with_item(heading, item)?,
            },
        };
        Ok(Some(edited.text().into()))
    }
}

/// Finds the passage that has `sign` as a comment, or as its whole text.
fn passage_with(file: &Document, sign: &str) -> Option<Passage> {
    file.passages().into_iter().find(|passage| {
        passage.comments.iter().any(|it| it == sign)
            || text::line(&passage.text, usize::MAX) == sign
    })
}

impl Edit {
    /// Tells whether this edit sets a front matter key that another proposal has already changed to
    /// the same value. The whole change then counts as made, and none of its edits is applied.
    fn is_already_made(&self, content: Option<&[u8]>) -> bool {
        let (Self::SetKeys { path, keys, expect }, Some(content)) = (self, content) else {
            return false;
        };
        let fields = Document::parse(path, content).and_then(|it| it.fields()).unwrap_or_default();
        let is_set = |(key, seen): (&String, &Value)| {
            fields.get(key).is_some_and(|now| now != seen && Some(now) == keys.get(key))
        };
        expect.iter().any(is_set)
    }

    fn path(&self) -> &str {
        match self {
            Self::Write { path, .. }
            | Self::Replace { path, .. }
            | Self::Create { path, .. }
            | Self::SetKeys { path, .. }
            | Self::FillBody { path, .. }
            | Self::AddItem { path, .. }
            | Self::Remove { path, .. }
            | Self::Discard { path, .. }
            | Self::Consume { path, .. }
            | Self::RemovePassage { path, .. }
            | Self::Revise { path, .. }
            | Self::AddToList { path, .. }
            | Self::Forbid { path } => path,
        }
    }
}
