//! Tests in a browser that the page's evidence holds: its links land on their steps, its numbers are
//! those of the commands, and the commands that it offers work.

use serde_json::{Value, json};

use super::browser::{act, ask, browse, count, texts, unfold};
use super::run_on;
use crate::automation::task::with_script_kernel;
use crate::learning::topics::{conversation, conversations, titled, topics};
use crate::support::runs;
use crate::support::sandbox::{Sandbox, column, run};

const MIGRATIONS: &str = "error: Migrations are pending";
const MET: [&str; 3] =
    ["bin/rails test => error: Migrations are pending", "bin/rails db:migrate", "bin/rails test"];

/// Returns a step that follows each link to a run within some elements, and lists the text of the
/// step that then has the focus and is in view.
fn follow_links(selector: &str) -> Value {
    ask(&format!(
        "(async () => {{
            const landed = [];
            for (const link of document.querySelectorAll('{selector} a')) {{
                const opened = new Promise((done) => addEventListener('hashchange', done));
                link.click();
                await opened;
                const step = document.activeElement;
                const {{ top, bottom }} = step.getBoundingClientRect();
                landed.push(top > 0 && bottom <= innerHeight && step.querySelector('bdi').innerText);
            }}
            return landed;
        }})()"
    ))
}

fn show_more() -> Value {
    act("document.querySelectorAll('.more:not([hidden])').forEach((it) => it.click())")
}

