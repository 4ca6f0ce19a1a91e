//! Writes the reference page of the commands, from the clap definitions that parse them.

use clap::{Arg, Command};

use super::{Blocks, code_block, prose, sentence, table};
use crate::cli::help;

pub fn page() -> Blocks {
    let commands = help::every_command();
    let root = &commands[0];
    let commands = &commands[1..];
    let topics = help::TOPICS.map(|(topic, names)| {
        let links = names.iter().filter_map(|name| root.find_subcommand(name)).map(link);
        [topic.to_owned(), links.collect::<Vec<_>>().join(", ")]
    });
    let global = root.get_arguments().filter(|arg| arg.is_global_set());
    let mut page = vec![
        "# Commands".into(),
        "Each command's `--help` and its man page say the same.".into(),
        table(["Topic", "Commands"], topics),
        table(["Option of every command", "Meaning"], global.map(argument)),
        format!("Exit codes: {}", help::EXIT_CODES),
    ];
    page.extend(commands.iter().flat_map(section));
    page
}

fn section(command: &Command) -> Blocks {
    let name = help::name(command);
    let mut blocks = vec![format!("{} {name}", "#".repeat(name.split(' ').count()))];
    blocks.extend(help::long_about(command).split("\n\n").map(|text| sentence(&prose(text))));
    if command.has_subcommands() {
        let rows = command.get_subcommands().map(|below| [link(below), help::about(below)]);
        blocks.push(table(["Command", "Purpose"], rows));
        return blocks;
    }
    blocks.push(code_block("text", &help::usage(command)));
    let is_own = |arg: &&Arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help";
    let rows: Vec<_> = command.get_arguments().filter(is_own).map(argument).collect();
    blocks.extend((!rows.is_empty()).then(|| table(["Argument", "Meaning"], rows)));
    blocks.push(code_block("sh", &help::examples(command).join("\n")));
    blocks
}

fn link(command: &Command) -> String {
    format!("[`{}`](#{})", command.get_name(), help::name(command).replace(' ', "-"))
}

fn argument(arg: &Arg) -> [String; 2] {
    let short = arg.get_short().filter(|_| arg.get_long().is_some());
    let short = short.map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let help = arg.get_long_help().or(arg.get_help()).map(ToString::to_string).unwrap_or_default();
    let mut meaning: Vec<_> = help.split("\n\n").map(sentence).collect();
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values().into_iter().filter(|value| !value.is_hide_set());
        let values = values.map(|value| match value.get_help() {
            Some(help) => format!("`{}` ({help})", value.get_name()),
            None => format!("`{}`", value.get_name()),
        });
        let code = |text: &std::ffi::OsStr| format!("`{}`", text.display());
        for (label, items) in [
            ("One of", values.collect::<Vec<_>>()),
            ("Default", arg.get_default_values().iter().map(|value| code(value)).collect()),
            ("Also read from", arg.get_env().map(code).into_iter().collect()),
        ] {
            meaning.extend((!items.is_empty()).then(|| format!("{label}: {}.", items.join(", "))));
        }
    }
    [format!("{short}`{arg}`"), meaning.join(" ")]
}
