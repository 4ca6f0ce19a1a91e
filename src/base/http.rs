//! Configures the HTTP client that all of penta's requests use.

use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
