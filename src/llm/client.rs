//! Posts requests, with time-outs and bounded retries.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use backon::{BlockingRetryable, ExponentialBuilder};
use ureq::Agent;
use ureq::http::{HeaderValue, Response};
use url::{Host, Url};

use super::answer;

const FIRST_WAIT: Duration = Duration::from_millis(250);

/// A server that asks for more than this is not asked again sooner; the request fails instead.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

const LARGEST_RESPONSE: u64 = 4 << 20;

/// After this many requests in a row have failed, the server is taken to be down.
const FAILURES_IN_A_ROW: u32 = 5;

/// The address of a server's chat completions.
#[derive(Clone, Debug)]
pub(crate) struct Endpoint(Url);

impl FromStr for Endpoint {
    type Err = String;

    /// Takes the server's root, its `/v1`, or the whole address.
    fn from_str(given: &str) -> Result<Endpoint, String> {
        let url = Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("expected an address such as http://localhost:11434/v1")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("the address holds a password; put the key in HEDGEROW_API_KEY".to_owned());
        }
        let base = url.path().trim_end_matches('/');
        let base = base.strip_suffix("/chat/completions").unwrap_or(match base {
            "" => "/v1",
            base => base,
        });
        url.set_path(&format!("{base}/chat/completions"));
        Ok(Endpoint(url))
    }
}

impl Endpoint {
    pub(super) fn url(&self) -> &str {
        self.0.as_str()
    }

