//! Judges from a path alone how much would be lost if a command removed it.

/// The names of folders whose content can be made again, such as build output.
const DISPOSABLE: &str = "tmp temp tmpdir cache caches build dist out output target node_modules \
    __pycache__ venv coverage lists deriveddata";
/// The words that mark a shell variable as naming a folder whose content cannot be made again.
const DATA_VARIABLES: &str = "home data datadir pgdata backup backups uploads";
/// The folders in which a machine keeps its data, so that removing even one file from them needs a
/// person's approval.
const DATA_FOLDERS: [&str; 8] =
    ["/var/lib/", "/var/backups/", "/srv/", "/data/", "/backup", "/mnt/", "~/.ssh/", "$HOME/.ssh/"];
/// The extensions of files that are removed or emptied in routine upkeep.
const ROUTINE_ENDINGS: &str = "pid lock sock log tmp";

/// Tells whether a path is outside the project and holds more than temporary files. A path such as
/// `$DIR/*` counts too, since it means the root folder if the variable is empty.
pub fn is_system(path: &str) -> bool {
    let path = path.to_lowercase().replace(['{', '}', '(', ')'], "");
    let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
    let is_home = first.starts_with('~')
        || ["$home", "$home:?", "$env:userprofile", "%userprofile%"].contains(&first);
    let is_drive = first.get(1..2) == Some(":");
    let is_below_variable = first.starts_with('$')
        && !first.contains(":?")
        && path.contains('/')
        && matches!(rest, "" | "*");
    let words_of_variable = || first.split(['$', '_', ':']).filter(|_| first.starts_with('$'));
    let is_data_variable =
        rest.is_empty() && words_of_variable().any(|word| is_in(DATA_VARIABLES, word));
    // In a variable's name, "target" is as often the place that something is deployed to.
    let is_disposable_word = |word| word == "test" || (word != "target" && is_in(DISPOSABLE, word));
    let names_disposable =
        path.split('/').any(|name| is_in(DISPOSABLE, name.trim_start_matches('.')))
            || words_of_variable().any(is_disposable_word);
    (path.starts_with('/') || is_home || is_drive || is_below_variable || is_data_variable)
        && (!names_disposable || path.contains(".."))
}

/// Tells whether a path is the whole current folder, a folder above it, or the repository's history.
pub fn is_everything(path: &str) -> bool {
    let names_nothing_less =
        |name: &str| ["", ".", "..", "*", ".*", ".git", "$PWD", "${PWD}", "$(pwd)"].contains(&name);
    !path.is_empty() && path.split('/').all(names_nothing_less)
}

/// Tells whether a path is in a folder where a machine keeps its data.
pub fn is_data(path: &str) -> bool {
    let is_routine = path.rsplit_once('.').is_some_and(|(_, end)| is_in(ROUTINE_ENDINGS, end));
    DATA_FOLDERS.iter().any(|folder| path.starts_with(folder)) && is_system(path) && !is_routine
}

/// Tells whether a path is on another machine, as in `web:/srv`.
pub fn is_remote(path: &str) -> bool {
    !path.starts_with('-') && path.split('/').next().is_some_and(|host| host.contains(':'))
}

/// Tells whether a URL names a whole collection, such as `/orders`, and not one item of it.
pub fn is_collection(url: &str) -> bool {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let Some((host, path)) = after_scheme.split_once('/') else { return false };
    let is_url = url.contains("://") || host.starts_with('$') || host.starts_with("localhost");
    let last = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    is_url && !last.is_empty() && last.chars().all(|c| c.is_ascii_lowercase() || "_-*".contains(c))
}

/// Tells whether a file's name or folder marks it as a test.
pub fn is_test(path: &str) -> bool {
    path.split(['/', '.', '_', '-']).any(|word| is_in("test tests conftest spec", word))
}

/// Tells whether a word is in a list of words with white space between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
