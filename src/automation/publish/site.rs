//! Works out from a remote's address which forge hosts it, and where its web pages are.

use std::process::{Command, Stdio};

use crate::base::git::RemoteAddress;
use crate::base::text;

/// The SSH host names of public forges such as GitHub, each with the host name of that forge's
/// website.
const SSH_HOSTS: [(&str, &str); 5] = [
    ("ssh.github.com", "github.com"),
    ("altssh.gitlab.com", "gitlab.com"),
    ("altssh.bitbucket.org", "bitbucket.org"),
    ("ssh.dev.azure.com", "dev.azure.com"),
    ("vs-ssh.visualstudio.com", "dev.azure.com"),
];
/// The port on which Bitbucket Server takes SSH connections by default.
const BITBUCKET_SSH_PORT: &str = ":7999";

/// The software that a forge runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    GitLab,
    /// Gitea, or its fork Forgejo.
    Gitea,
    BitbucketCloud,
    BitbucketServer,
    AzureDevOps,
}

impl Kind {
    /// The words that identify a kind of forge, such as `gitlab`, in a git setting or in a server's
    /// host name.
    pub const NAMES: [(&str, Self); 6] = [
        ("github", Self::GitHub),
        ("gitlab", Self::GitLab),
        ("gitea", Self::Gitea),
        ("forgejo", Self::Gitea),
        ("bitbucket", Self::BitbucketServer),
        ("azure-devops", Self::AzureDevOps),
    ];
}

/// The address of a repository's web pages on a forge such as GitHub.
pub struct Site {
    scheme: &'static str,
    /// The host name of the forge's website, with the port if the remote's URL gives the website's
    /// port.
    server: String,
    path: String,
    /// The forge's software, if the address shows it.
    pub kind: Option<Kind>,
}

impl Site {
    /// Works out the address of a repository's web pages from its git remote. Returns `None` for a
    /// local path, and for an SSH alias that `resolve` cannot turn into a host name.
    pub fn of(remote: &RemoteAddress, resolve: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let (host, port) = match remote.scheme.as_str() {
            _ if remote.host.is_empty() => return None,
            "http" | "https" => (remote.host.clone(), remote.port.as_str()),
            _ => (web_host_of_ssh(remote, resolve)?, ""),
        };
        Some(Self {
            scheme: if remote.scheme == "http" { "http" } else { "https" },
            kind: kind_of(&host, remote),
            server: format!("{host}{port}"),
            path: remote.path.clone(),
        })
    }

    /// Returns the repository as `gh` names it, such as `github.com/owner/repo`.
    pub fn repository(&self) -> String {
        format!("{}/{}", self.server, self.path)
    }

    /// Tells whether a web address, such as `https://example.com`, is on this site's server.
    pub fn is_on(&self, url: &str) -> bool {
        RemoteAddress::new(url).host == self.server.split(':').next().unwrap_or_default()
    }

    /// Returns the address of the page on which a person opens a pull request from a branch.
    pub fn new_pull_request(&self, kind: Kind, branch: &str, base: &str) -> Option<String> {
        let [branch, base] = [branch, base]
            .map(|name| name.split('/').map(text::escape).collect::<Vec<_>>().join("/"));
        let page = match kind {
            Kind::GitHub => format!("compare/{base}...{branch}?expand=1"),
            Kind::GitLab => format!(
                "-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}&merge_request%5Btarget_branch%5D={base}"
            ),
            Kind::Gitea => format!("compare/{base}...{branch}"),
            Kind::BitbucketCloud => format!("pull-requests/new?source={branch}&dest={base}"),
            Kind::BitbucketServer => {
                format!("pull-requests?create&sourceBranch={branch}&targetBranch={base}")
            }
            Kind::AzureDevOps => format!("pullrequestcreate?sourceRef={branch}&targetRef={base}"),
        };
        Some(format!("{}://{}/{}/{page}", self.scheme, self.server, self.web_path(kind)?))
    }

    /// Returns the URL path of the repository's web pages, which on Azure DevOps and Bitbucket
    /// Server differs from the path that git uses. Returns `None` if the path has no form that the
    /// forge uses.
    fn web_path(&self, kind: Kind) -> Option<String> {
        let path = self.path.replace(' ', "%20");
        let parts: Vec<_> = path.split('/').collect();
        match (kind, &parts[..]) {
            (Kind::AzureDevOps, ["v3", organization, project, repo]) => {
                Some(format!("{organization}/{project}/_git/{repo}"))
            }
            (Kind::BitbucketServer, [context @ .., "scm", owner, repo]) => {
                Some(bitbucket_path(context, owner, repo))
            }
            (Kind::BitbucketServer, [owner, repo]) => Some(bitbucket_path(&[], owner, repo)),
            (Kind::BitbucketServer, _) => None,
            _ => Some(path.clone()),
        }
    }
}

/// Builds the path of a repository in Bitbucket Server, where `~name` is a person's own project.
fn bitbucket_path(context: &[&str], owner: &str, repo: &str) -> String {
    let owner = owner.strip_prefix('~').map_or(["projects", owner], |user| ["users", user]);
    [context, &owner[..], &["repos", repo][..]].concat().join("/")
}

