//! Reads one review branch: what its commit records, and what landing it would take.

use serde::Serialize;

use super::base::full_name;
use super::key::CHANGE_TRAILER;
use super::{Base, Edits, Key, old_titles};
use crate::base::error::by_prefix;
use crate::base::git::{Commit, Merge, Oid, Remote, Repo, Snapshot};
use crate::base::{Context, Error, Result, text};

const BASE_TRAILER: &str = "Penta-Base: ";
const OPERATION_TRAILER: &str = "Penta-Operation: ";

/// A review branch at one commit. It may be local, or fetched from a remote.
pub struct Branch {
    /// The branch's name without `refs/heads/`, such as `penta/stage/sql-helper`.
    pub name: String,
    pub tip: Commit,
    /// The remote that the branch was fetched from, or `None` for a local branch.
    pub remote: Option<String>,
}

/// The tree that the default branch would have once a review branch is accepted.
pub struct Landing {
    pub tree: Oid,
    /// The edits that were replayed to make the tree, or `None` if git merged the branch.
    pub edits: Option<Edits>,
}

/// A review branch as `penta review list` shows it.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub branch: String,
    #[serde(skip)]
    pub key: Key,
    pub title: String,
    pub state: State,
    /// The remote that has the branch, if it is a teammate's and this clone has only fetched it.
    pub remote: Option<String>,
    /// Why the branch cannot land, if it is in conflict or blocked.
    pub problem: Option<String>,
    pub commit: Oid,
    pub author: String,
    pub created: jiff::Timestamp,
}

/// Whether a review branch can land on the default branch as that is now.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// The branch can land as it is.
    Ready,
    /// The default branch has moved since the proposal. Accepting replays the change.
    Behind,
    /// A person has changed the review branch. Accepting merges it.
    Edited,
    /// The change can be neither replayed nor merged, or the evidence for it no longer holds.
    Conflict,
    /// The branch could land, but for unfinished work where the default branch is checked out. Only
    /// [`list`](super::list) and [`show`](super::show) look for that.
    Blocked,
    /// The branch could land, but the default branch takes only pull requests.
    Protected,
    /// The default branch already has the change.
    Landed,
}

/// Builds a commit message whose trailers record the proposal's key, the commit that the edits were
/// made on, and the edits.
pub fn message(description: &str, key: &Key, edits: &Edits, base: Oid) -> Result<String> {
    let change = key.trailer()?.map(|line| line + "\n").unwrap_or_default();
    let operation = serde_json::to_string(edits).could_not("record the change")?;
    Ok(format!(
        "{}\n\n{change}{BASE_TRAILER}{base}\n{OPERATION_TRAILER}{operation}\n",
        description.trim_end()
    ))
}

/// Builds the commit message for a task's result. An agent's work has no edits to replay, so such a
/// commit is merged.
pub fn work_message(description: &str, base: Oid) -> String {
    format!("{}\n\n{BASE_TRAILER}{base}\n", description.trim_end())
}

/// Returns a commit's message without penta's trailers.
fn without_trailers(commit: &Commit) -> String {
    let trailers = [CHANGE_TRAILER, BASE_TRAILER, OPERATION_TRAILER];
    let is_trailer = |line: &str| trailers.iter().any(|name| line.starts_with(name));
    let lines: Vec<_> = commit.message.lines().filter(|line| !is_trailer(line)).collect();
    lines.join("\n").trim_end().to_owned()
}

fn trailer<'a>(commit: &'a Commit, name: &str) -> Option<&'a str> {
    commit.message.lines().rev().find_map(|line| line.strip_prefix(name))
}

impl Branch {
    /// Lists the local review branches.
    pub fn all(repo: &Repo) -> Result<Vec<Self>> {
        Self::below(repo, "refs/heads/", None)
    }

    /// Lists a remote's review branches, as last fetched.
    pub fn fetched(repo: &Repo, remote: &Remote) -> Result<Vec<Self>> {
        Self::below(repo, &format!("refs/remotes/{}/", remote.name), Some(&remote.name))
    }

    /// Finds the review branches that the user named, or lists all of them if none was named.
    pub fn chosen(repo: &Repo, typed: &[String]) -> Result<Vec<Self>> {
        if typed.is_empty() {
            Self::all(repo)
        } else {
            typed.iter().map(|name| Self::find(repo, name)).collect()
        }
    }

    fn below(repo: &Repo, prefix: &str, remote: Option<&str>) -> Result<Vec<Self>> {
        let load = |(name, tip): (String, Oid)| {
            let name = name.trim_start_matches(prefix).to_owned();
            Ok(Self { name, tip: repo.commit(tip)?, remote: remote.map(str::to_owned) })
        };
        repo.refs(&[&format!("{prefix}penta/")])?.into_iter().map(load).collect()
    }

    pub fn full_name(&self) -> String {
        full_name(&self.name)
    }

