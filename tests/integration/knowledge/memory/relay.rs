//! Tests `context --from`, which passes one agent's result on to the next agent.

use serde_json::json;

use super::assert_contains;
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, row};

/// Returns a successful run that has only a final answer. `id` is also the run's task.
pub fn run_with_answer(agent: &str, id: &str, answer: &str) -> String {
    lines([
        json!({"type": "run", "id": id, "agent": agent, "task": id, "outcome": "success"}),
        json!({"type": "final_answer", "text": answer}),
    ])
}

#[test]
fn results_arrive_as_project_background_without_their_sender() {
    let repo = Sandbox::new();
    for n in 0..4 {
        repo.import(run_with_answer("profiler", &format!("p{n}"), &format!("Finding {n}.")));
    }
    repo.import(run_with_answer(
        "Scout",
        "s",
        "As scout, I saw that src/scout/a.rs has no index. [SUCCESS]",
    ));
    let scout = row(&repo.json(&["library", "list"]), "agent", "Scout")["id"].clone();
    let text = repo.context(
        "fixer",
        "Fix it",
        &["--from", "profiler", "--from", &scout.as_str().unwrap()[..8]],
    );
    assert_eq!(
        text,
        "## Project background\n- Found earlier: Finding 3.\n\
         - Found earlier: As an earlier agent, I saw that src/scout/a.rs has no index.\n"
    );
    repo.penta(&["context", "fixer", "--from", "nobody"]).exits(2).says("an agent's name");
}

#[test]
fn a_long_result_is_cut_after_a_sentence_and_leaves_room_for_other_text() {
    let repo = Sandbox::new();
    repo.add_note("Never push to main", &["--pin"]);
    repo.import(run_with_answer(
        "long",
        "l",
        &"这一句说的是索引。Another sentence is here. ".repeat(200),
    ));
    repo.import(run_with_answer("short", "s", "The index is missing."));
    let text = repo.context("a", "", &["--from", "long", "--from", "short"]);
    assert_contains(&text, &["Never push", "The index is missing."], &[]);
    assert!(
        (1200..=1500).contains(&text.len())
            && (text.contains("here. […]") || text.contains("。 […]")),
        "{text}"
    );
}

#[test]
fn a_failed_run_is_labelled_as_failed_and_a_run_with_no_answer_is_reported() {
    let repo = Sandbox::new();
    repo.import(run_with_answer("a", "1", "It is the cache.").replace("success", "failure"));
    repo.import(lines([json!({"type": "run", "agent": "b"})]));
    let given = repo.penta(&["context", "c", "--from", "a", "--from", "b"]).ok();
    given.says("which failed: It is the cache.").says("no answer to relay");
}
