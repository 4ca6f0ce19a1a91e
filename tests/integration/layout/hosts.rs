//! No source file outside `src/hosts` spells a host's own names, folders or variables.

use regex::Regex;

use super::files;

/// The only texts outside `src/hosts` that may name a host, besides comments and unit tests.
const ALLOWED: [(&str, &str); 7] = [
    // These are examples in help and in a hint.
    ("cli", "penta install claude-code"),
    ("cli", "penta uninstall codex"),
    ("cli", "penta hook claude-code"),
    ("knowledge/skill", "such as `.claude/skills/*/SKILL.md`"),
    // This is the documented default of the `skills` setting, which a new host must not change.
    ("store/config", "\".claude/skills\""),
    // These are the example files by which a rule of `penta check` is explained.
    ("quality/check/rules", "(\".claude/agents/"),
    ("quality/check/rules", "\"CLAUDE.md\""),
];

/// Returns a file's code without its comment lines and its unit tests.
fn code_of(text: &str) -> String {
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    before_tests.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn only_the_hosts_folder_names_a_host() {
    // `Cursor` and `cursor` also have their usual meanings, so only the host's spellings count.
    let host = Regex::new(
        r#"(?i:claude|codex|copilot|hermes|opencode|prime.?agent)|\.(prime|pi)/|\.cursor(/|rules)|"(cursor|pi)"|cursor_version|CURSOR"#,
    )
    .unwrap();
    let mut found = Vec::new();
    let mut inside = 0;
    for (file, text) in files() {
        let mut code = code_of(&text);
        if file.starts_with("hosts") {
            inside += host.find_iter(&code).count();
        } else if !file.ends_with("tests.rs") {
            for (_, allowed) in ALLOWED.iter().filter(|(folder, _)| file.starts_with(folder)) {
                code = code.replace(allowed, "");
            }
            let lines = code.lines().filter(|line| host.is_match(line));
            found.extend(lines.map(|line| format!("{}: {}", file.display(), line.trim())));
        }
    }
    assert!(found.is_empty(), "read these from the table in src/hosts: {found:#?}");
    assert!(inside > 0, "the search finds nothing even in src/hosts");
}
