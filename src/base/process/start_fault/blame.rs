//! Decides whether an agent's changes are the reason why the command that checks them could not
//! start, for example because the agent deleted a script that it runs.

use std::sync::LazyLock;

use regex::Regex;

use super::{Cause, StartFault, file_name};
use crate::base::text;

/// The names, in lower case, of the files that define a task runner's targets.
const MANIFESTS: [&str; 4] = ["package.json", "makefile", "gnumakefile", "justfile"];

/// A file that an agent added, edited or deleted in the work that is being checked.
#[derive(Debug, Default)]
pub struct ChangedFile {
    pub path: String,
    /// The file's text before the change, or `None` for a new file.
    pub before: Option<String>,
    /// The file's text after the change, or `None` for a deleted file.
    pub after: Option<String>,
    /// Whether the file was added or deleted, or gained or lost its execute permission.
    pub has_new_mode: bool,
}

impl StartFault {
    /// Returns whether a check command could not start because the agent's `changes` broke
    /// something that it needs, or left out something that `task` asked for. That counts as a real
    /// failure of the agent's work.
    pub fn is_due_to(&self, task: &str, changes: &[ChangedFile]) -> bool {
        let script = self.script.as_deref().unwrap_or_default();
        let manifests = || changes.iter().filter(|it| it.is_manifest());
        // A name is newly needed if the agent added it to the failing script, or to a file such as
        // `package.json` or a Makefile.
        let is_newly_needed = |name: &str| {
            let mut callers = changes.iter().filter(|it| it.is_at(script)).chain(manifests());
            callers.any(|it| has_word(&it.after, name) && !has_word(&it.before, name))
        };
        let is_module_lost_or_asked_for = |module: &str| {
            let name = module_name(module);
            changes.iter().any(|it| it.after.is_none() && it.is_part_of_module(name))
                || is_newly_needed(name)
                || asks_for_module(task, name)
                || sentences_asking_for(task, file_name(script))
                    .any(|it| it.contains("import") || it.contains("导入"))
        };
        match &self.cause {
            Cause::Program { name, is_in_command } => !is_in_command && is_newly_needed(name),
            Cause::File(path) => {
                changes.iter().any(|it| it.has_new_mode && (it.is_at(path) || it.is_below(path)))
                    || changes.iter().any(|it| it.is_at(path) && it.has_new_interpreter())
                    || is_newly_needed(file_name(path))
                    || asks_for_file(task, path)
            }
            Cause::Module(module) => is_module_lost_or_asked_for(module),
            Cause::Import { name, found_at, is_incidental } => {
                let is_left_out = match found_at {
                    Some(path) => changes.iter().any(|it| it.is_at(path) && it.before.is_none()),
                    None => !is_incidental || asks_for_code(task, module_name(name)),
                };
                is_left_out || is_module_lost_or_asked_for(name)
            }
            Cause::Variable(name) => {
                let drops_it =
                    |it: &ChangedFile| has_word(&it.before, name) && !has_word(&it.after, name);
                is_newly_needed(name)
                    || changes.iter().any(drops_it)
                    || (script.contains('.') && asks_for_file(task, script))
            }
            Cause::Target(name) => {
                manifests().any(|it| has_word(&it.before, name) && !it.defines(name))
                    || asks_for_target(task, name)
            }
            Cause::Crash { undefined } => {
                changes.iter().any(|it| it.is_at(script))
                    || (script.contains('.') && asks_for_file(task, script))
                    || undefined.as_ref().is_some_and(|name| task.contains(&format!("{name}(")))
            }
            Cause::Refused | Cause::Unknown => false,
        }
    }
}

impl ChangedFile {
    /// Returns whether this file's path is `path` or ends with it. A path in an error message may
    /// be relative to a subfolder that the command changed to.
    fn is_at(&self, path: &str) -> bool {
        self.path == path || self.path.ends_with(&format!("/{path}"))
    }

    fn is_below(&self, folder: &str) -> bool {
        self.path.starts_with(&format!("{}/", folder.trim_end_matches('/')))
    }

    fn is_manifest(&self) -> bool {
        MANIFESTS.contains(&file_name(&self.path).to_lowercase().as_str())
    }

    fn is_part_of_module(&self, name: &str) -> bool {
        self.path.split('/').any(|part| part.split('.').next() == Some(name))
    }

    fn has_new_interpreter(&self) -> bool {
        let [before, after] = [&self.before, &self.after]
            .map(|text| text.as_deref()?.split('\n').next().filter(|it| it.starts_with("#!")));
        before != after
    }

