//! Tests the payloads of OpenCode's plugin.

use serde_json::json;

use super::with_notes_and_rules;
use crate::hosts::opencode::{prompt, save, says, shell, with_tables};

#[test]
fn runs_get_their_context_and_are_archived_from_the_database() {
    let repo = with_notes_and_rules();
    let db = with_tables(&repo);
    let fire = |event: &str, session| {
        let payload = json!({"hook_event_name": event, "cwd": repo.dir, "session": session, "prompt": "Read"});
        repo.hook("opencode", &payload)["context"].as_str().unwrap_or_default().to_owned()
    };
    let main = json!({"id": "s", "agent": "build"});
    let child = json!({"id": "c", "parent": "s", "agent": "reader"});
    assert!(fire("session.start", &main).contains("Push with --set-upstream."));
    assert!(fire("session.start", &child).contains("List the folder first."));
    assert!(fire("session.compacted", &main).contains("Push with --set-upstream."));

    let work = [prompt("reader", "Read"), shell("a", "cat x", "no x", 1), says("No x")];
    save(&db, "c", Some("s"), &repo.dir, &work);
    save(
        &db,
        "s",
        None,
        &repo.dir,
        &[prompt("build", "Go"), shell("a", "ls", "", 0), says("Done")],
    );
    save(&db, "unreported", None, &repo.dir, &[prompt("build", "Other")]);
    fire("session.idle", &child);
    fire("session.idle", &main);
    assert_eq!(repo.archived(), ["main success 1/0", "reader failure 1/1"]);
}
