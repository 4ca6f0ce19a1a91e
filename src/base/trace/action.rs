//! Works out what a tool call was trying to do, in terms that let two calls be compared.

use std::collections::BTreeSet;
use std::hash::Hash;

use serde_json::Value;

use super::{Call, shell, wrappers};
use crate::base::hash;

/// The shell commands and keywords that only prepare for a shell line's main command, such as `cd`
/// and `export`.
const PREAMBLES: &str = "cd pushd popd export set source . true : do done then fi else if for {  }";
/// The programs that only read or print.
const VIEWERS: &str = "cat head tail less more nl ls tree find fd grep egrep rg wc which type stat \
                       file pwd echo printf diff du df ps sed awk jq sort test [";
const VIEWING_SUBCOMMANDS: &str = "status log diff show list ls get describe view info help";
/// The programs whose first argument is never a subcommand, however much it looks like one.
const FILE_COMMANDS: &str = "rm cp mv ln mkdir rmdir touch chmod chown tee tar unzip sleep kill";
/// The programs whose name says nothing about a call without the script that they run.
const INTERPRETERS: &str = "sh bash zsh source python python3 node ruby perl php pwsh";
const READING_TOOLS: &str =
    "read get list ls search find grep glob view show fetch lookup describe";
const EDITING_TOOLS: &str = "edit multiedit write patch replace strreplace";
/// The verbs that mark a tool as changing something when they appear in its name.
const CHANGING_TOOLS: &str = "add append apply book cancel close create delete insert modify move \
                              overwrite post put remove rename save send set submit update";
/// The options with which a command does not do its real work.
const DRY_RUNS: &str = "--dry-run --dryrun --simulate --noop --what-if --collect-only --help";
const PLANNING_TOOLS: &str = "think todo todowrite update_plan taskcreate taskupdate";
const SHELL_TOOLS: &str = "bash sh zsh shell terminal powershell";
/// The arguments with which a shell tool is told its working folder.
const FOLDER_ARGUMENTS: [&str; 4] = ["workdir", "cwd", "working_directory", "dir_path"];

/// The form in which a tool call gives its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Style {
    /// The call's argument is a shell command line.
    Shell,
    /// The call's argument is one text that opens with a verb, as in SQL.
    Statement,
    /// The call has named arguments.
    Structured,
}

/// What a tool call does to the things that it works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    EditsFiles,
    Other,
}

/// A tool call reduced to its command, options and operands, so that it can be compared with other
/// calls.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Action {
    pub tool: String,
    pub style: Style,
    /// The name of what is called: a program with its subcommand such as `git push`, a statement's
    /// verb in capitals, or the tool's name.
    pub head: String,
    /// The call's options, such as `--force` and `CI=1`. A named argument is listed both as `limit`
    /// and as `limit: 10`.
    pub flags: BTreeSet<String>,
    /// The commands that come before the main command on its shell line, such as `cd web`.
    pub preceding_commands: BTreeSet<String>,
    /// The arguments that name what the call works on, such as files.
    pub operands: Vec<String>,
    pub effect: Effect,
    /// Whether an earlier command on the same shell line writes a file.
    pub after_edit: bool,
    /// The folder that a shell call names for its main command, with `cd` or in an argument.
    pub folder: Option<String>,
    /// The words of the main command that were written with quotes or backslashes.
    pub quoted: Vec<String>,
    /// Whether the call asks a person for approval to run outside the host's sandbox.
    pub asks_approval: bool,
    /// The call's main command, statement or arguments as text.
    pub text: String,
    /// A hash of everything that the call asked for: the whole shell line with its here-documents,
    /// or every argument.
    fingerprint: String,
}

