//! Tests that the `library.journal_text` setting and the preview of a first push cover every kind
//! of record.

use super::{first_id, on_remote, record_steps_with, sharing_clone};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, pick, run};

/// The word that these tests put into records. They push no branch, so the word can reach the
/// remote only through the journal.
const WORD: &str = "orchid";

fn assert_text_stays_local(clone: &Sandbox) {
    assert!(!on_remote(clone).contains(WORD), "{}", clone.journal_text());
    let task = first_id(&clone.json(&["task", "list"]));
    clone.penta(&["task", "show", &task]).ok().says("orchid-task").says("orchid-check");
    assert!(clone.json(&["gate", "status"]).to_string().contains("orchid-reason"));
    assert!(clone.json(&["watch", "findings"]).to_string().contains("orchid-note"));

    let teammate = clone.at("../remote").clone_as("two", &[]);
    teammate.penta(&["sync", "--fetch-only"]).ok();
    for (command, shown) in [
        (["task", "list"], "blocked"),
        (["gate", "status"], "fail"),
        (["watch", "findings"], "whose text is not in the journal"),
    ] {
        let output = teammate.penta(&[command[0], command[1], "--json"]).says(shown);
        assert_eq!(output.stderr, "");
    }
}

#[test]
fn with_journal_text_off_no_record_has_text_and_this_clone_still_shows_it() {
    let clone = sharing_clone("library: {journal_text: false}");
    record_steps_with(&clone, WORD);
    assert!(!clone.journal_text().contains(WORD), "{}", clone.journal_text());
    clone.penta(&["sync"]).ok();
    assert_text_stays_local(&clone);
}

#[test]
fn text_from_before_journal_text_was_turned_off_is_not_pushed_either() {
    let clone = sharing_clone("");
    record_steps_with(&clone, WORD);
    clone.import(runs::run(
        "a",
        "Water the orchid",
        "success",
        &["water orchid => orchid drowned"],
    ));
    clone.configure("library: {journal_text: false}");
    clone.penta(&["sync"]).ok().says("took text out of");
    assert_text_stays_local(&clone);
    assert_eq!(clone.at("../two").run_count(), 2);
}

#[test]
fn the_preview_counts_and_shows_every_kind_of_record() {
    let [clone] = Sandbox::new().team(["one"]);
    record_steps_with(&clone, WORD);
    clone.import(runs::successes("a", 0..1));
    clone.penta(&["library", "mark", "task 0", "failure"]).ok();

    let mut preview =
        clone.penta(&["sync"]).exits(1).says("1 run record, ").says("and 1 mark would go");
    for text in ["task", "check", "gate", "file", "reason", "link", "note"] {
        preview = preview.says(&format!("{WORD}-{text}"));
    }
    preview.says("failure, by Test User");
    let withheld = &clone.penta(&["sync", "--json"]).json()["withheld"];
    assert_eq!(pick(withheld, &["records", "gates", "marks"]), serde_json::json!([1, 1, 1]));
    assert!(!on_remote(&clone).contains(WORD));
}

#[test]
fn a_shared_queue_sends_no_text_that_the_settings_withhold() {
    let kernel =
        "kernels: {default: toy, definitions: {toy: {command: 'seq 3 > a.txt; echo $WORD'}}}";
    let clone = sharing_clone(kernel);
    clone.penta(&["task", "add", "Count the orchid seeds"]).ok();
    let work = || run(clone.command("penta", &["task", "work"]).env("WORD", WORD), "");

    clone.configure(&format!("{kernel}\nlibrary.journal_text: false"));
    work().exits(2).says("nothing is pushed");
    clone.configure(&format!("{kernel}\nlibrary: {{journal_text: false}}"));
    work().ok();
    assert_ne!(clone.at("../remote").git(&["for-each-ref", "refs/heads/penta/task"]), "");
    assert!(!on_remote(&clone).contains(WORD));
}

#[test]
fn the_reason_for_refusing_a_sub_agents_call_stays_out_of_the_journal() {
    let repo = Sandbox::new();
    repo.import(
        r#"{"type":"run","agent":"gardener","task":"Weed the beds"}
{"type":"tool_call","id":"1","tool":"Bash","input":{"command":"weed --all"}}
{"type":"error","id":"1","kind":"refusal"}
{"type":"correction","text":"Leave the orchid alone"}
{"type":"final_answer","text":"I left it."}
{"type":"correction","text":"The reviewer found weeds"}"#,
    );
    let journal = repo.journal_text();
    assert!(!journal.contains(WORD) && journal.contains("reviewer found weeds"), "{journal}");
    let id = first_id(&repo.json(&["library", "list"]));
    repo.penta(&["library", "show", &id]).ok().says("Leave the orchid alone");
}
