//! Tells what a project's command is for, and which of its words say so.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use super::vocabulary;
use crate::base::text;
use crate::base::trace::action;
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::word_list::has;

/// How many of a command's words are searched for the name of the task that it runs, such as
/// `test`. Many options can come before that name.
const MAX_WORDS: usize = 24;

/// What a command does for a project. The variants are in the order in which such commands are
/// usually run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purpose {
    Install,
    Generate,
    Migrate,
    Format,
    Lint,
    TypeCheck,
    Build,
    Test,
    /// The command runs several of the project's checks, as `make check` does.
    AllChecks,
    Integration,
    EndToEnd,
    Release,
    /// The command is a task or script of the project's whose name does not tell what it is for.
    Other,
}

impl Purpose {
    /// Returns the words that complete "To ..., run this command".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Install => "install dependencies",
            Self::Generate => "generate code",
            Self::Migrate => "migrate the database",
            Self::Format => "format",
            Self::Lint => "lint",
            Self::TypeCheck => "check types",
            Self::Build => "build",
            Self::Test => "test",
            Self::AllChecks => "run the checks",
            Self::Integration => "run the integration tests",
            Self::EndToEnd => "run the end-to-end tests",
            Self::Release => "release",
            Self::Other => "do a recurring task",
        }
    }

    /// Tells whether a command with this purpose is one of the checks that are run after any change
    /// to the code: formatting, linting, type checking, building or testing.
    pub(super) fn is_usual_check(self) -> bool {
        (Self::Format..=Self::AllChecks).contains(&self)
    }

    pub(super) fn runs_tests(self) -> bool {
        matches!(self, Self::Test | Self::Integration | Self::EndToEnd)
    }

    /// Narrows the purpose of a test command by one of its words, such as `--tags=e2e`.
    pub(super) fn narrowed_by(self, word: &str) -> Self {
        match self {
            Self::Test if mentions(word, vocabulary::END_TO_END_TESTS) => Self::EndToEnd,
            Self::Test if mentions(word, vocabulary::INTEGRATION_TESTS) => Self::Integration,
            other => other,
        }
    }
}

/// What a shell command is for, such as testing, and how many of its words name that task.
#[derive(Clone, Copy)]
pub struct Task {
    /// What the command is for, or `None` if it runs a task or script of the project whose name
    /// does not show that.
    pub purpose: Option<Purpose>,
    /// How many words of a command, from its program on, name the task that it runs, such as 2 for
    /// `cargo test --all`.
    pub length: usize,
}

/// Remembers the task that each command runs, since agents run the same commands again and again.
#[derive(Default)]
pub struct Tasks(HashMap<Vec<String>, Option<Task>, RandomState>);

impl Tasks {
    /// Finds the task that a command runs. `words` starts with the program.
    pub fn of(&mut self, words: &[String]) -> Option<Task> {
        let words = &words[..words.len().min(MAX_WORDS)];
        let known = self.0.get(words).copied();
        known.unwrap_or_else(|| *self.0.entry(words.to_vec()).or_insert(task_of(words)))
    }
}

fn task_of(words: &[String]) -> Option<Task> {
    let only_asks = |word: &String| {
        has("--help -h --version --dry-run", word) || has(vocabulary::LISTING, word)
    };
    if words.iter().any(only_asks) {
        return None;
    }
    let routine = (0..words.len()).find_map(|at| routine_at(words, at));
    routine.or_else(|| check(words)).or_else(|| own_task(words)).or_else(|| defined_task(words))
}

/// Recognises any task of a runner that has only the project's tasks, as in `invoke docs`.
fn defined_task(words: &[String]) -> Option<Task> {
    let at = words.iter().take(3).position(|it| has(vocabulary::PROJECT_TASK_RUNNERS, it))?;
    let is_name = |it: &&String| !it.starts_with('-') && !it.contains(['/', '.', ' ', '=']);
    let names: Vec<_> = words[at + 1..].iter().take(2).take_while(is_name).collect();
    let last = names.last().filter(|it| !has(vocabulary::DESCRIBING, it))?;
    let releases = mentions(last, vocabulary::RELEASING_TASKS).then_some(Purpose::Release);
    let purpose = kind_of_task(last).map(|kind| purpose_of(kind, last)).or(releases);
    let is_task = is_launcher(&words[..at]) && !mentions(last, vocabulary::STARTING_TASKS);
    is_task.then_some(Task { purpose, length: at + 1 + names.len() })
}

