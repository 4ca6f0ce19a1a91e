//! Retries failed model calls, and decides how long to wait between tries.

use std::time::{Duration, Instant};

use super::attempt::{Fault, Retry};
use crate::base::http::backoff;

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
