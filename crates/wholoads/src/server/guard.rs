//! Keeps other sites' pages away from the server.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::Response;

use super::refusal;

pub(super) async fn refuse_other_sites(
    State(allowed_hosts): State<Arc<[String]>>,
    request: Request,
    next: Next,
) -> Response {
    let Some(host) = header(&request, "host").filter(|host| is_allowed(host, &allowed_hosts)) else {
        let why = "This server does not go by that name. `wholoads serve --allow-host NAME` adds one.";
        return refusal(StatusCode::FORBIDDEN, why);
    };
    if is_from_another_site(&request, host) {
        return refusal(StatusCode::FORBIDDEN, "This server answers only its own page.");
    }
    next.run(request).await
}

/// Another site can point its own name at this machine, but cannot come by an address or as `localhost`. Any port
/// will do, since a tunnel may change it.
fn is_allowed(host: &str, allowed_hosts: &[String]) -> bool {
    // `Authority` would read `other.test@localhost` as a user at localhost.
    if host.contains('@') {
        return false;
    }
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host();
    let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let mut names = allowed_hosts.iter().map(String::as_str).chain(["localhost"]);
    is_address || names.any(|known| known.eq_ignore_ascii_case(name))
}

fn is_from_another_site(request: &Request, host: &str) -> bool {
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
    if header(request, "origin").is_some_and(|origin| !is_own(origin)) {
        return true;
    }
    // A link to the page may be followed from anywhere: the page holds no data, and no other can frame it.
    if header(request, "sec-fetch-mode") == Some("navigate") && request.uri().path() == "/" {
        return false;
    }
    header(request, "sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"))
}

/// A value that is not ASCII reads as empty, so it is present and passes no check.
fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}
