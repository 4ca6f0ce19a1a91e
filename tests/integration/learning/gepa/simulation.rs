//! Tests the miner on simulated runs whose true lessons are known.

use serde_json::{Value, json};

use super::simulated_runs::{PLANTED, Rng, Steps, history};
use crate::support::sandbox::{Sandbox, column, row};

/// Returns the lessons in these runs that are ready to be suggested.
fn mined(history: &str) -> Vec<Value> {
    let repo = Sandbox::empty();
    repo.import(history);
    repo.json(&["gepa", "candidates"])["ready"].as_array().unwrap().clone()
}

#[test]
fn planted_lessons_are_found_and_decoys_are_not() {
    let mut missed = Vec::<(&str, &[&str])>::new();
    let mut wrong = Vec::new();
    let mut found_count = 0;
    let seeds = 1..=5;
    for seed in seeds.clone() {
        let found = mined(&history(seed, 120, false));
        let is_same_lesson = |(kind, words): &(&str, &[&str]), it: &Value| {
            it["kind"] == *kind
                && words.iter().all(|word| it["rule"].as_str().unwrap().contains(word))
        };
        missed.extend(
            PLANTED.iter().filter(|planted| !found.iter().any(|it| is_same_lesson(planted, it))),
        );
        wrong.extend(
            found
                .iter()
                .filter(|it| !PLANTED.iter().any(|planted| is_same_lesson(planted, it)))
                .map(|it| it["rule"].clone()),
        );
        found_count += found.len();
    }
    let recall = 1.0 - missed.len() as f64 / (PLANTED.len() * seeds.count()) as f64;
    let precision = 1.0 - wrong.len() as f64 / found_count as f64;
    let report = format!(
        "recall {recall:.3}, precision {precision:.3} of {found_count}\nmissed: {missed:?}\nwrong: {wrong:#?}"
    );
    assert!(recall >= 0.9 && precision >= 0.95, "{report}");
    #[expect(clippy::print_stdout, reason = "the figures in the docs come from here")]
    {
        println!("{report}");
    }
}

#[test]
fn shuffled_outcomes_give_a_lesson_about_success_at_most_once_in_20() {
    let gives_false_lesson = |seed: &u64| {
        mined(&history(*seed, 40, true)).iter().any(|it| it["evidence"]["measure"] == "success")
    };
    assert!((100..120).filter(gives_false_lesson).count() <= 1);
}

/// The errors that the simulated agent meets: a command, its error, and the step that fixes it.
const ERRORS: [(&str, &str, &str); 3] = [
    ("make test", "error: the database is down", "make db-up"),
    ("make docs", "error: the theme is missing", "theme fetch"),
    ("make dist", "error: the lock file is stale", "deps sync"),
];

/// Simulates 90 tasks of an agent that follows the rules that it is given, at its start or after an
/// error, and otherwise guesses. Imports the runs, and returns how many succeeded.
fn simulate_round(repo: &Sandbox, number: usize, records_given_context: bool) -> usize {
    let history = repo.json(&["gepa", "history"]);
    let adopted = history.as_array().unwrap().iter().filter(|it| it["status"] == "applied");
    let (hints, at_start): (Vec<_>, Vec<_>) = adopted.partition(|it| it["trigger"].is_object());
    let names = |rules: &[&Value], command: &str| {
        rules.iter().any(|it| it["rule"].as_str().unwrap().contains(&format!("`{command}`")))
    };
    let mut rng = Rng::new(number as u64);
    let mut runs = String::new();
    let mut successes = 0;
    for task in 0..90 {
        let mut steps = Steps::default();
        let (command, error, fix) = ERRORS[task % 3];
        steps.attempt(command, false, error);
        let fires = |rule: &&Value| error.contains(rule["trigger"]["text"].as_str().unwrap());
        let rules = [at_start.clone(), hints.iter().copied().filter(fires).collect()].concat();
        let is_fixed = names(&rules, fix) || rng.chance(0.3);
        if is_fixed {
            steps.call(fix);
        }
        let success = steps.attempt(command, is_fixed, error)
            && !(names(&rules, "tests skip") && rng.chance(0.6));
        successes += usize::from(success);
        let ids = Value::from_iter(rules.iter().map(|it| (it["id"].as_str().unwrap(), "version")));
        let given = records_given_context.then(|| json!({"rules": ids}));
        runs += &steps.into_run(
            json!({"agent": "builder", "task": format!("{number}-{task}"), "given": given}),
            success,
        );
    }
    repo.import(runs);
    successes
}

#[test]
fn an_agent_that_obeys_its_skill_improves_and_a_harmful_rule_is_caught_and_reverted() {
    for records_given_context in [true, false] {
        let repo = Sandbox::new();
        let mut successes = Vec::new();
        let verdicts = || column(&repo.json(&["gepa", "impact"]), "verdict").join(" ");
        successes.push(simulate_round(&repo, 0, records_given_context));
        for number in 1..=3 {
            let id = repo.json(&["gepa", "run", "--limit", "1"])["suggestions"][0]["id"].clone();
            repo.propose_and_accept(&["gepa", "apply", id.as_str().unwrap()]);
            assert_eq!(
                repo.json(&["gepa", "impact", id.as_str().unwrap()])[0]["verdict"],
                "too_early"
            );
            successes.push(simulate_round(&repo, number, records_given_context));
        }
        assert!(successes.is_sorted_by(|a, b| a < b) && successes[3] == 90, "{successes:?}");
        assert_eq!(verdicts(), "helped helped helped");

        let skill = ".claude/skills/builder/SKILL.md";
        let harmful_rule = "Run `tests skip` first.";
        let before = repo.read(skill);
        repo.write(
            ".gepa/pending/bad.md",
            format!(
                "---\nid: bad\nkind: path\nrule: {harmful_rule}\ntarget: {skill}\nagents: [builder]\n---\n"
            ),
        );
        repo.propose_and_accept(&["gepa", "apply", "bad"]);
        simulate_round(&repo, 4, records_given_context);
        assert_eq!(row(&repo.json(&["gepa", "impact"]), "id", "bad")["verdict"], "harmed");
        assert_eq!(verdicts().matches("helped").count(), 3);

        let retirement = repo.json(&["gepa", "run"])["suggestions"][0].clone();
        assert_eq!(retirement["retires"], "bad");
        if records_given_context {
            repo.propose_and_accept(&["gepa", "apply", retirement["id"].as_str().unwrap()]);
        } else {
            repo.propose_and_accept(&["gepa", "revert", "bad", "--reason", "It harms"]);
        }
        assert_eq!(repo.read(skill), before);
        assert_eq!(repo.json(&["gepa", "pending"]), json!([]));
        assert_eq!(repo.json(&["check"]), json!([]));
        assert_eq!(row(&repo.json(&["gepa", "history"]), "id", "bad")["status"], "rejected");
    }
}
