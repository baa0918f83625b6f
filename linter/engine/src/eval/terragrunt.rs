//! Terragrunt units, as far as they are static: `terraform.source`, `inputs`, `locals` and `include`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Evaluator, Scope};
use crate::model::ModuleInstance;
use crate::module::{self, FileRole, Module, TERRAGRUNT_FILE};
use crate::syntax::{Attribute, Document, Expr};
use crate::value::{Evaluated, Invalid, Kind, MapForm, Value};
use crate::{Span, files, limits};

/// One Terragrunt file, with the module that holds its locals.
#[derive(Clone, Copy)]
struct Layer<'a> {
    document: &'a Document,
    locals: &'a ModuleInstance<'a>,
}

#[derive(Default)]
pub(super) struct Unit<'a> {
    /// What the unit includes, by label, and then the unit's own file. Later ones win.
    layers: Vec<(&'a str, Layer<'a>)>,
    /// Files that are being read, which must not be read again.
    reading: Vec<PathBuf>,
}

pub(super) enum Input<'a> {
    Unset,
    /// Some `inputs` that we cannot see may set it.
    Unseen,
    Set(&'a Attribute, Value<'a>),
}

impl<'a> Evaluator<'a> {
    /// Reads the unit in the root's folder, and returns its `terraform.source`, which may be unknown.
    pub(super) fn load_unit(&self) -> Option<(Option<&'a str>, Span)> {
        let own = self.layer(&self.root.folder.join(TERRAGRUNT_FILE))?;
        for include in own.document.blocks.iter().filter(|block| block.kind == "include") {
            let path =
                include.body.expression("path").and_then(|path| self.value(Scope::of(own.locals), path).as_str());
            let layer = path.and_then(|path| self.layer(&self.root.folder.join(path)));
            self.unit.borrow_mut().layers.extend(layer.map(|layer| (include.label(0), layer)));
        }
        self.unit.borrow_mut().layers.push((TERRAGRUNT_FILE, own));
        let (layer, source) =
            self.layers().into_iter().rev().find_map(|layer| Some((layer, source_of(layer.document)?)))?;
        Some((self.value(Scope::of(layer.locals), source).as_str(), source.span))
    }

