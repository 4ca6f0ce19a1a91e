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

/// The index's name in the work tree's own folder of local data.
const FILE: &str = "triggers.jsonl";
/// The version of penta that may use an index, since another one may read rule files differently.
const READER: &str = env!("CARGO_PKG_VERSION");
/// The stamp of a path at which there is nothing.
const MISSING: Stamp = Some(0);

/// The triggers of a work tree's rules, with the unread lines that hold the rules.
struct Index {
    triggers: Vec<(Occasion, String)>,
    rules: Box<dyn BufRead>,
}

/// The first line of the index.
#[derive(Serialize, Deserialize)]
struct Header {
    reader: String,
    /// The files and folders that the rules depend on, from the work tree's root.
    stamps: BTreeMap<String, Stamp>,
    /// The trigger of each of the following lines.
    triggers: Vec<(Occasion, String)>,
}

/// A rule with a trigger, as its file had it when the index was built.
#[derive(Serialize, Deserialize)]
pub struct IndexedRule {
    pub id: String,
    pub text: String,
    /// A short hash of the rule's text, which tells its wordings apart.
    pub version: String,
    /// Whether a call that fires the trigger must not run.
    pub blocks: bool,
    /// The agents that the rule is for, or `None` if it is for every agent.
    agents: Option<Vec<AgentId>>,
    /// The path and stamp of the applied suggestion's file, which names those agents. It is `None`
    /// if that file was too fresh for a stamp.
    suggestion: Option<(String, i64)>,
}

impl IndexedRule {
    /// Tells whether an agent gets the rule. An unknown agent gets only the rules for everyone.
    pub fn is_for(&self, agent: Option<&AgentId>) -> bool {
        self.agents.as_ref().is_none_or(|agents| agent.is_some_and(|it| agents.contains(it)))
    }

    /// Tells whether the file of the rule's suggestion is sure to be as the index saw it.
    fn holds_in(&self, root: &Path) -> bool {
        let stamp_now = |path: &String| stamp(&root.join(path), SystemTime::now());
        self.suggestion.as_ref().is_some_and(|(path, old)| stamp_now(path) == Some(*old))
    }
}

/// Lists the work tree's triggers that `fires` accepts, each with its rule. The index is built first
/// if any file that they depend on may have changed. After a fault, which is logged, there are none.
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
    /// Opens the work tree's index, unless a file that holds rules may have changed.
    fn stored(location: &Location) -> Option<Self> {
        let file = File::open(location.work_tree_dir().join(FILE)).ok()?;
        let (header, rules) = read(BufReader::new(file))?;
        let is_current = header.holds_in(&location.root);
        is_current.then(|| Self { triggers: header.triggers, rules: Box::new(rules) })
    }

    /// Builds the work tree's index again. Returns `None` after logging a fault.
    fn rebuilt(location: &Location, host: HookHost, deadline: Instant) -> Option<Self> {
        let built = build_by(deadline, &location.root, host).inspect_err(|error| {
            Repo::discover(&location.root)
                .iter()
                .for_each(|it| record_fault(it, Some(host), error));
        });
        let (header, rules) = read(Cursor::new(built.ok()?))?;
        Some(Self { triggers: header.triggers, rules: Box::new(rules) })
    }

    /// Lists the triggers that `fires` accepts, each with its rule.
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
    /// Tells whether the index is sure to be up to date. A stamp that was too fresh to trust never
    /// counts as equal.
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

/// Builds the index in another thread, and gives up at the deadline.
fn build_by(deadline: Instant, root: &Path, host: HookHost) -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    let root = root.to_owned();
    std::thread::spawn(move || sender.send(build(&root, host)).ok());
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).map_err(|cause| {
        Error::new(format!("could not read the rules in time for a tool call: {cause}"))
            .hint("if this recurs, see whether `penta context main` is slow")
    })?
}

/// Reads the rules from their files, stores the index and returns its text. Settings or files that
/// cannot be read are logged, and the other rules still hold.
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

/// Lists the folders directly inside a folder. A skill's file may be written into one of them later,
/// which changes no other stamp.
fn subfolders(root: &Path, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    folders.map(|entry| format!("{folder}/{}", entry.file_name().to_string_lossy())).collect()
}

/// Returns a rule's trigger and the rule as the index holds them, if the rule has a trigger. The
/// reading of the rules in the work tree at `root` started at the time `began`.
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
