//! Tests how a team with a protected default branch pushes, refreshes and merges review branches. A
//! bare repository and a fake `gh` script stand in for GitHub.

use serde_json::{Value, json};

use crate::learning::gepa::with_suggestions;
use crate::support::runs;
use crate::support::sandbox::{self, Output, PENTA, Sandbox, column, pick};

const SKILL: &str = ".claude/skills/builder/SKILL.md";

/// A fake `gh` that stores each pull request as a JSON file named after its branch, with its body
/// in a Markdown file of the same name.
const GH: &str = r#"#!/bin/sh
[ ! -e "$HOME/logged-out" ] || { echo "not logged in" >&2; exit 4; }
pull="$HOME/pulls/$(echo "$4" | tr / -)"
case "$1 $2" in
    "pr list")
        head=$(git ls-remote origin "refs/heads/$4" | cut -f1)
        echo "[$(sed "s/@HEAD@/$head/" "$pull.json" 2>/dev/null)]" ;;
    "pr edit") echo "$3 is now $5" >>"$HOME/pulls/log" ;;
    "pr create")
        cat >"$pull.md"
        echo "$4 into $6" >>"$HOME/pulls/log"
        printf '{"state":"OPEN","url":"https://forge.invalid/%s","title":"%s","headRefOid":"@HEAD@"}' "$4" "$8" >"$pull.json"
        echo "https://forge.invalid/$4" ;;
    *) exit 1 ;;
esac
"#;

/// Creates three clones of one remote, with the fake `gh` installed.
pub fn team() -> [Sandbox; 3] {
    let team = Sandbox::new().team(["one", "two", "three"]);
    team[0].write("../home/pulls/log", "");
    team[0].write_program("../home/bin/gh", GH);
    team
}

fn review_push(clone: &Sandbox, args: &[&str]) -> Output {
    let path = format!("{}/bin:{}", clone.home().display(), std::env::var("PATH").unwrap());
    sandbox::run(clone.command(PENTA, &[&["review", "push"], args].concat()).env("PATH", path), "")
}

/// Runs `penta review push`, and returns each branch's status and whether it was pushed.
pub fn push(clone: &Sandbox) -> Value {
    let published = review_push(clone, &["--yes", "--json"]).ok().json();
    published.as_array().unwrap().iter().map(|it| pick(it, &["status", "pushed"])).collect()
}

/// Changes the state of a branch's open pull request in the fake `gh`.
pub fn set_state(clone: &Sandbox, branch: &str, state: &str) {
    let file = format!("../home/pulls/{}.json", branch.replace('/', "-"));
    clone.write(&file, clone.read(&file).replace("OPEN", state));
}

fn fresh_clone(of: &Sandbox) -> Sandbox {
    std::fs::remove_dir_all(of.path("../fresh")).ok();
    of.at("../remote").clone_as("fresh", &[])
}

/// Runs the commands of the pull request workflow on a branch, in a fresh clone.
fn ci(team: &Sandbox, branch: &str) -> Output {
    let ci = fresh_clone(team);
    ci.git(&["checkout", "-q", "--detach", &format!("origin/{branch}")]);
    ci.penta(&["sync", "--fetch-only"]).ok();
    ci.penta(&["check", "--base", "origin/main"])
}

/// Merges a pull request as GitHub's merge button does, and returns whether the branch could be
/// merged.
fn merge(team: &Sandbox, branch: &str, how: &str) -> bool {
    let forge = fresh_clone(team);
    let theirs = format!("origin/{branch}");
    let merged = match how {
        "merge" => forge.try_git(&["merge", "--no-ff", "--no-edit", &theirs]),
        "rebase" => forge.try_git(&["cherry-pick", &theirs]),
        _ => forge.try_git(&["merge", "--squash", &theirs]),
    };
    if merged.code == 0 {
        forge.commit("Merged");
        forge.git(&["push", "-q"]);
        set_state(team, branch, "MERGED");
    }
    merged.code == 0
}

