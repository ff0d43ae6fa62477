//! The paths that `import` or `tools` may name.

use lsp_types::{CompletionItem, CompletionItemKind};

use super::item;
use crate::compiler::{Db, File};

/// The folders, and the files with this ending, in `folder`, which is relative to `file`.
pub(super) fn beside(db: &dyn Db, file: File, folder: &str, ending: &str) -> Vec<CompletionItem> {
    let own = file.path(db);
    let entries = own.parent().and_then(|parent| parent.join(folder).read_dir().ok());
    let offer = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok()?);
        match name {
            _ if name.starts_with('.') || name.contains(['"', '\\']) || path == own => None,
            _ if path.is_dir() => {
                Some(item(&format!("{name}/"), CompletionItemKind::FOLDER, "", ""))
            }
            _ => name.ends_with(ending).then(|| item(&name, CompletionItemKind::FILE, "", "")),
        }
    };
    let mut items: Vec<_> = entries.into_iter().flatten().flatten().filter_map(offer).collect();
    items.sort_by(|one, other| one.label.cmp(&other.label));
    items
}
