//! Between URIs and paths. One file has many URIs (`c%3A` and `c:`), so only paths are compared.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use serde_json::Value;
#[cfg(feature = "cli")]
use url::Url;

/// The file that `uri` names, if it names one.
#[cfg(feature = "cli")]
pub(super) fn file_path(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// What a document is known by: its file or, for a buffer without one, a name that no file has.
pub(super) fn key(uri: &Uri) -> PathBuf {
    file_path(uri).unwrap_or_else(|| uri.as_str().replace('/', "%2F").into())
}

#[cfg(feature = "cli")]
pub(super) fn of_path(path: &Path) -> Option<Uri> {
    escaped(Url::from_file_path(path).ok()?.as_str()).parse().ok()
}

/// Without the command, every document is a buffer.
#[cfg(not(feature = "cli"))]
pub(super) fn file_path(_: &Uri) -> Option<PathBuf> {
    None
}

#[cfg(not(feature = "cli"))]
pub(super) fn of_path(_: &Path) -> Option<Uri> {
    None
}

/// Escapes the URIs in a message's parameters, which some clients send with spaces and accents.
pub(super) fn escape_all(params: &mut Value) {
    match params {
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(uri) if key == "uri" || key == "rootUri" => *uri = escaped(uri),
                    _ => escape_all(value),
                }
            }
        }
        _ => {}
    }
}

/// With every byte escaped that RFC 3986 does not allow in a path.
fn escaped(uri: &str) -> String {
    let mut escaped = String::with_capacity(uri.len());
    for byte in uri.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:@/?#%".contains(&byte) {
            escaped.push(char::from(byte));
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}