/// Runs a command that the page shows, as a shell would.
#[track_caller]
fn paste(repo: &Sandbox, command: &Value) -> String {
    run(&mut repo.command("sh", &["-c", command.as_str().unwrap()]), "").ok().stdout
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_link_lands_on_its_error_in_the_middle_of_a_long_or_old_run() {
    let repo = Sandbox::new();
    // The longest run has stretches cut from its digest.
    let around = |(number, calls)| {
        let idle = vec!["ls some/folder/of/the/project"; calls];
        conversation(number, &[&idle[..], &MET, &idle].concat())
    };
    repo.import([0, 1, 50, 50, 50, 400].into_iter().enumerate().map(around).collect::<String>());
    repo.import(conversations(6..12, &MET) + &conversations(12..312, &[]));
    let steps = [unfold("main"), show_more(), follow_links("#errors"), follow_links("#topics")];
    let every_run = json!(vec![MIGRATIONS; 12]);
    let answers = browse(&repo, &[], &steps);
    assert_eq!(answers, [every_run.clone(), every_run]);

    // A teammate has only the digests.
    std::fs::remove_dir_all(repo.path(".git/penta/traces")).unwrap();
    assert_eq!(browse(&repo, &[], &steps), answers);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn every_run_of_an_error_is_a_link_or_a_command() {
    let repo = Sandbox::new();
    repo.import(runs::each("builder", 0..33, "failure", &["make => error: lock 'a#' isn't free"]));
    let steps = [unfold("#errors"), show_more(), count("#errors a"), texts("#errors .command")];
    let answers = browse(&repo, &[], &steps);
    let [_, _, show, search] = &answers[1].as_array().unwrap()[..] else { panic!("{answers:?}") };
    assert_eq!(answers[0], 30);
    assert!(paste(&repo, show).contains("isn't free"));
    let found = paste(&repo, &json!(format!("{} --json", search.as_str().unwrap())));
    assert_eq!(serde_json::from_str::<Vec<Value>>(&found).unwrap().len(), 33);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn the_numbers_are_those_of_the_commands() {
    let repo = Sandbox::new();
    let priced = r#""usage":{"claude-opus-4-5":{"input":300000}},"type":"run""#;
    let twice = conversations(0..8, &[&MET[..1], &MET].concat());
    let later = conversations(40..48, &["make | tail -> make: *** [all] Error 2"]);
    repo.import((twice + &later).replace(r#""type":"run""#, priced));
    let steps = [
        unfold("#spend"),
        texts("#errors summary :is(.badge, .facts > :first-child)"),
        texts("#spend .costs > :first-child td"),
        texts("#spend .chart td:last-child"),
        texts("#topics summary .facts > :nth-child(-n+3)"),
        ask("[...document.querySelectorAll('#topics .trend')].map((it) => it.ariaLabel)"),
    ];
    let answers = browse(&repo, &[], &steps);

    let stats = repo.json(&["library", "stats"]);
    let repeats = stats["repeated_errors"].as_array().unwrap().iter();
    let counts = |it: &Value| [format!("{} runs", it["runs"]), format!("{} times", it["times"])];
    assert_eq!(answers[0], Value::from_iter(repeats.flat_map(counts)));
    assert_eq!(answers[0].as_array().unwrap().len(), 4);
    let keys = ["runs", "tool_calls", "tool_errors", "hidden_failures"];
    let [runs, calls, errors, hidden] = keys.map(|key| stats[key].to_string());
    let cost = format!("${:.2}", stats["cost_usd"].as_f64().unwrap());
    assert_eq!(answers[1], json!(["main", runs, calls, errors, hidden, "4,800,000", cost]));
    assert_eq!(answers[2], json!(["$12.00", "$12.00"]));
    let listed = topics(&repo);
    let topic = titled(&listed, "Migrations");
    let wasted = format!("{} wasted calls", topic["wasted_calls"]);
    let cost = format!("~${:.2}", topic["cost_usd"].as_f64().unwrap());
    assert_eq!(answers[3], json!(["in 8 of 16 conversations", wasted, format!("cost {cost}")]));
    let trend = "It came up in 8 of the earlier 8 conversations, and in 0 of the later 8.";
    assert_eq!(answers[4], json!([trend]));
    repo.penta(&["gepa", "show", topic["id"].as_str().unwrap()]).ok().says(trend).says(&cost);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_rule_shows_its_way_from_suggested_to_helped() {
    let repo = Sandbox::new();
    repo.import(conversations(0..12, &MET));
    let topic = titled(&topics(&repo), "Migrations")["id"].as_str().unwrap().to_owned();
    let rule = "Run `bin/rails db:migrate` before `bin/rails test`.";
    let suggested = repo.json(&["gepa", "suggest", &topic, "--rule", rule]);
    repo.propose_and_accept(&["gepa", "apply", suggested["id"].as_str().unwrap()]);
    let mut redate = repo.command("git", &["commit", "-q", "--amend", "--no-edit", "--no-verify"]);
    run(redate.env("GIT_COMMITTER_DATE", "2025-06-18T00:00:00Z"), "").ok();
    repo.import(conversations(100..112, &MET[1..]));

    let answers = browse(&repo, &[], &[texts("#rules .way > li"), texts(".loop b")]);
    let impact = &repo.json(&["gepa", "impact"])[0];
    let given = format!("Given in {} runs", impact["given"]);
    let followed = format!("Followed in {} of 12", impact["followed"]);
    assert_eq!(answers[0], json!(["Suggested", "Adopted 2025-06-18", given, followed, "helped"]));
    assert_eq!(answers[1].as_array().unwrap()[1..], ["1"; 5]);
    let reached = "1 rule suggested, 1 adopted, 1 given, 1 followed, 1 helped";
    repo.penta(&["gepa", "impact"]).ok().says(reached);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn an_approved_task_and_a_reverted_rule_no_longer_wait() {
    let repo = with_script_kernel("");
    repo.import(runs::successes("builder", 0..20));
    let rule = "id: bad\nrule: Build with one job.\nkind: path\nagents: [builder]";
    let target = "target: .claude/skills/builder/SKILL.md";
    repo.write(".gepa/pending/bad.md", format!("---\n{rule}\n{target}\n---\n"));
    repo.propose_and_accept(&["gepa", "apply", "bad"]);
    repo.import(runs::each("builder", 20..40, "failure", &["make"]));
    repo.penta(&["task", "add", "Write it\n$ printf 'DROP %s orders;' TABLE > a.sql"]).ok();
    repo.penta(&["task", "work"]);

    let steps = [
        unfold("#rules"),
        texts("#waiting .row > .badge, #tasks .badge"),
        texts("#waiting .command:first-child"),
        texts("#rules .command, #tasks .command"),
    ];
    let before = browse(&repo, &[], &steps);
    assert_eq!(before[0], json!(["held gate", "harmful rule", "promotion", "waiting"]));
    assert_eq!(before[2], json!(["penta gepa revert bad"]));
    for command in &before[1].as_array().unwrap()[..2] {
        paste(&repo, command);
    }
    let after = browse(&repo, &[], &steps);
    assert_eq!(after[0], json!(["review branch", "promotion", "decided"]));
    assert_eq!(after[2], json!(["penta task work"]));
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_held_gate_says_what_was_found_and_where_before_its_commands() {
    let repo = Sandbox::new();
    repo.write("db/tidy.sql", "-- Drop what is old.\nSELECT 1;\nDROP TABLE orders; -- at last\n");
    repo.penta(&["gate", "run", "--task", "Tidy the schema", "db/tidy.sql"]).exits(3);
    let steps = [texts("#waiting :is(.finding p, .finding pre, .command)")];
    let shown = browse(&repo, &[], &steps).remove(0);
    assert_eq!(shown[0], "DROP TABLE orders in db/tidy.sql:3");
    assert!(shown[1].as_str().unwrap().starts_with("penta gate approve"), "{shown}");
    assert_eq!(browse(&repo, &["--private"], &steps)[0][1], "DROP TABLE orders; -- at last");
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_command_on_a_tenants_page_works_as_it_is_copied() {
    let repo = with_script_kernel("");
    let tenant = ["--user", "north shop"];
    let runs = runs::each("builder", 0..2, "failure", &["make => error: the shop is closed"]);
    repo.penta_with_input(&[&["library", "import", "-"], &tenant[..]].concat(), runs).ok();
    repo.penta(&[&["task", "add", "Open\n$ exit 1", "--retries", "0"], &tenant[..]].concat()).ok();
    repo.penta(&[&["task", "work"], &tenant[..]].concat()).exits(1);
    let steps = [unfold("#errors"), follow_links("#errors"), texts(".command")];
    let commands = browse(&repo, &tenant, &steps).remove(1);
    assert_eq!(commands.as_array().unwrap().len(), 4, "{commands}");
    for command in commands.as_array().unwrap() {
        assert!(command.as_str().unwrap().ends_with(" --user 'north shop'"), "{command}");
        paste(&repo, command);
    }
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_caution_stands_beside_its_rule_and_its_evidence_links_to_the_error() {
    let repo = Sandbox::new();
    let error = "error: migration conflict";
    let calls = [&format!("make => {error}"), "dropdb app", "make"];
    repo.import(runs::each("builder", 0..10, "success", &calls));
    repo.penta(&["gepa", "run"]).ok().says("Caution");
    let caution = "Caution: this may work by overriding a safeguard, or by destroying something.";
    let beside = || texts(":is(#waiting .row, #rules summary) .caution");
    let answers = browse(&repo, &[], &[beside(), unfold("#rules"), follow_links("#rules")]);
    assert_eq!(answers[0], json!([caution, caution]));
    let landed = answers[1].as_array().unwrap();
    assert!(!landed.is_empty() && landed.iter().all(|it| it == error), "{landed:?}");

    repo.penta(&["gepa", "apply", column(&repo.json(&["gepa", "pending"]), "id")[0]]).ok();
    assert_eq!(browse(&repo, &[], &[beside()])[0], json!([caution, caution]));
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_run_with_no_date_is_listed_by_when_it_was_archived() {
    let repo = Sandbox::new();
    let dated = (0..1000).map(|n| run_on(1, "builder", &format!("task {n}"), "success", &[]));
    let future = run_on(1, "builder", "future", "success", &[]).replace("2026", "2999");
    repo.import(runs::run("builder", "undated", "success", &[]));
    repo.import(dated.collect::<String>() + &future);
    let steps = [texts("#runs li:nth-child(-n+2) .title"), texts("#runs li:nth-child(2) .facts")];
    let answers = browse(&repo, &[], &steps);
    assert_eq!(answers[0], json!(["future", "undated"]));
    assert!(answers[1][0].as_str().unwrap().contains("no date, archived 20"), "{}", answers[1]);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn on_a_private_page_a_request_links_to_the_words() {
    let repo = super::with_a_repeated_request("");
    repo.write("AGENTS.md", super::REQUEST);
    let facts = texts("#topics summary .facts");
    let steps = [unfold("#topics"), show_more(), follow_links("#topics"), facts];
    let answers = browse(&repo, &["--private"], &steps);
    assert_eq!(answers[0], json!(vec![super::REQUEST; 6]));
    assert!(answers[1].to_string().contains("said in AGENTS.md:1"), "{answers:?}");
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn the_stages_count_only_sub_agents_as_status_does() {
    let repo = Sandbox::new();
    repo.import(["main", "builder"].map(|it| runs::each(it, 0..1, "success", &["make"])).concat());
    assert_eq!(repo.json(&["status"])["agents"]["stages"]["transient"], 1);
    let headings = browse(&repo, &[], &[texts(".stage h3")]).remove(0);
    let expected = ["Evolved 0", "Permanent 0", "Candidate 0", "Transient 1", "Never Promoted 1"];
    assert_eq!(headings, json!(expected));
}
