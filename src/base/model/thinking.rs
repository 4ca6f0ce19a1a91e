//! Removes the reasoning that some servers leave in a reply's text, between `<think>` tags.

/// The pairs of tags that enclose a model's reasoning in its reply.
const TAGS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<thought>", "</thought>")];

/// Returns the part of a reply after the model's reasoning, or `None` if the reasoning never ends.
///
/// A chat template may have written the opening tag, so a closing tag alone ends the reasoning too.
/// But a reply may also repeat a tag of its prompt, as when it reviews or repairs a file that has
/// one. In that case only a block at the very start is removed.
pub fn answer_in<'r>(reply: &'r str, prompt: &str) -> Option<&'r str> {
    TAGS.iter().try_fold(reply, |reply, &(open, close)| {
        let is_in_prompt = prompt.contains(open) || prompt.contains(close);
        let closings = reply.match_indices(close).map(|(at, _)| at);
        let mut unquoted = closings.filter(|&at| !is_quoted(reply, at));
        let end = if reply.trim_start().starts_with(open) {
            let likeliest = if is_in_prompt { unquoted.next() } else { unquoted.last() };
            Some(likeliest.or_else(|| reply.find(close))?)
        } else {
            unquoted.last().filter(|_| !is_in_prompt)
        };
        Some(end.map_or(reply, |at| reply[at + close.len()..].trim_start_matches(['\r', '\n'])))
    })
}

/// Tells whether a position is between double quotes or backticks on its line.
fn is_quoted(text: &str, at: usize) -> bool {
    let before = text[..at].rsplit('\n').next().unwrap_or_default();
    ['"', '`'].into_iter().any(|quote| before.matches(quote).count() % 2 == 1)
}
