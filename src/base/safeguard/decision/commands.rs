//! Finding a person's decision among shell commands, behind the wrappers and shells that start it.

use super::kinds::Decision;
use super::{git, python};
use crate::base::text;
use crate::base::trace::shell::{self, Command};
use crate::base::trace::wrappers::{self, Kind};

/// How many shells within shells are looked into.
const MAX_DEPTH: usize = 8;
/// The shell's own words that can stand before a command.
const KEYWORDS: [&str; 9] = ["!", "{", "if", "then", "elif", "else", "while", "until", "do"];
/// Programs that take their arguments for text or for files, and run none of them.
const MENTIONERS: [&str; 16] = [
    "ag", "cat", "cp", "diff", "echo", "egrep", "grep", "ls", "man", "mkdir", "mv", "printf", "rg",
    "rm", "tldr", "touch",
];
/// How many words may stand between a launcher and the command that it runs.
const MAX_LAUNCHER_WORDS: usize = 16;

/// A command that makes a person's decision.
pub struct Found {
    pub decision: Decision,
    /// The command without its wrappers, as a person would type it.
    pub command: String,
}

pub fn find(commands: &[Command]) -> Option<Found> {
    among(commands, 0)
}

fn among(commands: &[Command], depth: usize) -> Option<Found> {
    if depth > MAX_DEPTH {
        return None;
    }
    commands.iter().enumerate().find_map(|(at, command)| {
        let piped = commands[..at].last().filter(|_| command.piped).and_then(known_output);
        let input = command.input.as_deref().or(piped.as_deref());
        among(&command.substitutions, depth + 1).or_else(|| in_words(&command.words, input, depth))
    })
}

/// What a command prints, where the line itself says so.
fn known_output(command: &Command) -> Option<String> {
    let (program, arguments) = command.words.split_first()?;
    match program.as_str() {
        "echo" | "printf" => Some(arguments.join("\n").replace("\\n", "\n")),
        "cat" => command.input.clone(),
        _ => None,
    }
}

/// Looks at each word that may be the program. The word after a wrapper's option may be that
/// option's value, so the search goes on past it.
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

/// Any other program whose first operand is penta is taken to run it, as `strace -f penta` does.
fn behind_unknown_wrapper(program: &str, arguments: &[String]) -> Option<Found> {
    if MENTIONERS.contains(&program) {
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

fn is_launcher(program: &str, arguments: &[String]) -> bool {
    // These take `run` or `exec` for a word of their own, or for the name of a script.
    let is_read_otherwise =
        ["cargo", "git", "penta", "penta-harness", "eval", "find", "sh", "bash"].contains(&program)
            || program.starts_with(['$', '-'])
            || MENTIONERS.contains(&program);
    let launches = arguments.first().is_some_and(|it| wrappers::is_launching_subcommand(it));
    wrappers::kind_of(program) == Some(Kind::AfterOperands) || (launches && !is_read_otherwise)
}

/// A launcher's own operands cannot be told from its command, so each word is tried as the program.
fn behind_launcher(words: &[String], input: Option<&str>, depth: usize) -> Option<Found> {
    let programs = words.iter().take(MAX_LAUNCHER_WORDS).map(|word| program_name(word));
    let mut programs = programs.take_while(|it| !MENTIONERS.contains(&it.as_str())).enumerate();
    programs.find_map(|(at, program)| in_call(&program, &words[at + 1..], input, depth))
}

fn in_call(
    program: &str,
    arguments: &[String],
    input: Option<&str>,
    depth: usize,
) -> Option<Found> {
    let in_line = |line: &str| among(&shell::split(line), depth + 1);
    let landing = || Found::new(Decision::AcceptReview, program, arguments);
    match program {
        "penta" | "penta-harness" => in_penta(arguments, |_| true),
        "git" => git::lands_a_review(arguments).then(landing),
        "gh" | "glab" => git::merges_a_review(arguments).then(landing),
        "cargo" => in_cargo(arguments),
        "find" => {
            let exec = arguments.iter().position(|it| it.starts_with("-exec"))?;
            (depth < MAX_DEPTH).then(|| in_words(&arguments[exec + 1..], None, depth + 1))?
        }
        "eval" => in_line(&arguments.join(" ")),
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "pwsh" | "powershell" | "su"
        | "script" | "nix-shell" => in_line(script(arguments, input)?),
        _ if program.starts_with("python") => {
            among(&python::commands(script(arguments, input)?), depth + 1)
        }
        // Such as `$PENTA` or `$(which penta)`.
        _ if program.starts_with('$') => in_penta(arguments, |decision| {
            program.contains("penta") || decision == Decision::Trust || is_only_pentas(decision)
        }),
        _ => None,
    }
}

/// `is_penta` says whether the program is taken for penta, given what it would then decide.
fn in_penta(arguments: &[String], is_penta: impl Fn(Decision) -> bool) -> Option<Found> {
    let decision = Decision::of_penta(arguments)?;
    is_penta(decision).then(|| Found::new(decision, "penta", arguments))
}

/// Tells whether a decision's words are unusual enough to show that the program is penta.
fn is_only_pentas(decision: Decision) -> bool {
    matches!(decision, Decision::AcceptReview | Decision::ApproveGate)
}

/// `cargo run` is taken for penta if its options say so, or if only penta has such arguments.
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
    in_penta(passed_on, |decision| names_penta || (!names_a_program && is_only_pentas(decision)))
}

/// The text that a shell or Python is to run: the value of `-c`, or else its input.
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

/// The program that a word names, without its folder, `.exe` or a package's version.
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
