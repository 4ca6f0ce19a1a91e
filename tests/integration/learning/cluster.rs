//! Tests how agents earn stages, and how `penta cluster` promotes them.

use serde_json::json;

use crate::support::runs::{self, successes};
use crate::support::sandbox::{Sandbox, column, pick, row};

/// Returns an agent's successful and failed runs, each on a different task.
fn history(agent: &str, success_count: usize, failure_count: usize) -> String {
    successes(agent, 0..success_count)
        + &runs::each(agent, success_count..success_count + failure_count, "failure", &[])
}

/// Commits one applied suggestion of the agent for each number.
fn adopt_suggestions(repo: &Sandbox, agent: &str, numbers: std::ops::Range<usize>) {
    for n in numbers {
        let keys = format!(
            "id: s{n}\nkind: recovery\nrule: Do it.\ntarget: skills/a.md\nagents: [{agent}]"
        );
        repo.write(&format!(".gepa/applied/s{n}.md"), format!("---\n{keys}\n---\n"));
    }
    repo.write("skills/a.md", "---\nname: a\ndescription: Helps.\n---\nDo it.\n");
    repo.commit("Adopt suggestions");
}

#[test]
fn a_stage_is_earned_exactly_at_its_thresholds() {
    let repo = Sandbox::new();
    let cases = [
        ("two", 2, 0, "transient"),
        ("three", 3, 50, "candidate"),
        ("nine", 9, 0, "candidate"),
        ("ten", 10, 0, "permanent"),
        ("eighty", 12, 3, "permanent"),
        ("just-under", 15, 4, "candidate"),
        ("main", 30, 0, "transient"),
    ];
    repo.import(
        cases
            .map(|(agent, success_count, failure_count, _)| {
                history(agent, success_count, failure_count)
            })
            .concat(),
    );
    repo.import(runs::each("ten", 100..150, "unknown", &[]));
    let agents = repo.json(&["cluster", "list"]);
    for (agent, success_count, failure_count, earned) in cases {
        let keys = ["stage", "earned", "successes", "failures"];
        assert_eq!(
            pick(row(&agents, "id", agent), &keys),
            json!(["transient", earned, success_count, failure_count]),
            "{agent}"
        );
    }
    repo.penta(&["cluster", "list"]).ok().matches_snapshot("cluster_list");
    repo.penta(&["cluster", "promote", "two"]).exits(1).says("2/3 successes");
    repo.penta(&["cluster", "promote", "main"]).exits(1).says("never promoted");
    repo.penta(&["cluster", "promote", "eigthy"]).exits(2).says("did you mean `eighty`?");
    assert_eq!(
        column(&repo.json(&["cluster", "promote", "--due"]), "agent"),
        ["eighty", "just-under", "nine", "ten", "three"]
    );
}

#[test]
fn an_agent_rises_through_every_stage() {
    let repo = Sandbox::new();
    let promote_to = |stage: &str| {
        assert_eq!(repo.json(&["cluster", "promote", "a"])["branch"], "penta/stage/a");
        repo.penta(&["review", "accept", "penta/stage/a"]).ok();
        assert_eq!(repo.json(&["cluster", "show", "a"])["stage"], stage);
        assert_eq!(repo.json(&["check"]), json!([]));
        repo.read(".memory/agents/a.md")
    };
    repo.import(successes("a", 0..3));
    assert!(promote_to("candidate").ends_with("---\n"));
    repo.import(successes("a", 3..19));
    assert!(promote_to("permanent").contains("# Specialist memory of `a`"));

    adopt_suggestions(&repo, "a", 0..4);
    repo.import(runs::each("a", 19..30, "success", &["make => it never got fixed"]));
    repo.penta(&["cluster", "promote", "a"])
        .exits(1)
        .says("19/20 high-quality runs, 4/5 adopted suggestions");
    adopt_suggestions(&repo, "a", 4..5);
    repo.import(successes("a", 30..31));
    assert_eq!(promote_to("evolved").matches("# Specialist memory").count(), 1);
    assert_eq!(repo.json(&["cluster", "promote", "--due"]), json!([]));
}

#[test]
fn promoting_touches_nothing_but_the_branch_and_its_message_gives_the_evidence() {
    let repo = Sandbox::new();
    repo.import(history("a", 12, 3));
    repo.git(&["switch", "-qc", "feature"]);
    repo.commit("Unrelated");
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    assert_eq!(repo.json(&["cluster", "promote", "a"])["status"], "created");
    assert_eq!(repo.json(&["cluster", "promote", "a"])["status"], "unchanged");
    assert_eq!(std::fs::read(repo.path(".git/index")).unwrap(), index);
    assert_eq!(repo.status(), "");
    assert_eq!(repo.git(&["branch", "--show-current"]), "feature");
    repo.penta(&["review", "list"]).ok().matches_snapshot("review_list");
    assert_eq!(repo.git(&["rev-parse", "penta/stage/a^"]), repo.git(&["rev-parse", "main"]));
    let message = repo.git(&["log", "-1", "--format=%an%n%B", "penta/stage/a"]);
    for part in [
        "Test User\nPromote a to permanent",
        "12 successes (needs 10)",
        "80%",
        &repo.git(&["rev-parse", "refs/penta/journal"]),
    ] {
        assert!(message.contains(part), "{part} in {message}");
    }
}

