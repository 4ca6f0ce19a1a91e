//! Works out what a tool call was trying to do, in terms that let two calls be compared.
//!
//! `input` reads a call's arguments, and `tool_name` tells what a tool does from its name.

mod input;
mod tool_name;

use std::collections::BTreeSet;
use std::hash::Hash;

use serde_json::Value;

pub use input::{
    command_line, given_folder, given_path, in_brief, input_hash, main_text, opening_word,
    shell_line,
};

use super::{Call, shell, wrappers};
use crate::base::hash;
use crate::base::word_list::has;
use tool_name::{CHANGING_TOOLS, PLANNING_TOOLS, READING_TOOLS, ToolName};

/// The shell commands and keywords that only prepare for a shell line's main command, such as `cd`
/// and `export`.
const PREAMBLES: &str = "cd pushd popd export set source . true : do done then fi else if for {  }";
/// The programs that only read or print.
const VIEWERS: &str = "cat head tail less more nl ls tree find fd grep egrep rg wc which type stat \
                       file pwd echo printf diff du df ps sed awk jq sort test [";
const VIEWING_SUBCOMMANDS: &str = "status log diff show list ls get describe view info help";
/// The programs whose first argument is never a subcommand, however much it looks like one.
const FILE_COMMANDS: &str = "rm cp mv ln mkdir rmdir touch chmod chown tee tar unzip sleep kill";
/// The interpreters, such as `bash`, whose name says nothing about what a command does unless the
/// script is named too.
const INTERPRETERS: &str = "sh bash zsh source python python3 node ruby perl php pwsh";
/// The options, such as `--dry-run`, with which a command does not do its real work.
const DRY_RUNS: &str = "--dry-run --dryrun --simulate --noop --what-if --collect-only --help";

/// The form in which a tool call gives its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Style {
    /// The call's argument is a shell command line.
    Shell,
    /// The call's argument is one text that opens with a verb, as in SQL.
    Statement,
    /// The tool call has named arguments, and is not a shell line or a statement such as SQL.
    Structured,
}

