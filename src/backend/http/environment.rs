//! The address and the key that a provider's own variables give.

use std::net::Ipv6Addr;

use super::{Address, Provider};
use crate::call::Failure;
use crate::error::Error;

/// The variables in which the providers' own tools look for another address.
pub fn address_variables() -> [&'static str; 4] {
    Provider::ALL.map(Provider::address_variable)
}

/// The variables in which the providers' keys are looked for.
pub fn key_variables() -> impl Iterator<Item = &'static str> {
    Provider::ALL.into_iter().flat_map(Provider::key_variables).copied()
}

/// A variable's value, unless it is blank. Keys are often pasted with a line end.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}

pub fn address(provider: Provider) -> Result<Option<Address>, Failure> {
    let name = provider.address_variable();
    let parse = |given: String| {
        let url = if provider == Provider::Ollama { ollama_host(&given) } else { given };
        url.parse().map_err(|error: Error| Failure::setup(error.prefixed(format_args!("{name}: "))))
    };
    variable(name).map(parse).transpose()
}

/// Whether the provider's usual key is meant for `address`: it is the provider's own, or the one
/// in the provider's own variable.
pub fn belongs_to(provider: Provider, given: &Address) -> bool {
    let hosted =
        if provider == Provider::Ollama { "https://ollama.com" } else { provider.own_address() };
    let own = [provider.own_address(), hosted].into_iter().filter_map(|url| url.parse().ok());
    own.chain(address(provider).ok().flatten())
        .any(|known: Address| known.base(provider).origin() == given.base(provider).origin())
}

/// Of the provider's variables that are set, the one that its own tools would use. Google's SDK
/// prefers `GOOGLE_API_KEY`, and a gateway for Anthropic's API gets its token before Anthropic's key.
pub fn key_variable(provider: Provider, is_own_address: bool) -> Option<&'static str> {
    let mut set = provider.key_variables().iter().copied().filter(|name| variable(name).is_some());
    if provider == Provider::Anthropic && is_own_address { set.next() } else { set.next_back() }
}

/// `OLLAMA_HOST` as a URL. Ollama takes it in quotes, and with no scheme, host or port.
fn ollama_host(given: &str) -> String {
    let given = given.trim_matches(['"', '\'']).trim();
    if given.contains("://") {
        return given.to_owned();
    }
    let (server, path) = given.split_once('/').unwrap_or((given, ""));
    let (host, port) = match server.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
        Ok(address) => (format!("[{address}]"), "11434"),
        Err(_) => server
            .rsplit_once(':')
            .map_or((server.to_owned(), "11434"), |(host, port)| (host.to_owned(), port)),
    };
    match host.as_str() {
        _ if server == "ollama.com" => format!("https://{given}"),
        "" => format!("http://127.0.0.1:{port}/{path}"),
        host => format!("http://{host}:{port}/{path}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        for (given, url) in [
            (":11500", "http://127.0.0.1:11500/"),
            ("::1", "http://[::1]:11434/"),
            ("[::]", "http://[::]:11434/"),
            ("[::1]:80", "http://[::1]:80/"),
            ("box/", "http://box:11434/"),
            ("\"box:9/ollama\"", "http://box:9/ollama"),
            ("ollama.com", "https://ollama.com"),
            ("'https://box'", "https://box"),
        ] {
            assert_eq!(ollama_host(given), url);
        }
    }
}
