//! Lists the standard library's sources and learned concepts, for the compiler to embed.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=packs");
    #[cfg(feature = "compiler")]
    list_sources()?;
    #[cfg(feature = "compiler")]
    list_heads()?;
    Ok(())
}

#[cfg(feature = "compiler")]
fn list_sources() -> std::io::Result<()> {
    use std::{env, fs, io, path::Path};

    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new("packs") {
        let path = entry?.path().to_string_lossy().replace('\\', "/");
        paths.extend(path.strip_prefix("packs/").map(str::to_owned));
    }
    paths.retain(|path| path.ends_with(".policy"));
    paths.sort();
    let row = |path: &String| {
        let source = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/packs/", {path:?})"#);
        format!("({path:?}, include_str!({source})),\n")
    };
    let table = format!("&[\n{}]", String::from_iter(paths.iter().map(row)));
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&folder).join("std_sources.rs"), table)
}

/// A safetensors file is the length of a JSON header, that header, and the tensors.
#[cfg(feature = "compiler")]
fn list_heads() -> std::io::Result<()> {
    use std::{env, fs, io, path::Path};

    let adapter = fs::read("packs/meaning/adapter.safetensors")?;
    let (length, rest) = adapter.split_first_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = String::from_utf8_lossy(&rest[..u64::from_le_bytes(*length) as usize]);
    let names =
        header.split('"').filter_map(|key| key.strip_prefix("head.")?.strip_suffix(".bias"));
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&folder).join("learned.rs"), format!("&{:?}", Vec::from_iter(names)))
}
