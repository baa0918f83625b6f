//! Finds the folders that hold Terraform.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::limits;
use crate::module::{FileRole, TERRAGRUNT_FILE};

const IGNORE_FILE: &str = ".gitignore";
const NEVER_SEARCHED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", "node_modules"];

#[derive(Debug, Default)]
pub struct Discovered {
    /// Each folder, with its source files and its Terragrunt file, in no order.
    pub folders: Vec<(PathBuf, Vec<DirEntry>)>,
    pub unreadable: Vec<(PathBuf, std::io::Error)>,
}

/// Searches `start`, which is inside `workspace`. Git's ignore files prune folders only,
/// since they often list variable and override files that Terraform loads.
pub fn discover(start: &Path, workspace: &Path) -> Discovered {
    let above = start.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace));
    let ignores: Vec<_> = above.map(|folder| folder.join(IGNORE_FILE)).filter_map(|path| read_ignores(&path)).collect();
    let found = Mutex::default();
    search(start, &Vec::from_iter(&ignores), &found);
    found.into_inner().expect("never held across a panic")
}

/// `ignores` are those of the folders above, nearest first.
fn search(folder: &Path, ignores: &[&Gitignore], found: &Mutex<Discovered>) {
    let found_so_far = || found.lock().expect("never held across a panic");
    let (mut files, mut folders, mut own_ignores) = (Vec::new(), Vec::new(), None);
    for entry in WalkDir::new(folder).min_depth(1).max_depth(1) {
        match entry {
            Ok(entry) if NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name) => {}
            Ok(entry) if entry.file_type().is_dir() => folders.push(entry.into_path()),
            Ok(entry) if entry.file_name() == IGNORE_FILE => own_ignores = read_ignores(entry.path()),
            Ok(entry) if is_terraform(&entry.file_name().to_string_lossy()) => files.push(entry),
            Ok(_) => {}
            Err(error) => found_so_far().unreadable.push((error.path().unwrap_or(folder).to_owned(), error.into())),
        }
    }
    if !files.is_empty() {
        found_so_far().folders.push((folder.to_owned(), files));
    }
    let ignores: Vec<_> = own_ignores.iter().chain(ignores.iter().copied()).collect();
    folders.retain(|inner| {
        let verdict = ignores.iter().map(|ignore| ignore.matched(inner, true)).find(|verdict| !verdict.is_none());
        verdict.is_none_or(|verdict| !verdict.is_ignore())
    });
    folders.par_iter().for_each(|inner| search(inner, &ignores, found));
}

pub fn is_terraform(file_name: &str) -> bool {
    FileRole::of(file_name).is_source() || file_name == TERRAGRUNT_FILE
}

pub fn has_terraform(folder: &Path) -> bool {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| is_terraform(&entry.file_name().to_string_lossy()))
}

fn read_ignores(path: &Path) -> Option<Gitignore> {
    let metadata = path.symlink_metadata().ok()?;
    (metadata.is_file() && metadata.len() <= limits::FILE_BYTES).then(|| Gitignore::new(path).0)
}
