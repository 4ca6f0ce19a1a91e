//! Finds the user names in paths of home folders. They are found by the path's shape and not from
//! the current user, so every clone redacts a text in the same way.

use std::sync::LazyLock;

use regex::Regex;

use super::secret::Secret;
use crate::base::text;

/// The pattern for a user name. A name ends where Chinese text starts, unless it is Chinese itself.
const NAME: &str = r"(?:[A-Za-z0-9_À-ӿ](?:[A-Za-z0-9_.@À-ӿ-]*[A-Za-z0-9_À-ӿ])?|[\u{500}-\u{1fff}\u{3040}-\u{d7ff}]+[A-Za-z0-9_]*)";

/// Matches the path of a home folder. The capture groups hold the text that is kept around the user
/// name.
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

/// The text that replaces the user name in the path of a home folder.
pub const USER: &str = "USER";

/// Finds the user names in home folder paths that have not been replaced yet.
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
