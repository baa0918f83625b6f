//! Names a finding by where it is in the structure of its module, so that moving or reformatting code keeps the name.
//! Baselines store these, so the recipe must not change.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use tfsettle_engine::syntax::{Attribute, Block};
use tfsettle_engine::{Span, Workspace, files};
use tfsettle_rules::Finding;

use crate::scan::selection::repository_of;

/// `findings` are in order, which tells apart those that would otherwise be alike.
pub fn assign(workspace: &Workspace, findings: &mut [Finding]) {
    let (mut seen, mut folders) = (FxHashMap::<String, usize>::default(), FxHashMap::default());
    for finding in findings {
        let (span, source) = (finding.primary.span, workspace.source(finding.primary.span.file));
        let folder = source.path.parent().unwrap_or(&source.path);
        let in_repository =
            folders.entry(folder.to_owned()).or_insert_with(|| files::relative(folder, repository_of(folder)));
        let name = source.slice(span).split(['=', '\n']).next().unwrap_or_default();
        let name: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
        // The row is left out, since another one finds the same cause once a module has been downloaded.
        let parts = [finding.rule.name(), in_repository, &place(workspace, span), &name].join("\n");
        let occurrence = seen.entry(parts.clone()).and_modify(|count| *count += 1).or_default();
        finding.fingerprint = hex::encode(&Sha256::digest(format!("{parts}\n{occurrence}"))[..16]);
    }
}

/// The blocks and the argument around a span, such as `resource.aws_vpc.main.tags`.
pub fn place(workspace: &Workspace, span: Span) -> String {
    let source = workspace.source(span.file);
    let document = workspace.document(&source);
    let mut names: Vec<&str> = Vec::new();
    let mut attributes: &[Attribute] = &document.attributes;
    let first_around = document.blocks.partition_point(|block| block.span.end < span.end);
    let mut inner: Option<&Block> =
        document.blocks.get(first_around).map(|block| &**block).filter(|block| block.span.contains(span));
    while let Some(block) = inner {
        names.extend(std::iter::once(&block.kind).chain(&block.labels).map(|name| name.as_str()));
        attributes = &block.body.attributes;
        inner = block.body.blocks.iter().find(|nested| nested.span.contains(span));
    }
    names.extend(
        attributes.iter().find(|attribute| attribute.span().contains(span)).map(|attribute| attribute.name.as_str()),
    );
    names.join(".")
}
