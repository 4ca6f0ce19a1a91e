//! Tests that hooks do a bounded amount of work for a long conversation and for a large wiki.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};

use super::{ClaudeSession, with_notes_and_rules};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, row};

impl ClaudeSession<'_> {
    /// Appends a turn to the transcript, with `padding` bytes in a row that no reader uses. Then
    /// fires the turn's stop event, and does what the background process does.
    fn turn(&self, number: usize, padding: usize) {
        let message = |role: &str, text: String| {
            json!({"type": role, "uuid": format!("{role}{number}"), "sessionId": self.session,
                "timestamp": "2026-01-01T00:00:00Z", "message": {"role": role, "content": text}})
        };
        let rows = [
            message("user", format!("Do step {number}")),
            json!({"type": "file-history-snapshot", "snapshot": "x".repeat(padding)}),
            message("assistant", format!("Step {number} is done")),
        ];
        let path = self.repo.home().join(format!("t/{}.jsonl", self.session));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(path).unwrap();
        file.write_all(lines(rows).as_bytes()).unwrap();
        self.fire("Stop", Value::Null);
        self.repo.penta(&["drain"]).ok();
    }
}

/// Counts the revisions of runs in the journal, without making penta archive anything.
fn revisions(repo: &Sandbox) -> usize {
    repo.git(&["ls-tree", "-r", "refs/penta/journal", "runs"]).lines().count()
}

fn steps_of_main(repo: &Sandbox) -> Value {
    row(&repo.json(&["library", "list"]), "agent", "main")["steps"].clone()
}

#[test]
fn a_long_conversation_is_read_again_only_once_it_has_grown_or_is_needed() {
    let repo = Sandbox::new();
    let host = ClaudeSession { repo: &repo, session: "s" };
    host.turn(1, 0);
    host.turn(2, 1_100_000);
    assert_eq!(revisions(&repo), 2);

    host.turn(3, 0);
    host.turn(4, 0);
    repo.penta(&["context", "main"]).ok();
    assert_eq!(revisions(&repo), 2, "a little growth waits");
    host.stop("a", "reader", "Read them");
    repo.penta(&["drain"]).ok();
    assert_eq!(revisions(&repo), 3, "a sub-agent does not wait");
    host.turn(5, 200_000);
    assert_eq!(revisions(&repo), 4, "much growth is archived");

    host.turn(6, 0);
    host.fire("SessionStart", json!({"source": "compact"}));
    assert_eq!(steps_of_main(&repo), 11, "a command that reads runs sees every turn");

    host.turn(7, 0);
    host.fire("SessionEnd", Value::Null);
    repo.penta(&["drain"]).ok();
    assert_eq!(revisions(&repo), 6, "the end of the conversation archives the rest");
    let imported = repo.json(&["library", "import", "../home/t"]);
    assert_eq!((&imported["added"], &imported["updated"]), (&json!(0), &json!(0)));
}

#[test]
fn postponed_turns_outlive_a_transcript_that_is_deleted_or_begun_again() {
    for begins_again in [false, true] {
        let repo = Sandbox::new();
        let host = ClaudeSession { repo: &repo, session: "s" };
        host.turn(1, 1_100_000);
        host.turn(2, 0);
        host.turn(3, 0);
        assert_eq!(revisions(&repo), 1);

        std::fs::remove_dir_all(repo.home().join("t")).unwrap();
        if begins_again {
            host.turn(4, 0);
        }
        assert_eq!(steps_of_main(&repo), 5);
        assert_eq!(repo.run_count(), 1);
        assert_eq!(repo.path(".git/penta/hooks/backups").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_hook_answers_without_a_cold_index_and_the_background_process_finishes_it() {
    let repo = with_notes_and_rules();
    repo.write(".memory/agents/reader.md", "---\nstage: permanent\n---\n");
    repo.write("wiki/minutes.md", "# Minutes\n\nThe minutes are read aloud on Mondays.\n");
    repo.write("wiki/bulk.md", format!("# Bulk\n{}", "\n".repeat(1_100_000)));
    let filler: String = (0..300).map(|n| format!("- Filler {n}\n")).collect();
    repo.write(".memory/project-memory.md", filler);
    repo.write(".memory/project-memory/old.md", "---\npinned: true\n---\nInstall with npm\n");
    repo.write(".memory/project-memory/pin.md", "---\npinned: true\n---\nWrite in English\n");
    repo.write(".memory/project-memory/new.md", "---\nsupersedes: [old]\n---\nInstall with pnpm\n");
    let host = ClaudeSession { repo: &repo, session: "s" };
    let start = |id| {
        host.delegate("reader", "Read the minutes aloud");
        host.start(id, "reader")
    };

    // The lock holds the background process back.
    repo.write(".git/penta/hooks/background.lock", "");
    let lock = File::open(repo.path(".git/penta/hooks/background.lock")).unwrap();
    lock.lock().unwrap();
    let cold = start("a");
    for given in ["Write in English", "List the folder first.", "index is being built"] {
        assert!(cold.contains(given), "{cold}");
    }
    assert!(!cold.contains("with npm") && !cold.contains("Mondays"), "{cold}");
    repo.penta(&["status"]).says("index is being built");
    drop(lock);

    let is_finished = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        !repo.path(".git/penta/context.unfinished").exists()
    };
    assert!((0..6000).any(is_finished));
    repo.penta(&["context", "main"]).ok();
    let warm = start("b");
    assert!(warm.contains("Mondays") && !warm.contains("being built"), "{warm}");
    assert!(!repo.penta(&["status"]).stdout.contains("being built"));
}
