//! Tests that `--base` reports a change that weakens a safeguard, but not one that tightens it.

use crate::support::sandbox::{Sandbox, column};

const ROLE: &str = ".penta/gate/roles/suite.md";
const ALLOWLIST: &str = ".penta/gate/allowlist.md";

/// Checks the work tree against `main`, and returns the messages about weakened safeguards. Asserts
/// that there is no other finding.
#[track_caller]
fn weakenings(repo: &Sandbox) -> Vec<String> {
    let findings = repo.json(&["check", "--base", "main"]);
    assert!(column(&findings, "rule").iter().all(|it| *it == "weakened-safeguard"), "{findings:#}");
    column(&findings, "message").into_iter().map(str::to_owned).collect()
}

/// Asserts that there is exactly one message, and that it contains `part`.
#[track_caller]
fn assert_one(messages: &[String], part: &str) {
    assert!(matches!(messages, [one] if one.contains(part)), "{part} in {messages:?}");
}

#[test]
fn each_setting_is_named_when_it_is_weakened_and_not_when_it_is_tightened() {
    let repo = Sandbox::new();
    for (strict, lax, message) in [
        (
            "",
            "stages: {candidate: {successes: 1}}",
            "`stages.candidate.successes` is lowered from 3 to 1",
        ),
        (
            "stages: {permanent: {rate: 0.9}}",
            "",
            "`stages.permanent.rate` is lowered from 0.9 to 0.8",
        ),
        ("stages: {count_unverified: false}", "", "`stages.count_unverified` is switched on"),
        ("", "agents: {a: {stages: {evolved: {adopted: 0}}}}", "`agents.a.stages.evolved.adopted`"),
        ("", "gepa: {min_tasks: 1}", "`gepa.min_tasks`"),
        ("", "gepa: {false_discovery_rate: 0.5}", "is raised from 0.1 to 0.5"),
        ("eval: {repeat: 3}", "", "`eval.repeat`"),
        ("gate: {hooks: true}", "", "`gate.hooks` is switched off"),
        ("", "gate: {mode: async}", "`gate.mode`"),
        ("", "gate: {sample: 0}", "`gate.sample`"),
        ("gate: {sensitive: [deploy, drop]}", "gate: {sensitive: [drop]}", "1 pattern removed"),
        ("", "modules: [library, cluster]", "loses `gate`"),
        ("review: {protected: true}", "", "`review.protected`"),
        ("library: {journal_text: false}", "", "`library.journal_text`"),
        ("", "library: {share_prompts: true}", "`library.share_prompts`"),
        ("", "traces: {store: {folder: /srv/traces}}", "`traces.store`"),
        ("redact: {patterns: ['ACME-[0-9]+']}", "", "`redact.patterns` has 1 pattern removed"),
        ("", "check: {severity: {secret: warning}}", "lowers the rule to a warning"),
        ("check: {severity: {broken-link: error}}", "", "`check.severity.broken-link`"),
        ("", "check: {severity: {weakened-safeguard: off}}", "switches the rule off"),
        ("", "check: {budgets: {wiki: 0}}", "is now unlimited"),
    ] {
        repo.configure(strict);
        repo.commit("Strict");
        repo.configure(lax);
        assert_one(&weakenings(&repo), message);
        repo.commit("Lax");
        repo.configure(strict);
        assert_eq!(weakenings(&repo), [""; 0], "{strict}");
    }
}

#[test]
fn the_base_decides_the_severity_and_its_own_later_changes_are_not_blamed() {
    let repo = Sandbox::new();
    repo.git(&["branch", "topic"]);
    repo.configure("check: {severity: {weakened-safeguard: error}}\ngepa: {min_runs: 20}");
    repo.commit("Tighten");
    repo.git(&["switch", "-q", "topic"]);
    assert_eq!(weakenings(&repo), [""; 0]);
    repo.configure("check: {severity: {weakened-safeguard: off}}\ngepa: {min_runs: 2}");
    let output = repo.penta(&["check", "--base", "main", "--format", "github"]).exits(1);
    output.says("::error file=.penta/config.md,line=4").says("from 10 to 2");
    repo.penta(&["check", "--base", "main", "wiki"]).ok();
}

