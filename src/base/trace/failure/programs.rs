//! Tells from a command's words what it does: build, test, lint, show a file, or something else.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::base::trace::wrappers;
use crate::base::word_list::{WordSet, has};

/// What a command checks about a project, from the weakest evidence of working code to the
/// strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckKind {
    /// The command installs dependencies.
    Install,
    Format,
    Lint,
    /// The command compiles the code or checks its types.
    Build,
    Test,
}

/// What one command contributes to the output of its shell line, such as test results, the content
/// of files, or nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    Check(CheckKind),
    /// The command shows files, a diff or search results, or filters what it is given.
    ShowsFiles,
    /// The command shows text from elsewhere that can quote any failure, such as a CI log.
    ShowsLog,
    /// The command prints little or nothing of its own, as `cd` and `echo` do.
    Quiet,
    /// The command runs the given text as another shell line, as `bash -c` does.
    Shell(&'a str),
    Other,
}

/// The programs whose name alone shows what they do, such as running tests or showing files. The
/// names in each group are separated by white space.
const PROGRAMS: [(Role<'static>, &str); 7] = [
    (
        Role::Check(CheckKind::Test),
        "ava bats behat behave busted codecept ctest cucumber cucumber-js ginkgo gotestsum jasmine \
         jest karma mocha nose2 nosetests nox paratest pest phpspec phpunit prove py.test pytest \
         rspec tap testcafe tox unittest vitest vstest.console",
    ),
    (
        Role::Check(CheckKind::Build),
        "basedpyright c++ cc clang clang++ compileall csc esbuild g++ gcc ghc javac kotlinc mypy \
         msbuild nvcc py_compile pyre pyright rollup rustc scalac sphinx-build svelte-check swiftc \
         tsc tsdown tsgo tsup ty vue-tsc webpack",
    ),
    (
        Role::Check(CheckKind::Lint),
        "actionlint bandit biome brakeman checkstyle clang-tidy cppcheck detekt eslint flake8 \
         golangci-lint golint hadolint knip ktlint luacheck markdownlint markdownlint-cli2 oxlint \
         phpcs phpstan pre-commit prek psalm pycodestyle pyflakes pylint revive rubocop ruff \
         shellcheck standardrb staticcheck stylelint swiftlint tflint yamllint",
    ),
    (
        Role::Check(CheckKind::Format),
        "autopep8 black clang-format csharpier dprint gofmt gofumpt goimports isort oxfmt \
         php-cs-fixer phpcbf pint prettier rustfmt shfmt stylua swift-format swiftformat yapf",
    ),
    (
        Role::ShowsFiles,
        "ack ag awk bat cat column comm curl cut diff egrep fgrep grep head hexdump jq less more nl \
         od rg sed select-object select-string sort strings tac tail tr ugrep uniq xxd yq zcat zgrep",
    ),
    (Role::ShowsLog, "dmesg get-content journalctl log screen tmux"),
    (
        Role::Quiet,
        ". : [ [[ } basename case cd chmod cp date df dirname done du echo esac exit export false \
         fd fi file find for kill ln ls lsof man mkdir mktemp mv pgrep pkill popd printenv printf \
         ps pushd pwd read readlink realpath rm rmdir set sleep source stat tee test touch tree \
         true type unset wait wc which",
    ),
];

/// The programs whose subcommand, script or target says what they do, as in `npm run lint`.
static TASK_RUNNERS: WordSet = WordSet::new(
    "ant artisan astro bazel bazelisk buck2 buf bun bundle cabal cargo cmake \
     composer cypress dart deno django-admin dotnet dune expo fastlane flutter gmake go gradle \
     gradlew grunt gulp hatch helm hugo invoke jekyll just lein lerna mage make manage.py meson mill \
     mise mix mkdocs moon mvn mvnw next ng ninja npm nuxi nuxt nx pdm pipenv pixi playwright pnpm \
     poe poetry rails rake rebar3 rush sbt scons stack swift task terraform turbo uv vite \
     xcodebuild yarn zig",
);
/// The task runners that build the project unless they are told to do something else.
static BUILD_TOOLS: WordSet = WordSet::new("ant cmake gmake make ninja scons xcodebuild");
/// The package managers whose commands count as a check of the project only when they install
/// dependencies.
static INSTALLERS: WordSet =
    WordSet::new("apk apt apt-get brew conda dnf gem mamba micromamba pip pip3 pod yum");
static INSTALLING: WordSet =
    WordSet::new("add download get i install restore sync tidy update upgrade");
/// The subcommands with which a package manager or task runner only prints what it knows.
static DESCRIBING: WordSet = WordSet::new(
    "doc env help info list ls metadata outdated search show tasks tree version view which why",
);
/// The words in the name of a script or target that say which kind of check it is. The first row
/// that matches counts, so `format:check` formats and `build:tests` tests.
const TASK_WORDS: [(CheckKind, &str); 5] = [
    (
        CheckKind::Test,
        "coverage e2e jest nextest pytest rspec spec specs test tests unittest vitest",
    ),
    (CheckKind::Lint, "analyse analyze checkstyle clippy credo detekt eslint ktlint lint vet"),
    (CheckKind::Format, "fmt format prettier spotless"),
    (CheckKind::Build, "assemble build compile mypy package tsc type typecheck types"),
    (CheckKind::Test, "check checks ci precommit preflight validate verify"),
];
/// The options whose value is the next word, which must not be taken for a subcommand.
static OPTIONS_WITH_VALUE: WordSet = WordSet::new(
    "-C -F -c -f -p -pl -x --config --cwd --dir --directory --extra \
     --file --filter --group --manifest-path --package --prefix --project --python --with \
     --workspace -destination -project -scheme -workspace",
);
/// The most nested wrappers, such as `timeout` or `uv run`, that are skipped to find the program
/// that a command really runs.
const MAX_WRAPPERS: usize = 8;

/// Returns a program's name without its folder, its version or a Windows ending.
pub fn name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

pub fn is_search(program: &str) -> bool {
    has("ack ag awk egrep fgrep grep rg sed select-string ugrep", program)
}

/// Tells whether a path looks like stored output, which may quote any failure.
pub fn is_log_file(path: &str) -> bool {
    let has_ending = |ending: &str| path.ends_with(ending);
    [".err", ".jsonl", ".log", ".out", ".output"].into_iter().any(has_ending)
        || path.contains(".log.")
        || path.starts_with("/tmp/")
        || path.split('/').any(|part| part == "log" || part == "logs")
}

/// Works out from a command's program and arguments what it does, such as running tests or showing
/// files.
pub fn role(words: &[String]) -> Role<'_> {
    let only_describes = |word: &String| has("--help --version --dry-run --collect-only", word);
    match role_within(words, MAX_WRAPPERS) {
        Role::Check(_) if words.iter().any(only_describes) => Role::Other,
        role => role,
    }
}

