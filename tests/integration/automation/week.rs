//! Tests a team's week from errors to a measured rule. After set-up, only hooks and the review run
//! penta, so all else has to happen in the background.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, pick};

const ERROR: &str = "psql: error: connection to server on socket failed: Connection refused";
const CURE: &str = "make db-up";
/// What an agent tries before it finds the cure by itself.
const DETOURS: [&str; 3] = ["cat README.md", "ls scripts", "cat Makefile"];

/// A main conversation in Claude Code, which fires hooks and writes its transcript.
struct Conversation<'a> {
    clone: &'a Sandbox,
    number: usize,
    rows: Vec<Value>,
}

impl Conversation<'_> {
    /// Fires a hook, and returns the text that the hook adds to the conversation.
    fn fire(&self, event: &str, mut payload: Value) -> String {
        let path = format!("../home/transcripts/{}.jsonl", self.number);
        self.clone.write(&path, lines(self.rows.clone()));
        payload["hook_event_name"] = event.into();
        payload["session_id"] = json!(format!("session-{}", self.number));
        payload["transcript_path"] = json!(self.clone.path(&path));
        payload["cwd"] = json!(self.clone.dir);
        let output =
            self.clone.penta_with_input(&["hook", "claude-code"], payload.to_string()).ok();
        let answer: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }

    fn say(&mut self, role: &str, content: Value) {
        self.rows.push(json!({
            "type": role,
            "uuid": format!("{}-{}", self.number, self.rows.len()),
            "sessionId": format!("session-{}", self.number),
            "timestamp": jiff::Timestamp::now().to_string(),
            "message": {"role": role, "content": content},
        }));
    }

    /// Makes a shell call, and returns what the hook says if the call fails.
    fn call(&mut self, command: &str, error: Option<&str>) -> String {
        let id = format!("call-{}-{}", self.number, self.rows.len());
        let input = json!({"command": command});
        self.say(
            "assistant",
            json!([{"type": "tool_use", "id": id, "name": "Bash", "input": input}]),
        );
        let (content, failed) = (error.unwrap_or("ok"), error.is_some());
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed});
        self.say("user", json!([result]));
        let failure =
            json!({"tool_name": "Bash", "tool_use_id": id, "tool_input": input, "error": error});
        if failed { self.fire("PostToolUseFailure", failure) } else { String::new() }
    }
}

/// Holds a conversation in which the database is down. The agent goes straight to the cure if a hook
/// names it. Returns what the conversation was told at its start, and whether it got that hint.
fn converse(clone: &Sandbox, number: usize) -> (String, bool) {
    let mut conversation = Conversation { clone, number, rows: Vec::new() };
    let told = conversation.fire("SessionStart", json!({"source": "startup"}));
    conversation.say("user", json!(format!("Total up {}", query(number))));
    let command = format!("psql -f {}", query(number));
    let was_hinted = conversation.call(&command, Some(ERROR)).contains(CURE);
    let detours = if was_hinted { &[][..] } else { &DETOURS[..] };
    for step in detours.iter().copied().chain([CURE, &command]) {
        conversation.call(step, None);
    }
    conversation.say("assistant", json!("Done."));
    conversation.fire("SessionEnd", json!({}));
    (told, was_hinted)
}

fn query(number: usize) -> String {
    format!("report{number}.sql")
}

/// Tells whether a repository's journal has the conversation with this number.
fn has_archived(repo: &Sandbox, number: usize) -> bool {
    repo.try_git(&["grep", "--quiet", "-F", &query(number), "refs/penta/journal"]).code == 0
}

#[track_caller]
fn wait_until(what: &str, is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn two_clones_go_from_errors_to_a_measured_rule_with_only_a_review() {
    let repo = Sandbox::new();
    repo.configure("library: {sync_minutes: 0}");
    repo.write("Makefile", "db-up:\n\t./scripts/start-database\n");
    repo.commit("Start the project");
    let team = repo.team(["one", "two"]);
    let [one, two] = &team;
    let remote = repo.at("../remote");
    for clone in &team {
        clone.penta(&["sync", "--auto", "--with-branches", "--yes"]).ok();
    }
    let work = |number: usize| {
        let result = converse(&team[number % 2], number);
        wait_until("the run is shared", || has_archived(&remote, number));
        result
    };

    // Neither clone has enough conversations by itself to show the lesson.
    assert_eq!(work(0), (String::new(), false));
    (1..4).for_each(|number| assert!(!work(number).1));
    let rules = || remote.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/penta"]);
    wait_until("a rule is on the remote", || !rules().is_empty());
    (4..6).for_each(|number| assert!(!work(number).1));
    assert!(work(6).0.contains("1 review branch"));
    assert_eq!(one.status() + &two.status(), "");

    let branch = rules();
    one.penta(&["review", "show", &branch]).ok().says(CURE);
    one.penta(&["review", "accept", &branch]).ok();
    one.git(&["push", "-q"]);
    // A fetch in the background may hold the lock on the remote-tracking branch for a moment.
    wait_until("the rule is pulled", || two.try_git(&["pull", "-q"]).code == 0);

    for number in 7..15 {
        let (told, was_hinted) = work(number);
        assert!(was_hinted && !told.contains("review"), "{told}");
    }
    wait_until("the teammate's runs have arrived", || has_archived(one, 13));
    let impact = one.json(&["gepa", "impact"]);
    one.penta(&["gepa", "impact"]).ok().says("This clone has only a summary of");
    assert_eq!(
        pick(&impact[0], &["given", "followed", "verdict"]),
        json!([8, 8, "helped"]),
        "{impact:#}"
    );
    assert_eq!(rules(), branch);
}
