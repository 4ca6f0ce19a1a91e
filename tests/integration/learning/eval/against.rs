//! Tests `eval run --against`, which compares two versions of the skills and memory.

use serde_json::json;

use super::{SKILL, case, eval, with_kernel, write_case, write_skill};
use crate::support::sandbox::{Sandbox, pick};

/// Makes a repository with the cases `c1` to `c6` and `never`. A case scores 1 if the skill names
/// the case, and the committed skill names all but `never`.
fn with_seven_cases() -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(
        r#"eval: {evaluator: 'grep -c "$PENTA_CASE" "$PENTA_SKILLS/sql/SKILL.md"; true'}"#,
    );
    for name in ["c1", "c2", "c3", "c4", "c5", "c6", "never"] {
        write_case(&repo, name, "min_score: 1");
    }
    write_skill(&repo, "c1 c2 c3 c4 c5 c6");
    repo.commit("Add cases");
    repo
}

#[test]
fn only_a_statistically_clear_regression_fails_the_command() {
    let repo = with_seven_cases();
    let against = |args: &[&str]| eval(&repo, &[&["--against", "main"], args].concat());
    against(&[]).ok().says("the same as in main").says("No clear change.");

    write_skill(&repo, "c2 c3 c4 c5 c6");
    against(&[]).ok().says("-1.00 worse").says("penta eval run c1 --against main --repeat 10");
    against(&["c1"]).ok().says("Too few to tell");
    against(&["c1", "--repeat", "10"]).exits(1).says("A regression");

    write_skill(&repo, "");
    let report = against(&["--json"]).exits(1).json();
    let comparison = &report["comparison"];
    assert_eq!(pick(comparison, &["verdict", "pairs", "files"]), json!(["worse", 7, [SKILL]]));
    assert!(comparison["interval"]["high"].as_f64().unwrap() < 0.0);
    assert_eq!(case(&report, "never")["difference"], 0.0);
}

#[test]
fn an_error_is_left_out_of_the_difference_and_fails_the_job() {
    let repo = with_seven_cases();
    write_skill(&repo, "");
    write_case(&repo, "fragile", r#"evaluator: grep -c c1 "$PENTA_SKILLS/sql/SKILL.md""#);
    let args = ["fragile", "never", "--against", "main", "--repeat", "6"];
    eval(&repo, &args).exits(2).says("over 6 pairs").says("This is incomplete");
    eval(&repo, &["--against", "main"]).exits(1);
    eval(&repo, &["--against", "nowhere"]).exits(2).says("no commit `nowhere` to compare against");
}

#[test]
fn the_kernel_gets_each_sides_skills_and_memory_on_the_same_code() {
    let repo = with_kernel("cat - code skills/sql/SKILL.md");
    repo.write("code", "old code\n");
    write_skill(&repo, "Old rule.");
    repo.commit("Begin");
    repo.git(&["tag", "before"]);
    repo.write("code", "new code\n");
    repo.commit("Change the code");
    write_skill(&repo, "New rule.");
    repo.penta(&["memory", "add", "Deploy with the blue script", "--pin"]).ok();
    write_case(&repo, "deploy", "check: grep -q 'blue script'");

    let report = eval(&repo, &["--against", "before", "--repeat", "6", "--json"]).ok().json();
    assert_eq!(report["comparison"]["verdict"], "better");
    let case = case(&report, "deploy");
    for (side, rule) in [(case, "New rule."), (&case["base"], "Old rule.")] {
        let answer = side["trials"][0]["answer"].as_str().unwrap();
        assert!(answer.contains("new code") && answer.contains(rule), "{answer}");
    }
}
