//! The report for people.

use std::fmt::Write;

use codespan_reporting::diagnostic::{self, Diagnostic};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::Buffer};
use indexmap::IndexMap;
use tfsettle_engine::changes::Action;
use tfsettle_engine::{FileId, SkipReason};
use tfsettle_rules::{Finding, Severity};

use super::{Report, View};
use crate::terminal::{counted, printable, printable_source};

/// Shown when there is nothing more serious.
const SAMPLE_HINTS: usize = 3;
/// A row that fires in more places than this is explained once.
const REPEATS_EXPLAINED: usize = 2;
const SKIPS_LISTED: usize = 5;
const CONSEQUENCES_LISTED: usize = 10;
const NOTE_WIDTH: usize = 100;

pub fn render(report: &Report, view: View) -> String {
    let mut shown: Vec<&Finding> = report.shown(view).collect();
    if shown.is_empty() && view.min_severity.is_none() {
        shown.extend(report.findings.iter().take(SAMPLE_HINTS));
    }
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for (index, &finding) in shown.iter().enumerate() {
        groups.entry((finding.row.as_deref().ok_or(index), finding.severity)).or_default().push(finding);
    }
    let mut text = String::new();
    for group in groups.values() {
        let (explained, listed) = group.split_at(if group.len() > REPEATS_EXPLAINED { 1 } else { group.len() });
        explained.iter().for_each(|finding| text += &snippet(report, finding, listed, view));
    }
    text + &skipped(report) + &summary(report, &shown)
}

pub fn concise(report: &Report, view: View) -> String {
    let line = |finding: &Finding| {
        let at = report.location(finding.primary.span);
        printable(&format!("{at}: {}[{}] {}", finding.severity.name(), finding.rule.name(), finding.message)) + "\n"
    };
    let skips = Some(report.skipped.len())
        .filter(|&count| count > 0)
        .map(|count| format!(" Skipped {}.", counted(count, "item")));
    report.shown(view).map(line).collect::<String>() + &totals(report) + &skips.unwrap_or_default() + "\n"
}

pub fn statistics(report: &Report, view: View) -> String {
    let mut counts: IndexMap<_, usize> = IndexMap::new();
    for finding in report.shown(view) {
        *counts
            .entry((finding.severity, finding.rule.name(), finding.row.as_deref().unwrap_or_default()))
            .or_default() += 1;
    }
    counts.sort_by(|a, a_count, b, b_count| b_count.cmp(a_count).then(a.cmp(b)));
    let lines = counts.iter().map(|((severity, rule, row), count)| {
        format!("{count:>6}  {:8} {rule:23} {row}", severity.name()).trim_end().to_owned() + "\n"
    });
    lines.collect::<String>() + &skipped(report) + &totals(report) + "\n"
}

pub fn snippet(report: &Report, finding: &Finding, repeats: &[&Finding], view: View) -> String {
    let (mut files, mut ids) = (SimpleFiles::new(), IndexMap::<FileId, usize>::new());
    let mut labels = Vec::new();
    for (index, label) in
        finding.labels().enumerate().filter(|(index, label)| *index == 0 || label.span != finding.primary.span)
    {
        let source = report.workspace.source(label.span.file);
        let id = *ids
            .entry(source.id)
            .or_insert_with(|| files.add(printable(&report.path(&source.path)), shown_source(report, source.id)));
        // A span of many lines is marked on its first.
        let start = source.text.floor_char_boundary(label.span.start as usize);
        let first_line = source.text[start..source.text.ceil_char_boundary(label.span.end as usize)]
            .lines()
            .next()
            .unwrap_or_default();
        let style = if index == 0 { diagnostic::LabelStyle::Primary } else { diagnostic::LabelStyle::Secondary };
        labels.push(
            diagnostic::Label::new(style, id, start..start + first_line.len()).with_message(printable(&label.message)),
        );
    }
    let severity = match finding.severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Hint => diagnostic::Severity::Help,
    };
    let diagnostic = Diagnostic::new(severity).with_code(finding.rule.name()).with_message(printable(&finding.message));
    let diagnostic = diagnostic.with_labels(labels).with_notes(notes(report, finding, repeats));
    let mut buffer = if view.has_color { Buffer::ansi() } else { Buffer::no_color() };
    let config = term::Config { before_label_lines: 0, after_label_lines: 0, ..term::Config::default() };
    match term::emit_to_write_style(&mut buffer, &config, &files, &diagnostic) {
        Ok(()) if finding.severity == Severity::Hint => {
            String::from_utf8_lossy(buffer.as_slice()).replacen("help", "hint", 1)
        }
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => {
            format!("{}\n\n", printable(&format!("{}: {}", report.location(finding.primary.span), finding.message)))
        }
    }
}

