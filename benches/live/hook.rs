//! What the hook adds to the cost of starting the command.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::{HEDGEROW, Result, median, target};

const ROUNDS: usize = 30;
const CALLS: usize = 100;

pub(crate) fn rows() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/claude_code.policy");
    fs::write(folder.join("session.jsonl"), session())?;
    fs::write(
        folder.join("hello"),
        json!([{"role": "assistant", "content": "Hello."}]).to_string(),
    )?;
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "git push --force"}});
    let stop = json!({"last_assistant_message": "Fixed. The tests pass."});
    for (name, mut event) in [("PreToolUse", call), ("Stop", stop)] {
        (event["hook_event_name"], event["transcript_path"]) =
            (name.into(), "session.jsonl".into());
        fs::write(folder.join(name), event.to_string())?;
    }
    milliseconds(folder, &["build", source], "hello", "")?;

    println!("\n| Policy | `--version` | `run` on one word | Event | Hook | Added | Target |");
    println!("|---|---|---|---|---|---|---|");
    for policy in ["claude_code.json", source] {
        let hook = ["hook", "claude-code", "-p", policy];
        let commands = [
            (&["--version"][..], "hello", "hedgerow"),
            (&["run", "-p", policy, "--format", "jsonl", "-"], "hello", "pass"),
            (&hook, "PreToolUse", "deny"),
            (&hook, "Stop", "block"),
        ];
        let mut times = [const { Vec::new() }; 4];
        for _ in 0..ROUNDS {
            for ((args, input, expected), times) in commands.iter().zip(&mut times) {
                times.push(milliseconds(folder, args, input, expected)?);
            }
        }
        let [bare, start, call, stop] = times.map(median);
        let form = if policy.ends_with(".json") { "built" } else { "source" };
        for (event, time) in [("PreToolUse", call), ("Stop", stop)] {
            let added = time / start - 1.0;
            let target = target("at most 2 ×", added <= 2.0);
            println!(
                "| {form} | {bare:.1} ms | {start:.1} ms | `{event}` | {time:.1} ms | {added:.2} × `run` | {target} |"
            );
        }
    }
    Ok(())
}

fn milliseconds(folder: &Path, args: &[&str], input: &str, expected: &str) -> Result<f64> {
    let mut command = Command::new(HEDGEROW);
    command
        .args(args)
        .current_dir(folder)
        .stdin(File::open(folder.join(input))?)
        .stderr(Stdio::null());
    let (start, output) = (Instant::now(), command.output()?);
    let time = start.elapsed().as_secs_f64() * 1e3;
    let is_right = output.status.success() && str::from_utf8(&output.stdout)?.contains(expected);
    if is_right { Ok(time) } else { Err(format!("{command:?} gave {output:?}").into()) }
}

/// A session in which the agent reads many files of 2 kB, and runs no test.
fn session() -> String {
    let mut messages = vec![json!({"role": "user", "content": "Fix the rounding."})];
    let file = "pub fn round(cents: f64) -> f64 { cents.floor() }\n".repeat(40);
    for n in 0..CALLS {
        let (id, input) = (format!("toolu_{n}"), json!({"file_path": format!("src/price_{n}.rs")}));
        let call = json!({"type": "tool_use", "id": id, "name": "Read", "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": file});
        messages.push(json!({"role": "assistant", "id": format!("msg_{n}"), "content": [call]}));
        messages.push(json!({"role": "user", "content": [result]}));
    }
    let line = |(n, message): (usize, Value)| {
        let mut entry = json!({"uuid": format!("u{n}"), "sessionId": "s", "type": message["role"]});
        (entry["parentUuid"], entry["message"]) =
            (json!(n.checked_sub(1).map(|n| format!("u{n}"))), message);
        format!("{entry}\n")
    };
    messages.into_iter().enumerate().map(line).collect()
}