#[test]
fn three_clones_proposing_one_promotion_open_one_pull_request_and_ci_refuses_a_forged_one() {
    let team = team();
    for (n, clone) in team.iter().enumerate() {
        clone.import(runs::successes("a", n..n + 10));
        clone.penta(&["cluster", "promote", "--due"]).ok();
    }
    let [one, two, three] = &team;
    review_push(one, &[]).exits(1).says("To agree to this push");
    assert_eq!(one.at("../remote").git(&["for-each-ref", "refs/heads/penta"]), "");
    assert_eq!(
        team.each_ref().map(push),
        [json!([["opened", true]]), json!([["open", false]]), json!([["open", false]])]
    );
    assert_eq!(one.read("../home/pulls/log"), "penta/stage/a into main\n");
    let text = one.read("../home/pulls/penta-stage-a.md");
    assert!(text.contains("10 successes (needs 10)") && !text.contains("Penta-Operation"));
    ci(one, "penta/stage/a").ok().says("0 errors, 0 warnings");
    assert!(merge(one, "penta/stage/a", "squash"));
    assert_eq!(push(two), json!([["landed", false]]));

    three.git(&["pull", "-q"]);
    three.write(
        ".memory/agents/a.md",
        three.read(".memory/agents/a.md").replace("stage: permanent", "stage: evolved"),
    );
    three.configure("stages: {evolved: {high_quality: 1, adopted: 0}}");
    three.commit("Forge a promotion");
    three.git(&["push", "-q", "origin", "HEAD:forged"]);
    ci(one, "forged").exits(1).says("a has not earned evolved");
}

#[test]
fn two_suggestions_for_one_skill_merge_in_either_order_with_a_refresh_between() {
    for (order, how) in [([0, 1], ["squash", "merge"]), ([1, 0], ["rebase", "squash"])] {
        let [one, two, three] = team();
        let (one, ids) = with_suggestions(one);
        one.penta(&["gepa", "apply", &ids[0]]).ok();
        push(&one);
        two.penta(&["sync"]).ok();
        two.penta(&["gepa", "run"]).ok();
        two.penta(&["gepa", "apply", &ids[1]]).ok();
        push(&two);

        let [first, second] = order.map(|n| format!("penta/gepa/{}", ids[n]));
        assert!(merge(&one, &first, how[0]) && !merge(&one, &second, how[1]));
        three.git(&["fetch", "-q"]);
        assert_eq!(
            pick(&three.json(&["review", "refresh"])[0], &["branch", "status"]),
            json!([second, "rebuilt"])
        );
        assert_eq!(push(&three), json!([["open", true]]));
        ci(&one, &second).ok();
        assert!(merge(&one, &second, how[1]));

        one.git(&["pull", "-q"]);
        assert_eq!(column(&one.json(&["review", "refresh"]), "status"), ["landed"]);
        assert_eq!(one.read(SKILL).matches("\n- When").count(), 2);
        assert_eq!(one.json(&["cluster", "show", "builder"])["adopted"], 2);
        assert_eq!(column(&one.json(&["gepa", "pending"]), "id"), ids[2..]);
    }
}

#[test]
fn a_branch_that_a_person_edited_on_the_forge_is_neither_refreshed_nor_overwritten() {
    let [one, two, _] = team();
    let (one, ids) = with_suggestions(one);
    let branch = format!("penta/gepa/{}", ids[0]);
    one.penta(&["gepa", "apply", &ids[0]]).ok();
    push(&one);
    two.git(&["fetch", "-q"]);
    two.commit("Move main on");
    two.git(&["push", "-q"]);
    one.git(&["pull", "-q"]);
    assert_eq!(column(&one.json(&["review", "refresh"]), "status"), ["rebuilt"]);

    two.git(&["switch", "-q", &branch]);
    two.write(SKILL, two.read(SKILL).replace("deps sync", "deps sync --all"));
    two.commit("Reword");
    two.git(&["push", "-q"]);
    review_push(&one, &[]).ok().says("left as it is");
    assert_eq!(column(&one.json(&["review", "refresh"]), "status"), ["edited"]);
    assert_eq!(one.at("../remote").git(&["rev-parse", &branch]), two.git(&["rev-parse", "HEAD"]));
}

#[test]
fn a_pull_request_closed_unmerged_is_a_rejection_in_every_clone() {
    let [one, two, _] = team();
    let (one, ids) = with_suggestions(one);
    one.penta(&["gepa", "apply", &ids[0]]).ok();
    push(&one);
    set_state(&one, &format!("penta/gepa/{}", ids[0]), "CLOSED");
    assert_eq!(push(&one), json!([["declined", false]]));
    assert_eq!(
        pick(&one.json(&["gepa", "history"])[0], &["id", "status"]),
        json!([ids[0], "rejected"])
    );
    two.penta(&["sync"]).ok();
    assert_eq!(column(&two.json(&["gepa", "run"])["suggestions"], "id"), ids[1..]);
}

