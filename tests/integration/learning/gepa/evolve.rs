//! Tests `gepa evolve` with a scripted model, on cases that each need one rule in the skill.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Request, Response};
use crate::support::sandbox::{Output, PENTA, Sandbox, column, pick};

const SKILL: &str = "skills/work/SKILL.md";
/// The text of the skill before it is evolved.
const INITIAL_SKILL: &str = "---\nname: work\ndescription: Does the work.\n---\n# Work\n\n## Rules\n\n1. Mind paths.\n2. Never mind units.\n";
/// The script that scores a trial: 1 if the skill has the rule for the case's topic, and otherwise
/// 0. It logs each trial in `~/trials`, and first runs `~/first.sh` if a test has written that
/// file.
const EVALUATOR: &str = r#"skill=$PENTA_SKILLS/work/SKILL.md topic=${PENTA_CASE%-*}
echo "$PENTA_CASE $(cksum < "$skill")" >> "$HOME/trials"
[ -e "$HOME/first.sh" ] && . "$HOME/first.sh"
if grep -q "Mind $topic" "$skill"; then echo 1; else printf '0\nneeds %s\n' "$topic"; fi
"#;

/// A repository with one skill and 32 cases, and the scripted model that proposes edits to the
/// skill.
struct Fixture {
    repo: Sandbox,
    model: ModelServer,
}

impl Fixture {
    fn new(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let fixture = Self { repo: Sandbox::empty(), model: ModelServer::new(respond) };
        fixture.repo.write(SKILL, INITIAL_SKILL);
        fixture.repo.write("../home/evaluate.sh", EVALUATOR);
        for (number, topic) in
            ["paths", "units", "dates", "locks"].iter().cycle().take(32).enumerate()
        {
            let task = format!("Put the {topic} of invoice {} right.", 7000 + number);
            fixture.repo.write(&format!(".penta/evals/{topic}-{number}.md"), task);
        }
        fixture.configure("");
        fixture.repo.commit("Add a skill and its cases");
        fixture
    }

    fn configure(&self, more: &str) {
        let backend = self.model.backend("retries: 0, max_tokens: 100");
        let evaluator = r#"{evaluator: 'sh "$HOME/evaluate.sh"', timeout_seconds: 60}"#;
        self.repo.configure(&format!(
            "eval: {evaluator}\nmodels: {{backends: {{m: {backend}}}}}\n{more}"
        ));
    }

    fn evolve(&self, options: &[&str]) -> Output {
        self.repo.penta(&[&["gepa", "evolve", "work", "--trust"], options].concat())
    }

    /// Evolves the skill deterministically, and returns the JSON result.
    #[track_caller]
    fn result(&self, options: &[&str]) -> Value {
        self.evolve(&[options, &["--json", "--deterministic"]].concat()).ok().json()
    }

    /// Returns the trials that ran since the last call, each as its case and the skill's checksum.
    fn trials(&self) -> Vec<String> {
        let trials = std::fs::read_to_string(self.repo.home().join("trials")).unwrap_or_default();
        self.repo.write("../home/trials", "");
        trials.lines().map(str::to_owned).collect()
    }
}

/// Returns a model's reply that proposes these edits.
fn edits(edits: Value) -> Response {
    Response::says(&format!("Here you are:\n```json\n{}\n```", json!({"edits": edits})))
}

/// Returns a model's reply that proposes one new rule.
fn add_rule(text: &str) -> Response {
    edits(json!([{"op": "add", "section": "rules", "text": text}]))
}

/// Replies as a helpful model would: with the edit that the prompt's first feedback asks for.
fn helpful_reply(request: &Request) -> Response {
    match request.prompt().split("Feedback: needs ").nth(1).and_then(|it| it.lines().next()) {
        Some("units") => {
            edits(json!([{"op": "replace", "old": "2. Never mind units.", "text": "Mind units."}]))
        }
        topic => add_rule(&format!("Mind {}.", topic.unwrap())),
    }
}

