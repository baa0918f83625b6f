//! Which folder calls which, and so which folders are roots.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Workspace;
use crate::discover::Discovered;
use crate::module::{Module, ModuleCall, ModuleSource, TERRAGRUNT_FILE};
use crate::syntax::Expr;

#[derive(Default)]
pub struct ModuleGraph {
    graph: DiGraph<Arc<Module>, ()>,
    nodes: FxHashMap<PathBuf, NodeIndex>,
}

/// The sources that `module` names outright, each with its version constraint.
pub fn sources(workspace: &Workspace, module: &Module) -> BTreeSet<(String, String)> {
    let version =
        |call: &ModuleCall| call.body().expression("version").and_then(Expr::as_str).unwrap_or_default().to_owned();
    let called = module.calls.values().filter_map(|call| Some((call.literal_source()?.to_owned(), version(call))));
    called.chain(crate::unit_source(workspace, module)).collect()
}

/// The folders that `module` calls by a local path, or by a source that `checkout` knows.
fn callees(workspace: &Workspace, module: &Module, checkout: Checkout) -> BTreeSet<PathBuf> {
    let folder = |(source, _): (String, String)| match ModuleSource::parse(&source) {
        ModuleSource::Local(path) => workspace.files().local_folder(&module.folder, &path).ok(),
        remote => checkout(&module.folder, &remote),
    };
    sources(workspace, module).into_iter().filter_map(folder).collect()
}

/// Gives the user's own copy of a remote source that is written in some folder.
pub type Checkout<'c> = &'c (dyn Fn(&Path, &ModuleSource) -> Option<PathBuf> + Sync);

impl ModuleGraph {
    /// Loads `folders`, and all that they call by a local path.
    pub fn load(workspace: &Workspace, folders: impl IntoIterator<Item = PathBuf>, checkout: Checkout) -> ModuleGraph {
        let mut this = ModuleGraph::default();
        let mut pending: BTreeSet<PathBuf> = folders.into_iter().collect();
        let mut calls = Vec::new();
        while !pending.is_empty() {
            let load = |folder: &PathBuf| {
                let module = workspace.module(folder);
                (callees(workspace, &module, checkout), module)
            };
            let loaded: Vec<_> = Vec::from_iter(std::mem::take(&mut pending)).par_iter().map(load).collect();
            for (callees, module) in loaded {
                let node = this.graph.add_node(module.clone());
                this.nodes.insert(module.folder.clone(), node);
                pending.extend(callees.iter().cloned());
                calls.extend(callees.into_iter().map(|callee| (node, callee)));
            }
            pending.retain(|folder| !this.nodes.contains_key(folder));
        }
        for (caller, callee) in calls {
            this.graph.add_edge(caller, this.nodes[&callee], ());
        }
        this
    }

    pub fn modules(&self) -> impl Iterator<Item = &Arc<Module>> {
        self.graph.node_weights()
    }

    pub fn calls(&self) -> impl Iterator<Item = (&Module, &Module)> {
        self.graph.raw_edges().iter().map(|edge| (&*self.graph[edge.source()], &*self.graph[edge.target()]))
    }

    pub fn is_called(&self, folder: &Path) -> bool {
        let called_by_other = |&node| self.graph.neighbors_directed(node, Incoming).any(|caller| caller != node);
        self.nodes.get(folder).is_some_and(called_by_other)
    }

    /// The folders that `folder` calls at any depth, and itself.
    pub fn reached_from(&self, folder: &Path) -> Vec<&Arc<Module>> {
        let Some(&start) = self.nodes.get(folder) else { return Vec::new() };
        let mut search = Dfs::new(&self.graph, start);
        std::iter::from_fn(|| search.next(&self.graph)).map(|node| &self.graph[node]).collect()
    }
}

/// The folders that may call one of `targets` at any depth, judged by their bytes alone, which is far quicker
/// than parsing them. It can name too many, but not too few.
pub fn possible_callers(workspace: &Workspace, all: &Discovered, targets: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mentions = |(folder, files): &(PathBuf, Vec<walkdir::DirEntry>)| {
        let mut named = BTreeSet::new();
        for file in files {
            let path = file.path();
            // A link to a file makes its folder a user of that file's folder.
            named.extend(
                file.path_is_symlink().then(|| dunce::canonicalize(path).ok()?.parent().map(Path::to_owned)).flatten(),
            );
            if path.ends_with(TERRAGRUNT_FILE) {
                named.extend(callees(workspace, &workspace.module(folder), &|_, _| None));
            } else if let Ok(text) = workspace.files().read(path) {
                named
                    .extend(relative_strings(&text).flat_map(|source| workspace.files().local_folder(folder, &source)));
            }
        }
        named.into_iter().map(|callee| (callee, folder.clone())).collect::<Vec<_>>()
    };
    let mut callers: FxHashMap<PathBuf, Vec<PathBuf>> = FxHashMap::default();
    for (callee, caller) in all.folders.par_iter().flat_map_iter(mentions).collect::<Vec<_>>() {
        callers.entry(callee).or_default().push(caller);
    }
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(targets));
    while let Some(callee) = pending.pop() {
        pending.extend(callers.get(callee).into_iter().flatten().filter(|&caller| found.insert(caller.clone())));
    }
    found
}

fn relative_strings(text: &str) -> impl Iterator<Item = String> {
    memchr::memmem::find_iter(text.as_bytes(), "\".").filter_map(|at| {
        match ModuleSource::parse(text[at + 1..].split(['"', '\n']).next()?) {
            ModuleSource::Local(path) => Some(path),
            _ => None,
        }
    })
}
