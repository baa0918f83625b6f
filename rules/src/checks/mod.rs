//! One file a rule, beside its page. A rule that has only a page is made of catalogue rows.

pub mod deferred_read;
pub mod foreign_import;
pub mod ineffective_ignore;
pub mod overridden_input;
pub mod provider_from_resource;
pub mod volatile_value;
