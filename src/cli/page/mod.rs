//! Text for a person to read. Everything that goes on a page is cleaned of terminal escapes and
//! invisible characters here, so no command has to remember to. Lines are wrapped to fit a terminal,
//! and are left whole for a pipe.

mod table;
mod wrap;

use std::fmt::Display;
use std::io::{IsTerminal, stderr, stdout};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use terminal_size::{Height, Width, terminal_size_of};
use unicode_width::UnicodeWidthStr;

use crate::base::{Error, text};
use crate::store::cache::Tally;
use crate::store::journal::RunRecord;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// The width to lay text out for, in place of the terminal's. It holds for a pipe too.
pub const COLUMNS_VARIABLE: &str = "PENTA_COLUMNS";
/// A start of a line that is no wider is a label, and wrapped text stays to its right.
const WIDEST_LABEL: usize = 16;

pub struct Page {
    text: String,
    /// The columns that the last line has filled.
    column: usize,
    width: Option<usize>,
}

impl Page {
    pub fn for_stdout() -> Self {
        Self::new(terminal_size_of(stdout()))
    }

    pub fn for_stderr() -> Self {
        Self::new(terminal_size_of(stderr()))
    }

    fn new(terminal: Option<(Width, Height)>) -> Self {
        let asked = std::env::var(COLUMNS_VARIABLE).ok().and_then(|columns| columns.parse().ok());
        let width = asked.or(terminal.map(|(Width(columns), _)| columns.into()));
        Self { text: String::new(), column: 0, width: width.filter(|&columns| columns > 0) }
    }

    pub fn width(&self) -> Option<usize> {
        self.width
    }

    pub fn finish(&mut self) -> String {
        self.column = 0;
        std::mem::take(&mut self.text)
    }

    /// Text that the line goes on after. It is never wrapped.
    pub fn span(&mut self, style: Style, text: impl Display) -> &mut Self {
        let text = text.to_string();
        let text = text::visible(&text);
        self.text += &format!("{style}{text}{style:#}");
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => last.width(),
            None => self.column + text.width(),
        };
        self
    }

    /// The rest of a line, which is wrapped below its label or its own indent.
    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        for line in text::visible(text.to_string().trim_end()).split('\n') {
            let indent = line.len() - line.trim_start_matches([' ', '-']).len();
            let is_labelled = self.column <= WIDEST_LABEL && !line.starts_with([':', '.']);
            self.hanging(style, line, if is_labelled { self.column + indent } else { 2 });
        }
        self
    }

    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.styled(PLAIN, text)
    }

    /// The rest of a line that is copied as it is: a command, a diff, or a file's text.
    pub fn verbatim(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.span(style, text.to_string().trim_end()).blank()
    }

    /// Ends the line, which after a whole line leaves a blank one.
    pub fn blank(&mut self) -> &mut Self {
        self.span(PLAIN, '\n')
    }

    fn hanging(&mut self, style: Style, line: &str, indent: usize) -> &mut Self {
        self.wrapped(style, line, indent).blank()
    }

    fn wrapped(&mut self, style: Style, line: &str, indent: usize) -> &mut Self {
        let Some(width) = self.width else { return self.span(style, line.trim_end()) };
        let (room, later) = (width.saturating_sub(self.column), width.saturating_sub(indent));
        let lines = wrap::lines(line, room, later);
        self.span(style, lines.join(&format!("\n{:indent$}", "")))
    }

    fn has_room_for(&self, text: &str) -> bool {
        self.width.is_none_or(|width| self.column + text.width() <= width)
    }

    pub fn field(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.span(DIM, format_args!("{name:<10} "))
            .line(value.to_string().trim_end().replace('\n', "\n           "))
    }

    /// A command that the reader may want next. It gets a line of its own if it needs one.
    pub fn next(&mut self, what: &str, command: impl Display) -> &mut Self {
        let indent = what.len() - what.trim_start().len();
        self.wrapped(PLAIN, &format!("{what}:"), indent);
        if self.has_room_for(&format!(" {command}")) {
            self.span(PLAIN, ' ')
        } else {
            self.span(PLAIN, format_args!("\n{:indent$}  ", ""))
        }
        .verbatim(CYAN, command)
    }

    pub fn problem(&mut self, label: &str, style: Style, error: &Error) -> &mut Self {
        self.span(style.bold(), format_args!("{label}: "))
            .line(error.to_string().replace('\n', "\n  "));
        if let Some(hint) = &error.hint {
            self.span(CYAN, "  hint: ").line(hint);
        }
        self
    }

    /// A titled table of one agent's runs, if there are any.
    pub fn runs(&mut self, title: &str, runs: &[RunRecord]) -> &mut Self {
        if runs.is_empty() {
            return self;
        }
        let cells = |run: &RunRecord| {
            let task = brief(run.task.as_deref().unwrap_or("-"), 70);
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
            self.verbatim(style, line);
        }
        self
    }

    /// Text that another renderer has styled, from cleaned parts.
    pub fn rendered(&mut self, text: &str) -> &mut Self {
        self.text += text;
        self.blank()
    }
}

/// One line, which on a terminal is cut to `max` characters. A pipe gets all of it.
pub fn brief(text: &str, max: usize) -> String {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| stdout().is_terminal());
    text::line(text, if *IS_TERMINAL { max } else { usize::MAX })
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
