//! Keeps the README's picture equal to what `penta insights` prints for a made-up month of work.

use std::path::Path;

use serde_json::json;

use super::history::Session;
use crate::support::sandbox::{self, PENTA, Sandbox};

const COLUMNS: usize = 96;
/// The size of one character's cell, and the space around the text, in pixels.
const WIDTH: usize = 9;
const HEIGHT: usize = 20;
const PADDING: usize = 20;
const BARS: &str = "▁▂▃▄▅▆▇█";

/// How many conversations there are on each day.
const BUSY: [usize; 27] =
    [0, 1, 2, 1, 2, 1, 0, 0, 2, 3, 2, 4, 2, 1, 0, 3, 2, 5, 3, 2, 0, 1, 3, 4, 3, 2, 3];

#[test]
fn the_picture_in_the_readme_is_up_to_date() {
    let top = Sandbox::no_repository();
    top.git(&["init", "-q", "shop"]);
    let repo = top.at("shop");
    let days = (1..).zip(BUSY).flat_map(|(day, count)| vec![day; count]);
    days.enumerate().for_each(|(number, day)| save_conversation(&repo, number, day));
    let mut command = repo.command(PENTA, &["insights"]);
    command.env("CLICOLOR_FORCE", "1").env("PENTA_COLUMNS", COLUMNS.to_string());
    let printed = sandbox::run(&mut command, "").ok().stdout;
    let picture = svg(&format!("\x1b[2m$ \x1b[0mpenta insights\n{printed}"));

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images/insights.svg");
    if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        std::fs::write(&file, &picture).unwrap();
    }
    let is_current = std::fs::read_to_string(file).unwrap() == picture;
    assert!(is_current, "run this test with INSTA_UPDATE=always, to draw this:\n{printed}");
}

fn save_conversation(repo: &Sandbox, number: usize, day: usize) {
    let folder = repo.path(".");
    let mut session = Session::new(number, &folder, day, &format!("SHOP-{}", 100 + number));
    session.usage = json!({"cache_read_input_tokens": 90_000 + 7000 * (number % 9),
        "cache_creation_input_tokens": 4000, "output_tokens": 900});
    if number % 5 == 4 {
        session.model = "claude-sonnet-4-6";
    }
    for file in 0..24 + number % 7 * 3 {
        session.calls(&[("Read", json!({"file_path": format!("src/{file}.ts")}), "")]);
    }
    if number % 3 == 1 {
        session.meets_no_database();
    }
    if number % 4 == 1 {
        let missing = "Exit code 127\nbash: python: command not found";
        session.runs("python scripts/seed.py", missing).runs("python3 scripts/seed.py", "Seeded");
    }
    if number % 6 == 3 {
        let stale = "Exit code 1\nError: Cannot find module '.prisma/client'";
        session.runs("npm run build", stale).runs("ls node_modules/.prisma", "");
        session.runs("npx prisma generate", "Generated").runs("npm run build", "Built");
    }
    if number % 7 == 2 {
        session.answers().asked("Always add a changelog entry for a change to the public API");
    }
    session.answers().save(repo);
    if number % 3 == 2 {
        let mut child = Session::new(number, &folder, day, "Explore").into_sub_agent("a1");
        child.model = "claude-haiku-4-5";
        child.runs("rg checkout src", "src/cart.ts").answers().save(repo);
    }
}

/// Draws a terminal's text, with the few styles that penta uses.
fn svg(printed: &str) -> String {
    let width = COLUMNS * WIDTH + 2 * PADDING;
    let height = printed.lines().count() * HEIGHT + 2 * PADDING;
    let mut shapes = String::new();
    let mut classes = String::new();
    for (row, line) in printed.lines().enumerate() {
        let mut column = 0;
        for (at, part) in line.split("\x1b[").enumerate() {
            let (code, text) = if at == 0 { ("", part) } else { part.split_once('m').unwrap() };
            match code {
                "" => {}
                "0" => classes.clear(),
                _ => classes += &format!(" s{code}"),
            }
            shapes += &draw(text, classes.trim(), column, row);
            column += text.chars().count();
        }
    }
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" fill="#d5dbe3">
<style>
text {{ font: 15px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre }}
.s1 {{ fill: #fff; font-weight: bold }} .s2 {{ fill: #8b949e }} .s31 {{ fill: #ff7b72 }} .s36 {{ fill: #56c8d8 }}
</style>
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
{shapes}</svg>
"##
    )
}

/// Draws text in one style. Bars become rectangles, since fonts leave gaps between their blocks.
fn draw(text: &str, classes: &str, column: usize, row: usize) -> String {
    let left = |offset: usize| PADDING + (column + offset) * WIDTH;
    let bottom = PADDING + (row + 1) * HEIGHT;
    let bar = |(offset, block)| {
        let tall = (BARS.chars().position(|it| it == block)? + 1) * HEIGHT / 8;
        Some(format!("M{} {bottom}h{WIDTH}v-{tall}h-{WIDTH}z", left(offset)))
    };
    let bars: String = text.chars().enumerate().filter_map(bar).collect();
    if !bars.is_empty() {
        return format!("<path class=\"{classes}\" d=\"{bars}\"/>\n");
    }
    if text.trim().is_empty() {
        return String::new();
    }
    let (x, y, length) = (left(0), bottom - 5, text.chars().count() * WIDTH);
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        "<text class=\"{classes}\" x=\"{x}\" y=\"{y}\" textLength=\"{length}\" xml:space=\"preserve\">{text}</text>\n"
    )
}
