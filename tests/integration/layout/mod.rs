//! The layout of the source: imports never point up or form a circle, and wrapped crates stay wrapped.

mod hosts;
mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The folders of `src` from the top down. Each imports only from those after it.
const FOLDERS: [&str; 13] = [
    "cli",
    "mcp",
    "overview",
    "automation",
    "setup",
    "hook",
    "quality",
    "learning",
    "knowledge",
    "archive",
    "store",
    "hosts",
    "base",
];

/// Reads each Rust file of the library, with its path below `src`.
fn files() -> Vec<(PathBuf, String)> {
    let src = Path::new(ROOT).join("src");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&src) {
        let entry = entry.unwrap();
        let path = entry.path().strip_prefix(&src).unwrap();
        if path.extension().is_some_and(|it| it == "rs") && !path.starts_with("bin") {
            files.push((path.to_owned(), fs::read_to_string(entry.path()).unwrap()));
        }
    }
    files
}

/// The files whose items each source file uses. Parsing takes seconds, so the tests share it.
static IMPORTS: LazyLock<BTreeMap<PathBuf, BTreeSet<PathBuf>>> =
    LazyLock::new(|| imports::graph(&files()));

fn entries(folder: &str) -> BTreeSet<String> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn src_holds_the_folders_and_the_tests_mirror_them() {
    let folders_and =
        |others: &[&str]| FOLDERS.iter().chain(others).map(ToString::to_string).collect();
    assert_eq!(entries("src"), folders_and(&["bin", "lib.rs"]));
    assert_eq!(
        entries("tests/integration"),
        folders_and(&["layout", "main.rs", "manual", "support"])
    );
}

#[test]
fn each_folder_says_where_to_start_reading() {
    for folder in FOLDERS {
        let text = fs::read_to_string(format!("{ROOT}/src/{folder}/mod.rs")).unwrap();
        let opening: String = text.lines().map_while(|line| line.strip_prefix("//!")).collect();
        assert!(opening.contains("Start with"), "src/{folder}/mod.rs has no \"Start with ...\"");
    }
}

#[test]
fn imports_never_point_up() {
    let position = |file: &Path| FOLDERS.iter().position(|folder| file.starts_with(folder));
    let graph = IMPORTS.clone();
    let (importer, behind_re_export) = (Path::new("store/project/mod.rs"), "base/error.rs");
    assert!(graph[importer].contains(Path::new(behind_re_export)), "imports are not followed");
    for (file, imported) in graph {
        for other in imported {
            assert!(position(&other) >= position(&file), "{file:?} imports {other:?} from above");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut graph = IMPORTS.clone();
    // A `mod.rs` may use the files of its folder, and they may use the types that it defines.
    for (file, imported) in graph.iter_mut().filter(|(file, _)| file.ends_with("mod.rs")) {
        imported.retain(|other| !other.starts_with(file.parent().unwrap()));
    }
    assert_no_circle(&graph);
}

#[test]
fn no_modules_of_a_folder_import_each_other_in_a_circle() {
    let module = |file: &Path| file.iter().take(2).collect::<PathBuf>();
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, imported) in IMPORTS.clone() {
        let from = module(&file);
        if !from.ends_with("mod.rs") {
            let others = imported.iter().map(|other| module(other)).filter(|other| *other != from);
            graph.entry(from.clone()).or_default().extend(others);
        }
    }
    assert_no_circle(&graph);
}

#[track_caller]
fn assert_no_circle(graph: &BTreeMap<PathBuf, BTreeSet<PathBuf>>) {
    let leads_back = |start: &PathBuf| {
        let mut seen = BTreeSet::new();
        let mut next = vec![start];
        while let Some(file) = next.pop() {
            next.extend(graph.get(file).into_iter().flatten().filter(|other| seen.insert(*other)));
        }
        seen.contains(start)
    };
    let in_circles: Vec<_> = graph.keys().filter(|file| leads_back(file)).collect();
    assert!(in_circles.is_empty(), "each of these imports itself through others: {in_circles:#?}");
}

#[test]
fn wrapped_crates_are_used_only_by_their_modules() {
    let homes: [(&str, &[&str]); 6] = [
        ("git2", &["base/git"]),
        ("serde_yaml", &["base/document"]),
        ("gray_matter", &["base/document"]),
        ("rmcp", &["mcp"]),
        ("tokio", &["mcp"]),
        // Two hosts keep their history in SQLite.
        ("rusqlite", &["store/cache", "hosts/hermes", "hosts/opencode"]),
    ];
    for (file, text) in files() {
        for (name, homes) in homes {
            let is_home = homes.iter().any(|home| file.starts_with(home));
            assert!(is_home || !text.contains(&format!("{name}::")), "{file:?} uses {name}");
        }
    }
}

#[test]
fn this_repositorys_hook_is_the_one_that_init_writes() {
    let read = |path| fs::read(Path::new(ROOT).join(path)).unwrap();
    assert_eq!(read(".githooks/pre-commit"), read("templates/pre-commit"));
}
