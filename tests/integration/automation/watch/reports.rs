//! Tests `penta watch run`, its daily reports, and the cron and systemd schedules that can start
//! it.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{
    PROMOTION, break_links, earn_promotion, fix_link, review_branches, tasks, text, tick, wiki_only,
};
use crate::support::sandbox::{self, PENTA, Sandbox, pick};

/// Returns the date that lies `days` days from today. Tests cannot use fixed dates, because commits
/// and runs carry the real time.
fn day(days: i64) -> String {
    super::in_days(days)[..10].to_owned()
}

fn turn(repo: &Sandbox, day: &str, time: &str, more: &[&str]) -> Value {
    repo.json(&[&["watch", "run", "--once", "--now", &format!("{day}T{time}Z")], more].concat())
}

#[test]
fn a_week_over_three_repositories_gives_seven_reports_and_no_action_twice() {
    let repos = [wiki_only(""), Sandbox::new(), wiki_only("")];
    repos[2].commit("Keep only a wiki");
    let [wiki, agents, quiet] = &repos;
    let mut acted_on = Vec::new();
    let folders = repos.each_ref().map(|repo| repo.dir.to_str().unwrap());
    let days: Vec<_> = (1..=7).map(day).collect();
    for (number, day) in days.iter().enumerate() {
        match number {
            0 => break_links(wiki, &["a", "b"]),
            1 => earn_promotion(agents),
            2 => fix_link(wiki, "a"),
            3 => _ = agents.penta(&["review", "drop", PROMOTION]).ok(),
            5 => break_links(agents, &["c"]),
            _ => {}
        }
        for time in ["09:00", "21:00", "21:15"] {
            let turn = turn(wiki, day, time, &folders);
            assert_eq!(turn["report"].is_null(), time != "21:00");
            for tick in turn["ticks"].as_array().unwrap() {
                let acted = tick["changes"]["acted"].as_array().unwrap();
                acted_on.extend(acted.iter().map(|it| text(it, "finding").to_owned()));
            }
        }
    }
    assert_eq!((acted_on.len(), BTreeSet::from_iter(&acted_on).len()), (4, 4));
    assert_eq!([wiki, agents, quiet].map(|repo| tasks(repo).len()), [2, 1, 0]);
    assert_eq!(review_branches(agents), "");

    assert_eq!(wiki.json(&["watch", "report", "--list"]).as_array().unwrap().len(), 7);
    let reports = days.iter().map(|day| wiki.read(&format!(".git/penta/watch/reports/{day}.md")));
    let reports: Vec<_> = reports.collect();
    assert!(
        reports.iter().all(|report| folders.iter().all(|it| report.contains(&it[it.len() - 12..])))
    );
    for (number, says) in [
        (0, ": 2 new, 2 acted on; 2 open"),
        (0, "2 of 3 findings led to action (66.6%)"),
        (2, "was no longer needed"),
        (3, "was turned down"),
        (4, "idling: true"),
        (4, "9 of 9 ticks acted on nothing"),
        (4, "no worker has taken 1 queued task"),
    ] {
        assert!(reports[number].contains(says), "no {says:?} in\n{}", reports[number]);
    }
    assert!(repos.iter().all(|repo| repo.status().is_empty()));
}

#[test]
fn the_settings_give_the_times_and_a_report_covers_the_days_that_were_missed() {
    let repo = Sandbox::new();
    repo.configure("watch: {tick_minutes: 60, report_at: 7:30, reports: notes/daily}");
    let at = |day: &str, time: &str| {
        let args = ["watch", "run", "--once", "--json", "--now", &format!("{day}T{time}+08:00")];
        sandbox::run(repo.command(PENTA, &args).env("TZ", "CST-8"), "").ok().json()
    };
    let first = day(1);
    assert_eq!(at(&first, "06:00")["ticks"].as_array().unwrap().len(), 1);
    assert_eq!(pick(&at(&first, "06:45"), &["ticks", "report"]), json!([[], null]));
    assert_eq!(at(&first, "07:30")["report"]["date"], first);
    assert_eq!(at(&first, "07:00")["report"], json!(null));
    assert_eq!(at(&first, "07:31")["report"], json!(null));

    let awake = at(&day(5), "06:00");
    assert_eq!(pick(&awake["report"], &["date", "missed_days"]), json!([day(4), 2]));
    assert!(repo.read(&format!("notes/daily/{}.md", day(4))).contains("covers 2 earlier days"));
}

