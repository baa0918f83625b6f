//! `--changed-since`: the files that differ from a revision.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Failure;
use crate::remote::git;

/// What has changed under `path` since the branch left `revision`, committed or not. Deleted files count.
pub fn files_since(revision: &str, path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let path = dunce::canonicalize(path).map_err(Failure::at("read", path))?;
    let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
    let git = |arguments: &[&str]| {
        let output =
            git::run(Command::new("git").current_dir(folder).args(["-c", "core.fsmonitor=false"]).args(arguments));
        let failure = |fault| {
            Failure::new(format!("cannot compare with `{revision}`: {fault}"))
                .help("a shallow clone needs that revision fetched first")
        };
        output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(failure)
    };
    let commit = git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])?;
    // A shallow clone may hold no common ancestor.
    let base = git(&["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
    let changed = git(&["diff", "--name-only", "--no-renames", "--relative", "-z", base.trim(), "--"])?;
    let untracked = git(&["ls-files", "--others", "--exclude-standard", "-z"])?;
    let names = changed.split_terminator('\0').chain(untracked.split_terminator('\0'));
    Ok(names.map(|name| folder.join(name)).filter(|file| file.starts_with(&path)).collect())
}
