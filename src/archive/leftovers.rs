//! Removes the data about forgotten and purged runs that this machine keeps outside the journal.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::git::Repo;
use crate::base::trace::each_string;
use crate::base::{Context, Result, files, hash};
use crate::store::cache::Cache;
use crate::store::journal::traces::Traces;
use crate::store::journal::{CLAIMS, Journal, LogKind, Quotes};
use crate::store::project::Project;

/// The local folders that may quote a purged run but cannot simply be deleted. They hold the
/// watcher's state and daily reports, the answers that hooks relay between sub-agents, and the
/// answers to tasks that have yet to be checked.
const QUOTING_FOLDERS: [&str; 3] = ["watch", "hooks/sessions", "unchecked"];

/// Removes the local data about runs that were forgotten or purged since the journal was at
/// `before`.
pub fn remove(project: &Project, before: &Journal<'_>) -> Result<()> {
    let repo = &project.repo;
    let journal = Journal::open(repo)?;
    let forgotten = journal.forgotten()?;
    if forgotten.is_empty() {
        return Ok(());
    }
    let purges = journal.purges_not_in(before)?;
    if !purges.is_empty() {
        let quotes = Quotes::of(&purges, &[*before])?;
        replace_claims(repo, &journal)?;
        remove_deliverables(repo, &journal, &quotes)?;
        for folder in QUOTING_FOLDERS {
            let mut paths = files_below(&repo.local_dir().join(folder));
            paths.try_for_each(|path| remove_quotes(&path, &quotes))?;
        }
    }

    let traces = Traces::of(repo);
    for trace in traces.all().iter().filter(|trace| forgotten.contains_key(&trace.name.run)) {
        traces.remove(&trace.name)?;
    }
    if forgotten != before.forgotten()? {
        // Deleted rows stay in a database's free pages, so the whole file has to go.
        Cache::discard(repo)?;
        remove_folder(&pages_folder(repo))?;
        remove_folder(&repo.work_tree_dir().join("scans"))?;
    }
    Ok(())
}

/// Returns the folder for generated pages that quote runs. It is emptied whenever a run is
/// forgotten.
pub fn pages_folder(repo: &Repo) -> PathBuf {
    repo.local_dir().join("pages")
}

/// Removes purged text from this clone's claims, the refs by which workers take tasks. Such refs
/// are local only until the task queue is first shared.
fn replace_claims(repo: &Repo, journal: &Journal<'_>) -> Result<()> {
    for (name, tip) in repo.refs(&[CLAIMS])? {
        if let Some(new) = journal.purged_claim(&name, tip)? {
            repo.move_ref(&name, Some(tip), new, "penta: purge")?;
            repo.clear_reflog(&name)?;
        }
    }
    Ok(())
}

/// Removes the copies that gates keep of a purged run's deliverables. The gates' steps name those
/// copies by hash.
fn remove_deliverables(repo: &Repo, journal: &Journal<'_>, quotes: &Quotes) -> Result<()> {
    let mut purged_steps = String::new();
    for (id, _) in journal.log_ids(LogKind::Gates, "")? {
        let files = journal.steps(LogKind::Gates, &id)?.flatten();
        let steps: String = files.map(|file| file.text().to_owned()).collect();
        if quotes.names_a_run(&steps) || quotes.logs.iter().any(|log| log.id == id) {
            purged_steps.push_str(&steps);
        }
    }
    for path in files_below(&repo.local_dir().join("gates")) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if hash::is_hash(&name) && purged_steps.contains(&*name) {
            files::remove(&path)?;
        }
    }
    Ok(())
}

/// Removes quotations of purged runs from a JSON or text file. A file that belongs to a purged run
/// is deleted.
fn remove_quotes(path: &Path, quotes: &Quotes) -> Result<()> {
    let Some(bytes) = files::read(path)? else { return Ok(()) };
    if let Ok(old) = serde_json::from_slice::<Value>(&bytes) {
        if old["run"].as_str().is_some_and(|run| quotes.names_a_run(run)) {
            return files::remove(path).map(drop);
        }
        let mut new = old.clone();
        each_string(&mut new, &mut |text| quotes.remove_results(text));
        return if new == old { Ok(()) } else { files::replace_json(path, &new) };
    }
    let old = String::from_utf8_lossy(&bytes);
    let mut new = old.to_string();
    quotes.remove_results(&mut new);
    if new == old { Ok(()) } else { files::replace_private(path, new.as_bytes()) }
}

fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn remove_folder(folder: &Path) -> Result<()> {
    let removed = files::absent_as_none(std::fs::remove_dir_all(folder));
    removed.map(drop).could_not(format_args!("remove {}", folder.display()))
}