#[test]
fn a_report_that_cannot_be_written_stays_due_and_names_an_unreadable_repository() {
    let repo = Sandbox::new();
    let day = day(1);
    repo.configure("watch: {reports: ../outside}");
    turn(&repo, &day, "20:00", &[]);
    let args = ["watch", "run", "--once", "--now", &format!("{day}T21:00Z")];
    repo.penta(&args).exits(2);
    assert!(!repo.path("../outside").exists());
    repo.penta(&[&args[..], &["--reports", "../out", "../missing", "."]].concat())
        .exits(2)
        .says("Wrote");
    assert!(repo.read(&format!("../out/{day}.md")).contains("missing` could not be read"));
}

#[test]
fn the_report_so_far_writes_nothing_and_warns_of_idling() {
    let repo = wiki_only("watch: {max_actions: 0}");
    repo.penta(&["watch", "report"]).ok().says("no tick has run");
    break_links(&repo, &["a"]);
    tick(&repo, &[]);
    let output = repo.penta(&["watch", "report"]).ok().says("0 of 1 finding led to action (0%)");
    output.says("1 tick acted on nothing, with 1 finding open");
    assert_eq!(repo.json(&["watch", "report", "--list"]), json!([]));
}

#[test]
fn a_second_watcher_is_refused_until_the_first_is_gone() {
    let repo = Sandbox::new();
    let mut first = repo.command(PENTA, &["watch", "run", "--json"]).spawn().unwrap();
    let line = BufReader::new(first.stdout.as_mut().unwrap()).lines().next();
    let second = repo.penta(&["watch", "run"]);
    let single_tick = repo.penta(&["watch", "tick"]);
    first.kill().unwrap();
    first.wait().unwrap();

    let turn: Value = serde_json::from_str(&line.unwrap().unwrap()).unwrap();
    assert_eq!(turn["ticks"][0]["error"], json!(null));
    second.exits(1).says("another `penta watch run`");
    single_tick.ok();
    repo.penta(&["watch", "run", "--once"]).ok();
}

fn in_an_awkward_folder() -> Sandbox {
    let repo = Sandbox::new().clone_as("it's 100% \"$HOME\"", &[]);
    repo.configure("watch: {report_at: '21:10'}");
    repo
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no cron")]
fn the_cron_line_ticks_and_reports() {
    let repo = in_an_awkward_folder();
    let line = text(&repo.json(&["watch", "schedule", "cron"])["files"][0], "text").to_owned();
    let command = line.strip_prefix("0,10,15,30,45 * * * * ").unwrap();
    assert_eq!(command.matches('%').count(), command.matches(r"\%").count());
    for time in ["21:00", "21:10"] {
        let script = format!("cd; {} --now {}T{time}Z", command.trim().replace(r"\%", "%"), day(1));
        sandbox::run(&mut repo.command("sh", &["-c", &script]), "").ok();
    }
    assert_eq!(repo.json(&["watch", "report", "--list"]).as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_units() {
    let repo = in_an_awkward_folder();
    let mut args = vec!["verify".to_owned()];
    for file in repo.json(&["watch", "schedule", "systemd"])["files"].as_array().unwrap() {
        args.push(format!("../units/{}", text(file, "name")));
        repo.write(args.last().unwrap(), text(file, "text"));
    }
    let output = sandbox::run(repo.command("systemd-analyze", &[]).args(&args), "").ok();
    assert!(args.len() == 3 && !output.stderr.contains("penta-watch"), "{output:?}");
}
