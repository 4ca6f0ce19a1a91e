//! Tests what `penta gepa impact` and `penta digest` say about rules for topics, with simulated
//! agents that follow or ignore them.

use std::ops::Range;

use serde_json::{Value, json};

use super::{conversation, titled, topics};
use crate::support::runs::lines;
use crate::support::sandbox::{Sandbox, column, pick, row, run};

/// The time at which rules are adopted. Conversations from number 100 on start later.
const ADOPTION: &str = "2025-06-18T00:00:00Z";
const TOKENS_PER_CALL: usize = 1000;
const REQUEST: &str = "> Always add a line to the changelog whenever you change the checkout page.";

/// A command, its error, and the step that cures it.
struct Trouble(&'static str, &'static str, &'static str);

const DATABASE: Trouble =
    Trouble("bin/rails test", "Migrations are pending", "bin/rails db:migrate");
const THEME: Trouble = Trouble("mkdocs build", "the theme folder is missing", "theme fetch");
const LOCK: Trouble = Trouble("packer bundle", "the lock file is stale", "deps sync");

impl Trouble {
    /// Lists the steps of an agent that meets the error, and looks around so many times before it
    /// finds the cure.
    fn met(&self, looks: usize) -> Vec<String> {
        let Self(command, error, cure) = self;
        let looking = (0..looks).map(|at| format!("ls folder{at}"));
        let failing = [format!("{command} => error: {error}")].into_iter();
        failing.chain(looking).chain([cure.to_string(), command.to_string()]).collect()
    }

    fn avoided(&self) -> Vec<String> {
        vec![self.2.into(), self.0.into()]
    }

    /// Adopts a rule for the trouble, and returns its id.
    fn adopt(&self, repo: &Sandbox, has_trigger: bool) -> String {
        let Self(command, error, cure) = self;
        let rule = format!("Run `{cure}` before `{command}`.");
        let trigger = ["--on-error", error];
        adopt(repo, error, &rule, if has_trigger { &trigger } else { &[] })
    }
}

fn adopt(repo: &Sandbox, title: &str, rule: &str, more: &[&str]) -> String {
    let topic = titled(&topics(repo), title)["id"].as_str().unwrap().to_owned();
    let suggested = repo.json(&[&["gepa", "suggest", &topic, "--rule", rule], more].concat());
    let id = suggested["id"].as_str().unwrap();
    repo.propose_and_accept(&["gepa", "apply", id]);
    let mut redate = repo.command("git", &["commit", "-q", "--amend", "--no-edit", "--no-verify"]);
    run(redate.env("GIT_COMMITTER_DATE", ADOPTION), "").ok();
    id.to_owned()
}

/// Imports conversations with the same steps. `given` lists the rules that hooks recorded.
fn simulate(
    repo: &Sandbox,
    numbers: impl Iterator<Item = usize>,
    steps: &[Vec<String>],
    given: Option<&[&str]>,
) {
    let steps = steps.concat();
    let calls = steps.iter().filter(|it| !it.starts_with('>')).count();
    let steps: Vec<_> =
        ["> Fix bug {n}."].into_iter().chain(steps.iter().map(|it| &**it)).collect();
    let rules = given.map(|ids| Value::from_iter(ids.iter().map(|id| (*id, "version"))));
    let with_header = |number| {
        let text = conversation(number, &steps);
        let (header, rest) = text.split_once('\n').unwrap();
        let mut header: Value = serde_json::from_str(header).unwrap();
        header["tokens"] = ((calls + 1) * TOKENS_PER_CALL).into();
        header["given"] = rules.as_ref().map(|rules| json!({"rules": rules})).into();
        lines([header]) + rest
    };
    repo.import(numbers.map(with_header).collect::<String>());
}

fn impact_of(repo: &Sandbox, id: &str) -> Value {
    repo.json(&["gepa", "impact", id])[0].clone()
}

fn whats(impact: &Value) -> Vec<&str> {
    column(&impact["next"], "what")
}

fn daily(days: Range<usize>) -> impl Iterator<Item = usize> {
    days.map(|day| 24 * day)
}

#[test]
fn an_agent_that_ignores_a_hint_is_reported_and_one_that_follows_it_is_not() {
    let repo = Sandbox::new();
    simulate(&repo, 0..8, &[DATABASE.met(5), THEME.met(5), LOCK.met(0)], None);
    let ids = [DATABASE, THEME, LOCK].map(|it| it.adopt(&repo, true));
    let [followed, ignored, useless] = ids.each_ref().map(String::as_str);
    assert_eq!(column(&repo.json(&["gepa", "impact"]), "verdict"), ["too_early"; 3]);

    let later = [DATABASE.met(0), THEME.met(5), LOCK.met(0)];
    simulate(&repo, 100..120, &later, Some(&[followed, ignored, useless]));
    let impacts = repo.json(&["gepa", "impact"]);
    let figures = ["verdict", "applied", "given", "followed", "not_followed"];
    let of = |id| row(&impacts, "id", id);
    assert_eq!(pick(of(followed), &figures), json!(["helped", 20, 20, 20, 0]));
    assert_eq!(pick(of(ignored), &figures), json!(["ignored", 20, 20, 0, 20]));
    assert_eq!(pick(of(useless), &figures), json!(["no_effect", 20, 20, 20, 0]));
    assert_eq!(
        of(followed)["cost"],
        json!({
            "before": {"conversations": 8, "came_up": 8, "calls": 56, "tokens": 56_000},
            "since": {"conversations": 20, "came_up": 20, "calls": 40, "tokens": 40_000},
        })
    );
    assert_eq!(of(followed)["saved"], json!({"conversations": 0, "calls": 100, "tokens": 100_000}));
    assert_eq!(whats(of(ignored)), ["Make it block the command", "Take it out"]);
    (repo.penta(&["gepa", "impact", ignored]).ok())
        .says("Relevant to 20 runs. Given in 20. Followed in 0 of 20.")
        .says(r#"<!-- block-command: "mkdocs build" -->"#)
        .says(&format!("penta gepa revert {ignored}"));
    let recent = repo.json(&["gepa", "impact", followed, "--since", "2025-06-20T10:00:00Z"]);
    assert_eq!(pick(&recent[0], &["applied", "given"]), json!([5, 5]));

    // The error goes on under every rule, but only a rule that does not help leaves its topic open.
    let listed = topics(&repo);
    let state = |trouble: Trouble| pick(titled(&listed, trouble.1), &["strong", "verdict"]);
    assert_eq!([DATABASE, THEME].map(state), [json!([false, "helped"]), json!([true, "ignored"])]);
}

#[test]
fn a_preventive_rule_stays_while_its_work_goes_on_and_an_idle_one_is_proposed_for_removal() {
    let repo = Sandbox::new();
    simulate(&repo, 0..8, &[DATABASE.met(2), THEME.met(2), LOCK.met(2)], None);
    let [working, ignored] = [DATABASE, THEME].map(|it| it.adopt(&repo, false));
    let hint = LOCK.adopt(&repo, true);

    let later = [DATABASE.avoided(), THEME.met(5), LOCK.met(2)];
    simulate(&repo, 100..110, &later, Some(&[&working, &ignored]));
    let impacts = repo.json(&["gepa", "impact"]);
    let figures = |id| pick(row(&impacts, "id", id), &["verdict", "applied", "given", "followed"]);
    assert_eq!(figures(&working), json!(["helped", 10, 10, 10]));
    assert_eq!(figures(&ignored), json!(["ignored", 10, 10, 0]));
    assert_eq!(figures(&hint), json!(["not_given", 10, 0, 0]));

    // The edit that the verdict proposes gives the rule its trigger.
    let step = &row(&impacts, "id", &ignored)["next"][0];
    let [file, comment] = ["file", "comment"].map(|key| step[key].as_str().unwrap());
    let marker = format!("<!-- penta:{ignored} -->");
    repo.write(file, repo.read(file).replace(&marker, &format!("{marker} {comment}")));
    repo.commit("Give the rule a trigger");
    assert!(comment.contains("on-error") && comment.contains(THEME.1), "{comment}");
    assert_eq!(whats(&impact_of(&repo, &ignored))[0], "Make it block the command");

    simulate(&repo, daily(10..110), &[DATABASE.avoided()], Some(&[&working]));
    let mined = repo.json(&["gepa", "run", "--limit", "9"]);
    let suggestions = mined["suggestions"].as_array().unwrap();
    let mut retired: Vec<_> = suggestions.iter().filter_map(|it| it["retires"].as_str()).collect();
    let mut idle = [ignored.as_str(), &hint];
    retired.sort_unstable();
    idle.sort_unstable();
    assert_eq!(retired, idle);
    let impacts = repo.json(&["gepa", "impact"]);
    let verdict = |id: &String| row(&impacts, "id", id)["verdict"].clone();
    assert_eq!([&working, &hint].map(verdict), ["helped", "not_needed"]);
}

#[test]
fn a_digest_is_short_and_holds_no_words_of_a_person() {
    let repo = Sandbox::new();
    repo.penta(&["digest"]).ok().says("Learned: no new rule").says("Waiting: nothing");
    simulate(&repo, 0..8, &[DATABASE.met(5), THEME.met(1)], None);
    let id = DATABASE.adopt(&repo, true);
    let later = [DATABASE.met(0), THEME.met(1), LOCK.met(1), vec![REQUEST.into()]];
    simulate(&repo, 100..108, &later, Some(&[&id]));
    let listed = topics(&repo);
    let [lock, request] =
        [LOCK.1, "changelog"].map(|it| titled(&listed, it)["id"].as_str().unwrap());
    repo.json(&["gepa", "suggest", lock]);

    let since = ["digest", "--since", "2025-06-17"];
    let digest = repo.json(&since);
    assert_eq!(column(&digest["learned"], "id"), [&id]);
    assert_eq!(pick(&digest["saved"], &["calls", "tokens"]), json!([40, 40_000]));
    assert_eq!(row(&digest["new"], "id", request)["title"], Value::Null);
    let new = digest["new"].to_string();
    assert!(new.contains(LOCK.1) && !new.contains(THEME.1), "{new}");
    let text = (repo.penta(&since).ok())
        .says("- Run `bin/rails db:migrate` before `bin/rails test`.")
        .says("Saved: about 40 calls, 40,000 tokens, by 1 rule that helped")
        .says(&format!("1 instruction that people keep giving: {request}"))
        .says("Waiting: 1 suggestion")
        .stdout;
    assert!(text.lines().count() <= 15, "{text}");
    assert!(!format!("{text}{digest}").contains("changelog"), "{text}{digest}");
    let this_week = repo.json(&["digest"]);
    assert_eq!(pick(&this_week, &["runs", "learned", "new"]), json!([0, [], []]));
    assert_eq!(this_week["saved"]["calls"], 0);
}

#[test]
fn an_instruction_is_ignored_if_people_have_to_give_it_again() {
    let repo = Sandbox::new();
    let said = [vec!["git status".into(), REQUEST.into()]];
    simulate(&repo, 0..8, &said, None);
    let id = adopt(&repo, "changelog", "Record each change that shoppers can see.", &[]);
    let figures = || pick(&impact_of(&repo, &id), &["verdict", "followed", "not_followed"]);
    simulate(&repo, 100..106, &[vec!["git status".into()]], None);
    assert_eq!(figures(), json!(["helped", 6, 0]));
    simulate(&repo, 106..114, &said, None);
    assert_eq!(figures(), json!(["ignored", 6, 8]));
}
