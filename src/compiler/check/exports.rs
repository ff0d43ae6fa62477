//! Which module of the standard library declares a name, for suggesting an import.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::compiler::resolve::declarations::{Space, space_of};
use crate::compiler::source::stdlib::{SOURCES, std_owner};
use crate::syntax::ast::Keyword;

/// The first module that declares this public name. One misspelt name must not cost a parse of the
/// whole library, so this reads lines: the library is formatted, and a declaration starts one.
pub(crate) fn module_declaring(space: Space, name: &str) -> Option<&'static str> {
    static MODULES: LazyLock<HashMap<(Space, &str), &str>> = LazyLock::new(|| {
        let declared = |line: &'static str| {
            let mut words = line.split([' ', ':']);
            let space = space_of(Keyword::from_word(words.next()?)?)?;
            Some((space, words.next().filter(|name| !name.starts_with('_'))?))
        };
        let in_file = |&(path, text): &(&'static str, &'static str)| {
            text.lines().filter_map(declared).map(move |key| (key, std_owner(path)))
        };
        SOURCES.iter().rev().flat_map(in_file).collect()
    });
    MODULES.get(&(space, name)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::{Database, Db, NoFiles, std_modules, visible};

    #[test]
    fn every_public_name_leads_to_a_module_that_has_it() {
        let db = Database::new(NoFiles);
        let names_in = |module| {
            let symbols = visible(&db, db.std_file(module).unwrap()).into_iter();
            symbols.map(|it| (space_of(it.keyword).unwrap(), it.name)).collect::<Vec<_>>()
        };
        let names: HashMap<_, _> = std_modules().map(|module| (module, names_in(module))).collect();
        for &(space, name) in names.values().flatten().filter(|(_, name)| !name.starts_with('_')) {
            let module = module_declaring(space, name).unwrap_or_else(|| panic!("{name}"));
            assert!(names[module].contains(&(space, name)), "{name}");
        }
    }
}