    /// Finds the local branch that has exactly the given name.
    pub fn named(repo: &Repo, name: &str) -> Result<Option<Self>> {
        let Some(tip) = repo.resolve(&full_name(name))? else { return Ok(None) };
        Ok(Some(Self { name: name.to_owned(), tip: repo.commit(tip)?, remote: None }))
    }

    /// Returns a branch as it was at the given commit, or `None` if this clone lacks that commit.
    pub fn at(repo: &Repo, name: &str, tip: Oid) -> Result<Option<Self>> {
        if !repo.has_commit(tip) {
            return Ok(None);
        }
        Ok(Some(Self { name: name.to_owned(), tip: repo.commit(tip)?, remote: None }))
    }

    /// Refuses a new branch whose name differs from another's only in letter case or Unicode form.
    /// Git keeps a branch in a file, so on macOS and Windows one would replace the other.
    pub fn refuse_other_spelling(repo: &Repo, name: &str) -> Result<()> {
        let refs = repo.refs(&["refs/heads/penta/"])?;
        let names: Vec<_> =
            refs.iter().map(|(it, _)| it.trim_start_matches("refs/heads/")).collect();
        let folded = Snapshot::folded(name);
        match names.iter().find(|other| Snapshot::folded(other) == folded) {
            Some(other) if !names.contains(&name) => Err(Error::refusal(format!(
                "{other} exists, and differs from {name} only in letter case or Unicode form"
            ))
            .hint("macOS and Windows cannot keep both; accept or drop that branch first")),
            _ => Ok(()),
        }
    }

    /// Finds the local review branch that the user means. See [`Self::pick`].
    pub fn find(repo: &Repo, typed: &str) -> Result<Self> {
        Self::pick(Self::all(repo)?, typed).map_err(|error| {
            let fetched = || repo.refs(&[&format!("refs/remotes/**/{typed}*")]);
            if error.message.starts_with("no ") && fetched().is_ok_and(|it| !it.is_empty()) {
                return error
                    .hint("a remote has it; `penta review refresh` makes a local branch of it");
            }
            error
        })
    }

    /// Picks the review branch that the user means by `penta/gepa/1f3a`, `gepa/1f3a` or `1f3a`, or
    /// by a unique start of such a name.
    pub(super) fn pick(branches: Vec<Self>, typed: &str) -> Result<Self> {
        let typed = typed.trim_start_matches("refs/heads/");
        let (skipped, wanted) = match typed.split_once('/') {
            Some(("penta", _)) => (0, typed.to_owned()),
            Some(_) => (1, typed.to_owned()),
            None if typed.contains('%') => (2, typed.to_owned()),
            None => (2, text::escape(typed)),
        };
        by_prefix(
            branches,
            |branch| branch.name.splitn(skipped + 1, '/').last().unwrap_or_default(),
            &wanted,
            "review branch",
            "penta review list",
        )
    }

    /// Returns the edits that penta recorded on the branch, even if a person has changed it since.
    pub(super) fn recorded_edits(&self, repo: &Repo, base: &Base) -> Result<Option<Edits>> {
        let commit = self.proposal_commit(repo, base)?;
        Ok(trailer(&commit, OPERATION_TRAILER).and_then(|json| serde_json::from_str(json).ok()))
    }

    /// Returns the edits that the branch's commit records, if the branch is still exactly what they
    /// produce. It returns `None` for a task's result, and for a branch that a person has edited,
    /// since replaying would lose their work.
    pub fn edits(&self, repo: &Repo, base: &Base) -> Result<Option<Edits>> {
        let recorded = trailer(&self.tip, OPERATION_TRAILER)
            .and_then(|json| serde_json::from_str::<Edits>(json).ok());
        let (Some(edits), &[parent]) = (recorded, &self.tip.parents[..]) else { return Ok(None) };
        let is_only_commit = trailer(&self.tip, BASE_TRAILER) == Some(&parent.to_string())
            || repo.is_ancestor(parent, base.tip)?;
        Ok((is_only_commit && edits.result_in(repo, parent, self.tip.tree)?).then_some(edits))
    }

    /// Tells whether the branch holds an agent's work on a task, with no person's commit on top.
    pub fn is_task_result(&self) -> bool {
        trailer(&self.tip, BASE_TRAILER).is_some()
            && trailer(&self.tip, OPERATION_TRAILER).is_none()
    }

    /// Tells whether the branch holds changes that a person made, which penta must not overwrite.
    pub fn is_edited_by_hand(&self, repo: &Repo, base: &Base) -> Result<bool> {
        Ok(!self.is_task_result() && self.edits(repo, base)?.is_none())
    }

    /// Tells whether the branch records edits that only a newer penta can read. Merging such a
    /// branch would skip the conditions that its edits place on the default branch.
    fn has_newer_format(&self) -> bool {
        let operation = trailer(&self.tip, OPERATION_TRAILER);
        operation
            .is_some_and(|json| serde_json::from_str::<Edits>(json).is_err_and(|it| it.is_data()))
    }

