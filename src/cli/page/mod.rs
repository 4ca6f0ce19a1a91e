//! Lays out text for a person to read.
//!
//! Everything that goes on a page is cleaned of terminal escapes and invisible characters here, so
//! no command has to remember to. `wrap` breaks lines to fit a terminal, and `table` lays out
//! tables. Lines are left whole for a pipe.

mod table;
mod wrap;

use std::fmt::Display;
use std::io::{IsTerminal, stderr, stdout};
use std::path::Path;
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

/// The environment variable that sets the width of text, in place of the terminal's width. It also
/// applies to a pipe.
pub const COLUMNS_VARIABLE: &str = "PENTA_COLUMNS";
/// The most columns at the start of a line that count as a label. Wrapped text stays to the right
/// of a label.
const WIDEST_LABEL: usize = 16;

/// Styled text that a command builds up line by line, and prints at the end.
pub struct Page {
    text: String,
    /// How many columns the last line has filled.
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

    /// Returns the page's text, and leaves the page empty.
    pub fn finish(&mut self) -> String {
        self.column = 0;
        std::mem::take(&mut self.text)
    }

    /// Adds text without ending the line. The text is never wrapped.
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

    /// Adds styled text and ends the line. Long text wraps below its label or its own indent.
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

    /// Adds text without wrapping it, and ends the line. This is for text that may be copied, such
    /// as a command, a diff or a file's content.
    pub fn verbatim(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.span(style, text.to_string().trim_end()).blank()
    }

    /// Ends the current line, or adds a blank line if the last line has already ended.
    pub fn blank(&mut self) -> &mut Self {
        self.span(PLAIN, '\n')
    }

    /// Adds text and ends the line. Long text wraps to the given indent.
    pub fn hanging(&mut self, style: Style, line: &str, indent: usize) -> &mut Self {
        self.wrapped(style, line, indent).blank()
    }

    fn wrapped(&mut self, style: Style, line: &str, indent: usize) -> &mut Self {
        let Some(width) = self.width else { return self.span(style, line.trim_end()) };
        let first_width = width.saturating_sub(self.column);
        let later_width = width.saturating_sub(indent);
        let lines = wrap::lines(line, first_width, later_width);
        self.span(style, lines.join(&format!("\n{:indent$}", "")))
    }

    /// Tells whether a text fits on the rest of the current line.
    pub fn has_room_for(&self, text: &str) -> bool {
        self.width.is_none_or(|width| self.column + text.width() <= width)
    }

    /// Adds a line with a field's name as its label, followed by the value.
    pub fn field(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.span(DIM, format_args!("{name:<10} "))
            .line(value.to_string().trim_end().replace('\n', "\n           "))
    }

    /// Suggests a command that the reader may want to run next. The command gets a line of its own
    /// if it does not fit after its description.
    pub fn next(&mut self, what: &str, command: impl Display) -> &mut Self {
        let indent = what.len() - what.trim_start().len();
        self.wrapped(PLAIN, &format!("{what}:"), indent);
        if self.has_room_for(&format!(" {command}")) {
            self.span(PLAIN, ' ');
        } else {
            self.span(PLAIN, format_args!("\n{:indent$}  ", ""));
        }
        self.verbatim(CYAN, command)
    }

    /// Adds an error or a warning after `label`, with its hint on the next line.
    pub fn problem(&mut self, label: &str, style: Style, error: &Error) -> &mut Self {
        self.span(style.bold(), format_args!("{label}: "))
            .line(error.to_string().replace('\n', "\n  "));
        if let Some(hint) = &error.hint {
            self.span(CYAN, "  hint: ").line(hint);
        }
        self
    }

    /// Adds a titled table of one agent's runs, unless there are no runs.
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

    /// Adds text that another renderer has styled. The caller must already have removed terminal
    /// escapes and invisible characters from what it gave to that renderer.
    pub fn rendered(&mut self, text: &str) -> &mut Self {
        self.text += text;
        self.blank()
    }
}

/// Puts a text on one line, which is cut to `max` characters on a terminal and left whole for a
/// pipe.
pub fn brief(text: &str, max: usize) -> String {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| stdout().is_terminal());
    text::line(text, if *IS_TERMINAL { max } else { usize::MAX })
}

/// Shortens a path below the home folder to start with `~`.
pub fn from_home(path: &str) -> String {
    let below = std::env::home_dir().and_then(|home| Path::new(path).strip_prefix(home).ok());
    below.map_or_else(|| path.to_owned(), |below| format!("~/{}", below.display()))
}

/// Formats a rate of success, always with its sample size and the number of unverified runs.
pub fn rate(tally: &Tally) -> String {
    tally.rate_in_words().unwrap_or_else(|| "-".into())
}

/// Formats a time to the minute, in the reader's time zone.
pub fn time(time: Option<Timestamp>) -> String {
    time.map_or("-".into(), |time| {
        jiff::tz::TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
    })
}

/// Formats the date of a time, in the reader's time zone.
pub fn date(moment: Option<Timestamp>) -> String {
    time(moment).split(' ').next().unwrap_or_default().to_owned()
}

/// Returns an enum variant's name as `--json` spells it, with spaces in place of underscores.
pub fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| Some(name.as_str()?.replace('_', " ")))
        .unwrap_or_default()
}
