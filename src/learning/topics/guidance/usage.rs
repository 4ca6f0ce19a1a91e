//! Reduces a tool call to the words that can be compared with a line of an instruction file.

use crate::base::trace::shell;
use crate::learning::topics::history::PastCall;

/// The commands of a shell call, or the names that any other call was given.
pub struct Usage<'h> {
    /// The words of each command that opens a pipeline.
    pub commands: Vec<Vec<String>>,
    /// The name of a tool that is no shell, and those of its arguments that are one word.
    arguments: Vec<&'h str>,
}

impl<'h> Usage<'h> {
    pub fn of(call: &'h PastCall) -> Self {
        let Some(line) = &call.shell_line else {
            return Self { commands: Vec::new(), arguments: arguments(call).collect() };
        };
        let commands = shell::split(line).into_iter().filter(|it| !it.piped);
        Self { commands: commands.map(|it| it.words).collect(), arguments: Vec::new() }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().flatten().map(String::as_str).chain(self.arguments.iter().copied())
    }
}

/// Tells whether a call's input has a text anywhere. This is far quicker than making a [`Usage`].
pub fn mentions(call: &PastCall, text: &str) -> bool {
    match &call.shell_line {
        Some(line) => line.contains(text),
        None => arguments(call).any(|it| it.contains(text)),
    }
}

fn arguments(call: &PastCall) -> impl Iterator<Item = &str> {
    let values = call.input().as_object().into_iter().flatten().filter_map(|(_, it)| it.as_str());
    // An absolute path may have spaces in the names of its folders.
    let is_name = |it: &&str| {
        let is_absolute = it.starts_with('/') || it.get(1..3) == Some(":\\");
        !it.contains('\n') && (is_absolute || !it.contains(' '))
    };
    [call.action.tool.as_str()].into_iter().chain(values.filter(is_name))
}

/// Tells whether a word of a call is a word of a documented command. An option may have any value.
pub fn is_same_word(used: &str, documented: &str) -> bool {
    let used = if used.starts_with('-') { used.split('=').next().unwrap_or(used) } else { used };
    used.trim_start_matches("./") == documented.trim_start_matches("./")
}

/// Tells whether a word is a path that ends in the folders and the name of `path`.
pub fn ends_in_path(word: &str, path: &str) -> bool {
    let word = word.replace('\\', "/");
    let before = word.trim_end_matches('/').strip_suffix(path);
    before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

/// Returns the last part of a path, or the name of an option without its value. This key matches
/// the words of tool calls with those of instruction files.
pub fn key(word: &str) -> &str {
    let word = word.split('=').next().unwrap_or(word).trim_end_matches(['/', '\\']);
    word.rsplit(['/', '\\']).next().unwrap_or(word)
}
