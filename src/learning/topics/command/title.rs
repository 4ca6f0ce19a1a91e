//! Writes the title of a command topic.

use super::routine::{Job, Routine};
use super::worth::{Assessed, Worth};
use crate::base::text;

/// The most bytes of one command in a title.
const MAX_COMMAND: usize = 200;

/// Writes one line with a routine's commands in their order.
pub fn of(routine: &Routine<'_>, commands: &[Assessed<'_>], before_commit: bool) -> String {
    let code = |line: &str| text::code(line, MAX_COMMAND);
    if let [only] = commands {
        return format!("To {}, agents run {}", only.usage.purpose.verb(), code(&only.usage.line));
    }
    let in_folder = commands.iter().filter_map(|it| it.usage.spellings.first());
    let list = in_folder.map(|line| code(line)).collect::<Vec<_>>().join(", then ");
    let place = match routine.folder {
        "" => String::new(),
        folder => format!(" in {}", code(folder)),
    };
    let title = match routine.job {
        Job::Checks if before_commit => format!("The checks before a commit{place} are {list}"),
        Job::Checks => format!("The usual checks{place} are {list}"),
        Job::Separate(purpose) | Job::Occasional(purpose) => {
            format!("To {}{place}, agents run {list}", purpose.verb())
        }
    };
    // Where the files give some of the commands, the news is in the others.
    let missing = commands.iter().find(|it| it.said.is_none() && it.worth != Worth::Nothing);
    match missing.filter(|_| commands.iter().any(|it| it.said.is_some())) {
        Some(it) => format!("{title}; no instruction file gives {}", code(&it.usage.line)),
        None => title,
    }
}