/// The kind of effect that a tool call has on its files or other targets, such as only reading
/// them.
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
    /// The folder in which a shell tool call runs its main command, if the call names one with `cd`
    /// or in an argument.
    pub folder: Option<String>,
    /// The words of a shell line's main command that were written with quotes or backslashes.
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
    /// Reduces a tool call to its command, options and operands. A text argument is read as a
    /// statement, as in SQL, when its first word is in capitals, or when `opens_with_verb` says
    /// that this tool's texts start with a verb.
    pub fn of(call: &Call<'_>, opens_with_verb: bool) -> Self {
        let line = shell_line(call.tool, call.input);
        Self::of_text(call, line.as_deref(), opens_with_verb)
            .unwrap_or_else(|| Self::of_arguments(call.tool, call.input, call.input_hash))
    }

    /// Reduces a tool call that runs a shell `line`, or a statement such as SQL, to its command,
    /// options and operands. Returns `None` for any other call.
    pub fn of_text(call: &Call<'_>, line: Option<&str>, opens_with_verb: bool) -> Option<Self> {
        let text = line.or_else(|| main_text(call.input))?;
        let is_shell = line.is_some();
        let is_verb = |word: &&str| {
            let in_capitals = word.len() > 2 && !word.contains(char::is_lowercase);
            in_capitals || (opens_with_verb && !is_shell)
        };
        let mut action = match opening_word(text).filter(is_verb) {
            Some(verb) => Self::statement(call.tool, verb, text),
            None => Self::shell(call.tool, line?),
        };
        let whole = if action.style == Style::Shell { text.trim() } else { &action.text };
        action.fingerprint = fingerprint(whole, call.input_hash);
        if is_shell {
            action.folder = action.folder.or_else(|| given_folder(call.input).map(str::to_owned));
            action.asks_approval = input::asks_approval(call.input);
        }
        Some(action)
    }

    /// Reduces a tool call with named arguments to a form that can be compared with other calls.
    /// `input_hash` is the hash of the whole input, if `input` has been shortened.
    pub fn of_arguments(tool: &str, input: &Value, input_hash: Option<&str>) -> Self {
        let mut action = Self::new(tool, Style::Structured, tool, &input.to_string());
        for (name, value) in input::arguments(input) {
            let value = value.to_string();
            action.flags.extend((value.len() <= 24).then(|| format!("{name}: {value}")));
            action.flags.insert(name);
            action.operands.push(value);
        }
        action.effect = effect_of_tool(tool);
        action.fingerprint = fingerprint(&action.text, input_hash);
        action
    }

    /// Tells whether a tool call has no command to compare with others, because it only thinks or
    /// plans, or is a shell loop or condition.
    pub fn is_idle(&self) -> bool {
        PLANNING_TOOLS.has_in_any_case(&self.tool)
            || (self.style == Style::Shell && has("if for while {", &self.head))
    }

    /// Tells whether the call only shows what it would do, as with `--dry-run`.
    pub fn is_dry_run(&self) -> bool {
        let is_off = |flag: &str| {
            ["none", "false"].iter().any(|it| self.text.contains(&format!("{flag}={it}")))
        };
        self.flags
            .iter()
            .any(|flag| (has(DRY_RUNS, flag) && !is_off(flag)) || flag == "dry_run: true")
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

    /// Returns a key for grouping tool calls, which is equal for a call and for the agent's retries
    /// of it.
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
            || (has(FILE_COMMANDS, self.program()) && !has(FILE_COMMANDS, failed.program()))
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

    /// Tells whether this call's tool may read the same data as the tool of the call `reader`,
    /// although its name has no verb such as `get` or `read`. For example, `cached_price` may read
    /// what `fetch_price` does.
    fn may_read_like(&self, reader: &Self) -> bool {
        let name = ToolName(&self.tool);
        (self.style, self.effect, reader.effect)
            == (Style::Structured, Effect::Other, Effect::Reads)
            && name.has_last_word_of(ToolName(&reader.tool))
            && !name.has_word(&CHANGING_TOOLS)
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
            effect: if READING_TOOLS.has_in_any_case(verb) { Effect::Reads } else { Effect::Other },
            ..Self::new(
                tool,
                Style::Statement,
                &verb.to_uppercase(),
                text.trim().trim_end_matches(';'),
            )
        }
    }

    /// Reduces a shell line to its main command, with that command's options and operands. The main
    /// command is the last one that does more than read, or else the first.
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

    /// Reduces one shell command to its name, options and operands. Returns `None` for a command
    /// that only prepares for another, such as `cd`.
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
        if has(PREAMBLES, program) {
            return None;
        }
        let mut action = Self::new(tool, Style::Shell, program, &command.words.join(" "));
        action.quoted = command.quoted.iter().map(|&at| command.words[at].clone()).collect();
        let mut reads = has(VIEWERS, program);
        if !reads && !has(FILE_COMMANDS, program) {
            // `run` only introduces the real subcommand, as in `npm run build`.
            while let [word, after @ ..] = rest
                && is_subcommand(word, action.head != program)
                && (action.head == program || action.head.ends_with(" run"))
            {
                action.head = format!("{} {word}", action.head);
                rest = after;
                reads = has(VIEWING_SUBCOMMANDS, word);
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
            has("sed perl", program) && action.flags.iter().any(|flag| flag.starts_with("-i"));
        if in_place || (reads && command.writes) || has("patch apply_patch", program) {
            action.effect = Effect::EditsFiles;
        } else if reads || action.flags.iter().any(|flag| has("--help --version", flag)) {
            action.effect = Effect::Reads;
        }
        Some(action)
    }
}

fn fingerprint(asked_for: &str, known: Option<&str>) -> String {
    known.map_or_else(|| hash::of(&[asked_for]), str::to_owned)
}

/// Tells what a tool that takes named arguments does, judging by its name.
pub fn effect_of_tool(tool: &str) -> Effect {
    ToolName(tool).effect()
}

/// Tells whether a shell command of this name changes the working folder.
pub fn is_change_of_folder(program: &str) -> bool {
    has("cd pushd Set-Location", program)
}

pub fn is_interpreter(program: &str) -> bool {
    has(INTERPRETERS, program)
}

/// Tells whether a command or a tool only reads, judging by its name, such as `git status` or
/// `read_file`.
pub fn only_reads(head: &str) -> bool {
    let mut words = head.split(' ');
    words
        .next()
        .is_some_and(|first| has(VIEWERS, first) || ToolName(first).has_word(&READING_TOOLS))
        || words.any(|word| has(VIEWING_SUBCOMMANDS, word))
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

    fn action(tool: &str, input: Value) -> Action {
        Action::of(&Call::unanswered(tool, &input), false)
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
