//! Configures the HTTP client that all of penta's requests use, and works out how long to wait
//! before a request is sent again.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::config::ConfigBuilder;
use ureq::http::HeaderMap;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);

/// Configures an HTTP client that trusts the system's certificates and follows no redirects, so
/// that an API key reaches only the address that it was meant for. The client returns every HTTP
/// status as a response, not as an error.
pub fn client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    // Installing the provider fails only if one is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and a far smaller build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .http_status_as_error(false)
}

/// Returns the pause before a retry. It doubles with each retry, and has random jitter so that
/// parallel calls do not all retry at once.
pub fn backoff(retried: u8) -> Duration {
    let spread = fastrand::f64() / 4.0;
    (FIRST_PAUSE * (1 << retried.min(8))).min(LONGEST_PAUSE).mul_f64(1.0 - spread)
}

/// Returns the pause that a response asks for before a retry. `retry-after-ms` is no standard, but
/// model servers send it, and it is more exact than `Retry-After`.
pub fn requested_pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let millis = header("retry-after-ms").and_then(|it| it.trim().parse::<f64>().ok());
    let exact = millis.and_then(|it| Duration::try_from_secs_f64(it / 1000.0).ok());
    exact.or_else(|| parse_retry_after(header("retry-after")?, Timestamp::now()))
}

/// Parses a `Retry-After` header, which holds seconds or a date, into the time to wait.
fn parse_retry_after(header: &str, now: Timestamp) -> Option<Duration> {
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
