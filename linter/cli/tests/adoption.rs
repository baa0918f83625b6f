//! Baselines, changed files and unused suppressions.

use crate::project::{NONE, Project, SWITCHED, VOLATILE, commit_all, text};

#[test]
fn a_baseline_survives_moving_and_reformatting() {
    let project = Project::new(&format!("# file: a/main.tf\n{VOLATILE}# file: b/main.tf\n{VOLATILE}"));
    assert_eq!(project.run(&["check", "--write-baseline", "accepted"]).code, 0);
    let written = project.read("accepted");
    project.write("a/main.tf", VOLATILE.replacen("stamp", "newer", 1));
    project.write(
        "a/moved.tf",
        "# Moved.\r\nresource \"terraform_data\"   \"stamp\" {\r\n  input   =   timestamp( )\r\n}\r\n",
    );
    assert_eq!(project.alarms(&["--baseline", "accepted"]), ["error volatile-value a/main.tf:1"]);

    project.run(&["check", "b", "--write-baseline", "accepted"]);
    assert_eq!(project.read("accepted"), written);
}

/// Users store these, so every later release must still read this one.
#[test]
fn a_version_1_baseline_still_matches() {
    let project = Project::new(&format!("{VOLATILE}# file: .tfsettle.toml\nversion = 1\nbaseline = \"accepted\"\n"));
    project.write("accepted", "# tfsettle baseline, version 1\r\n./main.tf\tvolatile-value\tresource.terraform_data.stamp.input\tb2f74c27c3923e5bd3be166cbea092f1\r\n");
    assert_eq!((project.alarms(&[]).len(), project.alarms(&["--no-baseline"]).len()), (0, 1));
}

#[test]
fn a_damaged_baseline_is_an_error() {
    for (content, expected) in [
        ("{}", "not a tfsettle baseline"),
        ("# tfsettle baseline, version 9", "later release"),
        ("# tfsettle baseline, version 1\n=======", ":2:"),
    ] {
        let project = Project::new(VOLATILE);
        project.write("accepted", content);
        let run = project.run(&["check", "--baseline", "accepted"]);
        assert!(run.code == 2 && run.err.contains(expected), "{}", run.err);
    }
}

fn monorepo() -> Project {
    let root = |name: &str| {
        format!("# file: {name}/main.tf\nmodule \"m\" {{\n  source = \"../modules/m\"\n  on     = true\n}}\n")
    };
    Project::new(&format!(
        "{}{}# file: a/README.md\nx\n# file: modules/m/main.tf\n{SWITCHED}# file: modules/m/outputs.tf\nlocals {{}}\n\
         # file: c/main.tf\n{SWITCHED}# file: c/terraform.tfvars\non = true\n",
        root("a"),
        root("b")
    ))
}

#[test]
fn changed_files_recheck_the_roots_that_reach_them() {
    let (project, in_module) = (monorepo(), "error volatile-value modules/m/main.tf:5");
    assert_eq!(project.alarms(&["--changed", "modules/m/outputs.tf", "a/main.tf", "b/main.tf"]), [in_module]);
    assert_eq!(project.alarms(&["--changed", "modules/m/deleted.tf"]), [in_module]);
    assert_eq!(project.alarms(&["--changed", "c/terraform.tfvars"]), ["error volatile-value c/main.tf:5"]);
    assert_eq!(project.alarms(&["--changed", "c/.terraform.lock.hcl"]), ["error volatile-value c/main.tf:5"]);
    assert_eq!(project.alarms(&["--changed", "a/README.md", "gone/main.tf", "LICENSE"]), NONE);
}

#[test]
fn changed_since_a_revision() {
    let project = monorepo();
    commit_all(&project.path(""));
    assert_eq!(project.alarms(&["--changed-since", "HEAD"]), NONE);
    project.write("c/new é.tf", "locals {}\n");
    assert_eq!(project.alarms(&["--changed-since", "HEAD"]), ["error volatile-value c/main.tf:5"]);
    for revision in ["--changed-since=nowhere", "--changed-since=--output=x"] {
        assert_eq!(project.run(&["check", revision]).code, 2);
    }
}

#[test]
fn idle_suppressions_are_reported() {
    let project = Project::new(&format!("# tfsettle:ignore volatile-value,two-owners,volatile-valeu\n{VOLATILE}"));
    assert_eq!(project.findings(&[]), ["warning unused-suppression main.tf:1"; 2]);
    assert_eq!(text(&project.check(&[])["findings"][1]["help"]), "did you mean `volatile-value`?");

    let unseen = Project::new("# tfsettle:ignore volatile-value\nmodule \"m\" {\n  source = \"acme/m/aws\"\n}\n");
    assert_eq!(unseen.findings(&[]), ["hint unused-suppression main.tf:1"]);
}

#[test]
fn a_fingerprint_survives_downloading_the_module() {
    let source = "github.com/ministryofjustice/cloud-platform-terraform-rds-instance?ref=9.2.0";
    let project =
        Project::new(&format!("module \"rds\" {{\n  source = \"{source}\"\n  db_engine_version = \"16.4\"\n}}\n"));
    let before = project.check(&[])["findings"][0].clone();
    project.write(
        ".terraform/modules/modules.json",
        format!(r#"{{"Modules": [{{"Key": "rds", "Source": "{source}", "Dir": ".terraform/modules/rds"}}]}}"#),
    );
    project.write(
        ".terraform/modules/rds/main.tf",
        "variable \"db_engine_version\" {}\nresource \"aws_db_instance\" \"d\" {\n  engine = \"postgres\"\n  engine_version = var.db_engine_version\n}\n",
    );
    let after = project.check(&[])["findings"][0].clone();
    assert!(before["row"].is_string() && before["row"] != after["row"]);
    assert_eq!(before["fingerprint"], after["fingerprint"]);
}
