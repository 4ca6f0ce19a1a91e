//! The layout of the source: imports never point up or form a circle, and wrapped crates stay wrapped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each source file's path below `src`, and its text.
fn files() -> Vec<(PathBuf, String)> {
    let src = Path::new(ROOT).join("src");
    let entries = walkdir::WalkDir::new(&src).into_iter().flatten();
    let read = |file: walkdir::DirEntry| {
        (file.path().strip_prefix(&src).unwrap().into(), fs::read_to_string(file.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// Each top-level module's source, all files together.
fn sources() -> BTreeMap<String, String> {
    let mut rooms = BTreeMap::<String, String>::new();
    for (path, text) in files() {
        let room = path.iter().next().unwrap().to_string_lossy();
        *rooms.entry(room.trim_end_matches(".rs").into()).or_default() += &text;
    }
    rooms
}

#[test]
fn imports_never_point_up_or_form_a_circle() {
    let mut sources = sources();
    // `lib.rs` lists the modules in paragraphs, one to a floor, from the top down.
    let (lib, _) = (sources.remove("lib").unwrap(), sources.remove("bin"));
    let floor = |room: &str| {
        lib.split("\n\n").position(|floor| floor.contains(&format!("mod {room};"))).unwrap()
    };
    let path = Regex::new(r"crate::(\{|\w+)").unwrap();
    let mut imports: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (room, source) in &sources {
        let used = path.captures_iter(source).map(|found| found.get(1).unwrap().as_str());
        for other in used.filter(|other| other != room) {
            assert_ne!(other, "{", "{room}: name one module in each `use crate::`");
            assert!(floor(other) >= floor(room), "{room} imports {other} from a floor above");
            imports.entry(room).or_default().insert(other);
        }
    }
    while let Some(&leaf) =
        imports.keys().find(|room| imports[*room].iter().all(|other| !imports.contains_key(other)))
    {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "a circle among {imports:?}");
}

#[test]
fn wrapped_crates_are_seen_by_one_module() {
    for (room, source) in sources() {
        for (name, home) in [
            ("git2", "git"),
            ("serde_yaml", "document"),
            ("gray_matter", "document"),
            ("rmcp", "mcp"),
            ("tokio", "mcp"),
            // One host keeps its history in SQLite.
            ("rusqlite", if room == "library" { "library" } else { "cache" }),
        ] {
            assert!(room == home || !source.contains(&format!("{name}::")), "{room} uses {name}");
        }
    }
}

#[test]
fn only_the_adapters_name_hermes_folders_variables_or_program() {
    const ADAPTERS: [&str; 5] =
        ["library/discover", "library/formats", "install", "hook", "pulse/host"];
    // `Hermes` alone is the host's name, which anything may say.
    let its_own = Regex::new("hermes|HERMES").unwrap();
    // In help: a list of hosts, or a host given to one of penta's own commands.
    let as_a_host = Regex::new(
        r"(codex|cursor)`?(, | or |\|)`?hermes\b|penta (install|uninstall|hook) hermes\b",
    )
    .unwrap();
    let (inside, outside): (Vec<_>, Vec<_>) = files()
        .into_iter()
        .filter(|(_, text)| its_own.is_match(&as_a_host.replace_all(text, "")))
        .map(|(path, _)| path)
        .partition(|path| ADAPTERS.iter().any(|it| path.with_extension("").starts_with(it)));
    assert!(outside.is_empty(), "{outside:?} must leave Hermes to {ADAPTERS:?}");
    assert!(!inside.is_empty(), "the search finds nothing even in the adapters");
}

#[test]
fn this_repositorys_hook_is_the_one_that_init_writes() {
    let read = |path| fs::read(Path::new(ROOT).join(path)).unwrap();
    assert_eq!(read(".githooks/pre-commit"), read("templates/pre-commit"));
}