#[test]
fn a_declined_promotion_is_not_opened_again_but_a_higher_one_is() {
    let [one, ..] = team();
    let propose = |runs| {
        one.import(runs::successes("a", 0..runs));
        one.penta(&["cluster", "promote", "--due"]).ok();
        push(&one)
    };
    propose(3);
    set_state(&one, "penta/stage/a", "CLOSED");
    assert_eq!(
        [propose(4), propose(10)],
        [json!([["declined", false]]), json!([["opened", true]])]
    );
}

#[test]
fn without_a_working_gh_the_branch_is_pushed_for_a_person_to_open() {
    let [one, ..] = team();
    one.write("../home/logged-out", "");
    one.import(runs::successes("a", 0..3));
    one.penta(&["cluster", "promote", "a"]).ok();
    review_push(&one, &["--yes"]).ok().says("not logged in").says("open its pull request");
    assert_eq!(
        one.at("../remote")
            .git(&["for-each-ref", "refs/heads/penta", "refs/penta"])
            .lines()
            .count(),
        2
    );
}

#[test]
fn with_a_protected_main_nothing_lands_here_and_a_rival_branch_is_named() {
    let [one, two, _] = team();
    one.write("../home/logged-out", "");
    for (clone, runs) in [(&one, 3..13), (&two, 0..3)] {
        clone.import(runs::successes("a", runs));
        clone.penta(&["cluster", "promote", "a"]).ok();
    }
    two.configure("review: {protected: true}");
    two.penta(&["review", "accept", "a"]).exits(1).says("penta review push a");
    review_push(&one, &["--yes"]).ok();
    review_push(&two, &["--yes"]).ok().says("was not pushed").says("Promote a to permanent");
}

#[test]
fn without_gh_a_branch_that_was_deleted_or_dropped_does_not_come_back() {
    let [one, two, _] = team();
    one.write("../home/logged-out", "");
    one.import(runs::successes("a", 0..3));
    one.penta(&["cluster", "promote", "a"]).ok();
    push(&one);
    two.git(&["fetch", "-q"]);
    two.penta(&["review", "refresh"]).ok().says("penta/stage/a");
    two.penta(&["review", "drop", "a"]).ok().says("origin still has");
    two.penta(&["review", "refresh"]).ok().says("Nothing awaits review");

    one.at("../remote").git(&["branch", "-D", "penta/stage/a"]);
    assert_eq!(push(&one), json!([["deleted", false]]));
    assert_eq!(review_push(&one, &["a", "--json"]).ok().json()[0]["pushed"], true);
}

fn with_open_promotion() -> [Sandbox; 3] {
    let team = team();
    team[0].import(runs::successes("a", 0..3));
    team[0].penta(&["cluster", "promote", "a"]).ok();
    push(&team[0]);
    team
}

#[test]
fn a_pull_request_follows_its_branchs_change_and_is_rejected_as_that_change() {
    let [one, ..] = with_open_promotion();
    one.penta(&["cluster", "retire", "a"]).ok();
    assert_eq!(push(&one), json!([["open", true]]));
    assert!(one.read("../home/pulls/log").ends_with("penta/stage/a is now Retire a\n"));
    set_state(&one, "penta/stage/a", "CLOSED");
    assert_eq!(push(&one), json!([["declined", false]]));
}

#[test]
fn a_closed_pull_request_whose_commit_is_gone_is_known_by_its_text() {
    let [one, ..] = with_open_promotion();
    let body = one.read("../home/pulls/penta-stage-a.md");
    // The second pull request is as the first release wrote it, with no key in its body.
    for (title, body) in [("Let a move up", body.as_str()), ("Promote a to candidate", "")] {
        let pull = json!({"state": "CLOSED", "title": title, "body": body});
        // The script's `echo` would turn `\n` into a line break.
        one.write("../home/pulls/penta-stage-a.json", pull.to_string().replace("\\n", "\\u000a"));
        one.penta(&["cluster", "promote", "a"]).ok();
        assert_eq!(push(&one), json!([["declined", false]]), "{title}");
    }
}

#[test]
fn a_change_that_was_merged_and_then_undone_does_not_come_back() {
    let [one, ..] = with_open_promotion();
    assert!(merge(&one, "penta/stage/a", "squash"));
    let ci = fresh_clone(&one);
    ci.git(&["revert", "--no-edit", "HEAD"]);
    ci.git(&["push", "-q"]);
    ci.penta(&["review", "refresh"]).ok();
    assert_eq!(push(&ci), json!([["landed", false]]));
}