impl Action {
    /// Works out the action of a tool call. A text argument counts as a statement when its first
    /// word is in capitals, or when `opens_with_verb` says that this tool's texts open with verbs.
    pub fn of(call: &Call<'_>, opens_with_verb: bool) -> Self {
        let command = shell_line(call.tool, call.input);
        let text = command.as_deref().or(main_text(call.input));
        let is_shell = command.is_some();
        let verb = text.and_then(opening_word);
        let in_capitals = verb.is_some_and(|verb| verb.len() > 2 && verb == verb.to_uppercase());
        let action = match (text, verb) {
            (Some(text), Some(verb)) if in_capitals || (opens_with_verb && !is_shell) => {
                Self::statement(call.tool, verb, text)
            }
            (Some(line), _) if is_shell => Self::shell(call.tool, line),
            _ => Self::structured(call.tool, call.input),
        };
        let whole = text.filter(|_| action.style == Style::Shell).map_or(&*action.text, str::trim);
        let fingerprint = call.input_hash.map_or_else(|| hash::of(&[whole]), str::to_owned);
        let given_folder = || {
            let mut given = FOLDER_ARGUMENTS.iter().filter_map(|it| call.input.get(it)?.as_str());
            given.next().filter(|_| is_shell).map(str::to_owned)
        };
        Self {
            fingerprint,
            folder: action.folder.clone().or_else(given_folder),
            asks_approval: is_shell && asks_approval(call.input),
            ..action
        }
    }

    /// Tells whether the call only thinks or plans, or is a shell loop or condition, which names no
    /// command.
    pub fn is_idle(&self) -> bool {
        is_in(PLANNING_TOOLS, &self.tool.to_lowercase())
            || (self.style == Style::Shell && is_in("if for while {", &self.head))
    }

    /// Tells whether the call only shows what it would do, as with `--dry-run`.
    pub fn is_dry_run(&self) -> bool {
        let is_off = |flag: &str| {
            ["none", "false"].iter().any(|it| self.text.contains(&format!("{flag}={it}")))
        };
        self.flags
            .iter()
            .any(|flag| (is_in(DRY_RUNS, flag) && !is_off(flag)) || flag == "dry_run: true")
    }

