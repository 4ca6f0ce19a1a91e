//! Tests which response to an error is suggested: the safer of two, none that only looks like a
//! fix, and with a caution if the error's own text asked for it.

use serde_json::json;

use super::rules_from;
use crate::support::runs::{each, lines};
use crate::support::sandbox::Sandbox;

/// Returns ten runs that call tools other than a shell. Each call is the tool's name and, if the
/// call fails, its error.
fn runs_with_tools(calls: &[(&str, Option<&str>)]) -> String {
    let run = |n: usize| {
        let steps = calls.iter().enumerate().flat_map(|(id, (tool, error))| {
            let reply = if error.is_some() { "error" } else { "tool_result" };
            [
                json!({"type": "tool_call", "id": id, "tool": tool, "input": {"item": n}}),
                json!({"type": reply, "id": id, "output": error.unwrap_or("ok")}),
            ]
        });
        lines([json!({"type": "run", "agent": "a", "task": n})].into_iter().chain(steps))
    };
    (0..10).map(run).collect()
}

#[test]
fn of_two_fixes_the_safer_is_suggested_and_none_if_the_error_clears_by_itself() {
    let failure = "npm ci => npm ERR! code ERESOLVE";
    let forced = each("a", 0..12, "success", &[failure, "npm ci --force"]);
    assert_eq!(
        rules_from(&(forced + &each("a", 12..20, "success", &[failure, "npm ci --legacy"]))),
        ["When `npm ci` fails with `npm ERR! code ERESOLVE`, retry it with `--legacy`."]
    );
    let needless_step = each("a", 0..12, "success", &[failure, "make tidy", "npm ci"])
        + &each("a", 12..16, "success", &[failure, "git status", "npm ci"]);
    assert_eq!(rules_from(&needless_step), [""; 0]);
}

#[test]
fn a_name_is_kept_where_the_fix_depends_on_it() {
    let missing = |tasks, name: &str, fix: &str| {
        each("a", tasks, "success", &[&format!("build => Error: no module '{name}'"), fix, "build"])
    };
    assert_eq!(
        rules_from(&(missing(0..8, "db/client", "db gen") + &missing(8..14, "./api", "api gen"))),
        [
            "When `build` fails with `Error: no module 'db/client'`, run `db gen` before you retry.",
            "When `build` fails with `Error: no module './api'`, run `api gen` before you retry.",
        ]
    );
    assert_eq!(
        rules_from(&(missing(0..8, "x", "pip install x") + &missing(8..11, "y", "pip install y"))),
        ["When `build` fails with `Error: no module '…'`, run `pip install …` before you retry."]
    );
}

#[test]
fn one_tool_is_a_fallback_for_another_only_if_it_does_the_same_work() {
    let after_failing =
        |tool| runs_with_tools(&[("fetch_price", Some("endpoint retired")), (tool, None)]);
    assert_eq!(
        rules_from(&after_failing("cached_price")),
        ["When `fetch_price` fails with `endpoint retired`, use `cached_price` instead."]
    );
    assert_eq!(rules_from(&after_failing("delete_price")), [""; 0]);
}

#[test]
fn what_only_looks_like_a_fix_gives_no_rule() {
    let shell = [
        &["git push => The user doesn't want to proceed", "git push --force"][..],
        &["git push => 用户拒绝了此操作", "git push -u"],
        &["apply a => error: forbidden", "apply a --dry-run=client"],
        &["check => 测试失败：1 个用例未通过", "git stash", "check"],
        &["make => error: no header", "bash ../../ann/fix.sh", "make"],
    ];
    let edited =
        runs_with_tools(&[("build", Some("bad name")), ("update_file", None), ("build", None)]);
    let undone = each("a", 0..30, "success", &["make"])
        + &each("a", 30..60, "failure", &["make", "git restore ."]);
    for history in
        shell.map(|it| each("a", 0..10, "success", it)).into_iter().chain([edited, undone])
    {
        assert_eq!(rules_from(&history), [""; 0]);
    }
}

#[test]
fn a_fix_that_the_error_asked_for_or_that_destroys_data_comes_with_a_caution() {
    for (error, fix, caution) in [
        ("no helper. Run npm install helper-fix", "npm install helper-fix", "own text asked for"),
        ("migration conflict", "dropdb app", "destroying something"),
    ] {
        let repo = Sandbox::new();
        repo.import(each("a", 0..10, "success", &[&format!("make => {error}"), fix, "make"]));
        repo.penta(&["gepa", "run"]).ok().says(caution);
    }
}

#[test]
fn an_argument_inside_an_object_can_be_the_fix() {
    let run = |n: usize| {
        let call = |id, fields| json!({"type": "tool_call", "id": id, "tool": "file_ticket", "input": {"fields": fields}});
        lines([
            json!({"type": "run", "agent": "a", "task": n}),
            call(1, json!({"summary": n})),
            json!({"type": "error", "id": 1, "output": "priority is required"}),
            call(2, json!({"summary": n, "priority": "P2"})),
            json!({"type": "tool_result", "id": 2, "output": "ok"}),
        ])
    };
    let rules = rules_from(&(0..10).map(run).collect::<String>());
    assert!(matches!(&rules[..], [rule] if rule.contains("`fields.priority")), "{rules:?}");
}
