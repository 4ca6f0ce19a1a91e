//! Finds OpenCode's history, which is one SQLite database that all projects share.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use super::database::Database;
use super::transcript::OpenCode;
use super::{DATA_HOME, NAME};
use crate::base::{Context, Result, files};
use crate::hosts::common::history::{History, Lines, Owner, RecordedAt, Search, Source};
use crate::hosts::common::transcript::Format;
use crate::hosts::common::transcript::input::Input;

pub struct OpenCodeHistory;

impl History for OpenCodeHistory {
    fn find(&self, search: &mut Search<'_>, home: &Path) {
        for file in databases(home) {
            if search.look_in(&file)
                && let Err(error) = explained(take_ours(search, &file), &file)
            {
                search.report.unreadable.push(error);
            }
        }
    }

    fn format(&self) -> Option<Box<dyn Format>> {
        Some(Box::new(OpenCode))
    }

    fn open_from_database(&self, id: &str) -> Option<Result<Input<'static>>> {
        let open = |file: PathBuf| {
            let line = explained(export(&file, id), &file).transpose()?;
            let name = file.display().to_string();
            Some(line.and_then(|line| Input::new(&name, None, Cursor::new(line))))
        };
        databases(&std::env::home_dir()?).into_iter().filter(|file| file.exists()).find_map(open)
    }
}

/// Lists the databases: the one that `OPENCODE_DB` names, the usual one, and those of builds that
/// are no release, such as `opencode-dev.db`.
fn databases(home: &Path) -> Vec<PathBuf> {
    let folder = DATA_HOME.path(home).join(NAME);
    let is_of_a_channel = |name: &String| name.starts_with("opencode-") && name.ends_with(".db");
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names = Vec::from_iter(names.filter(is_of_a_channel).map(PathBuf::from));
    names.sort();
    names.insert(0, "opencode.db".into());
    let mut all = Vec::from_iter(names.iter().map(|name| folder.join(name)));
    let named = files::folder_from_env("OPENCODE_DB").map(|name| folder.join(name));
    if let Some(named) = named.filter(|it| !all.contains(it)) {
        all.insert(0, named);
    }
    all
}

fn take_ours(search: &mut Search<'_>, file: &Path) -> rusqlite::Result<()> {
    let db = Database::open(file)?;
    let mut ours = Vec::new();
    for session in db.sessions()? {
        let place = RecordedAt { cwd: Some(session.folder.into()), ..RecordedAt::default() };
        let owner = search.owners.of(&place);
        search.count(format_args!("{}, session {}", file.display(), session.id), owner);
        ours.extend((owner == Owner::Ours).then_some(session.id));
    }
    if !ours.is_empty() {
        let lines = ours.into_iter().map(move |id| db.export(&id).map_err(io::Error::other));
        let rows = Box::new(Lines::new(lines));
        search.sources.push(Source::Stream { name: file.display().to_string(), rows });
    }
    Ok(())
}

/// Returns a session as a line of JSON, if a database has that session.
fn export(file: &Path, id: &str) -> rusqlite::Result<Option<String>> {
    let db = Database::open(file)?;
    db.has_session(id)?.then(|| db.export(id)).transpose()
}

fn explained<T>(result: rusqlite::Result<T>, file: &Path) -> Result<T> {
    let hint = "write a session out with `opencode export ID > FILE`, and import that";
    result.could_not("read the sessions").map_err(|error| error.in_file(file.display()).hint(hint))
}
