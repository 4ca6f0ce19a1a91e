//! Tests how topics are compared with a project's instruction files.

use std::ops::Range;

use serde_json::{Value, json};

use super::{conversations, titled, topics};
use crate::support::sandbox::Sandbox;

/// Imports each list of steps as the conversations with the given numbers.
fn import(repo: &Sandbox, cases: &[(Range<usize>, &[&str])]) {
    let each = cases.iter().map(|(numbers, steps)| conversations(numbers.clone(), steps));
    repo.import(each.collect::<String>());
}

fn conflicts(topics: &[Value]) -> Vec<&str> {
    let conflicts = topics.iter().filter(|topic| topic["kind"] == "conflict");
    let mut places: Vec<_> = conflicts.map(|it| it["already_said"].as_str().unwrap()).collect();
    places.sort_unstable();
    places
}

const COMMANDS: &str = "\
# Shop

Keep changes small.
Always start a command with `envtool load &&`.

```sh
bundle exec rake db:seed:demo   # sample data
bundle exec rspec
bundle exec rubocop
./gradlew assemble --build-scan
pytest
```

Never run `composer fresh`. The layout is in docs/layout.md, and the models are in docs/models.md.

- `slim test <command>` shows only the failures.
- Always prefix commands with `slim`.
- Read `.rubocop.yaml` for the enabled cops.
";

#[test]
fn a_line_is_a_conflict_only_if_following_it_fails_or_what_it_names_is_gone() {
    let repo = Sandbox::new();
    repo.write("AGENTS.md", COMMANDS);
    repo.write("docs/models.md", "# Models\n");
    import(
        &repo,
        &[
            (0..3, &["bundle exec rake db:seed:demo"]),
            (
                40..54,
                &[
                    "envtool load && mvn verify => envtool: error: the profile store is corrupt",
                    "mvn verify",
                ],
            ),
            (
                7..9,
                &["bundle exec rake db:seed:demo => Don't know how to build task 'db:seed:demo'"],
            ),
            (
                9..12,
                &[
                    "./gradlew assemble --build-scan => Unknown command-line option '--build-scan'.",
                    "./gradlew assemble",
                ],
            ),
            (12..15, &["cat docs/layout.md => cat: docs/layout.md: No such file or directory"]),
            (
                33..36,
                &[
                    "slim git fetch",
                    "slim git pull",
                    "slim mix test => error: unrecognized subcommand 'mix'",
                    "mix test",
                ],
            ),
            (36..39, &["cat .rubocop.yaml => cat: .rubocop.yaml: No such file or directory"]),
            // The rest is no conflict: a set-up step, a check that finds a fault, a command that
            // the file forbids, and a file that exists.
            (
                15..19,
                &[
                    "bundle exec rspec => Could not find gem 'pg' in locally installed gems.",
                    "bundle install",
                    "bundle exec rspec",
                ],
            ),
            (
                19..23,
                &[
                    "pytest => bash: pytest: command not found",
                    "source .venv/bin/activate && pytest",
                ],
            ),
            (
                23..27,
                &[
                    "bundle exec rubocop => app/a{n}.rb:3:1: C: Style/Documentation: Missing top-level documentation comment.",
                    "bundle exec rubocop lib",
                ],
            ),
            (27..30, &["composer fresh => Command \"fresh\" is not defined."]),
            (30..33, &["cat docs/models.md => cat: docs/models.md: No such file or directory"]),
        ],
    );
    let topics = topics(&repo);
    assert_eq!(
        conflicts(&topics),
        [
            "AGENTS.md:10",
            "AGENTS.md:14",
            "AGENTS.md:17",
            "AGENTS.md:18",
            "AGENTS.md:4",
            "AGENTS.md:7"
        ]
    );
    let prefix =
        titled(&topics, "AGENTS.md:4 says to use `envtool load &&`, but that failed 14 of 14");
    assert!(prefix["examples"][0].as_str().unwrap().contains("the profile store is corrupt"));
    let task = titled(&topics, "`db:seed:demo` does not exist");
    assert_eq!((&task["sessions"], &task["strong"]), (&json!(2), &json!(true)));
}

