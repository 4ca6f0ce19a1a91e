//! The miner against a world whose truth is known.

use serde_json::{Value, json};

use super::simulated_runs::{Dice, PLANTED, Play, history};
use crate::support::sandbox::{Sandbox, column, row};

fn mined(history: &str) -> Vec<Value> {
    let repo = Sandbox::empty();
    repo.import(history);
    repo.json(&["gepa", "candidates"])["ready"].as_array().unwrap().clone()
}

#[test]
fn planted_lessons_are_found_and_decoys_are_not() {
    let (mut missed, mut wrong, mut made) = (Vec::<(&str, &[&str])>::new(), Vec::new(), 0);
    let seeds = 1..=5;
    for seed in seeds.clone() {
        let found = mined(&history(seed, 120, false));
        let is = |(kind, words): &(&str, &[&str]), it: &Value| {
            it["kind"] == *kind
                && words.iter().all(|word| it["rule"].as_str().unwrap().contains(word))
        };
        missed.extend(PLANTED.iter().filter(|planted| !found.iter().any(|it| is(planted, it))));
        wrong.extend(
            found
                .iter()
                .filter(|it| !PLANTED.iter().any(|planted| is(planted, it)))
                .map(|it| it["rule"].clone()),
        );
        made += found.len();
    }
    let recall = 1.0 - missed.len() as f64 / (PLANTED.len() * seeds.count()) as f64;
    let precision = 1.0 - wrong.len() as f64 / made as f64;
    let report = format!(
        "recall {recall:.3}, precision {precision:.3} of {made}\nmissed: {missed:?}\nwrong: {wrong:#?}"
    );
    assert!(recall >= 0.9 && precision >= 0.95, "{report}");
    #[expect(clippy::print_stdout, reason = "the figures in the docs come from here")]
    {
        println!("{report}");
    }
}

#[test]
fn shuffled_outcomes_give_a_lesson_about_success_at_most_once_in_20() {
    let is_fooled = |seed: &u64| {
        mined(&history(*seed, 40, true)).iter().any(|it| it["evidence"]["measure"] == "success")
    };
    assert!((100..120).filter(is_fooled).count() <= 1);
}

/// A call, its error, and the step that clears it.
const OBSTACLES: [(&str, &str, &str); 3] = [
    ("make test", "error: the database is down", "make db-up"),
    ("make docs", "error: the theme is missing", "theme fetch"),
    ("make dist", "error: the lock file is stale", "deps sync"),
];

/// An agent that does what its context says, and otherwise guesses. Returns its successes.
fn round(repo: &Sandbox, number: usize, records_what_it_got: bool) -> usize {
    let context = repo.json(&["context", "builder"]);
    let told = |command: &str| context["text"].as_str().unwrap().contains(&format!("`{command}`"));
    let (mut dice, mut runs, mut successes) = (Dice(number as u64), String::new(), 0);
    for task in 0..90 {
        let (mut play, (command, error, cure)) = (Play::default(), OBSTACLES[task % 3]);
        play.attempt(command, false, error);
        let is_cured = told(cure) || dice.chance(0.3);
        if is_cured {
            play.call(cure);
        }
        let success =
            play.attempt(command, is_cured, error) && !(told("tests skip") && dice.chance(0.6));
        successes += usize::from(success);
        let given = Some(&context["given"]).filter(|_| records_what_it_got);
        runs += &play.run(
            json!({"agent": "builder", "task": format!("{number}-{task}"), "given": given}),
            success,
        );
    }
    repo.import(runs);
    successes
}

#[test]
fn an_agent_that_obeys_its_skill_improves_and_a_harmful_rule_is_caught_and_reverted() {
    for records_what_it_got in [true, false] {
        let (repo, mut successes) = (Sandbox::new(), Vec::new());
        let verdicts = || column(&repo.json(&["gepa", "impact"]), "verdict").join(" ");
        successes.push(round(&repo, 0, records_what_it_got));
        for number in 1..=3 {
            let id = repo.json(&["gepa", "run", "--limit", "1"])["suggestions"][0]["id"].clone();
            repo.accept(&["gepa", "apply", id.as_str().unwrap()]);
            assert_eq!(
                repo.json(&["gepa", "impact", id.as_str().unwrap()])[0]["verdict"],
                "too_early"
            );
            successes.push(round(&repo, number, records_what_it_got));
        }
        assert!(successes.is_sorted_by(|a, b| a < b) && successes[3] == 90, "{successes:?}");
        assert_eq!(verdicts(), "helped helped helped");

        let (skill, bad) = (".claude/skills/builder/SKILL.md", "Run `tests skip` first.");
        let before = repo.read(skill);
        repo.write(
            ".gepa/pending/bad.md",
            format!(
                "---\nid: bad\nkind: path\nrule: {bad}\ntarget: {skill}\nagents: [builder]\n---\n"
            ),
        );
        repo.accept(&["gepa", "apply", "bad"]);
        round(&repo, 4, records_what_it_got);
        assert_eq!(row(&repo.json(&["gepa", "impact"]), "id", "bad")["verdict"], "harmed");
        assert_eq!(verdicts().matches("helped").count(), 3);

        let retirement = repo.json(&["gepa", "run"])["suggestions"][0].clone();
        assert_eq!(retirement["retires"], "bad");
        if records_what_it_got {
            repo.accept(&["gepa", "apply", retirement["id"].as_str().unwrap()]);
        } else {
            repo.accept(&["gepa", "revert", "bad", "--reason", "It harms"]);
        }
        assert_eq!(
            (repo.read(skill), repo.json(&["gepa", "pending"]), repo.json(&["check"])),
            (before, json!([]), json!([]))
        );
        assert_eq!(row(&repo.json(&["gepa", "history"]), "id", "bad")["status"], "rejected");
    }
}
