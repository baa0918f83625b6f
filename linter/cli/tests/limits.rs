//! Input that would never end, or never fit, gets a message that names the cause. The rest is still checked.

use crate::project::{Project, VOLATILE};

/// `text` is the root `bad`, beside one that never settles.
fn beside_a_finding(text: &str) -> Project {
    Project::new(&format!("# file: good/main.tf\n{VOLATILE}# file: bad/main.tf\n{text}"))
}

#[track_caller]
fn assert_skipped(project: &Project, words: &str) {
    let report = project.check(&[]);
    assert!(report["skipped"].to_string().contains(words), "{words}: {}", report["skipped"]);
    let alarms: Vec<_> = crate::project::list(&report["findings"]).iter().map(crate::project::brief).collect();
    assert_eq!(alarms, ["error volatile-value good/main.tf:1"], "{words}");
}

/// Forty locals, in each of which `X` stands for the one before.
fn doubling(first: &str, step: &str) -> String {
    let locals: String =
        (0..40).map(|at| format!("  l{} = {}\n", at + 1, step.replace('X', &format!("local.l{at}")))).collect();
    format!("locals {{\n  l0 = {first}\n{locals}}}\noutput \"last\" {{ value = local.l40 }}\n")
}

fn output(value: &str) -> String {
    format!("output \"value\" {{\n  value = {value}\n}}\n")
}

#[test]
fn cycles() {
    let locals = "locals {\n  a = local.b\n  b = [local.a]\n}\n".to_owned() + &output("local.a");
    assert_skipped(&beside_a_finding(&locals), "local.a depends on itself");
    let resource = "resource \"terraform_data\" \"a\" { input = terraform_data.a.id }\n";
    assert_skipped(&beside_a_finding(resource), "terraform_data.a depends on itself");
    assert_skipped(&beside_a_finding("module \"self\" { source = \"./\" }\n"), "among its own callers");
    let template = output("templatefile(\"t.tpl\", {})") + "# file: bad/t.tpl\n${templatefile(\"t.tpl\", {})}";
    assert_skipped(&beside_a_finding(&template), "16 templates inside each other");
}

#[test]
fn values_that_double() {
    for step in ["\"${X}${X}\"", "format(\"%s%s\", X, X)", "join(X, [X, X])", "replace(X, \"a\", X)"] {
        assert_skipped(&beside_a_finding(&doubling("\"aa\"", step)), "4 MiB of text");
    }
    for step in ["[X, X]", "{ a = X, b = X }"] {
        assert_skipped(&beside_a_finding(&doubling("1", step)), "1000000 members");
    }
    let aliases: String = (0..40).map(|at| format!("a{0}: &a{0} [*a{at}, *a{at}]\n", at + 1)).collect();
    let yaml = output("yamldecode(file(\"bomb.yaml\"))") + "# file: bad/bomb.yaml\na0: &a0 x\n" + &aliases;
    assert_skipped(&beside_a_finding(&yaml), "1000000 members");
}

#[test]
fn sizes_that_are_asked_for() {
    assert_skipped(
        &beside_a_finding("resource \"terraform_data\" \"a\" { count = 1e9 }\n"),
        "more instances than the limit",
    );
    assert_skipped(&beside_a_finding(&output("range(1e9)")), "1024 numbers in a range");
    assert_skipped(&beside_a_finding(&output("range(0, 1, 0)")), "its step is 0");
    let product = output("setproduct(range(1000), range(1000), range(1000))");
    assert_skipped(&beside_a_finding(&product), "1000000 members");
    let names: String = (0..40).map(|at| format!("w{at:02} = 1, ")).collect();
    assert_skipped(
        &beside_a_finding(&output(&format!("{{ {names} }}[terraform.workspace]"))),
        "more workspaces than the limit",
    );
}

#[test]
fn modules_that_fan_out() {
    let calls = |source: &str| format!("module \"m\" {{\n  source = \"{source}\"\n  count  = 100\n}}\n");
    let levels: String =
        (0..9).map(|at| format!("# file: bad/m{at}/main.tf\n{}", calls(&format!("../m{}", at + 1)))).collect();
    assert_skipped(
        &beside_a_finding(&format!("{}{levels}# file: bad/m9/main.tf\nlocals {{}}\n", calls("./m0"))),
        "which is the limit",
    );
}

#[test]
fn deep_nesting() {
    let nested = "[".repeat(10_000) + &"]".repeat(10_000);
    assert_skipped(&beside_a_finding(&output(&nested)), "more than 60 levels deep");
    assert_skipped(&beside_a_finding(&output(&format!("jsondecode(\"{nested}\")"))), "127 levels");
    assert_skipped(
        &beside_a_finding(&format!("# file: bad/main.tf.json\n{{\"locals\": {{\"a\": {nested}}}}}")),
        "nested past the limit",
    );
}

#[test]
fn files_that_are_no_source() {
    let project = beside_a_finding("");
    project.write("bad/main.tf", vec![b' '; 17 << 20]);
    assert_skipped(&project, "larger than the limit of 16 MiB");
    let utf16: Vec<u8> = "\u{feff}locals {}\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, b"\0\x01\xff".to_vec()] {
        project.write("bad/main.tf", bytes);
        let findings = &project.check(&[])["findings"];
        assert!(
            findings[0]["message"].to_string().contains("save the file as UTF-8")
                && findings[1]["rule"] == "volatile-value"
        );
    }
}

#[cfg(unix)]
#[test]
fn pipes_and_links_that_lead_nowhere() {
    for name in ["x.tf", "data.txt", "terraform.tfvars", ".terraform.lock.hcl"] {
        let project = beside_a_finding(&output("try(file(\"data.txt\"), 1)"));
        assert!(
            std::process::Command::new("mkfifo").arg(project.path(&format!("bad/{name}"))).status().unwrap().success()
        );
        assert_skipped(&project, "not a regular file");
    }
    for (target, words) in [("x.tf", "symbolic links"), ("gone.tf", "link to something that does not exist")] {
        let project = beside_a_finding("locals {}\n");
        std::os::unix::fs::symlink(target, project.path("bad/x.tf")).unwrap();
        std::os::unix::fs::symlink("..", project.path("bad/up")).unwrap();
        assert_skipped(&project, words);
    }
}

#[test]
fn a_volatile_value_is_followed_down_a_long_chain() {
    let link = |at| {
        format!("resource \"terraform_data\" \"r{}\" {{ input = {{ t = terraform_data.r{at}.input.t }} }}\n", at + 1)
    };
    let chain = "resource \"terraform_data\" \"r0\" { input = { t = uuid() } }\n".to_owned()
        + &(0..999).map(link).collect::<String>();
    let findings = &Project::new(&chain).check(&[])["findings"];
    assert_eq!((findings.as_array().unwrap().len(), findings[0]["consequences"].as_array().unwrap().len()), (1, 1000));
}