/// Returns the host name of the website that belongs to an SSH remote, resolving an SSH alias
/// first. If the name resolves only to an IP address, the name is kept, since TLS certificates are
/// issued for names.
fn web_host_of_ssh(
    remote: &RemoteAddress,
    resolve: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let names = resolve(&remote.spelled_host).into_iter().chain([remote.host.clone()]);
    let host = names.map(|it| it.to_lowercase()).find(|it| is_domain_name(it))?;
    let public = SSH_HOSTS.iter().find(|(ssh, _)| *ssh == host);
    Some(public.map_or(host, |(_, web)| (*web).to_owned()))
}

/// Tells a name such as `github.com` from an alias such as `work` or `github.com-work`.
fn is_domain_name(host: &str) -> bool {
    let ending = host.rsplit_once('.').map(|(_, ending)| ending);
    ending.is_some_and(|it| it.chars().all(char::is_alphabetic))
}

fn kind_of(host: &str, remote: &RemoteAddress) -> Option<Kind> {
    let parts: Vec<_> = remote.path.split('/').collect();
    let named = Kind::NAMES.iter().find(|(name, _)| host.contains(name)).map(|(_, kind)| *kind);
    match (host, &parts[..]) {
        ("bitbucket.org", _) => Some(Kind::BitbucketCloud),
        ("codeberg.org", _) => Some(Kind::Gitea),
        _ if host.ends_with(".ghe.com") => Some(Kind::GitHub),
        _ if named.is_some() => named,
        ("dev.azure.com", _) | (_, [.., "_git", _]) => Some(Kind::AzureDevOps),
        (_, [.., "scm", _, _]) => Some(Kind::BitbucketServer),
        _ => (remote.port == BITBUCKET_SSH_PORT).then_some(Kind::BitbucketServer),
    }
}

/// Asks `ssh` which host a name stands for in the user's SSH settings. That makes no connection.
pub fn resolve_ssh_alias(alias: &str) -> Option<String> {
    let output =
        Command::new("ssh").args(["-G", "--", alias]).stdin(Stdio::null()).output().ok()?;
    let settings = String::from_utf8_lossy(&output.stdout);
    settings.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(url: &str) -> Option<String> {
        let resolve = |alias: &str| match alias {
            "Work" | "github.com-work" => Some("ssh.github.com".to_owned()),
            "gitlab.example.com" => Some("10.0.0.5".to_owned()),
            _ => None,
        };
        let site = Site::of(&RemoteAddress::new(url), resolve)?;
        site.new_pull_request(site.kind?, "p/a%3Ab", "main")
    }

    #[test]
    fn each_forge_gets_its_own_link_from_any_spelling_of_a_remote() {
        let azure =
            "https://dev.azure.com/o/p/_git/r/pullrequestcreate?sourceRef=p/a%253Ab&targetRef=main";
        for (urls, expected) in [
            (
                "git@github.com:o/r.git ssh://git@github.com:22/o/r https://me:pw@github.com/o/r.git/ \
                 Work:o/r git@github.com-work:o/r",
                "https://github.com/o/r/compare/main...p/a%253Ab?expand=1",
            ),
            (
                "git@gitlab.example.com:g/s/r.git",
                "https://gitlab.example.com/g/s/r/-/merge_requests/new?",
            ),
            ("git@codeberg.org:o/r.git", "https://codeberg.org/o/r/compare/main...p/a%253Ab"),
            ("http://gitea.lan:3000/o/r.git", "http://gitea.lan:3000/o/r/compare/main...p"),
            (
                "git@bitbucket.org:o/r.git https://me@bitbucket.org/o/r.git",
                "https://bitbucket.org/o/r/pull-requests/new?source=p/a%253Ab&dest=main",
            ),
            (
                "ssh://git@git.example.com:7999/p/r.git https://git.example.com/scm/p/r.git",
                "https://git.example.com/projects/p/repos/r/pull-requests?create&sourceBranch=p/a%253Ab&targetBranch=main",
            ),
            (
                "https://example.com/git/scm/~me/r.git",
                "https://example.com/git/users/me/repos/r/pull-",
            ),
            ("git@ssh.dev.azure.com:v3/o/p/r o@vs-ssh.visualstudio.com:v3/o/p/r", azure),
            ("https://o@dev.azure.com/o/p/_git/r", azure),
            ("https://o.visualstudio.com/p/_git/r", "https://o.visualstudio.com/p/_git/r/pullreq"),
        ] {
            for url in urls.split_whitespace() {
                assert!(
                    link(url).is_some_and(|it| it.starts_with(expected)),
                    "{url}: {:?}",
                    link(url)
                );
            }
        }
    }

    #[test]
    fn an_unknown_forge_or_alias_and_a_local_path_get_no_link() {
        for url in ["git@git.example.com:o/r", "github-home:o/r", "../r", "file:///srv/r", r"C:\r"]
        {
            assert_eq!(link(url), None, "{url}");
        }
    }
}
