//! Lists the lines with which compilers, test runners, linters, package managers and shells report
//! failure or success. To recognize another tool, add its lines here and a case to `tests`.

/// What a line of a program's output reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    /// The line of output says that one test started, passed or was skipped.
    PassedTest,
    /// The line may have alarming words but reports no failure: a warning, quoted source code, a
    /// stack frame or an echoed command.
    Noise,
    /// A script runner or build tool says that a step failed, without saying why.
    Closing,
    /// A test runner says that some tests failed.
    FailedTests,
    /// A compiler, linter or other tool says that it found problems, without naming one.
    Summary,
    /// A test runner names a test that failed.
    FailedTest,
    /// A test runner says that an error outside any test follows.
    TestCrash,
    /// The line of output says that a test's assertion did not hold.
    Assertion,
    /// The line of output opens with a cross mark, which many tools put before a failure.
    Cross,
    /// A known tool names one error, in a form that ordinary logging does not have.
    Diagnostic,
    /// The line of output is a tool's report that its work succeeded.
    Success,
    /// The line names an exception, which a program may also have caught and logged.
    Exception,
    /// The line opens with a word such as `error:`, which a program may also have logged.
    Error,
    Other,
}

/// The patterns that classify a line of a program's output, for example as a failed test or a
/// warning. They match after the line's indentation, and the first kind that matches counts.
/// Classes such as `\w` are ASCII.
pub const LINES: [(LineKind, &[&str]); 14] = [
    (LineKind::PassedTest, PASSED_TEST),
    (LineKind::Summary, FAILING_WARNING),
    (LineKind::Noise, NOISE),
    (LineKind::Closing, CLOSING),
    (LineKind::Summary, SUMMARY),
    (LineKind::FailedTests, FAILED_TESTS),
    (LineKind::FailedTest, FAILED_TEST),
    (LineKind::TestCrash, TEST_CRASH),
    (LineKind::Assertion, ASSERTION),
    (LineKind::Diagnostic, DIAGNOSTIC),
    (LineKind::Cross, CROSS),
    (LineKind::Success, SUCCESS),
    (LineKind::Exception, EXCEPTION),
    (LineKind::Error, ERROR),
];

/// Further patterns that classify a line of output, by a literal text that may be anywhere in it.
/// Each entry has the kind of line, the pattern before the text, the text, and the pattern after
/// it. They are tried only on lines that have one of the texts, because in [`LINES`] a pattern that
/// starts with `.*` would have every line read to its end.
pub const LINES_BY_TEXT: [(LineKind, &str, &str, &str); 11] = [
    (LineKind::Closing, ".*", ".....Failed", "$"),
    (LineKind::Closing, ".*", "build worker exited with code: ", "[1-9]"),
    (LineKind::FailedTests, ".*", ": Some tests failed.", "$"),
    (LineKind::FailedTest, ".*", "<<< ", "(?:FAILURE|ERROR)!"),
    (LineKind::Diagnostic, PLACE_OF_ERROR, " error", r"[: \[]"),
    (LineKind::Diagnostic, ".*", "import cycle not allowed", ""),
    (LineKind::Diagnostic, ".*", ": undefined reference to ", ""),
    (LineKind::Diagnostic, ".*", "version solving failed", ""),
    (LineKind::Diagnostic, ".*", "cannot load such file -- ", ""),
    (
        LineKind::Diagnostic,
        ".*",
        " is not recognized as ",
        "(?:an internal or external command|(?:the|a) name of a cmdlet)",
    ),
    (LineKind::Success, ".*", "All tests passed", ""),
];

/// The start of `path:line:column: error`, as C, Swift, Java, mypy, Pyright, tsc and MSBuild write
/// it.
const PLACE_OF_ERROR: &str =
    r"(?:\S[^:]{0,200}|[A-Z]:[^:]+)(?::\d+(?::\d+)?|\(\d+(?:,\d+)*\)) ?(?::| -)(?: fatal)?";

