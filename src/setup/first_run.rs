//! Does the whole first set-up for `penta setup`: the starting files, an install for each host in
//! use, an import of their history, and a search for topics.

use serde::Serialize;

use super::hosts_in_use::{self, HostInUse};
use super::init::{self, HOOK_ATTRIBUTES, NextStep, Request, Starters};
use super::install::{HOOK, Installer, program};
use super::sharing;
use crate::archive::{self, Imported, Options, Progress};
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::hosts::HookHost;
use crate::hosts::history::Owners;
use crate::knowledge::skill;
use crate::learning::gepa::{self, ListedTopic};
use crate::store::config;
use crate::store::project::Project;

/// How many topics from the imported history `penta setup` shows at its end.
const FIRST_TOPICS: usize = 5;

/// What `penta setup` would do, or has done once it is `applied`.
#[derive(Debug, Default, Serialize)]
pub struct FirstRun {
    pub applied: bool,
    pub hosts: Vec<HostInUse>,
    /// The files to write, from the repository's root, or absolute if they lie outside it.
    pub files: Vec<FileChange>,
    /// How many transcripts of this repository the hosts have.
    pub transcripts: usize,
    /// Whether the default branch takes only pull requests, if the settings or the user say.
    pub protected: Option<bool>,
    #[serde(skip)]
    has_remote: bool,
    pub warnings: Vec<Error>,
    /// What the user has to know about the hosts, such as that one asks before it runs hooks.
    pub notes: Vec<&'static str>,
    pub imported: Option<Imported>,
    /// How many conversations were searched for topics.
    pub conversations: usize,
    /// The strongest topics, best first.
    pub topics: Vec<ListedTopic>,
    pub next: Vec<NextStep>,
}

#[derive(Debug, Serialize)]
pub struct FileChange {
    pub path: String,
    /// Whether the file is new, and not an existing one that gets penta's entries or is renewed.
    pub is_new: bool,
    /// What penta needs the file for, in a few words.
    pub purpose: &'static str,
}

impl FirstRun {
    /// Works out what the set-up would do, and changes nothing. It connects the `named` hosts, or
    /// else those that are in use. `protected` says that the default branch takes only pull requests.
    pub fn plan(project: &Project, named: &[HookHost], protected: bool) -> Result<Self> {
        let repo = &project.repo;
        let (history, _) = archive::find_history(&Owners::new(repo)?)?;
        let mut run = Self {
            transcripts: history.iter().map(|it| it.found).sum(),
            protected: (protected || project.config.review.protected).then_some(true),
            has_remote: repo.remote(None).is_ok_and(|remote| remote.is_some()),
            ..Self::default()
        };
        let hosts = if named.is_empty() {
            hosts_in_use::find(repo, &history)
        } else {
            let hosts = HookHost::all().filter(|host| named.contains(host));
            hosts.map(|host| HostInUse { host, reason: "you named it".into() }).collect()
        };

        let mut of_hosts = Vec::new();
        for found in hosts {
            let plan = match (Installer { host: found.host }).connect(project, &of_hosts) {
                Ok(plan) => plan,
                // A host that was only guessed at does not keep the others from being set up.
                Err(error) if named.is_empty() => {
                    let message = format!("{} is left out: {}", found.host.name(), error.message);
                    run.warnings.push(Error { message, ..error });
                    continue;
                }
                Err(error) => return Err(error),
            };
            of_hosts.extend(plan.changed_files());
            run.warnings.extend(plan.warnings);
            run.notes.extend(plan.notes);
            run.hosts.push(found);
        }
        let mut paths = run.starters(project)?.paths();
        if run.sets_protection(project) {
            paths.push(project.files()?.resolve(config::PATH)?);
        }
        for path in paths.into_iter().chain(of_hosts) {
            if run.files.iter().all(|file| file.path != path) {
                let (is_new, purpose) =
                    (!repo.root().join(&path).exists(), run.purpose(repo, &path));
                run.files.push(FileChange { path, is_new, purpose });
            }
        }
        run.warnings.extend(sharing::warnings(repo, &run.paths_in_repository()));
        run.warnings.extend(program::for_hooks().err());
        Ok(run)
    }

