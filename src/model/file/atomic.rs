//! Replacing a file in one step.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::Result;
use crate::error::ensure;

/// Writes `bytes` to `path`, so that a failure leaves the old file.
pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // A link is followed, so that the file that it points to is the one replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        ensure!(old.is_file(), "this is not a regular file, so no model is saved over it");
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
