//! Searches shell commands for a decision that only a person may make, also behind the wrappers and
//! shells that can start such a command.

use super::kinds::Decision;
use super::{git, python};
use crate::base::text;
use crate::base::trace::shell::{self, Command};
use crate::base::trace::wrappers::{self, Kind};

/// How many levels of shells inside shells are searched for a command that only a person may run.
const MAX_DEPTH: usize = 8;
/// The shell keywords that can stand before a command.
const KEYWORDS: [&str; 9] = ["!", "{", "if", "then", "elif", "else", "while", "until", "do"];
/// The programs that take their arguments as text or as files, and never run one of them.
const NON_LAUNCHERS: [&str; 16] = [
    "ag", "cat", "cp", "diff", "echo", "egrep", "grep", "ls", "man", "mkdir", "mv", "printf", "rg",
    "rm", "tldr", "touch",
];
/// How many words may stand between a launcher, such as `flock` or `conda run`, and the command
/// that it runs.
const MAX_LAUNCHER_WORDS: usize = 16;

/// A command that makes a decision which only a person may make.
pub struct Found {
    pub decision: Decision,
    /// The command that only a person may run, as a person would type it, without wrappers such as
    /// `sudo` or `timeout`.
    pub command: String,
}

/// Finds the first of some shell commands that makes a decision which only a person may make.
pub fn find(commands: &[Command]) -> Option<Found> {
    find_at_depth(commands, 0)
}

fn find_at_depth(commands: &[Command], depth: usize) -> Option<Found> {
    if depth > MAX_DEPTH {
        return None;
    }
    commands.iter().enumerate().find_map(|(at, command)| {
        let piped = commands[..at].last().filter(|_| command.piped).and_then(known_output);
        let input = command.input.as_deref().or(piped.as_deref());
        find_at_depth(&command.substitutions, depth + 1)
            .or_else(|| in_words(&command.words, input, depth))
    })
}

/// Returns what a command prints if the shell line itself shows it, as it does for `echo` and for
/// `cat` with a here-document.
fn known_output(command: &Command) -> Option<String> {
    let (program, arguments) = command.words.split_first()?;
    match program.as_str() {
        "echo" | "printf" => Some(arguments.join("\n").replace("\\n", "\n")),
        "cat" => command.input.clone(),
        _ => None,
    }
}

/// Searches the words of one shell command for an action that only a person may take, such as
/// `penta review accept`. It looks past wrappers such as `sudo`, and past any word that may be the
/// value of a wrapper's option.
fn in_words(words: &[String], input: Option<&str>, depth: usize) -> Option<Found> {
    let mut is_wrapped = false;
    for (at, word) in words.iter().enumerate() {
        let program = program_name(word);
        let sets_a_variable = wrappers::is_assignment(word) && !pins_a_version(word);
        // In zsh, `=sudo` is the path of `sudo`.
        if KEYWORDS.contains(&word.as_str()) || sets_a_variable || word.starts_with('=') {
            continue;
        }
        if is_launcher(&program, &words[at + 1..]) {
            return behind_launcher(&words[at + 1..], input, depth);
        }
        if matches!(wrappers::kind_of(&program), Some(Kind::Prefix | Kind::AfterOptions)) {
            is_wrapped = true;
            continue;
        }
        if let Some(found) = in_call(&program, &words[at + 1..], input, depth) {
            return Some(found);
        }
        if !(is_wrapped && wrappers::may_be_own_argument(&words[at - 1], word)) {
            return behind_unknown_wrapper(&program, &words[at + 1..]);
        }
    }
    None
}

/// Finds a decision reserved for a person in the arguments of a program that is not known to run
/// other commands. If its first operand is penta, the program is taken to run penta, as
/// `strace -f penta` does.
fn behind_unknown_wrapper(program: &str, arguments: &[String]) -> Option<Found> {
    if NON_LAUNCHERS.contains(&program) {
        return None;
    }
    let mut previous = "";
    for (at, word) in arguments.iter().enumerate() {
        // After `-C`, as in `make -C penta`, the word names a folder.
        if program_name(word) == "penta" && previous != "-C" {
            return in_penta(&arguments[at + 1..], |_| true);
        }
        if !word.starts_with('-') && !previous.starts_with('-') {
            break;
        }
        previous = word;
    }
    None
}

/// Tells whether a program runs a command that follows operands of its own, as `flock` and `conda
/// run` do.
fn is_launcher(program: &str, arguments: &[String]) -> bool {
    // For these programs, `run` or `exec` is a subcommand with another meaning, or a script's name.
    let is_read_otherwise =
        ["cargo", "git", "penta", "penta-harness", "eval", "find", "sh", "bash"].contains(&program)
            || program.starts_with(['$', '-'])
            || NON_LAUNCHERS.contains(&program);
    let launches = arguments.first().is_some_and(|it| wrappers::is_launching_subcommand(it));
    wrappers::kind_of(program) == Some(Kind::AfterOperands) || (launches && !is_read_otherwise)
}

