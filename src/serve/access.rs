//! Who may call: whoever has the token or, without one, programs on this machine.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};

use super::failure::Failure;
use super::litellm;
use crate::support::sha256;

pub(super) fn check(token: Option<&str>, path: &str, headers: &HeaderMap) -> Result<(), Failure> {
    let Some(token) = token else { return refuse_web_pages(headers) };
    // A load balancer's probe has no token.
    if path == "/healthz" {
        return Ok(());
    }
    let api_key = headers.get("x-api-key").filter(|_| path == litellm::PATH);
    let mut given = headers.get("x-hedgerow-token").into_iter().chain(api_key);
    // Comparing digests takes a time that says nothing of the token.
    if given.any(|given| sha256(given) == sha256(token)) {
        return Ok(());
    }
    let message = "send the server's token in the header `x-hedgerow-token`";
    Err(Failure::new(StatusCode::UNAUTHORIZED, "unauthorized", message))
}

/// Any page can post to loopback, and one whose name resolves there can also read the answer.
fn refuse_web_pages(headers: &HeaderMap) -> Result<(), Failure> {
    let host = headers.get(header::HOST).map(|host| host.as_bytes());
    let origin = headers.get(header::ORIGIN).map(|origin| origin.as_bytes());
    let is_own = |origin: &[u8]| host.is_some() && origin.strip_prefix(b"http://") == host;
    if host.is_none_or(is_loopback) && origin.is_none_or(is_own) {
        return Ok(());
    }
    let message = "a request with a foreign `Host` or `Origin` needs a token; \
                   set HEDGEROW_SERVE_TOKEN, and send it as `x-hedgerow-token`";
    Err(Failure::new(StatusCode::FORBIDDEN, "forbidden", message))
}

fn is_loopback(host: &[u8]) -> bool {
    Authority::try_from(host).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
