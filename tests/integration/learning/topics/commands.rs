//! Tests the topics about how a project is checked, built and released.

use serde_json::{Value, json};

use super::{conversation, conversations, titled, topics};
use crate::support::sandbox::{Sandbox, pick};

fn command_topics(repo: &Sandbox) -> Vec<Value> {
    topics(repo).into_iter().filter(|topic| topic["kind"] == "command").collect()
}

#[test]
fn the_usual_checks_are_one_topic_which_is_strong_until_the_files_give_them() {
    let repo = Sandbox::new();
    repo.import(conversations(
        0..6,
        &[
            "cd /home/ci/shop{n} && git status",
            "cat pyproject.toml",
            "cd /home/ci/shop{n} && uv run ruff format . > /dev/null",
            "uv run mypy shop 2>&1 | tail -{n}0",
            "SHOP_ENV=test timeout 600 uv run pytest tests/test_{n}.py -k case{n} -q | tail",
            "git commit -am 'Change {n}'",
        ],
    ));
    let all = command_topics(&repo);
    let title = "The checks before a commit are `uv run ruff format .`, then `uv run mypy shop`, \
                 then `SHOP_ENV=test uv run pytest`";
    let keys = ["title", "strong", "sessions", "wasted_calls", "already_said"];
    assert_eq!(all.len(), 1, "{all:#?}");
    assert_eq!(pick(&all[0], &keys), json!([title, true, 6, 6, null]));

    repo.write(
        "AGENTS.md",
        "# Checks\n\n- `uv run ruff format`\n- `uv run mypy shop`\n- `SHOP_ENV=test uv run pytest`\n",
    );
    repo.commit("List the checks");
    let keys = ["id", "strong", "already_said"];
    assert_eq!(pick(&command_topics(&repo)[0], &keys), json!([all[0]["id"], false, "AGENTS.md:3"]));

    repo.write("AGENTS.md", "# Checks\n\n- `uv run ruff format`\n- `uv run mypy shop`\n");
    repo.commit("Leave the tests out");
    titled(&command_topics(&repo), "Agents use `SHOP_ENV=test uv run pytest` to test, but no");
    let suggested = repo.json(&["gepa", "run"]);
    let rule = "Before you commit, run `SHOP_ENV=test uv run pytest`.";
    assert_eq!(suggested["suggestions"][0]["rule"], rule);
}

#[test]
fn separate_routines_keep_what_they_need_and_defaults_are_not_strong() {
    let repo = Sandbox::new();
    let simulator = |number: usize| {
        let phone = if number == 0 { 15 } else { 16 };
        let test = format!(
            "cd /Users/ci/w{{n}}/ios && xcodebuild test -scheme Shop -destination \
             'name=iPhone {phone}' -only-testing:ShopTests/Case{{n}} | xcbeautify"
        );
        conversation(number, &["cd /Users/ci/w{n} && git diff", "xcodebuild -list", &test])
    };
    let runs = [
        (0..4).map(simulator).collect(),
        conversations(4..10, &["cat Cargo.toml", "cargo test case{n}", "cargo run -- migrate"]),
        conversations(10..13, &["cat RELEASING.md", "./scripts/bump.sh 1.{n}", "just publish"]),
        conversations(13..16, &["ls tools", r"python tools\seed_rates.py --region eu"]),
        conversations(16..19, &["cat Makefile", "make proto", "grep -rn release docs"]),
        conversations(19..22, &["cat Makefile", "make fuzz-check => No rule to make target"]),
        conversations(25..28, &["cat tox.ini", "pytest -m integration -k case{n}"]),
        conversations(28..31, &["uv run invoke --list", "uv run invoke sitemap --host shop"]),
        conversations(31..34, &["cat Makefile", "make migrate"]),
        conversations(
            34..37,
            &["psql -f a.sql => Migrations are pending", "make migrate", "psql -f a.sql"],
        ),
        conversations(22..25, &["cat package.json", "npm run dev", "rails generate model M{n}"]),
    ];
    repo.import(runs.concat());

    let all = command_topics(&repo);
    let expected = [
        ("`cd ios && xcodebuild test -scheme Shop -destination 'name=iPhone 16'`", true),
        ("To release, agents run `./scripts/bump.sh`, then `just publish`", true),
        ("`python tools/seed_rates.py --region eu`", true),
        ("To generate code, agents run `make proto`", true),
        ("To run the integration tests, agents run `pytest -m integration`", true),
        ("To test, agents run `cargo test`", false),
        ("`uv run invoke sitemap --host shop`", true),
        // The failure that this command cures is the strong topic.
        ("`make migrate`", false),
    ];
    for (title, strong) in expected {
        assert_eq!(titled(&all, title)["strong"], strong, "{title}");
    }
    assert_eq!(all.len(), expected.len(), "{all:#?}");
}
