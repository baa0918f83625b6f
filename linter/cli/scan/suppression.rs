//! `# tfsettle:ignore` and `# tfsettle:ignore-file` comments.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tfsettle_engine::syntax::{Attribute, Block, ExprKind};
use tfsettle_engine::{FileId, Skipped, SourceFile, Span, Workspace};
use tfsettle_rules::catalog::Catalog;
use tfsettle_rules::{Editor, Finding, Fix, Label, Rule, Severity};

use crate::failure::closest;

const MARKER: &str = "tfsettle:ignore";

pub struct Suppression {
    pub comment: Span,
    pub names: Vec<Name>,
    covers: Range<usize>,
}

pub struct Name {
    pub text: String,
    pub span: Span,
    pub is_used: bool,
}

/// The comments of each file that was asked about.
#[derive(Default)]
pub struct Suppressions(FxHashMap<FileId, Vec<Suppression>>);

impl Suppressions {
    pub fn of(&mut self, workspace: &Workspace, file: FileId) -> &mut [Suppression] {
        self.0.entry(file).or_insert_with(|| read(workspace, &workspace.source(file)))
    }

    /// Marks every comment that covers the finding as used.
    pub fn silences(&mut self, workspace: &Workspace, finding: &Finding) -> bool {
        let mut is_silenced = false;
        for label in finding.labels() {
            let covering = self
                .of(workspace, label.span.file)
                .iter_mut()
                .filter(|one| one.covers.contains(&(label.span.start as usize)));
            for name in covering.flat_map(|one| &mut one.names) {
                let is_meant = name.text == finding.rule.name() || Some(&name.text) == finding.row.as_ref();
                name.is_used |= is_meant;
                is_silenced |= is_meant;
            }
        }
        is_silenced
    }

    /// `is_doubtful` says that some root which reaches the file was not analysed in full.
    pub fn unused(
        &mut self,
        workspace: &Workspace,
        file: FileId,
        catalog: &Catalog,
        skipped: &[Skipped],
        is_doubtful: bool,
    ) -> Vec<Finding> {
        let known = || Rule::ALL.iter().map(|rule| rule.name()).chain(catalog.ids());
        let report = |severity, span, message: String, help: String| Finding {
            help,
            ..Finding::new(
                Rule::UnusedSuppression,
                severity,
                String::new(),
                Label::new(span, "silences nothing"),
                message,
            )
        };
        let mut findings = Vec::new();
        for one in self.of(workspace, file) {
            let hides_unseen = is_doubtful
                || skipped
                    .iter()
                    .any(|skip| skip.span.file == file && one.covers.contains(&(skip.span.start as usize)));
            if one.names.is_empty() {
                findings.push(report(
                    Severity::Warning,
                    one.comment,
                    "this suppression names no rule".to_owned(),
                    format!("write `# {MARKER} RULE reason`"),
                ));
            }
            for Name { text, span, .. } in
                one.names.iter().filter(|name| !name.is_used && name.text != Rule::UnusedSuppression.name())
            {
                findings.push(match known().any(|name| name == text) {
                    true => {
                        let severity = if hides_unseen { Severity::Hint } else { Severity::Warning };
                        let mut editor = Editor::new(workspace);
                        match one.names.len() {
                            // A line comment takes in the carriage return that ends its line.
                            1 => editor.remove(Span {
                                end: one.comment.start + editor.text(one.comment).trim_end().len() as u32,
                                ..one.comment
                            }),
                            _ => editor.remove_listed(*span),
                        }
                        let fix = editor.finish("Remove the suppression", None).filter(|_| !hides_unseen);
                        Finding {
                            fix,
                            ..report(
                                severity,
                                *span,
                                format!("there is no `{text}` finding to suppress here"),
                                "remove it".to_owned(),
                            )
                        }
                    }
                    false => {
                        let help = closest(text, known())
                            .map_or("`tfsettle rules` lists the rules".to_owned(), |name| {
                                format!("did you mean `{name}`?")
                            });
                        report(Severity::Warning, *span, format!("there is no rule or row named `{text}`"), help)
                    }
                });
            }
        }
        findings.retain(|finding| !self.silences(workspace, finding));
        findings
    }
}

