//! Plumbing that several layers need, and that knows nothing of policies.

mod char_index;
#[cfg(feature = "compiler")]
pub(crate) mod inert;
pub(crate) mod suggest;

use std::io;

pub(crate) use char_index::CharIndex;
use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hexadecimal.
pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// How many characters two words start with alike.
pub(crate) fn common_start(this: &str, that: &str) -> usize {
    this.chars().zip(that.chars()).take_while(|(a, b)| a == b).count()
}

/// Runs `work` on a stack with room for the deepest nesting that a policy or a pack may have.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    // Wasm has no threads, and is linked with such a stack.
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// `hedgerow` in the user's cache folder.
#[cfg(any(feature = "cli", feature = "meaning"))]
pub(crate) fn cache_folder() -> Option<std::path::PathBuf> {
    use etcetera::BaseStrategy;
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("hedgerow"))
}

/// Turns half of a surrogate pair, as left by cutting a string in JavaScript, into U+FFFD. That is
/// as long in JSON and in UTF-16, so positions still agree.
#[cfg(feature = "engine")]
pub(crate) fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE: usize = r"\ud83d".len();
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(plain) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += plain;
        match (unit(json, at), unit(json, at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += ESCAPE,
            (Some(0xd800..0xe000), _) => json[at..at + ESCAPE].copy_from_slice(br"\ufffd"),
            _ => {}
        }
        at += 2;
    }
}
