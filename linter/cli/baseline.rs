//! Baselines: the findings that a team has accepted for now. One sorted line each, so that branches merge.

use std::collections::BTreeSet;
use std::path::Path;

use tfsettle_engine::files::{self, Files};
use tfsettle_rules::Severity;

use crate::report::Report;
use crate::scan::selection::Selection;
use crate::terminal::printable;
use crate::{Failure, atomic};

const HEADER: &str = "# tfsettle baseline, version ";
const FORMAT_VERSION: &str = "1";

/// Each line has a path relative to the baseline, a rule, a place and a fingerprint. Only the last one is compared.
fn read(path: &Path) -> Result<Vec<String>, Failure> {
    let text = Files::default().read(path).map_err(Failure::at("read the baseline", path))?;
    let fault = |line: usize, message: &str| Failure::new(format!("{}:{line}: {message}", path.display()));
    match text.lines().next().and_then(|first| first.strip_prefix(HEADER)).map(str::trim) {
        Some(FORMAT_VERSION) => {}
        Some(_) => return Err(fault(1, "this baseline is from a later release").help("upgrade tfsettle")),
        None => return Err(fault(1, "this is not a tfsettle baseline")),
    }
    let lines = text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with("# "));
    let entry = |(index, line): (usize, &str)| match fingerprint(line) {
        found if found.len() == 32 && found.chars().all(|c| c.is_ascii_hexdigit()) => Ok(line.to_owned()),
        _ => Err(fault(index + 1, "this line has no fingerprint")
            .help("after a merge conflict, keep the lines of both sides")),
    };
    lines.map(entry).collect()
}

fn fingerprint(line: &str) -> &str {
    line.rsplit(char::is_whitespace).next().unwrap_or_default()
}

pub fn apply(path: &Path, report: &mut Report) -> Result<(), Failure> {
    let lines = read(path)?;
    let accepted: BTreeSet<&str> = lines.iter().map(|line| fingerprint(line)).collect();
    let before = report.findings.len();
    report.findings.retain(|finding| !accepted.contains(finding.fingerprint.as_str()));
    report.baselined = before - report.findings.len();
    Ok(())
}

/// Entries for files outside the selection stay as they are. Returns how many findings were written.
pub fn write(path: &Path, report: &Report, selection: &Selection, least: Severity) -> Result<usize, Failure> {
    let folder = std::path::absolute(path)
        .and_then(|path| dunce::canonicalize(path.parent().unwrap_or(&path)))
        .map_err(Failure::at("write", path))?;
    let has_content = path.metadata().is_ok_and(|metadata| metadata.len() > 0);
    let mut lines: BTreeSet<String> = if has_content { read(path)?.into_iter().collect() } else { BTreeSet::new() };
    lines.retain(|line| {
        !selection.contains(&files::normalize(&folder.join(line.split('\t').next().unwrap_or_default())))
    });

    let accepted: Vec<_> = report.findings.iter().filter(|finding| finding.severity >= least).collect();
    for finding in &accepted {
        let file = printable(&files::relative(&report.workspace.source(finding.primary.span.file).path, &folder));
        let place = printable(&crate::report::fingerprint::place(report.workspace, finding.primary.span));
        lines.insert(format!("./{file}\t{}\t{place}\t{}", finding.rule.name(), finding.fingerprint));
    }
    let text = lines.iter().fold(format!("{HEADER}{FORMAT_VERSION}\n"), |text, line| text + line + "\n");
    atomic::write(path, text.as_bytes()).map_err(Failure::at("write", path))?;
    Ok(accepted.len())
}
