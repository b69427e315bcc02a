//! Replacing a file in one step.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::Result;
use crate::error::ensure;

/// What the name of a file that is still being written starts and ends with.
const PREFIX: &str = ".sprocket-ts-";
const SUFFIX: &str = ".unfinished";
/// An empty file that is younger than this may be about to be locked.
const TIME_TO_LOCK: Duration = Duration::from_secs(60);

/// Writes `bytes` to `path`, so that a failure leaves the old file.
pub(super) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // A link is followed, so that the file that it points to is the one replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    remove_abandoned_files(&folder);

    let mut builder = tempfile::Builder::new();
    let mut file = builder.prefix(PREFIX).suffix(SUFFIX).make_in(folder, |path| File::create_new(path))?;
    // The lock ends with this process, however that ends. Where files cannot be locked, none is removed either.
    let _ = file.as_file().lock();
    if let Ok(old) = path.metadata() {
        ensure!(old.is_file(), "this is not a regular file, so no model is saved over it");
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Removes what killed saves left in `folder`. A save goes ahead even if that cannot be done.
fn remove_abandoned_files(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let is_ours = name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        if is_ours && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            let _ = remove_if_abandoned(&entry.path());
        }
    }
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    let facts = file.metadata()?;
    let is_old = facts.modified()?.elapsed().is_ok_and(|age| age > TIME_TO_LOCK);
    if (facts.len() > 0 || is_old) && file.try_lock().is_ok() {
        std::fs::remove_file(path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_removes_what_a_killed_one_left_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let unfinished = |name: &str| format!("{PREFIX}{name}{SUFFIX}");
        for name in [unfinished("killed"), unfinished("running"), ".sprocket-ts-notes".into()] {
            std::fs::write(folder.path().join(name), "half").unwrap();
        }
        std::fs::write(folder.path().join(unfinished("starting")), "").unwrap();
        let running = File::open(folder.path().join(unfinished("running"))).unwrap();
        running.lock().unwrap();

        write_atomically(&folder.path().join("model"), b"whole").unwrap();
        let mut left: Vec<_> =
            folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, [".sprocket-ts-notes", &unfinished("running"), &unfinished("starting"), "model"]);
    }
}
