//! Reads the suggestions in `.gepa` and on review branches, and tells whether each is pending,
//! applied or rejected.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;

use super::{on_branch, topic_explanation, wording};
use crate::base::document::Document;
use crate::base::error::by_prefix;
use crate::base::git::Snapshot;
use crate::base::{Error, Result, text};
use crate::knowledge::skill::{self, Suggestion, SuggestionId, SuggestionState};
use crate::store::journal::Journal;
use crate::store::project::Project;
use crate::store::review::{Base, Branch, Key, outcome, teammates};

/// The heading that opens the body of a suggestion's file.
pub(super) const EVIDENCE_HEADING: &str = "# Evidence";

/// A suggestion together with its file and its state.
#[derive(Debug, Serialize)]
pub struct SuggestionFile {
    #[serde(flatten)]
    pub suggestion: Suggestion,
    pub status: SuggestionState,
    pub path: String,
    /// The name of the suggestion's review branch, while it has one.
    pub branch: Option<String>,
    /// When the suggestion's acceptance or rejection was committed to the default branch. Only
    /// `gepa history` sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided: Option<Timestamp>,
    #[serde(skip)]
    pub(super) file: Document,
}

/// The suggestions in `.gepa`. They are read from the default branch as well as from the work tree,
/// so that a decision holds whichever branch is checked out.
pub struct Suggestions<'p> {
    project: &'p Project,
    pub(super) base: Option<Base>,
    journal: Journal<'p>,
    /// The files of the default branch, if there is one, and then those of the work tree.
    snapshots: Vec<Snapshot<'p>>,
    /// Each suggestion's state, and where its file is. The key is the id in the file's name, so that
    /// an unreadable file still counts.
    on_file: BTreeMap<String, (SuggestionState, Source)>,
    /// The names of the review branches that await review, including the teammates'.
    branches: BTreeSet<String>,
}

/// The place that a suggestion's file is read from.
enum Source {
    /// The suggestion's file is in the snapshot of the default branch or the work tree that has
    /// this index.
    Snapshot(usize),
    /// The suggestion has no file in this clone, and this one was read from a branch.
    Branch(Box<Document>),
}

impl<'p> Suggestions<'p> {
    pub fn open(project: &'p Project) -> Result<Self> {
        let base = Base::look_up(&project.repo, &project.config)?;
        let snapshots = base.iter().map(|base| base.files(&project.repo)).chain([project.files()]);
        let snapshots: Vec<_> = snapshots.collect::<Result<_>>()?;
        let mut on_file = BTreeMap::new();
        for state in SuggestionState::ALL {
            for (snapshot, files) in snapshots.iter().enumerate() {
                for path in state.paths(files)? {
                    if let Some((_, id)) = SuggestionState::of(&path) {
                        on_file.insert(id.to_owned(), (state, Source::Snapshot(snapshot)));
                    }
                }
            }
        }
        let journal = Journal::open(&project.repo)?;
        let mut suggestions =
            Self { project, base, journal, snapshots, on_file, branches: BTreeSet::new() };
        suggestions.add_those_on_branches()?;
        Ok(suggestions)
    }

    /// Adds the suggestions that have a review branch and no file, as pending.
    fn add_those_on_branches(&mut self) -> Result<()> {
        let repo = &self.project.repo;
        let Some(base) = &self.base else { return Ok(()) };
        for (id, branch) in teammates::of_suggestions(repo, base)? {
            if let Ok(id) = SuggestionId::try_from(id)
                && !self.on_file.contains_key(id.as_str())
                && let Some(Some(file)) =
                    self.project.or_warn(on_branch::pending_file(repo, base, &branch, &id))
            {
                let place = (SuggestionState::Pending, Source::Branch(file.into()));
                self.on_file.insert(id.to_string(), place);
            }
            self.branches.insert(branch.name);
        }
        Ok(())
    }

    /// Lists the id and the file's text of each suggestion that has only a review branch.
    pub(super) fn only_on_branches(&self) -> impl Iterator<Item = (&str, &str)> {
        self.on_file.iter().filter_map(|(id, (_, source))| match source {
            Source::Branch(file) => Some((id.as_str(), file.text())),
            Source::Snapshot(_) => None,
        })
    }

