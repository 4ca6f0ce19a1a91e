//! Lists what the runs teach that belongs in no skill: people's corrections, and set-up faults.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::material::Sample;
use super::wording::quote;
use crate::archive;
use crate::base::trace::{AgentId, RunId, Step};
use crate::base::{Result, text};
use crate::knowledge::memory;
use crate::store::journal::RunState;
use crate::store::project::Project;

const LISTED: usize = 8;
const RECENT_RUNS: usize = 300;
/// The most bytes that a person's message to an agent may have to be listed as a correction. A
/// longer message is taken for a new task.
const MAX_CORRECTION: usize = 300;
const MIN_FAULT_TASKS: usize = 2;

#[derive(Debug, Serialize)]
pub struct Correction {
    pub text: String,
    pub run: RunId,
    pub agent: AgentId,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    pub error: String,
    pub tasks: usize,
    pub run: RunId,
}

/// Lists what people said to correct an agent, unless memory already holds it. Corrections that
/// read as a rule come first, and then the newest.
pub fn corrections(project: &Project, runs: &[RunState]) -> Result<Vec<Correction>> {
    static RULE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)\b(?:don'?t|do not|never|always|instead|must|should|we use|prefer)\b|不要|别用|不能|不准|必须|应该|总是|改用",
        )
    });
    static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)^(?:no[,.!]|nope|wrong|stop|don'?t|do not|never|always|actually|不对|不要|错了|别)",
        )
    });
    static QUESTION: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?i)[?？]|^(?:is there|how|why|what|can you)\b"));
    let notes = memory::notes(project, &project.files()?)?;
    let mut seen: HashSet<_> =
        notes.iter().map(|note| text::line(&note.text, usize::MAX)).collect();
    let mut found = Vec::new();
    for run in runs.iter().take(RECENT_RUNS) {
        for step in project.or_warn(archive::steps(project, run)).unwrap_or_default() {
            let words = match step {
                Step::Correction { text } => text,
                Step::Prompt { text }
                    if run.record.conversation && OBJECTION.is_match(text.trim()) =>
                {
                    text
                }
                _ => continue,
            };
            let text = text::line(&words, usize::MAX);
            let is_note = (1..=MAX_CORRECTION).contains(&text.len())
                && !QUESTION.is_match(&text)
                && !text.contains(" /");
            if is_note && seen.insert(text.clone()) {
                found.push(Correction {
                    text,
                    run: run.record.id.clone(),
                    agent: run.record.agent.clone(),
                });
            }
        }
    }
    found.sort_by_cached_key(|it| !RULE.is_match(&it.text));
    found.truncate(LISTED);
    Ok(found)
}

/// Lists the errors which say that something is not installed, started or configured, ordered by
/// how many tasks met them.
pub fn setup_faults(samples: &[Sample]) -> Vec<Fault> {
    static SETUP: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)command not found|not recognized as|no module named|cannot find (?:module|package)|not installed|is not running",
            r"|connection refused|ECONNREFUSED|cannot connect|could not connect|no .* configuration found|not configured",
            r"|requires .* dependency|environment variable|is not set\b|shared libraries|missing (?:script|dependency)",
            r"|未安装|未启动|未配置|未设置|未找到命令|找不到命令|找不到模块|连接被拒绝",
        ))
    });
    let mut by_line: BTreeMap<&str, Vec<&Sample>> = BTreeMap::new();
    for sample in samples {
        sample.errors.iter().for_each(|it| by_line.entry(&it.line).or_default().push(sample));
    }
    // The name of what is missing matters here, so the line is not masked as a signature is.
    let mut faults: BTreeMap<String, (BTreeSet<u64>, &RunId)> = BTreeMap::new();
    for (line, samples) in by_line.into_iter().filter(|(line, _)| SETUP.is_match(line)) {
        let message =
            line.split_once(": line ").and_then(|it| it.1.split_once(": ")).map_or(line, |it| it.1);
        let error = quote::error(message).trim_start_matches(['…', ' ', ':']).to_owned();
        // The shell was given prose, as in `The: command not found`.
        if error
            .split_once(": command")
            .is_some_and(|(name, _)| name.starts_with(char::is_uppercase))
        {
            continue;
        }
        let (tasks, _) = faults.entry(error).or_insert((BTreeSet::new(), &samples[0].label.id));
        tasks.extend(samples.iter().map(|it| it.label.task_hash));
    }
    let faults = faults.into_iter().map(|(error, (tasks, run))| Fault {
        error,
        tasks: tasks.len(),
        run: run.clone(),
    });
    let mut faults: Vec<_> = faults.filter(|it| it.tasks >= MIN_FAULT_TASKS).collect();
    faults.sort_by_key(|it| Reverse(it.tasks));
    faults.truncate(LISTED);
    faults
}
