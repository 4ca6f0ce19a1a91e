//! Tests what `penta report` puts on its page, and where it writes the page. [`browser`] and
//! [`evidence`] test the page in a browser.

mod browser;
#[cfg(unix)]
mod evidence;

use serde_json::{Value, json};

use crate::learning::topics::conversation;
use crate::support::runs::{self, lines};
use crate::support::sandbox::{PENTA, Sandbox, column, pick, row, run};

/// Text with HTML, a template marker and control characters, which the page must show as text.
const HOSTILE: &str =
    "</script><img src=x onerror=alert(1)><!-- {{script}} \u{202e}gnp\u{1b}[31m\u{7} 修复数据库";
/// What the page shows for [`HOSTILE`]: the same text without its control characters.
const AS_SHOWN: &str = "</script><img src=x onerror=alert(1)><!-- {{script}} gnp 修复数据库";

/// What a person keeps asking for.
const REQUEST: &str = "Always add a line to the changelog whenever you change the checkout page.";

/// Returns a run that started on this day of January 2026.
fn run_on(day: usize, agent: &str, task: &str, outcome: &str, calls: &[&str]) -> String {
    let started = format!(r#"{{"started":"2026-01-{day:02}T12:00:00Z","#);
    runs::run(agent, task, outcome, calls).replacen('{', &started, 1)
}

/// Makes a repository with data for every section of the page, and hostile text in most sections.
fn with_every_section() -> Sandbox {
    let repo = Sandbox::new();
    repo.import(runs::with_three_lessons());
    let call = format!("cat => error: {HOSTILE}");
    let long = "x".repeat(300);
    repo.import(run_on(5, "tester", HOSTILE, "failure", &[&call, &long]));
    repo.import(run_on(9, "tester", &long, "success", &[&call]));
    repo.penta(&["watch", "tick"]).ok();
    for branch in column(&repo.json(&["review", "list"]), "branch") {
        repo.git(&["branch", "-D", branch]);
    }
    repo.penta(&["gepa", "run"]).ok();
    let pending = repo.json(&["gepa", "pending"]);
    let ids = column(&pending, "id");
    repo.penta(&["gepa", "apply", ids[0]]).ok();
    repo.penta(&["review", "accept", ids[0]]).ok();
    repo.penta(&["gepa", "apply", ids[1]]).ok();
    repo.penta(&["task", "add", HOSTILE]).ok();

    repo.write(
        ".penta/gate/roles/suite.md",
        "---\ncommand: git grep -q --untracked WHERE -- '*.sql'\n---\n",
    );
    repo.git(&["add", ".penta"]);
    repo.git(&["commit", "-q", "--no-verify", "-m", "Review with a command"]);
    let gate = |task| repo.penta(&["gate", "run", "--trust", "--task", task, "query.sql"]);
    repo.write("query.sql", "SELECT * FROM orders;\n");
    gate("Write a query for one order").exits(1);
    repo.write("query.sql", "DROP TABLE orders; -- WHERE\n");
    gate("Drop the orders table in production").exits(3);
    repo
}

/// Makes a repository with these settings, and six conversations in which a person makes [`REQUEST`].
fn with_a_repeated_request(settings: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(settings);
    repo.commit("Change the settings");
    let tasks = ["waitlist", "invoices", "scheduler", "footer", "tariffs", "postcodes"];
    let asked = |(number, task)| {
        conversation(
            number,
            &[&format!("> Rework the {task}"), "ls", &format!("> {REQUEST}"), "ls"],
        )
    };
    repo.import(tasks.into_iter().enumerate().map(asked).collect::<String>());
    repo
}

/// Runs `penta report`. Returns the command's JSON output, and the data embedded in the page.
fn report(repo: &Sandbox, args: &[&str]) -> (Value, Value) {
    let written = repo.json(&[&["report"], args].concat());
    let page = repo.read(written["path"].as_str().unwrap());
    let (_, from_data) = page.split_once(r#"type="application/json">"#).unwrap();
    let (data, _) = from_data.split_once('<').unwrap();
    (written, serde_json::from_str(data).unwrap())
}

fn items<'d>(data: &'d Value, section: &str) -> &'d Value {
    &data[section]["data"]["items"]
}

