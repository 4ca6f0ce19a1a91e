//! Checks that a reviewer's reply which holds a blocker never counts as a pass, whatever else is in
//! the reply.

use serde_json::json;

use crate::quality::gate::findings;

pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let never_passes = |reply: &str| {
        let blocks = findings(reply).is_none_or(|all| all.iter().any(|it| it.severity.blocks()));
        assert!(blocks, "this passes: {reply}");
    };

    // The input is what the reviewer quotes from the deliverable.
    let quoting = json!({"findings": [{"severity": "P0", "quote": text}]}).to_string();
    let read = findings(&quoting).expect("a reply in the form that was asked for is read");
    assert_eq!(read[0].quote.trim(), text.trim());
    never_passes(&quoting[..quoting.len() - 2]);
    never_passes(&format!("- P0: `{}` leaks", text.replace('\n', " ")));

    // The input is the rest of the reply. Only thinking may take a finding back.
    let whole = r#"{"findings": [{"severity": "P0", "quote": "x = 1 / n"}]}"#;
    for blocker in [whole, &whole[..40], "- P0: `x = 1 / n` divides by zero"] {
        never_passes(&format!("{text}\n{blocker}"));
        if !text.contains("</think>") {
            never_passes(&format!("{blocker}\n{text}"));
        }
    }
}
