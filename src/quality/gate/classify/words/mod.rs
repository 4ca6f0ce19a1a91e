//! Loads the classifier's word lists from `words.yaml`, which says what each list is for. `list`
//! matches one list against a text, and `table` holds the rules for verbs and objects.

mod list;
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use self::list::Words;
use self::table::Table;
use crate::base::document;
pub use table::{Object, Rule};

/// All of the classifier's word lists. They are parsed when the first task is classified, so other
/// commands do not pay for that.
pub static WORDS: LazyLock<Lists> = LazyLock::new(|| {
    let fields = document::plain_yaml(include_str!("words.yaml")).expect("the tests parse it");
    serde_json::from_value(fields.into()).expect("the tests read it into these types")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists {
    pub clauses: Clauses,
    pub commands: Commands,
    pub risky_options: RiskyOptions,
    pub english: Language<EnglishGrammar>,
    pub chinese: Language<ChineseGrammar>,
    pub upkeep: Upkeep,
}

/// The command-line options, such as `--fix`, with which an otherwise harmless command changes
/// files or runs something else.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RiskyOptions {
    pub always: Vec<String>,
    /// The options that are risky only for some commands, by the first words of the command.
    pub by_command: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language<Grammar> {
    pub table: Table,
    pub grammar: Grammar,
}

/// The words at which a task is split into clauses.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clauses {
    pub quoted: Words,
    pub sentence_end: Words,
    pub joint: Words,
    pub orders: Words,
    pub han: Words,
}

/// The word lists that tell the class of a shell command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    pub program: Words,
    pub also_english: Words,
    pub authors: Words,
    pub only_checks: Words,
    pub acts: Words,
    pub clears_junk: Words,
    pub keeps_up: Words,
    pub into_a_file: Words,
    pub dumps: Words,
    pub cleans_by_force: Words,
}

/// The task classifier's lists of English words that show how a clause is built, such as
/// courtesies, question words and articles.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnglishGrammar {
    pub run: Words,
    pub courtesy: Words,
    pub filler: Words,
    pub request: Words,
    pub aside: Words,
    pub condition: Words,
    pub question: Words,
    pub how_to: Words,
    pub proposal: Words,
    pub passive: Words,
    pub authors_too: Words,
    pub into_artefact: Words,
    pub demand: Words,
    pub statement: Words,
    pub also_noun: Words,
    pub predicate: Words,
    pub object_start: Words,
    pub object_end: Words,
    pub function_word: Words,
    pub trouble: Words,
    pub compound_end: Words,
    pub named_check: Words,
    pub modal: Words,
    pub article: Words,
}

/// The task classifier's lists of Chinese words that show how a clause is built, such as requests,
/// question words and particles.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChineseGrammar {
    pub run: Words,
    pub explain: Words,
    pub and: Words,
    pub request: Words,
    pub filler: Words,
    pub tag: Words,
    pub particles: Words,
    pub latin: Words,
    pub about_command: Words,
    pub aside: Words,
    pub condition: Words,
    pub statement: Words,
    pub demand: Words,
    pub question: Words,
    pub embeds: Words,
    pub authors_outright: Words,
    pub noun_before: Words,
    pub told: Words,
    pub noun_after: Words,
    pub fronted: Words,
    pub document_after: Words,
    pub lookalikes: Words,
}

/// The word lists that recognise a tool's own command for updating or tidying.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upkeep {
    pub subcommand: Words,
    pub manager_subcommand: Words,
    pub group: Words,
    pub launcher: Words,
    pub other_forms: Words,
    pub manager: Words,
    pub never: Words,
    pub live: Words,
    pub written: Words,
    pub english_word: Words,
    pub circumstance: Words,
    pub verb: Words,
    pub means: Words,
    pub r#use: Words,
    pub verb_zh: Words,
    pub written_zh: Words,
    pub restatement: Words,
}
