//! Lists, opens and edits pull requests through GitHub's `gh`. On other forges, and without `gh`,
//! it only builds links.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::site::{self, Kind, Site};
use crate::base::git::{Oid, Remote, RemoteAddress, Repo};
use crate::base::{Context, Error, Result, text};
use crate::store::project::Project;

/// The git setting that names the software of a forge whose address does not show it.
const SETTING: &str = "penta.forge";
/// The files and folders of a repository that only one kind of forge, such as GitHub or GitLab,
/// reads.
const OWN_FILES: [(&str, Kind); 4] = [
    (".gitlab-ci.yml", Kind::GitLab),
    (".gitlab", Kind::GitLab),
    (".gitea", Kind::Gitea),
    (".forgejo", Kind::Gitea),
];

/// The site, such as GitHub or GitLab, that hosts a remote and its pull requests.
pub struct Forge {
    /// Where the repository's web pages are, if the remote's address shows that.
    site: Option<Site>,
    /// The forge's software, if it is known.
    kind: Option<Kind>,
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
    pub fn of(project: &Project, remote: &Remote) -> Self {
        let address = RemoteAddress::new(remote.urls.first().map_or("", String::as_str));
        let site = Site::of(&address, site::resolve_ssh_alias);
        let chosen = project.or_warn(chosen_kind(&project.repo)).flatten();
        let kind = site.as_ref().and_then(|site| match site.kind {
            // The setting's `bitbucket` stands for both products, which the address tells apart.
            Some(Kind::BitbucketCloud) => site.kind,
            shown => chosen.or(shown).or_else(|| kind_that_runs_this_job(site)),
        });
        Self { site, kind, folder: project.repo.root().to_owned() }
    }

    /// Lists every pull request from a branch. Returns `None` if the forge cannot be asked, because
    /// it is not GitHub or `gh` is not installed.
    pub fn pull_requests(&self, branch: &str) -> Result<Option<Vec<PullRequest>>> {
        if self.kind.is_some_and(|kind| kind != Kind::GitHub) {
            return Ok(None);
        }
        let fields = "number,state,url,title,body,headRefOid,isCrossRepository";
        let list = ["pr", "list", "--head", branch, "--state", "all", "--json", fields];
        let json = match self.gh(&list, "") {
            Ok(Some(json)) => json,
            // An unknown server is tried as GitHub Enterprise, so a failure there is ignored.
            Err(error) if self.kind.is_some() || self.site.is_none() => return Err(error),
            Ok(None) | Err(_) => return Ok(None),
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

    /// Returns the address of the web page on which a person can open a pull request for a branch,
    /// or `None` if the forge is unknown.
    pub fn link(&self, branch: &str, base: &str) -> Option<String> {
        let kind = self.kind.or_else(|| self.kind_by_files())?;
        self.site.as_ref()?.new_pull_request(kind, branch, base)
    }

    /// Guesses the kind of forge, such as GitHub or GitLab, from files in the repository that only
    /// that forge reads. Returns `None` if there are no such files, or files of several forges.
    fn kind_by_files(&self) -> Option<Kind> {
        let present = OWN_FILES.iter().filter(|(path, _)| self.folder.join(path).exists());
        let mut kinds = present.map(|(_, kind)| *kind);
        kinds.next().filter(|first| kinds.all(|other| other == *first))
    }

    /// Runs `gh` and returns its standard output, or `None` if `gh` is not installed.
    fn gh(&self, args: &[&str], input: &str) -> Result<Option<String>> {
        let mut command = Command::new("gh");
        command.args(args).current_dir(&self.folder).env("GH_PROMPT_DISABLED", "1");
        // In a fork, gh would choose the upstream repository.
        command.envs(self.site.as_ref().map(|site| ("GH_REPO", site.repository())));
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

/// Reads the kind of forge that the user has named in git's settings.
fn chosen_kind(repo: &Repo) -> Result<Option<Kind>> {
    let Some(chosen) = repo.setting(SETTING)? else { return Ok(None) };
    let known = Kind::NAMES.iter().find(|(name, _)| chosen.eq_ignore_ascii_case(name));
    let unknown = || {
        let names = Kind::NAMES.map(|(name, _)| name).join(", ");
        Error::new(format!("git's setting `{SETTING}` is {}", text::code(&chosen, 60)))
            .hint(format!("set it to one of {names}"))
    };
    known.map(|(_, kind)| Some(*kind)).ok_or_else(unknown)
}

/// Recognises a GitLab server by the variable that it gives to its own CI jobs.
fn kind_that_runs_this_job(site: &Site) -> Option<Kind> {
    let server = std::env::var_os("GITLAB_CI").and(std::env::var("CI_SERVER_URL").ok())?;
    site.is_on(&server).then_some(Kind::GitLab)
}
