//! Makes progress bars. They are drawn only on a terminal, and clear themselves when dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::archive::Progress;

pub fn of_import() -> ProgressBar {
    bar("Importing {wide_bar} {bytes}/{total_bytes}")
}

pub fn of_reading() -> ProgressBar {
    bar("Reading {wide_bar} {bytes}/{total_bytes}")
}

pub fn of_trials() -> ProgressBar {
    let bar = bar("{wide_bar} {pos}/{len} trials, {elapsed}");
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}

fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

impl Progress for ProgressBar {
    fn expect(&self, total: u64) {
        self.set_length(total);
    }

    fn advance(&self, bytes: u64) {
        self.inc(bytes);
    }
}
