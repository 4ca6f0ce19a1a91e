//! Works out when ticks and daily reports are due, as pure functions of the time.
//!
//! The clock is divided into fixed intervals, and work is due when the clock is in another interval
//! than it was last time. So the schedule does not drift, and after a sleep the work is due once.

use std::num::NonZeroU16;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// The schedule of ticks, as the minutes between two ticks. It goes by UTC, which has no skipped or
/// repeated hours.
#[derive(Debug, Clone, Copy)]
pub struct Every(pub NonZeroU16);

/// The schedule of daily reports: one for each day, at a local time.
#[derive(Debug, Clone)]
pub struct Daily {
    pub time: Time,
    pub zone: TimeZone,
}

impl Every {
    pub fn is_due(self, last: Option<Timestamp>, now: Timestamp) -> bool {
        last.is_none_or(|last| self.next(last) != self.next(now))
    }

    pub fn next(self, now: Timestamp) -> Timestamp {
        let seconds = i64::from(self.0.get()) * 60;
        Timestamp::from_second((now.as_second().div_euclid(seconds) + 1) * seconds)
            .unwrap_or(Timestamp::MAX)
    }
}

impl Daily {
    /// Returns the latest day whose report time has passed.
    pub fn latest(&self, now: Timestamp) -> Date {
        let today = self.zone.to_datetime(now).date();
        let mut days = std::iter::successors(Some(today), |day| day.yesterday().ok());
        days.find(|&day| self.report_time(day) <= now).unwrap_or(today)
    }

    /// Returns the day whose report is due, given the day of the last report, or `None` if no
    /// report is due.
    ///
    /// Setting the clock back a little does not repeat a report. A clock that is set back by more
    /// than two days was wrong before, and waiting for it to catch up would stop the reports.
    pub fn due(&self, last: Date, now: Timestamp) -> Option<Date> {
        let day = self.latest(now);
        (day > last || last.duration_since(day) > SignedDuration::from_hours(48)).then_some(day)
    }

    pub fn next(&self, now: Timestamp) -> Timestamp {
        self.latest(now).tomorrow().map_or(Timestamp::MAX, |day| self.report_time(day))
    }

    /// Returns when a day's report is due. A time that daylight saving skips is moved later by the
    /// length of the gap, and a time that occurs twice counts at its first occurrence.
    fn report_time(&self, day: Date) -> Timestamp {
        self.zone.to_timestamp(day.to_datetime(self.time)).unwrap_or(Timestamp::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    /// Makes a daily schedule in Berlin's time zone, from a rule that needs no time zone database.
    fn daily(time: &str) -> Daily {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        Daily { time: time.parse().unwrap(), zone }
    }

    /// Lists the reports of a watcher that starts at the first given moment and wakes at the
    /// others.
    fn reports(daily: &Daily, moments: impl IntoIterator<Item = Timestamp>) -> Vec<String> {
        let (mut last, mut written) = (None, Vec::new());
        for now in moments {
            if let Some(day) = daily.due(*last.get_or_insert(daily.latest(now)), now) {
                written.push(format!("{day} at {now}"));
                last = Some(day);
            }
        }
        written
    }

    fn quarters(from: &str, hours: i64) -> impl Iterator<Item = Timestamp> {
        let from = at(from);
        (0..hours * 4).map(move |it| from + SignedDuration::from_mins(it * 15))
    }

    #[test]
    fn every_day_of_a_year_has_one_report_whatever_its_time() {
        for time in ["00:00", "02:00", "02:30", "03:00", "21:00", "23:59"] {
            let written = reports(&daily(time), quarters("2026-01-01T12:00Z", 365 * 24));
            let days: std::collections::BTreeSet<_> = written.iter().map(|it| &it[..10]).collect();
            assert_eq!((written.len(), days.len()), (365, 365), "{time}");
        }
    }

    #[test]
    fn a_skipped_time_comes_later_and_a_repeated_one_counts_once() {
        let daily = daily("02:30");
        let (spring, autumn) =
            (quarters("2026-03-28T12:00Z", 24), quarters("2026-10-24T12:00Z", 24));
        assert_eq!(reports(&daily, spring), ["2026-03-29 at 2026-03-29T01:30:00Z"]);
        assert_eq!(reports(&daily, autumn), ["2026-10-25 at 2026-10-25T00:30:00Z"]);
        assert_eq!(daily.next(at("2026-10-25T00:30Z")), at("2026-10-26T01:30Z"));
    }

    #[test]
    fn a_sleep_of_days_ends_in_one_report() {
        let moments = ["2026-01-05T10:00Z", "2026-01-09T07:00Z", "2026-01-09T07:15Z"].map(at);
        assert_eq!(reports(&daily("21:00"), moments), ["2026-01-08 at 2026-01-09T07:00:00Z"]);
    }

    #[test]
    fn a_clock_set_back_neither_repeats_nor_silences_reports() {
        let evening = || quarters("2026-01-05T19:00Z", 2);
        assert_eq!(reports(&daily("21:00"), evening().chain(evening())).len(), 1);
        let corrected = quarters("2036-01-05T19:00Z", 2).chain(evening());
        let written = reports(&daily("21:00"), corrected);
        assert_eq!(written.last().unwrap(), "2026-01-05 at 2026-01-05T20:00:00Z");
    }

    #[test]
    fn a_tick_is_due_once_in_each_stretch_even_if_a_timer_is_late() {
        let every = Every(NonZeroU16::new(15).unwrap());
        let is_due = |now| every.is_due(Some(at("2026-01-05T10:00:40Z")), at(now));
        assert!(!is_due("2026-01-05T10:14:59Z"));
        assert!(
            ["2026-01-05T10:15:01Z", "2026-01-08T10:00:40Z", "2026-01-05T09:00:00Z"]
                .into_iter()
                .all(is_due)
        );
        assert_eq!(every.next(at("2026-01-05T10:15Z")), at("2026-01-05T10:30Z"));
    }
}
