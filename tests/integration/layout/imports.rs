//! Works out which source file imports which, following re-exports to the file that defines an item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// A path such as `base::git::Repo`, split at its colons.
type Segments = Vec<String>;

/// The names that one file imports, and every path that it writes.
#[derive(Default)]
struct Module {
    file: PathBuf,
    imported: BTreeMap<String, Segments>,
    paths: BTreeSet<Segments>,
}

/// Maps each file below `src` to the other files whose items it uses. Unit tests are left out.
pub fn graph(files: &[(PathBuf, String)]) -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let mut modules = BTreeMap::new();
    for (file, text) in files {
        let mut module = Module { file: file.clone(), ..Module::default() };
        if !file.ends_with("tests.rs") {
            module.visit_file(&syn::parse_file(text).unwrap());
        }
        modules.insert(module_path(file), module);
    }
    let mut graph = BTreeMap::new();
    for (name, module) in &modules {
        let defining_modules = module.paths.iter().map(|path| resolve(&modules, name, path));
        let others = defining_modules.filter(|other| other != name);
        graph.insert(module.file.clone(), others.map(|it| modules[&it].file.clone()).collect());
    }
    graph
}

fn module_path(file: &Path) -> Segments {
    let without_extension = file.with_extension("");
    let parts = without_extension.iter().map(|part| part.to_string_lossy().into_owned());
    parts.filter(|part| part != "mod" && part != "lib").collect()
}

/// Finds the module that defines what `path` names in `from`. For another crate's item, that is
/// the module that imports it.
fn resolve(modules: &BTreeMap<Segments, Module>, from: &[String], path: &[String]) -> Segments {
    let Some((first, rest)) = path.split_first() else { return from.to_vec() };
    let child = [from, std::slice::from_ref(first)].concat();
    match first.as_str() {
        "crate" => resolve(modules, &[], rest),
        "super" => resolve(modules, &from[..from.len() - 1], rest),
        "self" => resolve(modules, from, rest),
        _ if modules.contains_key(&child) => resolve(modules, &child, rest),
        _ => match modules[from].imported.get(first) {
            Some(source) if source[0] != *first => resolve(modules, from, &[source, rest].concat()),
            _ => from.to_vec(),
        },
    }
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let joined = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(path) => return self.add_use(&joined(&path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(prefix, item));
            }
            UseTree::Name(it) if it.ident == "self" => {
                (prefix[prefix.len() - 1].clone(), prefix.to_vec())
            }
            UseTree::Name(it) => (it.ident.to_string(), joined(&it.ident)),
            UseTree::Rename(it) => (it.rename.to_string(), joined(&it.ident)),
            UseTree::Glob(_) => ("*".into(), prefix.to_vec()),
        };
        self.paths.insert(path.clone());
        self.imported.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A single name is local, or has a `use` of its own.
        if path.segments.len() > 1 {
            self.paths.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Skips inline modules, which hold unit tests.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}
