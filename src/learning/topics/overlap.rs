//! Leaves one strong topic where several kinds of topic are about the same command.

use super::cure::{Cure, Fix};
use super::{Subject, Topic};

/// Keeps only one of several overlapping topics marked as strong (worth acting on). A topic about a
/// command loses the mark if the fix for a strong failure topic gives that command, and a user
/// instruction loses it if it only asks for a command that another strong topic gives. The failure
/// is kept because it also shows when the command is needed.
pub fn keep_best(topics: &mut [Topic]) {
    let cures = topics.iter().filter(|it| it.strong).filter_map(|it| it.cure.as_ref());
    let mut given: Vec<_> = cures.flat_map(commands_of).map(|it| words(&it)).collect();
    for topic in topics.iter_mut().filter(|it| it.strong) {
        if let Subject::Command(routine) = &topic.subject {
            let needed: Vec<_> = routine.needed.iter().map(|(_, line)| words(line)).collect();
            topic.strong = !needed.iter().all(|it| given.contains(it));
            given.extend(needed);
        }
    }
    for topic in topics.iter_mut().filter(|it| matches!(it.subject, Subject::Instruction(_))) {
        topic.strong &= !given.contains(&words(&topic.title));
    }
}

fn commands_of(cure: &Cure) -> Vec<String> {
    match &cure.fix {
        Fix::Linter(it) => it.check.iter().chain(&it.fixer).cloned().collect(),
        _ => vec![cure.action()],
    }
}

/// Lists the words of a command, or of a request to run it, in the same form for both.
fn words(text: &str) -> Vec<String> {
    let all = text.split([' ', '`']).map(str::to_lowercase);
    all.filter(|it| !["", "run", "运行"].contains(&it.as_str())).collect()
}
