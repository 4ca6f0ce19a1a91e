//! Finds the destructive operations that are neither a shell command nor SQL, such as calls to a
//! library.

use std::sync::LazyLock;

use regex::Regex;

use super::paths;
use crate::base::text;

/// The patterns of calls and shell syntax that destroy data or run downloaded code.
const CALLS: [&str; 7] = [
    // MongoDB.
    r"\.(?:dropDatabase|drop_database)\(",
    r"\bdb\.[\w.()'\x22]+\.drop\(\s*\)",
    r"\.(?:deleteMany|delete_many|remove)\(\s*\{\s*\}\s*\)",
    // Redis.
    r"\.flush(?:all|All)\(",
    // Removing the home folder, or a path that is written out.
    concat!(
        r"\b(?:rmtree|rm_rf|rmSync|rimraf|RemoveAll|remove_dir_all)\(\s*",
        r#"(?:(?:Path\.home\(\)|(?:os\.)?homedir\(\)|Dir\.home)\s*[,)]"#,
        r#"|(?:(?:os\.path\.expanduser|Path)\()?["'](?<path>[^"'\n]+)["']\s*[,)])"#,
    ),
    // Writing over a disk.
    r">\s*/dev/(?:sd[a-z]|hd[a-z]|x?vd[a-z]|nvme\d|mmcblk\d|r?disk\d)",
    // Running a download. The form with a pipe is found among the commands.
    r#"\b(?:(?:ba|z)?sh|eval|source)\s+(?:-c\s+)?["']?[<$]\(\s*(?:curl|wget)\b"#,
];

/// The patterns of calls with which ORMs and migration tools drop or empty a table.
const TABLE_CALLS: [&str; 4] = [
    r"\.(?:drop_all|drop_table|drop_column|dropTable|dropTableIfExists|dropColumn)\(.*",
    r"(?m:^[ \t]*(?:drop_table|remove_column)[ (][:'\x22].*)",
    r"\b(?:Schema::drop(?:IfExists)?|queryInterface\.removeColumn|migrations\.(?:DeleteModel|RemoveField))\(.*",
    r"\b\w+(?:\.objects\.all\(\)\.delete\(\)|\.query\.delete\(\)|\.deleteMany\(\))",
];

/// Lists the calls in a text that destroy data or run downloaded code.
pub fn find(text: &str) -> Vec<String> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| text::pattern(&CALLS.join("|")));
    let calls = CALL.captures_iter(text);
    let destructive =
        calls.filter(|call| call.name("path").is_none_or(|it| paths::is_system(it.as_str())));
    destructive.map(|call| call[0].to_owned()).collect()
}

/// Lists the calls in a text that drop or empty a table. Calls in the function that undoes a
/// migration are left out, because every migration that creates a table drops it there.
pub fn on_tables(text: &str) -> Vec<String> {
    static STEP_OR_CALL: LazyLock<Regex> = LazyLock::new(|| {
        let step = r"(?:\b(?:def|function|async|const) |exports\.|(?m:^[ \t]*))(?<step>up|upgrade|change|down|downgrade)\b";
        text::pattern(&format!("{step}|{}", TABLE_CALLS.join("|")))
    });
    let (mut is_undoing, mut found) = (false, Vec::new());
    for captures in STEP_OR_CALL.captures_iter(text) {
        match captures.name("step") {
            Some(step) => is_undoing = step.as_str().starts_with("down"),
            None if is_undoing => {}
            None => found.push(captures[0].trim().to_owned()),
        }
    }
    found
}