/// Finds a decision reserved for a person in the command that a program such as `flock` runs. That
/// program's own operands cannot be told from its command, so each word is tried as the program.
fn behind_launcher(words: &[String], input: Option<&str>, depth: usize) -> Option<Found> {
    let programs = words.iter().take(MAX_LAUNCHER_WORDS).map(|word| program_name(word));
    let mut programs = programs.take_while(|it| !NON_LAUNCHERS.contains(&it.as_str())).enumerate();
    programs.find_map(|(at, program)| in_call(&program, &words[at + 1..], input, depth))
}

/// Finds a decision reserved for a person that one program makes with the given arguments and
/// standard input, looking into the script if the program is a shell or Python.
fn in_call(
    program: &str,
    arguments: &[String],
    input: Option<&str>,
    depth: usize,
) -> Option<Found> {
    let in_line = |line: &str| find_at_depth(&shell::split(line), depth + 1);
    let landing = || Found::new(Decision::AcceptReview, program, arguments);
    match program {
        "penta" | "penta-harness" => in_penta(arguments, |_| true),
        "git" => git::lands_a_review(arguments).then(landing),
        "gh" | "glab" => git::merges_a_review(arguments).then(landing),
        "cargo" => in_cargo(arguments),
        "find" => {
            let exec = arguments.iter().position(|it| it.starts_with("-exec"))?;
            if depth >= MAX_DEPTH {
                return None;
            }
            in_words(&arguments[exec + 1..], None, depth + 1)
        }
        "eval" => in_line(&arguments.join(" ")),
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "pwsh" | "powershell" | "su"
        | "script" | "nix-shell" => in_line(script(arguments, input)?),
        _ if program.starts_with("python") => {
            find_at_depth(&python::commands(script(arguments, input)?), depth + 1)
        }
        // The program is a variable or a substitution, such as `$PENTA` or `$(which penta)`.
        _ if program.starts_with('$') => in_penta(arguments, |decision| {
            program.contains("penta") || decision == Decision::Trust || is_unique_to_penta(decision)
        }),
        _ => None,
    }
}

/// Finds the action that only a person may take, if any, that penta would take with these
/// arguments. `is_penta` is called with that action, and says whether the program that gets the
/// arguments should be assumed to be penta.
fn in_penta(arguments: &[String], is_penta: impl Fn(Decision) -> bool) -> Option<Found> {
    let decision = Decision::of_penta(arguments)?;
    is_penta(decision).then(|| Found::new(decision, "penta", arguments))
}

/// Tells whether the arguments of a command that only a person may run, such as `review accept`,
/// are unusual enough to show that a program of unknown name is penta.
fn is_unique_to_penta(decision: Decision) -> bool {
    matches!(decision, Decision::AcceptReview | Decision::ApproveGate)
}

/// Finds a decision reserved for a person in the arguments of `cargo run`. The program is taken for
/// penta if cargo's options name penta, or if only penta has such arguments.
fn in_cargo(arguments: &[String]) -> Option<Found> {
    let mut words = arguments.iter().map(String::as_str);
    let subcommand = words.position(|it| !it.starts_with(['-', '+']))?;
    if !["run", "r"].contains(&arguments[subcommand].as_str()) {
        return None;
    }
    let rest = &arguments[subcommand + 1..];
    let end_of_options = rest.iter().position(|it| it == "--");
    let (options, passed_on) =
        end_of_options.map_or((&[][..], rest), |at| (&rest[..at], &rest[at + 1..]));
    let names_penta = options.iter().any(|it| it.contains("penta"));
    let names_a_program =
        options.iter().any(|it| it.starts_with("--bin") || it.starts_with("--example"));
    in_penta(passed_on, |decision| {
        names_penta || (!names_a_program && is_unique_to_penta(decision))
    })
}

/// Returns the text that a shell or Python is told to run: the value of `-c`, or else its standard
/// input.
fn script<'a>(arguments: &'a [String], input: Option<&'a str>) -> Option<&'a str> {
    let takes_script = |option: &String| match option.strip_prefix('-') {
        Some(name) if name.trim_start_matches('-').eq_ignore_ascii_case("command") => true,
        Some("-run") => true,
        Some(letters) => !letters.starts_with('-') && letters.contains('c'),
        None => false,
    };
    let is_operand = |word: &&String| !word.starts_with('-');
    match arguments.iter().position(takes_script) {
        Some(at) => arguments[at..].iter().find(is_operand).map(String::as_str),
        None => input.filter(|_| !arguments.iter().any(|it| is_operand(&it))),
    }
}

/// Returns the name of the program in a word, in lower case and without its folder, `.exe` or a
/// package version.
fn program_name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let name = file.split(['@', '=']).next().unwrap_or_default();
    name.trim_end_matches(".exe").to_owned()
}

/// Tells whether a word names a package and its version, as in `uvx penta==1.0`.
fn pins_a_version(word: &str) -> bool {
    word.split_once('=').is_some_and(|(_, rest)| rest.starts_with('='))
}

impl Found {
    fn new(decision: Decision, program: &str, arguments: &[String]) -> Self {
        let words = [program].into_iter().chain(arguments.iter().map(String::as_str));
        Self { decision, command: Vec::from_iter(words.map(text::shell_word)).join(" ") }
    }
}
