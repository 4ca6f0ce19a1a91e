//! When a call is worth making again, and how long to wait first.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::attempt::{Fault, Retry};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// A server that asks for more than this is given up on, in favour of the next.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);

/// The answer, or why there is none.
pub fn until_answered(
    retries: u8,
    deadline: Instant,
    mut call: impl FnMut() -> Result<String, Fault>,
) -> Result<String, String> {
    let (mut retried, mut before) = (0, None);
    loop {
        let Fault { mut cause, retry, .. } = match call() {
            Ok(text) => return Ok(text),
            Err(fault) => fault,
        };
        let pause = match retry {
            Retry::Never => None,
            Retry::Soon => Some(backoff(retried)),
            Retry::After(pause) => Some(pause),
        };
        let left = deadline.saturating_duration_since(Instant::now());
        match pause.filter(|_| retried < retries) {
            Some(pause) if pause < left.min(LONGEST_RETRY_AFTER) => {
                std::thread::sleep(pause);
                (retried, before) = (retried + 1, Some(cause));
                continue;
            }
            Some(pause) => {
                cause =
                    format!("no time to wait {:.0} s after: {cause}", pause.as_secs_f64().ceil());
            }
            None => {}
        }
        return Err(match before {
            Some(before) if before == cause => format!("{} times: {cause}", retried + 1),
            Some(before) => format!("{cause}; before that: {before}"),
            None => cause,
        });
    }
}

/// Doubles each time, and is spread so that parallel calls do not all come back at once.
fn backoff(retried: u8) -> Duration {
    let spread = fastrand::f64() / 4.0;
    (FIRST_PAUSE * (1 << retried.min(8))).min(LONGEST_PAUSE).mul_f64(1.0 - spread)
}

/// The wait that a `Retry-After` header asks for, in seconds or as a date.
pub fn after(header: &str, now: Timestamp) -> Option<Duration> {
    match header.trim().parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        Ok(_) => None,
        Err(_) => {
            let date = DateTimeParser::new().parse_timestamp(header.trim()).ok()?;
            Some(date.duration_since(now).try_into().unwrap_or_default())
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-03-02T10:00:00Z".parse().unwrap();
        for (header, millis) in [
            ("3", Some(3000)),
            (" 0.5 ", Some(500)),
            ("Mon, 02 Mar 2026 10:00:07 GMT", Some(7000)),
            ("Mon, 02 Mar 2026 09:00:00 GMT", Some(0)),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(super::after(header, now).map(|it| it.as_millis()), millis, "{header}");
        }
        assert_eq!(super::after("1e99", now), Some(std::time::Duration::MAX));
    }
}
