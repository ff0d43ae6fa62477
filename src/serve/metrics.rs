//! Counts and times, in Prometheus's text format. No label is ever a client's text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;

use super::failure::Failure;
use super::locked;
use crate::runtime::Pack;
use crate::vocabulary::VerdictStatus;

/// The upper bounds of the histogram's buckets, in seconds.
const BOUNDS: [f64; 12] =
    [0.0005, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];

#[derive(Clone, Copy)]
enum Counter {
    Requests,
    Failures,
    Judged,
    Rules,
}

/// The name and the meaning of each [`Counter`].
const COUNTERS: [(&str, &str); 4] = [
    ("requests_total", "Requests, by route and status."),
    ("failures_total", "Errors of the server's own, those in mid-stream included."),
    ("judged_total", "Prompts, replies and calls, by what the policy did with them."),
    ("rules_total", "Rules that were violated, left unchecked or redacted something."),
];

#[derive(Default)]
pub(super) struct Metrics {
    /// For each counter, its values by their labels.
    counters: [Mutex<BTreeMap<String, u64>>; COUNTERS.len()],
    latency: Mutex<BTreeMap<String, Histogram>>,
    work_nanoseconds: AtomicU64,
    connections: AtomicU64,
}

#[derive(Default)]
struct Histogram {
    at_most: [u64; BOUNDS.len()],
    count: u64,
    seconds: f64,
}

/// Counts a connection as open until it is dropped.
pub(super) struct Open<'a>(&'a AtomicU64);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Metrics {
    fn count(&self, counter: Counter, labels: String) {
        *locked(&self.counters[counter as usize]).entry(labels).or_default() += 1;
    }

    pub(super) fn connection(&self) -> Open<'_> {
        self.connections.fetch_add(1, Relaxed);
        Open(&self.connections)
    }

    pub(super) fn add_work(&self, time: Duration) {
        self.work_nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub(super) fn count_request(&self, route: &str, status: StatusCode, time: Duration) {
        self.count(Counter::Requests, format!(r#"route="{route}",status="{}""#, status.as_str()));
        let (mut latency, seconds) = (locked(&self.latency), time.as_secs_f64());
        let histogram = latency.entry(route.to_owned()).or_default();
        for (count, bound) in histogram.at_most.iter_mut().zip(BOUNDS) {
            *count += u64::from(seconds <= bound);
        }
        histogram.count += 1;
        histogram.seconds += seconds;
    }

    pub(super) fn count_failure(&self, failure: &Failure) {
        self.count(Counter::Failures, format!(r#"code="{}""#, failure.code));
    }

    /// `stage` is `prompt`, `reply` or `call`.
    pub(super) fn count_judged<'a>(
        &self,
        stage: &str,
        action: &str,
        verdicts: impl Iterator<Item = (&'a str, VerdictStatus)>,
        redactions: impl Iterator<Item = &'a str>,
    ) {
        let labels = format!(r#"stage="{stage}",action="{action}""#);
        let verdicts = verdicts.filter(|(_, status)| *status != VerdictStatus::Upheld);
        let verdicts = verdicts.map(|(rule, status)| (rule, status.as_str()));
        for (rule, status) in verdicts.chain(redactions.map(|rule| (rule, "matched"))) {
            let rule = escaped(rule);
            self.count(Counter::Rules, format!(r#"rule="{rule}",status="{status}",{labels}"#));
        }
        self.count(Counter::Judged, labels);
    }

    pub(super) fn to_text(&self, pack: &Pack) -> String {
        let mut text = String::new();
        let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
            let _ = writeln!(text, "# HELP hedgerow_{name} {help}\n# TYPE hedgerow_{name} {kind}");
            samples.iter().for_each(|sample| text.extend(["hedgerow_", name, sample, "\n"]));
        };
        let info = format!(r#"{{name="{}",digest="{}"}} 1"#, escaped(pack.name()), pack.digest());
        family("pack_info", "gauge", "The policy in force.", vec![info]);
        for ((name, help), values) in COUNTERS.into_iter().zip(&self.counters) {
            let values = locked(values);
            let samples = values.iter().map(|(labels, count)| format!("{{{labels}}} {count}"));
            family(name, "counter", help, samples.collect());
        }
        let open = format!(" {}", self.connections.load(Relaxed));
        family("connections", "gauge", "Open connections.", vec![open]);
        let work = format!(" {}", self.work_nanoseconds.load(Relaxed) as f64 / 1e9);
        family("work_seconds_total", "counter", "Time spent reading and judging.", vec![work]);

        let mut samples = Vec::new();
        for (route, Histogram { at_most, count, seconds }) in locked(&self.latency).iter() {
            let buckets = BOUNDS.iter().map(f64::to_string).zip(at_most);
            for (bound, count) in buckets.chain([("+Inf".to_owned(), count)]) {
                samples.push(format!(r#"_bucket{{route="{route}",le="{bound}"}} {count}"#));
            }
            samples.push(format!(r#"_sum{{route="{route}"}} {seconds}"#));
            samples.push(format!(r#"_count{{route="{route}"}} {count}"#));
        }
        family("request_seconds", "histogram", "Time until an answer begins.", samples);
        text
    }
}

fn escaped(label: &str) -> String {
    label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}