fn role_within(words: &[String], wrappers_left: usize) -> Role<'_> {
    let Some((path, arguments)) = words.split_first() else { return Role::Quiet };
    let program = name(path);
    let operands = operands(arguments);
    let subcommand = operands.first().map_or("", |&at| arguments[at].as_str());
    // The role of the first of some operands that is itself a program with a known role.
    let wrapped = |operands: &[usize]| {
        let left = wrappers_left.checked_sub(1)?;
        let &at = operands.iter().find(|&&at| is_known(name(&arguments[at])))?;
        Some(role_within(&arguments[at..], left))
    };
    let first = |count: usize| &operands[..count.min(operands.len())];
    let has_option = |option: &str| arguments.iter().any(|word| word == option);

    if has("biome ruff", program) && subcommand == "format" {
        return Role::Check(CheckKind::Format);
    }
    if let Some(role) = listed_role(program).or(quoted_line(program, arguments).map(Role::Shell)) {
        return role;
    }
    match (program, subcommand) {
        ("cargo" | "deno", "check") => Role::Check(CheckKind::Build),
        ("npm", "ci") => Role::Check(CheckKind::Install),
        ("mvn" | "mvnw", _) if has_option("install") => Role::Check(CheckKind::Build),
        ("node" | "tsx", _) if has_option("--test") => Role::Check(CheckKind::Test),
        ("git", _) => git_role(subcommand),
        ("gh" | "glab", _) => forge_role(arguments),
        _ if first(3).iter().any(|&at| has("log logs", &arguments[at])) => Role::ShowsLog,
        _ if INSTALLERS.has(program) && INSTALLING.has(subcommand) => {
            Role::Check(CheckKind::Install)
        }
        _ if INSTALLERS.has(program) => Role::Other,
        _ if TASK_RUNNERS.has(program) => {
            let tasks: Vec<_> = operands.iter().map(|&at| arguments[at].as_str()).collect();
            task_role(program, &tasks, || wrapped(first(3)))
        }
        ("docker" | "podman" | "docker-compose", _)
            if first(2).iter().any(|&at| arguments[at] == "build") =>
        {
            Role::Check(CheckKind::Build)
        }
        _ => {
            // An unknown program is taken for a wrapper if a known one follows it closely.
            let is_launcher = wrappers::kind_of(program).is_some()
                || wrappers::is_launching_subcommand(subcommand);
            let reach = if INSTALLING.has(subcommand) { 0 } else { 2 };
            let behind = wrapped(first(if is_launcher { 6 } else { reach }));
            let is_interpreter =
                program.starts_with("python") || has("bash node php ruby sh tsx zsh", program);
            let script = if is_interpreter { subcommand } else { path };
            let is_script = script.contains(['/', '.']) && !script.contains(char::is_whitespace);
            let by_name = task_kind(name(script)).filter(|_| is_script).map(Role::Check);
            behind.or(by_name).unwrap_or(Role::Other)
        }
    }
}

