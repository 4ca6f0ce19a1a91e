//! Tests task templates and their schedules.

use serde_json::json;

use super::{show, with_script_kernel, work};
use crate::support::sandbox::{Sandbox, column, pick, row};

#[test]
fn a_template_gives_a_task_its_text_its_settings_and_its_dependencies() {
    let repo = with_script_kernel("");
    repo.write(".penta/tasks/survey.md", "Survey {{text}}\n$ echo it has two callers");
    repo.write(
        ".penta/tasks/rename.md",
        "\u{feff}---\r\npriority: 3\r\nretries: 0\r\nafter: survey\r\n---\r\nRename {{text}}\r\n$ echo renamed\r\n",
    );
    let added = repo.json(&["task", "add", "--template", "rename", "parse()", "--retries", "1"]);
    let task = show(&repo, added["id"].as_str().unwrap());
    assert_eq!(
        pick(&task, &["text", "priority", "retries", "after"]),
        json!(["Rename parse()\n$ echo renamed", 3, 1, added["with"]])
    );
    work(&repo, &[]).ok().says("Did 2 of 2 tasks");
    assert!(repo.read("../home/prompts").contains("reported:\n\nit has two callers"));
}

#[test]
fn broken_templates_are_named_and_the_others_go_on() {
    let repo = with_script_kernel("");
    for (name, heading) in [
        ("a", "after: [b]"),
        ("b", "after: [a]"),
        ("orphan", "after: [gone]"),
        ("typo", "description: x\npriorty: 1"),
        ("cron", "schedule: every day"),
        ("zone", "schedule: '@daily'\ntime_zone: Mars/Olympus"),
        ("sound", "schedule: '@daily'"),
    ] {
        repo.write(&format!(".penta/tasks/{name}.md"), format!("---\n{heading}\n---\n$ echo fine"));
    }
    let listed = repo.penta(&["task", "templates", "--json"]).ok();
    let listed = listed.says(".penta/tasks/b.md: a dependency cycle: a after b after a");
    let listed = listed.says("orphan.md: there is no task template `gone`");
    let listed = listed.says("typo.md:3: a task template has no `priorty`");
    let listed = listed.says("cron.md:2: this is no cron schedule").says("zone.md:3:").json();
    assert_eq!(row(&listed, "name", "sound")["schedule"]["time_zone"], "UTC");
    repo.penta(&["task", "add", "--template", "a"]).exits(2).says("a dependency cycle");
    work(&repo, &[]).ok().says("a dependency cycle").says("Did 1 of 1 task");
}

#[test]
fn a_schedule_is_done_once_for_each_time_by_all_clones_together() {
    let repo = with_script_kernel("");
    repo.write(".penta/tasks/audit.md", "---\nschedule: '0 0 1 1 *'\n---\nAudit\n$ echo fine");
    repo.commit("Add a schedule");
    let [ann, bob] = repo.team(["ann", "bob"]);
    ann.penta(&["task", "add", "Share the journal", "--at", "1y"]).ok();
    ann.penta(&["sync", "--yes"]).ok();
    work(&ann, &["--trust"]).ok().says("Did 1 of 1 task");
    work(&bob, &["--trust"]).ok().says("No task is ready");
    assert_eq!(column(&bob.json(&["task", "list", "--state", "done"]), "title"), ["Audit"]);
}

#[test]
fn a_file_takes_the_place_of_a_built_in_template() {
    let repo = Sandbox::new();
    repo.write(".penta/tasks/fix-wiki.md", "Our way.");
    let id = repo.json(&["task", "add", "--template", "fix-wiki", "A link"])["id"].clone();
    assert_eq!(show(&repo, id.as_str().unwrap())["text"], "Our way.\n\nA link");
}

#[test]
fn check_refuses_a_broken_template() {
    let repo = Sandbox::new();
    repo.write(".penta/tasks/typo.md", "---\nshedule: '@daily'\n---\nAudit.");
    repo.write(".penta/tasks/never.md", "---\nschedule: '0 6 31 2 *'\n---\nAudit.");
    repo.penta(&["check"]).exits(1).says("has no `shedule`").says("never comes");
}

#[test]
fn a_fix_has_to_remove_the_reported_problem_and_add_no_other() {
    let repo = with_script_kernel("tasks: {retries: 0}");
    repo.write("wiki/a.md", "# A\n\n[[gone]]\n");
    repo.write("wiki/b.md", "# B\n\n[[lost]]\n");
    repo.commit("Break two links");
    let lint = repo.penta(&["wiki", "lint", "--json"]).json();
    let problem = row(&lint, "rule", "broken-link")["message"].as_str().unwrap().to_owned();
    for (script, code) in [
        ("echo More >> wiki/a.md", 1),
        ("echo '[[other]]' > wiki/a.md", 1),
        ("echo '[[b]]' > wiki/a.md", 0),
    ] {
        repo.penta(&[
            "task",
            "add",
            "--template",
            "fix-wiki",
            &format!("wiki/a.md: {problem}\n$ {script}"),
        ])
        .ok();
        work(&repo, &[]).exits(code).says(if code == 0 { "is done" } else { "it left an error" });
    }
}
