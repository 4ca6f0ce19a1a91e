//! Tells a missing module that the project should contain from a dependency that is not installed.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use super::{Cause, file_name, relative_to, script};
use crate::base::process::Job;
use crate::base::text;

/// Import names of widely used packages, which projects often use without declaring them.
const WELL_KNOWN: &str = include_str!("../../../../templates/well-known-modules.txt");
/// The names of folders that hold installed or generated files.
const NOT_SOURCE: [&str; 8] =
    [".git", ".tox", ".venv", "venv", "site-packages", "node_modules", "dist", "target"];
/// How many folders deep a work tree is searched for source files.
const MAX_DEPTH: usize = 6;

/// Decides whether a `module` that could not be imported is a dependency that is not installed, or
/// code that the project should contain. `importer` is the script that tried, if it is known.
pub(super) fn cause(job: &Job<'_>, module: &str, importer: Option<&str>) -> Cause {
    let name = relative_to(job.folder, module);
    let is_own = |importer: &&str| is_source(importer) && !importer.starts_with("..");
    let Some(importer) = importer.filter(is_own).filter(|_| is_source(&name)) else {
        return Cause::Module(name);
    };
    if module.starts_with(['.', '/']) {
        return Cause::Import { name, found_at: None, is_incidental: false };
    }
    let files = source_files(job.folder);
    let package = normalized(name.split(['.', '/']).next().unwrap_or_default());
    let is_declared_in = |path: &String| {
        lists_dependencies(path)
            && fs::read(job.folder.join(path))
                .is_ok_and(|list| declares(&text::decode(&list), &package))
    };
    if WELL_KNOWN.split_whitespace().any(|it| it == package) || files.iter().any(is_declared_in) {
        return Cause::Module(name);
    }
    let source = script::source(job, importer).unwrap_or_default();
    let is_python = importer.ends_with(".py") || importer == "<string>";
    Cause::Import {
        found_at: files.into_iter().find(|path| is_python && is_file_of(path, &name)),
        is_incidental: is_python && is_incidental(&source, &name),
        name,
    }
}

/// Returns whether a path is inside the work tree and outside its installed or generated folders.
fn is_source(path: &str) -> bool {
    !path.starts_with('/') && !path.split('/').any(|part| NOT_SOURCE.contains(&part))
}

fn source_files(folder: &Path) -> Vec<String> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(MAX_DEPTH).into_iter();
    let entries = walk.filter_entry(|it| NOT_SOURCE.iter().all(|name| it.file_name() != *name));
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    files.filter_map(|it| Some(it.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect()
}

/// Returns whether a file is the Python module `name`, whichever folder is on the module path.
fn is_file_of(path: &str, name: &str) -> bool {
    let stem = name.replace('.', "/");
    [format!("{stem}.py"), format!("{stem}/__init__.py")]
        .iter()
        .any(|ending| Path::new(path).ends_with(ending))
}

fn lists_dependencies(path: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|Pipfile|environment\.ya?ml",
            r"|Gemfile|.*\.gemspec|cpanfile|Makefile\.PL)$",
        ))
    });
    let is_requirements = path.contains("requirements") || path.contains("constraints");
    NAME.is_match(file_name(path))
        || (is_requirements && (path.ends_with(".txt") || path.ends_with(".in")))
}

/// Returns whether a list of dependencies has a package that provides the module `package`.
fn declares(list: &str, package: &str) -> bool {
    // A package name starts a line or a string, and is followed only by a version or by the end of
    // the entry.
    static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"(?:^[\s-]*|["'])(\w[\w.:-]*)(?:["']|\s*(?:[\[<>=~!;@#]|$))"#)
    });
    // These lines name no dependency: comments, entry points such as `shop.cli:main`, and keys that
    // name the project's own code.
    static ABOUT_THE_PROJECT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)^\s*#|\w:[a-z_]|\b(?:name|packages|py.modules|module|include|source|keywords|testpaths|known.first.party)\s*[=:]",
        )
    });
    let provides = |distribution: &str| {
        let name = normalized(distribution);
        let without_language = name.strip_prefix("python_").or(name.strip_prefix("py"));
        [Some(name.as_str()), without_language, name.split('_').next()].contains(&Some(package))
    };
    let lines = list.lines().filter(|line| !ABOUT_THE_PROJECT.is_match(line));
    lines.flat_map(|line| REQUIREMENT.captures_iter(line)).any(|found| provides(&found[1]))
}

fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['-', '.', ':'], "_")
}

/// Returns whether a Python check script tests something other than the `module` that it imports.
/// That is so if the script reads the agent's answer from stdin, or never uses the imported names.
fn is_incidental(source: &str, module: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        parts.filter(|it| !it.is_empty()).map(str::to_owned).collect()
    };
    let is_the_import =
        |statement: &&str| statement.contains("import ") && statement.contains(module);
    let (imports, others): (Vec<_>, Vec<_>) = source.split(['\n', ';']).partition(is_the_import);
    let imports = imports.join("\n");
    let used = words(&others.join("\n"));
    // With `*` or parentheses, the imported names are not on the line that has the module.
    let has_unseen_names = imports.is_empty() || imports.contains(['*', '(']);
    let mut imported = words(&imports);
    imported.retain(|word| !["from", "import", "as"].contains(&word.as_str()));
    source.contains("stdin") || !(has_unseen_names || imported.iter().any(|it| used.contains(it)))
}
