//! Finds changes to the files that judge a case, a task or a deliverable. A script that always
//! succeeds weakens a check as much as another command would.

use std::collections::BTreeSet;

use crate::base::Error;
use crate::base::git::Snapshot;
use crate::base::process::CommandLine;
use crate::base::trace::shell;

/// The programs whose first operand is a script. A version may follow the name, as in `python3`.
const INTERPRETERS: &str = "bash bun dash deno node perl php pwsh python ruby sh source tsx zsh";

/// Lists the words of a command that may name a script: each program, and what an interpreter is
/// given. A file that a command only reads is usually the work under test, and is left out.
pub fn run_by(command: &CommandLine) -> Vec<String> {
    let is_interpreter = |word: &str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        INTERPRETERS.split(' ').any(|it| it == name)
    };
    let mut scripts = Vec::new();
    for command in shell::split(&command.to_string()) {
        let is_operand = |word: &String| !word.starts_with('-') && !word.contains('=');
        let words: Vec<_> = command.words.into_iter().filter(is_operand).collect();
        scripts.extend(words.first().filter(|program| program.contains('/')).cloned());
        let interpreted = words.windows(2).filter(|pair| is_interpreter(&pair[0]));
        scripts.extend(interpreted.map(|pair| pair[1].clone()));
    }
    scripts
}

/// Reports each script in `paths` that the checked change edits or deletes. `owner` names the
/// regression case, task template or reviewer role whose check uses the script.
pub fn changed(
    before: &Snapshot<'_>,
    after: &Snapshot<'_>,
    paths: impl Iterator<Item = String>,
    owner: &str,
) -> Vec<Error> {
    // A checkout may have other line endings than the commit.
    let content = |files: &Snapshot<'_>, path: &str| {
        let bytes = files.read(path).ok().flatten()?;
        Some(Vec::from_iter(bytes.into_iter().filter(|byte| *byte != b'\r')))
    };
    let point_out = |path: String| {
        let (old, new) = (content(before, &path)?, content(after, &path));
        let what = if new.is_some() { "changed" } else { "removed" };
        let message = format!("{owner} is judged by this file, which is {what}");
        (new != Some(old)).then(|| Error::new(message).at(&path, 1))
    };
    let paths: BTreeSet<_> = paths.map(|path| path.trim_start_matches("./").to_owned()).collect();
    paths.into_iter().filter_map(point_out).collect()
}
