//! [`tfsettle_engine::Model`] to findings. Nothing here reads the disk or lays out a report.

mod analysis;
mod blame;
pub mod catalog;
mod checks;
mod dependents;
mod draft;
mod finding;
mod fixes;
mod matching;
mod provider_facts;
mod rule;
mod volatility;

pub use analysis::{RootReport, analyse, compare_roots, syntax_finding};
pub use finding::{Consequence, Finding, Label, Severity, merge};
pub use fixes::{Claims, Edit, Editor, Fix};
pub use provider_facts::{ProviderFacts, default_tags};
pub use rule::Rule;