#[test]
fn a_lesson_is_already_said_by_a_line_that_explains_it_and_not_by_a_list() {
    let repo = Sandbox::new();
    repo.write(
        "CLAUDE.md",
        "# Commands\n\nSee @docs/agents.md.\n\n```sh\nswift build\nswift package resolve\n```\n\n\
         Also: `swift build`, `swift package resolve`.\n\n\
         The tests require:\n\n- `SHOP_URL`, the endpoint\n\nSlow specs have the `nightly` tag.\n\n\
         <!-- penta:begin codex -->\nRun `swift package resolve` before `swift build`.\n<!-- penta:end -->\n",
    );
    // Windows PowerShell saves a file as UTF-16 with CRLF.
    let saved = "\u{feff}# 约定\r\n\r\n- 保持简洁。\r\n- 运行 `dotnet test` 之前，先执行 `dotnet restore`。\r\n";
    repo.write("docs/agents.md", Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)));
    repo.write(
        "skills/release/SKILL.md",
        "---\nname: release\ndescription: Releases.\n---\n\nFetch the packages in a fresh clone.\n\
         Always update the changelog before a release.\n",
    );
    import(
        &repo,
        &[
            (
                0..6,
                &[
                    "swift build => error: missing dependency checkout for 'Yams'",
                    "swift package resolve",
                    "swift build",
                ],
            ),
            (
                6..12,
                &[
                    "dotnet test => error NETSDK1004: Assets file 'obj/project.assets.json' not found.",
                    "dotnet restore",
                    "dotnet test",
                ],
            ),
            (18..21, &["bin/smoke => error: SHOP_URL is not set"]),
            (
                21..25,
                &["bin/specs => error: every example was filtered out", "bin/specs --tag=nightly"],
            ),
            (12..14, &["> Fix bug {n}", "ls", "> Always update the changelog, please"]),
            (14..16, &["> Add page {n}", "ls", "> you forgot to update the changelog again"]),
            (16..18, &["> Speed up job {n}", "ls", "> Remember to update the changelog."]),
        ],
    );
    let topics = topics(&repo);
    assert_eq!(titled(&topics, "missing dependency")["already_said"], Value::Null);
    assert_eq!(titled(&topics, "SHOP_URL")["already_said"], Value::Null);
    assert_eq!(titled(&topics, "filtered out")["already_said"], "CLAUDE.md:16");
    let said = titled(&topics, "Assets file");
    assert_eq!(
        (&said["already_said"], &said["strong"]),
        (&json!("docs/agents.md:4"), &json!(true))
    );
    assert_eq!(titled(&topics, "changelog")["already_said"], "skills/release/SKILL.md:7");

    let id = titled(&topics, "missing dependency")["id"].as_str().unwrap();
    let rule = "In a fresh clone, fetch the packages.";
    let suggested = repo.json(&["gepa", "suggest", id, "--rule", rule]);
    assert_eq!(suggested["topic"]["already_said"], "skills/release/SKILL.md:6");
}

#[test]
fn people_who_keep_forbidding_a_documented_command_contradict_its_line() {
    let repo = Sandbox::new();
    repo.write(
        "AGENTS.md",
        "# Set-up\n\n- Commit with `git commit`.\n- Add a package with `pipenv install`.\n",
    );
    import(
        &repo,
        &[
            (0..2, &["> Fix bug {n}", "ls", "> Never use pipenv, we moved to poetry"]),
            (2..4, &["> Add page {n}", "ls", "> don't use pipenv here, always use poetry"]),
            (4..6, &["> Speed up job {n}", "ls", "> Do not use pipenv. Use poetry."]),
        ],
    );
    assert_eq!(conflicts(&topics(&repo)), ["AGENTS.md:4"]);
}
