//! Builds the review desk's HTML: a fixed template, style and script around the data as JSON.
//!
//! No text from the data is ever written as markup. The script makes text nodes of it, and the
//! template's Content-Security-Policy lets nothing else run or load.

use serde::Serialize;

use crate::base::trace;
use crate::base::{Context, Result, hash, text};

const TEMPLATE: &str = include_str!("../../../templates/report/page.html");
const STYLE: &str = include_str!("../../../templates/report/page.css");
/// The page's JavaScript modules, each after the modules that it imports. They are joined into one
/// script, with their `import` statements removed.
const SCRIPTS: [&str; 13] = [
    include_str!("../../../templates/report/common.js"),
    include_str!("../../../templates/report/lists.js"),
    include_str!("../../../templates/report/agents.js"),
    include_str!("../../../templates/report/runs.js"),
    include_str!("../../../templates/report/chart.js"),
    include_str!("../../../templates/report/success.js"),
    include_str!("../../../templates/report/cost.js"),
    include_str!("../../../templates/report/lessons.js"),
    include_str!("../../../templates/report/topics.js"),
    include_str!("../../../templates/report/errors.js"),
    include_str!("../../../templates/report/work.js"),
    include_str!("../../../templates/report/navigation.js"),
    include_str!("../../../templates/report/page.js"),
];

/// The tag near the start of every report, by which a file is recognised as an earlier report.
pub const MARK: &str = r#"<meta name="generator" content="penta report">"#;

/// Returns the whole HTML page, with the given data embedded as JSON.
pub fn page(page_data: &impl Serialize) -> Result<String> {
    let mut data = serde_json::to_value(page_data).could_not("write the page")?;
    trace::each_string(&mut data, &mut |words| *words = text::visible(words).into_owned());
    // With every `<` escaped, no text in the data can close the `<script>` element that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    let script =
        text::pattern("(?m)^import [^;]*;").replace_all(&SCRIPTS.concat(), "").into_owned();
    // The data goes in last, so that none of its text is taken for a placeholder. The nonce is the
    // data's hash, which the data itself cannot contain.
    Ok(TEMPLATE
        .replace("{{nonce}}", &hash::of(&[&data]))
        .replace("{{style}}", STYLE)
        .replace("{{script}}", &script)
        .replace("{{data}}", &data))
}