    /// Works out the tree that accepting the branch would give, by replaying its edits or else by
    /// merging. A conflict is an error.
    pub fn landing(&self, repo: &Repo, base: &Base) -> Result<Landing> {
        if repo.is_ancestor(self.tip.id, base.tip)? {
            return Ok(Landing { tree: repo.commit(base.tip)?.tree, edits: None });
        }
        if let Some(edits) = self.edits(repo, base)? {
            return Ok(Landing { tree: edits.apply(repo, base.tip)?, edits: Some(edits) });
        }
        if self.has_newer_format() {
            let message = format!("{} holds an operation in a newer format", self.name);
            return Err(Error::new(message).hint("upgrade penta"));
        }
        match repo.merge(base.tip, self.tip.id)? {
            Merge::Clean(tree) => Ok(Landing { tree, edits: None }),
            Merge::Conflicts(paths) => {
                let name = &self.name;
                let base = &base.name;
                let edited = if self.is_task_result() { "" } else { " was edited by hand and" };
                let message =
                    format!("{name}{edited} conflicts with {base} in {}", paths.join(", "));
                Err(Error::refusal(message)
                    .hint(format!("switch to {name}, merge {base} into it, then accept it again")))
            }
        }
    }

    /// Finds the commit that penta made on the branch, even if a person has added others. For a
    /// branch with no such commit, it returns the tip.
    fn proposal_commit(&self, repo: &Repo, base: &Base) -> Result<Commit> {
        let is_by_penta = |commit: &Commit| trailer(commit, BASE_TRAILER).is_some();
        if is_by_penta(&self.tip) {
            return Ok(self.tip.clone());
        }
        let commits = repo.commits_since(base.tip, self.tip.id)?;
        Ok(commits.into_iter().find(is_by_penta).unwrap_or_else(|| self.tip.clone()))
    }

    /// Reads the key of the proposal that the branch holds.
    pub fn key(&self, repo: &Repo, base: &Base) -> Result<Key> {
        let message = self.proposal_commit(repo, base)?.message;
        let title = message.lines().next().unwrap_or_default();
        let recorded = Key::from_trailer(&self.name, &message);
        Ok(recorded.unwrap_or_else(|| old_titles::key(&self.name, title)))
    }

    /// Returns the message of the commit that penta made on the branch, without its trailers.
    pub fn description(&self, repo: &Repo, base: &Base) -> Result<String> {
        Ok(without_trailers(&self.proposal_commit(repo, base)?))
    }

    /// Returns the first line of the branch's description. It is for display: compare keys to tell
    /// proposals apart.
    pub fn title(&self, repo: &Repo, base: &Base) -> Result<String> {
        Ok(self.description(repo, base)?.lines().next().unwrap_or_default().to_owned())
    }

    /// Commits a review branch's change on top of the default branch, without moving any ref. The
    /// commit repeats the recorded edits if they were replayed, and is otherwise a merge.
    pub fn replay(&self, repo: &Repo, base: &Base, landing: &Landing) -> Result<Oid> {
        match &landing.edits {
            Some(edits) => {
                let key = self.key(repo, base)?;
                let message = message(&self.description(repo, base)?, &key, edits, base.tip)?;
                repo.commit_as_user(landing.tree, &[base.tip], &message, Some(&self.tip))
            }
            None => {
                let message = format!("Merge {}\n\n{}\n", self.name, self.title(repo, base)?);
                repo.commit_as_user(landing.tree, &[base.tip, self.tip.id], &message, None)
            }
        }
    }

    /// Tells whether the default branch, here or as last fetched, has this branch's change. A
    /// squashed merge counts.
    pub fn has_landed(&self, repo: &Repo, base: &Base) -> Result<bool> {
        let fetched = base.remote.filter(|&tip| tip != base.tip);
        for tip in [base.tip].into_iter().chain(fetched) {
            if self.summary(repo, &Base { tip, ..base.clone() })?.state == State::Landed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn summary(&self, repo: &Repo, base: &Base) -> Result<Summary> {
        self.summary_of(repo, base, &self.landing(repo, base))
    }

    /// Summarises the branch, given the result of [`Self::landing`].
    pub(super) fn summary_of(
        &self,
        repo: &Repo,
        base: &Base,
        landing: &Result<Landing>,
    ) -> Result<Summary> {
        let state = match landing {
            Err(_) => State::Conflict,
            Ok(landing) if landing.tree == repo.commit(base.tip)?.tree => State::Landed,
            Ok(_) if self.is_task_result() => State::Ready,
            Ok(Landing { edits: None, .. }) => State::Edited,
            Ok(_) if self.tip.parents == [base.tip] => State::Ready,
            Ok(_) => State::Behind,
        };
        Ok(Summary {
            branch: self.name.clone(),
            key: self.key(repo, base)?,
            title: self.title(repo, base)?,
            state,
            remote: self.remote.clone(),
            problem: landing.as_ref().err().map(Error::to_string),
            commit: self.tip.id,
            author: self.tip.author.clone(),
            created: self.tip.time,
        })
    }
}
