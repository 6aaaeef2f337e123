//! What all of the program's HTTP clients have in common.

use std::net::IpAddr;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// A client for one address that the user has named. On failure it gives the cause, in words.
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

pub(super) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

/// The wait that a server asks for. `Retry-After` is a number of seconds, or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| header(headers, name)?.parse::<f64>().ok();
    let until_date = || {
        let when = chrono::DateTime::parse_from_rfc2822(header(headers, "retry-after")?).ok()?;
        Some((when.to_utc() - chrono::Utc::now()).as_seconds_f64())
    };
    let seconds = number("retry-after-ms")
        .map(|wait| wait / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
}

/// The outer errors only repeat the URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