/// Recognises a command that generates code, migrates a database or makes a release, by its word at
/// position `at`.
fn routine_at(words: &[String], at: usize) -> Option<Task> {
    static TOOLS: LazyLock<HashMap<&str, Purpose>> = LazyLock::new(|| {
        by_word([vocabulary::GENERATORS, vocabulary::MIGRATORS, vocabulary::RELEASERS])
    });
    static TASKS: LazyLock<HashMap<&str, Purpose>> = LazyLock::new(|| {
        use vocabulary::{GENERATING_TASKS, MIGRATING_TASKS, RELEASING_TASKS};
        by_word([GENERATING_TASKS, MIGRATING_TASKS, RELEASING_TASKS])
    });
    let (before, word) = (&words[..at], words[at].as_str());
    let previous = before.last().map_or("", |it| file_name(it));
    if word.starts_with('-') || word.contains([' ', '=']) {
        return None;
    }
    let name = file_name(word);
    let purpose = match TOOLS.get(name) {
        Some(&purpose) if is_launcher(before) => purpose,
        _ => {
            let terms = terms(name);
            let (position, &purpose) = terms
                .iter()
                .enumerate()
                .find_map(|(at, it)| Some((at, TASKS.get(it.as_str())?)))?;
            // A name such as `assembleRelease` or `test:migrations` belongs to a check.
            let is_check = position > 0 && kind_of_task(name).is_some();
            let is_task = !word.contains('/') && takes_tasks(before);
            let is_script = script_position(words) == Some(at);
            let scaffolds = purpose == Purpose::Generate && has(vocabulary::SCAFFOLDERS, previous);
            Some(purpose).filter(|_| (is_task || is_script) && !is_check && !scaffolds)?
        }
    };
    let subcommand = words.get(at + 1).filter(|it| it.chars().all(|c| c.is_ascii_lowercase()));
    if subcommand.is_some_and(|it| has(vocabulary::DESCRIBING, it)) {
        return None;
    }
    let has_subcommand = subcommand.is_some() && TOOLS.contains_key(name);
    Some(Task { purpose: Some(purpose), length: at + 1 + usize::from(has_subcommand) })
}

