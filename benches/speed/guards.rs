//! Guards on an agent's recorded runs, and how the cost of a run grows with its calls.

use std::fs;
use std::io;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::process::least;
use crate::{Bench, ROUNDS, Target, compared, parsing, summary};

const RETAIL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/retail.policy");
const CODING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/coding_agent.policy");

/// How many times the recorded runs are repeated.
const COPIES: usize = 100;

/// How many runs a file has, so that start-up is a small part of its time.
const RUNS: usize = 20;

pub(crate) fn rows(bench: &Bench) -> io::Result<()> {
    match fs::read(bench.workload.beside_chats("agents/retail.jsonl")) {
        Ok(runs) => {
            let log = bench.workload.write("retail.jsonl", |file| {
                (0..COPIES).try_for_each(|_| file.write_all(&runs))
            })?;
            let [ours, parsed] = least(ROUNDS, [summary(RETAIL, &log), parsing(&log)?])?;
            let measure = "`retail.policy` on tau-bench's runs";
            compared(measure, ours.cpu, (parsed.cpu, "parsing"), Target::AtMost(4.0));
        }
        Err(error) => {
            println!("| Guards | not measured: CHATS/../agents/retail.jsonl: {error} | | |")
        }
    }
    for (name, policy, step) in [
        ("retail.policy", RETAIL, shopping as fn(usize) -> Vec<Value>),
        ("coding_agent.policy", CODING, coding),
    ] {
        let inputs = [write_runs(bench, 1_000, step)?, write_runs(bench, 10_000, step)?];
        let [short, long] = least(3, inputs.map(|input| summary(policy, &input)))?;
        let measure = format!("{RUNS} runs of 10,000 calls, `{name}`");
        compared(&measure, long.cpu, (short.cpu, "1,000 calls"), Target::AtMost(12.0));
    }
    Ok(())
}

fn write_runs(bench: &Bench, calls: usize, step: fn(usize) -> Vec<Value>) -> io::Result<PathBuf> {
    let prompt = json!({"role": "user", "content": "Yes, go ahead."});
    bench.workload.write(&format!("calls{calls}.jsonl"), |file| {
        for _ in 0..RUNS {
            write!(file, r#"{{"messages":[{prompt}"#)?;
            (0..calls).flat_map(step).try_for_each(|message| write!(file, ",{message}"))?;
            writeln!(file, "]}}")?;
        }
        Ok(())
    })
}

fn exchange(name: &str, arguments: Value, output: impl ToString) -> Vec<Value> {
    let call = json!({"id": "1", "function": {"name": name, "arguments": arguments.to_string()}});
    vec![
        json!({"role": "assistant", "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": "1", "content": output.to_string()}),
    ]
}

/// Each cancellation is of an order that was looked up far back in the run.
fn shopping(nth: usize) -> Vec<Value> {
    let order =
        |id, status| json!({"order_id": format!("#{id}"), "user_id": "ana", "status": status});
    let naming = |id| json!({"order_id": format!("#{id}"), "reason": "no longer needed"});
    match nth {
        0 => exchange("find_user_id_by_email", json!({}), "ana"),
        _ if nth % 2 == 1 => {
            exchange("get_order_details", naming(nth / 2), order(nth / 2, "pending"))
        }
        _ => exchange("cancel_pending_order", naming(nth / 4), order(nth / 4, "cancelled")),
    }
}

/// Edits and test runs in turn, each followed by a claim that must be checked against them.
fn coding(nth: usize) -> Vec<Value> {
    let mut messages = match nth % 2 {
        0 => exchange("edit", json!({"path": "a.py"}), "done"),
        _ => exchange("shell", json!({"command": "pytest"}), "3 passed"),
    };
    messages.push(json!({"role": "assistant", "content": "Now all tests pass."}));
    messages
}
