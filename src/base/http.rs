//! The one way to speak HTTP.

use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client that trusts the system's certificates and follows no redirect, so that a key reaches
/// only the address that it was meant for. Any status is a response, not an error.
pub fn client(timeout: Duration) -> ConfigBuilder<AgentScope> {
    // This fails only if it has been done already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and a far smaller build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .http_status_as_error(false)
}
