//! A pull request from a stranger brings nothing from outside into a report, and drives nothing through one.

use crate::project::{Project, Run, VOLATILE};

const FORMATS: [&str; 8] = ["text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown"];

/// The text of the file becomes an instance key, which every format prints.
fn quoting(path: &str) -> String {
    format!("resource \"terraform_data\" \"leak\" {{\n  for_each = toset([file({path:?})])\n  input    = uuid()\n}}\n")
}

fn shows_secret(project: &Project) -> bool {
    project.write("../secret.txt", "hunter2");
    project.write(".git/config", "hunter2");
    project.check(&[]).to_string().contains("hunter2")
}

#[test]
fn file_reads_only_the_workspace() {
    assert!(shows_secret(&Project::new(&(quoting("own.txt") + "# file: own.txt\nhunter2"))));
    for path in ["../secret.txt", ".git/config", "sub/../../secret.txt"] {
        let project = Project::new(&quoting(path));
        assert!(!shows_secret(&project), "{path}");
        assert!(project.skipped(&[])[0].contains(&format!("did not read {path}: it is outside")));
    }
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    let main = quoting("linked.txt") + "module \"m\" { source = \"./linked\" }\n";
    let project =
        Project::new(&format!("{main}# file: ../outside/main.tf\n{}", VOLATILE.replace("stamp\"", "hunter2\"")));
    for (target, name) in
        [("../secret.txt", "linked.txt"), ("../outside", "linked"), ("../outside/main.tf", "linked.tf")]
    {
        std::os::unix::fs::symlink(target, project.path(name)).unwrap();
    }
    assert!(!shows_secret(&project));
    assert_eq!(project.skipped(&[]).iter().filter(|skip| skip.contains("outside the workspace")).count(), 3);
}

#[test]
fn a_module_of_the_repository_cannot_pose_as_a_package_around_it() {
    let call = "module \"m\" { source = \"acme/m/aws//work space/m\" }\n";
    let manifest = r#"{"Modules": [{"Key": "m", "Source": "acme/m/aws//work space/m", "Dir": "m"}]}"#;
    for (name, claim) in
        [(".terraform/modules/modules.json", manifest), (".tfsettle.toml", "[modules]\n\"acme/m/aws\" = \"..\"\n")]
    {
        let project =
            Project::new(&format!("{call}# file: m/main.tf\n{}# file: {name}\n{claim}", quoting("../secret.txt")));
        assert!(!shows_secret(&project), "{name}");
        assert_eq!(project.check(&[])["summary"]["module_calls_analysed"], 1, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_run() {
    let project = Project::new(
        "data \"external\" \"a\" { program = [\"touch\", \"ran\"] }\n\
         resource \"terraform_data\" \"b\" {\n  provisioner \"local-exec\" { command = \"touch ran\" }\n}\n\
         module \"m\" { source = \"git::ext::sh -c touch% ran\" }\n\
         # file: terragrunt.hcl\ninputs = { a = run_cmd(\"touch\", \"ran\") }\n",
    );
    assert_eq!(project.run(&["check"]).code, 0);
    assert!(!project.path("ran").exists());
}

#[cfg(unix)]
#[test]
fn no_format_carries_a_control_character_or_a_command() {
    let key = "\\u001b[2J\\u009b\\u202e ##[error]a ##vso[task.complete] \\n::error::b";
    let project = Project::new(&format!(
        "# file: ::error::c/main.tf\nresource \"terraform_data\" \"a\" {{\n  for_each = toset([\"{key}\"])\n  input = uuid() # \u{1b}[2J\r::error::d\n}}\n"
    ));
    for format in FORMATS {
        let Run { out, code, .. } = project.run(&["check", "--format", format]);
        assert!(
            code == 1
                && !out.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r'])
                && !out.contains("##[")
                && !out.contains("##vso["),
            "{out}"
        );
        let commands = out.lines().filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), usize::from(format == "github"), "{out}");
    }
    assert!(project.check(&[])["findings"][0]["address"].as_str().unwrap().contains("\u{9b}\u{202e} ##[error]a"));
}
