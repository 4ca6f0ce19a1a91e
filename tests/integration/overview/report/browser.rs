//! Tests the report's page in headless Chromium, which `browser.mts` drives.

use serde_json::{Value, json};

use super::{AS_SHOWN, with_every_section};
use crate::support::sandbox::{Sandbox, run};

const OPEN_ALL: &str = "document.querySelectorAll('details').forEach((it) => { it.open = true })";
/// JavaScript that says whether the page, or the dialog of a run, scrolls sideways.
const SCROLLS_SIDEWAYS: &str =
    "[document.documentElement, run].some((it) => it.scrollWidth > it.clientWidth)";

/// Opens the report, takes the steps, and returns the value of each `ask` step. Asserts that the
/// page logged nothing and requested no other file.
fn browse(repo: &Sandbox, steps: &[Value]) -> Vec<Value> {
    let written = repo.json(&["report"]);
    let page = written["path"].as_str().unwrap();
    repo.write("../browser.mts", include_str!("browser.mts"));
    let compile = ["--noCheck", "--module", "nodenext", "../browser.mts"];
    run(&mut repo.command("tsc", &compile), "").ok();
    let mut node = repo.command("node", &["../browser.mjs", page]);
    let seen = run(&mut node, json!(steps).to_string()).ok().json();
    assert_eq!(seen["complaints"], json!([]));
    assert_eq!(seen["requests"], json!([format!("file://{page}")]));
    seen["answers"].as_array().unwrap().clone()
}

/// Returns a step that evaluates a JavaScript expression in the page.
fn ask(expression: &str) -> Value {
    json!({"ask": expression})
}

/// Returns a step that counts the elements which match a CSS selector.
fn count(selector: &str) -> Value {
    ask(&format!("document.querySelectorAll('{selector}').length"))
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
        ask("document.querySelector('#runs .more').focus()"),
        press("Enter"),
        runs(),
        press("/"),
        json!({"type": "数据库 ONERROR"}),
        runs(),
        count("#suggestions li"),
        // Typing a letter in a drop-down list selects the option that starts with that letter.
        press("Tab"),
        press("t"),
        ask("document.querySelector('#success .note').innerText"),
        press("Tab"),
        press("f"),
        runs(),
        ask("document.querySelector('#runs .row').focus()"),
        press("Enter"),
        ask("[...document.querySelectorAll('dialog[open] .kind')].map((it) => it.innerText)"),
        press("Escape"),
        ask("[run.open, document.activeElement.className]"),
        ask("document.getElementById('clear').click()"),
        runs(),
        count("#success .adopted"),
    ];
    let mut answers = browse(&with_every_section(), &steps);
    answers.retain(|it| !it.is_null());
    let rate = "Success: 50% of 2, over all 2 runs of this agent.";
    let timeline = ["calls", "error", "calls", "answers"];
    assert_eq!(json!(answers), json!([12, 14, 2, 0, rate, 1, timeline, [false, "row"], 12, 1]));
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn hostile_text_stays_text_and_a_phone_never_scrolls_sideways() {
    let background = || ask("getComputedStyle(document.body).backgroundColor");
    let steps = [
        json!({"screen": [320, 640]}),
        ask(OPEN_ALL),
        ask(SCROLLS_SIDEWAYS),
        ask("document.body.innerText"),
        ask("document.querySelectorAll('#runs .row')[1].click()"),
        ask(SCROLLS_SIDEWAYS),
        ask("run.innerText"),
        count("img, script"),
        json!({"scheme": "light"}),
        background(),
        json!({"scheme": "dark"}),
        background(),
    ];
    let answers = browse(&with_every_section(), &steps);
    assert_eq!(json!([answers[1], answers[4], answers[6]]), json!([false, false, 2]));
    for text in [&answers[2], &answers[5]].map(|it| it.as_str().unwrap()) {
        assert!(text.contains(AS_SHOWN), "{text}");
        assert!(!["undefined", "NaN", "[object"].iter().any(|it| text.contains(it)), "{text}");
    }
    assert_ne!(answers[7], answers[8]);
}

#[test]
#[ignore = "needs Chromium and TypeScript"]
fn an_empty_or_broken_section_says_what_to_do() {
    let repo = Sandbox::new();
    repo.write(".gepa/pending/torn.md", "---\nid: [\n---\n");
    let answers = browse(&repo, &[count("section > .empty"), ask("document.body.innerText")]);
    assert_eq!(answers[0], 9);
    for said in ["penta library import", "penta watch tick", ".gepa/pending/torn.md"] {
        assert!(answers[1].as_str().unwrap().contains(said), "{said}");
    }
}
