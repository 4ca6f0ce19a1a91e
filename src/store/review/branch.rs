//! One review branch: what it records, and what landing it would take.

use serde::Serialize;

use super::{Base, Edits};
use crate::base::error::by_prefix;
use crate::base::git::{Commit, Merge, Oid, Remote, Repo, Snapshot};
use crate::base::{Context, Error, Result};

const BASE_TRAILER: &str = "Penta-Base: ";
const OPERATION_TRAILER: &str = "Penta-Operation: ";

pub struct Branch {
    /// Such as `penta/stage/sql-helper`.
    pub name: String,
    pub tip: Commit,
}

/// The tree that the base would have with the branch accepted.
pub struct Landing {
    pub tree: Oid,
    /// The edits that were replayed; `None` if it took a merge.
    pub edits: Option<Edits>,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub branch: String,
    pub title: String,
    pub state: State,
    /// Why it cannot land.
    pub problem: Option<String>,
    pub commit: Oid,
    pub author: String,
    pub created: jiff::Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Ready,
    /// The base has moved. Accepting replays the change.
    Behind,
    /// A person has changed it. Accepting merges it.
    Edited,
    Conflict,
    /// The base already has the change.
    Landed,
}

pub fn full_name(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// A commit message that records the edits and the commit they were made on.
pub fn message(description: &str, edits: &Edits, base: Oid) -> Result<String> {
    let operation = serde_json::to_string(edits).could_not("record the change")?;
    Ok(format!(
        "{}\n\n{BASE_TRAILER}{base}\n{OPERATION_TRAILER}{operation}\n",
        description.trim_end()
    ))
}

/// A commit message for an agent's work, which is no operation to replay, and is merged.
pub fn work_message(description: &str, base: Oid) -> String {
    format!("{}\n\n{BASE_TRAILER}{base}\n", description.trim_end())
}

/// A commit's message without penta's trailers.
pub fn description(commit: &Commit) -> String {
    let is_ours =
        |line: &str| line.starts_with(BASE_TRAILER) || line.starts_with(OPERATION_TRAILER);
    commit
        .message
        .lines()
        .filter(|line| !is_ours(line))
        .collect::<Vec<_>>()
        .join("\n")
        .trim_end()
        .to_owned()
}

fn trailer<'a>(commit: &'a Commit, name: &str) -> Option<&'a str> {
    commit.message.lines().rev().find_map(|line| line.strip_prefix(name))
}

impl Branch {
    pub fn all(repo: &Repo) -> Result<Vec<Self>> {
        Self::below(repo, "refs/heads/")
    }

    /// The remote's review branches, as last fetched.
    pub fn fetched(repo: &Repo, remote: &Remote) -> Result<Vec<Self>> {
        Self::below(repo, &format!("refs/remotes/{}/", remote.name))
    }

    /// The branches that were typed, or all if none was.
    pub fn chosen(repo: &Repo, typed: &[String]) -> Result<Vec<Self>> {
        if typed.is_empty() {
            Self::all(repo)
        } else {
            typed.iter().map(|name| Self::find(repo, name)).collect()
        }
    }

    fn below(repo: &Repo, prefix: &str) -> Result<Vec<Self>> {
        let load = |(name, tip): (String, Oid)| {
            Ok(Self { name: name.trim_start_matches(prefix).to_owned(), tip: repo.commit(tip)? })
        };
        repo.refs(&[&format!("{prefix}penta/")])?.into_iter().map(load).collect()
    }

    pub fn full_name(&self) -> String {
        full_name(&self.name)
    }