    fn layers(&self) -> Vec<Layer<'a>> {
        self.unit.borrow().layers.iter().map(|(_, layer)| *layer).collect()
    }

    fn layer(&self, path: &Path) -> Option<Layer<'a>> {
        let workspace = self.context.workspace;
        let source = workspace.open(&files::normalize(path), &self.root.folder).ok()?;
        self.found.borrow_mut().files.push(source.id);
        let document = workspace.document(&source);
        let mut module = Module { folder: source.path.parent()?.to_owned(), ..Module::default() };
        module::decode(&mut module, &[(FileRole::Configuration, source, document.clone())]);
        Some(Layer {
            document: self.storage.keep(document),
            locals: self.detached_instance(self.storage.keep(Arc::new(module))),
        })
    }

    pub(super) fn unit_input(&self, name: &'a str) -> Input<'a> {
        for layer in self.layers().into_iter().rev() {
            let Some((written, inputs)) = self.inputs(layer) else {
                if layer.document.lost.is_empty() { continue } else { return Input::Unseen }
            };
            match self.attribute(inputs, name, written.name_span) {
                Ok(value) if inputs.get(name).is_some() => return Input::Set(written, value),
                Ok(_) => return Input::Unseen,
                Err(Invalid) => {}
            }
        }
        Input::Unset
    }

    fn inputs(&self, layer: Layer<'a>) -> Option<(&'a Attribute, Value<'a>)> {
        let written = layer.document.attribute("inputs")?;
        Some((
            written,
            layer.locals.memos.all_arguments.get_or(|| self.value(Scope::of(layer.locals), &written.value))?,
        ))
    }

    /// `include.NAME`
    pub(super) fn included(&self, name: &str) -> Option<Value<'a>> {
        let (_, layer) = self.unit.borrow().layers.iter().copied().find(|(label, _)| *label == name)?;
        Some(self.exposed(layer))
    }

    fn exposed(&self, layer: Layer<'a>) -> Value<'a> {
        let names = layer.locals.module.into_iter().flat_map(|module| module.locals.keys()).enumerate();
        let locals =
            self.heap.object(names.map(|(index, name)| (name.as_str(), self.local(layer.locals, index))).collect());
        let inputs = self.inputs(layer).map_or_else(|| self.heap.object(Vec::new()), |(_, inputs)| inputs);
        self.heap.partial_map(vec![("inputs", inputs), ("locals", locals)], &[], Some(self.fresh()), MapForm::Object)
    }

    pub(super) fn terragrunt_function(
        &self,
        scope: Scope<'_, 'a>,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Option<Evaluated<'a>> {
        let unit = &self.root.folder;
        let written_in = &scope.module.module?.folder;
        let first_include =
            || self.unit.borrow().layers.first().and_then(|(_, layer)| Some(&layer.locals.module?.folder));
        let parent = if written_in == unit { first_include().unwrap_or(unit) } else { written_in };
        let repository = || unit.ancestors().find(|folder| folder.join(".git").exists());
        let text = |path: &Path| self.heap.string(&path.to_string_lossy());
        let fallback = || arguments.get(1).copied().ok_or(Invalid);
        Some(Ok(match name {
            "get_terragrunt_dir" | "get_original_terragrunt_dir" => text(unit),
            "get_parent_terragrunt_dir" => text(parent),
            "get_repo_root" => text(repository()?),
            "get_path_to_repo_root" => self.heap.string(&files::relative(repository()?, unit)),
            "get_path_from_repo_root" => self.heap.string(&files::relative(unit, repository()?)),
            "path_relative_to_include" => self.heap.string(&files::relative(unit, parent)),
            "path_relative_from_include" => self.heap.string(&files::relative(parent, unit)),
            "find_in_parent_folders" => {
                let wanted = arguments.first().map_or(Some(TERRAGRUNT_FILE), |name| name.as_str())?;
                let exists = |path: &PathBuf| self.context.workspace.files().resolve_written(path, unit).is_ok();
                return Some(
                    unit.ancestors()
                        .skip(1)
                        .map(|folder| folder.join(wanted))
                        .find(exists)
                        .map(|path| text(&path))
                        .ok_or(Invalid)
                        .or_else(|_| fallback()),
                );
            }
            "read_terragrunt_config" => {
                let Kind::String(path) = arguments.first()?.kind else { return None };
                let path = written_in.join(path);
                if self.unit.borrow().reading.contains(&path)
                    || self.unit.borrow().reading.len() >= limits::TEMPLATE_DEPTH
                {
                    return None;
                }
                self.unit.borrow_mut().reading.push(path.clone());
                let exposed = self.layer(&path).map(|layer| self.exposed(layer));
                self.unit.borrow_mut().reading.pop();
                return Some(exposed.ok_or(Invalid).or_else(|_| fallback()));
            }
            _ => return None,
        }))
    }
}

fn source_of(document: &Document) -> Option<&Expr> {
    document.blocks.iter().filter(|block| block.kind == "terraform").find_map(|block| block.body.expression("source"))
}

/// Terragrunt's spelling of a source as Terraform's, with its version constraint.
pub(super) fn translate_source(written: &str, unit: &Path) -> (String, String) {
    if let Some(address) = written.strip_prefix("tfr://") {
        let (address, version) = address.split_once("?version=").unwrap_or((address, ""));
        return (address.trim_start_matches('/').to_owned(), version.to_owned());
    }
    let is_path = Path::new(written).is_absolute() || written.starts_with('.');
    let source = if is_path {
        format!("./{}", files::relative(&files::normalize(&unit.join(written)), unit))
    } else {
        written.to_owned()
    };
    (source, String::new())
}