    /// Counts suggestions that have neither a file nor a branch here as rejected, so that mining
    /// does not make them again: those in `seen`, which has their files' text by id, and those that
    /// were decided on the remote's default branch since the last pull.
    pub(super) fn count_as_rejected(&mut self, mut seen: BTreeMap<String, String>) -> Result<()> {
        let remote = self.base.as_ref().and_then(|base| base.remote);
        let files = Snapshot::of_commit(&self.project.repo, remote)?;
        for state in [SuggestionState::Rejected, SuggestionState::Applied] {
            for path in state.paths(&files)? {
                if let Some((_, id)) = SuggestionState::of(&path).filter(|it| !self.contains(it.1))
                    && let Ok(Some(file)) = Document::read(&files, &path)
                {
                    seen.insert(id.to_owned(), file.text().to_owned());
                }
            }
        }
        for (id, text) in seen {
            let path = format!("{}/{id}.md", SuggestionState::Rejected.folder());
            let source = Source::Branch(Document::parse(&path, text)?.into());
            self.on_file.entry(id).or_insert((SuggestionState::Rejected, source));
        }
        Ok(())
    }

    /// Returns the files that a review branch would start from.
    pub fn reviewed_files(&self) -> &Snapshot<'p> {
        &self.snapshots[0]
    }

    /// Tells whether a suggestion with exactly this id has a file, in any state.
    pub fn contains(&self, id: &str) -> bool {
        self.on_file.contains_key(id)
    }

    /// Tells whether the id of any suggestion that has a file starts with the given text.
    pub fn has_id_starting_with(&self, start: &str) -> bool {
        self.on_file.keys().any(|id| id.starts_with(start))
    }

    /// Lists the readable suggestions with their states.
    pub fn list(&self) -> Vec<(SuggestionState, Suggestion)> {
        let read = self
            .on_file
            .iter()
            .filter_map(|(id, place)| self.project.or_warn(self.read(id, place)));
        read.map(|filed| (filed.status, filed.suggestion)).collect()
    }

    pub fn is_adopted(&self, id: &SuggestionId) -> bool {
        matches!(self.on_file.get(id.as_str()), Some((SuggestionState::Applied, _)))
    }

    /// Tells whether a suggestion is in `.gepa/rejected`, or had its pull request closed unmerged.
    pub fn is_rejected(&self, id: &SuggestionId) -> bool {
        matches!(self.on_file.get(id.as_str()), Some((SuggestionState::Rejected, _)))
            || self.is_declined(id)
    }

    /// Tells whether a suggestion's pull request was closed unmerged.
    pub(super) fn is_declined(&self, id: &SuggestionId) -> bool {
        let is_declined = outcome::is_declined(&self.journal, &Key::apply(id.as_str()));
        self.project.or_warn(is_declined) == Some(true)
    }

    fn load(&self, id: &str, place: &(SuggestionState, Source)) -> Result<SuggestionFile> {
        let branch = self.branches.get(Key::apply(id).branch()).cloned();
        Ok(SuggestionFile { branch, ..self.read(id, place)? })
    }

    fn read(&self, id: &str, place: &(SuggestionState, Source)) -> Result<SuggestionFile> {
        let state = place.0;
        let path = format!("{}/{id}.md", state.folder());
        let file = match &place.1 {
            Source::Snapshot(index) => Document::read(&self.snapshots[*index], &path)?,
            Source::Branch(file) => Some(Document::clone(file)),
        };
        let filed = SuggestionFile::new(
            state,
            file.ok_or_else(|| Error::new("this is not a file").in_file(&path))?,
        )?;
        if filed.suggestion.id.as_str() != id {
            return Err(filed
                .file
                .error_at("id", "the id is not the file's name")
                .hint(format!("write `id: \"{id}\"`")));
        }

        Ok(filed)
    }

    /// Finds a suggestion by its id, or by a unique start of its id.
    pub(super) fn find(&self, id: &str) -> Result<SuggestionFile> {
        let (id, place) =
            by_prefix(&self.on_file, |(id, _)| id, id, "suggestion", "penta gepa pending")?;
        self.load(id, place)
    }

    fn all(&self, wanted: impl Fn(SuggestionState) -> bool) -> Vec<SuggestionFile> {
        let on_file = self.on_file.iter().filter(|(_, (state, _))| wanted(*state));
        on_file.filter_map(|(id, place)| self.project.or_warn(self.load(id, place))).collect()
    }
}

