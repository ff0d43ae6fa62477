//! Why a request was not served, in a form that the OpenAI and Anthropic clients both read.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) status: StatusCode,
    /// For programs, and for the metrics.
    pub(super) code: &'static str,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Failure {
        Failure { status, code, message: format!("hedgerow: {}", message.to_string()) }
    }

    pub(super) fn bad_request(cause: impl ToString) -> Failure {
        Failure::new(StatusCode::BAD_REQUEST, "bad_request", cause)
    }

    pub(super) fn not_found(cause: impl ToString) -> Failure {
        Failure::new(StatusCode::NOT_FOUND, "not_found", cause)
    }

    pub(super) fn slow_client(patience: Duration) -> Failure {
        let seconds = patience.as_secs_f64();
        let message = format!(
            "the request did not arrive within {seconds} s; --client-timeout raises that limit"
        );
        Failure::new(StatusCode::REQUEST_TIMEOUT, "client_timeout", message)
    }

    /// The upstream's answer is not in the format that was asked for.
    pub(super) fn nonsense(cause: impl ToString) -> Failure {
        let message = format!("the upstream's answer can't be judged: {}", cause.to_string());
        Failure::new(StatusCode::BAD_GATEWAY, "upstream_malformed", message)
    }

    pub(super) fn cut_short() -> Failure {
        let message = "the upstream's answer ended before it was whole";
        Failure::new(StatusCode::BAD_GATEWAY, "upstream_failed", message)
    }

    pub(super) fn not_judged(cause: impl ToString) -> Failure {
        let message = format!("the reply could not be judged: {}", cause.to_string());
        Failure::new(StatusCode::BAD_GATEWAY, "not_judged", message)
    }

    pub(super) fn to_json(&self) -> Value {
        let kind = match self.status.as_u16() {
            401 => "authentication_error",
            403 => "permission_error",
            404 => "not_found_error",
            413 => "request_too_large",
            400..500 => "invalid_request_error",
            _ => "api_error",
        };
        let error =
            json!({"type": kind, "code": self.code, "message": self.message, "param": null});
        json!({"type": "error", "error": error})
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = super::json::response(self.to_json().to_string());
        *response.status_mut() = self.status;
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
        }
        response.extensions_mut().insert(self);
        response
    }
}
