//! `.tfsettle.toml`, environments and Terragrunt.

use crate::project::{NONE, Project, SWITCHED, VOLATILE, text};

#[test]
fn settings_are_inherited_and_refined() {
    let roots: String =
        ["a", "legacy/b", "legacy/c", "examples/d"].map(|root| format!("# file: {root}/main.tf\n{VOLATILE}")).concat();
    let project = Project::new(&roots);
    project.write(
        ".tfsettle.toml",
        "exclude = [\"examples\"]\n[[overrides]]\npaths = [\"legacy/**\"]\nrules = { volatile-value = \"off\" }\n",
    );
    project.write("legacy/c/.tfsettle.toml", "[rules]\nvolatile-value = \"warning\"\n");
    assert_eq!(
        project.findings(&[]),
        ["error volatile-value a/main.tf:1", "warning volatile-value legacy/c/main.tf:1"]
    );
    assert_eq!(project.findings(&["examples/d/main.tf", "legacy/b"]), NONE);
}

#[test]
fn a_typo_is_located_and_corrected() {
    for (settings, expected) in [
        ("\nexclud = []", "did you mean `exclude`"),
        ("[rules]\nvolatile-valeu = \"off\"", "did you mean `volatile-value`"),
        ("[rules]\nvolatile-value = \"warn\"", "did you mean `warning`"),
        ("[[environments]]\nvar-files = [\"{envv}.tfvars\"]", "did you mean `env`"),
        ("[providers]\naws = \"five\"", "not a version"),
        ("\ncatalog = [\"../outside.toml\"]", "outside the workspace"),
        ("\nversion = 2", "upgrade tfsettle"),
    ] {
        let run = Project::new(&format!("{VOLATILE}# file: ../outside.toml\nx\n# file: .tfsettle.toml\n{settings}\n"))
            .run(&["check"]);
        assert!(run.code == 2 && run.err.contains(".tfsettle.toml:2:") && run.err.contains(expected), "{}", run.err);
    }
}

#[test]
fn provider_versions_can_be_assumed() {
    let project =
        Project::new("resource \"aws_autoscaling_group\" \"g\" { tags = [{ key = \"b\" }, { key = \"a\" }] }\n");
    project.write(".tfsettle.toml", "\u{feff}[providers]\r\naws = \"~> 3.0\"\r\n");
    assert_eq!(project.findings(&[]), ["hint unordered-list main.tf:1"]);
}

#[test]
fn a_team_adds_its_own_rows() {
    let row = "[[row]]\nid = \"acme-name\"\nrule = \"normalized-value\"\ntypes = [\"acme_thing\"]\nattribute = \"name\"\neffect = \"update\"\n\
               confidence = \"high\"\nevidence = \"reported\"\nmessage = \"{self} has {value}\"\nwhy = \"w\"\nadvice = \"a\"\nwhen = [{ matches = \"[A-Z]\" }]\n";
    let project = Project::new(&format!(
        "resource \"acme_thing\" \"t\" {{ name = \"{{self}}X\" }}\n# file: rows.toml\n{row}# file: .tfsettle.toml\ncatalog = [\"rows.toml\"]\n"
    ));
    let report = project.check(&[]);
    assert_eq!(
        (text(&report["findings"][0]["row"]), text(&report["findings"][0]["message"])),
        ("acme-name", "acme_thing.t has \"{self}X\"")
    );
    assert!(project.run(&["explain", "acme_thing"]).out.contains("acme-name"));
}

#[test]
fn environments_come_from_templates_and_globs() {
    for files in ["variables/{env}/{root}.tfvars", "variables/*/app.tfvars"] {
        let project = Project::new(&format!(
            "# file: stacks/app/main.tf\n{SWITCHED}# file: variables/dev/app.tfvars\non = false\n# file: variables/prod/app.tfvars\non = true\n\
             # file: .tfsettle.toml\n[[environments]]\nvar-files = [\"{files}\"]\n"
        ));
        assert_eq!(project.check(&[])["findings"][0]["environments"], serde_json::json!(["prod"]));
        assert_eq!(
            project.alarms(&["--changed", "variables/prod/app.tfvars"]),
            ["error volatile-value stacks/app/main.tf:5"]
        );
    }
}

#[test]
fn workspaces_are_found_in_the_source() {
    let project = Project::new(
        "locals {\n  name = trimprefix(terraform.workspace, \"app-\")\n  live = substr(terraform.workspace, 3, -1) == \"-prod\"\n\
           accounts = { dev = { stamp = true }, prod = { stamp = true }, test = { stamp = false } }\n}\n\
         resource \"terraform_data\" \"a\" { input = local.accounts[local.name].stamp && local.live ? uuid() : \"x\" }\n\
         resource \"terraform_data\" \"b\" { input = local.accounts[local.name].stamp ? uuid() : timestamp() }\n",
    );
    let report = project.check(&[]);
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert!(text(&report["findings"][0]["message"]).ends_with("(in app-prod)"));
    assert_eq!(project.alarms(&["--workspace", "app-dev"]), ["error volatile-value main.tf:7"]);
}

#[test]
fn a_source_can_be_mapped_to_a_checkout() {
    let project = Project::new(&format!(
        "# file: root/main.tf\nmodule \"m\" {{\n  source = \"git@example.com:acme/kit.git//stamp?ref=v1\"\n  on     = true\n}}\n# file: kit/stamp/main.tf\n{SWITCHED}\
         # file: .tfsettle.toml\n[modules]\n\"git::https://example.com/acme/kit\" = \"kit\"\n"
    ));
    for path in [".", "kit/stamp"] {
        assert_eq!(
            (project.alarms(&[path]), project.skipped(&[path])),
            (vec!["error volatile-value kit/stamp/main.tf:5".to_owned()], vec![])
        );
    }
}

#[test]
fn terragrunt_units_are_roots() {
    let unit = "include \"root\" {\n  path   = find_in_parent_folders(\"root.hcl\")\n  expose = true\n}\n\
                terraform {\n  source = \"${include.root.locals.top}/stacks//app\"\n}\n";
    let project = Project::new(&format!(
        "# file: live/root.hcl\nlocals {{\n  top = get_repo_root()\n  env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}}\ninputs = {{ on = local.env.locals.on }}\n\
         # file: live/dev/env.hcl\nlocals {{ on = true }}\n# file: live/dev/app/terragrunt.hcl\n{unit}inputs = {{ on = false }}\n\
         # file: live/prod/env.hcl\nlocals {{ on = true }}\n# file: live/prod/app/terragrunt.hcl\n{unit}\
         # file: live/test/env.hcl\nlocals {{ on = true }}\n# file: live/test/app/terragrunt.hcl\n{unit}inputs = {{ on = dependency.a.outputs.on }}\n\
         # file: stacks/app/main.tf\n{SWITCHED}"
    ));
    for (path, expected) in [
        ("live/dev", vec![]),
        ("live/prod", vec!["error"]),
        ("live/test", vec!["hint"]),
        ("stacks/app/main.tf", vec!["error"]),
        ("live/prod/env.hcl", vec![]),
    ] {
        assert_eq!(
            project.findings(&[path]).iter().map(|one| one.split(' ').next().unwrap()).collect::<Vec<_>>(),
            expected,
            "{path}"
        );
    }
    assert_eq!(project.alarms(&["--changed", "live/prod/env.hcl"]), ["error volatile-value stacks/app/main.tf:5"]);
}