#[test]
fn a_teammates_commit_on_a_closed_branch_is_not_overwritten() {
    let [one, two, _] = with_open_promotion();
    set_state(&one, "penta/stage/a", "CLOSED");
    two.git(&["fetch", "-q"]);
    two.git(&["switch", "-q", "penta/stage/a"]);
    two.commit("Mine");
    two.git(&["push", "-q"]);
    one.import(runs::successes("a", 0..10));
    one.penta(&["cluster", "promote", "a"]).ok();
    review_push(&one, &[]).ok().says("work that is not here");
    assert_eq!(one.at("../remote").git(&["log", "-1", "--format=%s", "penta/stage/a"]), "Mine");
}

/// A fake `ssh` for which every host is an alias of the host in `$HOME/host`, and has the sandbox's
/// remote.
const SSH: &str = r#"#!/bin/sh
case "$*" in
    -G*) echo "hostname $(cat "$HOME/host")" ;;
    *receive-pack*) exec git receive-pack "$HOME/../remote" ;;
    *) exec git upload-pack "$HOME/../remote" ;;
esac
"#;

#[test]
fn the_link_follows_an_ssh_alias_and_is_left_out_for_an_unknown_forge() {
    let [clone] = Sandbox::new().team(["one"]);
    clone.write_program("../home/bin/ssh", SSH);
    clone
        .write_program("../home/bin/gh", "#!/bin/sh\necho \"$GH_REPO\" >\"$HOME/asked\"; exit 4\n");
    clone.git(&["remote", "set-url", "origin", "git@work.invalid:team/app.git"]);
    clone.import(runs::successes("a", 0..10));
    clone.penta(&["cluster", "promote", "--due"]).ok();
    let link_at = |host: &str| {
        clone.write("../home/host", host);
        let output = review_push(&clone, &["--yes", "--json"]).ok();
        assert!(!output.stderr.contains("warning"), "{output:?}");
        output.json()[0]["url"].clone()
    };

    assert_eq!(link_at("git.invalid"), Value::Null);
    assert_eq!(clone.read("../home/asked"), "git.invalid/team/app\n");
    clone.write(".gitlab-ci.yml", "");
    let link = link_at("git.invalid");
    assert!(link.as_str().unwrap().starts_with("https://git.invalid/team/app/-/merge_requests/"));
    clone.git(&["config", "penta.forge", "forgejo"]);
    assert_eq!(link_at("git.invalid"), "https://git.invalid/team/app/compare/main...penta/stage/a");
}

#[test]
fn a_push_rebuilds_a_rule_that_conflicts_with_a_merged_one_and_no_other_branch() {
    let [one, ..] = team();
    let (one, ids) = with_suggestions(one);
    let apply = one.penta(&["gepa", "apply", &ids[0], "unknown", &ids[1], "--json"]);
    let report = apply.exits(2).says("`unknown`").json();
    assert_eq!(column(&report["applied"], "id"), ids[..2]);
    assert_eq!(column(&report["errors"], "message").len(), 1);
    one.penta(&["cluster", "promote", "builder"]).ok();
    push(&one);
    let [first, second] = [0, 1].map(|n| format!("penta/gepa/{}", ids[n]));
    assert!(merge(&one, &first, "squash") && !merge(&one, &second, "merge"));

    let published = review_push(&one, &["--json"]).ok().json();
    let was_pushed = |branch| sandbox::row(&published, "branch", branch)["pushed"].clone();
    assert_eq!([was_pushed(&second), was_pushed("penta/stage/builder")], [true, false]);
    assert!(merge(&one, &second, "merge"));
}

#[test]
fn a_change_that_was_accepted_here_can_still_go_through_a_pull_request() {
    let [one, ..] = team();
    one.import(runs::successes("a", 0..3));
    one.penta(&["cluster", "promote", "a"]).ok();
    let accepted = one.penta(&["review", "accept", "stage/a"]).ok().stdout;
    let (_, command) = accepted.split_once("pull request: git ").unwrap();
    one.git(&Vec::from_iter(command.split_whitespace().map(|word| word.trim_matches('\''))));
    assert!(
        one.at("../remote")
            .git(&["show", "penta/stage/a:.memory/agents/a.md"])
            .contains("candidate")
    );
}
