//! Lists, opens and edits pull requests through GitHub's `gh`. Without `gh`, it only builds links.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::base::git::{Oid, RemoteAddress};
use crate::base::{Context, Error, Result, text};

/// The site, such as GitHub or GitLab, that hosts a remote and its pull requests.
pub struct Forge {
    address: RemoteAddress,
    folder: PathBuf,
}

/// A pull request as `gh pr list --json` describes it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub state: PullState,
    #[serde(default)]
    pub url: String,
    pub title: Option<String>,
    pub body: Option<String>,
    head_ref_oid: Option<String>,
    /// Whether the pull request comes from a fork, where anyone can use penta's branch names.
    #[serde(default)]
    is_cross_repository: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum PullState {
    Open,
    Closed,
    Merged,
}

impl PullRequest {
    /// Returns the commit that the pull request's branch is at, or was at when the request closed.
    pub fn head(&self) -> Option<Oid> {
        self.head_ref_oid.as_ref()?.parse().ok()
    }
}

impl Forge {
    pub fn of(url: &str, folder: &Path) -> Self {
        Self { address: RemoteAddress::new(url), folder: folder.to_owned() }
    }

    /// Lists every pull request from a branch. Returns `None` if the forge cannot be asked, because
    /// it is GitLab or `gh` is not installed.
    pub fn pull_requests(&self, branch: &str) -> Result<Option<Vec<PullRequest>>> {
        if self.is_gitlab() {
            return Ok(None);
        }
        let fields = "number,state,url,title,body,headRefOid,isCrossRepository";
        let Some(json) =
            self.gh(&["pr", "list", "--head", branch, "--state", "all", "--json", fields], "")?
        else {
            return Ok(None);
        };
        let pulls: Vec<PullRequest> = match json.trim() {
            "" => Vec::new(),
            json => serde_json::from_str(json).could_not("read gh's list of pull requests")?,
        };
        Ok(Some(pulls.into_iter().filter(|pull| !pull.is_cross_repository).collect()))
    }

    /// Opens a pull request whose title is the first line of `message`. Returns its address, with
    /// `false` if another clone opened it a moment earlier.
    pub fn open(&self, branch: &str, base: &str, message: &str) -> Result<(String, bool)> {
        let (title, body) = title_and_body(message);
        match self.gh(
            &[
                "pr",
                "create",
                "--head",
                branch,
                "--base",
                base,
                "--title",
                title,
                "--body-file",
                "-",
            ],
            body,
        ) {
            Ok(output) => {
                Ok((output.unwrap_or_default().lines().last().unwrap_or_default().to_owned(), true))
            }
            Err(error) => {
                let mut pulls = self.pull_requests(branch)?.into_iter().flatten();
                pulls
                    .find(|pull| pull.state == PullState::Open)
                    .map(|pull| (pull.url, false))
                    .ok_or(error)
            }
        }
    }

    /// Replaces the title and body of a branch's open pull request.
    pub fn reword(&self, branch: &str, message: &str) -> Result<()> {
        let (title, body) = title_and_body(message);
        self.gh(&["pr", "edit", branch, "--title", title, "--body-file", "-"], body).map(drop)
    }

    /// Returns the address of the web page on which a person can open a pull request for a branch.
    pub fn link(&self, branch: &str, base: &str) -> Option<String> {
        let address = self.address.web_address()?;
        let [branch, base] = [branch, base]
            .map(|name| name.split('/').map(text::escape).collect::<Vec<_>>().join("/"));
        Some(match self.is_gitlab() {
            true => format!(
                "https://{address}/-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}"
            ),
            false => format!("https://{address}/compare/{base}...{branch}?expand=1"),
        })
    }

    fn is_gitlab(&self) -> bool {
        self.address.host.contains("gitlab")
    }

    /// Runs `gh` and returns its standard output, or `None` if `gh` is not installed.
    fn gh(&self, args: &[&str], input: &str) -> Result<Option<String>> {
        let mut command = Command::new("gh");
        command.args(args).current_dir(&self.folder).env("GH_PROMPT_DISABLED", "1");
        // In a fork, gh would choose the upstream repository. A host with no dot is an SSH alias,
        // which it has to resolve itself.
        let address = self.address.web_address().filter(|_| self.address.host.contains('.'));
        command.envs(address.map(|address| ("GH_REPO", address)));
        let mut child = match command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
        {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            child => child.could_not("start gh")?,
        };
        // If gh stops reading, its exit code and message tell why.
        child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().could_not("wait for gh")?;
        if !output.status.success() {
            let said = text::line(&String::from_utf8_lossy(&output.stderr), 400);
            return Err(Error::new(format!("gh {} failed: {said}", args[..2].join(" ")))
                .hint("check `gh auth status`, or open the pull request by its link"));
        }
        Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned()))
    }
}

fn title_and_body(message: &str) -> (&str, &str) {
    message.split_once('\n').map_or((message, ""), |(title, body)| (title, body.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_made_from_any_spelling_of_a_remote_and_hold_no_password() {
        let link = |url| Forge::of(url, Path::new(".")).link("penta/stage/a%3Ab", "main");
        for url in [
            "git@github.com:o/r.git",
            "ssh://git@github.com:22/o/r",
            "https://me:pw@github.com/o/r.git/",
        ] {
            assert_eq!(
                link(url).unwrap(),
                "https://github.com/o/r/compare/main...penta/stage/a%253Ab?expand=1"
            );
        }
        assert!(
            link("git@gitlab.com:g/s/r.git")
                .unwrap()
                .starts_with("https://gitlab.com/g/s/r/-/merge_requests/new?")
        );
        assert_eq!([link("../remote"), link("file:///srv/r"), link(r"C:\r")], [None, None, None]);
    }
}