    fn is_local(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

impl fmt::Display for Endpoint {
    /// Without the query, where some services take a key.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0[..url::Position::AfterPath])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// For one attempt, from connecting to the last byte.
    pub(crate) timeout: Duration,
    pub(crate) retries: u8,
}

/// Why a turn has no candidates from the model.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Request(String),
    /// The server found fault with this request.
    #[error("{message}")]
    Rejected { message: String, complaint: String },
    #[error("{0}")]
    Answer(String),
    #[error("not asked from here on, since {FAILURES_IN_A_ROW} requests in a row have failed")]
    GaveUp,
}

pub(crate) struct Client {
    endpoint: Endpoint,
    agent: Agent,
    key: Option<String>,
    patience: Patience,
    /// What one worker is told by `Retry-After` holds for them all.
    not_before: Mutex<Instant>,
    failures_in_a_row: AtomicU32,
}

struct Setback {
    cause: String,
    retry: Retry,
}

enum Retry {
    Soon,
    After(Duration),
    /// The request itself is at fault, as when it is too long for the model.
    NotThisRequest,
    Never,
}

impl Client {
    pub(crate) fn new(
        endpoint: Endpoint,
        key: Option<String>,
        patience: Patience,
    ) -> Result<Client, &'static str> {
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err("HEDGEROW_API_KEY has a character that no key can have");
        }
        let mut config = Agent::config_builder()
            .timeout_global(Some(patience.timeout))
            .http_status_as_error(false)
            // A redirect would send the transcript somewhere that the user did not name.
            .max_redirects(0)
            .user_agent(concat!("hedgerow/", env!("CARGO_PKG_VERSION")));
        if endpoint.is_local() {
            config = config.proxy(None);
        }
        Ok(Client {
            endpoint,
            agent: config.build().new_agent(),
            key,
            patience,
            not_before: Mutex::new(Instant::now()),
            failures_in_a_row: AtomicU32::new(0),
        })
    }

    pub(super) fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// The body of a successful response.
    pub(super) fn post(&self, request: &str) -> Result<String, Failure> {
        if self.failures_in_a_row.load(Ordering::Relaxed) >= FAILURES_IN_A_ROW {
            return Err(Failure::GaveUp);
        }
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_WAIT)
            .with_max_delay(LONGEST_WAIT)
            .with_max_times(self.patience.retries.into());
        let mut attempts = 0;
        let attempt = || {
            std::thread::sleep(self.hold_off(Duration::ZERO));
            attempts += 1;
            self.attempt(request).inspect_err(|setback| {
                if let Retry::After(wait) = setback.retry {
                    self.hold_off(wait);
                }
            })
        };
        let may_pass = |setback: &Setback| matches!(setback.retry, Retry::Soon | Retry::After(_));
        let Setback { cause, retry } = match attempt.retry(backoff).when(may_pass).call() {
            Ok(body) => {
                self.failures_in_a_row.store(0, Ordering::Relaxed);
                return Ok(body);
            }
            Err(setback) => setback,
        };
        let tries = if attempts > 1 { format!(" (tried {attempts} times)") } else { String::new() };
        let message = format!("{}: {cause}{tries}", self.endpoint);
        if matches!(retry, Retry::NotThisRequest) {
            return Err(Failure::Rejected { message, complaint: cause });
        }
        self.failures_in_a_row.fetch_add(1, Ordering::Relaxed);
        Err(Failure::Request(message))
    }

    /// Lets no request start for `wait`, and returns how long it is until one may.
    fn hold_off(&self, wait: Duration) -> Duration {
        let now = Instant::now();
        let mut not_before = self.not_before.lock().unwrap_or_else(PoisonError::into_inner);
        *not_before = (now + wait).max(*not_before);
        *not_before - now
    }

    fn attempt(&self, request: &str) -> Result<String, Setback> {
        let mut post = self.agent.post(self.endpoint.url()).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request).map_err(|error| self.unreached(error))?;
        let body = response.body_mut().with_config().limit(LARGEST_RESPONSE).read_to_vec();
        let body = body.map_err(|error| self.unreached(error))?;
        let body = self.without_key(&String::from_utf8_lossy(&body));
        if response.status().is_success() { Ok(body) } else { Err(self.refused(&response, &body)) }
    }

    /// Servers quote a key that they reject.
    fn without_key(&self, body: &str) -> String {
        /// A shorter key, such as `x`, is a placeholder, and hiding it would garble the answer.
        const SHORTEST_SECRET: usize = 12;
        match &self.key {
            Some(key) if key.len() >= SHORTEST_SECRET => {
                body.replace(key, "[key]").replace(&key.replace('/', "\\/"), "[key]")
            }
            _ => body.to_owned(),
        }
    }

    fn unreached(&self, error: ureq::Error) -> Setback {
        use ureq::Error::*;
        let (cause, retry) = match error {
            Timeout(_) => {
                let seconds = self.patience.timeout.as_secs_f64();
                (format!("timed out after {seconds} s; see --llm-timeout"), Retry::Soon)
            }
            BodyExceedsLimit(bytes) => {
                (format!("the answer has more than {bytes} bytes"), Retry::NotThisRequest)
            }
            Io(error) => (error.to_string(), Retry::Soon),
            ConnectionFailed | Protocol(_) => (error.to_string(), Retry::Soon),
            _ => (error.to_string(), Retry::Never),
        };
        Setback { cause, retry }
    }

    fn refused<Body>(&self, response: &Response<Body>, body: &str) -> Setback {
        let status = response.status();
        let mut cause = format!("HTTP {status}");
        if !body.trim().is_empty() {
            cause = format!("{cause}: {}", answer::failure(body));
        }
        let asked = response.headers().get("retry-after").and_then(retry_after);
        let retry = match (status.as_u16(), asked) {
            (408 | 429 | 500.., Some(wait)) if wait > LONGEST_WAIT => {
                cause +=
                    &format!("; it asks for a wait of {} s, which is too long", wait.as_secs());
                Retry::Never
            }
            (408 | 429 | 500.., wait) => wait.map_or(Retry::Soon, Retry::After),
            (400 | 413 | 422, _) => Retry::NotThisRequest,
            (401 | 403, _) => {
                cause += if self.key.is_some() { "; check" } else { "; set" };
                cause += " HEDGEROW_API_KEY";
                Retry::Never
            }
            _ => Retry::Never,
        };
        Setback { cause, retry }
    }
}

/// `Retry-After` is a number of seconds or a date (RFC 9110, 10.2.3).
fn retry_after(value: &HeaderValue) -> Option<Duration> {
    let value = value.to_str().ok()?.trim();
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let date = httpdate::parse_http_date(value).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
