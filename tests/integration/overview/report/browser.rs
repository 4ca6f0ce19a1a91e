//! Tests the report's page in headless Chromium and Firefox, which `browser.mts` drives.

use serde_json::{Value, json};

use super::{AS_SHOWN, with_every_section};
use crate::support::sandbox::{Sandbox, run};

const DRIVER: [(&str, &str); 4] = [
    ("../browser.mts", include_str!("browser.mts")),
    ("../driver.mts", include_str!("driver.mts")),
    ("../chromium.mts", include_str!("chromium.mts")),
    ("../firefox.mts", include_str!("firefox.mts")),
];
/// JavaScript that says whether the page, or the dialog of a run, scrolls sideways.
const SCROLLS_SIDEWAYS: &str =
    "[...document.querySelectorAll('html, dialog')].some((it) => it.scrollWidth > it.clientWidth)";
const IS_RUN_OPEN: &str = "document.querySelector('dialog').open";

/// Writes the report with these options, takes the steps in Chromium, and returns the value of each
/// `ask` step.
pub fn browse(repo: &Sandbox, options: &[&str], steps: &[Value]) -> Vec<Value> {
    browse_in("chromium", repo, options, steps)
}

/// Does what [`browse`] does, in any browser. Asserts that the page logged nothing and requested no
/// other file.
fn browse_in(browser: &str, repo: &Sandbox, options: &[&str], steps: &[Value]) -> Vec<Value> {
    let written = repo.json(&[&["report"], options].concat());
    let page = written["path"].as_str().unwrap();
    DRIVER.iter().for_each(|(path, text)| repo.write(path, text));
    let compile = ["--noCheck", "--module", "nodenext", "../browser.mts"];
    run(&mut repo.command("tsc", &compile), "").ok();
    let mut node = repo.command("node", &["../browser.mjs", browser, page]);
    let seen = run(&mut node, json!(steps).to_string()).ok().json();
    assert_eq!(seen["complaints"], json!([]));
    for request in seen["requests"].as_array().unwrap() {
        assert_eq!(*request, format!("file://{}", page.replace('%', "%25")));
    }
    seen["answers"].as_array().unwrap().clone()
}

/// Returns a step that evaluates a JavaScript expression in the page.
pub fn ask(expression: &str) -> Value {
    json!({"ask": expression})
}

/// Returns a step that runs a JavaScript statement in the page.
pub fn act(statement: &str) -> Value {
    json!({"act": statement})
}

/// Returns a step that waits until a JavaScript expression is true.
fn until(expression: &str) -> Value {
    json!({"until": expression})
}

/// Returns a step that counts the elements which match a CSS selector.
pub fn count(selector: &str) -> Value {
    ask(&format!("document.querySelectorAll('{selector}').length"))
}

/// Returns a step that lists the visible text of the elements which match a CSS selector.
pub fn texts(selector: &str) -> Value {
    ask(&format!("[...document.querySelectorAll('{selector}')].map((it) => it.innerText.trim())"))
}

/// Returns a step that opens every collapsed block within the elements which match a CSS selector.
pub fn unfold(selector: &str) -> Value {
    let blocks = format!("[...document.querySelectorAll('{selector} details')]");
    until(&format!(
        "{blocks}.filter((it) => (it.open = true) && !it.querySelector('.body')).length === 0"
    ))
}

fn focus(selector: &str) -> Value {
    act(&format!("document.querySelector('{selector}').focus()"))
}

