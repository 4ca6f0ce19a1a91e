//! Keeps a work tree's rules with triggers in one file, so that a hook reads no rule file.
//!
//! The first line has the triggers, and a stamp of each file that they were read from. Each further
//! line is one rule, and is parsed only if its trigger fires. Only then is the file of its
//! suggestion looked at, since there can be thousands of those.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::git::{Location, Repo, Stamp, stamp_of_file};
use crate::base::trace::{self, AgentId};
use crate::base::{Error, Result, files, text};
use crate::hosts::HookHost;
use crate::knowledge::skill::{self, Occasion, SuggestionState, Trigger};
use crate::store::hook_log::record_fault;
use crate::store::project::Project;

/// The name of the file that caches a work tree's rules with triggers, in penta's folder for that
/// work tree.
const FILE: &str = "triggers.jsonl";
/// The version of penta, which is stored in the cache of rules with triggers. A cache from another
/// version is rebuilt, since that version may read rule files differently.
const READER: &str = env!("CARGO_PKG_VERSION");
/// The value that stands in for the hash of a file's metadata when the file or folder does not
/// exist.
const MISSING: Stamp = Some(0);

/// An opened cache of a work tree's rules with triggers. The triggers are loaded, and a rule's line
/// is parsed only if its trigger matches.
struct Index {
    triggers: Vec<(Occasion, String)>,
    rules: Box<dyn BufRead>,
}

/// The first line of the file that caches rules with triggers. It lists the triggers, and the files
/// that they were read from.
#[derive(Serialize, Deserialize)]
struct Header {
    reader: String,
    /// The files and folders that the cached rules depend on, relative to the work tree's root,
    /// each with a hash of its metadata that shows whether it has changed.
    stamps: BTreeMap<String, Stamp>,
    /// The trigger of each cached rule, in the order of the rules' lines in the cache file.
    triggers: Vec<(Occasion, String)>,
}

/// A rule that is delivered when its trigger matches a tool call, as it was read from its file into
/// the hooks' cache.
#[derive(Serialize, Deserialize)]
pub struct IndexedRule {
    pub id: String,
    pub text: String,
    /// A short hash of the rule's text, which tells its wordings apart.
    pub version: String,
    /// Whether the rule blocks a tool call that matches its trigger, and does not only advise.
    pub blocks: bool,
    /// The agents that the rule is for, or `None` if it is for every agent.
    agents: Option<Vec<AgentId>>,
    /// The path and metadata hash of the file of the suggestion that the rule came from, which
    /// names the agents that the rule is for. It is `None` if that file was written too recently
    /// for the hash to be reliable.
    suggestion: Option<(String, i64)>,
}

impl IndexedRule {
    /// Tells whether an agent gets the rule. An unknown agent gets only the rules for everyone.
    pub fn is_for(&self, agent: Option<&AgentId>) -> bool {
        self.agents.as_ref().is_none_or(|agents| agent.is_some_and(|it| agents.contains(it)))
    }

    /// Tells whether the file of the suggestion that a rule came from has certainly not changed
    /// since the rule was cached.
    fn holds_in(&self, root: &Path) -> bool {
        let stamp_now = |path: &String| stamp(&root.join(path), SystemTime::now());
        self.suggestion.as_ref().is_some_and(|(path, old)| stamp_now(path) == Some(*old))
    }
}

/// Lists the work tree's rules whose triggers `fires` accepts, each with its trigger. The cache of
/// rules is rebuilt first if any file that they depend on may have changed. If that fails, the
/// error is logged and the list is empty.
pub fn rules_where(
    location: &Location,
    host: HookHost,
    deadline: Instant,
    fires: impl Fn(&Trigger) -> bool,
) -> Vec<(Trigger, IndexedRule)> {
    let stored = Index::stored(location).map(|index| index.rules_where(&fires));
    stored
        .filter(|found| found.iter().all(|(_, rule)| rule.holds_in(&location.root)))
        .or_else(|| Some(Index::rebuilt(location, host, deadline)?.rules_where(&fires)))
        .unwrap_or_default()
}

impl Index {
    /// Opens the work tree's cache of rules with triggers. Returns `None` if there is none, or if a
    /// file that holds rules may have changed.
    fn stored(location: &Location) -> Option<Self> {
        let file = File::open(location.work_tree_dir().join(FILE)).ok()?;
        let (header, rules) = read(BufReader::new(file))?;
        let is_current = header.holds_in(&location.root);
        is_current.then(|| Self { triggers: header.triggers, rules: Box::new(rules) })
    }

    /// Rebuilds the work tree's cache of rules with triggers. If that fails, it logs the error and
    /// returns `None`.
    fn rebuilt(location: &Location, host: HookHost, deadline: Instant) -> Option<Self> {
        let built = build_by(deadline, &location.root, host).inspect_err(|error| {
            Repo::discover(&location.root)
                .iter()
                .for_each(|it| record_fault(it, Some(host), error));
        });
        let (header, rules) = read(Cursor::new(built.ok()?))?;
        Some(Self { triggers: header.triggers, rules: Box::new(rules) })
    }

