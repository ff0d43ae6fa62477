//! Gives everyone who uses a pattern at the same time the same one, so that linking a pack again
//! after an edit parses and compiles only the patterns that changed.

use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use super::Pattern;
use crate::text::TermError;

/// By source. It keeps no pattern alive.
static IN_USE: LazyLock<Mutex<HashMap<Box<str>, Weak<Pattern>>>> = LazyLock::new(Mutex::default);

/// A valid pattern. While this is held, a matcher that has the pattern gets it for free.
#[cfg(any(test, feature = "compiler"))]
#[derive(Clone, Debug)]
pub(crate) struct CheckedPattern(Arc<Pattern>);

#[cfg(feature = "compiler")]
impl CheckedPattern {
    pub(in crate::text) fn hir(&self) -> &regex_syntax::hir::Hir {
        &self.0.hir
    }
}

#[cfg(any(test, feature = "compiler"))]
impl PartialEq for CheckedPattern {
    fn eq(&self, other: &CheckedPattern) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(any(test, feature = "compiler"))]
impl Eq for CheckedPattern {}

#[cfg(any(test, feature = "compiler"))]
pub(crate) fn check_pattern(source: &str) -> Result<CheckedPattern, TermError> {
    share(source).map(CheckedPattern)
}

pub(in crate::text) fn share(source: &str) -> Result<Arc<Pattern>, TermError> {
    let lock = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pattern) = lock().get(source).and_then(Weak::upgrade) {
        return Ok(pattern);
    }
    let pattern = Arc::new(Pattern::new(source)?);
    let mut in_use = lock();
    if in_use.len() == in_use.capacity() {
        in_use.retain(|_, pattern| pattern.strong_count() > 0);
        let live = in_use.len();
        in_use.reserve(live);
    }
    in_use.insert(source.into(), Arc::downgrade(&pattern));
    Ok(pattern)
}