    /// Tells whether two calls go to the same tool with exactly the same input.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.tool, &self.fingerprint, &self.folder, self.asks_approval)
            == (&other.tool, &other.fingerprint, &other.folder, other.asks_approval)
    }

    /// Tells whether this call is another attempt at the command or tool of a failed call.
    pub fn is_retry_of(&self, failed: &Self) -> bool {
        self.attempt() == failed.attempt()
    }

    /// Returns a key that is equal for a call and its retries.
    pub fn attempt(&self) -> impl Hash + Eq {
        (&self.tool, &self.head, self.effect == Effect::EditsFiles)
    }

    /// Returns the script file that the call gives to an interpreter, such as `a.py` in `python
    /// a.py`.
    pub fn script(&self) -> Option<&str> {
        let is_file =
            |word: &&str| word.contains(['.', '/']) && !word.contains(char::is_whitespace);
        let first = self.operands.first().filter(|_| self.style == Style::Shell);
        first.map(String::as_str).filter(is_file).filter(|_| is_interpreter(&self.head))
    }

    /// Tells whether two calls both run a script, and the scripts have different file names.
    pub fn runs_another_script(&self, other: &Self) -> bool {
        let name =
            |it: &'_ Self| it.script().and_then(|it| it.rsplit('/').next()).map(str::to_owned);
        name(self).zip(name(other)).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Tells whether this call does a failed call's work by other means: it uses another command or
    /// tool with the same kind of effect on the same operands.
    pub fn is_substitute_for(&self, failed: &Self) -> bool {
        if self.style != failed.style
            || (self.effect != failed.effect && !self.may_read_like(failed))
            || (is_in(FILE_COMMANDS, self.program()) && !is_in(FILE_COMMANDS, failed.program()))
        {
            return false;
        }
        let (wanted, given) = (failed.subjects(), self.subjects());
        let shared = wanted.intersection(&given).count();
        shared > 0
            && match self.style {
                Style::Shell => self.program() != failed.program() && shared * 2 >= wanted.len(),
                Style::Statement => shared * 2 > wanted.len(),
                Style::Structured => shared == wanted.len(),
            }
    }

    /// Tells whether this tool may read the same thing as `reader` although its name has no reading
    /// verb, as `cached_price` does for `fetch_price`.
    fn may_read_like(&self, reader: &Self) -> bool {
        let noun = words_of(&reader.tool).pop().unwrap_or_default();
        (self.style, self.effect, reader.effect)
            == (Style::Structured, Effect::Other, Effect::Reads)
            && has_word(&self.tool, &noun)
            && !has_word(&self.tool, CHANGING_TOOLS)
    }

    fn program(&self) -> &str {
        self.head.split(' ').next().unwrap_or_default()
    }

    /// Returns the call's operands together with its subcommands.
    fn subjects(&self) -> BTreeSet<&str> {
        self.head.split(' ').skip(1).chain(self.operands.iter().map(String::as_str)).collect()
    }

    fn new(tool: &str, style: Style, head: &str, text: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            style,
            head: head.to_owned(),
            flags: BTreeSet::new(),
            preceding_commands: BTreeSet::new(),
            operands: Vec::new(),
            effect: Effect::Other,
            after_edit: false,
            folder: None,
            quoted: Vec::new(),
            asks_approval: false,
            text: text.trim().to_owned(),
            fingerprint: String::new(),
        }
    }

    fn statement(tool: &str, verb: &str, text: &str) -> Self {
        let words =
            text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        Self {
            operands: words.skip(1).map(str::to_lowercase).collect(),
            effect: if is_in(READING_TOOLS, &verb.to_lowercase()) {
                Effect::Reads
            } else {
                Effect::Other
            },
            ..Self::new(
                tool,
                Style::Statement,
                &verb.to_uppercase(),
                text.trim().trim_end_matches(';'),
            )
        }
    }

    fn structured(tool: &str, input: &Value) -> Self {
        let mut action = Self::new(tool, Style::Structured, tool, &input.to_string());
        for (name, value) in arguments(input) {
            let value = value.to_string();
            action.flags.insert(name.clone());
            action.flags.extend((value.len() <= 24).then(|| format!("{name}: {value}")));
            action.operands.push(value);
        }
        let changes_a_file = has_word(tool, CHANGING_TOOLS) && has_word(tool, "file files code");
        if changes_a_file || has_word(tool, EDITING_TOOLS) {
            action.effect = Effect::EditsFiles;
        } else if has_word(tool, READING_TOOLS) {
            action.effect = Effect::Reads;
        }
        action
    }

    /// Works out the action of a shell line, which is its last command that does more than read, or
    /// else its first command.
    pub fn shell(tool: &str, line: &str) -> Self {
        let commands = shell::split(line);
        // `heads` has the first command of each pipeline, and each action has its index in `heads`.
        let mut actions = Vec::<(usize, Self)>::new();
        let mut heads = Vec::new();
        for command in &commands {
            match actions.last_mut() {
                Some((_, source)) if command.piped => {
                    let saves = command.writes || command.words[0] == "tee";
                    if saves && source.effect == Effect::Reads {
                        source.effect = Effect::EditsFiles;
                    }
                }
                _ => {
                    actions.extend(Self::command(tool, command).map(|it| (heads.len(), it)));
                    heads.push(command);
                }
            }
        }
        let main = actions.iter().rposition(|(_, it)| it.effect != Effect::Reads).unwrap_or(0);
        let after_edit = actions.iter().take(main).any(|(_, it)| it.effect == Effect::EditsFiles);
        let Some((at, action)) = actions.into_iter().nth(main) else {
            let first = commands.first().map_or("", |command| &command.words[0]);
            return Self::new(tool, Style::Shell, first, line);
        };
        let lead = heads[..at].iter().map(|command| command.words.join(" ")).collect();
        let folder = heads[..at].iter().rev().find_map(|command| match &command.words[..] {
            [program, .., folder] if is_change_of_folder(program) => Some(folder.clone()),
            _ => None,
        });
        Self { after_edit, preceding_commands: lead, folder, ..action }
    }

    /// Works out the action of one shell command. Returns `None` for a command that only prepares,
    /// such as `cd`.
    fn command(tool: &str, command: &shell::Command) -> Option<Self> {
        let (prefix, words) = wrappers::split_prefix(&command.words);
        let (program, mut rest) = match words {
            [python, m, module, rest @ ..] if python.contains("python") && m == "-m" => {
                (module.as_str(), rest)
            }
            [path, rest @ ..] if path.starts_with('/') => (path.rsplit('/').next()?, rest),
            [program, rest @ ..] => (program.trim_start_matches("./"), rest),
            [] => return None,
        };
        if is_in(PREAMBLES, program) {
            return None;
        }
        let mut action = Self::new(tool, Style::Shell, program, &command.words.join(" "));
        action.quoted = command.quoted.iter().map(|&at| command.words[at].clone()).collect();
        let mut reads = is_in(VIEWERS, program);
        if !reads && !is_in(FILE_COMMANDS, program) {
            // `run` only introduces the real subcommand, as in `npm run build`.
            while let [word, after @ ..] = rest
                && is_subcommand(word, action.head != program)
                && (action.head == program || action.head.ends_with(" run"))
            {
                action.head = format!("{} {word}", action.head);
                rest = after;
                reads = is_in(VIEWING_SUBCOMMANDS, word);
            }
        }
        let counts_as_flag = |word: &&String| wrappers::is_assignment(word) || *word == "sudo";
        action.flags.extend(prefix.iter().filter(counts_as_flag).cloned());
        for word in rest {
            match word.split('=').next().filter(|flag| flag.starts_with('-') && flag.len() > 1) {
                Some(flag) => drop(action.flags.insert(flag.to_owned())),
                None => action.operands.push(word.clone()),
            }
        }
        let in_place =
            is_in("sed perl", program) && action.flags.iter().any(|flag| flag.starts_with("-i"));
        if in_place || (reads && command.writes) || is_in("patch apply_patch", program) {
            action.effect = Effect::EditsFiles;
        } else if reads || action.flags.iter().any(|flag| is_in("--help --version", flag)) {
            action.effect = Effect::Reads;
        }
        Some(action)
    }
}

