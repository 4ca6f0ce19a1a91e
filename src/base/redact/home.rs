//! Finds the user names in paths of home folders. They are found by the path's shape and not from
//! the current user, so every clone redacts a text in the same way.

use regex::Regex;

use super::secret::Secret;
use crate::base::per_thread::PerThread;
use crate::base::text;

/// The pattern for the user name in the path of a home folder. A name ends where Chinese text
/// starts, unless it is Chinese itself.
const NAME: &str = r"(?:[A-Za-z0-9_À-ӿ](?:[A-Za-z0-9_.@À-ӿ-]*[A-Za-z0-9_À-ӿ])?|[\u{500}-\u{1fff}\u{3040}-\u{d7ff}]+[A-Za-z0-9_]*)";

/// Matches the path of a home folder, up to the end of the user name. Before the word `home` or
/// `Users`, only a match's first character can be a space or a line break.
pub(super) static HOME: PerThread<Regex> = PerThread::new(|| {
    let windows = r"(?:[A-Za-z]:|/mnt/[a-z])[\\/]+(?i-u:users)[\\/]+";
    let forms = [
        // Only a separator after it shows that a space is part of the name.
        format!(r#"{windows}[^\x00- /\\"'`:;,<>\[|*?]+(?: [A-Z][^\x00- /\\"'`:;,<>\[|*?]*){{1,2}}[\\/]"#),
        // Not `src/home/index.ts`: a home folder is at a root, or where systems mount one.
        format!(
            concat!(
                r"(?:{windows}|(?:^|[^A-Za-z0-9_.~/)}}\]\\-]|\\[nrt]|\[[0-9;]*m|//|/var|/usr|/export|/Volumes/Data",
                r"|/cygdrive/[a-z]|(?:^|[ \n])(?:/[a-z]|-[A-Z]?))\\?/(?:home|Users)\\?/",
                r"|wsl(?:\$|\.localhost)[\\/]+[A-Za-z0-9_.-]+[\\/]+home[\\/]+|%2F(?:home|Users)%2F){NAME}",
            ),
            windows = windows,
            NAME = NAME,
        ),
        // Hosts name a project's folder after its path, with dashes for slashes.
        r#"(?:^|[/\\]-?|[ \t\n"'`]|\\n|(?-u:\b)[A-Za-z]-|-mnt-[a-z])-(?:home|Users)-[A-Za-z0-9_.]+"#.into(),
    ];
    text::pattern(&forms.join("|"))
});

/// The text that replaces the user name in the path of a home folder.
pub const USER: &str = "USER";

/// Finds the user names in home folder paths that have not been replaced yet.
pub fn find(text: &str) -> Vec<Secret> {
    static FOLDER: PerThread<Regex> =
        PerThread::new(|| text::pattern(r"[/\\F-](?:home|Users|users|USERS)[/\\%-]"));
    static FOLDER_IN_ANY_CASE: PerThread<Regex> =
        PerThread::new(|| text::pattern(r"[/\\F-](?i-u:home|users)[/\\%-]"));
    let mut names = Vec::new();
    if text.len() < "/home/a".len() || !FOLDER.is_match(text) {
        return names;
    }
    // The search for `HOME` is slow, so it skips ahead to the next word that may be such a path.
    let mut done = 0;
    while let Some(folder) = FOLDER_IN_ANY_CASE.find_at(text, done) {
        let word = done + text[done..folder.start()].rfind([' ', '\n']).unwrap_or(0);
        let Some(path) = HOME.find_at(text, word) else { break };
        let name = user_name(path.as_str());
        names.extend((name != USER).then(|| Secret::at(text, name, "home")));
        done = path.end();
    }
    names
}

/// Returns the lines of a text in which a user name may have been replaced. Only there can the
/// replacement have made something else look like a secret.
pub fn changed_lines(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| line.contains(USER)).collect()
}

/// Returns the user name at the end of a match of [`HOME`].
fn user_name(path: &str) -> &str {
    let path = path.strip_suffix(['/', '\\']).unwrap_or(path);
    let name = match path.rsplit_once(['/', '\\']) {
        Some((folder, name)) if !folder.is_empty() => Some(name),
        _ if path.starts_with("%2F") => path.rsplit("%2F").next(),
        _ => path.rsplit('-').next(),
    };
    name.unwrap_or(path)
}
