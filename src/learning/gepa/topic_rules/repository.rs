//! Looks for a rule's commands, flags and paths among the repository's files and in their text.

use super::name::{Name, Sort};
use crate::base::Result;
use crate::base::trace::signature::MASK;
use crate::base::trace::wrappers;
use crate::store::project::Project;

/// The programs that run a project's own tasks, with the files that define those tasks.
const TASK_FILES: &str = include_str!("task_files.txt");
/// The folder of suggestions. It is skipped when the repository is searched for a rule's commands
/// and paths, or an earlier wording of the rule would count as evidence for them.
const SUGGESTIONS: &str = ".gepa";

/// Tells whether a program is known to run the tasks that a project defines, as `make` does.
pub fn runs_tasks(program: &str) -> bool {
    task_files(program).next().is_some()
}

fn task_files(program: &str) -> impl Iterator<Item = &'static str> {
    let rows =
        TASK_FILES.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once(':'));
    let rows = rows.filter(move |(programs, _)| programs.split(' ').any(|it| it == program));
    rows.flat_map(|(_, files)| files.split_whitespace())
}

/// Tells whether a file can define a program's subcommands and flags: it is the program itself, or
/// it holds the program's tasks.
fn defines(path: &str, program: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path);
    let is_match = |it: &str| it.strip_prefix('*').map_or(it == file, |end| file.ends_with(end));
    file == program || task_files(program).any(is_match)
}

/// Tells whether a command, flag or path that a rule mentions occurs in the repository, as a path
/// or in a file's text. A subcommand or a flag has to be on one line with its program, or in a file
/// that defines the program's tasks.
pub fn has(project: &Project, name: &Name) -> Result<bool> {
    let paths = project.repo.paths_outside(SUGGESTIONS)?;
    let mut paths = paths.iter();
    let is_among_paths = match &name.program {
        Some(program) => {
            wrappers::is_launching_subcommand(&name.text) && paths.any(|it| defines(it, program))
        }
        None if name.sort == Sort::Flag => false,
        None => paths.any(|it| name.is_in(it) || defines(it, &name.text)),
    };
    if is_among_paths {
        return Ok(true);
    }
    let longest_piece = name.bare().split(MASK).max_by_key(|it| it.len()).unwrap_or_default();
    Ok(project.repo.lines_with(longest_piece, SUGGESTIONS)?.iter().any(|(path, line)| {
        let is_definition = name.program.as_ref().is_some_and(|it| defines(path, it));
        name.is_in(line) || (is_definition && name.is_named_in(line))
    }))
}