/// Returns the shell line that a tool call runs, or `None` if the call is not to a shell.
pub fn shell_line(tool: &str, input: &Value) -> Option<String> {
    let command = input.get("command").or(input.get("cmd"));
    let command = command.filter(|_| !has_word(tool, EDITING_TOOLS)).and_then(command_line);
    command.or_else(|| main_text(input).filter(|_| has_word(tool, SHELL_TOOLS)).map(str::to_owned))
}

/// Hashes all that a tool call asks for: its shell line, or else its whole input. The hash lets
/// [`Action::is_same_as`] compare calls whose input has since been shortened.
pub fn input_hash(tool: &str, input: &Value) -> String {
    hash::of(&[shell_line(tool, input).unwrap_or_else(|| input.to_string()).trim()])
}

/// Tells whether a shell command of this name changes the working folder.
pub fn is_change_of_folder(program: &str) -> bool {
    is_in("cd pushd Set-Location", program)
}

/// Tells whether a shell call's arguments ask for escalated permissions, which a host then asks a
/// person to approve.
fn asks_approval(input: &Value) -> bool {
    input.as_object().into_iter().flatten().any(|(name, value)| {
        name.ends_with("_permissions")
            && match value {
                Value::Bool(is_on) => *is_on,
                Value::String(level) => level.contains("escalated"),
                Value::Array(wanted) => !wanted.is_empty(),
                _ => false,
            }
    })
}

pub fn is_interpreter(program: &str) -> bool {
    is_in(INTERPRETERS, program)
}

/// Tells whether a command or a tool only reads, judging by its name, such as `git status` or
/// `read_file`.
pub fn only_reads(head: &str) -> bool {
    let mut words = head.split(' ');
    words.next().is_some_and(|first| is_in(VIEWERS, first) || has_word(first, READING_TOOLS))
        || words.any(|word| is_in(VIEWING_SUBCOMMANDS, word))
}

/// Lists a call's named arguments. An argument inside an object is named by its path, such as
/// `fields.priority`.
fn arguments(input: &Value) -> Vec<(String, &Value)> {
    let mut all = Vec::new();
    for (name, value) in input.as_object().into_iter().flatten() {
        match arguments(value) {
            inner if inner.is_empty() => all.push((name.clone(), value)),
            inner => all.extend(inner.into_iter().map(|(key, it)| (format!("{name}.{key}"), it))),
        }
    }
    all
}

