//! The pretrained files: from `HEDGEROW_MODEL_DIR`, else from the cache, else downloaded into it.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig};

use crate::pack::concept::Encoder;
use crate::support::{cache_folder, sha256};

const HUB: &str = "https://huggingface.co";

const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

/// A file of the model's repository.
pub(super) struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

pub(super) const WEIGHTS: Pinned =
    Pinned { name: "model.safetensors", bytes: 90_868_376, sha256: Encoder::SHA256 };

pub(super) const VOCABULARY: Pinned = Pinned {
    name: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};

fn setting(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl Pinned {
    /// Its bytes, checked against the digest. An error says how to get them.
    pub(super) fn get(&self) -> Result<Vec<u8>, String> {
        self.find().map_err(|cause| {
            format!(
                "their model is not available: {cause}\n\
                 The model is downloaded once (91 MB), and then works offline. Run this again with \
                 a connection, or put these two files in a folder and set HEDGEROW_MODEL_DIR to \
                 it:\n  {}\n  {}",
                WEIGHTS.url(HUB),
                VOCABULARY.url(HUB)
            )
        })
    }

    fn find(&self) -> Result<Vec<u8>, String> {
        if let Some(folder) = setting("HEDGEROW_MODEL_DIR") {
            let path = PathBuf::from(folder).join(self.name);
            let in_folder =
                |cause| format!("HEDGEROW_MODEL_DIR is set, and {}: {cause}", path.display());
            return self.read(&path).map_err(in_folder);
        }
        let cache = cache_folder().ok_or("there is no home folder to keep it in")?;
        let folder = cache.join("models").join(&Encoder::SHA256[..16]);
        // A copy that was damaged is as good as none.
        self.read(&folder.join(self.name)).or_else(|_| self.download(&folder))
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        // Opening a pipe could wait for ever, and its length is 0.
        let length = fs::metadata(path).map_err(|error| error.to_string())?.len();
        if length != self.bytes {
            return Err(format!("it has {length} bytes, and should have {}", self.bytes));
        }
        self.verified(fs::read(path).map_err(|error| error.to_string())?)
    }

    fn verified(&self, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
        match sha256(&bytes) {
            digest if digest == self.sha256 => Ok(bytes),
            digest => Err(format!("its SHA-256 is {digest}, and should be {}", self.sha256)),
        }
    }

    fn url(&self, hub: &str) -> String {
        format!("{}/{}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), Encoder::NAME, self.name)
    }

    /// The file appears in `folder` whole, or not at all.
    fn download(&self, folder: &Path) -> Result<Vec<u8>, String> {
        let is_on = |value: &str| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        if env::var("HF_HUB_OFFLINE").is_ok_and(|value| is_on(&value)) {
            return Err(format!("it is not in {}, and HF_HUB_OFFLINE is set", folder.display()));
        }
        let unwritable = |error: std::io::Error| format!("{}: {error}", folder.display());
        fs::create_dir_all(folder).map_err(unwritable)?;
        let mut builder = tempfile::Builder::new();
        // It is public, and an image may be built by one user and run by another.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
        let mut file = builder.prefix(self.name).tempfile_in(folder).map_err(unwritable)?;
        let bytes =
            self.fetch().map_err(|error| error.to_string()).and_then(|it| self.verified(it));
        let bytes = bytes.map_err(|cause| format!("downloading {} failed: {cause}", self.name))?;
        file.write_all(&bytes).map_err(unwritable)?;
        file.persist(folder.join(self.name)).map_err(|error| unwritable(error.error))?;
        Ok(bytes)
    }

    fn fetch(&self) -> Result<Vec<u8>, ureq::Error> {
        let patience = Some(Duration::from_secs(30));
        let agent = ureq::Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_recv_response(Some(Duration::from_secs(120)))
            .timeout_recv_body(Some(Duration::from_secs(3600)))
            .user_agent(concat!("hedgerow/", env!("CARGO_PKG_VERSION")))
            .build()
            .new_agent();
        let hub =
            setting("HF_ENDPOINT").map_or(HUB.into(), |hub| hub.to_string_lossy().into_owned());
        let body = agent.get(self.url(&hub)).call()?.into_body().into_reader();
        let template = "Downloading the model, once {wide_bar} {bytes}/{total_bytes}, {eta} left";
        let bar = ProgressBar::new(self.bytes)
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_finish(ProgressFinish::AndClear);
        let mut bytes = Vec::with_capacity(self.bytes as usize + 1);
        bar.wrap_read(body).take(self.bytes + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
