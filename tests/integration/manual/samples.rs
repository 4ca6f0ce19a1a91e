//! Tests that penta accepts the manual's sample settings and sample runs without a warning.

use super::assert_none;
use super::page::{Block, Page};
use crate::support::sandbox::Sandbox;

fn blocks(is_wanted: impl Fn(&[&str]) -> bool) -> Vec<Block> {
    let all = Page::all().into_iter().flat_map(|page| page.blocks);
    let wanted = Vec::from_iter(all.filter(|block| is_wanted(&block.info())));
    assert!(!wanted.is_empty());
    wanted
}

#[test]
fn sample_settings_load_without_a_warning() {
    let repo = Sandbox::empty();
    let settings = blocks(|info| matches!(info, ["yaml"] | ["yaml", "config"]));
    assert_none(settings.iter().filter_map(|block| {
        repo.configure(&block.text);
        let found = repo.penta(&["check", "--json"]).json();
        (found != serde_json::json!([])).then(|| format!("{}: {found:#}", block.place))
    }));
}

#[test]
fn sample_runs_import_without_a_warning() {
    for block in blocks(|info| info.first() == Some(&"jsonl")) {
        let output =
            Sandbox::empty().penta_with_input(&["library", "import", "-", "--json"], &block.text);
        assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{}", block.place);
        assert_eq!(output.json()["added"], block.text.matches(r#""type":"run""#).count());
    }
}
