//! Defines the address from which workflows download penta.

use std::net::IpAddr;
use std::str::FromStr;

use ureq::http::Uri;

/// The repository that this program was released from. It is empty in a build from a checkout.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");

/// The URL of the folder that holds a release's files. It is safe to write into a workflow.
#[derive(Debug, Clone)]
pub struct Release(String);

impl Release {
    /// Chooses the release of penta that the GitHub workflows download, given the one that they use
    /// now. A URL that the user chose is kept, and a URL in penta's own repository is replaced by
    /// that of the running version.
    pub(super) fn following(current: Option<Self>) -> Option<Self> {
        let downloads = format!("{REPOSITORY}/releases/download/");
        let own = || format!("{downloads}v{}", env!("CARGO_PKG_VERSION")).parse().ok();
        current.filter(|it| !it.0.starts_with(&downloads)).or_else(own)
    }

    pub fn url(&self) -> &str {
        &self.0
    }
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Other characters could be a password or a token, or be read as YAML or an expression.
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~/:%+".contains(c)) {
            return Err(
                "this URL is written into a workflow, so it may hold only letters, digits and - . _ ~ / : % +",
            );
        }
        let url = text.parse::<Uri>().unwrap_or_default();
        let is_loopback = |host: &str| {
            host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        };
        match (url.scheme_str(), url.host()) {
            (Some("https"), Some(_)) => {}
            (Some("http"), Some(host)) if is_loopback(host) => {}
            _ => return Err("give the https:// address of the folder that holds install.sh"),
        }
        Ok(Self(text.trim_end_matches('/').to_owned()))
    }
}