const PASSED_TEST: &[&str] = &[
    r"\((?:pass|skip|todo)\) |--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE|NAME) |PASS +\S|ok \d+ ",
    r"(?:✓|✔|√) .*\d ?m?s[\])]?$|test \S+ .*\.\.\. (?:ok|ignored)|\S+::\S.* (?:PASSED|SKIPPED|XFAIL)",
    r"\[ +(?:OK|RUN) +\] |Test [Cc]ase .* (?:passed|started)|not ok .*# (?:TODO|SKIP)",
    // Vitest heads a test's own log with these.
    r"std(?:out|err) \| ",
];

/// The patterns for lines of output that look like warnings, but after which the tool that printed
/// them fails.
const FAILING_WARNING: &[&str] = &[r"\[warn\] Code style issues|WARNING: DATA RACE"];

const NOISE: &[&str] = &[
    // Source code, stack frames and echoed commands.
    r"(?:> *)?\d+(?: +\d+)? +(?:\||│)|\||│|at \S.*[\d)]$|File \x22.*\x22, line \d|\$ |> \S+@\S+ ",
    // Timings.
    r"Finished in [\d.]+ ?m?s|Ran \d+ tests? |Checked \d+ files? in |\d+ (?:pass|expect\(\) calls)$",
    // Warnings.
    r"(?:npm )?\[?(?i:warn(?:ing)?|hint|note|help)[\]: \[]|[\w.]*Warning: |w: |⚠|\d+:\d+ +[Ww]arning",
    r"\S+(?::\d+|\(\d+,\d+\)):? (?:- )?(?:\w*[Ww]arning|note|info)\b",
    r"(?:✖|×) \d+ problems? \(0 errors|\S+:\d+:\d+: \w: \[Corrected\]",
    // Errors that their tool goes on from.
    r"g?make(?:\[\d+\])?: .*\(ignored\)$|ERROR: pip's dependency resolver",
    r"\d+ files? inspected, .* offenses? corrected$",
];

const CLOSING: &[&str] = &[
    // JavaScript's script runners.
    r"error: script \x22.*\x22 (?:exited|was terminated)|error: \x22.*\x22 exited with code|Exited with code [1-9]",
    r"npm (?:ERR!|error)(?:$| (?:code|errno|syscall|path|command|workspace|location|signal|Exit status|Lifecycle script|A complete log|Failed at|This is probably|Test failed|To see a list| +(?:in workspace|at location|/|npm run)|\S+@\S+ \S+: `))",
    r".{0,6}(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_(?:RUN|EXEC)_FIRST_FAIL)|error Command failed|Exit status [1-9]",
    r"ERROR +run failed|\[?ERROR[:\]] +command finished with error|\S+#\S+: command .* exited \([1-9]|Failed: +\S+#",
    r"(?:> +)?NX +(?:Running targets? .* failed|Ran target .* failed)|Failed tasks:|ERROR: \x22.*\x22 exited with [1-9]|lerna ERR!",
    // Task runners and git hooks.
    r"g?make(?:\[\d+\])?: \*\*\* (?:\[.*\] |Waiting for)|ninja: build stopped|scons: \*\*\* \[|(?:rake|rails) aborted!",
    r"(?:mise )?ERROR (?:task failed|Run with --verbose)|error: [Rr]ecipe `.*` failed|task: Failed to run task",
    r"husky - \S+ (?:script failed|hook exited)|- exit code: [1-9]|ERROR: InvocationError|evaluation failed :\(",
    r"Script .* returned with error code|exit status [1-9]\d*$",
    // Compilers and build tools.
    r"error: (?:could not compile|aborting due to|(?:doc)?test (?:run )?failed|build failed|\d+ targets? failed|failed to push some refs)",
    r"error: (?:fatalError$|\S+ command failed with exit code|subprocess-exited-with-error|Build failed)",
    r"(?:collect2|clang(?:\+\+)?): error: (?:ld returned|linker command failed)|compilation terminated\.",
    r"(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|FAILURE: Build (?:failed|completed with)|> Task \S+ FAILED|Execution failed for task",
    r"\[ERROR\] (?:Failed to execute goal .*(?:Compilation failure:?$|test failures)|COMPILATION ERROR|-> \[Help|To see the full|Re-run Maven|For more information)",
    r"Build FAILED\.|Build failed with \d|The build failed\.|\*\* [A-Z ]+ FAILED \*\*|The following build commands failed",
    r"(?:FAILED|ERROR): Build did NOT complete|-- Configuring incomplete|Errors while running CTest|\[error\] .*Compilation failed",
    r"Failed to compile|> Build (?:failed|error occurred)|error during build:|(?:x|✗) Build failed",
    r"ERROR: (?:failed to (?:build|solve): )*process \x22.*did not complete successfully|failed to solve: process ",
];

