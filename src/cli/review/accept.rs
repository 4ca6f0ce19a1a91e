//! Defines the arguments and the output of `penta review accept`.

use crate::base::{Result, text};
use crate::cli::page::DIM;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster;
use crate::store::review::{self, How};

/// Land a review branch on the default branch
///
/// Unrelated staged and unstaged work is kept. If any would be overwritten, or a write fails,
/// nothing changes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta review accept penta/stage/sql-helper")]
pub struct Args {
    /// The review branch's name, or the start of that name's last part
    branch: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let accepted = review::accept(project, &self.branch, cluster::refuse_unearned)?;
        let remote = project.repo.remote(None).ok().flatten();
        invocation.show(&accepted, |page, accepted| {
            let base = &accepted.base;
            let commit = accepted.commit.short();
            let title = &accepted.title;
            if accepted.how == How::AlreadyLanded {
                page.line(format_args!("{base} already has this change: {title}"));
                return;
            }
            page.line(format_args!("Landed on {base} as {commit}: {title}"));
            match &accepted.worktree {
                Some(folder) if folder == project.repo.root() => &mut *page,
                Some(folder) => page.line(format_args!(
                    "Its files are in {}, where {base} is checked out.",
                    folder.display()
                )),
                None => page.line(format_args!(
                    "{base} is not checked out, so the files here have not changed."
                )),
            };
            if accepted.unpushed {
                page.line(format_args!("It is only in this clone until you push {base}."));
                page.styled(DIM, "If that takes only pull requests, set `review.protected`.");
                if let Some(remote) = &remote {
                    let remote = text::shell_word(&remote.name);
                    let refspec = format!("{commit}:refs/heads/{}", accepted.branch);
                    page.next(
                        "To push this change for a pull request",
                        format_args!("git push {remote} {}", text::shell_word(&refspec)),
                    );
                }
            }
        })
    }
}
