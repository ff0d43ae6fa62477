//! `std.pii` against Presidio's recognizers for the same kinds of data.

use std::io;

use crate::process::least;
use crate::rivals::{python_package, script};
use crate::workload::Shape;
use crate::{Bench, Target, compared, summary};

const POLICY: &str = "import std.pii
    redact data { find emails, phones, payment_cards, ibans, us_ssns, ip_addresses }";

pub(crate) fn rows(bench: &Bench) -> io::Result<()> {
    let Some(version) = python_package("presidio-analyzer") else {
        println!("| Presidio | not measured: `pip install presidio-analyzer orjson` | | |");
        return Ok(());
    };
    let workload = &bench.workload;
    let policy = workload.write("pii.policy", |file| file.write_all(POLICY.as_bytes()))?;
    let replies = workload.write_replies("pii.jsonl", Shape::Lines, workload.repeated(5_000))?;
    let mut idle = script("recognize.py", [&replies]);
    idle.arg("--no-scan");
    let [ours, whole, idle] =
        least(2, [summary(policy, &replies), script("recognize.py", [&replies]), idle])?;
    let measure =
        format!("Presidio {} on 5,000 replies, its six recognizers alone", version.trim());
    compared(&measure, whole.cpu - idle.cpu, (ours.cpu, "`std.pii`"), Target::AtLeast(20.0));
    Ok(())
}