    /// Writes the files, imports the hosts' history, and finds the first topics.
    pub fn apply(
        &mut self,
        project: &Project,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<()> {
        let commit = sharing::commit_command(&project.repo, &self.paths_in_repository());
        self.starters(project)?.write(project)?;
        if self.sets_protection(project) {
            init::set_protected(project)?;
        }
        // Hosts share files such as AGENTS.md, so each is planned anew after the one before it.
        for found in &self.hosts {
            Installer { host: found.host }.connect(project, &[])?.apply()?;
        }
        self.applied = true;

        self.imported = Some(archive::discover(project, options, progress)?.imported);
        if let Some(found) = project.or_warn(gepa::candidates(project, None)) {
            self.conversations = found.list.conversations;
            let strong = found.list.topics.into_iter().filter(|it| it.topic.strong);
            self.topics = strong.take(FIRST_TOPICS).collect();
        }
        self.next = self.next_steps(commit);
        Ok(())
    }

    /// Tells whether to ask the user if the default branch is protected. That is asked once, when
    /// the settings are first written in a repository that has a remote.
    pub fn may_ask_about_protection(&self) -> bool {
        let writes_settings = self.files.iter().any(|file| file.path == config::PATH);
        self.has_remote && self.protected.is_none() && writes_settings
    }

    fn sets_protection(&self, project: &Project) -> bool {
        self.protected == Some(true) && !project.config.review.protected
    }

    fn starters(&self, project: &Project) -> Result<Starters> {
        let leaves_skills_to_hosts = !self.hosts.is_empty();
        Starters::plan(project, &Request { only: &[], update: true, leaves_skills_to_hosts })
    }

    fn purpose(&self, repo: &Repo, path: &str) -> &'static str {
        let file = repo.root().join(path);
        let addition = |it: &HostInUse| Installer { host: it.host }.addition_to(repo, &file);
        match path {
            config::PATH => "penta's settings",
            HOOK => "a commit check, for hook managers to call",
            _ if path == HOOK_ATTRIBUTES.0 => "that script's line endings",
            _ if skill::is_bundled(path) => "a skill that tells agents how to use penta",
            _ => self.hosts.iter().find_map(addition).unwrap_or("a host's connection to penta"),
        }
    }

    fn paths_in_repository(&self) -> Vec<String> {
        let paths = self.files.iter().map(|file| file.path.clone());
        paths.filter(|path| std::path::Path::new(path).is_relative()).collect()
    }

    fn next_steps(&self, commit: Option<String>) -> Vec<NextStep> {
        let host_step = if self.hosts.is_empty() {
            ("Connect your agent host", "penta install HOST")
        } else {
            ("After your host's next session, check that the hooks fired", "penta doctor")
        };
        let first_topic = self.topics.first().map(|it| format!("penta gepa show {}", it.topic.id));
        let commit_step = match self.protected {
            Some(true) => "On a new branch, from the repository's root, commit the new files",
            _ => "From the repository's root, commit the new files",
        };
        let may_be_protected = self.has_remote && self.protected.is_none();
        let steps = [
            (
                "If your default branch takes only pull requests",
                may_be_protected.then(|| "penta setup --protected".to_owned()),
            ),
            (commit_step, commit),
            (host_step.0, Some(host_step.1.to_owned())),
            ("Read the first topic's evidence", first_topic),
            (
                "To pool runs with your team, after seeing what would be sent",
                self.has_remote.then(|| "penta sync".to_owned()),
            ),
        ];
        let steps = steps.into_iter();
        steps.filter_map(|(what, command)| Some(NextStep { what, command: command? })).collect()
    }
}
