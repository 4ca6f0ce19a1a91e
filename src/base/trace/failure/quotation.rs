//! Tells an error that a call has met from one that its output only quotes.

use super::command::ShellLine;

/// The names with which shells begin their own errors.
const SHELLS: [&str; 6] = ["(eval)", "bash", "cd", "dash", "sh", "zsh"];

/// Tells whether a line of output is only a quotation, because its shell line does nothing but show
/// or search files or git's history. The error of such a command itself, as in `cat: a.txt: No such
/// file`, is no quotation. Nor is a line of a log file, in which an agent looks for what went wrong.
pub fn is_quotation(shell_line: &str, output_line: &str) -> bool {
    let shell = ShellLine::read(shell_line);
    let shows_sources = shell.shows_files && (!shell.shows_log || shell.has_program("git"));
    // `curl` shows a server's answer, which may well be an error.
    if !shows_sources || shell.programs_at_work > 0 || shell.has_program("curl") {
        return false;
    }
    let Some((speaker, _)) = output_line.split_once(':') else { return true };
    let speaker = speaker.rsplit('/').next().unwrap_or(speaker);
    let is_from_git = matches!(speaker, "fatal" | "error") && shell.has_program("git");
    !(is_from_git || SHELLS.contains(&speaker) || shell.has_program(speaker))
}