    /// Lists the cached rules whose triggers `fires` accepts, each with its trigger.
    fn rules_where(self, fires: impl Fn(&Trigger) -> bool) -> Vec<(Trigger, IndexedRule)> {
        let mut lines = self.rules.lines();
        let mut next_line = 0;
        let mut found = Vec::new();
        for (at, (occasion, text)) in self.triggers.into_iter().enumerate() {
            let trigger = match occasion {
                Occasion::Error => Trigger::on_error(text),
                Occasion::Command => Trigger::on_command(text),
            };
            if fires(&trigger) {
                let line = lines.nth(at - next_line).and_then(|line| line.ok());
                next_line = at + 1;
                let rule = line.and_then(|line| serde_json::from_str(&line).ok());
                found.extend(rule.map(|rule| (trigger, rule)));
            }
        }
        found
    }
}

impl Header {
    /// Tells whether the cache of rules with triggers is certainly up to date. A file that was
    /// written too recently for its metadata to show a further change counts as changed.
    fn holds_in(&self, root: &Path) -> bool {
        let now = SystemTime::now();
        let is_unchanged =
            |(path, old): (&String, &Stamp)| old.is_some() && stamp(&root.join(path), now) == *old;
        self.reader == READER && self.stamps.iter().all(is_unchanged)
    }
}

fn read<R: BufRead>(mut index: R) -> Option<(Header, R)> {
    let mut line = String::new();
    index.read_line(&mut line).ok()?;
    Some((serde_json::from_str(&line).ok()?, index))
}

fn stamp(path: &Path, now: SystemTime) -> Stamp {
    let file = files::absent_as_none(fs::metadata(path)).transpose();
    file.map_or(MISSING, |file| stamp_of_file(file, now))
}

/// Builds the cache of rules with triggers in another thread, and gives up at the hook's deadline.
fn build_by(deadline: Instant, root: &Path, host: HookHost) -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    let root = root.to_owned();
    std::thread::spawn(move || sender.send(build(&root, host)).ok());
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).map_err(|cause| {
        Error::new(format!("could not read the rules in time for a tool call: {cause}"))
            .hint("if this recurs, see whether `penta context main` is slow")
    })?
}

/// Reads the rules with triggers from their files, writes them to the hooks' cache file, and
/// returns that file's text. Settings or files that cannot be read are logged, and the other rules
/// still apply.
fn build(root: &Path, host: HookHost) -> Result<String> {
    // A file that changes after this moment gets no stamp, so the next call reads it again.
    let began = SystemTime::now();
    let mut project = Project::open_unconfigured(root)?;
    let configured = project.configure();
    project.or_warn(configured);
    let files = project.files()?;
    let stamp_each = |path: &String| (path.clone(), stamp(&root.join(path), began));
    // These come first, since a file that is deleted after it was read would pass for missing.
    let sources = skill::rule_sources(&project.config, &files)?;
    let mut stamps = BTreeMap::from_iter(sources.iter().map(stamp_each));
    let subfolders = Vec::from_iter(sources.iter().flat_map(|path| subfolders(root, path)));
    stamps.extend(subfolders.iter().map(stamp_each));

    let rules = skill::adopted_rules(&project, &files)?;
    for path in rules.iter().flat_map(skill::Rule::paths) {
        stamps
            .entry(path.clone())
            .or_insert_with(|| stamp_of_file(root.join(path).metadata(), began));
    }
    let index = |rule| indexed(rule, root, began);
    let (triggers, rules): (Vec<_>, Vec<_>) = rules.into_iter().filter_map(index).unzip();
    let header = Header { reader: READER.into(), stamps, triggers };
    let text = trace::to_lines(&[header])? + &trace::to_lines(&rules)?;
    let path = project.repo.work_tree_dir().join(FILE);
    project.or_warn(files::replace_private(&path, text.as_bytes()));
    project.take_warnings().iter().for_each(|it| record_fault(&project.repo, Some(host), it));
    Ok(text)
}

/// Lists the folders directly inside a folder, so that the cache of rules can watch them too. A
/// skill's file that is later written into one of them changes the metadata of that subfolder only.
fn subfolders(root: &Path, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    folders.map(|entry| format!("{folder}/{}", entry.file_name().to_string_lossy())).collect()
}

/// Converts a rule into its trigger and its entry in the hooks' cache, or returns `None` if the
/// rule has no trigger. `began` is the time at which penta started to read the rules of the work
/// tree at `root`.
fn indexed(
    rule: skill::Rule,
    root: &Path,
    began: SystemTime,
) -> Option<((Occasion, String), IndexedRule)> {
    let is_for_everyone = rule.is_for_everyone();
    let version = rule.version();
    let trigger = rule.trigger?;
    let path = SuggestionState::Applied.path(&rule.id);
    let indexed = IndexedRule {
        id: rule.id.as_str().to_owned(),
        text: text::visible(&rule.text).into_owned(),
        version,
        blocks: rule.blocks && trigger.occasion == Occasion::Command,
        agents: (!is_for_everyone).then_some(rule.agents),
        suggestion: stamp(&root.join(&path), began).map(|stamp| (path, stamp)),
    };
    Some(((trigger.occasion, trigger.text), indexed))
}
