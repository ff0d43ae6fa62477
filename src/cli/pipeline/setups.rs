//! From the flags of a command to the engine's settings.

use super::InputArgs;
use crate::cli::{Stop, terminal};
use crate::engine::Setup;
use crate::runtime::Pack;
use crate::support::suggest;

/// Sets up each pack with the `--signal` values that it declares, and warns of the others.
pub(in crate::cli) fn setups<const PACKS: usize>(
    packs: [Pack; PACKS],
    args: &InputArgs,
) -> Result<[Setup; PACKS], Stop> {
    let max_message_bytes = Some(args.max_message_bytes.try_into().unwrap_or(usize::MAX));
    let mut setups = packs.map(Setup::new);
    setups.iter_mut().for_each(|setup| setup.max_message_bytes = max_message_bytes);
    set_signals(&mut setups, &args.signals)?;
    Ok(setups)
}

pub(in crate::cli) fn set_signals(
    setups: &mut [Setup],
    signals: &[(String, String)],
) -> Result<(), Stop> {
    for (name, text) in signals {
        let mut declared = false;
        for setup in &mut *setups {
            declared |= setup
                .set_signal(name, text)
                .map_err(|cause| Stop::Error(format!("--signal {name}={text}: {cause}")))?;
        }
        if !declared {
            let known = setups.iter().flat_map(Setup::signals).map(|signal| &*signal.name);
            let hint = suggest::nearest(name, known)
                .map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
            terminal::warning(&format!("--signal {name}: the policy has no such signal{hint}"));
        }
    }
    Ok(())
}
