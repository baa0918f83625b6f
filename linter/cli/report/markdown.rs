//! A pull-request comment.

use std::cmp::Reverse;
use std::fmt::Write;

use super::snippet::Snippets;
use super::{Report, View, summary};
use crate::terminal::{counted, printable};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;

/// Users' text as inline code, in which nothing is markup and nobody is mentioned.
pub fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let padding = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}

pub fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}

fn fence(text: &str, least: usize) -> String {
    "`".repeat(least.max(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1))
}

pub fn render(report: &Report, view: View) -> String {
    let (mut shown, mut snippets) = (Vec::from_iter(report.shown(view)), Snippets::new(report, false));
    // What does not fit should be the least serious.
    shown.sort_by_key(|finding| Reverse(finding.severity));
    let mut page = format!("## tfsettle\n\n{}\n", summary::totals(report));
    for (index, finding) in shown.iter().enumerate() {
        let snippet = snippets.render(finding, None);
        let place = code(&report.location(finding.primary.span).to_string());
        let entry = format!(
            "\n**{}** `{}` at {place}\n\n{}",
            finding.severity.name(),
            finding.rule.name(),
            code_block(&snippet)
        );
        if page.len() + entry.len() > MAX_BYTES {
            let _ = writeln!(page, "\n{} did not fit in this comment.", counted(shown.len() - index, "more finding"));
            break;
        }
        page += &entry;
    }
    if !report.skipped.is_empty() {
        let _ = write!(
            page,
            "\n<details><summary>Not analysed</summary>\n\n{}\n</details>\n",
            code_block(&summary::skipped(report))
        );
    }
    page
}