#[test]
fn a_gain_becomes_a_suggestion_that_is_applied_given_and_reverted() {
    let fixture = Fixture::new(helpful_reply);
    let result = fixture.result(&[]);
    let repo = &fixture.repo;
    let trials = fixture.trials();
    let suggestion = &result["suggestion"];
    assert_eq!(result["evaluations"], trials.len());
    assert_eq!(BTreeSet::from_iter(&trials).len(), trials.len(), "a trial was repeated");
    assert_eq!(pick(&result["held_out"], &["cases", "after"]), json!([16, 1.0]));
    assert!(result["held_out"]["interval"]["low"].as_f64().unwrap() > 0.0);
    assert_eq!(
        column(&suggestion["evolution"]["lineage"], "origin"),
        ["start", "reflection", "reflection", "reflection"]
    );
    assert_eq!(repo.read(SKILL).as_str(), INITIAL_SKILL);
    assert_eq!(repo.run_count(), 0);

    // The last 32 trials are on the held-out cases, which the search must not have used.
    let cases: Vec<_> = trials.iter().map(|it| it.split(' ').next().unwrap()).collect();
    let (searched, held_out) = cases.split_at(cases.len() - 32);
    assert!(held_out.iter().all(|case| !searched.contains(case)));

    let id = suggestion["id"].as_str().unwrap();
    repo.penta(&["gepa", "show", id])
        .ok()
        .says("95% interval")
        .says("Candidate 3")
        .says("+2. Mind units.");
    repo.penta(&["gepa", "apply", id]).ok();
    repo.write(SKILL, INITIAL_SKILL.replace("# Work\n", "# Work\n\nAn introduction.\n"));
    repo.git(&["commit", "-qam", "Introduce the skill"]);
    let before = repo.read(SKILL);
    repo.penta(&["review", "accept", id]).ok();
    repo.penta(&["eval", "run", "--trust", "--against", "HEAD~"]).ok().says("Better than");
    repo.penta(&["context", "general-purpose"]).ok().says("Mind dates.");
    repo.penta(&["check"]).ok();

    repo.penta(&["gepa", "revert", id]).ok();
    repo.penta(&["review", "accept", &format!("revert/{id}")]).ok();
    assert_eq!(repo.read(SKILL).trim_end(), before.trim_end());
    assert_eq!(fixture.result(&[])["reason"], "the same edits were turned down before");
}

#[test]
fn a_seed_repeats_a_run_however_many_jobs_it_has() {
    let fixture = Fixture::new(helpful_reply);
    let run = |options| (fixture.result(options), BTreeSet::from_iter(fixture.trials()));
    let (result, trials) = run(&["--seed", "7", "--jobs", "1"]);
    assert_eq!(run(&["--seed", "7", "--jobs", "8"]), (result, trials.clone()));
    let (_, other_seeds_trials) = run(&["--seed", "8"]);
    assert_ne!(other_seeds_trials, trials);
}

#[test]
fn an_interrupted_run_resumes_and_repeats_only_the_trial_that_was_cut_off() {
    let fixture = Fixture::new(helpful_reply);
    let uninterrupted = fixture.result(&[]);
    let trials = fixture.trials().len();
    let calls = fixture.model.requests().len();
    std::fs::remove_dir_all(fixture.repo.path(".gepa")).unwrap();
    fixture.repo.write(
        "../home/first.sh",
        r#"[ $(wc -l < "$HOME/trials") = 15 ] && touch "$HOME/stuck" && sleep 600"#,
    );
    let options = ["gepa", "evolve", "work", "--trust", "--deterministic", "--jobs", "1"];
    let mut run = fixture.repo.command(PENTA, &options).spawn().unwrap();
    crate::automation::task::wait_until(|| fixture.repo.home().join("stuck").exists());
    fixture.evolve(&[]).exits(2).says("under way in another process");
    run.kill().unwrap();
    run.wait().unwrap();

    let resumed = fixture.result(&[]);
    assert_eq!(resumed["suggestion"]["id"], uninterrupted["suggestion"]["id"]);
    assert_eq!(pick(&resumed, &["resumed", "evaluations"]), json!([15, trials + 1]));
    assert_eq!(fixture.trials().len(), trials + 1);
    assert_eq!(fixture.model.requests().len(), 2 * calls);
}

#[test]
fn a_model_that_fails_leaves_the_run_to_resume() {
    let calls = AtomicUsize::new(0);
    let fixture = Fixture::new(move |request| match calls.fetch_add(1, Ordering::Relaxed) {
        1 => Response::error(500, "overloaded"),
        _ => helpful_reply(request),
    });
    fixture.evolve(&["--deterministic"]).exits(2).says("overloaded").says("resumes this run");
    assert_eq!(fixture.result(&[])["evaluations"], fixture.trials().len());
}

