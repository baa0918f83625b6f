//! A finding before its consequences are known.

use tfsettle_engine::changes::Change;

use crate::{Claims, Finding, Severity};

/// A finding, with the changes that it causes by itself.
pub struct Draft<'a> {
    pub finding: Finding,
    pub changes: Vec<Change<'a>>,
    /// Those changes are in every plan, and not only under some condition.
    pub is_perpetual: bool,
}

impl<'a> Draft<'a> {
    pub fn new(finding: Finding, changes: Vec<Change<'a>>) -> Self {
        Draft { is_perpetual: finding.severity == Severity::Error, finding, changes }
    }

    /// One draft for all the sightings of one cause. Only the most serious count.
    pub fn merge(mut drafts: Vec<Draft<'a>>) -> Option<Self> {
        const MAX_RELATED: usize = 12;
        let rank = |draft: &Draft| (draft.finding.severity, draft.is_perpetual);
        let worst = drafts.iter().map(rank).max()?;
        drafts.retain(|draft| rank(draft) == worst);
        let (mut drafts, mut claims) = (drafts.into_iter(), Claims::default());
        let mut first = drafts.next()?;
        first.finding.fix.take_if(|fix| !claims.take(fix));
        for Draft { mut finding, changes, .. } in drafts {
            first.changes.extend(changes);
            first.finding.consequences.append(&mut finding.consequences);
            let room = MAX_RELATED.saturating_sub(first.finding.related.len());
            let ends = finding.related.iter().filter(|label| label.address.is_some()).take(room);
            ends.for_each(|label| first.finding.relate(label.clone()));
            if let Some((fix, more)) =
                first.finding.fix.as_mut().zip(finding.fix.take()).filter(|(_, more)| claims.take(more))
            {
                fix.edits.extend(more.edits);
            }
            first.finding.absorb(finding);
        }
        Some(first)
    }
}
