//! The suggestions on file, and deciding on them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::wording;
use crate::document::{Document, to_fields};
use crate::git::Snapshot;
use crate::kit::error::by_prefix;
use crate::kit::{Error, Result, files, text};
use crate::project::Project;
use crate::review::{self, Base, Branch, Edit, Edits, Proposal, Proposed};
use crate::skill::{self, Rejection, Shelf, Suggestion, SuggestionId};

#[derive(Debug, Serialize)]
pub struct Filed {
    #[serde(flatten)]
    pub suggestion: Suggestion,
    pub status: Shelf,
    pub path: String,
    /// Its review branch, while it has one.
    pub branch: Option<String>,
    /// In the history: when the decision was committed to the default branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided: Option<Timestamp>,
    #[serde(skip)]
    file: Document,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub filed: Filed,
    /// The evidence, in words.
    pub explanation: String,
    /// What applying it would do to the skill.
    pub diff: String,
}

#[derive(Debug, Serialize)]
pub struct Applied {
    pub id: SuggestionId,
    pub target: String,
    #[serde(flatten)]
    pub proposed: Proposed,
}

/// Looks at the default branch as well as the work tree, so that a decision holds whichever
/// branch is checked out.
pub struct Desk<'p> {
    project: &'p Project,
    base: Option<Base>,
    /// The default branch, if there is one, and then the work tree.
    snapshots: Vec<Snapshot<'p>>,
    /// By the id in the file's name, so that a file that cannot be read still counts as there.
    shelved: BTreeMap<String, (Shelf, usize)>,
}

impl<'p> Desk<'p> {
    pub fn open(project: &'p Project) -> Result<Self> {
        let base = Base::look_up(&project.repo, &project.config)?;
        let snapshots = base.iter().map(|base| base.files(&project.repo)).chain([project.files()]);
        let snapshots: Vec<_> = snapshots.collect::<Result<_>>()?;
        let mut shelved = BTreeMap::new();
        for shelf in Shelf::ALL {
            for (at, files) in snapshots.iter().enumerate() {
                let paths = shelf.paths(files)?;
                shelved.extend(
                    paths
                        .iter()
                        .filter_map(|path| Shelf::of(path))
                        .map(|(_, id)| (id.to_owned(), (shelf, at))),
                );
            }
        }
        Ok(Self { project, base, snapshots, shelved })
    }

    /// The files that a review branch would start from.
    pub fn reviewed_files(&self) -> &Snapshot<'p> {
        &self.snapshots[0]
    }

    pub fn knows(&self, suggestion: &Suggestion) -> bool {
        let is_said = |skill: Document| {
            skill.body().contains(&suggestion.rule)
                || skill.body().contains(&skill::marker(&suggestion.id))
        };
        self.shelved.contains_key(suggestion.id.as_str())
            || Document::read(self.reviewed_files(), &suggestion.target)
                .ok()
                .flatten()
                .is_some_and(is_said)
    }

    fn load(&self, id: &str, &(shelf, at): &(Shelf, usize)) -> Result<Filed> {
        let path = format!("{}/{id}.md", shelf.folder());
        let file = Document::read(&self.snapshots[at], &path)?;
        let mut filed = Filed::new(
            shelf,
            file.ok_or_else(|| Error::new("this is not a file").in_file(&path))?,
        )?;
        if filed.suggestion.id.as_str() != id {
            return Err(filed
                .file
                .error_at("id", "the id is not the file's name")
                .hint(format!("write `id: \"{id}\"`")));
        }
        filed.branch = filed.review_branch(self.project)?.map(|branch| branch.name);
        Ok(filed)
    }

    fn find(&self, id: &str) -> Result<Filed> {
        let (id, place) =
            by_prefix(&self.shelved, |(id, _)| id, id, "suggestion", "penta gepa pending")?;
        self.load(id, place)
    }

    fn all(&self, wanted: impl Fn(Shelf) -> bool) -> Vec<Filed> {
        let shelved = self.shelved.iter().filter(|(_, (shelf, _))| wanted(*shelf));
        shelved.filter_map(|(id, place)| self.project.or_warn(self.load(id, place))).collect()
    }
}

impl Filed {
    pub(super) fn new(status: Shelf, file: Document) -> Result<Self> {
        Ok(Self {
            suggestion: file.data()?,
            status,
            path: file.path().to_owned(),
            branch: None,
            decided: None,
            file,
        })
    }

    fn review_branch(&self, project: &Project) -> Result<Option<Branch>> {
        Branch::named(&project.repo, &format!("penta/gepa/{}", self.suggestion.id))
    }

    fn explanation(&self) -> String {
        self.suggestion
            .evidence
            .as_ref()
            .map_or_else(|| self.file.body().trim().to_owned(), wording::explain)
    }