    fn defines(&self, target: &str) -> bool {
        let text = self.after.as_deref().unwrap_or_default();
        text.contains(&format!("\"{target}\":")) || text.contains(&format!("\n{target}:"))
    }
}

/// Extracts a module's own name from its import path, such as `orders` from `shop.orders`,
/// `./lib/orders` or `lib/orders.js`.
fn module_name(module: &str) -> &str {
    let last = file_name(module);
    let endings = [".js", ".mjs", ".cjs", ".ts", ".json", ".rb"];
    let bare = endings.iter().find_map(|it| last.strip_suffix(it)).unwrap_or(last);
    bare.rsplit('.').next().unwrap_or(bare)
}

fn asks_for_file(task: &str, path: &str) -> bool {
    let name = file_name(path.trim_end_matches('/'));
    // A name such as `test` is also an everyday word, so it needs more evidence.
    let is_distinct = name.contains(['.', '_', '-']) || name == "Makefile";
    let is_named = |sentence: &str| {
        is_distinct
            || sentence.contains(&format!("/{name}"))
            || sentence.contains(&format!("`{name}`"))
            || names_as(sentence, name, "script|program|executable|file|folder|脚本|程序|文件")
    };
    let stem = name.split('.').next().unwrap_or(name);
    sentences_asking_for(task, name).any(is_named) || says_to_write(task, stem)
}

fn asks_for_module(task: &str, name: &str) -> bool {
    sentences_asking_for(task, name).any(|sentence| {
        let is_file = [".py", ".js", ".mjs", ".ts", ".rb", ".pm", ".java", "/"]
            .iter()
            .any(|ending| sentence.contains(&format!("{name}{ending}")));
        is_file
            || names_as(sentence, name, "module|package|class|模块|包")
            || says_to_write(sentence, name)
    })
}

/// Returns whether a task asks for code to be written, or has a word that starts with the name of
/// `module`.
fn asks_for_code(task: &str, module: &str) -> bool {
    let module = regex::escape(module);
    let pattern = format!(
        r"(?i)\b(?:implement|module|package|library|function|class\b|{module})|实现|模块|函数"
    );
    Regex::new(&pattern).is_ok_and(|it| it.is_match(task))
}

fn asks_for_target(task: &str, name: &str) -> bool {
    sentences_asking_for(task, name)
        .any(|sentence| names_as(sentence, name, "script|target|recipe|rule|脚本|目标"))
}

/// Returns whether a text asks for `name` to be written, created or implemented, as in "write
/// greet, which ...".
fn says_to_write(text: &str, name: &str) -> bool {
    let name = regex::escape(name);
    let pattern =
        format!(r"(?im)\b(?:write|create|implement) `?{name}`?(?:$|[,:]|\.(?:\s|$)| that| to| so)");
    Regex::new(&pattern).is_ok_and(|it| it.is_match(text))
}

/// Returns whether a sentence has `name` next to one of `nouns`, as in "a target called lint".
fn names_as(sentence: &str, name: &str, nouns: &str) -> bool {
    let name = regex::escape(name);
    let pattern = format!(
        r"(?i){name}\W*(?:npm |make )?(?:{nouns})|(?:{nouns})\W*(?:called |named )?\W*{name}"
    );
    Regex::new(&pattern).is_ok_and(|it| it.is_match(sentence))
}

/// Lists the sentences of a task that mention `name`, except where it is mentioned as a check to
/// run or to pass.
fn sentences_asking_for<'t>(task: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    static TO_RUN: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)(?:\b(?:run|running|with|using|via|against)|运行)\W*(?:(?:\w*sh|python3?|node|ruby|perl|pytest|make|npm)\s+)?[\w./-]*$",
        )
    });
    static TO_PASS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?i)^\W*(?:(?:to|must|should|will|still)\s+)?(?:pass|succeed|通过)")
    });
    text::sentences(task).into_iter().filter(move |sentence| {
        word_starts(sentence, name).any(|start| {
            !TO_RUN.is_match(&sentence[..start])
                && !TO_PASS.is_match(&sentence[start + name.len()..])
        })
    })
}

fn has_word(text: &Option<String>, word: &str) -> bool {
    text.as_ref().is_some_and(|text| word_starts(text, word).next().is_some())
}

/// Finds the offsets at which `word` occurs in `text` without being part of a longer name.
fn word_starts<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word).map(|(start, _)| start).filter(move |&start| {
        !word.is_empty()
            && !text[..start].ends_with(is_in_name)
            && !text[start + word.len()..].starts_with(is_in_name)
    })
}