/// Returns the one text that a tool call is about: the input itself, its only argument, or its
/// `query` or `statement` argument.
pub fn main_text(input: &Value) -> Option<&str> {
    match input {
        Value::Object(fields) if fields.len() == 1 => fields.values().next()?.as_str(),
        Value::Object(fields) => fields.get("query").or(fields.get("statement"))?.as_str(),
        other => other.as_str(),
    }
}

/// Describes a tool call's input for a person: its command or its main text, or else all its
/// arguments as JSON.
pub fn in_brief(input: &Value) -> Option<String> {
    let command = input.get("command").and_then(command_line);
    let text = command.or_else(|| main_text(input).map(str::to_owned));
    text.or_else(|| (!input.is_null()).then(|| input.to_string()))
}

/// Returns the first word of a text, if that word is all letters and more text follows it.
pub fn opening_word(text: &str) -> Option<&str> {
    let (word, _) = text.trim().split_once(char::is_whitespace)?;
    word.chars().all(|c| c.is_ascii_alphabetic()).then_some(word)
}

/// Returns the shell line of a command that is given as a string, or as a list such as `["bash",
/// "-lc", "make"]`.
pub fn command_line(command: &Value) -> Option<String> {
    let Value::Array(words) = command else { return command.as_str().map(str::to_owned) };
    match &words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc", line] => Some((*line).to_owned()),
        words => Some(words.join(" ")),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Tells whether a name such as `read_file` or `WebFetch` holds one of the words in `list`.
fn has_word(name: &str, list: &str) -> bool {
    is_in(list, &name.to_lowercase()) || words_of(name).iter().any(|word| is_in(list, word))
}

/// Splits a tool's name into lower-case words, at its capitals and its punctuation.
fn words_of(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(c.to_ascii_lowercase())])
        .flatten()
        .collect();
    spaced.split([' ', '_', '-', '.']).map(str::to_owned).collect()
}

/// Tells whether a word looks like a subcommand. The name of a project's own script, as after `npm
/// run`, may also have digits, as `e2e` does.
fn is_subcommand(word: &str, is_script: bool) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c == '-' || c == ':';
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| is_plain(c) || (is_script && c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::trace::Reply;

    fn action(tool: &str, input: Value) -> Action {
        Action::of(
            &Call {
                step: 0,
                tool,
                input: &input,
                input_hash: None,
                turn: 0,
                reply: Reply::Missing,
                reply_step: None,
            },
            false,
        )
    }

    fn sh(line: &str) -> Action {
        action("Bash", json!({"command": line, "description": "x"}))
    }

    #[test]
    fn a_line_stands_for_the_command_that_matters() {
        for (line, head, effect) in [
            ("cd app && CI=1 npm run build 2>&1 | tail -5", "npm run build", Effect::Other),
            ("git add -A && git push origin x && git status", "git push", Effect::Other),
            ("timeout 60 /usr/bin/python3 -m pytest a.py", "pytest", Effect::Other),
            ("cat <<EOF > a.py\nmake\nEOF", "cat", Effect::EditsFiles),
            ("grep -rn todo src | head", "grep", Effect::Reads),
            ("mkdir build", "mkdir", Effect::Other),
        ] {
            assert_eq!((sh(line).head.as_str(), sh(line).effect), (head, effect), "{line}");
        }
        assert_eq!(action("shell", json!({"command": ["zsh", "-lc", "git log"]})).head, "git log");
        assert_eq!(action("kv", json!({"query": "PUT a 1;"})).head, "PUT");
        assert_eq!(action("WebFetch", json!({"url": "x"})).effect, Effect::Reads);
    }

    #[test]
    fn looking_at_a_file_does_not_stand_in_for_running_it() {
        let failed = sh("python -m pytest t/a.py");
        assert!(sh("./run-tests t/a.py").is_substitute_for(&failed));
        assert!(!sh("head t/a.py").is_substitute_for(&failed));
        assert!(!sh("rm t/a.py").is_substitute_for(&failed));
        assert!(sh("pnpm install").is_substitute_for(&sh("npm install")));
    }

    #[test]
    fn a_long_line_takes_memory_in_proportion() {
        let line: String = (0..30_000).map(|n| format!("make a{n};")).collect();
        assert_eq!(action("Bash", json!({"command": line})).preceding_commands.len(), 29_999);
    }
}
