//! What a call was trying to do, in terms that let two calls be compared.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use serde_json::Value;

use super::{Call, shell, wrappers};

/// Commands that only set the scene for the one that matters.
const PREAMBLES: &str = "cd pushd popd export set source . true : do done then fi else if for {  }";
const VIEWERS: &str = "cat head tail less more nl ls tree find fd grep egrep rg wc which type stat \
                       file pwd echo printf diff du df ps sed awk jq sort test [";
const VIEWING_SUBCOMMANDS: &str = "status log diff show list ls get describe view info help";
/// Commands whose first argument is a file, however much it looks like a subcommand.
const FILE_COMMANDS: &str = "rm cp mv ln mkdir rmdir touch chmod chown tee tar unzip sleep kill";
/// These say nothing without the script that they run.
const INTERPRETERS: &str = "sh bash zsh source python python3 node ruby perl php pwsh";
const READING_TOOLS: &str =
    "read get list ls search find grep glob view show fetch lookup describe";
const EDITING_TOOLS: &str = "edit multiedit write patch replace strreplace";
/// Verbs in the names of tools that change something.
const CHANGING_TOOLS: &str = "add append apply book cancel close create delete insert modify move \
                              overwrite post put remove rename save send set submit update";
/// Options with which a command does not do its work.
const DRY_RUNS: &str = "--dry-run --dryrun --simulate --noop --what-if --collect-only --help";
const PLANNING_TOOLS: &str = "think todo todowrite update_plan taskcreate taskupdate";
const SHELL_TOOLS: &str = "bash sh zsh shell terminal powershell";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Style {
    /// A shell command line.
    Shell,
    /// One text that opens with a verb, as in a query or command language.
    Statement,
    /// Named arguments.
    Structured,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    EditsFiles,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Action {
    pub tool: String,
    pub style: Style,
    /// `git push`, a statement's verb in capitals, or the tool's name.
    pub head: String,
    /// Options: `--force`, `CI=1`, or an argument as both `limit` and `limit: 10`.
    pub flags: BTreeSet<String>,
    /// The commands before it on its line, such as `cd web`.
    pub lead: BTreeSet<String>,
    /// What it works on.
    pub operands: Vec<String>,
    pub effect: Effect,
    /// A command before it on its line writes a file.
    pub after_edit: bool,
    /// The command as it was written.
    pub text: String,
    /// A hash of all that was asked: the whole line with its here-documents, or every argument.
    fingerprint: u64,
}

impl Action {
    /// Reads a call. A text argument counts as a statement when its first word is in capitals,
    /// or when the caller knows that this tool's texts open with verbs.
    pub fn of(call: &Call<'_>, opens_with_verb: bool) -> Self {
        let command = call.input.get("command").or(call.input.get("cmd"));
        let command =
            command.filter(|_| !has_word(call.tool, EDITING_TOOLS)).and_then(command_line);
        let text = command.as_deref().or(main_text(call.input));
        let is_shell = command.is_some() || has_word(call.tool, SHELL_TOOLS);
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
        Self {
            fingerprint: BuildHasherDefault::<DefaultHasher>::default().hash_one(whole),
            ..action
        }
    }

    /// Whether it only thinks or plans, or is a shell's loop or condition, which names no command.
    pub fn is_idle(&self) -> bool {
        is_in(PLANNING_TOOLS, &self.tool.to_lowercase())
            || (self.style == Style::Shell && is_in("if for while {", &self.head))
    }

    /// Whether it only says what it would do.
    pub fn is_dry_run(&self) -> bool {
        let is_off = |flag: &str| {
            ["none", "false"].iter().any(|it| self.text.contains(&format!("{flag}={it}")))
        };
        self.flags
            .iter()
            .any(|flag| (is_in(DRY_RUNS, flag) && !is_off(flag)) || flag == "dry_run: true")
    }

    /// Whether this is the very same call.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.tool == other.tool && self.fingerprint == other.fingerprint
    }

    /// Whether this is another attempt at the same command or tool.
    pub fn is_retry_of(&self, failed: &Self) -> bool {
        self.attempt() == failed.attempt()
    }

    /// What a call has in common with its retries.
    pub fn attempt(&self) -> impl Hash + Eq {
        (&self.tool, &self.head, self.effect == Effect::EditsFiles)
    }

    /// The file that it gives to an interpreter.
    pub fn script(&self) -> Option<&str> {
        let is_file =
            |word: &&str| word.contains(['.', '/']) && !word.contains(char::is_whitespace);
        let first = self.operands.first().filter(|_| self.style == Style::Shell);
        first.map(String::as_str).filter(is_file).filter(|_| is_interpreter(&self.head))
    }

    /// Whether both run a script, and not the same one.
    pub fn runs_another_script(&self, other: &Self) -> bool {
        let name =
            |it: &'_ Self| it.script().and_then(|it| it.rsplit('/').next()).map(str::to_owned);
        name(self).zip(name(other)).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Whether this does the failed call's work by other means: another command or tool of the
    /// same nature, given the same things to work on.
    pub fn stands_in_for(&self, failed: &Self) -> bool {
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

    /// A tool's name need not say that it reads: `cached_price` does what `fetch_price` does.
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

    /// The operands and any subcommand.
    fn subjects(&self) -> BTreeSet<&str> {
        self.head.split(' ').skip(1).chain(self.operands.iter().map(String::as_str)).collect()
    }

    fn new(tool: &str, style: Style, head: &str, text: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            style,
            head: head.to_owned(),
            flags: BTreeSet::new(),
            lead: BTreeSet::new(),
            operands: Vec::new(),
            effect: Effect::Other,
            after_edit: false,
            text: text.trim().to_owned(),
            fingerprint: 0,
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

    /// A line stands for its last command that does something, or else for its first.
    fn shell(tool: &str, line: &str) -> Self {
        let commands = shell::split(line);
        let (mut actions, mut heads) = (Vec::<(usize, Self)>::new(), Vec::new());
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
        Self { after_edit, lead, ..action }
    }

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
        let mut reads = is_in(VIEWERS, program);
        if !reads && !is_in(FILE_COMMANDS, program) {
            // `run` only introduces the real subcommand, as in `npm run build`.
            while let [word, after @ ..] = rest
                && is_subcommand(word, action.head != program)
                && (action.head == program || action.head.ends_with(" run"))
            {
                (action.head, rest) = (format!("{} {word}", action.head), after);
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

pub fn is_interpreter(program: &str) -> bool {
    is_in(INTERPRETERS, program)
}

/// Whether a command or a tool of this name only looks at things.
pub fn only_reads(head: &str) -> bool {
    let mut words = head.split(' ');
    words.next().is_some_and(|first| is_in(VIEWERS, first) || has_word(first, READING_TOOLS))
        || words.any(|word| is_in(VIEWING_SUBCOMMANDS, word))
}

/// Those inside an object go by their path, such as `fields.priority`.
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

/// A call's one text: the input itself, its only argument, or the argument named as its query.
pub fn main_text(input: &Value) -> Option<&str> {
    match input {
        Value::Object(fields) if fields.len() == 1 => fields.values().next()?.as_str(),
        Value::Object(fields) => fields.get("query").or(fields.get("statement"))?.as_str(),
        other => other.as_str(),
    }
}

/// A call's arguments for a person: its command or its one text, or else all of them.
pub fn in_brief(input: &Value) -> Option<String> {
    let command = input.get("command").and_then(command_line);
    let text = command.or_else(|| main_text(input).map(str::to_owned));
    text.or_else(|| (!input.is_null()).then(|| input.to_string()))
}

/// The first word, if it is all letters and more follows.
pub fn opening_word(text: &str) -> Option<&str> {
    let (word, _) = text.trim().split_once(char::is_whitespace)?;
    word.chars().all(|c| c.is_ascii_alphabetic()).then_some(word)
}

/// A command given as a line, or as a list such as `["bash", "-lc", "make"]`.
pub fn command_line(command: &Value) -> Option<String> {
    let Value::Array(words) = command else { return command.as_str().map(str::to_owned) };
    match &words.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        [_, "-c" | "-lc", line] => Some((*line).to_owned()),
        words => Some(words.join(" ")),
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Whether a name such as `read_file` or `WebFetch` holds one of the listed words.
fn has_word(name: &str, list: &str) -> bool {
    is_in(list, &name.to_lowercase()) || words_of(name).iter().any(|word| is_in(list, word))
}

fn words_of(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(c.to_ascii_lowercase())])
        .flatten()
        .collect();
    spaced.split([' ', '_', '-', '.']).map(str::to_owned).collect()
}

/// A project names its own scripts, and may use digits: `e2e`, `i18n`.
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
        assert!(sh("./run-tests t/a.py").stands_in_for(&failed));
        assert!(!sh("head t/a.py").stands_in_for(&failed));
        assert!(!sh("rm t/a.py").stands_in_for(&failed));
        assert!(sh("pnpm install").stands_in_for(&sh("npm install")));
    }

    #[test]
    fn a_long_line_takes_memory_in_proportion() {
        let line: String = (0..30_000).map(|n| format!("make a{n};")).collect();
        assert_eq!(action("Bash", json!({"command": line})).lead.len(), 29_999);
    }
}
