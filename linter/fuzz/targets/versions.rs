//! A constraint allows its own top, and two together allow only what each does.
#![no_main]

use tfsettle_engine::version::{Constraint, Version};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (first, second) = text.split_once(';').unwrap_or((text, ""));
    if let Ok(version) = first.parse::<Version>() {
        assert_eq!(Constraint::exactly(version).top(), Some(version));
    }
    let (Ok(first), Ok(second)) = (first.parse::<Constraint>(), second.parse::<Constraint>()) else { return };
    assert_eq!(first.overlaps(&second), second.overlaps(&first));
    if let Some(top) = first.and(&second).top() {
        assert!(first.allows(top) && second.allows(top) && first.top() >= Some(top), "{top}");
    }
});