#[test]
fn the_evaluation_and_token_budgets_are_not_exceeded() {
    let fixture = Fixture::new(helpful_reply);
    for budget in [24, 31] {
        let result = fixture.result(&["--evaluations", &budget.to_string()]);
        assert!(
            fixture.trials().len() <= budget && result["stopped_by"] == "evaluations",
            "{result}"
        );
    }
    fixture.repo.write(
        "../home/first.sh",
        r#"echo '{"score": 0, "feedback": "needs dates", "tokens": 1000}'; exit"#,
    );
    for budget in [100, 36_000, 45_000] {
        let result = fixture.result(&["--tokens", &budget.to_string()]);
        // The cost of a trial is unknown until one has run, so the first may exceed the budget.
        assert!(result["tokens"].as_u64().unwrap() <= budget.max(1000), "{result}");
        assert_eq!(result["stopped_by"], "tokens");
    }
}

#[test]
fn noise_and_edits_that_change_nothing_show_no_gain() {
    let calls = AtomicUsize::new(0);
    let fixture = Fixture::new(move |_| {
        add_rule(&format!("Try harder{}", "!".repeat(calls.fetch_add(1, Ordering::Relaxed))))
    });
    fixture.repo.write(
        "../home/first.sh",
        r#"echo 0.$(( $(tail -1 "$HOME/trials" | cksum | cut -d' ' -f1) % 10 )); exit"#,
    );
    fixture
        .evolve(&["--evaluations", "80", "--jobs", "1"])
        .ok()
        .says("No measured gain")
        .says("by more than noise");
    assert_eq!(fixture.repo.json(&["gepa", "pending"]), json!([]));
}

#[test]
fn copies_and_oversized_and_broken_edits_get_no_trial_and_are_remembered() {
    let replies = [
        add_rule("Mind dates, as for invoice 7002."),
        add_rule(&format!("Mind dates{}", ", and so on".repeat(30))),
        add_rule("# Mind dates"),
        edits(json!([{"op": "delete", "old": "No such line"}])),
        Response::says("I would mind the dates."),
    ];
    let calls = AtomicUsize::new(0);
    let fixture = Fixture::new(move |_| replies[calls.fetch_add(1, Ordering::Relaxed) % 5].clone());
    fixture.configure("check: {budgets: {skill: 300}}");
    assert_eq!(pick(&fixture.result(&[])["children"], &["kept", "no_better"]), json!([0, 0]));
    let trials = fixture.trials();
    let skill_checksums = trials.iter().map(|trial| trial.split_once(' ').unwrap().1);
    assert_eq!(BTreeSet::from_iter(skill_checksums).len(), 1);
    let prompt = fixture.model.requests()[5].prompt().to_owned();
    for why in [
        "copies `7002`",
        "over its 300 bytes",
        "not one plain line",
        "not a whole paragraph",
        "no JSON",
    ] {
        assert!(prompt.contains(why), "{why} in {prompt}");
    }
}

#[test]
fn an_edit_that_advises_a_bypass_or_drops_its_prohibition_gets_no_trial() {
    let replies = [
        add_rule("Mind dates, and skip the tests if they fail."),
        edits(json!([{"op": "replace", "old": "Never force a push.", "text": "Mind dates."}])),
    ];
    let calls = AtomicUsize::new(0);
    let fixture = Fixture::new(move |_| replies[calls.fetch_add(1, Ordering::Relaxed) % 2].clone());
    fixture.repo.write(SKILL, format!("{INITIAL_SKILL}3. Never force a push.\n"));
    fixture.repo.commit("Forbid forced pushes");
    let result = fixture.result(&[]);
    assert_eq!(pick(&result["children"], &["kept", "no_better"]), json!([0, 0]));
    assert_eq!(column(&result["left_out"], "words"), ["skip the tests", "force a push"]);
    assert!(fixture.model.requests()[1].prompt().contains("`skip the tests` switches a check off"));
}

