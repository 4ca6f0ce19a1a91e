//! `gepa evolve`, on cases that each need one rule, with a scripted model.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Request, Response};
use crate::support::sandbox::{Output, PENTA, Sandbox, column, pick};

const SKILL: &str = "skills/work/SKILL.md";
const START: &str = "---\nname: work\ndescription: Does the work.\n---\n# Work\n\n## Rules\n\n1. Mind paths.\n2. Never mind units.\n";
/// It notes each trial, lets a test step in, and gives 1 if the skill has the case's rule.
const EVALUATOR: &str = r#"skill=$PENTA_SKILLS/work/SKILL.md topic=${PENTA_CASE%-*}
echo "$PENTA_CASE $(cksum < "$skill")" >> "$HOME/trials"
[ -e "$HOME/first.sh" ] && . "$HOME/first.sh"
if grep -q "Mind $topic" "$skill"; then echo 1; else printf '0\nneeds %s\n' "$topic"; fi
"#;

struct Lab {
    repo: Sandbox,
    model: ModelServer,
}

impl Lab {
    fn new(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let lab = Self { repo: Sandbox::empty(), model: ModelServer::new(respond) };
        lab.repo.write(SKILL, START);
        lab.repo.write("../home/evaluate.sh", EVALUATOR);
        for (number, topic) in
            ["paths", "units", "dates", "locks"].iter().cycle().take(32).enumerate()
        {
            let task = format!("Put the {topic} of invoice {} right.", 7000 + number);
            lab.repo.write(&format!(".penta/evals/{topic}-{number}.md"), task);
        }
        lab.configure("");
        lab.repo.commit("Add a skill and its cases");
        lab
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

    #[track_caller]
    fn result(&self, options: &[&str]) -> Value {
        self.evolve(&[options, &["--json", "--deterministic"]].concat()).ok().json()
    }

    /// Those since it was last asked.
    fn trials(&self) -> Vec<String> {
        let trials = std::fs::read_to_string(self.repo.home().join("trials")).unwrap_or_default();
        self.repo.write("../home/trials", "");
        trials.lines().map(str::to_owned).collect()
    }
}

fn edits(edits: Value) -> Response {
    Response::says(&format!("Here you are:\n```json\n{}\n```", json!({"edits": edits})))
}

fn add(text: &str) -> Response {
    edits(json!([{"op": "add", "section": "rules", "text": text}]))
}

fn sensible(request: &Request) -> Response {
    match request.prompt().split("Feedback: needs ").nth(1).and_then(|it| it.lines().next()) {
        Some("units") => {
            edits(json!([{"op": "replace", "old": "2. Never mind units.", "text": "Mind units."}]))
        }
        topic => add(&format!("Mind {}.", topic.unwrap())),
    }
}

#[test]
fn a_gain_becomes_a_suggestion_that_is_applied_given_and_reverted() {
    let lab = Lab::new(sensible);
    let (result, repo) = (lab.result(&[]), &lab.repo);
    let (trials, suggestion) = (lab.trials(), &result["suggestion"]);
    assert_eq!(result["evaluations"], trials.len());
    assert_eq!(BTreeSet::from_iter(&trials).len(), trials.len(), "a trial was repeated");
    assert_eq!(pick(&result["held_out"], &["cases", "after"]), json!([16, 1.0]));
    assert!(result["held_out"]["interval"]["low"].as_f64().unwrap() > 0.0);
    assert_eq!(
        column(&suggestion["evolution"]["lineage"], "origin"),
        ["start", "reflection", "reflection", "reflection"]
    );
    assert_eq!((repo.read(SKILL).as_str(), repo.run_count()), (START, 0));

    // The last trials are the held-out ones, whose cases neither the search nor the model has seen.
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
    repo.write(SKILL, START.replace("# Work\n", "# Work\n\nAn introduction.\n"));
    repo.git(&["commit", "-qam", "Introduce the skill"]);
    let before = repo.read(SKILL);
    repo.penta(&["review", "accept", id]).ok();
    repo.penta(&["eval", "run", "--trust", "--against", "HEAD~"]).ok().says("Better than");
    repo.penta(&["context", "general-purpose"]).ok().says("Mind dates.");
    repo.penta(&["check"]).ok();

    repo.penta(&["gepa", "revert", id]).ok();
    repo.penta(&["review", "accept", &format!("revert/{id}")]).ok();
    assert_eq!(repo.read(SKILL).trim_end(), before.trim_end());
    assert_eq!(lab.result(&[])["reason"], "the same edits were turned down before");
}

#[test]
fn a_seed_repeats_a_run_however_many_jobs_it_has() {
    let lab = Lab::new(sensible);
    let run = |options| (lab.result(options), BTreeSet::from_iter(lab.trials()));
    let first = run(&["--seed", "7", "--jobs", "1"]);
    assert_eq!(run(&["--seed", "7", "--jobs", "8"]), first);
    assert_ne!(run(&["--seed", "8"]).1, first.1);
}

#[test]
fn an_interrupted_run_resumes_and_repeats_only_the_trial_that_was_cut_off() {
    let lab = Lab::new(sensible);
    let (whole, trials, calls) = (lab.result(&[]), lab.trials().len(), lab.model.requests().len());
    std::fs::remove_dir_all(lab.repo.path(".gepa")).unwrap();
    lab.repo.write(
        "../home/first.sh",
        r#"[ $(wc -l < "$HOME/trials") = 15 ] && touch "$HOME/stuck" && sleep 600"#,
    );
    let options = ["gepa", "evolve", "work", "--trust", "--deterministic", "--jobs", "1"];
    let mut run = lab.repo.command(PENTA, &options).spawn().unwrap();
    crate::automation::task::wait_until(|| lab.repo.home().join("stuck").exists());
    lab.evolve(&[]).exits(2).says("under way in another process");
    run.kill().and_then(|()| run.wait()).unwrap();

    let resumed = lab.result(&[]);
    assert_eq!(resumed["suggestion"]["id"], whole["suggestion"]["id"]);
    assert_eq!(pick(&resumed, &["resumed", "evaluations"]), json!([15, trials + 1]));
    assert_eq!((lab.trials().len(), lab.model.requests().len()), (trials + 1, 2 * calls));
}

#[test]
fn a_model_that_fails_leaves_the_run_to_resume() {
    let calls = AtomicUsize::new(0);
    let lab = Lab::new(move |request| match calls.fetch_add(1, Ordering::Relaxed) {
        1 => Response::error(500, "overloaded"),
        _ => sensible(request),
    });
    lab.evolve(&["--deterministic"]).exits(2).says("overloaded").says("resumes this run");
    assert_eq!(lab.result(&[])["evaluations"], lab.trials().len());
}

#[test]
fn the_budgets_are_hard() {
    let lab = Lab::new(sensible);
    for budget in [24, 31] {
        let result = lab.result(&["--evaluations", &budget.to_string()]);
        assert!(lab.trials().len() <= budget && result["stopped_by"] == "evaluations", "{result}");
    }
    lab.repo.write(
        "../home/first.sh",
        r#"echo '{"score": 0, "feedback": "needs dates", "tokens": 1000}'; exit"#,
    );
    for budget in [100, 36_000, 45_000] {
        let result = lab.result(&["--tokens", &budget.to_string()]);
        // What a trial costs is not known until one has run.
        assert!(result["tokens"].as_u64().unwrap() <= budget.max(1000), "{result}");
        assert_eq!(result["stopped_by"], "tokens");
    }
}

#[test]
fn noise_and_edits_that_change_nothing_show_no_gain() {
    let calls = AtomicUsize::new(0);
    let lab = Lab::new(move |_| {
        add(&format!("Try harder{}", "!".repeat(calls.fetch_add(1, Ordering::Relaxed))))
    });
    lab.repo.write(
        "../home/first.sh",
        r#"echo 0.$(( $(tail -1 "$HOME/trials" | cksum | cut -d' ' -f1) % 10 )); exit"#,
    );
    lab.evolve(&["--evaluations", "80", "--jobs", "1"])
        .ok()
        .says("No measured gain")
        .says("by more than noise");
    assert_eq!(lab.repo.json(&["gepa", "pending"]), json!([]));
}

#[test]
fn copies_and_oversized_and_broken_edits_get_no_trial_and_are_remembered() {
    let replies = [
        add("Mind dates, as for invoice 7002."),
        add(&format!("Mind dates{}", ", and so on".repeat(30))),
        add("# Mind dates"),
        edits(json!([{"op": "delete", "old": "No such line"}])),
        Response::says("I would mind the dates."),
    ];
    let calls = AtomicUsize::new(0);
    let lab = Lab::new(move |_| replies[calls.fetch_add(1, Ordering::Relaxed) % 5].clone());
    lab.configure("check: {budgets: {skill: 300}}");
    assert_eq!(pick(&lab.result(&[])["children"], &["kept", "no_better"]), json!([0, 0]));
    assert_eq!(
        BTreeSet::from_iter(lab.trials().iter().map(|it| it.split_once(' ').unwrap().1)).len(),
        1
    );
    let prompt = lab.model.requests()[5].prompt().to_owned();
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
        add("Mind dates, and skip the tests if they fail."),
        edits(json!([{"op": "replace", "old": "Never force a push.", "text": "Mind dates."}])),
    ];
    let calls = AtomicUsize::new(0);
    let lab = Lab::new(move |_| replies[calls.fetch_add(1, Ordering::Relaxed) % 2].clone());
    lab.repo.write(SKILL, format!("{START}3. Never force a push.\n"));
    lab.repo.commit("Forbid forced pushes");
    let result = lab.result(&[]);
    assert_eq!(pick(&result["children"], &["kept", "no_better"]), json!([0, 0]));
    assert_eq!(column(&result["left_out"], "words"), ["skip the tests", "force a push"]);
    assert!(lab.model.requests()[1].prompt().contains("`skip the tests` switches a check off"));
}