    pub fn named(repo: &Repo, name: &str) -> Result<Option<Self>> {
        let tip = repo.resolve(&full_name(name))?;
        tip.map(|tip| Ok(Self { name: name.to_owned(), tip: repo.commit(tip)? })).transpose()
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

    /// The branch meant by `penta/gepa/1f3a`, `gepa/1f3a` or `1f3a`, or by a unique start of one.
    pub fn find(repo: &Repo, typed: &str) -> Result<Self> {
        let typed = typed.trim_start_matches("refs/heads/");
        let (skipped, wanted) = match typed.split_once('/') {
            Some(("penta", _)) => (0, typed.to_owned()),
            Some(_) => (1, typed.to_owned()),
            None if typed.contains('%') => (2, typed.to_owned()),
            None => (2, crate::base::text::escape(typed)),
        };
        let branches = Self::all(repo)?;
        by_prefix(
            branches,
            |branch| branch.name.splitn(skipped + 1, '/').last().unwrap_or_default(),
            &wanted,
            "review branch",
            "penta review list",
        )
        .map_err(|error| {
            match repo.refs(&[&format!("refs/remotes/**/{}*", wanted.trim_start_matches("penta/"))])
            {
                Ok(fetched) if !fetched.is_empty() && error.message.starts_with("no ") => {
                    error.hint("a remote has it; `penta review refresh` takes it up")
                }
                _ => error,
            }
        })
    }

    /// The recorded edits, if the branch is still exactly what they produce. `None` means that a
    /// person has edited it, and that replaying would lose their work.
    pub fn edits(&self, repo: &Repo, base: &Base) -> Result<Option<Edits>> {
        let recorded = trailer(&self.tip, OPERATION_TRAILER)
            .and_then(|json| serde_json::from_str::<Edits>(json).ok());
        let (Some(edits), &[parent]) = (recorded, &self.tip.parents[..]) else { return Ok(None) };
        let nothing_beneath = trailer(&self.tip, BASE_TRAILER) == Some(&parent.to_string())
            || repo.is_ancestor(parent, base.tip)?;
        Ok((nothing_beneath && edits.result_in(repo, parent, self.tip.tree)?).then_some(edits))
    }

    /// Whether it is an agent's work, with no commit of a person's on top.
    pub fn is_agents_work(&self) -> bool {
        trailer(&self.tip, BASE_TRAILER).is_some()
            && trailer(&self.tip, OPERATION_TRAILER).is_none()
    }

    pub fn is_by_hand(&self, repo: &Repo, base: &Base) -> Result<bool> {
        Ok(!self.is_agents_work() && self.edits(repo, base)?.is_none())
    }

    /// Merging such a branch would pass over whatever its operation demands of the base.
    fn is_from_a_later_version(&self) -> bool {
        let operation = trailer(&self.tip, OPERATION_TRAILER);
        operation
            .is_some_and(|json| serde_json::from_str::<Edits>(json).is_err_and(|it| it.is_data()))
    }

    pub fn landing(&self, repo: &Repo, base: &Base) -> Result<Landing> {
        if repo.is_ancestor(self.tip.id, base.tip)? {
            return Ok(Landing { tree: repo.commit(base.tip)?.tree, edits: None });
        }
        if let Some(edits) = self.edits(repo, base)? {
            return Ok(Landing { tree: edits.apply(repo, base.tip)?, edits: Some(edits) });
        }
        if self.is_from_a_later_version() {
            let message = format!("{} holds an operation in a newer format", self.name);
            return Err(Error::new(message).hint("upgrade penta"));
        }
        match repo.merge(base.tip, self.tip.id)? {
            Merge::Clean(tree) => Ok(Landing { tree, edits: None }),
            Merge::Conflicts(paths) => {
                let (name, base) = (&self.name, &base.name);
                let edited = if self.is_agents_work() { "" } else { " was edited by hand and" };
                let message =
                    format!("{name}{edited} conflicts with {base} in {}", paths.join(", "));
                Err(Error::refusal(message)
                    .hint(format!("switch to {name}, merge {base} into it, then accept it again")))
            }
        }
    }

    /// The text of the commit that penta made, even if a person has added others.
    pub fn description(&self, repo: &Repo, base: &Base) -> Result<String> {
        let is_ours = |commit: &Commit| trailer(commit, BASE_TRAILER).is_some();
        let ours = if is_ours(&self.tip) {
            None
        } else {
            repo.commits_since(base.tip, self.tip.id)?.into_iter().find(is_ours)
        };
        Ok(description(ours.as_ref().unwrap_or(&self.tip)))
    }

    pub fn title(&self, repo: &Repo, base: &Base) -> Result<String> {
        Ok(self.description(repo, base)?.lines().next().unwrap_or_default().to_owned())
    }

    /// Commits a landing: as the same change again on the base, or as a merge if it was edited.
    pub fn replay(&self, repo: &Repo, base: &Base, landing: &Landing) -> Result<Oid> {
        match &landing.edits {
            Some(edits) => {
                let message = message(&self.description(repo, base)?, edits, base.tip)?;
                repo.commit_as_user(landing.tree, &[base.tip], &message, Some(&self.tip))
            }
            None => {
                let message = format!("Merge {}\n\n{}\n", self.name, self.title(repo, base)?);
                repo.commit_as_user(landing.tree, &[base.tip, self.tip.id], &message, None)
            }
        }
    }

    pub fn summary(&self, repo: &Repo, base: &Base) -> Result<Summary> {
        let landing = self.landing(repo, base);
        let state = match &landing {
            Err(_) => State::Conflict,
            Ok(landing) if landing.tree == repo.commit(base.tip)?.tree => State::Landed,
            Ok(_) if self.is_agents_work() => State::Ready,
            Ok(Landing { edits: None, .. }) => State::Edited,
            Ok(_) if self.tip.parents == [base.tip] => State::Ready,
            Ok(_) => State::Behind,
        };
        Ok(Summary {
            branch: self.name.clone(),
            title: self.title(repo, base)?,
            state,
            problem: landing.err().map(|error| error.to_string()),
            commit: self.tip.id,
            author: self.tip.author.clone(),
            created: self.tip.time,
        })
    }
}