/// A file's text without control characters and without the values of sensitive variables.
pub fn shown_source(report: &Report, file: FileId) -> String {
    let mut text = printable_source(&report.workspace.source(file).text);
    for secret in report.secrets.iter().filter(|secret| secret.file == file) {
        let Some(written) = text.get(secret.range()) else { continue };
        let masked: String =
            written.bytes().map(|byte| if b"\"\r\n".contains(&byte) { byte as char } else { '*' }).collect();
        text.replace_range(secret.range(), &masked);
    }
    text
}

fn notes(report: &Report, finding: &Finding, repeats: &[&Finding]) -> Vec<String> {
    let mut notes: Vec<String> = finding.notes.iter().map(|note| wrap(&printable(note))).collect();
    notes.extend(consequences(finding));
    if finding.roots.len() > 1 {
        notes.push(format!("reached from {}", counted(finding.roots.len(), "root")));
    }
    // Only its first line is prose. The rest is code to paste.
    let mut help = finding.help.lines().map(printable);
    notes.extend(help.next().map(|first| help.fold(wrap(&format!("help: {first}")), |all, line| all + "\n" + &line)));
    notes.extend(finding.fix.as_ref().map(|fix| {
        let flags = if fix.check.is_some() { "--fix --unsafe-fixes" } else { "--fix" };
        printable(&format!("fix ({flags}): {}", fix.title))
    }));
    notes.extend(finding.row.as_ref().map(|row| format!("more: tfsettle explain {row}")));
    if !repeats.is_empty() {
        let places = repeats
            .iter()
            .map(|other| printable(&format!("{} {}", report.location(other.primary.span), other.address)));
        notes.push(
            places.fold(format!("also in {}:", counted(repeats.len(), "other place")), |all, place| {
                all + "\n  " + &place
            }),
        );
    }
    notes
}

/// What the plan shows because of a finding, unless that is just the one resource that it names.
pub fn consequences(finding: &Finding) -> Option<String> {
    if finding.consequences.iter().all(|one| one.address == finding.address) {
        return None;
    }
    let mut text = format!("the plan then shows {}:", counted(finding.consequences.len(), "change"));
    for one in finding.consequences.iter().take(CONSEQUENCES_LISTED) {
        let sign = match one.action {
            Action::Read => " <=",
            Action::Update => "  ~",
            Action::Replace => "-/+",
        };
        let _ = write!(text, "\n  {sign} {}", printable(&one.address));
    }
    let more = finding.consequences.len().saturating_sub(CONSEQUENCES_LISTED);
    Some(if more > 0 { format!("{text}\n      and {more} more") } else { text })
}

pub fn wrap(text: &str) -> String {
    textwrap::fill(
        text,
        textwrap::Options::new(NOTE_WIDTH)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace),
    )
}

pub fn skipped(report: &Report) -> String {
    let mut text = String::new();
    let mut by_reason: IndexMap<SkipReason, Vec<_>> = IndexMap::new();
    report.skipped.iter().for_each(|skip| by_reason.entry(skip.reason).or_default().push(skip));
    by_reason.sort_keys();
    for (reason, skips) in by_reason {
        for skip in skips.iter().take(SKIPS_LISTED) {
            let _ =
                writeln!(text, "skipped: {}", printable(&format!("{}: {}", report.location(skip.span), skip.detail)));
        }
        if skips.len() > SKIPS_LISTED {
            let _ = writeln!(text, "skipped: {} more like that; --format json lists them", skips.len() - SKIPS_LISTED);
        }
        if reason == SkipReason::ModuleNotInstalled {
            let calls = counted(skips.len() + report.calls, "module call");
            let _ = writeln!(text, "Not analysed: {} of {calls}. Run `tfsettle fetch` to include them.", skips.len());
        }
    }
    text
}

pub fn totals(report: &Report) -> String {
    let counts =
        [Severity::Error, Severity::Warning, Severity::Hint].map(|severity| (report.count(severity), severity.name()));
    let mut found: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).collect();
    if found.is_empty() {
        found.push("no findings".to_owned());
    }
    found.extend((report.suppressed > 0).then(|| format!("{} suppressed", report.suppressed)));
    found.extend((report.baselined > 0).then(|| format!("{} in the baseline", report.baselined)));
    format!(
        "Checked {} in {}: {}.",
        counted(report.files, "file"),
        counted(report.analysed.len(), "root"),
        found.join(", ")
    )
}

fn summary(report: &Report, shown: &[&Finding]) -> String {
    let mut text = totals(report) + "\n";
    if shown.len() < report.findings.len() {
        let _ = writeln!(text, "`--min-severity hint` shows the {} not shown.", report.findings.len() - shown.len());
    }
    if let Some(first) = shown.first() {
        let _ = writeln!(text, "`tfsettle explain {}` explains a rule.", first.rule.name());
    }
    text
}
