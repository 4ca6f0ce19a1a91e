//! Tests what `penta check` prints in each format, and that it never prints a secret.

use std::path::Path;

use serde_json::json;

use super::{finding_lines, skill};
use crate::support::sandbox::Sandbox;

#[test]
fn a_diagnostic_points_at_its_cause() {
    let repo = Sandbox::new();
    repo.write("wiki/a.md", "# A\n\nSee [b](b.md) first.\n");
    repo.penta(&["check", "wiki/a.md"]).ok().matches_snapshot("check_warning");
}

#[test]
fn a_secret_is_never_printed_by_any_rule_in_any_format() {
    let repo = Sandbox::new();
    let token_body = "Zq7Lm2Xv9Rb4Tn6Wk8Hd3Fs5Jc1Gp0YaE4uI";
    let token = format!("ghp_{token_body}");
    let key = |begin_or_end| format!("-----{begin_or_end} RSA {} KEY-----", "PRIVATE");
    repo.write("wiki/a.md", format!("[a]({}{token}) \u{200b} ACME-90417265\n", "x/".repeat(90)));
    repo.write(
        "wiki/b.md",
        format!("{}\n{token_body}{token_body}\u{200b}\n{}\n", key("BEGIN"), key("END")),
    );
    repo.write(".memory/agents/a.md", format!("---\nstage: {token}\n---\n"));
    repo.write(".memory/agents/b.md", "---\nstage: evolved\n---\n");
    repo.write(".gepa/applied/x.md", format!("---\nagents: {token}\n---\n"));
    repo.write("skills/a.md", skill(&token, ""));
    repo.write("skills/b.md", skill(&token, ""));
    for more in ["", "check: {severity: {secret: off}}", "gepa: broken"] {
        repo.configure(&format!("redact: {{patterns: ['ACME-[0-9]{{8}}', Bluebird]}}\n{more}"));
        for format in ["--json", "--format=text", "--format=github", "--format=sarif"] {
            let output = repo.penta(&["check", format]).exits(1);
            let printed = output.stdout + &output.stderr;
            assert!(
                !printed.contains(&token_body[..6]) && !printed.contains("90417265"),
                "{printed}"
            );
        }
    }
    let mut secrets = finding_lines(&repo, &["wiki", ".penta"]);
    secrets.retain(|finding| finding.contains("secret"));
    let lines = ["wiki/a.md:1", "wiki/a.md:1", "wiki/b.md:1"];
    assert_eq!(secrets, lines.map(|line| format!("{line} secret error")));
}

#[cfg(unix)]
#[test]
fn machine_formats_escape_what_they_quote() {
    let repo = Sandbox::new();
    repo.write("wiki/a,b: 50%\n::error::é.md", "\n[a](50%25[x].md)\n");
    let github = repo.penta(&["check", "--format", "github"]).ok().stdout;
    assert!(github.starts_with(
        "::warning file=wiki/a%2Cb%3A 50%25%0A%3A%3Aerror%3A%3Aé.md,line=2,title=penta (broken-link)\
         ::there is no file `50%2525[x].md`%0Ahelp: "
    ));
    assert_eq!(github.lines().count(), 2);

    let log = repo.penta(&["check", "--format", "sarif"]).ok().json();
    let run = &log["runs"][0];
    let result = &log["runs"][0]["results"][0];
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(
        [&log["version"], &rule["id"], &result["level"]],
        ["2.1.0", "broken-link", "warning"]
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        place["artifactLocation"]["uri"],
        "wiki/a%2Cb%3A%2050%25%0A%3A%3Aerror%3A%3A%C3%A9.md"
    );
    assert_eq!(place["region"], json!({"startLine": 2}));
    repo.penta(&["check", "--format", "sarif", "--json"]).exits(2);
}

#[test]
fn a_named_path_that_penta_does_not_know_is_never_passed_in_silence() {
    let repo = Sandbox::new();
    repo.write("README.md", "Hello.\n");
    repo.git(&["add", "--all"]);
    for mode in [&["check"][..], &["check", "--staged"]] {
        let check = |paths: &[&str]| repo.penta(&[mode, paths].concat());
        check(&["README.md"]).exits(2).says("README.md: penta knows no file here");
        check(&["README.md", ".memory"]).ok().says("warning: README.md: penta knows no file");
        check(&[".memory", "wiki/gone.md"]).exits(2).says("no such file");
        check(&["../home"]).exits(2).says("outside the repository");
    }
}

#[test]
fn rules_are_explained_outside_a_repository() {
    let outside_repo = Sandbox::no_repository();
    outside_repo.penta(&["check", "--explain", "invisible-character"]).ok().says("pn<U+200B>pm");
    outside_repo.penta(&["check", "--explain"]).ok().says("lost-rule");
    outside_repo.penta(&["check", "--explain", "shcema"]).exits(2).says("did you mean `schema`");
}

#[test]
fn the_committed_schemas_are_current() {
    for kind in ["config", "agent", "suggestion", "skill", "case"] {
        let path = format!("docs/schemas/{kind}.json");
        let committed = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(&path)).unwrap();
        assert!(
            Sandbox::no_repository().json(&["check", "--schema", kind])
                == serde_json::from_slice::<serde_json::Value>(&committed).unwrap(),
            "run `cargo run -- check --schema {kind} > {path}`"
        );
    }
}
