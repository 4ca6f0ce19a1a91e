//! Finds the user's skills, and the rules in them and in instruction files such as AGENTS.md.
//!
//! A [`suggestion`] is a proposed rule, with its [`evidence`], its [`evolution`] or its
//! [`topic_record`], and perhaps a [`trigger`] or the [`correction`] of a line. [`placement`] chooses
//! its instruction files, [`edits`] puts it in and takes it out, and [`marker`] is how it is written
//! there. [`rule`] reads the rules in force, [`repeats`] finds those that a host loads twice, and
//! [`bundled`] lists penta's own skills.

mod bundled;
mod correcting;
mod correction;
mod edits;
mod evidence;
mod evolution;
mod marker;
mod placement;
mod repeats;
mod rule;
mod suggestion;
mod topic_record;
mod trigger;

pub use bundled::{BUNDLED, Bundled, is_bundled};
pub use correction::Correction;
pub use edits::{adopt, restore, withdraw};
pub use evidence::{Evidence, HeldOut, Measure};
pub use evolution::{Ancestor, Evolution, Gain, Origin, bypass_in};
pub use marker::{marker, trigger_comment, written};
pub use placement::{
    RULES_SECTION, files_for_everyone, loaded_by, refuse_switching_off, stray_path,
};
pub use repeats::{Repeat, is_covered_by, repeated_rules};
pub use rule::{Rule, adopted_rules, rule_sources};
pub use suggestion::{Kind, Rejection, Suggestion, SuggestionId, SuggestionState, adopted_counts};
pub use topic_record::{Author, CureCounts, TopicRecord, Writer};
pub use trigger::{Occasion, Replay, Trigger};

use std::path::Path;

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::trace::AgentId;
use crate::base::{Error, Result, hash, text};
use crate::hosts;
use crate::store::config::{self, Config};
use crate::store::project::Project;

pub const LESSONS_HEADING: &str = "Lessons from past runs";
/// The name of the skill whose rules are for every agent. It holds those of them that have a
/// trigger. The rest go into an instruction file such as `AGENTS.md`.
const PROJECT_SKILL: &str = "project-lessons";
/// The longest skill name that the Agent Skills specification allows.
pub const MAX_NAME: usize = 64;

/// The skills in one commit or in the work tree.
pub struct Skills<'a> {
    files: &'a Snapshot<'a>,
    config: &'a Config,
    pub paths: Vec<String>,
}

impl<'a> Skills<'a> {
    pub fn find(files: &'a Snapshot<'a>, config: &'a Config) -> Result<Self> {
        let mut paths = Vec::new();
        for folder in config.skills.folders() {
            // A folder that is a symlink to outside the repository holds no skill of the project's.
            let Ok(real) = files.resolve(folder) else { continue };
            let as_configured =
                |path: &str| format!("{folder}{}", path.strip_prefix(&real).unwrap_or(path));
            let found: Vec<_> = files
                .list(&real)?
                .into_iter()
                .filter(|path| config.skills.matches(&as_configured(path)) && !paths.contains(path))
                .collect();
            paths.extend(found);
        }
        Ok(Self { files, config, paths })
    }

    /// Chooses the skill that a lesson goes into, which need not exist yet. That is the skill that
    /// all the lesson's agents use, or else a skill named after the agent or the kind of task, or
    /// else the project's skill.
    pub fn target(&self, kind: Option<&str>, agents: &[AgentId]) -> Result<String> {
        let own: Vec<_> = agents.iter().map(|agent| self.of_agent(agent)).collect::<Result<_>>()?;
        if let [Some(first), rest @ ..] = &own[..]
            && rest.iter().all(|other| other.as_ref() == Some(first))
        {
            return Ok(first.clone());
        }
        let kind = kind.unwrap_or(PROJECT_SKILL);
        match (self.named(kind), agents) {
            (Some(existing), _) => Ok(existing),
            (None, _) if agents.iter().all(hosts::is_built_in_agent) => {
                self.named_or_new(PROJECT_SKILL)
            }
            (None, [agent]) => self.named_or_new(agent.as_str()),
            (None, _) => self.named_or_new(kind),
        }
    }

    /// Lists the existing skills that belong to an agent: the skill that takes its lessons, and any
    /// other into which one of its rules was adopted.
    pub fn own(&self, project: &Project, agent: &AgentId) -> Result<Vec<String>> {
        let rules = adopted_rules(project, self.files)?.into_iter();
        let taught = rules.filter(|rule| rule.agents.contains(agent)).map(|rule| rule.target);
        let mut own = Vec::new();
        for path in self.of_agent(agent)?.into_iter().chain(taught) {
            if self.paths.contains(&path) && !own.contains(&path) && !is_project_skill(&path) {
                own.push(path);
            }
        }
        Ok(own)
    }

