//! Tells whether the files that penta sets up will reach the team, and how to commit them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::git::{Ignored, Repo};
use crate::base::{Error, text};

/// Returns a warning for each pattern by which git ignores some of the paths.
pub fn ignored_warnings(repo: &Repo, paths: &[String]) -> Vec<Error> {
    let mut by_pattern = BTreeMap::<_, Vec<_>>::new();
    for Ignored { path, pattern_at } in ignored(repo, paths) {
        by_pattern.entry(pattern_at).or_default().push(path);
    }
    let warn = |(pattern_at, paths): (String, Vec<String>)| {
        let list = paths.join(", ");
        let words = Vec::from_iter(paths.iter().map(|path| text::shell_word(path))).join(" ");
        Error::new(format!("git ignores {list} ({pattern_at}), so only this checkout has that"))
            .hint(format!("to share it with your team, run `git add --force {words}` at the root"))
    };
    by_pattern.into_iter().map(warn).collect()
}

/// Returns the command that commits the files at `paths`, except those that git ignores. It has to
/// be asked for before the files are written, since it names a new folder in place of its files.
pub fn commit_command(repo: &Repo, paths: &[String]) -> Option<String> {
    let ignored = ignored(repo, paths);
    let shared = paths.iter().filter(|path| ignored.iter().all(|it| it.path != **path));
    let outermost_new = |path: &String| {
        let places = Path::new(path).ancestors().filter_map(Path::to_str);
        let new = places.take_while(|place| !repo.root().join(place).exists());
        text::shell_word(new.last().unwrap_or(path))
    };
    let words = Vec::from_iter(shared.map(outermost_new).collect::<BTreeSet<_>>()).join(" ");
    (!words.is_empty()).then(|| format!("git add {words} && git commit -m 'Set up penta'"))
}

/// Lists the ignored paths. Git refuses to answer for a path in a submodule, and none counts as
/// ignored then.
fn ignored(repo: &Repo, paths: &[String]) -> Vec<Ignored> {
    repo.ignored(paths.iter().map(String::as_str)).unwrap_or_default()
}
