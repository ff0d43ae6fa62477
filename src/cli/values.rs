//! Parses the values of flags.

use std::time::Duration;

pub(super) fn name_and_value(argument: &str) -> Result<(String, String), &'static str> {
    match argument.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected NAME=VALUE, such as grounding=0.4"),
    }
}

pub(super) fn size(argument: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a number of bytes, such as 500000, 64MiB or 2GB";
    let digits = argument.find(|c: char| !c.is_ascii_digit()).unwrap_or(argument.len());
    let (number, unit) = argument.split_at(digits);
    let unit = match &*unit.trim().to_ascii_lowercase() {
        "" | "b" => 1,
        "k" | "kib" => 1 << 10,
        "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        _ => return Err(EXPECTED),
    };
    let bytes = number.parse::<u64>().ok().and_then(|number| number.checked_mul(unit));
    bytes.filter(|bytes| *bytes > 0).ok_or(EXPECTED)
}

pub(super) fn seconds(argument: &str) -> Result<Duration, &'static str> {
    let seconds = argument.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0.001 to 86400")
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_take_decimal_and_binary_units() {
        assert_eq!(size("500"), Ok(500));
        assert_eq!(size("16MiB"), Ok(16 << 20));
        assert_eq!(size("2 gb"), Ok(2_000_000_000));
        for wrong in ["", "0", "MiB", "1.5G", "-1", "7 pages", "99999999999999999G"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
