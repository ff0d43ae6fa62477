//! The languages that a pack can state.

use std::sync::LazyLock;

use whatlang::Lang;

/// Every language by its name in a policy, sorted.
static NAMED: LazyLock<Vec<(String, Lang)>> = LazyLock::new(|| {
    let mut named =
        Vec::from_iter(Lang::all().iter().map(|it| (it.eng_name().to_lowercase(), *it)));
    named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    named
});

pub(crate) fn named(name: &str) -> Option<Lang> {
    NAMED.iter().find(|(known, _)| known == name).map(|(_, language)| *language)
}

#[cfg(feature = "compiler")]
pub(crate) fn names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> =
        LazyLock::new(|| NAMED.iter().map(|(name, _)| name.as_str()).collect());
    &NAMES
}
