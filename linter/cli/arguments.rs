//! The flags of every command.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use tfsettle_rules::Severity;

use crate::report::Format;
use crate::terminal::Color;

/// Finds why a Terraform or OpenTofu plan never goes clean, from the source alone.
#[derive(Parser)]
#[command(name = "tfsettle", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(long, global = true, default_value = "auto")]
    pub color: Color,
}

#[derive(Subcommand)]
pub enum Command {
    /// Analyse folders or files
    Check(Box<Check>),
    /// List the rules
    Rules(Rules),
    /// Print the page of a rule or a catalogue row, or what is known of a resource type or a module
    Explain { name: String },
}

#[derive(Args)]
pub struct Check {
    /// What to report on. Folders are searched recursively
    #[arg(default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Load more catalogue rows from a file
    #[arg(long, value_name = "FILE", env = "TFSETTLE_CATALOG", value_delimiter = ':')]
    pub catalog: Vec<PathBuf>,
    /// The format of the report
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// The least severity to show [default: warning]
    #[arg(long, value_name = "LEVEL")]
    pub min_severity: Option<Level>,
    /// Exit with 1 if there is a finding at or above this severity
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    pub fail_on: Threshold,
}

/// What a root would be planned with.
#[derive(Args, Default)]
pub struct Inputs {
    /// Set a root variable. Later flags win, as in Terraform
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub variables: Vec<String>,
    /// Set root variables from a file
    #[arg(long = "var-file", value_name = "FILE")]
    pub variable_files: Vec<PathBuf>,
    /// The value of terraform.workspace
    #[arg(long, value_name = "NAME", env = "TF_WORKSPACE")]
    pub workspace: Option<String>,
}

#[derive(Args)]
pub struct Rules {
    /// Run the bad and good examples of the catalogue rows in these files, or of all built-in rows and rules
    #[arg(long, value_name = "FILE", num_args = 0..)]
    pub verify: Option<Vec<PathBuf>>,
    /// Write the pages of all rules and rows into this folder, as Markdown
    #[arg(long, value_name = "DIR", conflicts_with = "verify")]
    pub write_docs: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    Hint,
    Warning,
    Error,
}

impl From<Level> for Severity {
    fn from(level: Level) -> Severity {
        match level {
            Level::Hint => Severity::Hint,
            Level::Warning => Severity::Warning,
            Level::Error => Severity::Error,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Hint,
    Warning,
    Error,
    Never,
}

impl Threshold {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Threshold::Hint => Some(Severity::Hint),
            Threshold::Warning => Some(Severity::Warning),
            Threshold::Error => Some(Severity::Error),
            Threshold::Never => None,
        }
    }
}
