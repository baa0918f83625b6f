//! The floor of `make bench`: finds, reads and parses the `.tf` files of a folder with hcl-rs, and does nothing else.

use rayon::prelude::*;
use walkdir::WalkDir;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let entries = WalkDir::new(".").into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    // Links are left out, since `check` parses a file once however many lead to it.
    let files = entries.filter(|entry| entry.file_type().is_file() && entry.path().extension() == Some("tf".as_ref()));
    let files: Vec<_> = files.map(walkdir::DirEntry::into_path).collect();
    let parses = |path| Ok(usize::from(hcl::edit::parser::parse_body(&std::fs::read_to_string(path)?).is_ok()));
    let parsed: std::io::Result<usize> = files.par_iter().map(parses).sum();
    println!("Parsed {} of {} files.", parsed?, files.len());
    Ok(())
}