/// The comment that would silence a finding.
pub fn add_comment(workspace: &Workspace, finding: &Finding) -> Option<Fix> {
    let (mut editor, span) = (Editor::new(workspace), finding.primary.span);
    let document = workspace.document(&workspace.source(span.file));
    let mut around: Vec<&Attribute> = document.attributes.iter().collect();
    document
        .blocks
        .iter()
        .filter(|block| block.span.contains(span))
        .for_each(|block| block.body.each_attribute(&mut |one| around.push(one)));
    // Inside a heredoc the comment would be text, so it goes above the argument.
    let has_heredoc = |whole: &Span| whole.contains(span) && editor.text(whole.to(span)).contains("<<");
    let anchor = around.iter().map(|one| one.span()).find(has_heredoc).unwrap_or(span);
    // In a module call, the row depends on whether the module has been downloaded.
    let name =
        finding.row.as_deref().filter(|_| !finding.address.starts_with("module.")).unwrap_or(finding.rule.name());
    editor.insert_before(editor.lines(anchor), &format!("{}# {MARKER} {name}\n", editor.indent(anchor)));
    editor.finish(format!("Suppress {name} here"), None).filter(|_| finding.rule != Rule::UnusedSuppression)
}

fn read(workspace: &Workspace, source: &SourceFile) -> Vec<Suppression> {
    let is_native =
        ["tf", "tofu", "tfvars", "hcl"].iter().any(|ending| source.path.extension().is_some_and(|own| own == *ending));
    if !is_native || !source.text.contains(MARKER) {
        return Vec::new();
    }
    let document = workspace.document(source);
    let mut items = Vec::new();
    document.attributes.iter().for_each(|attribute| add_attribute(attribute, &mut items));
    document.blocks.iter().for_each(|block| add_block(block, &mut items));
    document.comments.iter().filter_map(|&comment| parse(source, comment, &document.comments, &items)).collect()
}

fn add_block(block: &Block, items: &mut Vec<Span>) {
    items.push(block.span);
    block.body.attributes.iter().for_each(|attribute| add_attribute(attribute, items));
    block.body.blocks.iter().for_each(|inner| add_block(inner, items));
}

fn add_attribute(attribute: &Attribute, items: &mut Vec<Span>) {
    items.push(attribute.span());
    attribute.value.walk(&mut |expr| match &expr.kind {
        ExprKind::Object(fields) => items.extend(fields.iter().map(|(key, value)| key.span.to(value.span))),
        ExprKind::Tuple(elements) => items.extend(elements.iter().map(|element| element.span)),
        _ => {}
    });
}

fn parse(source: &SourceFile, comment: Span, comments: &[Span], items: &[Span]) -> Option<Suppression> {
    let after = source.slice(comment).trim_start_matches(['#', '/', '*', ' ', '\t']).strip_prefix(MARKER)?;
    let (mut rest, is_for_file) = after.strip_prefix("-file").map_or((after, false), |rest| (rest, true));
    if rest.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let mut names = Vec::new();
    loop {
        rest = rest.trim_start();
        let length = rest.find(|c: char| c.is_whitespace() || matches!(c, ',' | '*' | ':' | ';')).unwrap_or(rest.len());
        let start = comment.end as usize - rest.len();
        names.extend((length > 0).then(|| Name {
            text: rest[..length].to_owned(),
            span: Span::new(source.id, start..start + length),
            is_used: false,
        }));
        match rest[length..].trim_start().strip_prefix(',') {
            Some(more) => rest = more,
            None => break,
        }
    }
    let covers = if is_for_file { 0..usize::MAX } else { covered(source, comment, comments, items) };
    Some(Suppression { comment, names, covers })
}

/// The line that a comment is on or directly above, and all of whatever starts or ends there.
fn covered(source: &SourceFile, comment: Span, comments: &[Span], items: &[Span]) -> Range<usize> {
    let starts_with_comment = |line: &Range<usize>| {
        let first = line.end - source.text[line.clone()].trim_start().len();
        let before = comments.partition_point(|other| other.start as usize <= first);
        first < line.end
            && before > 0
            && comments[before - 1].end as usize >= line.start + source.text[line.clone()].trim_end().len()
    };
    let mut lines = (source.line_index(comment.start as usize)..).map(|index| source.line_range(index));
    let line = lines.find(|line| !starts_with_comment(line)).unwrap_or_default();
    let on_line =
        items.iter().filter(|item| line.contains(&(item.start as usize)) || line.contains(&(item.end as usize - 1)));
    on_line.fold(line.clone(), |all, item| all.start.min(item.start as usize)..all.end.max(item.end as usize))
}
