//! Replays a recorded session of the real PrimeAgent.

use serde_json::json;

use super::{GREETING, run_task, show, with_hosts};
use crate::archive::outside_data::data;
use crate::support::sandbox::{column, pick, row};

#[test]
#[ignore = "needs outside data"]
fn a_recorded_session_gives_two_runs_and_a_suggestion() {
    let repo = with_hosts();
    let recording = data("hosts/prime-agent/rpc");
    let replay = format!(
        r#"< {{"type":"prompt","message":"Count\n"}}
$ cp -R '{recording}/transcripts/.' "$sessions/.."; cat '{recording}/stdout.jsonl'"#
    );
    let (id, output) =
        run_task(&repo, "prime-agent", &[GREETING, &replay, GREETING, "< END"].join("\n"));
    output.ok().says("The file is notes.txt.");
    assert_eq!(show(&repo, &id)["answer"], "Parent done.");

    let runs = repo.json(&["library", "list"]);
    assert_eq!(column(&runs, "agent").len(), 2);
    for (agent, counts) in [("clerk", [2, 0]), ("note-reader", [3, 1])] {
        assert_eq!(pick(row(&runs, "agent", agent), &["tool_calls", "tool_errors"]), json!(counts));
    }
    let pending = repo.json(&["gepa", "pending"]);
    repo.penta(&["gepa", "show", column(&pending, "id")[0]]).says("A call failed on a wrong name");
}
