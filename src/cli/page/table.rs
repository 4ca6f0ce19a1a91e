//! Tables, in the widest of three layouts that the terminal has room for.

use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, PLAIN, Page};
use crate::base::text;

const GAP: &str = "  ";
/// The least that is worth wrapping the last column in.
const NARROWEST: usize = 16;

impl Page {
    /// A title that starts with `>` is for a column of numbers. Only the last column wraps, so ids
    /// and names stay whole. With no room for it, it goes below its row, and with none for the
    /// others each row becomes a paragraph.
    pub fn table<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> &mut Self {
        let is_numeric = titles.map(|title| title.starts_with('>'));
        let titles = titles.map(|title| title.trim_start_matches('>').to_owned());
        let rows = rows.into_iter().map(|row| row.map(|cell| text::line(&cell, usize::MAX)));
        let rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
        let widths: [usize; N] =
            std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
        let before_last: usize = widths[..N - 1].iter().map(|width| width + GAP.len()).sum();
        let room = self.width.unwrap_or(usize::MAX);
        if before_last.saturating_sub(GAP.len()) > room {
            return self.paragraphs(&rows[0], &rows[1..]);
        }
        let is_below = before_last + widths[N - 1].min(NARROWEST) > room;
        for (at, row) in rows.iter().enumerate() {
            let style = if at == 0 { BOLD } else { PLAIN };
            let padded = |at: usize| pad(&row[at], widths[at], is_numeric[at]);
            let start = (0..N - 1).map(|at| padded(at) + GAP).collect::<String>();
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

    /// Each cell follows its title, and the cells of a row fill as many lines as they need.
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
