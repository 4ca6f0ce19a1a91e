//! Recognizes the messages that shells, interpreters and task runners print when they cannot start
//! something.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Cause, StartFault, import, relative_to, script};
use crate::base::process::{Finished, Job};
use crate::base::text;

/// How many bytes at the end of a command's output are searched for an error message.
const SEARCHED: usize = 16 << 10;

/// What a known error message says about why a command could not start. The message's pattern
/// captures the `name` of what is missing, or the `script` that failed.
#[derive(Clone, Copy)]
enum Meaning {
    MissingProgram,
    /// A program is missing or cannot be executed. This counts only with exit code 126 or 127,
    /// since `cat` prints the same message for a missing file.
    RefusedProgram,
    MissingFile,
    /// The error message says that a file with a fixed name, such as `Cargo.toml`, is missing.
    Missing(&'static str),
    /// A file that a shell script sources is missing. The script is checked for a `source` command,
    /// since bash prints the same message for a failed redirection.
    MissingSourcedFile,
    MissingModule,
    /// Node cannot find a module. Any name other than a path is that of a package.
    MissingNodeModule,
    MissingTarget,
    MissingVariable,
    /// A variable that a script requires with `${NAME:?...}` is not set. The script chooses the
    /// wording of this message.
    RequiredVariable,
    /// The error message says that penta refused an action which only a person may take.
    Refusal,
    Crash,
    /// The command's own script raised an error. This counts as a failure to start only if the
    /// script would raise it whatever the code that it checks does.
    Raised,
}

/// The pattern for the prefix of a shell's error message, such as `check.sh: line 3: `.
const SHELL: &str = r"^(?<script>[^\s:]+): (?:(?:line )?\d+: )?(?:exec: |eval: )?";
/// The pattern for the last frame of a Python traceback, with the source that it quotes.
const FRAME: &str = r#"^  File "(?<script>[^"]+)", line (?<line>\d+).*\n(?:    .*\n)*"#;
/// The pattern for the source line that Node prints before an uncaught error.
const SOURCE: &str = r"^(?<script>\S+\.[cm]?[jt]s|\S*\[eval\d*\]):(?<line>\d+)\n(?:.*\n){1,4}";

/// The pattern for a path whose name shows that it holds a test's expected results.
const EXPECTED: &str = r"[^\s']*(?:expected|golden|fixture)[^\s']*";

/// The patterns of the error messages which show that a command could not start, each with what it
/// says is missing or broken. A pattern that ends in `\z` matches only the last thing that a
/// command printed, since an earlier message may come from an optional step.
static MESSAGES: LazyLock<Vec<(Meaning, Regex)>> = LazyLock::new(|| {
    use Meaning::*;
    let refused = "No such file or directory|Permission denied|Is a directory|cannot execute.*|.*bad interpreter.*";
    let table: &[(Meaning, &[&str])] = &[
        // penta itself, in text or in JSON.
        (
            Refusal,
            &[r#"(?:^error: |"message": ?").*(?:only a person may|that penta started cannot).*"#],
        ),
        // Shells, and programs that start another.
        (MissingProgram, &[SHELL, r"(?<name>[^:\n]+): [Cc]ommand not found\z"]),
        (
            MissingProgram,
            &[
                r"^(?<script>[^\s:]+): (?:line )?\d+: (?:exec: |eval: )?(?<name>[^:\n]+): not found\z",
            ],
        ),
        (MissingProgram, &[r"^(?<script>[^\s:]+):\d+: command not found: (?<name>.+)\z"]),
        (
            RefusedProgram,
            &[r"^\S+ (?:failed to run command )?['‘](?<name>.+)['’]: (?:", refused, r")\z"],
        ),
        (RefusedProgram, &[SHELL, r"(?<name>[^:\n]+): (?:", refused, r")\z"]),
        (
            MissingFile,
            &[r"^(?<script>\S+): (?:0|\d+: \.): (?:cannot|Can't) open (?<name>[^:\n]+).*\z"],
        ),
        (MissingFile, &[SHELL, r"cd: (?:can't cd to )?(?<name>[^:\n]+).*\z"]),
        (
            Crash,
            &[
                SHELL,
                r"(?:-c: line \d+: )?(?:[Ss]yntax error|unexpected EOF).*(?:\n\S+: .*line \d+: .*)?\z",
            ],
        ),
        (
            MissingFile,
            &[SHELL, r"(?:source: )?(?<name>\S+\.(?:ba)?sh): No such file or directory\z"],
        ),
        (
            MissingSourcedFile,
            &[
                SHELL,
                r"(?:source: |\.: )?(?<name>[^:\n]+): (?:No such file or directory|file not found)\z",
            ],
        ),
        (
            MissingVariable,
            &[
                SHELL,
                r"(?<name>[A-Z][A-Z0-9_]*): (?:unbound variable|parameter (?:null or )?not set.*)\z",
            ],
        ),
        (RequiredVariable, &[SHELL, r"(?<name>[A-Z][A-Z0-9_]*): .*\z"]),
        (Crash, &[SHELL, r"\$?\w+: (?:unbound variable|parameter not set)\z"]),
        (MissingProgram, &[r"^(?:git|docker): '(?<name>.+)' is not a (?:git|docker) command.*"]),
        // A file of expected results belongs to the check, and not to the work.
        (MissingFile, &[r"^\S+: (?<name>", EXPECTED, r"): No such file or directory\z"]),
        (MissingFile, &[r"^FileNotFoundError: .*'(?<name>", EXPECTED, r")'\z"]),
        (MissingFile, &[r"^Error.*: Cannot find module '(?<name>[./]", EXPECTED, r")'"]),
        // Python.
        (MissingFile, &[r"^\S+: can't open file '(?<name>.+)': \[Errno.*\z"]),
        (MissingModule, &[r"^\S+: No module named (?<name>[\w.]*\w).*\z"]),
        (
            MissingModule,
            &[
                r"^\S+: Error while finding module specification.*No module named '(?<name>[\w.]+)'.*\z",
            ],
        ),
        (MissingModule, &[FRAME, r"ModuleNotFoundError: No module named '(?<name>[\w.]+)'.*\z"]),
        (
            MissingModule,
            &[
                r"^ImportError: Failed to import test module: .*\n(?:.+\n)*?",
                FRAME,
                r"ModuleNotFoundError: No module named '(?<name>[\w.]+)'",
            ],
        ),
        (
            MissingModule,
            &[
                r"^(?<script>\S+\.py):(?<line>\d+): in <module>\n.*\nE +ModuleNotFoundError: No module named '(?<name>[\w.]+)'",
            ],
        ),
        (MissingFile, &[r"^ImportError: Start directory is not importable: '(?<name>.+)'\z"]),
        (MissingFile, &[r"^ERROR: file or directory not found: (?<name>[^:\n]+)"]),
        (
            Crash,
            &[
                FRAME,
                r"(?:SyntaxError|IndentationError|TabError|ZeroDivisionError|UnboundLocalError): .*\z",
            ],
        ),
        (Crash, &[FRAME, r"NameError: name '(?<name>\w+)'.*\z"]),
        (
            Crash,
            &[
                FRAME,
                r#"  File "(?:<frozen os>|.*/os\.py)", .* in __getitem__\n(?:    .*\n)*KeyError: .*\z"#,
            ],
        ),
        (Raised, &[FRAME, r"[\w.]+(?:: .*)?\z"]),
        // Node.
        (
            MissingFile,
            &[r"^(?:Error.*: Cannot find module|Could not find) '(?<name>/.+)'(?:\n    at |\z)"],
        ),
        (
            MissingNodeModule,
            &[
                r"^Error.*: Cannot find (?:module|package) '(?<name>[^']+)'(?:\nRequire stack:\n- | imported from )(?<script>.+)",
            ],
        ),
        (Crash, &[SOURCE, r"(?:SyntaxError: |ReferenceError: (?<name>\w+) ).*"]),
        (Raised, &[SOURCE, r"\w*Error\b.*"]),
        // Ruby, Perl and Java.
        (MissingFile, &[r"^\S*ruby\S*: No such file or directory -- (?<name>.+) \(LoadError\)"]),
        (
            MissingModule,
            &[
                r"cannot load such file -- (?<name>.+) \(LoadError\)(?:\n\s+from <.*)*(?:\n\s+from (?<script>[^:\n]+))?",
            ],
        ),
        (Crash, &[r"^(?:\S+: )?(?<script>\S+\.rb|-e):\d+: syntax errors?\b.*"]),
        (MissingFile, &[r#"^Can't open perl script "(?<name>.+)": .*\z"#]),
        (
            MissingModule,
            &[r"^Can't locate (?<name>\S+)\.pm in @INC.*?(?: at (?<script>\S+) line \d+)?\.$"],
        ),
        (Crash, &[r"^syntax error at (?<script>\S+) line \d+.*"]),
        (MissingModule, &[r"^Error: Could not find or load main class (?<name>\S+)"]),
        (MissingFile, &[r"^Error: Unable to access jarfile (?<name>.+)"]),
        // Task runners and build tools.
        (MissingTarget, &[r#"^npm (?:error|ERR!) [Mm]issing script: "?(?<name>[^"\n]+)"?"#]),
        (MissingTarget, &[r"ERR_PNPM_NO_SCRIPT\W+Missing script: (?<name>\S+)"]),
        (MissingTarget, &[r#"^error Command "(?<name>.+)" not found"#]),
        (MissingTarget, &[r#"Couldn't find a script named "(?<name>.+)""#]),
        (MissingTarget, &[r"^Error: no (?<name>test) specified\z"]),
        (
            MissingTarget,
            &[r"^\w*make\S*: \*\*\* No rule to make target [`'‘](?<name>[^'’]+)['’]\.  Stop\."],
        ),
        (MissingTarget, &[r"^error: [Jj]ustfile does not contain recipe `(?<name>.+)`"]),
        (MissingProgram, &[r"^error: no such (?:sub)?command: `(?<name>.+)`"]),
        (Missing("package.json"), &[r"^npm (?:error|ERR!) enoent .*package\.json'"]),
        (Missing("Makefile"), &[r"^\w*make\S*: \*\*\* No targets specified and no makefile found"]),
        (Missing("Cargo.toml"), &[r"^error: could not find `Cargo\.toml` in "]),
        (Missing("go.mod"), &[r"^go: (?:go\.mod file not found|cannot find main module)"]),
        (Crash, &[r"^(?<script>\S*[Mm]akefile):\d+: \*\*\* missing separator.*"]),
    ];
    let compile = |parts: &[&str]| text::pattern(&format!("(?m){}", parts.concat()));
    table.iter().map(|(meaning, parts)| (*meaning, compile(parts))).collect()
});

/// Matches what test runners print when a test has failed. Such output shows that the command did
/// start, whatever else it printed.
static FAILED_TEST: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?m)\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:--- )?FAIL\b|^FAILED (?:[^(]|\(failures)|^not ok\b|^# fail [1-9]|^AssertionError\b",
    )
});

/// Matches the lines that make and package managers print after a command that they ran has failed.
static RUNNER_TRAILER: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?:\n(?:\w*make\S*: (?:\*\*\* \[|Leaving)|npm (?:error|ERR!|notice)|error Command failed|error: Recipe).*)+\z",
    )
});

/// Searches the end of a command's output for a message that shows that something did not start.
pub(super) fn find(job: &Job<'_>, finished: &Finished) -> Option<StartFault> {
    let ending = |stream: &str| text::visible(text::tail(stream, SEARCHED)).trim_end().to_owned();
    let stdout = ending(&finished.stdout);
    let stderr = ending(&finished.stderr);
    // Many checks fail in silence, and then none of the patterns needs to be compiled.
    if stdout.is_empty() && stderr.is_empty() {
        return None;
    }
    let is_refused = matches!(finished.code, Some(126 | 127))
        || ["] Error 126", "] Error 127"].iter().any(|code| stderr.contains(code));
    if !is_refused && (FAILED_TEST.is_match(&stdout) || FAILED_TEST.is_match(&stderr)) {
        return None;
    }
    // A command that ends in `2>&1` prints its errors on stdout.
    let output = if stderr.is_empty() { &stdout } else { &stderr };
    let without_trailer = RUNNER_TRAILER.replace(output, "");
    let known = MESSAGES.iter().find_map(|(meaning, pattern)| {
        let found = pattern.captures(&without_trailer).or_else(|| pattern.captures(output))?;
        interpret(job, *meaning, &found, is_refused)
    });
    let fault = known.or_else(|| missing_script(job, output))?;
    let message = fault.message.replace(&format!("{}/", job.folder.display()), "");
    Some(StartFault { message, ..fault })
}

/// Works out from a matched error message why the command could not start. Returns `None` if the
/// exit code or the script's source shows that the message is an ordinary failure.
fn interpret(
    job: &Job<'_>,
    meaning: Meaning,
    found: &Captures<'_>,
    is_refused: bool,
) -> Option<StartFault> {
    let group = |name| found.name(name).map(|it| it.as_str());
    let name = group("name");
    let script = group("script").map(|path| relative_to(job.folder, path));
    let cause = match meaning {
        Meaning::RefusedProgram if !is_refused => return None,
        Meaning::MissingProgram | Meaning::RefusedProgram => program(job, name?),
        Meaning::MissingFile => Cause::File(relative_to(job.folder, name?)),
        Meaning::Missing(file) => Cause::File(file.into()),
        Meaning::MissingSourcedFile if !script::sources_file(job, script.as_ref()?, name?) => {
            return None;
        }
        Meaning::MissingSourcedFile => Cause::File(relative_to(job.folder, name?)),
        Meaning::MissingNodeModule if !name?.starts_with(['.', '/']) => Cause::Module(name?.into()),
        Meaning::MissingModule | Meaning::MissingNodeModule => {
            import::cause(job, name?, script.as_deref())
        }
        Meaning::MissingVariable => Cause::Variable(name?.into()),
        Meaning::RequiredVariable => {
            let name = name?;
            let source = script::source(job, script.as_ref()?)?;
            let is_required =
                [":?", "?"].iter().any(|it| source.contains(&format!("${{{name}{it}")));
            if !is_required {
                return None;
            }
            Cause::Variable(name.into())
        }
        Meaning::Refusal => Cause::Refused,
        Meaning::MissingTarget => Cause::Target(name?.into()),
        Meaning::Crash | Meaning::Raised => {
            let source = script::own_source(job, script.as_ref()?)?;
            if matches!(meaning, Meaning::Raised)
                && !script::always_fails(&source, group("line")?.parse().ok()?)
            {
                return None;
            }
            Cause::Crash { undefined: name.map(str::to_owned) }
        }
    };
    // After a traceback or a line of source, the last line is the one that names the error.
    let mut lines = found[0].trim_end().lines();
    let message = if group("line").is_some() { lines.next_back() } else { lines.next() };
    Some(StartFault { cause, script, message: message?.into() })
}

fn program(job: &Job<'_>, name: &str) -> Cause {
    if name.contains('/') || job.folder.join(name).exists() || script::is_operand(job, name) {
        return Cause::File(relative_to(job.folder, name));
    }
    let is_in_command = script::commands(job.command).concat().iter().any(|word| word == name);
    Cause::Program { name: name.into(), is_in_command }
}

/// Finds a script that the command passes to an interpreter, that does not exist, and that the
/// output mentions. This covers interpreters and translated messages that [`MESSAGES`] lacks.
fn missing_script(job: &Job<'_>, output: &str) -> Option<StartFault> {
    script::operands(job.command).into_iter().find_map(|path| {
        let message = output.lines().find(|line| line.contains(super::file_name(&path)))?;
        (!job.folder.join(&path).exists()).then(|| StartFault {
            cause: Cause::File(relative_to(job.folder, &path)),
            script: None,
            message: message.into(),
        })
    })
}
