//! Tests `penta library import` on penta's own run format, and what an import stores.

use serde_json::{Value, json};

use crate::support::runs::{self, lines};
use crate::support::sandbox::{Sandbox, column, pick};

fn counts(report: &Value) -> Value {
    pick(report, &["added", "updated", "unchanged", "failed"])
}

#[test]
fn a_bulk_import_is_one_commit_and_one_pack_and_a_second_adds_nothing() {
    let repo = Sandbox::new();
    let loose = || repo.git(&["count-objects"]).split(' ').next().unwrap().to_owned();
    let before = loose();
    repo.write("../in/a.jsonl", runs::successes("a", 0..60));
    repo.write("../in/deep/b.jsonl", runs::each("b", 0..40, "failure", &["make => no", "ls"]));
    assert_eq!(counts(&repo.json(&["library", "import", "../in"])), json!([100, 0, 0, 0]));
    assert_eq!(counts(&repo.json(&["library", "import", "../in"])), json!([0, 0, 100, 0]));
    assert_eq!(repo.git(&["rev-list", "--count", "refs/penta/journal"]), "1");
    assert!(repo.git(&["count-objects", "-v"]).contains("\npacks: 1\n") && loose() == before);
    let keys = ["runs", "successes", "failures", "unknown", "tool_calls", "tool_errors"];
    assert_eq!(pick(&repo.json(&["library", "stats"]), &keys), json!([100, 60, 40, 0, 140, 40]));
    assert_eq!(repo.json(&["library", "list"]).as_array().unwrap().len(), 100);
    assert_eq!(
        column(&repo.json(&["library", "list", "--outcome", "failure", "--limit", "2"]), "agent"),
        ["b", "b"]
    );
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn a_run_has_the_same_record_in_every_clone() {
    let text = runs::successes("a", 0..2) + "{\"type\":\"run\",\"agent\":\"no-id\"}\n";
    let [one, other] = [Sandbox::new(), Sandbox::empty()].map(|repo| {
        repo.import(&text);
        repo.git(&["rev-parse", "refs/penta/journal^{tree}"])
    });
    assert_eq!(one, other);
}

#[test]
fn a_longer_or_corrected_run_updates_and_an_older_one_does_not() {
    let repo = Sandbox::new();
    let short = runs::run("a", "t", "unknown", &["ls"]);
    repo.import(&short);
    for outcome in ["failure", "success", "failure", "unknown"] {
        assert_eq!(
            counts(&repo.import(runs::run("a", "t", outcome, &["ls", "make"]))),
            json!([0, 1, 0, 0])
        );
        assert_eq!(column(&repo.json(&["library", "list"]), "outcome"), [outcome]);
    }
    assert_eq!(counts(&repo.import(&short)), json!([0, 0, 1, 0]));
    assert_eq!(pick(&repo.json(&["library", "stats"]), &["runs", "tool_calls"]), json!([1, 2]));
}

#[test]
fn two_runs_with_one_id_count_once_and_are_reported() {
    let repo = Sandbox::new();
    let twins = runs::run("a", "t", "success", &["ls"]) + &runs::run("a", "t", "failure", &["pwd"]);
    repo.penta_with_input(&["library", "import", "-"], &twins)
        .ok()
        .says("<stdin>:5: an earlier run")
        .says("Added 1 run");
    assert_eq!(counts(&repo.import(&twins)), json!([0, 0, 2, 0]));
    assert_eq!(column(&repo.json(&["library", "list"]), "outcome"), ["failure"]);
}

#[test]
fn a_bad_line_fails_only_its_own_run_and_is_reported_by_file_and_line() {
    let repo = Sandbox::new();
    let good = |n| runs::successes("a", n..n + 1);
    repo.write(
        "../bad.jsonl",
        good(0) + "{\"type\":\"run\",\"agent\":\n" + &good(1) + "oops\n" + &good(2),
    );
    repo.write("../good.jsonl", good(3));
    let output = repo
        .penta(&["library", "import", "../bad.jsonl", "../none", "../good.jsonl", "--json"])
        .exits(2);
    let output = output
        .says("bad.jsonl:5: the JSON stops")
        .says("bad.jsonl:10: this is not valid JSON")
        .says("../none");
    assert_eq!(counts(&output.says("hint: ").json()), json!([3, 0, 0, 3]));
}

#[test]
fn each_kind_of_bad_input_names_its_cause() {
    let repo = Sandbox::new();
    for (input, cause) in [
        (r#"{"type":"run"}"#, ":1: this run names no `agent`"),
        (r#"{"type":"run","agent":" "}"#, "name is empty"),
        (r#"{"type":"run","agent":"a","outcome":"great"}"#, "`great` is not an outcome"),
        (r#"{"type":"run","agent":"a","started":"01/02/2026"}"#, "day-first or month-first"),
        (r#"{"type":"run","agent":"a","tokens":-1}"#, "is not a count"),
        (r#"{"type":"tool_call","tool":"x"}"#, "before any `run` line"),
        (r#"{"name":"package"}"#, "not in a known transcript format"),
        ("a,b\n1,2\n", "not valid JSON"),
        ("\0\0\0", "<stdin>:1: this is not valid JSON"),
        (&"[".repeat(5000), "<stdin>:1"),
    ] {
        repo.penta_with_input(&["library", "import", "-"], input).exits(2).says(cause);
    }
    assert_eq!(repo.git(&["for-each-ref", "refs/penta"]), "");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let repo = Sandbox::new();
    let clean = runs::run("审查员", "数据库 é", "success", &["make => no", "make"]);
    repo.import(&clean);
    let rows: Vec<Value> = clean.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    for saved in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\n \n{}", clean.replace('\n', "\n\n")).into(),
        clean.trim_end().replace("\"success\"", "\" SUCCESS\"").into(),
        format!("{clean}{{\"type\":\"from_the_future\"}}\n").into(),
        serde_json::to_vec_pretty(&rows).unwrap(),
        rows.iter().map(|row| format!("{row:#}\n")).collect::<String>().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(
            counts(&repo.import(&saved)),
            json!([0, 0, 1, 0]),
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
}

#[test]
fn what_had_to_be_repaired_or_cut_is_reported() {
    let repo = Sandbox::new();
    let import = |input: &[u8]| {
        repo.penta_with_input(&["library", "import", "-"], input).ok().says("Added 1 run")
    };
    import(b"\n{\"type\":\"run\",\"agent\":\"a\",\"task\":\"caf\xe9\"}")
        .says("<stdin>:2: bytes that are not UTF-8");
    repo.penta(&["library", "list"]).ok().says("caf\u{fffd}");
    import(br#"{"type":"run","agent":"a","task":"half \ud83d","outcom":"success"}"#)
        .says("did you mean `outcome`?");
    let huge = json!({"type": "tool_result", "output": "word ".repeat(200_000)});
    import(lines([json!({"type": "run", "agent": "b"}), huge]).as_bytes())
        .says("1 step cut to the limit of 256 KiB");
}

#[test]
fn a_record_stays_within_its_limit_and_says_what_it_left_out() {
    let repo = Sandbox::new();
    repo.import(runs::run(
        "a",
        "t",
        "success",
        &vec!["make a-long-target => error: it did not work"; 700],
    ));
    let size = repo.git(&["ls-tree", "-r", "--format=%(objectsize)", "refs/penta/journal:runs"]);
    assert!(size.parse::<usize>().unwrap() <= 64 << 10);
    std::fs::remove_dir_all(repo.path(".git/penta/traces")).unwrap();
    repo.penta(&["library", "show", "t"])
        .ok()
        .says("700 calls")
        .says("steps left out")
        .says("journal's digest");
}

#[test]
fn secrets_reach_neither_the_journal_nor_the_trace() {
    let repo = Sandbox::new();
    repo.configure("redact: {patterns: ['ACME-[0-9]+']}");
    repo.import(runs::run(
        "a",
        "ship ACME-77",
        "success",
        &["deploy --password hunter2x => /home/ana/key: denied"],
    ));
    let id = repo.json(&["library", "list"])[0]["id"].as_str().unwrap().to_owned();
    let stored = repo.journal_text()
        + &repo.penta(&["library", "show", &id[..6], "--full"]).ok().says("denied").stdout;
    for secret in ["ACME-77", "hunter2x", "/home/ana"] {
        assert!(!stored.contains(secret), "{secret}");
    }
}

#[test]
fn terminal_control_codes_in_a_run_are_not_printed() {
    let repo = Sandbox::new();
    repo.import(runs::run(
        "a\x1b[2Jb",
        "x\x1b]0;title\x07\u{202e}y",
        "success",
        &["ls \x1b[1A => \x1b[31mno\r"],
    ));
    let id = repo.json(&["library", "list"])[0]["id"].as_str().unwrap().to_owned();
    for args in
        [&["library", "list"][..], &["library", "show", &id, "--full"], &["cluster", "list"]]
    {
        assert!(
            !repo.penta(args).ok().says("ab").stdout.contains(['\x1b', '\x07', '\r', '\u{202e}'])
        );
    }
}

#[test]
fn the_agent_and_the_tenant_can_be_given() {
    let repo = Sandbox::new();
    for user in ["one", "two"] {
        let args = ["library", "import", "-", "--agent", "named", "--user", user];
        repo.penta_with_input(&args, r#"{"type":"run","id":"1"}"#).ok().says("Added 1 run");
    }
    assert_eq!(column(&repo.json(&["library", "list"]), "agent"), ["named", "named"]);
}

/// Returns all the text that imports have stored: every git object, and the full traces.
fn all_stored(repo: &Sandbox) -> String {
    repo.all_objects() + &repo.penta(&["library", "export"]).ok().stdout
}

#[test]
fn a_secret_that_one_step_reveals_is_removed_from_its_whole_run() {
    let repo = Sandbox::new();
    let call = |id, command| json!({"type": "tool_call", "id": id, "tool": "Bash", "input": {"command": command}});
    let run = lines([
        json!({"type": "run", "id": "1", "agent": "a", "task": "Try lantern44z7 on postgres"}),
        call("1", "./unlock lantern44z7"),
        json!({"type": "error", "id": "1", "output": "error: lantern\x1b[0m44z7 was refused"}),
        call("2", "cat .env"),
        json!({"type": "tool_result", "id": "2", "output": "VAULT_PW=lantern44z7\nPGPASSWORD=postgres"}),
        json!({"type": "final_answer", "text": "postgres accepts lantern44z7."}),
    ]);
    assert_eq!(counts(&repo.import(&run)), json!([1, 0, 0, 0]));
    let stored = all_stored(&repo);
    assert!(!stored.contains("lantern") && !stored.contains("44z7"), "{stored}");
    assert!(stored.contains("Try [redacted:password] on postgres"), "{stored}");

    let export = repo.penta(&["library", "export"]).ok().stdout;
    assert_eq!(counts(&repo.import(export)), json!([0, 0, 1, 0]));
    // A secret that one run reveals is not looked for in other runs.
    repo.import(lines([
        json!({"type": "run", "id": "2", "agent": "a", "task": "Buy lantern44z7"}),
    ]));
    assert!(all_stored(&repo).contains("Buy lantern44z7"));
}

#[test]
fn colour_codes_and_line_breaks_hide_no_secret_from_the_journal() {
    let repo = Sandbox::new();
    let output = "error: \x1b[1;31mSMTP_PASS\x1b[0mWORD=\x1b[32mharbour\u{200b}5521\x1b[0m";
    repo.import(lines([
        json!({"type": "run", "id": "1", "agent": "a", "task": "Run sshpass -p\n  Meadow7733 ssh db"}),
        json!({"type": "tool_call", "id": "1", "tool": "Bash", "input": {"command": "make"}}),
        json!({"type": "error", "id": "1", "output": output}),
    ]));
    let stored = all_stored(&repo);
    assert!(!stored.contains("harbour") && !stored.contains("Meadow"), "{stored}");
    assert!(stored.contains("error: SMTP_PASSWORD=[redacted:password]"), "{stored}");
}