#[test]
fn every_feature_has_its_section_and_what_waits_is_listed_once() {
    let repo = with_every_section();
    let before = repo.status();
    let (written, data) = report(&repo, &[]);
    assert_eq!(repo.status(), before);
    let counts = ["runs", "timelines", "agents", "suggestions", "gates", "notices"];
    assert_eq!(pick(&written, &counts), json!([14, 14, 2, 3, 2, []]));

    let waiting = &data["waiting"]["items"];
    assert_eq!(column(waiting, "kind")[..4], ["gate", "review", "suggestion", "promotion"]);
    assert!(waiting[1]["change"]["diff"].as_str().unwrap().contains("\n+- When"));
    assert_eq!(waiting[3]["commands"], json!(["penta cluster promote builder"]));

    let suggestions = items(&data, "suggestions");
    assert!(row(suggestions, "status", "pending")["diff"].as_str().unwrap().contains("+- When"));
    assert_eq!(row(suggestions, "status", "applied")["impact"]["verdict"], "too_early");
    let error = &items(&data, "errors")[0];
    assert_eq!(pick(error, &["runs", "times", "agents"]), json!([5, 5, ["builder"]]));
    let round = &row(items(&data, "gates"), "verdict", "fail")["rounds"][0];
    assert_eq!(pick(round, &["roles", "passed", "score"]), json!([["suite"], false, 50]));
    assert_eq!(row(items(&data, "runs"), "outcome", "failure")["task"], AS_SHOWN);
    row(items(&data, "tasks"), "title", AS_SHOWN);
    assert_eq!(written["findings"], repo.json(&["watch", "findings"]).as_array().unwrap().len());

    // Each command that the page offers has to work.
    for item in waiting.as_array().unwrap() {
        let command: Vec<_> = item["commands"][0].as_str().unwrap().split(' ').collect();
        repo.penta(&command[1..]).ok();
    }
}

#[test]
fn totals_cover_every_run_and_the_list_only_the_newest() {
    let repo = Sandbox::new();
    let old = (0..1001).map(|n| run_on(1 + n % 2, "builder", &format!("task {n}"), "success", &[]));
    repo.import(old.collect::<String>() + &run_on(3, "tester", "long", "failure", &["make"; 60]));
    let (written, data) = report(&repo, &[]);
    assert_eq!(pick(&written, &["runs", "listed_runs", "timelines"]), json!([1002, 1000, 300]));
    let days = data["charts"]["data"]["all"]["spans"][0]["periods"].as_array().unwrap().iter();
    let days: Value = days.map(|it| pick(it, &["first", "successes", "failures"])).collect();
    assert_eq!(days, json!([[20454, 501, 0], [20455, 500, 0], [20456, 0, 1]]));
    let timeline = &items(&data, "runs")[0]["timeline"];
    assert_eq!(timeline[40], json!({"kind": "cut", "text": "41 steps left out"}));
    assert_eq!(timeline[80]["kind"], "answers");
}

#[test]
fn a_tenants_page_has_no_other_tenants_runs_or_tasks() {
    let repo = Sandbox::new();
    for tenant in ["north", "south"] {
        let call = format!("make => error: the {tenant} warehouse is closed");
        let runs = runs::each("builder", 0..2, "failure", &[&call]);
        repo.penta_with_input(&["library", "import", "-", "--user", tenant], runs).ok();
        repo.penta(&["task", "add", &format!("Open the {tenant} shop"), "--user", tenant]).ok();
    }
    let (written, data) = report(&repo, &["--user", "north"]);
    assert_eq!(pick(&written, &["runs", "errors", "tasks"]), json!([2, 1, 1]));
    assert!(!data.to_string().contains("south"));
    let (everyones, _) = report(&repo, &[]);
    assert_eq!(everyones["runs"], 4);
    assert_ne!(everyones["path"], written["path"]);
}

