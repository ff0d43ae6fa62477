//! The standard library's sources. `packs/NAME.policy` is `std.NAME`; a file in a folder beneath
//! is a part of a module, which only a relative import reaches.

/// Each file's path under `packs/`, and its text, sorted by path.
pub(crate) const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/std_sources.rs"));

/// The name after `std.` of each module, sorted.
pub(crate) fn std_modules() -> impl Iterator<Item = &'static str> {
    SOURCES.iter().filter_map(|(path, _)| module_at(path))
}

/// The path and text of each file of `std.NAME`: the module itself, then its parts.
pub(crate) fn std_sources(name: &str) -> Vec<(&'static str, &'static str)> {
    SOURCES.iter().copied().filter(|(path, _)| std_owner(path) == name).collect()
}

/// The module that the file at `path` is, or is a part of.
pub(crate) fn std_owner(path: &str) -> &str {
    module_at(path).or(path.split('/').next()).unwrap_or(path)
}

pub(crate) fn source_at(path: &str) -> Option<(&'static str, &'static str)> {
    SOURCES.iter().copied().find(|(known, _)| *known == path)
}

pub(crate) fn module_at(path: &str) -> Option<&str> {
    path.strip_suffix(".policy").filter(|name| !name.contains('/'))
}
