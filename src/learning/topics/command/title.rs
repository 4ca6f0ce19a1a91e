//! Writes the title of a command topic.

use super::Purpose;
use super::routine::{Job, Routine};
use super::worth::Assessed;
use crate::base::text;

/// The most bytes of one command that are quoted in a topic's title.
const MAX_COMMAND: usize = 200;

/// Writes the title of a topic about project commands, which names the commands in the order in
/// which they are run.
pub fn of(routine: &Routine<'_>, commands: &[Assessed<'_>], before_commit: bool) -> String {
    let code = |line: &str| text::code(line, MAX_COMMAND);
    if let [only] = commands {
        if only.usage.purpose == Purpose::Other {
            return format!("Agents keep needing {}", code(&only.usage.line));
        }
        return format!("To {}, agents run {}", only.usage.purpose.verb(), code(&only.usage.line));
    }
    // Where the files give some of the commands, the news is in the others.
    if let Some(it) = commands.iter().find(|it| it.is_news(commands)) {
        let (verb, line) = (it.usage.purpose.verb(), code(&it.usage.line));
        return format!("Agents use {line} to {verb}, but no instruction file mentions it");
    }
    let in_folder = commands.iter().filter_map(|it| it.usage.spellings.first());
    let list = in_folder.map(|line| code(line)).collect::<Vec<_>>().join(", then ");
    let place = match routine.folder {
        "" => String::new(),
        folder => format!(" in {}", code(folder)),
    };
    match routine.job {
        Job::Checks if before_commit => format!("The checks before a commit{place} are {list}"),
        Job::Checks => format!("The usual checks{place} are {list}"),
        Job::Separate(purpose) | Job::Occasional(purpose) => {
            format!("To {}{place}, agents run {list}", purpose.verb())
        }
    }
}
