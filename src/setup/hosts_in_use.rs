//! Finds the hosts that are used in a repository, or else by this user.

use serde::Serialize;

use super::install::{Installer, program};
use crate::base::git::Repo;
use crate::base::text;
use crate::hosts::history::Searched;
use crate::hosts::{self, HookHost};

/// A host that `penta setup` connects, and why.
#[derive(Debug, Serialize)]
pub struct HostInUse {
    pub host: HookHost,
    pub reason: String,
}

/// Lists the hosts that this repository shows signs of. If there are none, as in a new project, it
/// lists those that this user has. `history` is a search of every host's transcripts.
pub fn find(repo: &Repo, history: &[Searched]) -> Vec<HostInUse> {
    let searched = |host: HookHost| {
        let title = hosts::named(host.name())?.title;
        history.iter().find(|it| it.host == title)
    };
    let here = hosts_with(|host| match searched(host).map_or(0, |it| it.found) {
        0 => sign_in_files(repo, host),
        found => Some(format!("{} of this repository", text::count(found, "transcript"))),
    });
    if !here.is_empty() {
        return here;
    }
    hosts_with(|host| {
        if searched(host).is_some_and(|it| it.other_projects + it.could_not_tell.len() > 0) {
            return Some("you have used it in other projects".to_owned());
        }
        let name = hosts::named(host.name())?.kernel.as_ref()?.program;
        program::find(name).map(|_| format!("`{name}` is on the PATH"))
    })
}

fn hosts_with(reason: impl Fn(HookHost) -> Option<String>) -> Vec<HostInUse> {
    HookHost::all().filter_map(|host| Some(HostInUse { host, reason: reason(host)? })).collect()
}

/// Describes what in the repository's files shows that a host is used. Skills do not show it, since
/// hosts read each other's, and nor does GitHub's folder.
fn sign_in_files(repo: &Repo, host: HookHost) -> Option<String> {
    if (Installer { host }).is_installed(repo) == Ok(true) {
        return Some("it is installed here".to_owned());
    }
    let (folder, _) = host.install().parts.first()?.path.split_once('/')?;
    let mut entries = repo.file(folder).ok()?.read_dir().ok()?.flatten();
    let has_settings = entries.any(|entry| entry.file_name() != "skills");
    (has_settings && folder != ".github").then(|| format!("the repository has {folder}"))
}
