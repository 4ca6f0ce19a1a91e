//! Checks the splitting of shell commands, the allowlist's stricter splitting, and quoting.

use crate::base::text::shell_word;
use crate::base::trace::action::Action;
use crate::base::trace::{Step, calls, shell};
use crate::quality::gate::plain_commands;

pub fn check(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    let commands = shell::split(&line);
    let words = || commands.iter().flat_map(|it| &it.words);
    assert!(commands.iter().all(|it| !it.words.is_empty()));
    assert!(words().map(String::len).sum::<usize>() <= line.len());

    // The splitter drops an empty word, which says nothing about a command.
    let given: Vec<_> = line.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect();
    let quoted = given.iter().map(|it| shell_word(it)).collect::<Vec<_>>().join(" ");
    let one = (!given.is_empty()).then_some(shell::Command { words: given, ..Default::default() });
    let mut split = shell::split(&quoted);
    split.iter_mut().for_each(|it| it.quoted.clear());
    assert_eq!(split, Vec::from_iter(one));

    // What the allowlist sees is all that the line does.
    if let Some(plain) = plain_commands(&line).filter(|_| !line.contains(['`', '$'])) {
        assert!(commands.iter().all(|it| !it.writes));
        let is_seen =
            |word: &String| word.contains('>') || plain.iter().any(|it| it.contains(word));
        let mut words = shell::split(line.trim()).into_iter().flat_map(|it| it.words);
        assert!(words.all(|it| is_seen(&it)), "{plain:?} for {commands:?}");
    }

    let (id, tool) = (String::new(), "Bash".into());
    let steps =
        [Step::ToolCall { id, tool, input: (*line).into(), parallel: false, input_hash: None }];
    let action = Action::of(&calls(&steps)[0], false);
    assert!(action.is_same_as(&action) && action.is_retry_of(&action));
}
