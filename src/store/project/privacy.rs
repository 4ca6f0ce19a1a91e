//! Works out which privacy settings are in force, and whether they are clear enough for anything to
//! be pushed.
//!
//! All branches share the journal, so an old or a new branch must not loosen what may go into it.
//! The stricter of the work tree's and the default branch's value wins.

use crate::base::document::Document;
use crate::base::git::{Remote, Repo, Snapshot};
use crate::base::{Error, Result};
use crate::store::config::{self, Config, misplaced};

/// The settings file as it is committed on a local or remote copy of the default branch.
struct Committed {
    /// The name of the file in messages, such as `main:.penta/config.md`.
    place: String,
    content: Vec<u8>,
}

impl Committed {
    fn faults(&self) -> Vec<Error> {
        let file = Document::parse(&self.place, self.content.clone());
        let found = file.and_then(|file| Config::privacy_faults(&file));
        let with_advice = |fault: Error| {
            let correction = fault.hint.clone().unwrap_or_else(|| "correct it".into());
            fault.hint(format!("{correction}; commit that on the default branch, and push it"))
        };
        found.unwrap_or_else(|unreadable| vec![unreadable]).into_iter().map(with_advice).collect()
    }
}

/// Makes the work tree's privacy settings at least as strict as the default branch's. Returns a
/// warning for each setting that changed.
pub fn tighten(repo: &Repo, config: &mut Config) -> Result<Vec<Error>> {
    tighten_by(repo, on_default_branch(repo, config)?, config)
}

/// Makes the privacy settings at least as strict as those on a remote's default branch right now,
/// which this clone may never have fetched. Fails if a privacy setting on that branch is not
/// understood.
pub fn tighten_by_remote(repo: &Repo, remote: &Remote, config: &mut Config) -> Result<Vec<Error>> {
    let known = repo.default_branch(None)?.map(|branch| branch.name);
    let names: Vec<_> = known.iter().chain(&config.review.base).map(String::as_str).collect();
    let mut found = Vec::new();
    let hint = format!("the journal here is safe; try again when {} can be reached", remote.name);
    for tip in repo.fetch_default_branch(remote, &names).map_err(|error| error.hint(hint))? {
        let place = format!("{}'s default branch:{}", remote.name, config::PATH);
        let content = Snapshot::of_commit(repo, Some(tip))?.read(config::PATH)?;
        found.extend(content.map(|content| Committed { place, content }));
    }
    if let Some(fault) = found.iter().flat_map(Committed::faults).next() {
        return Err(stops_the_push(fault));
    }
    tighten_by(repo, found, config)
}

/// Extends the message of a faulty privacy setting to say that it blocks the push.
pub fn stops_the_push(fault: Error) -> Error {
    let message = format!("{}; nothing is pushed until that is corrected", fault.message);
    Error { message, ..fault }
}

fn tighten_by(repo: &Repo, others: Vec<Committed>, config: &mut Config) -> Result<Vec<Error>> {
    let own = Snapshot::of_work_tree(repo)?.read(config::PATH)?;
    let mut notes = Vec::new();
    for committed in others {
        if Some(&committed.content) == own.as_ref() {
            continue;
        }
        // Settings that cannot be read allow no more than the defaults. They also stop every push.
        let file = Document::parse(&committed.place, committed.content);
        let (theirs, _warnings) = file.and_then(|file| Config::parse(&file)).unwrap_or_default();
        let mut overruled = config.tighten_privacy(&theirs);
        if config.traces.store.is_some()
            && config.traces.store != theirs.traces.store
            && is_store_committed(repo, config)?
        {
            config.traces.store = None;
            overruled.push("traces.store");
        }
        notes.extend(overruled.into_iter().map(|key| {
            Error::new(format!(
                "`{key}` is stricter in {}, so the stricter value applies",
                committed.place
            ))
            .in_file(config::PATH)
            .hint("to loosen it, commit the change on the default branch and push that")
        }));
    }
    Ok(notes)
}

/// Returns whether the privacy settings now in force are stricter than `loaded`, which a
/// long-running worker may have read days ago.
pub fn have_become_stricter(repo: &Repo, loaded: &Config) -> Result<bool> {
    let (mut current, _) = Config::load(&Snapshot::of_work_tree(repo)?)?;
    tighten(repo, &mut current)?;
    Ok(current.is_more_private_than(loaded))
}

/// Lists the privacy settings that are misspelt, misplaced or unreadable, in the work tree or on
/// the default branch.
pub fn faults(repo: &Repo, config: &Config) -> Result<Vec<Error>> {
    let files = Snapshot::of_work_tree(repo)?;
    let own = Document::read(&files, config::PATH)?;
    let mut faults = own.as_ref().map(Config::privacy_faults).transpose()?.unwrap_or_default();

    let in_force = own.as_ref().map(Document::fields).transpose()?.unwrap_or_default();
    for path in lookalike_files(&files)? {
        let content = files.read(&path).ok().flatten().unwrap_or_default();
        faults.extend(misplaced::in_other_file(
            &path,
            &String::from_utf8_lossy(&content),
            &in_force,
        ));
    }

    for committed in on_default_branch(repo, config)? {
        if own.as_ref().is_none_or(|own| own.text().as_bytes() != committed.content) {
            faults.extend(committed.faults());
        }
    }
    Ok(faults)
}

/// Reads the settings file of the default branch, both locally and as last fetched. A checked-out
/// branch can name another `review.base`, so git's own default branch is always read as well.
fn on_default_branch(repo: &Repo, config: &Config) -> Result<Vec<Committed>> {
    let mut branches = Vec::from_iter(repo.default_branch(None)?);
    if let Some(base) = &config.review.base
        && branches.iter().all(|branch| branch.name != *base)
    {
        branches.extend(repo.default_branch(Some(base))?);
    }
    let mut found: Vec<Committed> = Vec::new();
    for branch in branches {
        for (whose, tip) in [("", branch.local), ("the remote's ", branch.remote)] {
            if let Some(content) = Snapshot::of_commit(repo, tip)?.read(config::PATH)?
                && found.iter().all(|known| known.content != content)
            {
                let place = format!("{whose}{}:{}", branch.name, config::PATH);
                found.push(Committed { place, content });
            }
        }
    }
    Ok(found)
}

/// Returns whether the configured trace store came with the checked-out commit. A store that the
/// user has typed but not committed is their own choice, and still needs `penta trust`.
fn is_store_committed(repo: &Repo, config: &Config) -> Result<bool> {
    let head = Snapshot::of_commit(repo, repo.resolve("HEAD")?)?;
    Ok(Config::load(&head).is_ok_and(|(head, _)| head.traces.store == config.traces.store))
}

/// Lists the files that a person might mistake for the settings file, such as `.penta/config.yaml`
/// or `penta.yml`.
fn lookalike_files(files: &Snapshot<'_>) -> Result<Vec<String>> {
    const ENDINGS: [&str; 5] = ["md", "yaml", "yml", "toml", "json"];
    let is_named_as_settings = |path: &String| {
        let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
        name.split_once('.').is_some_and(|(stem, ending)| {
            ["config", "settings", "penta", "privacy"].contains(&stem) && ENDINGS.contains(&ending)
        })
    };
    let mut paths = files.list(".penta")?;
    paths.retain(|path| path != config::PATH && is_named_as_settings(path));
    paths.extend(ENDINGS.iter().flat_map(|it| [format!("penta.{it}"), format!(".penta.{it}")]));
    Ok(paths)
}