fn press(key: &str) -> Value {
    json!({"press": key})
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn the_filters_and_a_timeline_work_by_keyboard() {
    let runs = || count("#runs li");
    let steps = [
        runs(),
        focus("#runs .more"),
        press("Enter"),
        runs(),
        press("/"),
        json!({"type": "数据库 ONERROR"}),
        runs(),
        count("#rules .rows > li"),
        // Typing a letter in a drop-down list selects the option that starts with that letter.
        press("Tab"),
        press("t"),
        ask("document.querySelector('#success .note').innerText"),
        press("Tab"),
        press("f"),
        runs(),
        focus("#runs .row"),
        press("Enter"),
        until(IS_RUN_OPEN),
        texts("dialog .kind"),
        press("Escape"),
        until("location.hash === ''"),
        ask(&format!("[{IS_RUN_OPEN}, document.activeElement.className]")),
        act("document.getElementById('clear').click()"),
        runs(),
        count("#success .adopted"),
    ];
    let answers = browse(&with_every_section(), &[], &steps);
    let rate = "Success: 50% of 2, over all 2 runs of this agent.";
    let timeline = ["calls", "error", "calls", "answers"];
    assert_eq!(json!(answers), json!([12, 14, 2, 0, rate, 1, timeline, [false, "row"], 12, 1]));
}

/// On a phone and by keyboard, filters by a word that only a badge has, follows a link to an error,
/// and goes back. Then it leaves the page, comes back, and reads everything.
fn review_on_a_phone(browser: &str) {
    let filter_and_rows = || {
        let filter = "document.getElementById('text').value";
        ask(&format!("[{filter}, document.querySelectorAll('#waiting .row').length]"))
    };
    let steps = [
        json!({"screen": [320, 640]}),
        ask("innerWidth"),
        press("/"),
        json!({"type": "held gate"}),
        filter_and_rows(),
        json!({"visit": "about:blank"}),
        act("history.back()"),
        until("document.querySelector('#waiting h2')"),
        filter_and_rows(),
        act("document.getElementById('clear').click()"),
        json!({"type": "onerror"}),
        focus("#errors summary"),
        press("Enter"),
        until("document.querySelector('#errors a')"),
        press("Tab"),
        press("Enter"),
        until(IS_RUN_OPEN),
        ask("document.activeElement.querySelector('bdi').innerText"),
        ask(SCROLLS_SIDEWAYS),
        act("history.back()"),
        until(&format!("!{IS_RUN_OPEN}")),
        ask(
            "[document.getElementById('text').value, document.activeElement.closest('section').id]",
        ),
        count("#runs li"),
        act("document.getElementById('clear').click()"),
        unfold("main"),
        ask(SCROLLS_SIDEWAYS),
        count("img, script"),
        ask("document.body.innerText"),
    ];
    let mut answers = browse_in(browser, &with_every_section(), &[], &steps);
    let text = answers.pop().unwrap();
    let (held, error) = (json!(["held gate", 1]), format!("error: {AS_SHOWN}"));
    let after_back = ["onerror", "errors"];
    assert_eq!(json!(answers), json!([320, held, held, error, false, after_back, 2, false, 2]));
    let text = text.as_str().unwrap();
    assert!(text.contains(AS_SHOWN), "{text}");
    assert!(!["undefined", "NaN", "[object"].iter().any(|it| text.contains(it)), "{text}");
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn a_badge_is_found_and_back_keeps_the_filter_on_a_phone_in_chromium() {
    review_on_a_phone("chromium");
}

#[test]
#[ignore = "needs Firefox and TypeScript"]
fn a_badge_is_found_and_back_keeps_the_filter_on_a_phone_in_firefox() {
    review_on_a_phone("firefox");
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn an_empty_or_broken_section_says_what_to_do_in_light_and_dark() {
    let repo = Sandbox::new();
    repo.write(".gepa/pending/torn.md", "---\nid: [\n---\n");
    let background = || ask("getComputedStyle(document.body).backgroundColor");
    let steps = [
        count("section > .empty"),
        ask("document.body.innerText"),
        json!({"scheme": "light"}),
        background(),
        json!({"scheme": "dark"}),
        background(),
    ];
    let answers = browse(&repo, &[], &steps);
    assert_eq!(answers[0], 11);
    for said in ["penta library import", "penta watch tick", ".gepa/pending/torn.md"] {
        assert!(answers[1].as_str().unwrap().contains(said), "{said}");
    }
    assert_ne!(answers[2], answers[3]);
}
