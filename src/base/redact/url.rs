//! Finds the password in a URL, where people often leave its `/`, `@` or `#` unescaped.

use super::placeholder::is_placeholder;
use super::shape::looks_generated;
use crate::base::text;

/// The most bytes of a URL that are searched for a password.
const WINDOW: usize = 512;

/// Returns the password in a URL, or a token that is used as its user name. `rest` is the text
/// after the URL's `://`.
pub fn password(rest: &str) -> Option<&str> {
    let rest = text::head(rest, WINDOW);
    // An apostrophe before a letter is part of the password, and closes no string.
    let is_end = |&(at, c): &(usize, char)| match c {
        '\'' => !rest[at + 1..].starts_with(char::is_alphanumeric),
        _ => c <= ' ' || "\"`".contains(c),
    };
    let url = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    let url = url.split("://").next()?;
    let login = &url[..host_separator(url)?];
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if user.contains(['/', '?', '#', '[']) {
        return None;
    }
    // In `host:3000/@vite/client`, what follows the colon is a port and a path.
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_port.len() < password.len()
        && password.len() - after_port.len() <= 5
        && after_port.starts_with(['/', '?', '#', ',', ';', ')'])
        && !looks_generated(password.split(['?', '=']).next()?.trim_end_matches('/'));
    if is_port || password.ends_with('/') && password.starts_with(['$', '{', '<']) {
        return None;
    }
    let is_token = looks_generated(user) && !is_placeholder(user);
    if is_token && matches!(password, "" | "x" | "x-oauth-basic") {
        return Some(user);
    }
    let is_secret = !password.is_empty() && !is_placeholder(password);
    is_secret.then_some(password)
}

/// Finds the `@` that separates a URL's login from its host.
fn host_separator(url: &str) -> Option<usize> {
    let mut found = None;
    for (at, _) in url.match_indices('@') {
        let after = &url[at + 1..];
        let host = after.split(['/', '?', ',', ';', ')']).next()?;
        let is_in_path_or_query = found.is_some_and(|earlier| {
            url[earlier..at].ends_with('/') || url[earlier..at].contains(['=', ','])
        });
        if is_in_path_or_query {
            break;
        }
        if !host.contains('@') {
            found = Some(at);
            // A name with a dot or a port is certainly the host. Any other name may still be part
            // of the password.
            if host.contains(['.', ':']) {
                break;
            }
        }
    }
    found
}
