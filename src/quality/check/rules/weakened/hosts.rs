//! Finds penta's hooks and permission rules that a change removes from the hosts' settings. Those
//! hooks and rules run the gate, and keep agents from making a person's decisions.

use super::read::readable;
use crate::base::Error;
use crate::base::git::Snapshot;
use crate::hosts::HookHost;

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let parts = HookHost::all().flat_map(|host| host.install().parts);
    let mut found = Vec::new();
    for part in parts.filter(|part| part.is_guarded()) {
        let text_in = |files: &Snapshot<'_>| {
            readable(files, part.path).map_or(String::new(), |it| it.text().into())
        };
        let losses = part.losses(&text_in(before), &text_in(after));
        found.extend(losses.into_iter().map(|loss| Error::new(loss).at(part.path, 1)));
    }
    found
}
