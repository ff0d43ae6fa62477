//! `--identity`: a CORE identity pack, from which CORE takes its hedge phrases (its ADR-0038).

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::cli::Stop;
use crate::runtime::Pack;

/// The signal of `std.core` that CORE fills from the same pack.
pub(super) const THRESHOLD: &str = "hedge_threshold_soft";

#[derive(Deserialize)]
struct File {
    /// Which tells it from CORE's other kinds of pack.
    value_axes: Option<serde::de::IgnoredAny>,
    surface_preferences: Option<Identity>,
}

#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Identity {
    preferred_hedge_soft: String,
    preferred_hedge_strong: String,
    pub(super) hedge_threshold_soft: f64,
}

impl Default for Identity {
    /// As CORE's loader has them.
    fn default() -> Identity {
        Identity {
            preferred_hedge_soft: "Perhaps".to_owned(),
            preferred_hedge_strong: "It seems that".to_owned(),
            hedge_threshold_soft: 0.5,
        }
    }
}

impl Identity {
    pub(super) fn read(path: &Path) -> Result<Identity, Stop> {
        let fault = |cause: String| Stop::Error(format!("{}: {cause}", path.display()));
        let text = fs::read_to_string(path).map_err(|error| fault(error.to_string()))?;
        let file = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        match file.map_err(|error| fault(error.to_string()))? {
            File { value_axes: None, surface_preferences: None } => Err(fault(
                "expected a CORE identity pack, with `surface_preferences` or `value_axes`".into(),
            )),
            file => Ok(file.surface_preferences.unwrap_or_default()),
        }
    }

    /// The pack with these phrases, and so with another digest.
    pub(super) fn word(&self, pack: &Pack) -> Result<Pack, Stop> {
        let mut compiled = pack.compiled().clone();
        compiled.program.surface.soft = Some(self.preferred_hedge_soft.clone());
        compiled.program.surface.strong = Some(self.preferred_hedge_strong.clone());
        crate::load::with_model(compiled).map_err(|error| Stop::Error(error.to_string()))
    }
}
