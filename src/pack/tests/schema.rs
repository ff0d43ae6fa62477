//! The published JSON Schema is made from the types that read a pack.

use std::path::Path;

use crate::pack::file::PackFile;

#[test]
fn the_published_schema_is_fresh() {
    let schema = schemars::schema_for!(PackFile<'_>);
    let fresh = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema/pack.schema.json");
    if std::env::var_os("HEDGEROW_BLESS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(published == fresh, "the schema is stale; run `HEDGEROW_BLESS=1 cargo test schema`");
}
