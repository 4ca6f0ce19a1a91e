//! Tests which cures are found for failure topics, and what `penta gepa run` suggests from them.

use serde_json::{Value, json};

use super::{conversations, titled, topics};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column};

/// Makes a repository in which each case has four conversations of its own, which is too few for
/// the statistical miner.
fn with_cases(cases: &[&[&str]]) -> Sandbox {
    let repo = Sandbox::new();
    let of_case = |(at, steps): (usize, &&[&str])| {
        let each = (0..4).map(|round| round * cases.len() + at);
        each.map(|number| conversations(number..number + 1, steps)).collect::<String>()
    };
    repo.import(cases.iter().enumerate().map(of_case).collect::<String>());
    repo
}

/// Returns the rules that are ready to be suggested for failures, in alphabetical order.
fn ready(repo: &Sandbox) -> Vec<String> {
    let found = repo.json(&["gepa", "candidates"]);
    let rules = found["ready"].as_array().unwrap().iter().filter(|it| it["kind"] != "tools");
    let mut rules: Vec<_> = rules.map(|it| it["rule"].as_str().unwrap().to_owned()).collect();
    rules.sort();
    rules
}

fn in_both_languages(repo: &Sandbox) -> Vec<String> {
    let english = ready(repo);
    repo.configure("gepa: {language: zh}");
    [english, ready(repo)].concat()
}

#[test]
fn each_sort_of_cure_is_worded_in_english_and_in_chinese() {
    let repo = with_cases(&[
        &[
            "grep -r t{n} --include=*.php . => zsh: no matches found: --include=*.php",
            "ls",
            "ls app",
            "grep -r t{n} --include='*.php' .",
        ],
        &[
            "mvn -q package => [ERROR] The goal you specified requires a project to execute but there is no POM in this directory",
            "cat server/pom.xml",
            "cd /home/ann/work-{n}/server && mvn -q package",
        ],
        &[
            "bin/rails db:seed => error: environment variable SEED_SET is not set",
            "export SEED_SET=small; bin/rails db:seed",
        ],
        &[
            "glab api projects/7/issues/{n}1/notes/{n}55 => glab: 404 Not Found (HTTP 404)",
            "glab api projects/7/notes/{n}55",
        ],
        &["python tools/t{n}.py => bash: python: command not found", "python3 tools/t{n}.py"],
        &[
            "composer run docs 2>&1 | tail -> sh: phpdoc: command not found",
            "ls vendor",
            "composer install",
            "composer run docs",
        ],
        &[
            "cargo fmt --check => Diff in /home/ann/work-{n}/src/a{n}.rs:3:",
            "cargo fmt",
            "cargo fmt --check",
        ],
        &["helm list --everything => Error: unknown flag: --everything"],
        &[
            "kubectl apply --context old => error: context was not found for specified name",
            "kubectx --list",
            "kubectl apply --context shop",
        ],
        &[
            "make lint => app/a{n}.rb:{n}:1: C: Metrics/AbcSize: Branch size for `f{n}` is too high. [2{n}/17]",
        ],
    ]);
    let found = topics(&repo);
    let wrong_address = titled(&found, "glab")["id"].as_str().unwrap();
    let addresses = &repo.json(&["gepa", "show", wrong_address])["addresses"];
    assert_eq!(*addresses, json!([{"command": "projects/N/notes/ID", "sessions": 4}]));
    let title = titled(&found, "phpdoc")["title"].clone();
    assert!(title.as_str().unwrap().ends_with("; run `composer install` first"), "{title}");
    assert_eq!(
        in_both_languages(&repo),
        [
            "After editing, run `cargo fmt` before `cargo fmt --check`.",
            "Do not pass `--everything` to `helm list`: it has no such option.",
            "Pass `--context shop` to `kubectl apply`: otherwise it fails with `context was not found for specified name`.",
            "Quote URLs, and patterns that are meant for the program, as in `--include='*.php'`: otherwise zsh stops the command with `no matches found`.",
            "Run `composer install` first in a new checkout or worktree: otherwise commands fail with `phpdoc: command not found`.",
            "Run `mvn` from `server`: otherwise it fails with `The goal you specified requires a project to execute but there is no POM in this directory`.",
            "Set `SEED_SET=small` for `bin/rails`: otherwise it fails with `environment variable SEED_SET is not set`.",
            "So that `make lint` passes the first time, split functions that branch or nest a lot (`Metrics/AbcSize`).",
            "Use `python3`, not `python`: the latter fails with `python: command not found`.",
            "With `glab api`, use `projects/N/notes/ID` in place of an address that ends in `projects/N/issues/N/notes/ID`: otherwise it fails with `glab: 404 Not Found (HTTP 404)`.",
            "URL 和传给程序的通配符要加引号，例如 `--include='*.php'`：否则 zsh 会报错 `no matches found` 并中止命令。",
            "不要给 `helm list` 传 `--everything`：它没有这个选项。",
            "代码要能通过 `make lint`，完成前运行一次。最常违反的规则：`Metrics/AbcSize`（Branch size for X is too high）。",
            "修改后先运行 `cargo fmt`，再运行 `cargo fmt --check`。",
            "在 `server` 目录下运行 `mvn`，否则会报错 `The goal you specified requires a project to execute but there is no POM in this directory`。",
            "在新的检出目录或工作树中先运行 `composer install`，否则会报错 `phpdoc: command not found`。",
            "用 `python3`，不要用 `python`，否则会报错 `python: command not found`。",
            "运行 `bin/rails` 时设置 `SEED_SET=small`，否则会报错 `environment variable SEED_SET is not set`。",
            "运行 `glab api` 时用 `projects/N/notes/ID`，不要用 `projects/N/issues/N/notes/ID`，否则会报错 `glab: 404 Not Found (HTTP 404)`。",
            "运行 `kubectl apply` 时加上 `--context shop`，否则会报错 `context was not found for specified name`。",
        ]
    );
}

