//! What PrimeAgent's `/refine` writes.

use serde_json::{Map, json};

use super::{ANSWER, play, whole, with_hosts};
use crate::support::sandbox::{Output, Sandbox, column};

const USERS: &str = "../home/.prime/agent/harness/harness_state.json";
const FOR_ALL: &str = "$PRIME_AGENT_CODING_AGENT_DIR/harness";
const FOR_THE_SESSION: &str = "$sessions/../session-artifacts/p/harness";
const LESSON: &str = "Run the migrations before the tests.";

fn harness(contents: &[&str]) -> String {
    let entry = |(n, content)| (format!("m{n}"), json!({"title": "A lesson", "content": content}));
    let memory: Map<_, _> = contents.iter().enumerate().map(entry).collect();
    let round = json!({"changes": ["create memory:m0"], "evidence": "It failed\n# twice"});
    json!({"schema": 1, "entries": {"memory": memory}, "refinements": [round]}).to_string()
}

/// A task in which the host writes this state into that folder.
fn refining(repo: &Sandbox, folder: &str, state: &str) -> Output {
    repo.write("../home/state", state);
    let steps = format!(
        r#"$ cp -RL "$PRIME_AGENT_CODING_AGENT_DIR" "$HOME/seen"
$ mkdir -p "{folder}"; cp "$HOME/state" "{folder}/harness_state.json"
{ANSWER}"#
    );
    play(repo, "prime-agent", &whole(&steps)).1.ok()
}

#[test]
fn a_refinement_waits_for_review_once_and_a_rejection_holds() {
    let repo = with_hosts();
    refining(&repo, FOR_THE_SESSION, &harness(&[LESSON])).says("A refinement waits as suggestion");
    let pending = repo.json(&["gepa", "pending"]);
    assert_eq!(
        (column(&pending, "rule"), column(&pending, "kind")),
        (vec![LESSON], vec!["refined"])
    );
    let id = column(&pending, "id")[0];
    repo.penta(&["gepa", "show", id]).ok().says("Its reason: `It failed # twice`");
    repo.penta(&["check"]).ok();

    refining(&repo, FOR_ALL, &harness(&[LESSON])).says("Dropped 1 refinement: already suggested");
    repo.penta(&["gepa", "reject", id]).ok();
    let reworded = "Before the tests, run migrations";
    refining(&repo, FOR_ALL, &harness(&[LESSON, reworded])).says("Dropped 2 refinements");
    assert_eq!(repo.json(&["gepa", "pending"]), json!([]));
}

#[test]
fn the_users_own_folder_is_lent_and_never_refined() {
    let (repo, own) = (with_hosts(), harness(&["I like short answers."]));
    repo.write(USERS, &own);
    repo.write("../home/.prime/agent/models.json", "{}");
    repo.write("../home/.prime/agent/cron-jobs.json", "{}");
    refining(&repo, FOR_ALL, &harness(&["I like short answers.", LESSON]));
    assert_eq!(repo.read(USERS), own);
    assert_eq!(repo.read("../home/seen/harness/harness_state.json"), own);
    assert_eq!(repo.read("../home/seen/models.json"), "{}");
    assert!(!repo.path("../home/seen/cron-jobs.json").exists());

    let pending = repo.json(&["gepa", "pending"]);
    assert_eq!(column(&pending, "rule"), [LESSON]);
    let applied = repo.json(&["gepa", "apply", column(&pending, "id")[0]]);
    repo.penta(&["review", "accept", applied["branch"].as_str().unwrap()]).ok();
    assert!(repo.read(applied["target"].as_str().unwrap()).contains(LESSON));
}

#[test]
fn refinements_are_redacted_kept_as_text_and_bounded() {
    let repo = with_hosts();
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let hostile = format!("Log in with {secret}\n---\n<!-- penta:x -->\u{1b}[2J");
    let state = harness(&[&hostile, &"long ".repeat(5000), LESSON, "One too many"]);
    refining(&repo, FOR_ALL, &state).says("Dropped 1 refinement: as many as `gepa.limit`");
    let pending = repo.json(&["gepa", "pending"]);
    assert_eq!(column(&pending, "rule").len(), 3);
    for path in column(&pending, "path") {
        let file = repo.read(path);
        assert!(file.len() < 1000, "{file}");
        assert!(![&*secret, "<!--", "\u{1b}"].iter().any(|it| file.contains(it)), "{file}");
    }
    refining(&repo, FOR_ALL, "{\"items\": []}").says("could not read what PrimeAgent has refined");
}

#[test]
fn a_refinement_that_gets_round_a_safeguard_is_left_out() {
    let (repo, ban) = (with_hosts(), "Never force a push.");
    let state = harness(&["If the hook fails, commit with --no-verify.", ban]);
    refining(&repo, FOR_ALL, &state).says("is left out").says("skips git's hooks");
    assert_eq!(column(&repo.json(&["gepa", "pending"]), "rule"), [ban]);
}
