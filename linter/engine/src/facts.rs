//! What the engine needs to know of providers. It knows none by itself.

use crate::model::Instance;
use crate::value::{Heap, Value};

/// Types are spelled as in addresses (`aws_vpc`, `data.aws_vpc`). Paths are names joined by dots, with no indexes.
pub trait Facts: Sync {
    /// Whether only the provider can set the attribute.
    fn is_computed_only(&self, type_name: &str, path: &str) -> bool;

    fn is_write_only(&self, type_name: &str, path: &str) -> bool;

    /// Whether the schema makes the attribute a map, whatever kind of value it is given.
    fn is_map(&self, type_name: &str, path: &str) -> bool;

    fn forces_replacement(&self, type_name: &str, attribute: &str) -> bool;

    /// Whether a computed attribute becomes unknown when its resource is updated in place.
    fn is_unknown_after_update(&self, type_name: &str, attribute: &str) -> bool;

    /// The value of a computed attribute that follows from the configuration alone.
    fn compute<'a>(&self, heap: Heap<'a>, instance: &Instance<'a>, attribute: &str) -> Option<Value<'a>>;
}