#[test]
fn what_only_looks_like_a_cure_is_not_suggested() {
    let repo = with_cases(&[
        &["pytest => ModuleNotFoundError: No module named 'lxml'", "pytest -k t{n}"],
        &["swift build => error: missing required module 'Zip'", "ls", "git stash", "swift build"],
        &[
            "dart run gen => Error: command not found: protoc",
            "dart pub get",
            "sed -i s/a/b/ gen.dart",
            "dart run gen",
        ],
        &["git push => error: hook declined: permission denied", "git push --no-verify"],
        &["tofu plan => Error: unknown workspace name", "tofu plan -v"],
        &["mix assets => error: esbuild is not installed", "fix{n}.sh", "mix assets"],
        &["bin/serve => error: address already in use", "pkill serve", "bin/serve"],
    ]);
    assert_eq!(ready(&repo), [""; 0]);
    repo.penta(&["gepa", "run"]).ok().says("penta cannot word").says("Learn from our history");
}

#[test]
fn approval_and_another_file_are_cures_and_the_hosts_own_protocol_teaches_nothing() {
    let run = |n: usize| {
        let call = |id: usize, tool: &str, input: Value, error: Option<&str>| {
            let reply = if error.is_some() { "error" } else { "tool_result" };
            [
                json!({"type": "tool_call", "id": id, "tool": tool, "input": input}),
                json!({"type": reply, "id": id, "output": error.unwrap_or("ok")}),
            ]
        };
        let file = json!({"file_path": format!("a{n}.kt")});
        let escalated =
            json!({"cmd": "gradle assemble", "sandbox_permissions": "require_escalated"});
        let settings = |ending| json!({"file_path": format!("/w/{n}/config/detekt.{ending}")});
        let denied = "java.net.SocketException: Operation not permitted";
        let calls = [
            call(1, "Edit", file.clone(), Some("File has not been read yet.")),
            call(2, "Read", file.clone(), None),
            call(3, "Edit", file, None),
            call(4, "exec_command", json!({"cmd": "gradle assemble"}), Some(denied)),
            call(5, "exec_command", escalated, None),
            call(6, "Read", settings("yml"), Some("File does not exist.")),
            call(7, "Read", settings("yaml"), None),
        ];
        lines(
            [json!({"type": "run", "agent": "main", "task": n})].into_iter().chain(calls.concat()),
        )
    };
    let repo = Sandbox::new();
    repo.import((0..12).map(run).collect::<String>());
    assert_eq!(
        in_both_languages(&repo),
        [
            "Ask for approval to run `gradle assemble` outside the sandbox: in the sandbox it fails with `java.net.SocketException: Operation not permitted`.",
            "There is no `detekt.yml` in this project. Use `detekt.yaml`.",
            "`gradle assemble` 需要申请批准在沙箱外运行，否则会报错 `java.net.SocketException: Operation not permitted`。",
            "本项目没有 `detekt.yml`。改用 `detekt.yaml`。",
        ]
    );
}

#[test]
fn one_cause_is_suggested_once_and_not_if_it_is_said() {
    let install = |command: &str, error: &str| {
        [format!("{command} => {error}"), "bundle install".into(), command.into()]
    };
    let [docs, site] = [
        install("bin/docs", "bundler: command not found: yard"),
        install("bin/site", "cannot load such file -- jekyll (LoadError)"),
    ];
    let repo = with_cases(&[
        &docs.each_ref().map(String::as_str),
        &site.each_ref().map(String::as_str),
        &["git add app/[id{n}].rb => zsh: no matches found: app/[id{n}].rb"],
    ]);
    repo.write("AGENTS.md", "# Shell\n\nQuote globs, or zsh fails with `no matches found`.\n");
    repo.commit("Add instructions");
    let mined = repo.json(&["gepa", "run", "--limit", "9"]);
    let rules = column(&mined["suggestions"], "rule");
    assert!(matches!(&rules[..], [rule] if rule.contains("`bundle install`")), "{rules:?}");
    repo.penta(&["gepa", "run"]).ok().says("No new suggestion").says("Already said in AGENTS.md:3");
    repo.penta(&["gepa", "reject", mined["suggestions"][0]["id"].as_str().unwrap()]).ok();
    assert_eq!(repo.json(&["gepa", "run"])["suggestions"], json!([]));
}
