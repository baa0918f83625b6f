//! Modules that are served over HTTP as archives.

use std::io::{Cursor, Read};
use std::path::Path;

use url::Url;

use super::Fault;
use super::registry::Client;

const MAX_BYTES: u64 = 500 << 20;

/// Unpacks into `folder`, and returns the subfolder that the address names.
pub fn download(client: &Client, address: &str, folder: &Path) -> Result<String, Fault> {
    let mut url = Url::parse(address)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .ok_or("only git, registry and HTTP archive sources can be fetched")?;
    let whole_path = url.path().to_owned();
    let (path, subfolder) = whole_path.split_once("//").unwrap_or((&whole_path, ""));
    url.set_path(path);
    // A signed query must otherwise stay as it is, byte for byte.
    let query = url.query().unwrap_or_default().to_owned();
    let (forced, kept): (Vec<_>, Vec<_>) = query.split('&').partition(|pair| pair.starts_with("archive="));
    url.set_query(Some(kept.join("&")).filter(|query| !query.is_empty()).as_deref());

    let bytes = client.get(&url, None)?.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?;
    match forced.first().copied().unwrap_or(path) {
        name if name.ends_with("zip") => {
            let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
            if archive.decompressed_size().is_none_or(|size| size > MAX_BYTES.into()) {
                return Err("it unpacks to more than the limit of 500 MiB".into());
            }
            archive.extract(folder)?;
        }
        name if name.ends_with("tar.gz") || name.ends_with("tgz") => {
            tar::Archive::new(flate2::read::GzDecoder::new(bytes.as_slice()).take(MAX_BYTES)).unpack(folder)?;
        }
        _ => return Err("it is not a .zip or .tar.gz archive".into()),
    }
    // `*` is the one folder that such an archive holds.
    let Some(rest) = subfolder.strip_prefix('*') else { return Ok(subfolder.to_owned()) };
    let only = folder.read_dir()?.flatten().find(|entry| entry.path().is_dir()).ok_or("the archive holds no folder")?;
    Ok(format!("{}{rest}", only.file_name().to_string_lossy()))
}
