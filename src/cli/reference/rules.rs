//! Writes the reference page of the rules of `penta check`, with the examples that their tests run.

use super::{Blocks, code_block, prose, sentence, table};
use crate::quality::check::{RULES, reveal};

pub fn page() -> Blocks {
    let rows = RULES.iter().map(|rule| [format!("[`{0}`](#{0})", rule.name), rule.summary.into()]);
    let mut page = vec![
        "# Rules".into(),
        "What [`penta check`](../checks.md) looks for. `penta check --explain RULE` says the same, \
         and\n[`check.severity`](config.md#check) makes a rule an error, a warning or off."
            .into(),
        table(["Rule", "Holds that"], rows),
    ];
    for rule in &RULES {
        page.push(format!("## {}", rule.name));
        page.push(prose(&format!("{} {}", sentence(rule.summary), rule.explanation)));
        for (verdict, files) in [("Bad", rule.bad), ("Good", rule.good)] {
            for (at, (path, text)) in files.iter().enumerate() {
                let lines: Vec<_> = text.lines().map(reveal).collect();
                page.push(match at {
                    0 => format!("**{verdict}**, in `{path}`:"),
                    _ => format!("with `{path}`:"),
                });
                page.push(code_block("markdown", &lines.join("\n")));
            }
        }
    }
    page
}