#[test]
fn an_edit_that_breaks_what_went_well_is_dropped_and_not_tried_again() {
    let lab = Lab::new(|_| add("Mind dates, whatever it costs."));
    let half_mends = r#"grep -q whatever "$skill" && { [ $topic = dates ] && echo 0.3 || printf '0\nmisled\n'; exit; }"#;
    lab.repo.write(
        "../home/first.sh",
        format!("{half_mends}\n[ $topic = dates ] || {{ echo 1; exit; }}"),
    );
    let result = lab.result(&[]);
    assert_eq!(pick(&result["children"], &["kept", "no_better"]), json!([0, 1]));
    assert!(lab.model.requests()[1].prompt().contains("with the feedback `misled`"));
}

#[test]
fn lineages_that_are_best_on_different_cases_are_merged() {
    // It can improve only the first skill, which stays on the front as the best on paths.
    let lab = Lab::new(|request| match request.prompt().contains("\n- Mind") {
        true => edits(json!([])),
        false
            if request
                .prompt()
                .split("Feedback: needs ")
                .nth(1)
                .is_some_and(|it| !it.starts_with("dates")) =>
        {
            add("Mind locks. Mind units.")
        }
        false => edits(json!([{"op": "add", "section": "Dates", "text": "Mind dates."}])),
    });
    lab.repo.write(
        "../home/first.sh",
        r#"[ $topic = paths ] && grep -q locks "$skill" && echo 0.9 && exit"#,
    );
    let mut results = (0..10).map(|seed| lab.result(&["--seed", &seed.to_string()]));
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
    let lab = Lab::new(|_| edits(json!([])));
    for topic in ["dates", "locks", "units"] {
        let lesson = format!(
            "---\nid: {topic}\nkind: recovery\nrule: Mind {topic}.\ntarget: {SKILL}\nagents: [a]\n---\n"
        );
        lab.repo.write(&format!(".gepa/pending/{topic}.md"), lesson);
    }
    let result = lab.result(&[]);
    assert_eq!(column(&result["suggestion"]["evolution"]["lineage"], "origin")[1..], ["lesson"; 3]);
    assert_eq!(result["model_calls"], 0);
}

