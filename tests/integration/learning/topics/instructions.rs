//! Tests the topics that are found in what people tell their agents.

use serde_json::Value;

use super::{conversation, titled, topics};
use crate::support::sandbox::Sandbox;

/// The tasks that the made-up conversations open with. No two have a subject in common.
const TASKS: &str = "Add a waitlist|Speed up the invoice page|Explain the scheduler|Sort rooms by floor|\
    Support leap years|Translate the footer|Cache the tariffs|Validate postcodes|Paginate guests|\
    Export bookings|Resize avatars|Throttle logins";

/// Writes a conversation for each number, in which `{task}` stands for a task of its own.
fn said(numbers: &[usize], wordings: &[&[&str]]) -> String {
    let write = |(&number, steps): (&usize, &&[&str])| {
        let task = TASKS.split('|').cycle().nth(number).unwrap();
        let steps: Vec<_> = steps.iter().map(|step| step.replace("{task}", task)).collect();
        conversation(number, &steps.iter().map(String::as_str).collect::<Vec<_>>())
    };
    numbers.iter().zip(wordings.iter().cycle()).map(write).collect()
}

fn instructions(repo: &Sandbox) -> Vec<Value> {
    topics(repo).into_iter().filter(|topic| topic["kind"] == "instruction").collect()
}

fn strong_titles(topics: &[Value]) -> Vec<&str> {
    let strong = topics.iter().filter(|topic| topic["strong"] == true);
    let mut titles: Vec<_> = strong.map(|topic| topic["title"].as_str().unwrap()).collect();
    titles.sort_unstable();
    titles
}

#[test]
fn a_rule_is_found_across_its_wordings_and_keeps_its_id() {
    let repo = Sandbox::new();
    let poetry: &[&[&str]] = &[
        &["> {task}", "pip install x", "> no, use poetry instead of pip"],
        &["> {task}. Always use poetry, not pip.", "ls", "> commit this"],
        &["> {task}", "pip list", "> I told you: don't use pip, use poetry", "ls", "> continue"],
    ];
    let rules = [
        said(&[0, 9, 18], poetry),
        said(
            &[1, 8, 15, 22],
            &[
                &["> {task}", "ls", "> ok, commit, push and then squash the commits please"],
                &["> {task}", "ls", "> can you squash the commits?"],
            ],
        ),
        said(
            &[2, 11, 20],
            &[
                &["> 给订单加导出功能，提交信息必须用英文"],
                &["> 修一下登录页", "ls", "> 提交信息要用英文，我说过很多次了"],
                &["> 优化首页速度。以后提交信息都用英文写"],
            ],
        ),
        said(
            &[4, 12, 19],
            &[
                &["> {task}", "ls", "> why did you bring lodash in"],
                &["> {task}", "ls", "> lodash bloats our bundle terribly"],
                &["> {task}", "ls", "> plain array helpers beat lodash here"],
            ],
        ),
        said(&[3], &[&["> {task}", "ls", "> Remember this. Prices are stored in cents."]]),
    ];
    repo.import(rules.concat());

    let found = instructions(&repo);
    assert_eq!(strong_titles(&found).len(), 3, "{found:#?}");
    let rule = titled(&found, "poetry");
    assert_eq!(rule["title"], "Always use poetry, not pip");
    assert_eq!((&rule["sessions"], &rule["wasted_calls"]), (&3.into(), &0.into()));
    assert_eq!(titled(&found, "Squash the commits")["sessions"], 4);
    assert_eq!(titled(&found, "提交信息")["sessions"], 3);
    assert_eq!(titled(&found, "lodash")["sessions"], 3);
    assert_eq!(titled(&found, "stored in cents")["strong"], false);

    let later: &[&[&str]] = &[&["> {task}", "ls", "> never call pip here, we use poetry"]];
    repo.import(said(&[30, 31], later));
    let grown = instructions(&repo);
    assert_eq!(titled(&grown, "poetry")["sessions"], 5);
    assert_eq!(titled(&grown, "poetry")["id"], rule["id"]);
}

#[test]
fn habits_features_pasted_text_and_templates_are_no_rules() {
    let repo = Sandbox::new();
    let template = "> {task}. You are working on a checkout of a Ruby project. Never modify the \
        existing specs under any circumstances. Always keep the public interface unchanged. Make sure \
        that your solution is minimal and idiomatic. Do not install gems from the network. You must \
        finish with a summary of your reasoning.";
    let batch: Vec<_> = (40..52).collect();
    let noise = [
        said(
            &[0, 6, 12, 18, 24],
            &[&[
                "> {task}",
                "ls",
                "> yes, thanks",
                "ls",
                "> fix the tests",
                "ls",
                "> review the changes, then commit and push",
                "ls",
                "> continue",
            ]],
        ),
        said(
            &[1, 2, 3],
            &[
                &["> Add a loyalty badge to the profile", "ls", "> why is the loyalty badge grey?"],
                &["> The loyalty badge is never shown on tablets"],
                &["> Move the loyalty badge into the header"],
            ],
        ),
        said(
            &[4, 10, 16, 22],
            &[&[
                "> What now?\n$ bundle exec rake\nAlways run bundle install first\n\nPuzzling",
                "ls",
                "> See\n```\nNever edit schema.rb by hand\n```\n<lint>\nDo not use eval\n</lint>",
                "ls",
                "> I got this feedback:\nAlways freeze string literals.",
                "ls",
                "> Go on\n## Plan\nNever rescue Exception.",
            ]],
        ),
        said(&[5, 11, 17, 23], &[&[template, "ls", "> ok"]]),
        said(&batch, &[&["> {task}. Write the answer to solution.txt."]]),
        said(&[8], &[&["> Remember the chosen currency"]]),
        said(&[7], &[&["> Исправь ошибку 🙂 — (é", "ls", "> ログインを直してください。`"]]),
    ];
    repo.import(noise.concat());

    assert_eq!(instructions(&repo), Vec::<Value>::new());
}