/// Maps each word in three lists to the purpose of a command that has it: generating code,
/// migrating a database and releasing, in that order.
fn by_word(lists: [&'static str; 3]) -> HashMap<&'static str, Purpose> {
    let rows = lists.into_iter().zip([Purpose::Generate, Purpose::Migrate, Purpose::Release]);
    rows.flat_map(|(list, purpose)| list.split_whitespace().map(move |it| (it, purpose))).collect()
}

/// Recognises a command that installs, formats, lints, builds or tests, by a well-known program or
/// task. The task's name is the shortest prefix of the command that is recognised in the same way.
fn check(words: &[String]) -> Option<Task> {
    let kind = kind_of(words, None)?;
    let mut length = (1..=words.len()).find(|&end| kind_of(&words[..end], None) == Some(kind))?;
    // A build tool builds without a target too, so a target that follows is part of the name.
    let is_target = |word: &String| !word.contains(['/', '.']) && kind_of_task(word) == Some(kind);
    if kind == CheckKind::Build && words.get(length).is_some_and(is_target) {
        length += 1;
    }
    Some(Task { purpose: Some(purpose_of(kind, &words[length - 1])), length })
}

/// Recognises a command that runs a task through the project's own script or a less common task
/// runner, as in `./dev test`, or that runs a task or script whose purpose is unknown.
fn own_task(words: &[String]) -> Option<Task> {
    let script = script_position(words);
    let runner = words.iter().take(3).position(|it| has(vocabulary::OTHER_TASK_RUNNERS, it));
    let runner = runner.filter(|&at| is_launcher(&words[..at]));
    if let Some(at) = script.or(runner)
        && let Some(task) = words.get(at + 1).filter(|it| !it.contains(['/', '.', ' ']))
        && let Some(kind) = kind_of_task(task)
    {
        return Some(Task { purpose: Some(purpose_of(kind, task)), length: at + 2 });
    }
    // Any other program with arguments may be the project's product, which is being tried out.
    let is_in_script_folder = |&at: &usize| {
        words[at].split(['/', '.']).rev().skip(1).any(|it| has(vocabulary::SCRIPT_FOLDERS, it))
    };
    let words = match script.filter(is_in_script_folder) {
        Some(at) => &words[..=at],
        None if words.len() <= 3 => words,
        None => return None,
    };
    let (last, before) = words.split_last()?;
    let is_task = !last.contains(['/', '.', ' ']) && !last.starts_with('-') && takes_tasks(before);
    if !is_task && script != Some(before.len()) {
        return None;
    }
    let name = file_name(last);
    let purpose = match Purpose::Test.narrowed_by(name) {
        Purpose::Test => mentions(name, vocabulary::COMBINED_CHECKS).then_some(Purpose::AllChecks),
        narrower => Some(narrower),
    };
    let starts = mentions(name, vocabulary::STARTING_TASKS);
    (purpose.is_some() || !starts).then_some(Task { purpose, length: words.len() })
}

fn purpose_of(kind: CheckKind, task: &str) -> Purpose {
    let task = file_name(task);
    match kind {
        CheckKind::Install => Purpose::Install,
        CheckKind::Format => Purpose::Format,
        CheckKind::Lint => Purpose::Lint,
        CheckKind::Build if mentions(task, vocabulary::TYPE_CHECKS) => Purpose::TypeCheck,
        CheckKind::Build => Purpose::Build,
        CheckKind::Test if mentions(task, vocabulary::TESTS) => Purpose::Test,
        CheckKind::Test if mentions(task, vocabulary::COMBINED_CHECKS) => Purpose::AllChecks,
        CheckKind::Test => Purpose::Test,
    }
}

/// Tells which kind of check, such as a test or a lint, is run by the command made of `words` and
/// the optional `next` word.
fn kind_of(words: &[String], next: Option<&str>) -> Option<CheckKind> {
    let all = words.iter().map(String::as_str).chain(next);
    check_kind(&all.map(text::shell_word).collect::<Vec<_>>().join(" "))
}

/// Tells which kind of check, such as a test or a lint, a task with this name would run, whichever
/// task runner defines it.
fn kind_of_task(task: &str) -> Option<CheckKind> {
    kind_of(&["just".to_owned()], Some(task)).filter(|_| !task.starts_with('-'))
}

/// Tells whether the word after these words is the name of a task, as after `npm run`.
fn takes_tasks(words: &[String]) -> bool {
    let Some((last, before)) = words.split_last() else { return false };
    let is_runner = has(vocabulary::OTHER_TASK_RUNNERS, file_name(last)) && is_launcher(before);
    let is_test = |next| kind_of(words, next) == Some(CheckKind::Test);
    is_runner
        || script_position(words) == Some(before.len())
        || (is_test(Some("test")) && !is_test(None))
}

/// Tells whether the word after these words is a program, as after `uv run`.
fn is_launcher(words: &[String]) -> bool {
    let is_test = |next| kind_of(words, next) == Some(CheckKind::Test);
    words.last().is_none_or(|last| has("run tool", last))
        || (is_test(Some("pytest")) && !is_test(None))
}

/// Returns the position of the project's own script that a command runs, if it runs one.
fn script_position(words: &[String]) -> Option<usize> {
    let interpreter = words.iter().take(3).position(|it| action::is_interpreter(file_name(it)));
    let interpreter = interpreter.filter(|&at| is_launcher(&words[..at]));
    let after = |at: usize| at + 1 + usize::from(words.get(at + 1).is_some_and(|it| it == "-m"));
    let at = interpreter.map_or(0, after);
    let path = words.get(at)?;
    let is_path = path.contains('/') || (at > 0 && path.contains('.'));
    let is_elsewhere = path.starts_with(['/', '~', '$', '-']) || path.contains([' ', ':']);
    let is_product = path.rsplit('/').skip(1).any(|it| has(vocabulary::PRODUCT_FOLDERS, it));
    (is_path && !is_elsewhere && !is_product).then_some(at)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn mentions(name: &str, list: &str) -> bool {
    terms(name).iter().any(|term| has(list, term))
}

/// Splits a name such as `test:unit` or `assembleDebug` into its words, in lower case.
fn terms(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_lower = false;
    for c in text::head(name, 200).chars() {
        if c.is_ascii_uppercase() && was_lower {
            spaced.push(' ');
        }
        was_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
