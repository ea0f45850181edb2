//! The graph of imports between source files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// The segments of a path, such as `["rank", "solver"]`.
type Segments = Vec<String>;

/// For each module, the other modules that define the items that it uses.
pub type ImportGraph = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    /// The path that each `use` binds to a name.
    bindings: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// Every name that occurs outside `use` items. The items defined here are among them.
    identifiers: BTreeSet<String>,
    /// Paths that are imported privately or occur in code. A re-export alone is not a use.
    used_paths: Vec<Segments>,
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
}

/// Parses the crate whose root is `lib.rs` in `source_directory`, without its unit tests. An import
/// through a re-export is an edge to the file that defines the item.
pub fn build_import_graph(source_directory: &Path) -> ImportGraph {
    let mut parsed = Crate::default();
    parsed.load_module(&source_directory.join("lib.rs"), source_directory, Vec::new());
    let edges = parsed.modules.iter().map(|(name, module)| {
        let targets = module.used_paths.iter().filter_map(|path| parsed.resolve_path(name, path));
        let others = targets.filter(|target| target != name).map(|target| target.join("::"));
        (name.join("::"), others.collect())
    });
    edges.collect()
}

impl Crate {
    fn load_module(&mut self, file: &Path, directory: &Path, name: Segments) {
        let mut module = Module::default();
        for item in syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items {
            match item {
                Item::Mod(child) if child.content.is_none() => {
                    let directory = directory.join(child.ident.to_string());
                    let files = [directory.with_extension("rs"), directory.join("mod.rs")];
                    let file = files.iter().find(|file| file.exists()).unwrap();
                    let child_name = [&name[..], &[child.ident.to_string()]].concat();
                    if !child.ident.to_string().ends_with("tests") {
                        self.load_module(file, &directory, child_name);
                    }
                }
                Item::Mod(child) if child.ident == "tests" => {}
                Item::Use(item) => {
                    let is_private = matches!(item.vis, Visibility::Inherited);
                    module.add_use_tree(&item.tree, Vec::new(), is_private);
                }
                item => module.add_tokens(item.into_token_stream()),
            }
        }
        self.modules.insert(name, module);
    }

    /// The module that defines the item at `path`, as seen from `scope`. `None` for a module, and
    /// for an item of another crate.
    fn resolve_path(&self, scope: &[String], path: &[String]) -> Option<Segments> {
        let (first, rest) = path.split_first()?;
        let module = &self.modules[scope];
        let child = [scope, &path[..1]].concat();
        let binding = module.bindings.get(first).filter(|target| target.len() > 1);
        match first.as_str() {
            "crate" => self.resolve_path(&[], rest),
            "super" => self.resolve_path(scope.split_last()?.1, rest),
            "self" => self.resolve_path(scope, rest),
            _ if self.modules.contains_key(&child) && !rest.is_empty() => {
                self.resolve_path(&child, rest)
            }
            _ if let Some(target) = binding.filter(|target| target[0] != *first) => {
                self.resolve_path(scope, &[target, rest].concat())
            }
            _ if self.modules.contains_key(&child) => None,
            _ if module.identifiers.contains(first) => Some(scope.to_vec()),
            _ => (module.globs.iter().filter(|glob| glob[0] != *first))
                .find_map(|glob| self.resolve_path(scope, &[glob, path].concat())),
        }
    }
}

impl Module {
    fn add_use_tree(&mut self, tree: &UseTree, mut path: Segments, is_private: bool) {
        let (item, alias) = match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.add_use_tree(&tree.tree, path, is_private);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_use_tree(tree, path.clone(), is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        path.extend((item != "self").then(|| item.to_string()));
        self.used_paths.extend(is_private.then(|| path.clone()));
        self.bindings.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }

    /// Scans tokens, not syntax trees, so that paths inside macro calls count.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut colon_count = 0;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Ident(identifier) => {
                    self.identifiers.insert(identifier.to_string());
                    match self.used_paths.last_mut() {
                        Some(path) if colon_count == 2 => path.push(identifier.to_string()),
                        _ => self.used_paths.push(vec![identifier.to_string()]),
                    }
                }
                _ => {}
            }
            let is_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
            colon_count = if is_colon { colon_count + 1 } else { 0 };
        }
    }
}
