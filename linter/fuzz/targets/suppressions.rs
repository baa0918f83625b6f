//! Suppression comments with any text, in and around any source, are read, judged and removed.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (comment, rest) = text.split_once('\n').unwrap_or((text, ""));
    let stamp = "resource \"terraform_data\" \"stamp\" { input = uuid() }";
    let report = tfsettle_fuzz::check(&format!("# tfsettle:ignore{comment}\n{stamp}\n{rest}"));
    if comment.starts_with(" volatile-value ") {
        assert!(
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .all(|finding| { finding["rule"] != "volatile-value" || finding["location"]["line"] != 2 })
        );
    }
});
