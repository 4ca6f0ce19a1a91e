//! Draws a small bar chart of the cost over time, or of the tokens if none has a price.

use jiff::civil::Date;

use crate::base::cost::dollars;
use crate::base::text;
use crate::cli::page::{CYAN, DIM, Page};
use crate::overview::insights::Row;

/// The height of the bar chart in `penta insights`, in lines of text.
const HEIGHT: usize = 4;
/// The characters with which the bar chart is drawn, which fill a cell from none to eight eighths
/// of its height.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// How many terminal columns to the left of the bar chart hold its scale.
const MARGIN: usize = 9;
/// The most terminal columns that the bars of the chart in `penta insights` take together. If fewer
/// than `MIN_WIDTH` are available, no chart is drawn.
const MAX_WIDTH: usize = 70;
const MIN_WIDTH: usize = 36;
/// The most terminal columns that one bar of the chart takes, including the gap after it.
const MAX_BAR_WIDTH: usize = 4;

pub struct Chart {
    bars: Vec<f64>,
    bar_width: usize,
    days_per_bar: usize,
    first: Date,
    last: Date,
    shows_cost: bool,
}

impl Chart {
    /// Lays out the bar chart of cost or tokens over time, for output of the given width. Returns
    /// `None` if there is too little room, or if all the tokens were used on one day.
    pub fn of(days: &[Row<Option<Date>>], page_width: Option<usize>) -> Option<Self> {
        let width = page_width.map_or(MAX_WIDTH, |it| it.saturating_sub(MARGIN).min(MAX_WIDTH));
        let used = days.iter().filter(|day| day.spending.tokens.total > 0);
        let used = Vec::from_iter(used.filter_map(|day| Some((day.name?, &day.spending))));
        let ([(first, _), .., (last, _)], MIN_WIDTH..) = (&used[..], width) else { return None };
        let days_after_first = |day: Date| (day.duration_since(*first).as_hours() / 24) as usize;
        let span = days_after_first(*last) + 1;
        let days_per_bar = if span <= width { 1 } else { 7 * span.div_ceil(7 * width) };

        let shows_cost = used.iter().any(|(_, spending)| spending.cost.cost_usd > 0.0);
        let mut bars = vec![0.0; span.div_ceil(days_per_bar)];
        for (day, spending) in &used {
            bars[days_after_first(*day) / days_per_bar] +=
                if shows_cost { spending.cost.cost_usd } else { spending.tokens.total as f64 };
        }
        let bar_width = (width / bars.len()).min(MAX_BAR_WIDTH);
        Some(Self { bars, bar_width, days_per_bar, first: *first, last: *last, shows_cost })
    }

    pub fn draw(&self, page: &mut Page) {
        let highest = self.bars.iter().copied().fold(0.0, f64::max);
        let scale = match highest {
            tokens if !self.shows_cost => text::rounded(tokens as u64),
            cost if cost < 100.0 => dollars(cost),
            cost => format!("${}", text::number(cost.round() as u64)),
        };
        for line in (0..HEIGHT).rev() {
            let label = if line == HEIGHT - 1 { scale.as_str() } else { "" };
            let bars: String = self.bars.iter().map(|bar| self.part(bar / highest, line)).collect();
            page.span(DIM, format_args!("{label:>0$} │", MARGIN - 2)).verbatim(CYAN, bars);
        }
        page.verbatim(DIM, format_args!("{:MARGIN$}{}", "", self.caption()));
    }

    /// Draws the part of a chart's bar that lies on one line of text, counted from the bottom. A
    /// bar whose value is not zero is always visible.
    fn part(&self, share_of_highest: f64, line: usize) -> String {
        let eighths = (share_of_highest * (8 * HEIGHT) as f64).ceil() as usize;
        let block = BLOCKS[eighths.saturating_sub(8 * line).min(8)].to_string();
        match self.bar_width {
            1 => block,
            width => block.repeat(width - 1) + " ",
        }
    }

    /// Returns the line below the bar chart: the first and the last date, and between them what a
    /// bar stands for, such as "cost per day".
    fn caption(&self) -> String {
        let what = if self.shows_cost { "cost" } else { "tokens" };
        let unit = match self.days_per_bar {
            1 => format!("{what} per day"),
            7 => format!("{what} per week"),
            days => format!("{what} per {} weeks", days / 7),
        };
        let (first, last) = (self.first.to_string(), self.last.to_string());
        let width = self.bars.len() * self.bar_width - usize::from(self.bar_width > 1);
        match width.saturating_sub(first.len() + last.len()) {
            between if between < unit.len() + 2 => format!("{unit} from {first}"),
            between => format!("{first}{unit:^between$}{last}"),
        }
    }
}