#[test]
fn thresholds_can_be_set_per_agent_and_can_refuse_unverified_outcomes() {
    let repo = Sandbox::new();
    repo.import(
        successes("a", 0..2)
            + &successes("b", 0..2)
            + &successes("c", 0..5).replace(r#","outcome":"success""#, ""),
    );
    repo.penta(&["cluster", "show", "c"])
        .ok()
        .says("100% of 5 (5 unverified)")
        .says("candidate is due");
    repo.configure("stages: {candidate: {successes: 2}, count_unverified: false}\nagents: {b: {stages: {permanent: {successes: 2}}}}");
    let agents = repo.json(&["cluster", "list"]);
    assert_eq!(
        ["a", "b", "c"].map(|id| &row(&agents, "id", id)["earned"]),
        ["candidate", "permanent", "transient"]
    );
}

#[test]
fn any_agent_name_gives_a_safe_file_name_and_branch_name() {
    let repo = Sandbox::new();
    repo.import(
        ["plugin:helper", "../../up", "审查员", "a b.lock"]
            .map(|agent| successes(agent, 0..3))
            .concat(),
    );
    for branch in column(&repo.json(&["cluster", "promote", "--due"]), "branch") {
        repo.penta(&["review", "accept", branch]).ok();
    }
    assert_eq!(repo.git(&["ls-files", ".memory/agents"]).lines().count(), 4);
    assert!(repo.path(".memory/agents/plugin%3Ahelper.md").exists());
    assert_eq!(column(&repo.json(&["cluster", "list"]), "stage"), ["candidate"; 4]);
    assert_eq!(repo.json(&["check"]), json!([]));
}

#[test]
fn promoting_changes_only_pentas_keys_and_keeps_comments_and_line_endings() {
    let repo = Sandbox::new();
    let before =
        "\u{feff}---\r\n# Ours\r\nstage: candidate # for now\r\nteam: data\r\n---\r\nNotes.\r\n";
    repo.write(".memory/agents/a.md", before);
    repo.commit("Add by hand");
    repo.import(successes("a", 0..10));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.penta(&["review", "accept", "a"]).ok();
    let after = repo.read(".memory/agents/a.md");
    let is_evidence = |line: &&str| line.starts_with("evidence:") || line.starts_with("  ");
    assert_eq!(
        after.split_inclusive('\n').filter(|line| !is_evidence(line)).collect::<String>(),
        before.replace("candidate", "permanent")
    );
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
}

#[test]
fn a_retired_agent_stays_retired_and_a_broken_file_does_not_stop_other_promotions() {
    let repo = Sandbox::new();
    repo.write(".memory/agents/old.md", "---\nstage: retired\n---\n");
    repo.write(".memory/agents/bad.md", "---\nstage: permanant\n---\n");
    repo.commit("Add by hand");
    repo.import(["old", "bad", "good"].map(|agent| successes(agent, 0..3)).concat());
    let output = repo
        .penta(&["cluster", "promote", "--due", "--json"])
        .exits(1)
        .says("bad.md:2")
        .says("did you mean `permanent`?");
    assert_eq!(column(&output.json(), "agent"), ["good"]);
}

#[test]
fn cluster_check_fails_for_an_unreadable_file_and_still_checks_the_other_agents() {
    let repo = Sandbox::new();
    repo.import(successes("sound", 0..3));
    repo.write(".memory/agents/latin1.md", b"---\nstage: candidate\n---\ncaf\xe9\n");
    repo.write(".memory/agents/open.md", "---\nstage: candidate\n");
    repo.write(".memory/agents/sound.md", "---\nstage: candidate\n---\n");
    let audited = repo.penta(&["cluster", "check", "--json"]).exits(1).json();
    assert_eq!(column(&audited, "verdict"), ["unreadable", "unreadable", "supported"]);
    repo.write(".memory/agents/sound.md", "---\nstage: permanent\n---\n");
    let output = repo.penta(&["cluster", "check"]).exits(1);
    output.says("latin1.md:4").says("open.md:1").says("permanent  never_earned");
}

#[test]
fn a_promotion_that_cannot_be_proposed_does_not_stop_the_others() {
    let repo = Sandbox::new();
    repo.import(successes("a", 0..3));
    repo.penta(&["cluster", "promote", "a"]).ok();
    repo.git(&["switch", "-q", "penta/stage/a"]);
    repo.import(successes("a", 3..10) + &successes("b", 0..3));
    let output = repo.penta(&["cluster", "promote", "--due", "--json"]).exits(2);
    assert_eq!(column(&output.says("is checked out").json(), "agent"), ["b"]);
}
