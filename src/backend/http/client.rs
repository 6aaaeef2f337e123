//! An HTTP client for one address that the user has named.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::{Client, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// On failure it gives the cause, in words.
pub fn http_client(address: &str) -> Result<Client, String> {
    let url = Url::parse(address).map_err(|cause| cause.to_string())?;
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let this_machine = host == "localhost"
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
    // A redirect would carry the key to a host that the user never named.
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() == "http" {
        // Loading the system's certificates would cost more than the rest of a turn.
        builder = builder.tls_certs_only([]);
    }
    if this_machine {
        builder = builder.no_proxy();
    }
    builder.build().map_err(|cause| format!("Cannot set up HTTPS: {}", root_cause(&cause)))
}

/// The outer errors only repeat the URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
