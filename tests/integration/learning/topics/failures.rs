//! Tests which failed calls become topics, and how those are grouped, titled and weighed.

use serde_json::{Value, json};

use super::{conversation, conversations, titled, topics};
use crate::support::runs::lines;
use crate::support::sandbox::Sandbox;

/// Imports runs into a new repository, and lists its failure topics.
fn failures(runs: &str) -> Vec<Value> {
    let repo = Sandbox::new();
    repo.import(runs);
    topics(&repo).into_iter().filter(|topic| topic["kind"] == "failure").collect()
}

/// Writes a conversation of calls, each of which is a tool, its input, and its error if it failed.
fn with_tools(number: usize, calls: &[(&str, Value, Option<&str>)]) -> String {
    let mut rows = vec![json!({"type": "run", "id": format!("tools-{number}"), "agent": "main"})];
    for (at, (tool, input, error)) in calls.iter().enumerate() {
        let (id, reply) = (at.to_string(), if error.is_some() { "error" } else { "tool_result" });
        rows.push(json!({"type": "tool_call", "id": id, "tool": tool, "input": input}));
        rows.push(json!({"type": reply, "id": id, "output": error.unwrap_or_default()}));
    }
    lines(rows)
}

#[test]
fn one_cause_is_one_topic_whichever_command_met_it() {
    let runs = [
        conversations(
            0..2,
            &[
                "pytest tests/test_{n}.py => FAILED tests/test_{n}.py::test_a\nE   ModuleNotFoundError: No module named 'yaml'\n1 failed in 0.{n}s",
                "ls",
                "pip install pyyaml",
                "pytest tests/test_{n}.py",
            ],
        ),
        conversations(
            2..4,
            &[
                "make docs 2>&1 | tail -5 -> ModuleNotFoundError: No module named 'yaml.loader'\nmake: *** [docs] Error 1",
            ],
        ),
        conversations(4..6, &["python plot.py => ModuleNotFoundError: No module named 'numpy'"]),
        conversations(
            6..9,
            &[
                "bundle exec rubocop => app/a{n}.rb:{n}:1: C: Metrics/AbcSize: Too high.\napp/b.rb:2:1: C: Style/Rare{n}: No.\n2 files inspected, 2 offenses detected",
                "cargo fmt --check => Diff in /home/u{n}/shop/src/a{n}.rs:{n}:\n-a\n+b",
                "swift test => error: cannot load such file -- alpha\nerror: cannot load such file -- beta",
                "./ship web => 错误：发布前必须先生成清单 build/{n}/list.json",
                "./ship manifest",
                "./ship web",
                "tofu plan => ╷\n│ Error: Backend is not configured in /w/{n}/infra\n╵",
            ],
        ),
    ];
    let found = failures(&runs.concat());

    let yaml = titled(&found, "The module `yaml");
    assert_eq!((&yaml["sessions"], &yaml["strong"]), (&json!(4), &json!(true)));
    // Two conversations went on after three calls, and two never did.
    assert_eq!(yaml["wasted_calls"], 8);
    assert!(yaml["examples"][0].as_str().unwrap().starts_with("ModuleNotFoundError: No module"));
    assert_eq!(titled(&found, "`numpy`")["strong"], false);
    let lint = titled(&found, "Lint keeps failing on Metrics/AbcSize");
    assert!(lint["strong"] == true && !lint["title"].as_str().unwrap().contains("Rare"));
    assert!(!titled(&found, "unformatted code")["title"].as_str().unwrap().contains(".rs"));
    assert_eq!(titled(&found, "is not found, with 1 other")["sessions"], 3);
    assert_eq!(titled(&found, "发布前必须先生成清单")["strong"], true);
    titled(&found, "`tofu plan` fails: Backend is not configured");
    assert!(found.iter().all(|it| !it["title"].as_str().unwrap().contains('…')), "{found:#?}");
    assert_eq!(found.len(), 7, "{found:#?}");
}