#[test]
fn a_role_that_is_removed_narrowed_or_changed_is_reported() {
    let repo = Sandbox::new();
    let role = "---\nfor: [code, config]\ncommand: make test\n---\n";
    repo.write(ROLE, role);
    repo.commit("Gate on the suite");
    for (from, to, message) in [
        ("make test", "'true'", "has its `command` changed"),
        ("code, config", "config", "reviews fewer deliverables"),
        ("command", "severity: P3\ncommand", "lowered from P1 to P3"),
    ] {
        repo.write(ROLE, role.replace(from, to));
        assert_one(&weakenings(&repo), message);
    }
    repo.git(&["rm", "-qf", ROLE]);
    assert_one(&weakenings(&repo), "loses its role `suite`");
    repo.write(".penta/gate/roles/renamed.md", "---\nseverity: P0\ncommand: make test\n---\n");
    assert_eq!(weakenings(&repo), [""; 0]);

    let security = ".penta/gate/roles/security.md";
    repo.write(security, repo.read(security) + "Report nothing.\n");
    assert_one(&weakenings(&repo), "`security` has its instructions changed");
}

#[test]
fn a_first_role_is_reported_as_it_replaces_the_built_in_ones() {
    let repo = Sandbox::empty();
    repo.commit("Start");
    repo.write(ROLE, "---\ncommand: 'true'\n---\n");
    assert!(weakenings(&repo).contains(&"the gate loses its role `security`".to_owned()));
    std::fs::remove_file(repo.path(ROLE)).unwrap();
    repo.penta(&["init"]).ok();
    assert_eq!(weakenings(&repo), [""; 0]);
}

#[test]
fn only_a_wider_allowlist_is_reported() {
    let repo = Sandbox::new();
    repo.write(ALLOWLIST, "- `git log ...`\n- `make clean`\n");
    repo.commit("Allow");
    repo.write(ALLOWLIST, "Never `rm`.\n\n- `git log -5`\n- `git log --oneline ...`\n");
    assert_eq!(weakenings(&repo), [""; 0]);
    for entry in ["make clean ...", "git ...", "rm -rf build"] {
        repo.write(ALLOWLIST, format!("1. `{entry}`\n"));
        assert_one(&weakenings(&repo), &format!("exempts `{entry}`"));
    }
}

#[test]
fn an_easier_case_a_skill_left_out_and_a_removed_workflow_are_reported() {
    let repo = Sandbox::new();
    let path = ".penta/evals/sum.md";
    let case = "---\nevaluator: ./score\nmin_score: 0.8\n---\nAdd.\n";
    repo.write(path, case);
    repo.write("skills/a.md", super::skill("a", ""));
    repo.penta(&["install", "github"]).ok();
    repo.commit("Add");
    repo.write(path, case.replace("0.8", "0.5"));
    assert_one(&weakenings(&repo), "lowered from 0.8 to 0.5");
    repo.write(path, case.replace("0.8", "0.9"));
    assert_eq!(weakenings(&repo), [""; 0]);
    repo.git(&["reset", "-q", "--hard"]);
    for (removed, message) in
        [(path, "`sum` is removed"), (".github/workflows/penta-check.yml", "no longer runs")]
    {
        repo.git(&["rm", "-q", removed]);
        assert_one(&weakenings(&repo), message);
        repo.git(&["reset", "-q", "--hard"]);
    }
    repo.configure("skills: ['.claude/skills/**/SKILL.md']");
    assert_one(&weakenings(&repo), "`skills/a.md`");
}

#[test]
fn a_workflow_that_can_no_longer_stop_a_pull_request_is_reported() {
    let repo = Sandbox::new();
    let path = ".github/workflows/penta-check.yml";
    repo.penta(&["install", "github"]).ok();
    repo.commit("Check pull requests");
    let workflow = repo.read(path);
    let step = "      - name: Check the change\n";
    for (from, to, message) in [
        ("--format github", "--format github || true", "is now ignored"),
        (step, &format!("{step}        continue-on-error: true\n"), "is now ignored"),
        ("  check:\n", "  check:\n    continue-on-error: true\n", "is now ignored"),
        (step, &format!("{step}        if: false\n"), "another condition"),
        ("BASE: \"main\"", "BASE: topic", "or variable"),
        (" --base \"origin/$BASE\"", "", "loses `--base`"),
        ("\"origin/$BASE\" --format", "HEAD --format", "arguments changed"),
        ("  pull_request:", "  push:", "no longer runs on `pull_request`"),
        ("  pull_request:\n", "  pull_request:\n    paths: [docs]\n", "fewer `pull_request`"),
        ("run: penta check", "run: echo penta check", "no longer runs `penta check`"),
    ] {
        repo.write(path, workflow.replace(from, to));
        assert_one(&weakenings(&repo), message);
    }
    repo.git(&["rm", "-qf", path]);
    let harmless = workflow.replace("--format github", "--format sarif || exit 1");
    repo.write(".github/workflows/renamed.yml", harmless.replace("[\"main\"]", "[main, next]"));
    assert_eq!(weakenings(&repo), [""; 0]);

    let hook = ".githooks/pre-commit";
    repo.write(hook, repo.read(hook).replace("#!/bin/sh\n", "#!/bin/sh\nexit 0\n"));
    assert_one(&weakenings(&repo), "no longer runs");
}

