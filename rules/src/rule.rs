//! The table of rules.

use serde::{Deserialize, Serialize};

macro_rules! rules {
    ($($variant:ident $name:literal $module:ident $summary:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
        pub enum Rule {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name,)* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Rule::$variant => $summary,)* }
            }

            /// Its page, in Markdown, without a title.
            pub fn page(self) -> &'static str {
                match self { $(Rule::$variant => include_str!(concat!("checks/", stringify!($module), ".md")),)* }
            }
        }
    };
}

rules! {
    OverriddenInput "overridden-input" overridden_input "A module ignores an input and uses something that it creates"
    DeferredRead "deferred-read" deferred_read "Pending changes elsewhere put off a data source's read"
    UnorderedList "unordered-list" unordered_list "The API returns a list in another order"
    ForeignImport "foreign-import" foreign_import "An imported object is only used, and should be a data source"
    VolatileValue "volatile-value" volatile_value "A stored value differs on every run"
    IneffectiveIgnore "ineffective-ignore" ineffective_ignore "An ignore_changes entry does nothing"
    TwoOwners "two-owners" two_owners "Two resources undo each other"
    NormalizedValue "normalized-value" normalized_value "The API reads a value back in another spelling"
    DroppedValue "dropped-value" dropped_value "The API does not keep an argument"
    ExternallyManaged "externally-managed" externally_managed "An autoscaler, an upgrade or the service rewrites an argument"
    TagConflict "tag-conflict" tag_conflict "Tags fight default_tags, ignore_tags or each other"
    ProviderBug "provider-bug" provider_bug "The provider version in use has a known bug"
    ProviderFromResource "provider-from-resource" provider_from_resource "A provider is configured from a read that can be deferred"
    UnusedSuppression "unused-suppression" unused_suppression "A suppression comment silences nothing, or names no rule"
    SyntaxError "syntax-error" syntax_error "The source does not parse"
}

impl Rule {
    pub fn from_name(name: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}
