//! The names of people's home folders. They are found by shape, so every clone gets the same text.

use std::sync::LazyLock;

use regex::Regex;

use super::secret::Secret;
use crate::base::text;

/// A name ends where Chinese text starts, unless it is Chinese itself.
const NAME: &str = r"(?:[A-Za-z0-9_À-ӿ](?:[A-Za-z0-9_.@À-ӿ-]*[A-Za-z0-9_À-ӿ])?|[\u{500}-\u{1fff}\u{3040}-\u{d7ff}]+[A-Za-z0-9_]*)";

/// The groups hold what is kept around the name.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    let windows = r"(?:[A-Za-z]:|/mnt/[a-z])[\\/]+(?i-u:users)[\\/]+";
    let forms = [
        // Only a separator after it shows that a space is part of the name.
        format!(r#"({windows})[^\x00- /\\"'`:;,<>\[|*?]+(?: [A-Z][^\x00- /\\"'`:;,<>\[|*?]*){{1,2}}([\\/])"#),
        // Not `src/home/index.ts`: a home folder is at a root, or where systems mount one.
        format!(
            concat!(
                r"({windows}|(?:^|[^A-Za-z0-9_.~/)}}\]\\-]|\\[nrt]|\[[0-9;]*m|//|/var|/usr|/export|/Volumes/Data",
                r"|/cygdrive/[a-z]|(?:^|[ \n])(?:/[a-z]|-[A-Z]?))\\?/(?:home|Users)\\?/",
                r"|wsl(?:\$|\.localhost)[\\/]+[A-Za-z0-9_.-]+[\\/]+home[\\/]+|%2F(?:home|Users)%2F){NAME}",
            ),
            windows = windows,
            NAME = NAME,
        ),
        // Hosts name a project's folder after its path, with dashes for slashes.
        r#"((?:^|[/\\]-?|[ \t\n"'`]|\\n|(?-u:\b)[A-Za-z]-|-mnt-[a-z])-(?:home|Users)-)[A-Za-z0-9_.]+"#.into(),
    ];
    text::pattern(&forms.join("|"))
});

/// What stands in for the name of a home folder.
pub const USER: &str = "USER";

/// Finds the names of home folders that are not yet replaced.
pub fn find(text: &str) -> Vec<Secret> {
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"[/\\F-](?:home|Users|users|USERS)[/\\%-]"));
    if !FOLDER.is_match(text) {
        return Vec::new();
    }
    let name = |groups: regex::Captures<'_>| {
        let before = groups.iter().skip(1).flatten().next()?;
        let end = groups.get(2).map_or(groups.get_match().end(), |after| after.start());
        let range = before.end()..end;
        (&text[range.clone()] != USER).then_some(Secret { range, kind: "home" })
    };
    HOME.captures_iter(text).filter_map(name).collect()
}