#[test]
fn the_page_and_every_command_count_the_same_runs_for_a_tenant_or_a_period() {
    let repo = Sandbox::new();
    let priced = r#""usage":{"claude-opus-4-5":{"input":200000}},"started""#;
    let errors = ["apples", "beans", "cups", "dates", "eggs", "figs"];
    let errors = errors.map(|it| format!("make => error: there are no {it}"));
    let errors = errors.each_ref().map(String::as_str);
    for (tenant, day, outcome) in [
        ("north", 1, "success"),
        ("north", 20, "failure"),
        ("north", 31, "success"),
        ("south", 31, "success"),
    ] {
        let run = run_on(day, "builder", &format!("task {day}"), outcome, &errors);
        let run = run.replacen(r#""started""#, priced, 1);
        repo.penta_with_input(&["library", "import", "-", "--user", tenant], run).ok();
    }
    let (north, recent) = (["--user", "north"], ["--since", "2026-01-20"]);
    // Totals cover the whole project, and only the lists are a tenant's own.
    for (options, runs, own_runs, rate) in [
        (vec![], 4, 4, "75% of 4"),
        (north.to_vec(), 4, 3, "75% of 4"),
        ([north, recent].concat(), 3, 2, "66.6% of 3"),
    ] {
        let json = |command: &[&str]| repo.json(&[command, &options].concat());
        let (_, data) = report(&repo, &options);
        let stats = json(&["library", "stats", "--all-errors"]);
        let (listed, charted) = (&json(&["cluster", "list"])[0], &data["charts"]["data"]["all"]);
        let (card, spent) = (&items(&data, "agents")[0], &data["cost"]["data"]);
        let status = &json(&["status"])["runs"];
        for counted in
            [&stats, listed, status, card, &charted["total"], &spent["agents"]["items"][0]]
        {
            assert_eq!(counted["runs"], runs, "{options:?}: {counted}");
        }
        assert_eq!(json(&["library", "list"]).as_array().unwrap().len(), own_runs);
        assert_eq!(data["runs"]["data"]["total"], own_runs);
        let cost = format!("${runs}.00");
        assert_eq!([&spent["total"], &charted["total"]["cost"]], [&cost; 2]);
        assert_eq!([&card["success"], &charted["total"]["rate"]["words"]], [rate; 2]);
        repo.penta(&[&["cluster", "list"], &options[..]].concat()).ok().says(&cost).says(rate);
        assert_eq!(card["rated_runs"], 4);
        let on_page = column(items(&data, "errors"), "error");
        assert_eq!((on_page.len(), on_page), (6, column(&stats["repeated_errors"], "error")));
    }

    let (_, data) = report(&repo, &[]);
    let spans = &data["charts"]["data"]["agents"]["builder"]["spans"];
    assert_eq!(column(spans, "name"), ["30 days", "All"]);
    assert_eq!(column(&spans[0]["periods"], "cost"), ["$1.00", "$2.00"]);
    // The Wilson interval of two successes in two runs starts at 34%.
    let low = spans[0]["periods"][1]["rate"]["interval"]["low"].as_f64().unwrap();
    assert_eq!((100.0 * low).round(), 34.0);
}

#[test]
fn a_topic_and_the_impact_of_its_mined_rule_count_the_same_wasted_calls() {
    let repo = Sandbox::new();
    repo.import(include_str!("../../../../docs/examples/runs.jsonl"));
    repo.penta(&["gepa", "run"]).ok();
    let pending = repo.json(&["gepa", "pending"]);
    repo.propose_and_accept(&["gepa", "apply", column(&pending, "id")[0]]);
    let (_, data) = report(&repo, &[]);
    let topic = row(items(&data, "topics"), "verdict", "too_early");
    assert_eq!(pick(topic, &["wasted_calls", "cost"]), json!([28, "unknown"]));
    assert_eq!(repo.json(&["gepa", "impact"])[0]["cost"]["before"]["calls"], 28);
    assert_eq!(items(&data, "suggestions")[0]["figures"]["cost"][0][1], "28");
}

#[test]
fn private_words_and_forgotten_runs_stay_off_the_page() {
    let repo = Sandbox::new();
    let header = json!({"type": "run", "agent": "main", "task": "my own words", "penta": {"conversation": true}});
    repo.import(lines([header, json!({"type": "final_answer", "text": "Done."})]));
    let (written, data) = report(&repo, &[]);
    assert!(!data.to_string().contains("my own words"));
    repo.penta(&["library", "forget", column(items(&data, "runs"), "id")[0]]).ok();
    assert!(!repo.path(written["path"].as_str().unwrap()).exists());
}

#[test]
fn only_a_private_page_quotes_people_and_it_is_never_written_for_others() {
    for settings in ["", "library: {share_prompts: true}"] {
        let repo = with_a_repeated_request(settings);
        let (private, quoted) = report(&repo, &["--private"]);
        let (shared, unquoted) = report(&repo, &[]);
        for words in ["changelog", "waitlist"] {
            assert!(quoted.to_string().contains(words), "{words}");
            assert!(!unquoted.to_string().contains(words), "{words}");
        }
        assert_eq!(
            pick(&items(&unquoted, "topics")[0], &["kind", "sessions"]),
            json!(["instruction", 6])
        );
        assert_ne!(private["path"], shared["path"]);

        repo.penta(&["report", "--private", "--output", "../desk.html"]).exits(2);
        let mut in_ci = repo.command(PENTA, &["report", "--private"]);
        run(in_ci.env("CI", "true"), "").exits(2).says("leave out --private");
    }
}

#[test]
fn a_feature_that_fails_is_a_notice_and_the_rest_still_shows() {
    let repo = Sandbox::new();
    repo.import(runs::successes("builder", 0..3));
    repo.penta(&["cluster", "promote", "builder"]).ok();
    repo.configure("modules: [library, cluster]\nreview: {base: no-such-branch}");
    repo.penta(&["report"]).ok().says("the review branches are left out");
    let (written, data) = report(&repo, &[]);
    assert_eq!(pick(&written, &["runs", "agents", "gates"]), json!([3, 1, null]));
    assert_eq!(data["gates"]["state"], "off");
    assert!(column(&data["notices"], "message")[0].contains("no-such-branch"));
}

#[test]
fn a_chosen_file_is_guarded_against_commits_and_against_loss() {
    let repo = Sandbox::new();
    let write_to = |path| repo.penta(&["report", "--output", path]);
    write_to("out/desk.html").ok().says("git does not ignore it");
    repo.write(".gitignore", "out/\n");
    for quiet in ["out/desk.html", "../desk.html", ".git/desk.html"] {
        assert_eq!(write_to(quiet).ok().stderr, "");
    }
    write_to(".gitignore").exits(2).says("not an earlier report");
    assert_eq!(repo.read(".gitignore"), "out/\n");
    write_to("-").exits(2).says("name a file");
    write_to("out").exits(2).says("not a plain file");
}
