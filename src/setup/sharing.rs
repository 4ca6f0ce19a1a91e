//! Tells whether the files that penta sets up will reach the team, and how to commit them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::git::Repo;
use crate::base::{Error, text};

/// Why a commit in this repository cannot hold a file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    /// The pattern at this place, such as `.gitignore:3`, makes git ignore the file.
    Ignored(String),
    /// The file is in this folder, which is a submodule or another repository.
    OtherRepository(String),
}

/// Returns a warning for each reason why a commit would leave out some of the paths.
pub fn warnings(repo: &Repo, paths: &[String]) -> Vec<Error> {
    let warn = |(obstacle, paths): (Obstacle, Vec<String>)| {
        let list = paths.join(", ");
        match obstacle {
            Obstacle::Ignored(place) => {
                Error::new(format!("git ignores {list}, so a commit will leave it out"))
                    .hint(format!("to share it, narrow the pattern at {place}, and commit"))
            }
            Obstacle::OtherRepository(folder) => {
                Error::new(format!("{folder} is a repository of its own, which holds {list}"))
                    .hint("to share that with your team, commit it there")
            }
        }
    };
    left_out(repo, paths).into_iter().map(warn).collect()
}

/// Returns the git command that commits those of the files at `paths` that can be committed. Call
/// this before the files are written, since the command names a folder that does not exist yet in
/// place of its files.
pub fn commit_command(repo: &Repo, paths: &[String]) -> Option<String> {
    let left_out = Vec::from_iter(left_out(repo, paths).into_values().flatten());
    let shared = paths.iter().filter(|path| !left_out.contains(path));
    let outermost_new = |path: &String| {
        let new = places(path).take_while(|place| !repo.root().join(place).exists());
        text::shell_word(new.last().unwrap_or(path))
    };
    let words = Vec::from_iter(shared.map(outermost_new).collect::<BTreeSet<_>>()).join(" ");
    (!words.is_empty()).then(|| format!("git add {words} && git commit -m 'Set up penta'"))
}

fn left_out(repo: &Repo, paths: &[String]) -> BTreeMap<Obstacle, Vec<String>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    let mut own = Vec::new();
    for path in paths {
        match places(path).find(|place| repo.root().join(place).join(".git").exists()) {
            Some(folder) => {
                found
                    .entry(Obstacle::OtherRepository(folder.into()))
                    .or_default()
                    .push(path.clone());
            }
            None => own.push(path.as_str()),
        }
    }
    // Git refuses to answer for a path in a submodule that is not checked out.
    for ignored in repo.ignored(own).unwrap_or_default() {
        found.entry(Obstacle::Ignored(ignored.pattern_at)).or_default().push(ignored.path);
    }
    found
}

/// Lists a path and the folders above it, without the repository's root.
fn places(path: &str) -> impl Iterator<Item = &str> {
    Path::new(path).ancestors().filter_map(Path::to_str).filter(|place| !place.is_empty())
}
