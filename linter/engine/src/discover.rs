//! Finds the folders that hold Terraform.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::{DirEntry, WalkDir};

use crate::module::{FileRole, TERRAGRUNT_FILE};

const NEVER_SEARCHED: [&str; 4] = [".git", ".terraform", ".terragrunt-cache", "node_modules"];

#[derive(Debug, Default)]
pub struct Discovered {
    /// Each folder, with its source files and its Terragrunt file.
    pub folders: BTreeMap<PathBuf, Vec<PathBuf>>,
    pub unreadable: Vec<(PathBuf, std::io::Error)>,
}

/// Searches `start`, which is inside `workspace`. Git's ignore files prune folders only,
/// since they often list variable and override files that Terraform loads.
pub fn discover(start: &Path, workspace: &Path, into: &mut Discovered) {
    let above = start.ancestors().skip(1).take_while(|folder| folder.starts_with(workspace));
    let mut ignores: Vec<Gitignore> = above.filter_map(ignore_file).collect();
    ignores.reverse();
    let is_searched = |entry: &DirEntry| {
        if !entry.file_type().is_dir() {
            return true;
        }
        while ignores.last().is_some_and(|ignore| !entry.path().starts_with(ignore.path())) {
            ignores.pop();
        }
        let verdict = ignores.iter().rev().map(|ignore| ignore.matched(entry.path(), true)).find(|m| !m.is_none());
        let is_pruned =
            NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name) || verdict.is_some_and(|m| m.is_ignore());
        ignores.extend(ignore_file(entry.path()));
        entry.depth() == 0 || !is_pruned
    };
    for entry in WalkDir::new(start).into_iter().filter_entry(is_searched) {
        match entry {
            Ok(entry) if !entry.file_type().is_dir() && is_terraform(&entry.file_name().to_string_lossy()) => {
                let folder = entry.path().parent().unwrap_or(start).to_owned();
                into.folders.entry(folder).or_default().push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => into.unreadable.push((error.path().unwrap_or(start).to_owned(), error.into())),
        }
    }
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

fn ignore_file(folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".gitignore");
    path.is_file().then(|| Gitignore::new(path).0)
}
