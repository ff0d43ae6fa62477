//! Lists the standard library's sources, for the compiler to embed.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=packs");
    #[cfg(feature = "compiler")]
    list_sources()?;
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