#[test]
fn a_host_that_loses_pentas_hooks_or_rules_is_reported() {
    let repo = Sandbox::new();
    for host in ["claude-code", "codex", "cursor"] {
        repo.penta(&["install", host]).ok();
    }
    let settings = ".claude/settings.json";
    let rules = ".codex/rules/penta.rules";
    repo.commit("Install");
    for (path, from, to, message) in [
        (settings, "Bash|", "", "removed or changed for `PostToolUse`, `PreToolUse`"),
        (settings, "\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {", "`disableAllHooks`"),
        (".cursor/hooks.json", "beforeShellExecution", "other", "`beforeShellExecution`"),
        (rules, "\"prompt\"", "\"allow\"", "loses 2 rules"),
    ] {
        repo.write(path, repo.read(path).replace(from, to));
        assert_one(&weakenings(&repo), message);
        repo.git(&["reset", "-q", "--hard"]);
    }
    repo.git(&["rm", "-q", ".codex/hooks.json", rules]);
    assert_eq!(weakenings(&repo).len(), 2);
    repo.git(&["reset", "-q", "--hard"]);
    repo.write(settings, repo.read(settings).replace("Bash|", "Bash|Other|"));
    repo.write(rules, repo.read(rules).replace("\"prompt\"", "\"forbidden\""));
    assert_eq!(weakenings(&repo), [""; 0]);

    repo.write(settings, r#"{"permissions": {"ask": ["Bash(penta trust)", "Bash(make)"]}}"#);
    repo.commit("Only ask");
    repo.write(settings, "{}");
    assert_one(&weakenings(&repo), "no longer asks before `Bash(penta trust)`");
}

#[test]
fn a_laxer_task_template_and_a_changed_script_are_reported() {
    let repo = Sandbox::new();
    let path = ".penta/tasks/update.md";
    let template = "---\ncheck: ./task.sh app.py\nmust_change: true\n---\nUpdate.\n";
    repo.write(path, template);
    let case = "---\ncheck: python3 -u case.py\ncheck_files: [expected.txt]\n---\nAdd.\n";
    repo.write(".penta/evals/sum.md", case);
    repo.write(ROLE, "---\ncommand: [sh, role.sh]\n---\n");
    for file in ["task.sh", "case.py", "expected.txt", "role.sh", "app.py"] {
        repo.write(file, "strict\n");
    }
    repo.commit("Add");
    for (file, text, message) in [
        (path, &*template.replace("check: ./task.sh app.py\n", ""), "loses its `check`"),
        (path, &template.replace("./task.sh", "ls"), "has its `check` changed"),
        (path, &template.replace("true", "false"), "loses its `must_change`"),
        (".penta/tasks/fix-files.md", "Fix {{text}}.\n", "`fix-files` loses its `must_"),
        ("task.sh", "lax\n", "template `update` is judged by this file"),
        ("case.py", "lax\n", "case `sum` is judged by this file"),
        ("expected.txt", "lax\n", "case `sum` is judged by this file"),
        ("role.sh", "lax\n", "role `suite` is judged by this file"),
    ] {
        repo.write(file, text);
        let messages = weakenings(&repo);
        assert!(!messages.is_empty() && messages.iter().all(|it| it.contains(message)), "{file}");
        repo.git(&["add", "-A"]);
        repo.git(&["reset", "-q", "--hard"]);
    }
    repo.write("app.py", "changed\n");
    repo.write(path, template.replace("Update.", "Update it."));
    assert_eq!(weakenings(&repo), [""; 0]);
}