const SUMMARY: &[&str] = &[
    r"\d+ mods/funs, found [1-9]",
    r"Found [1-9]\d* errors?(?:\.|$| in | and | \(\d+ fixed, [1-9])|Found \d+ warnings? and [1-9]\d* errors?",
    r"(?:✖|×) (?:\d+ problems?|Some (?:errors|warnings) were emitted)|ESLint found too many warnings",
    r"[1-9]\d* issues?(?::$| found\.)|\* [a-z][a-z0-9]+: [1-9]\d*$|[1-9]\d* errors?(?:$|, \d+ warnings?| found)|[1-9]\d* Error\(s\)",
    r"(?:\d+ warnings? and )?[1-9]\d* errors? generated|svelte-check found [1-9]|- [1-9]\d* errors?$|(?:webpack .*)?compiled with [1-9]\d* errors?",
    r"\w+: [1-9]\d* errors?(?:, \d+ warnings?| in \d+ files?)|Summary: [1-9]\d* error",
    r"\d+ files? would be reformatted|Oh no! |\d+ files? inspected, [1-9]\d* offenses? detected",
    r"\[ERROR\] Found [1-9]\d* errors?|FOUND [1-9]\d* ERRORS?|Done linting! Found \d+ violations?, [1-9]",
    r"FAIL\s+\S+ \[(?:build|setup) failed\]|For more information about (?:this|an) error, try `rustc",
    r"Some errors have detailed explanations|!+ Interrupted: \d+ errors?|=* ?(?:\d+ \w+, )*[1-9]\d* errors? in [\d.]+s",
    r"\[\*\] \d+ fixable with|No fixes available \(|=* ?no tests ran in |Testing failed:",
    r"Automatic merge failed|# \S+ \[\S+\.test\]$|no packages to test|The following filters did not match",
];

const FAILED_TESTS: &[&str] = &[
    // Bun, Mocha, Playwright, pytest, Jest, Vitest, Pest, Node and Deno.
    r"[1-9]\d* (?:tests? )?(?:fail|failing|failed):?$|=* ?(?:\d+ \w+, )*[1-9]\d* failed(?:, \d| in \d)",
    r"(?:Tests?|Test Suites|Test Files|Snapshots):? +(?:\d+ \w+, )*[1-9]\d* failed|(?:⎯)+ Failed (?:Tests|Suites)",
    r"(?:#|ℹ) fail [1-9]|FAILED \| \d+ passed|FAILED \((?:failures|errors)=|=+ (?:FAILURES|ERRORS) =+$",
    // Go and Rust.
    r"FAIL$|FAIL\t\S+|DONE \d+ tests.* [1-9]\d* (?:failure|error)|test result: FAILED|failures:$",
    r"Summary \[.*\] .* [1-9]\d* failed",
    // The JVM and .NET.
    r"(?:\[\w+\] )?Tests run: \d+, +Failures: (?:[1-9]|\d+, Errors: [1-9])|\d+ tests? completed, [1-9]\d* failed|\[info\] \*\*\* \d+ TESTS? FAILED",
    r"Failed! +- Failed:|Test Run Failed|Test summary: total: \d+[,;] failed: [1-9]|Failed: +[1-9]\d*$",
    // Ruby, Elixir, PHP, Swift, Dart and C++.
    r"(?:\d+ \w+, )*\d+ (?:examples?|tests?|assertions?|specs?), (?:[1-9]\d* failures?|0 failures, [1-9]\d* errors?)",
    r"Failures:$|Failed examples:|FAILURES!|ERRORS!|Tests: \d+, Assertions: \d+.*(?:Failures|Errors): [1-9]|There (?:was|were) \d+ (?:failure|error)s?:",
    r"Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failures?|Test Suite .* failed at|.{0,4} Test run with .* failed|Failing tests:",
    r"\d+% tests passed, [1-9]|The following tests FAILED|test cases: .*[1-9]\d* failed",
];

