//! Text for a person to read. Everything that goes on a page is cleaned of terminal escapes and
//! invisible characters here, so no command has to remember to.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, Width, presets};
use jiff::Timestamp;

use crate::cache::Tally;
use crate::journal::RunRecord;
use crate::kit::{Error, text};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.0)
    }

    /// Text that the line goes on after.
    pub fn span(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.0 += &format!("{style}{}{style:#}", text::visible(&text.to_string()));
        self
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.span(style, text.to_string().trim_end()).blank()
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.styled(PLAIN, text)
    }

    /// Ends the line, which after a whole line leaves a blank one.
    pub fn blank(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn field(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.span(DIM, format_args!("{name:<10} "))
            .line(value.to_string().trim_end().replace('\n', "\n           "))
    }

    /// A command that the reader may want next.
    pub fn next(&mut self, what: &str, command: impl Display) -> &mut Self {
        self.span(PLAIN, format_args!("{what}: ")).styled(CYAN, command)
    }

    pub fn problem(&mut self, label: &str, style: Style, error: &Error) -> &mut Self {
        self.span(style.bold(), format_args!("{label}: "))
            .line(error.to_string().replace('\n', "\n  "));
        if let Some(hint) = &error.hint {
            self.span(CYAN, "  hint: ").line(hint);
        }
        self
    }

    /// A table that fits the terminal. A title that starts with `>` is for a column of numbers.
    pub fn table<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> &mut Self {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
        table.set_header(titles.map(|title| title.trim_start_matches('>')));
        table.add_rows(rows.into_iter().map(|row| row.map(|cell| text::line(&cell, usize::MAX))));
        for (column, title) in table.column_iter_mut().zip(titles) {
            column.set_padding((0, 2));
            // Only the last column wraps, so ids and names stay whole and can be copied.
            column.set_constraint(if column.index + 1 < N {
                ColumnConstraint::ContentWidth
            } else {
                ColumnConstraint::LowerBoundary(Width::Fixed(24))
            });
            column.set_cell_alignment(if title.starts_with('>') {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        for (at, line) in table.lines().enumerate() {
            self.styled(if at == 0 { BOLD } else { PLAIN }, line);
        }
        self
    }

    /// A titled table of one agent's runs, if there are any.
    pub fn runs(&mut self, title: &str, runs: &[RunRecord]) -> &mut Self {
        if runs.is_empty() {
            return self;
        }
        let cells = |run: &RunRecord| {
            let task = text::line(run.task.as_deref().unwrap_or("-"), 70);
            [run.id.short().to_owned(), time(run.started), run.outcome.to_string(), task]
        };
        self.blank()
            .styled(BOLD, title)
            .table(["RUN", "STARTED", "OUTCOME", "TASK"], runs.iter().map(cells))
    }

    pub fn diff(&mut self, diff: &str) -> &mut Self {
        for line in diff.lines() {
            let style = match line.as_bytes() {
                [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
                [b'+', ..] => GREEN,
                [b'-', ..] => RED,
                [b'@', ..] => CYAN,
                _ => PLAIN,
            };
            self.styled(style, line);
        }
        self
    }

    /// Text that another renderer has styled, from cleaned parts.
    pub fn rendered(&mut self, text: &str) -> &mut Self {
        self.0 += text;
        self.blank()
    }
}

/// A rate never stands without its sample size, or without how much of that is unverified.
pub fn rate(tally: &Tally) -> String {
    let Some(rate) = tally.rate() else { return "-".into() };
    let rate = format!("{} of {}", text::percent(rate), text::number(tally.decided()));
    match tally.unverified() {
        0 => rate,
        unverified => format!("{rate} ({} unverified)", text::number(unverified)),
    }
}

/// To the minute, in the reader's time zone.
pub fn time(time: Option<Timestamp>) -> String {
    time.map_or("-".into(), |time| {
        jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
    })
}

/// The day alone.
pub fn date(moment: Option<Timestamp>) -> String {
    time(moment).split(' ').next().unwrap_or_default().to_owned()
}

/// A variant's name as `--json` spells it, with spaces.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| Some(name.as_str()?.replace('_', " ")))
        .unwrap_or_default()
}