    /// Finds an agent's skill: the skill that the settings give it, or else the skill with its
    /// name, or else the first skill that its definition preloads.
    fn of_agent(&self, agent: &AgentId) -> Result<Option<String>> {
        if let Some(name) =
            self.config.agents.get(agent).and_then(|settings| settings.skill.as_ref())
        {
            return self.named_or_new(name).map(Some);
        }
        let preloaded = || preloaded_names(self.files, agent).iter().find_map(|it| self.named(it));
        Ok(self.named(agent.as_str()).or_else(preloaded))
    }

    /// Finds the skill that has the given name or path.
    pub fn named(&self, name: &str) -> Option<String> {
        let valid = valid_name(name);
        self.paths
            .iter()
            .find(|path| *path == name || [name, &valid].contains(&name_of(path)))
            .cloned()
    }

    /// Finds the named skill, or else chooses a path for it: beside the user's own skills, or else
    /// in the first folder that the settings name.
    pub fn named_or_new(&self, name: &str) -> Result<String> {
        if let Some(existing) = self.named(name) {
            return Ok(existing);
        }
        let name = valid_name(name);
        let places: Vec<_> = (self.config.skills.folders().into_iter())
            .filter_map(|folder| {
                let layouts = [format!("{folder}/{name}/SKILL.md"), format!("{folder}/{name}.md")];
                let path = layouts.into_iter().find(|path| self.config.skills.matches(path))?;
                Some((self.folder_rank(folder)?, self.files.resolve(&path).ok()?))
            })
            .collect();
        let place = places.iter().min_by_key(|(rank, _)| std::cmp::Reverse(rank));
        place.map(|(_, path)| path.clone()).ok_or_else(|| {
            Error::new(format!("no glob under `skills` has room for a new skill `{name}`"))
                .in_file(config::PATH)
                .hint("add one such as `.claude/skills/*/SKILL.md`")
        })
    }

    /// Ranks a folder as a place for a new skill: first by whether it holds one of the user's
    /// skills, and then by whether it exists.
    fn folder_rank(&self, folder: &str) -> Option<(bool, bool)> {
        let real = self.files.resolve(folder).ok()?;
        let is_used =
            self.paths.iter().any(|path| Path::new(path).starts_with(&real) && !is_bundled(path));
        Some((is_used, self.files.exists(folder).ok()?))
    }
}

/// Lists the names of the skills that an agent's definition preloads.
fn preloaded_names(files: &Snapshot<'_>, agent: &AgentId) -> Vec<String> {
    let definition =
        hosts::definition_path(agent).and_then(|it| Document::read(files, &it).ok()?);
    let Some(listed) = definition.and_then(|it| it.loose_fields().remove("skills")) else {
        return Vec::new();
    };
    let entries = listed.as_array().cloned().unwrap_or_else(|| vec![listed]);
    let names = entries.iter().filter_map(|it| it.as_str()).flat_map(|it| it.split(','));
    names.map(|name| name.trim().to_owned()).collect()
}

/// Returns a skill's name from its path, which ends in `NAME/SKILL.md` or `NAME.md`.
/// An instruction file goes by its whole path.
pub fn name_of(path: &str) -> &str {
    if is_instruction_file(path) {
        return path;
    }
    let path = path.strip_suffix("/SKILL.md").or(path.strip_suffix(".md")).unwrap_or(path);
    path.rsplit('/').next().unwrap_or(path)
}

/// Tells whether a path is that of the project's skill, whose rules are for every agent.
pub fn is_project_skill(path: &str) -> bool {
    name_of(path) == PROJECT_SKILL
}

/// Tells whether a path is that of an instruction file such as AGENTS.md, in any folder.
pub fn is_instruction_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    hosts::instruction_files().any(|it| it == name)
        && !path.split('/').any(|part| ["", ".."].contains(&part))
        && !path.contains(text::is_hidden)
}

/// Tells whether the rules in a file are for every agent: those of an instruction file that hosts
/// load at the start, and those of the project's skill.
fn is_for_everyone(path: &str) -> bool {
    is_project_skill(path) || hosts::instruction_files().any(|it| it == path)
}

/// Turns a name into one that the Agent Skills specification allows. A name that is too long, or is
/// not all ASCII, gains a hash to keep it distinct.
fn valid_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    if name.is_ascii() && (1..=MAX_NAME).contains(&slug.len()) {
        return slug;
    }
    let start = if slug.is_empty() {
        "agent"
    } else {
        text::head(&slug, MAX_NAME - 7).trim_end_matches('-')
    };
    format!("{start}-{}", &hash::of(&[name])[..6])
}