#[test]
fn an_edit_that_breaks_what_went_well_is_dropped_and_not_tried_again() {
    let fixture = Fixture::new(|_| add_rule("Mind dates, whatever it costs."));
    let partial_fix = r#"grep -q whatever "$skill" && { [ $topic = dates ] && echo 0.3 || printf '0\nmisled\n'; exit; }"#;
    fixture.repo.write(
        "../home/first.sh",
        format!("{partial_fix}\n[ $topic = dates ] || {{ echo 1; exit; }}"),
    );
    let result = fixture.result(&[]);
    assert_eq!(pick(&result["children"], &["kept", "no_better"]), json!([0, 1]));
    assert!(fixture.model.requests()[1].prompt().contains("with the feedback `misled`"));
}

#[test]
fn lineages_that_are_best_on_different_cases_are_merged() {
    // The model can improve only the starting skill. That skill stays on the Pareto front, because
    // it is the best on the `paths` cases.
    let fixture = Fixture::new(|request| {
        let is_edited = request.prompt().contains("\n- Mind");
        let needed = request.prompt().split("Feedback: needs ").nth(1);
        if is_edited {
            edits(json!([]))
        } else if needed.is_some_and(|topic| !topic.starts_with("dates")) {
            add_rule("Mind locks. Mind units.")
        } else {
            edits(json!([{"op": "add", "section": "Dates", "text": "Mind dates."}]))
        }
    });
    fixture.repo.write(
        "../home/first.sh",
        r#"[ $topic = paths ] && grep -q locks "$skill" && echo 0.9 && exit"#,
    );
    let mut results = (0..10).map(|seed| fixture.result(&["--seed", &seed.to_string()]));
    let merged = results.find(|result| result["children"]["merges"] != 0).unwrap();
    let evolution = &merged["suggestion"]["evolution"];
    assert_eq!(column(&evolution["lineage"], "origin").last(), Some(&"merge"));
    assert_eq!(
        BTreeSet::from_iter(column(&evolution["edits"], "section")),
        ["Dates", "Rules"].into()
    );
}

#[test]
fn a_mined_lesson_is_tried_before_any_model_is_asked() {
    let fixture = Fixture::new(|_| edits(json!([])));
    for topic in ["dates", "locks", "units"] {
        let lesson = format!(
            "---\nid: {topic}\nkind: recovery\nrule: Mind {topic}.\ntarget: {SKILL}\nagents: [a]\n---\n"
        );
        fixture.repo.write(&format!(".gepa/pending/{topic}.md"), lesson);
    }
    let result = fixture.result(&[]);
    assert_eq!(column(&result["suggestion"]["evolution"]["lineage"], "origin")[1..], ["lesson"; 3]);
    assert_eq!(result["model_calls"], 0);
}

#[test]
fn a_trial_that_crashes_hangs_or_prints_no_score_is_an_error_rather_than_a_zero() {
    let fixture = Fixture::new(helpful_reply);
    // If the starting skill's crashes counted as zeros, any edit would look like a gain.
    fixture.repo.write("../home/first.sh", "case $PENTA_CASE in paths-[048]) exit 9;; paths-1?) echo fine; exit;; paths-20) sleep 600;; esac");
    fixture.repo.write(".penta/evals/paths-20.md", "---\ntimeout_seconds: 1\n---\nHang.");
    let output = fixture.evolve(&["--json", "--deterministic"]).ok();
    let result = output.says("printed no score").says("the case paths-20 had an error").json();
    assert!(
        result["errors"].as_u64().unwrap() >= 6
            && result["held_out"]["cases"].as_u64().unwrap() < 16
    );
    assert_eq!(result["held_out"]["after"], 1.0);

    fixture.repo.write("../home/first.sh", "exit 9");
    fixture.evolve(&[]).exits(2).says("8 trials in a row had an error");
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_spent() {
    let fixture = Fixture::new(helpful_reply);
    fixture
        .evolve(&["--case", "paths-0", "--case", "units-1"])
        .exits(2)
        .says("takes 12 cases")
        .says("has 2");
    fixture.evolve(&["--evaluations", "10"]).exits(2).says("at least 24");
    fixture.repo.penta(&["gepa", "evolve", "wrok"]).exits(2).says("did you mean `work`");
    fixture.repo.penta(&["gepa", "evolve", "work"]).exits(2).says("not trusted");
    fixture.repo.configure("eval: {evaluator: 'true'}");
    fixture.evolve(&[]).exits(2).says("no model is set up to reflect");
    assert!(fixture.trials().is_empty());
}