    /// The edits to the skill. The file may have been written by anyone, so its target and its
    /// rule are checked here.
    fn skill_edits(&self, project: &Project, base: &Snapshot<'_>) -> Result<Edits> {
        let Suggestion { target, rule, .. } = &self.suggestion;
        let is_skill = |path: &String| {
            project.config.skills.matches(path) && !path.split('/').any(|part| part == "..")
        };
        let in_skill_folder = |folder: &&str| {
            let inside = base
                .resolve(folder)
                .ok()
                .and_then(|real| target.strip_prefix(&real).map(str::to_owned));
            inside.is_some_and(|rest| is_skill(&format!("{folder}{rest}")))
        };
        if !is_skill(target) && !project.config.skills.folders().iter().any(in_skill_folder) {
            let error = self.file.error_at(
                "target",
                format!("the target {} is not a skill", text::code(target, 200)),
            );
            return Err(error.hint("name a path that matches `skills` in .penta/config.md"));
        }
        if rule.trim().is_empty() {
            return Err(self
                .file
                .error_at("rule", "the rule is empty")
                .hint("write the text for the skill, or reject it"));
        }
        let mut edits = Edits::default();
        skill::adopt(&self.suggestion)?.into_iter().for_each(|edit| edits.push(edit));
        Ok(edits)
    }
}

/// The suggestions that await a decision, best first.
pub fn pending(project: &Project) -> Result<Vec<Filed>> {
    let mut pending = Desk::open(project)?.all(|shelf| shelf == Shelf::Pending);
    pending.sort_by(|a, b| b.suggestion.score().total_cmp(&a.suggestion.score()));
    Ok(pending)
}

/// The applied and rejected suggestions, latest first.
pub fn history(project: &Project) -> Result<Vec<Filed>> {
    let desk = Desk::open(project)?;
    let mut history = desk.all(|shelf| shelf != Shelf::Pending);
    for (filed, base) in history.iter_mut().zip(desk.base.iter().cycle()) {
        filed.decided = project.repo.last_change(base.tip, &filed.path)?;
    }
    history.sort_by_key(|filed| std::cmp::Reverse(filed.decided.unwrap_or(Timestamp::MAX)));
    Ok(history)
}

pub fn show(project: &Project, id: &str) -> Result<Shown> {
    let desk = Desk::open(project)?;
    let filed = desk.find(id)?;
    let diff = match filed.status {
        Shelf::Applied => String::new(),
        _ => filed
            .skill_edits(project, desk.reviewed_files())?
            .preview(&project.repo, desk.reviewed_files())?,
    };
    Ok(Shown { explanation: filed.explanation(), filed, diff })
}

/// Makes the review branch that edits the skill and records the suggestion as applied.
pub fn apply(project: &Project, id: &str) -> Result<Applied> {
    let (repo, base) = (&project.repo, Base::find(project)?);
    let desk = Desk::open(project)?;
    let filed = desk.find(id)?;
    let Suggestion { id, target, rule, .. } = &filed.suggestion;
    match filed.status {
        Shelf::Pending => {}
        Shelf::Applied => {
            return Err(Error::refusal(format!("{id} is already applied"))
                .hint(format!("its rule is in {target}")));
        }
        Shelf::Rejected => {
            return Err(Error::refusal(format!("{id} was rejected")).hint(format!(
                "to reconsider it, move {} to {} and commit",
                filed.path,
                Shelf::Pending.folder()
            )));
        }
    }
    let mut edits = filed.skill_edits(project, desk.reviewed_files())?;
    if !desk.reviewed_files().exists(target)? && project.files()?.exists(target)? {
        return Err(Error::new(format!(
            "this skill is not on {}, so a review branch cannot edit it",
            base.name
        ))
        .in_file(target)
        .hint(format!("commit it to {} first", base.name)));
    }
    edits.push(Edit::Forbid { path: Shelf::Rejected.path(id) });
    edits.push(Edit::Remove {
        path: filed.path.clone(),
        blob: repo.blob_id(filed.file.text().as_bytes())?,
    });
    edits.write(repo, Shelf::Applied.path(id), filed.file.text().to_owned())?;

    let about = filed.suggestion.evidence.as_ref().map_or(id.as_str(), |evidence| &evidence.error);
    let message = format!(
        "Teach {} about {}\n\nAdds this rule to {}:\n\n> {}\n\n{}",
        skill::name_of(target),
        text::code(about, 56),
        text::code(target, 200),
        text::line(rule, usize::MAX),
        text::visible(&filed.explanation()),
    );
    let proposed =
        review::propose(project, &base, &Proposal { name: format!("gepa/{id}"), message, edits })?;
    Ok(Applied { id: id.clone(), target: target.clone(), proposed })
}

/// Moves a suggestion to `.gepa/rejected` in the work tree, and drops its review branch.
pub fn reject(project: &Project, id: &str, reason: Option<&str>) -> Result<Filed> {
    let filed = Desk::open(project)?.find(id)?;
    let Suggestion { id, target, .. } = &filed.suggestion;
    match filed.status {
        Shelf::Pending => {}
        Shelf::Rejected => return Ok(filed),
        Shelf::Applied => {
            return Err(Error::refusal(format!("{id} is already applied")).hint(format!(
                "to take it back, remove its rule from {target} and move its file to {}",
                Shelf::Rejected.folder()
            )));
        }
    }
    if let Some(branch) = filed.review_branch(project)? {
        review::drop(project, &branch)?;
    }
    let reason = reason.map(|reason| project.redactor().text(reason).to_string());
    let rejected = Rejection { by: project.repo.user_name(), reason };
    let (path, file) = (
        Shelf::Rejected.path(id),
        filed.file.with_keys(&to_fields(&json!({"rejected": rejected}))?)?,
    );
    project.repo.write_file(&path, file.text())?;
    files::remove(&project.repo.file(&filed.path)?)?;
    Filed::new(Shelf::Rejected, Document::parse(&path, file.text())?)
}
