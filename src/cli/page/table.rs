//! Lays out tables, in the widest of three layouts that fits the terminal.

use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, PLAIN, Page};
use crate::base::text;

const GAP: &str = "  ";
/// The fewest columns into which a table's last column is wrapped.
const MIN_LAST_WIDTH: usize = 16;

impl Page {
    /// Adds a table. A title that starts with `>` marks a right-aligned column of numbers. A `?`
    /// before that marks a column that is left out if it is empty, which the last cannot be.
    ///
    /// Only the last column wraps, so ids and names stay whole. If the last column does not fit, it
    /// goes below its row. If the other columns do not fit either, each row becomes a paragraph.
    pub fn table<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> &mut Self {
        let rows = rows.into_iter().map(|row| row.map(|cell| text::line(&cell, usize::MAX)));
        let rows: Vec<_> = rows.collect();
        let is_numeric = titles.map(|title| title.trim_start_matches('?').starts_with('>'));
        let is_left_out: [bool; N] = std::array::from_fn(|at| {
            titles[at].starts_with('?') && rows.iter().all(|row| row[at].is_empty())
        });
        let shown = || (0..N - 1).filter(|&at| !is_left_out[at]);
        let titles = titles.map(|title| title.trim_start_matches(['?', '>']).to_owned());
        let rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
        let widths: [usize; N] =
            std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
        let before_last: usize = shown().map(|at| widths[at] + GAP.len()).sum();
        let available = self.width.unwrap_or(usize::MAX);
        if before_last.saturating_sub(GAP.len()) > available {
            return self.paragraphs(&rows[0], &rows[1..]);
        }
        let is_below = before_last + widths[N - 1].min(MIN_LAST_WIDTH) > available;
        for (at, row) in rows.iter().enumerate() {
            let style = if at == 0 { BOLD } else { PLAIN };
            let padded = |at: usize| pad(&row[at], widths[at], is_numeric[at]);
            let start = shown().map(|at| padded(at) + GAP).collect::<String>();
            if row[N - 1].is_empty() {
                self.verbatim(style, start);
            } else if is_below {
                self.verbatim(style, start).styled(style, format_args!("{GAP}{}", row[N - 1]));
            } else {
                self.span(style, start).hanging(style, &padded(N - 1), before_last);
            }
        }
        self
    }

    /// Lays out each row of a table as a paragraph, in which every cell follows its column's title.
    fn paragraphs<const N: usize>(
        &mut self,
        titles: &[String; N],
        rows: &[[String; N]],
    ) -> &mut Self {
        for row in rows {
            let cells = titles.iter().zip(row).filter(|(_, cell)| !cell.is_empty());
            for (at, (title, cell)) in cells.enumerate() {
                let title = format!("{} ", title.to_lowercase());
                let title = title.trim_start();
                if at > 0 && !self.has_room_for(&format!("{GAP}{title}{cell}")) {
                    self.blank();
                }
                self.span(PLAIN, if at > 0 { GAP } else { "" }).span(DIM, title);
                self.wrapped(if at > 0 { PLAIN } else { BOLD }, cell, 2 * GAP.len());
            }
            self.blank();
        }
        self
    }
}

fn pad(cell: &str, width: usize, is_numeric: bool) -> String {
    let spaces = " ".repeat(width - cell.width());
    if is_numeric { spaces + cell } else { cell.to_owned() + &spaces }
}