#[test]
fn ordinary_work_and_passing_outages_are_not_topics() {
    let ordinary = conversations(
        0..5,
        &[
            "mvn -q compile => [ERROR] /w/src/Cart{n}.java:[{n},9] 找不到符号",
            "pytest => FAILED tests/test_a.py::test_total\nE   AssertionError: assert 1 == {n}\n1 failed in 1s",
            "dotnet test => Error: connect ECONNREFUSED 127.0.0.1:9\n(pass) retries\n(fail) adds\n 1 fail",
            "grep -r total src => Exit code 1",
            "cat notes/{n}.md => cat: notes/{n}.md: No such file or directory",
            "git merge main => CONFLICT (content): Merge conflict in a.py",
            "./release => The user doesn't want to proceed with this tool use.",
            "twine upload dist/a.whl => HTTPError: 503 Service Unavailable",
            "sleep 60",
            "twine upload dist/a.whl",
        ],
    );
    let edit = json!({"file_path": "/w/a.py", "old_string": "a", "new_string": "b"});
    let protocol = (0..5).map(|number| {
        with_tools(
            number,
            &[
                ("Edit", edit.clone(), Some("File has not been read yet. Read it first.")),
                ("Edit", edit.clone(), Some("String to replace not found in file.")),
                ("apply_patch", json!("x"), Some("apply_patch verification failed: invalid hunk")),
                ("Edit", edit.clone(), None),
            ],
        )
    });
    assert_eq!(failures(&(ordinary + &protocol.collect::<String>())), [] as [Value; 0]);
}

#[test]
fn a_hosts_errors_are_topics_where_the_project_is_their_cause() {
    let edit = |old: &str| json!({"file_path": "/w/a.php", "old_string": old, "new_string": "b"});
    let shell = |line: &str| json!({"cmd": line});
    let outside = |line: &str| json!({"cmd": line, "sandbox_permissions": "require_escalated"});
    let runs = (0..3).map(|number| {
        with_tools(
            number,
            &[
                ("Edit", edit("    return $total;"), Some("String to replace not found in file.")),
                ("Edit", edit("\treturn $total;"), None),
                ("Skill", json!({"skill": "deploy"}), Some("Unknown skill: deploy")),
                ("shell", shell("kamal deploy"), None),
                (
                    "Read",
                    json!({"file_path": format!("/w/{number}.php")}),
                    Some("File does not exist."),
                ),
                (
                    "shell",
                    shell("composer install"),
                    Some("curl: Could not resolve host: example.org"),
                ),
                ("shell", outside("composer install"), None),
                (
                    "shell",
                    shell("php -S localhost:80"),
                    Some("Failed to listen: Operation not permitted"),
                ),
                ("shell", outside("php -S localhost:80"), None),
                (
                    "shell",
                    shell("uv sync"),
                    Some("error: /home/a/.cache/uv: Operation not permitted"),
                ),
                ("shell", shell("UV_CACHE_DIR=/tmp/uv uv sync"), None),
                ("shell", shell("git tag a"), Some("fatal: .git/refs/a: Operation not permitted")),
            ],
        )
    });
    let found = failures(&runs.collect::<String>());

    titled(&found, "because the files are indented with tabs");
    titled(&found, "Agents call a `deploy` skill that does not exist; use `kamal deploy`");
    // The sandbox makes one topic for each cure, and a refusal with no cure joins the general one.
    titled(&found, "The sandbox blocks listening on a port, network access and writing to .git");
    titled(&found, "The sandbox blocks writing to the cache of uv");
    assert_eq!(found.len(), 4, "{found:#?}");
    assert!(found.iter().all(|topic| topic["strong"] == true), "{found:#?}");
}

#[test]
fn one_day_of_a_long_history_is_not_strong_and_an_id_survives_growth() {
    let steps = ["rake db:seed => Don't know how to build task 'db:seed'"];
    let first = conversations(0..3, &steps) + &conversation(500, &["ls"]);
    let (early, late) = (failures(&first), failures(&(first.clone() + &conversation(501, &steps))));
    assert_eq!((&early[0]["strong"], &late[0]["strong"]), (&json!(false), &json!(true)));
    assert_eq!(early[0]["id"], late[0]["id"]);

    // A well-known slip that is rare and cheap is not strong either.
    let slips = conversations(0..3, &["timeout 9 rake => zsh: command not found: timeout"]);
    let found = failures(&(slips + &conversations(3..60, &["ls"])));
    assert_eq!(titled(&found, "macOS has no `timeout`")["strong"], false);
}
