//! Indexes the catalogue, so that a run parses only the rows for the types that it meets.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalog");
    let mut files = Vec::new();
    for folder in fs::read_dir("catalog")?.flatten().filter(|entry| entry.path().is_dir()) {
        files.extend(fs::read_dir(folder.path())?.flatten().map(|entry| entry.path()));
    }
    files.retain(|file| file.extension().is_some_and(|ending| ending == "toml"));
    files.sort();

    let mut table = String::from("[\n");
    for file in files {
        let rows = rows_of(&file).map_err(|error| format!("{}: {error}", file.display()))?;
        for row in rows {
            let subjects = row.get("types").or(row.get("modules")).map_or("[]".to_owned(), ToString::to_string);
            let (id, is_module) = (&row["id"], row.get("modules").is_some());
            writeln!(
                table,
                "Indexed {{ id: {id}, subjects: &{subjects}, is_module: {is_module}, json: {:?} }},",
                row.to_string()
            )?;
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("rows.rs"), table + "]")?)
}

fn rows_of(file: &Path) -> Result<Vec<serde_json::Value>, Box<dyn Error>> {
    let document: serde_json::Value = toml::from_str(&fs::read_to_string(file)?)?;
    Ok(document["row"].as_array().ok_or("it has no [[row]]")?.clone())
}