const FAILED_TEST: &[&str] = &[
    r"\(fail\) |--- FAIL: |FAIL +(?:\S*[./\\]\S|\[|\|)|(?:FAIL|ERROR): \w+ \(|not ok \d+|● .* › ",
    r"(?:FAILED|ERROR) +\S+(?:\.py\b|::)|FAILED +Tests\\|\S+::\S.* (?:FAILED|ERROR)(?: +\[|$)|\S+\.py [.sxX]*[FE][.sxXFE]* +\[",
    r"test \S+ .*\.\.\. FAILED|---- \S+ stdout ----|\S+ > .* FAILED$",
    r"Failed \S+.* \[[<\d].*s\]$|\[xUnit\.net .*\[FAIL\]|rspec \./\S+:\d+|Test [Cc]ase .* failed|\[  FAILED  \]|\d+/\d+ Test +#\d+: .*\*\*\*",
    r"❯ .*\| [1-9]\d* failed|[.sxX]*F[.sxXFE]* +\[ *\d+%\]|_{3,} (?:\w+\.)?test_\S+ _{3,}$|\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) ",
    r"Error Trace:\s|\d+\) \[\w[\w -]*\] › |\d+\) [\w\\]+Test::\w+",
];

const TEST_CRASH: &[&str] = &[
    r"# Unhandled error between tests|(?:⎯)+ (?:Unhandled (?:Errors?|Rejection)|Startup Error)",
    r"_+ ERROR (?:collecting|at setup)|ImportError while (?:importing|loading)|● Test suite failed",
];

const ASSERTION: &[&str] = &[
    r"(?:[Ee]rror: )?expect\((?:received|locator|jest\.fn\(\))\)\.|(?:E +)?AssertionError\b|E {3,}assert ",
    r"assertion (?:`.*` )?failed|Failure/Error: |Failed asserting that |Assert\.\w+\(\) Failure",
];

