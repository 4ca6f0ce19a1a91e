//! Runs the code snippets of `docs/frameworks.md` exactly as that page shows them.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::knowledge::memory::assert_contains;
use crate::support::sandbox::{Sandbox, pick, run};

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn snippets(language: &str) -> Vec<String> {
    let page = read("docs/frameworks.md");
    let blocks = page.split("```").filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n'));
    blocks.map(str::to_owned).collect()
}

fn assert_gets_context_and_records_run(repo: &Sandbox, program: &str, script: &str) {
    repo.add_note("Refunded orders are in the table refunds, 退款", &[]);
    repo.add_note("Deploys are frozen on Fridays", &[]);
    for _ in 0..2 {
        let prompt = run(&mut repo.command(program, &[script]), "").ok().stdout;
        assert_contains(
            &prompt,
            &["table refunds, 退款", "Fridays", "\nCount refunded orders"],
            &[],
        );
        let stats = repo.json(&["library", "stats"]);
        let counts = pick(&stats, &["runs", "successes", "tool_calls", "tool_errors"]);
        assert_eq!(counts, json!([1, 1, 2, 1]));
    }
    assert_contains(
        &repo.context("next", "", &["--from", "sql-helper"]),
        &["12 orders were refunded"],
        &[],
    );
}

#[test]
fn the_page_shows_the_files_that_ci_lints_and_the_first_snippet_has_at_most_ten_lines() {
    for (language, file) in [("python", "py"), ("typescript", "mts")] {
        let snippets = snippets(language);
        assert_eq!(snippets.join("\n"), read(&format!("docs/examples/framework.{file}")));
        assert!(snippets[0].lines().filter(|line| !line.is_empty()).count() <= 10);
    }
}

#[test]
#[ignore = "needs Python; .ci/run installs it"]
fn the_python_snippet_gets_context_and_records_its_run() {
    let repo = Sandbox::new();
    repo.write("../glue.py", snippets("python").concat());
    assert_gets_context_and_records_run(
        &repo,
        &std::env::var("PENTA_TEST_PYTHON").unwrap(),
        "../glue.py",
    );
}

#[test]
#[ignore = "needs Node and TypeScript; .ci/run installs them"]
fn the_typescript_snippet_gets_context_and_records_its_run() {
    let repo = Sandbox::new();
    repo.write("../glue.mts", snippets("typescript").concat());
    let compile = ["--noCheck", "--module", "nodenext", "../glue.mts"];
    run(&mut repo.command("tsc", &compile), "").ok();
    assert_gets_context_and_records_run(&repo, "node", "../glue.mjs");
}
