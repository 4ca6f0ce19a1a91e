//! The names of people's home folders. They are found by shape, so every clone gets the same text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::kit::text;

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

/// Replaces the name in a home folder's path with `USER`.
pub fn without_names(text: &str) -> Cow<'_, str> {
    static FOLDER: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"[/\\F-](?:home|Users|users|USERS)[/\\%-]"));
    if !FOLDER.is_match(text) {
        return Cow::Borrowed(text);
    }
    HOME.replace_all(text, "${1}${3}${4}USER${2}")
}