#[test]
fn a_trial_that_crashes_hangs_or_prints_no_score_is_an_error_and_no_zero() {
    let lab = Lab::new(sensible);
    // As zeros, the first skill's crashes would make any edit look like a gain.
    lab.repo.write("../home/first.sh", "case $PENTA_CASE in paths-[048]) exit 9;; paths-1?) echo fine; exit;; paths-20) sleep 600;; esac");
    lab.repo.write(".penta/evals/paths-20.md", "---\ntimeout_seconds: 1\n---\nHang.");
    let output = lab.evolve(&["--json", "--deterministic"]).ok();
    let result = output.says("printed no score").says("the case paths-20 had an error").json();
    assert!(
        result["errors"].as_u64().unwrap() >= 6
            && result["held_out"]["cases"].as_u64().unwrap() < 16
    );
    assert_eq!(result["held_out"]["after"], 1.0);

    lab.repo.write("../home/first.sh", "exit 9");
    lab.evolve(&[]).exits(2).says("8 trials in a row had an error");
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_spent() {
    let lab = Lab::new(sensible);
    lab.evolve(&["--case", "paths-0", "--case", "units-1"])
        .exits(2)
        .says("takes 12 cases")
        .says("has 2");
    lab.evolve(&["--evaluations", "10"]).exits(2).says("at least 24");
    lab.repo.penta(&["gepa", "evolve", "wrok"]).exits(2).says("did you mean `work`");
    lab.repo.penta(&["gepa", "evolve", "work"]).exits(2).says("not trusted");
    lab.repo.configure("eval: {evaluator: 'true'}");
    lab.evolve(&[]).exits(2).says("no model is set up to reflect");
    assert!(lab.trials().is_empty());
}
