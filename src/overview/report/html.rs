//! The page: a fixed shell, style and script around the desk as JSON.
//!
//! No text of the desk is ever written as markup. The script makes text nodes of it, and the
//! shell's Content-Security-Policy lets nothing else run or load.

use serde::Serialize;

use crate::base::trace;
use crate::base::{Context, Result, hash, text};

const SHELL: &str = include_str!("../../../templates/report/page.html");
const STYLE: &str = include_str!("../../../templates/report/page.css");
/// Modules, each after those that it imports. On the page they are one, without their imports.
const SCRIPTS: [&str; 7] = [
    include_str!("../../../templates/report/common.js"),
    include_str!("../../../templates/report/agents.js"),
    include_str!("../../../templates/report/runs.js"),
    include_str!("../../../templates/report/chart.js"),
    include_str!("../../../templates/report/lessons.js"),
    include_str!("../../../templates/report/work.js"),
    include_str!("../../../templates/report/page.js"),
];

/// Near the start of every page, by which an earlier one is known.
pub const MARK: &str = r#"<meta name="generator" content="penta report">"#;

pub fn page(desk: &impl Serialize) -> Result<String> {
    let mut data = serde_json::to_value(desk).could_not("write the page")?;
    trace::each_string(&mut data, &mut |words| *words = text::visible(words).into_owned());
    // With no `<` in it, nothing can close the element that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    let script =
        text::pattern("(?m)^import [^;]*;").replace_all(&SCRIPTS.concat(), "").into_owned();
    // The data goes in last, so that nothing in it is taken for a slot. It cannot know its own hash.
    Ok(SHELL
        .replace("{{nonce}}", &hash::of(&[&data]))
        .replace("{{style}}", STYLE)
        .replace("{{script}}", &script)
        .replace("{{data}}", &data))
}