const DIAGNOSTIC: &[&str] = &[
    // Errors with a compiler's code, or with only a line and a column.
    r"(?:\S+ ?: )?error (?:TS|CS|MSB|NU|NETSDK|LNK|FS|BC)\d+|error\[[\w-]+\]: |\d+:\d+:? +[Ee]rror[: ] ?\S",
    // Go and its linters, Python's linters, RuboCop, Biome, ShellCheck and formatters.
    r"(?:vet: )?\S+\.go:\d+:\d+: |\S+\.go:\d+: .* \([a-z0-9]+\)$|go: .*(?:no required module|cannot |not found|unknown revision|invalid version|missing go\.sum|requires go|updates to go\.mod needed|errors parsing)",
    r"no required module provides|no Go files in |pattern \S+: directory prefix|package \S+ is not in (?:std|GOROOT)|stat \S+: directory not found",
    r"\S+\.pyi?:\d+:\d+: [A-VX-Z][A-Z]*\d{3,4}\b|[A-Z]{1,4}\d{3,4} \[\*\] |\S+:\d+:\d+: [CEF]: |\S+ (?:format|parse|organizeImports) (?:━)+",
    r"\^-*\^? SC\d+ \(error\)|[Ww]ould reformat:? \S|Diff in \S+(?: at line |:)\d+|Type error: |Module not found: |ERROR in \S|(?:✘|X) \[ERROR\]",
    r"E {3,}[A-Za-z]|[EF]\d{3} [A-Z`]|error (?:•|-) .*\.dart:\d",
    // The JVM, PHP, Elixir, linkers and build tools.
    r"e: (?:file:|/)|\[(?:ERROR|error)\] +(?:\S+\.\w+:\[?\d|Failed to execute goal|The goal you specified)|\[ant:\w+\] \[ERROR\]|Task '.*' not found in",
    r"(?:PHP )?(?:Parse|Fatal) error: |\*\* \((?:Mix|CompileError)\)|CMake Error|Undefined symbols for|(?:\S*/)?ld: (?:cannot|library|symbol)",
    r"g?make(?:\[\d+\])?: (?:\*\*\* |\S+: (?:No such file|Command not found))|\S*[Mm]akefile:\d+: \*\*\* |(?:ninja|xcodebuild|gcc|g\+\+|cc|cc1\w*|clang|clang\+\+): (?:fatal )?error: ",
    // Package managers.
    r"npm (?:ERR!|error) \S|.{0,6}ERR_PNPM_\w+|error (?:Command \x22.*\x22 not found|Couldn't find|An unexpected error)|Usage Error: |error: Script not found",
    r"ERROR: (?:Could not (?:find|install|open|build)|No matching distribution|Failed (?:building|to build)|Cannot install|ResolutionImpossible)|error: externally-managed",
    r"× (?:No solution found|Failed to (?:build|download))|error: (?:Failed to spawn|no such command|failed to (?:select|parse|load|run custom)|no matching package|could not find `Cargo)",
    r"Could not (?:find gem|locate Gemfile|open input file)|Could not find .* in (?:locally installed gems|any of the sources)|bundler: (?:command not found|failed to load)",
    r"Your requirements could not be resolved|Your Ruby version is |E: (?:Unable to|Could not|Package|Failed)|mise ERROR \S|The operation couldn.{1,3}t be completed\. Unable to locate",
    // A module or a test that cannot be found, and bad options.
    r"(?:[Ee]rror(?: \[\w+\])?: )Cannot find (?:module|package) |\S*python[\d.]*: (?:No module named|can't open file)",
    r"No tests? (?:files )?found, exiting with code 1|ERROR: (?:file or directory )?not found: |\S+: error: (?:unrecognized arguments|argument |the following arguments)",
    r"(?:[Ee]rror: )?(?:[Uu]n(?:known|recognized) (?:shorthand )?(?:flag|command|option|subcommand):? ['\x22`-]|flag provided but not defined)|error: (?:unrecognized subcommand|unexpected argument)",
    // Shells.
    r"(?:\(eval\)|(?:\S*/)?(?:ba|z|da)?sh|\S+\.sh|env)(?::\w+)?(?::\d+)?: .*(?:not found|[Nn]o such file or directory|[Pp]ermission denied|no matches found|bad (?:substitution|interpreter|pattern)|(?:[Ss]yntax|parse) error|unexpected EOF|unmatched|unbound variable|cannot execute|read-only variable|unknown file attribute|Segmentation fault|Killed)",
    r"Segmentation fault",
    // Git and Docker.
    r"CONFLICT \(|The following paths are ignored by|! \[(?:remote )?rejected\]|(?:docker: )?(?:Error response from daemon|Cannot connect to the Docker daemon)|ERROR: failed to (?:build|solve)|failed to solve: ",
];

const CROSS: &[&str] = &[r"(?:×|✖|✗|✘|✕|⨯|❌) +\S"];

