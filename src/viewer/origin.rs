//! Rejects requests from the pages of other sites, all of which can reach a loopback port.

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// Accepted with any port, so that an SSH tunnel works.
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

const RESPONSE_HEADERS: [(&str, &str); 4] = [
    ("content-security-policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // The next viewer on this port may show another match.
    ("cache-control", "no-store"),
];

pub(super) async fn enforce_same_origin(request: Request, next: Next) -> Response {
    match find_rejection_reason(request.headers(), request.uri().path()) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => (RESPONSE_HEADERS, next.run(request).await).into_response(),
    }
}

fn find_rejection_reason(headers: &HeaderMap, path: &str) -> Option<&'static str> {
    let get_header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = get_header("host").unwrap_or_default();
    // With DNS rebinding, another site resolves to loopback and would count as the same origin.
    if !host.parse::<Authority>().is_ok_and(|host| LOOPBACK_HOSTS.contains(&host.host())) {
        return Some("the Host header must be localhost or 127.0.0.1");
    }
    let is_foreign = get_header("origin").is_some_and(|origin| origin != format!("http://{host}"));
    // A link on any site may open the page itself.
    let is_embedded =
        path != "/" && matches!(get_header("sec-fetch-site"), Some("cross-site" | "same-site"));
    (is_foreign || is_embedded).then_some("cross-origin requests are not accepted")
}
