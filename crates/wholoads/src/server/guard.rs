//! Keeps other sites' pages away from the server.

use std::net::IpAddr;

use hyper::Request;
use hyper::http::uri::Authority;

/// Why the request is refused, if it is.
pub(super) fn refusal<B>(request: &Request<B>, allowed_hosts: &[String]) -> Option<&'static str> {
    let header = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let Some(host) = header("host").filter(|host| is_allowed(host, allowed_hosts)) else {
        return Some("This server does not go by that name. `wholoads serve --allow-host NAME` adds one.");
    };
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
    // A link to the page may be followed from anywhere: the page holds no data, and no other can frame it.
    let follows_link = header("sec-fetch-mode") == Some("navigate") && request.uri().path() == "/";
    let from_elsewhere = header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    let is_foreign = !header("origin").is_none_or(is_own) || (from_elsewhere && !follows_link);
    is_foreign.then_some("This server answers only its own page.")
}

/// Another site can point its own name at this machine, but cannot come by an address or as `localhost`. Any port
/// will do, since a tunnel may change it.
fn is_allowed(host: &str, allowed_hosts: &[String]) -> bool {
    let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
    let name = authority.host();
    let mut names = allowed_hosts.iter().map(String::as_str).chain(["localhost"]);
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || names.any(|known| known.eq_ignore_ascii_case(name))
}
