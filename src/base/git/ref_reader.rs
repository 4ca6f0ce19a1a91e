//! Looks up refs in one `git cat-file` process that keeps running, since a command reads the
//! journal's ref many times and starting git costs far more than the lookup.
//!
//! No answer is remembered. Git reads the ref again for each lookup, so a change that another
//! process has just made is seen.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use super::Oid;
use super::command::Git;

/// A running `git cat-file --batch-check` process, which looks up refs. It ends when this value is
/// dropped, or when penta's exit closes its input.
pub(super) struct RefReader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// What a ref pointed at when it was looked up.
pub(super) enum Tip {
    Commit(Oid),
    Missing,
}

impl RefReader {
    /// Tells whether a revision is `HEAD` or a ref's full name, and fits on one line of git's input.
    pub fn can_read(revision: &str) -> bool {
        revision == "HEAD"
            || (revision.starts_with("refs/") && !revision.contains(char::is_control))
    }

    pub fn start(git: Git) -> Option<Self> {
        let mut process = git.args(["cat-file", "--batch-check=%(objectname)"]).start().ok()?;
        let answers = BufReader::new(process.stdout.take()?);
        Some(Self { process, answers })
    }

    /// Looks up the commit that a ref points at. Returns `None` if git gave no answer, after which
    /// the reader must not be used again.
    pub fn read(&mut self, name: &str) -> Option<Tip> {
        let question = format!("{name}^{{commit}}\n");
        self.process.stdin.as_mut()?.write_all(question.as_bytes()).ok()?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer).ok()?;
        if answer.ends_with(" missing\n") {
            return Some(Tip::Missing);
        }
        answer.strip_suffix('\n')?.parse().ok().map(Tip::Commit)
    }
}

impl Drop for RefReader {
    fn drop(&mut self) {
        // Git only reads here, so killing it can leave nothing half done.
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