impl SuggestionFile {
    pub(super) fn new(status: SuggestionState, file: Document) -> Result<Self> {
        Ok(Self {
            suggestion: file.data()?,
            status,
            path: file.path().to_owned(),
            branch: None,
            decided: None,
            file,
        })
    }

    /// Finds the suggestion's review branch, here or else on the remote.
    pub(super) fn review_branch(&self, project: &Project) -> Result<Option<Branch>> {
        let Some(base) = Base::look_up(&project.repo, &project.config)? else { return Ok(None) };
        let mut branches = teammates::of_suggestions(&project.repo, &base)?;
        Ok(branches.remove(self.suggestion.id.as_str()))
    }

    /// Returns the suggestion's evidence in words, or else the body of its file.
    pub(super) fn explanation(&self) -> String {
        let written =
            || self.file.body().trim().trim_start_matches(EVIDENCE_HEADING).trim().to_owned();
        explain(&self.suggestion).unwrap_or_else(written)
    }

    /// Refuses a suggestion that would edit anything but a skill or an instruction file. Anyone may
    /// have written its file, and it must not be able to edit other files.
    pub(super) fn refuse_other_targets(
        &self,
        project: &Project,
        base: &Snapshot<'_>,
    ) -> Result<()> {
        let Some((key, path)) = skill::stray_path(&self.suggestion, base, &project.config) else {
            return Ok(());
        };
        let cause =
            format!("the target {} is not a skill or an instruction file", text::code(path, 200));
        let hint = "name AGENTS.md, or a path that matches `skills` in .penta/config.md";
        Err(self.file.error_at(key, cause).hint(hint))
    }

    /// Refuses a suggestion that gets round a safeguard, no matter who wrote its file.
    pub(super) fn refuse_bypass(&self) -> Result<()> {
        let Some(bypass) = self.suggestion.bypass() else { return Ok(()) };
        let id = &self.suggestion.id;
        let message =
            format!("{id} cannot be applied, because it gets round a safeguard: {bypass}");
        Err(Error::refusal(message).in_file(&self.path).hint(
            "delete this file or reword it; if you do want the rule, write it into the skill yourself",
        ))
    }
}

/// Puts a suggestion's evidence into words, if it is for a mined lesson or for a topic.
pub(super) fn explain(suggestion: &Suggestion) -> Option<String> {
    let of_lesson = suggestion.evidence.as_ref().map(|evidence| {
        let explained = wording::explain(evidence);
        match topic_explanation::trigger(suggestion) {
            Some(trigger) => format!("{}\n\n{trigger}\n", explained.trim_end()),
            None => explained,
        }
    });
    of_lesson.or_else(|| topic_explanation::explain(suggestion))
}

/// Lists the suggestions that await a decision, best first. A suggestion that gets round a
/// safeguard gives a warning instead, so that a script which applies the whole list never meets it.
pub fn pending(project: &Project) -> Result<Vec<SuggestionFile>> {
    let suggestions = Suggestions::open(project)?;
    let mut pending = suggestions.all(|state| state == SuggestionState::Pending);
    pending.retain(|SuggestionFile { suggestion, .. }| {
        !suggestions.is_declined(&suggestion.id)
            && suggestion.retires.as_ref().is_none_or(|old| suggestions.is_adopted(old))
    });
    pending.retain(|filed| project.or_warn(filed.refuse_bypass()).is_some());
    pending.sort_by(|a, b| b.suggestion.score().total_cmp(&a.suggestion.score()));
    Ok(pending)
}

/// Lists the applied and rejected suggestions, latest first.
pub fn history(project: &Project) -> Result<Vec<SuggestionFile>> {
    let suggestions = Suggestions::open(project)?;
    let mut history = suggestions.all(|state| state != SuggestionState::Pending);
    if let Some(base) = &suggestions.base {
        for filed in &mut history {
            filed.decided = project.repo.last_change(base.tip, &filed.path)?;
        }
    }
    history.sort_by_key(|filed| std::cmp::Reverse(filed.decided.unwrap_or(Timestamp::MAX)));
    Ok(history)
}
