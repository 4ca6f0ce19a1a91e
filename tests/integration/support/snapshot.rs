//! Compares all that a command printed with a snapshot in `tests/snapshots`.
//!
//! After a deliberate change of output, run the test with `INSTA_UPDATE=always` to rewrite its
//! snapshot, and read the change with `git diff`.

use std::panic::Location;

use super::sandbox::{Output, PENTA};

/// The patterns of text that differs between runs, each with its replacement. Ids and times keep
/// their width, so that the columns of a table still line up in a snapshot.
const FILTERS: [(&str, &str); 4] = [
    (r"/[^/\s]\S*/\.tmp\w{6}", "[tmp]"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[date and time.]"),
    (r"\b[0-9a-f]{12}\b", "[id........]"),
    (r"\b[0-9a-f]{10}\b", "[id......]"),
];

impl Output {
    /// Asserts that both output streams match the file `tests/snapshots/NAME.snap`. Use this for a
    /// whole screen, and [`Output::says`] for one phrase.
    #[track_caller]
    pub fn matches_snapshot(self, name: &str) -> Self {
        let mut printed = self.stdout.clone();
        if !self.stderr.is_empty() {
            printed += &format!("[stderr]\n{}", self.stderr);
        }
        if cfg!(windows) {
            let temporary = regex::Regex::new(r"[A-Z]:([\\/]\S*\.tmp\w{6}\S*)").unwrap();
            let with_slashes = |path: &regex::Captures<'_>| path[1].replace('\\', "/");
            printed = temporary
                .replace_all(&printed, with_slashes)
                .replace("Usage: penta.exe", "Usage: penta");
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("../../snapshots");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_description(format!("Asserted in {}", Location::caller().file()));
        settings.add_filter(&regex::escape(PENTA), "[path of penta]");
        for (pattern, replacement) in FILTERS {
            settings.add_filter(pattern, replacement);
        }
        settings.bind(|| insta::assert_snapshot!(name, printed));
        self
    }
}
