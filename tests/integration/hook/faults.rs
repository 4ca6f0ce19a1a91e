//! Tests that a hook never breaks or stalls its host, and loses no event.

use serde_json::Value;

use super::{ClaudeSession, with_notes_and_rules};
use crate::support::runs;
use crate::support::sandbox::{PENTA, Sandbox};

#[test]
fn a_hook_exits_with_0_and_prints_no_answer_whatever_is_wrong() {
    let repo = Sandbox::new();
    for (args, input) in [
        (&["hook"][..], ""),
        (&["--json", "-C", ".", "hook", "no-such-host"], "{}"),
        (&["hook", "codex", "--no-such-option"], "{}"),
        (&["hook", "codex", "-C", "nowhere", "--json"], "{}"),
        (&["hook", "claude-code"], "[]"),
        (&["hook", "claude-code"], r#"{"hook_event_name": "Stop", "session_id": 7}"#),
        (&["hook", "claude-code", "--json"], "not JSON"),
    ] {
        for place in [&repo, &repo.at("../elsewhere")] {
            assert_eq!(place.penta_with_input(args, input).ok().says("error").stdout, "");
        }
    }
    repo.penta(&["status"]).ok().says("could not read the payload");
}

#[test]
fn a_hook_gives_up_on_input_that_never_ends() {
    let mut hook =
        Sandbox::new().command(PENTA, &["hook", "codex"]).current_dir("/").spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
}

#[test]
fn events_wait_while_the_settings_are_broken() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.write_transcript(None, Some("Done."));
    repo.configure("redact: {patterns: ['(']}");
    let transcript = repo.home().join("t/s.jsonl");
    let stop = serde_json::json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": transcript});
    repo.penta_with_input(&["hook", "claude-code"], stop.to_string())
        .ok()
        .says("not a regular expression");
    repo.configure("");
    assert_eq!(repo.archived(), ["main success 2/1"]);
}

#[test]
fn a_promotion_that_cannot_be_signed_loses_no_run_and_is_shown_in_status() {
    let repo = with_notes_and_rules();
    repo.import(runs::successes("reader", 0..2));
    for (key, value) in
        [("commit.gpgsign", "true"), ("gpg.format", "ssh"), ("user.signingkey", "no-such-key")]
    {
        repo.git(&["config", key, value]);
    }
    ClaudeSession { repo: &repo, session: "s" }.stop("a1", "reader", "Done.");
    assert_eq!((repo.run_count(), repo.git(&["branch", "--list", "penta/*"])), (3, String::new()));
    repo.penta(&["status"]).ok().says("commit-tree failed");
}

#[test]
fn children_that_stop_at_once_are_all_archived() {
    let repo = with_notes_and_rules();
    let host = ClaudeSession { repo: &repo, session: "s" };
    std::thread::scope(|scope| {
        for n in 0..8 {
            let host = &host;
            scope.spawn(move || host.stop(&format!("a{n}"), "reader", "Done."));
        }
    });
    host.fire("SessionEnd", Value::Null);
    assert_eq!(repo.archived(), ["reader success 2/1"; 8]);
}
