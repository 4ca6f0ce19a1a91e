//! Looks for a reason in the project why edits keep missing the text that they are to replace.
//!
//! Such an error is a host's protocol when it is occasional. It is the project's own trouble when it
//! hits many conversations, and what agents did next shows why.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::group::{self, Case, Group};
use super::worth;
use crate::base::trace::action::Effect;
use crate::learning::topics::History;
use crate::learning::topics::history::{PastCall, Status};

/// Edits that fail to find the text to replace become a topic only if they occur in at least one in
/// this many conversations.
const ONE_IN: usize = 6;
/// An explanation for failed edits, such as CRLF line endings, must be seen in at least one in this
/// many of the conversations that had such edits.
const EXPLAINED_ONE_IN: usize = 3;
/// How many calls after a failed edit are searched for the reason.
const WINDOW: usize = 6;
/// The fewest bytes that a line of code needs to be matched between a failed edit and a later one,
/// in order to compare its indentation.
const TELLING_LINE: usize = 8;
/// The commands with which an agent makes white space visible.
const SHOWS_WHITE_SPACE: [&str; 8] =
    ["cat -A", "cat -e", "cat -t", "cat -v", "od -", "xxd", "hexdump", "repr("];

/// Returns why edits keep failing to find the text to replace, such as "the files are indented with
/// tabs". Returns `None` if such failures are too few or past runs show no reason.
pub fn reason(group: &Group, history: &History) -> Option<&'static str> {
    let reasons = group.cases.iter().filter_map(|case| Some((reason_of(case, history)?, case)));
    let &(reason, explained) = group::ranked(reasons).first()?;
    let hit = group.conversations();
    let is_common = hit * ONE_IN >= history.conversations;
    let is_explained = explained >= worth::enough(history) && explained * EXPLAINED_ONE_IN >= hit;
    (is_common && is_explained).then_some(reason)
}

fn reason_of(case: &Case, history: &History) -> Option<&'static str> {
    let (failed, later) = history.runs[case.run].calls[case.call..].split_first()?;
    let later = &later[..later.len().min(WINDOW)];
    let shows_crlf = |call: &PastCall| {
        ["CRLF", "^M$", "\\r\\n", "\\r  \\n"].iter().any(|it| call.output.contains(it))
    };
    if later.iter().any(|call| call.shell_line.is_some() && shows_crlf(call)) {
        return Some("the files have CRLF line endings");
    }
    let before = indents(failed.input());
    let mends_indent = |call: &PastCall| {
        let differs = |(code, indents): (&&str, &BTreeSet<&str>)| {
            before.get(code).is_some_and(|old| {
                old.is_disjoint(indents) && indents.iter().any(|it| it.contains('\t'))
            })
        };
        call.action.effect == Effect::EditsFiles
            && call.status == Status::Worked
            && indents(call.input()).iter().any(differs)
    };
    let finds_tabs = |call: &PastCall| {
        let looks = |line: &String| SHOWS_WHITE_SPACE.iter().any(|it| line.contains(it));
        call.shell_line.as_ref().is_some_and(looks)
            && ["^I", "\\t", "0909", "09 09"].iter().any(|it| call.output.contains(it))
    };
    later
        .iter()
        .any(|call| mends_indent(call) || finds_tabs(call))
        .then_some("the files are indented with tabs")
}

/// Maps each line of code in a call's arguments to the indentations with which it stands there.
fn indents(input: &Value) -> BTreeMap<&str, BTreeSet<&str>> {
    let texts = input.as_object().into_iter().flat_map(|it| it.values()).filter_map(Value::as_str);
    let mut indents = BTreeMap::<_, BTreeSet<_>>::new();
    for line in texts.flat_map(str::lines) {
        let code = line.trim_start();
        if code.len() >= TELLING_LINE && code.len() < line.len() {
            indents.entry(code).or_default().insert(&line[..line.len() - code.len()]);
        }
    }
    indents
}
