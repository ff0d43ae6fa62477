//! How the cost of `check` grows with a policy.

use std::io;
use std::process::{Command, Stdio};

use crate::process::least;
use crate::{Bench, Target, compared};

type Clauses = fn(usize) -> String;

pub(crate) fn rows(bench: &Bench) -> io::Result<()> {
    let shapes: [(&str, Clauses); 2] = [
        ("a phrase each", |n| format!(r#"require not reply has "word{n}""#)),
        ("a phrase and a threshold each", |n| {
            format!(r#"when reply has "word{n}" require x > {n}"#)
        }),
    ];
    for (shape, clauses) in shapes {
        let check = |rules: usize| -> io::Result<Command> {
            let policy = bench.workload.write(&format!("{rules}.policy"), |file| {
                writeln!(file, "signal x: number")?;
                (0..rules).try_for_each(|n| {
                    let remedy = ["refuse", "hedge"][n % 2];
                    writeln!(file, "commitment c{n} {{ {} }}\n{remedy} c{n}", clauses(n))
                })
            })?;
            let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow"));
            command.arg("check").arg(policy).stderr(Stdio::null());
            Ok(command)
        };
        let [few, many] = least(5, [check(666)?, check(6_666)?])?;
        let measure = format!("`check` on 6,666 rules of {shape}, half refused and half hedged");
        compared(&measure, many.cpu, (few.cpu, "666 rules"), Target::AtMost(12.0));
    }
    Ok(())
}
