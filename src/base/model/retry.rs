//! Retries failed model calls, and decides how long to wait between tries.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

use super::attempt::{Fault, Retry};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// The longest `Retry-After` that penta waits for. If a server asks for more, the next back end is
/// tried instead.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);

/// Repeats `call` until it gives an answer, or until the retries or the time run out. The error
/// describes the last failure and the one before it.
pub fn until_answered(
    retries: u8,
    deadline: Instant,
    mut call: impl FnMut() -> Result<String, Fault>,
) -> Result<String, String> {
    let mut retried = 0;
    let mut previous_cause = None;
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
                retried += 1;
                previous_cause = Some(cause);
                continue;
            }
            Some(pause) => {
                cause = format!(
                    "a retry would have to wait {:.0} s, which is too long: {cause}",
                    pause.as_secs_f64().ceil()
                );
            }
            None => {}
        }
        return Err(match previous_cause {
            Some(previous_cause) if previous_cause == cause => {
                format!("{} times: {cause}", retried + 1)
            }
            Some(previous_cause) => format!("{cause}; before that: {previous_cause}"),
            None => cause,
        });
    }
}

/// Returns the pause before a retry. It doubles with each retry, and has random jitter so that
/// parallel calls do not all retry at once.
fn backoff(retried: u8) -> Duration {
    let spread = fastrand::f64() / 4.0;
    (FIRST_PAUSE * (1 << retried.min(8))).min(LONGEST_PAUSE).mul_f64(1.0 - spread)
}

/// Parses a `Retry-After` header, which holds seconds or a date, into the time to wait.
pub fn parse_retry_after(header: &str, now: Timestamp) -> Option<Duration> {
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
            assert_eq!(
                super::parse_retry_after(header, now).map(|it| it.as_millis()),
                millis,
                "{header}"
            );
        }
        assert_eq!(super::parse_retry_after("1e99", now), Some(std::time::Duration::MAX));
    }
}