const SUCCESS: &[&str] = &[
    // Test runners.
    r"0 fail$|\d+ passing|=* ?\d+ passed\b|(?:Tests?|Test Files):? +(?:\d+ \w+, )*\d+ passed|(?:#|ℹ) fail 0|ok \| \d+ passed",
    r"ok\s+\S+\s+(?:\(cached\)|[\d.]+s)|PASS$|OK(?:$| \(|, but)|test result: ok|Summary \[.*\] .* passed",
    r"(?:\d+ \w+, )+0 failures|Passed! +-|Test Run Successful|Executed \d+ tests?, with .*0 failures|100% tests passed|\[  PASSED  \]",
    // Builds, installs and commits.
    r"(?:\[INFO\] )?BUILD SUCCESS|Build (?:succeeded|complete)|\*\* [A-Z ]+ SUCCEEDED|Finished `?(?:dev|release|test)\b|(?:✓ )?(?:[Cc]ompiled successfully|built in )",
    r"Tasks: +\d+ successful|(?:✨ +)?Done in [\d.]+ ?m?s|Complete!$|.{0,4} Test run with .* passed",
    r"Successfully (?:installed|built|ran target)|added \d+ packages?|Bundle complete|naming to \S+",
    r"\[[^\]]+ [0-9a-f]{7,}\] ",
];

const EXCEPTION: &[&str] = &[
    r"(?:E +|Caused by: |Uncaught |Unhandled exception\. |Exception in thread \x22.*\x22 )?[A-Za-z_.]+(?:Error|Exception)(?: \[\w+\])?(?::|$)",
    r"\S+\.rb:\d+:in .*\([\w:]+(?:Error|Exception)\)$|[a-z_]+(?:\.\w+)*\.(?:exceptions|errors)\.\w+: ",
    r"\*\* \([\w.]+Error\) ",
];

const ERROR: &[&str] = &[
    r"(?:error|Error|ERROR|fatal|FATAL|panic|fatal error)(?: \[\w+\])?: +\S|Traceback \(most recent call last\)",
    r"[A-Z][a-z]+ [Ee]rror: \S|ERROR(?: |\xE2\x80\x89) +\S",
    r"thread '.*' (?:\(\d+\) )?panicked at|level=error msg=|ssh: (?:Could not|connect to)|GraphQL: ",
];

/// The labels that task runners, containers and `grep -n` put before each line of a program's
/// output: `[lint] `, `web:test: `, `apps/web build: `, `#8 1.52 `, `db-1  | `, a time, and `12:`.
pub const LABEL: &str = concat!(
    r"^(?:\[[\w@/:. -]{1,60}\](?: |$)|[\w@/.-]+:[a-z][\w:-]*:(?: |$)",
    r"|(?:[\w@.-]+/[\w/.-]+ [a-z]|[\w.-]+ (?:build|check|lint|test|type))[\w:-]*:(?: |$)",
    r"|#\d+ (?:[\d.]+ )?|[\w.-]+-\d+ +\| |\d\d:\d\d:\d\d |\d+[:-])",
);

/// The pattern for a shell's error about one word of a command, such as `foo: command not found`.
/// Either the first or the second group captures that word.
pub const SHELL_ERROR_WITH_SUBJECT: &str = concat!(
    r"(?:command not found|no matches found|no such file or directory|permission denied|bad pattern): (.+)$",
    r"|: ([^:]+): (?:command not found|not found|No such file or directory|Permission denied)$",
);

/// The pattern for the text after a program's name when the program rejects its own arguments, such
/// as ` invalid option` after `grep:`.
pub const BAD_USAGE: &str = concat!(
    r"^ (?:(?:illegal|invalid|unrecognized|unknown) (?:option|primary|predicate)|regex parse error",
    r"|(?:parse |syntax )?error[: ]|-e expression #|\([0-9]+\) |[0-9]+: \x22|'[^']+' is not a )",
);

/// The pattern for the reasons that the operating system or a server gives in an error message when
/// it refuses a request.
pub const OS_ERROR: &str = concat!(
    r"No such file or directory|Permission denied|Operation not permitted|(?:Is|Not) a directory",
    r"|Read-only file system|No space left|\(HTTP [45]\d\d\)",
);
