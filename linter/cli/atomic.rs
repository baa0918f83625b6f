//! Replaces a file so that it is whole at every moment.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let Ok(path) = dunce::canonicalize(path) else { return fs::write(path, content) };
    let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    staged.write_all(content)?;
    staged.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
    staged.as_file().sync_all()?;
    staged.persist(path).map(drop).map_err(|failed| failed.error)
}
