//! Formats the figures of a rule's impact, for both the terminal and the review desk.

use super::comparison::{Comparison, Measure};
use super::tally::{Cost, Counts};
use crate::base::stats::Effect;
use crate::base::text;

impl Counts {
    /// Says how often a rule applied, was given and was followed.
    pub fn in_words(&self) -> String {
        let assumed = match self.given_assumed {
            0 => String::new(),
            runs => format!(" ({} by their dates, with no hook's record)", text::number(runs)),
        };
        let followed = match (self.followed + self.not_followed, self.followed_unknown) {
            (0, 1..) => "Whether it was followed is unknown".into(),
            (_, 0) => self.followed_in_words(),
            (_, unknown) => {
                format!("{}, and unknown in {}", self.followed_in_words(), text::number(unknown))
            }
        };
        let (applied, given) = (text::count(self.applied, "run"), text::number(self.given));
        format!("Relevant to {applied}. Given in {given}{assumed}. {followed}.")
    }

    /// Says how many runs followed a rule, of those whose calls show whether they did.
    pub fn followed_in_words(&self) -> String {
        let judged = self.followed + self.not_followed;
        format!("Followed in {} of {}", text::number(self.followed), text::number(judged))
    }
}

impl Cost {
    /// Formats the conversations, the calls and the tokens.
    pub fn in_words(&self) -> [String; 3] {
        [
            format!("{} of {}", text::number(self.came_up), text::number(self.conversations)),
            text::number(self.calls),
            self.tokens.map_or("unknown".into(), text::number),
        ]
    }
}

impl Comparison {
    /// Formats the measure without the rule, the measure with it, and the change.
    pub fn in_words(&self) -> [String; 3] {
        let is_share = self.measure != Measure::CallsToRecover;
        let [without, with] = [&self.without, &self.with].map(|side| match side.mean {
            None => "no run".into(),
            Some(mean) if is_share => {
                format!("{:.0}% of {}", 100.0 * mean, text::number(side.runs))
            }
            Some(mean) => format!("{mean:.1} in {}", text::count(side.runs, "run")),
        });
        let signed =
            |it: f64| if is_share { format!("{:+.0}", 100.0 * it) } else { format!("{it:+.1}") };
        let change =
            self.effect.map_or("too few tasks".into(), |Effect { estimate, interval, .. }| {
                // With no spread to go by, an interval would claim certainty.
                let range = match interval.low == interval.high {
                    true => "in every task".into(),
                    false => format!("{} to {}", signed(interval.low), signed(interval.high)),
                };
                let unit = if is_share { "points" } else { "calls" };
                format!("{} {unit} ({range})", signed(estimate))
            });
        [without, with, change]
    }
}