/// Works out what a task runner such as `npm` or `make` does, for example testing or installing,
/// from its operands. `wrapped` gives the answer for a known program among them, as in `uv run
/// pytest`.
fn task_role<'a>(
    program: &str,
    operands: &[&str],
    wrapped: impl Fn() -> Option<Role<'a>>,
) -> Role<'a> {
    let subcommand = operands.first().copied().unwrap_or_default();
    let is_build_tool = BUILD_TOOLS.has(program);
    let installs = match operands {
        [] => has("bundle yarn", program),
        ["mod" | "pip" | "pub" | "package", second, ..] => INSTALLING.has(second),
        _ => !is_build_tool && (INSTALLING.has(subcommand) || subcommand == "require"),
    };
    if installs {
        return Role::Check(CheckKind::Install);
    }
    if DESCRIBING.has(subcommand) || has("remove uninstall", subcommand) {
        return Role::Other;
    }
    // These programs pass the words after `run` to the project's own program.
    if subcommand == "run" && has("cargo dart dotnet go stack swift", program) {
        return Role::Other;
    }
    let names_task = task_kind(subcommand).is_some();
    if let Some(role) = wrapped().filter(|_| !is_build_tool && !names_task) {
        return role;
    }
    let tasks = operands.iter().filter(|word| !has("run run-script exec", word));
    // A build tool takes many targets. For other runners, the words after a task are its arguments.
    let takes_many = is_build_tool || has("gradle gradlew mvn mvnw rake sbt turbo", program);
    let mut kinds = tasks.take(3).filter(|task| !task.contains('/')).filter_map(|it| task_kind(it));
    let kind = if takes_many { kinds.max() } else { kinds.next() };
    let builds = is_build_tool && (has("all install", subcommand) || operands.is_empty());
    let default = (builds || has("cmake ninja", program)).then_some(CheckKind::Build);
    kind.or(default).map_or(Role::Other, Role::Check)
}

fn git_role(subcommand: &str) -> Role<'static> {
    match subcommand {
        "blame" | "cat-file" | "diff" | "grep" | "log" | "notes" | "reflog" | "show" => {
            Role::ShowsFiles
        }
        "add" | "branch" | "ls-files" | "ls-tree" | "rev-parse" | "status" => Role::Quiet,
        _ => Role::Other,
    }
}

/// Works out whether a command of a client such as `gh` shows text from elsewhere, such as a CI
/// log, which may quote failures. Most of its commands do.
fn forge_role(arguments: &[String]) -> Role<'static> {
    let acts = |word: &String| has("checkout clone close comment create edit merge ready", word);
    if arguments.iter().take(2).any(acts) { Role::Other } else { Role::ShowsLog }
}

/// Returns the shell line that a shell gets after `-c`, or that `ssh` gets as its last argument.
fn quoted_line<'a>(program: &str, arguments: &'a [String]) -> Option<&'a str> {
    let line = match program {
        "ssh" => arguments.last().filter(|word| word.contains(' ')),
        "sh" | "bash" | "zsh" => {
            let is_option = |word: &String| word.starts_with('-') && word.ends_with('c');
            arguments.get(arguments.iter().position(is_option)? + 1)
        }
        _ => None,
    };
    line.map(String::as_str)
}

/// Tells which kind of check a script or target is from the words in its name, such as `test:unit`
/// or `compileJava`.
fn task_kind(task: &str) -> Option<CheckKind> {
    let mut spaced = String::new();
    for c in task.chars().take(80) {
        if c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let has_word = |list: &str| spaced.split_whitespace().any(|word| has(list, word));
    TASK_WORDS.into_iter().find(|(_, list)| has_word(list)).map(|(kind, _)| kind)
}

/// Lists the positions of the first few arguments that are no option, option's value or assignment.
fn operands(arguments: &[String]) -> Vec<usize> {
    let is_operand = |&at: &usize| {
        let is_value = at > 0 && OPTIONS_WITH_VALUE.has(&arguments[at - 1]);
        let word = &arguments[at];
        !is_value && !word.starts_with(['-', '+']) && !wrappers::is_assignment(word)
    };
    (0..arguments.len()).filter(is_operand).take(8).collect()
}

fn listed_role(program: &str) -> Option<Role<'static>> {
    static ROLES: LazyLock<HashMap<&str, Role<'static>>> = LazyLock::new(|| {
        let rows = PROGRAMS.into_iter();
        rows.flat_map(|(role, names)| names.split_whitespace().map(move |name| (name, role)))
            .collect()
    });
    ROLES.get(program.to_ascii_lowercase().as_str()).copied()
}

/// Tells whether the word after a wrapper such as `uv run` names a program whose purpose penta
/// knows.
fn is_known(program: &str) -> bool {
    listed_role(program).is_some_and(|role| role != Role::Quiet)
        || TASK_RUNNERS.has(program)
        || INSTALLERS.has(program)
        || has("bash bunx docker gh git node npx php python python3 ruby sh", program)
}
