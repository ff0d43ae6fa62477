//! Asks the model's API, within the limits on time and size.

use std::error::Error;
use std::io;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::failure::Failure;
use super::{Options, Server};

pub(super) fn client(options: &Options) -> io::Result<reqwest::Client> {
    let mut client =
        reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy();
    if options.upstream.as_ref().is_none_or(|upstream| upstream.scheme() == "http") {
        client = client.tls_certs_only([]);
    }
    client.build().map_err(|error| io::Error::other(causes(&error)))
}

/// An answer that has begun. Dropping it cancels the request.
pub(super) struct Upstream {
    pub(super) server: Arc<Server>,
    pub(super) response: reqwest::Response,
}

impl Upstream {
    pub(super) fn address(server: &Server, parts: &Parts) -> Result<url::Url, Failure> {
        let missing = || Failure::not_found("the server was started without --upstream");
        let mut address = server.options.upstream.clone().ok_or_else(missing)?;
        // The base URL that an OpenAI client is given ends in `/v1`.
        let base = address.path().trim_end_matches('/').trim_end_matches("/v1").to_owned();
        address.set_path(&(base + parts.uri.path()));
        let query = Vec::from_iter(address.query().into_iter().chain(parts.uri.query())).join("&");
        address.set_query(Some(&*query).filter(|query| !query.is_empty()));
        Ok(address)
    }

    pub(super) async fn call(
        server: &Arc<Server>,
        parts: &Parts,
        body: Bytes,
    ) -> Result<Upstream, Failure> {
        let mut headers = end_to_end(&parts.headers);
        // The client may accept encodings that we could not read.
        for own in [header::HOST, header::ACCEPT_ENCODING, header::EXPECT] {
            headers.remove(own);
        }
        let request = server.client.request(parts.method.clone(), Self::address(server, parts)?);
        let response = within_time(server, request.headers(headers).body(body).send()).await?;
        if response.status().is_redirection() && response.headers().contains_key(header::LOCATION) {
            // A client that followed it would go round the policy.
            let message = "the upstream answered with a redirect; give --upstream its target";
            return Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_redirected", message));
        }
        Ok(Upstream { server: server.clone(), response })
    }

    pub(super) fn is_stream(&self, was_asked_for: bool) -> bool {
        let kind = self.response.headers().get(header::CONTENT_TYPE);
        let kind =
            kind.and_then(|kind| kind.to_str().ok()).unwrap_or_default().to_ascii_lowercase();
        kind.starts_with("text/event-stream")
            || was_asked_for && !kind.contains("json") && !kind.contains("html")
    }

    pub(super) async fn read(&mut self) -> Result<Option<Bytes>, Failure> {
        within_time(&self.server, self.response.chunk()).await
    }

    pub(super) async fn whole(&mut self) -> Result<Bytes, Failure> {
        let mut body = Vec::new();
        while let Some(bytes) = self.read().await? {
            body.extend_from_slice(&bytes);
            self.check_size(body.len(), 1)?;
        }
        Ok(body.into())
    }

    pub(super) fn check_size(&self, bytes: usize, bodies: usize) -> Result<(), Failure> {
        let most = self.server.options.max_body_bytes.saturating_mul(bodies);
        if bytes <= most {
            return Ok(());
        }
        let message = format!(
            "the upstream's answer has more than {most} bytes; --max-body-bytes raises that limit"
        );
        Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_too_large", message))
    }

    /// Its status and headers, with another body.
    pub(super) fn answer(&self, body: Body) -> Response {
        (self.response.status(), end_to_end(self.response.headers()), body).into_response()
    }

    pub(super) fn unjudged(self) -> Response {
        let head = self.answer(Body::empty());
        let chunks = futures_util::stream::try_unfold(self, async |mut upstream| {
            let read = upstream.read().await.map_err(|failure| failure.message)?;
            Ok::<_, String>(read.map(|bytes| (bytes, upstream)))
        });
        head.map(|_| Body::from_stream(chunks))
    }
}

async fn within_time<T>(
    server: &Server,
    wait: impl Future<Output = reqwest::Result<T>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(server.options.timeout, wait).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => {
            let what = if error.is_connect() { "can't be reached" } else { "failed in its answer" };
            let message = format!("the upstream {what}: {}", causes(&error.without_url()));
            Err(Failure::new(StatusCode::BAD_GATEWAY, "upstream_failed", message))
        }
        Err(_) => {
            let seconds = server.options.timeout.as_secs_f64();
            let message =
                format!("the upstream was silent for {seconds} s; --timeout raises that limit");
            Err(Failure::new(StatusCode::GATEWAY_TIMEOUT, "upstream_timeout", message))
        }
    }
}

/// The innermost cause, which is the one that says what happened.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().unwrap_or(error).to_string()
}

/// The headers that are not about one connection, the body's length, or this server.
fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    const OWN: &[&str] = &[
        "connection",
        "content-length",
        "keep-alive",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    let listed = headers.get(header::CONNECTION).and_then(|names| names.to_str().ok());
    let is_own = |name: &HeaderName| {
        let name = name.as_str();
        OWN.contains(&name)
            || name.starts_with("proxy-")
            || name.starts_with("x-hedgerow-")
            || listed
                .is_some_and(|it| it.split(',').any(|own| own.trim().eq_ignore_ascii_case(name)))
    };
    let passed = headers.iter().filter(|(name, _)| !is_own(name));
    passed.map(|(name, value)| (name.clone(), value.clone())).collect()
}
