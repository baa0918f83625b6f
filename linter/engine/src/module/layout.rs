//! Which files of a folder Terraform loads, and in what order.

pub const TERRAGRUNT_FILE: &str = "terragrunt.hcl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    Configuration,
    Override,
    DefaultVariables,
    AutoVariables,
    Other,
}

impl FileRole {
    pub fn of(name: &str) -> FileRole {
        let name = name.strip_suffix(".json").unwrap_or(name);
        match name.strip_suffix(".tf").or_else(|| name.strip_suffix(".tofu")) {
            Some(_) if name.starts_with('.') => FileRole::Other,
            Some(stem) if stem == "override" || stem.ends_with("_override") => FileRole::Override,
            Some(_) => FileRole::Configuration,
            None if name == "terraform.tfvars" => FileRole::DefaultVariables,
            None if name.ends_with(".auto.tfvars") => FileRole::AutoVariables,
            None => FileRole::Other,
        }
    }

    pub fn is_source(self) -> bool {
        matches!(self, FileRole::Configuration | FileRole::Override)
    }

    /// The OpenTofu file that would be loaded in place of this one.
    pub(crate) fn hidden_by(name: &str) -> Option<String> {
        let native = name.strip_suffix(".tf").map(|stem| format!("{stem}.tofu"));
        native.or_else(|| name.strip_suffix(".tf.json").map(|stem| format!("{stem}.tofu.json")))
    }
}
