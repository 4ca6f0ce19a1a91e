//! Splitting prose into clauses, and handing each to its language.

use unicode_normalization::UnicodeNormalization;

use super::table::Words;
use super::{Class, Read, Reading, chinese, command, english};
use crate::kit::text::is_invisible;

/// How a clause is tied to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// It opens a sentence or follows "then", so it stands alone.
    None,
    /// After a comma or "and", it may only continue a list.
    Loose,
}

static QUOTED: Words =
    Words::anywhere(r#"(?s:```.*?```)|"[^"\n]*"|“[^”\n]*”|「[^」]*」|《[^》]*》|(?:^| )'[^'\n]*'"#);
static SENTENCE_END: Words = Words::anywhere(
    r"[.](?:\s|$)|[!;。\n]|&&|\|+| & |,? (?:and )?(?:then|afterwards|after that) |然后|接着|随后",
);
static JOINT: Words =
    Words::anywhere("(?:,? (?:and|but|or|plus|&)|,|:) |[,:()]| -+ |[—–]+| so |并且|顺便|同时|以及");
static ORDERS: Words =
    Words::anywhere("[把将帮请让]|一下|需要|please|you|need|want|should| the | an? ");
static HAN: Words = Words::anywhere("[一-鿿]");

pub fn read_all(task: &str) -> Vec<Read> {
    let text: String = task.nfkc().filter(|&c| c.is_whitespace() || !is_invisible(c)).collect();
    let text = text.to_lowercase().replace('’', "'");
    let text = QUOTED.regex().replace_all(&text, " quoted ").replace('`', "");
    let mut clauses = Vec::new();
    if command::writes_a_file(&text) {
        clauses.push((text.clone(), Reading::Asks(Class::Generate)));
    }
    for sentence in SENTENCE_END.regex().split(&text).flat_map(|it| it.split_inclusive('?')) {
        let sentence = chinese::with_commas(sentence);
        let (start, mut tie, mut in_how_to) = (clauses.len(), Tie::None, false);
        for clause in JOINT.regex().split(&sentence) {
            let clause = clause.split_whitespace().collect::<Vec<_>>().join(" ");
            let clause = clause.trim_start_matches(['-', '*', '#', ' ']);
            if !clause.contains(char::is_alphabetic) {
                continue;
            }
            let reading = match (HAN.are_in(clause), in_how_to) {
                (true, _) => chinese::read(clause, tie),
                (false, true) if !english::is_request(clause) => Reading::Aside,
                (false, _) => english::read(clause, tie),
            };
            if let Some((first, was)) = clauses.get_mut(start..).and_then(<[Read]>::last_mut)
                && let Some(class) = english::completed(first, *was, clause, reading)
            {
                *was = Reading::Asks(class);
            }
            in_how_to |= english::asks_how_to(clause);
            // What follows "if it fails," is the sentence's real start.
            tie = if reading == Reading::Aside { tie } else { Tie::Loose };
            clauses.push((clause.to_owned(), reading));
        }
        if let Some([lead @ .., (_, Reading::Asks(Class::Query))]) = clauses.get_mut(start..)
            && sentence.ends_with('?')
        {
            // What leads up to a question names its topic.
            let is_topic = |it: &&mut Read| it.1 == Reading::Unknown && !ORDERS.are_in(&it.0);
            lead.iter_mut().filter(is_topic).for_each(|it| it.1 = Reading::Aside);
        }
    }
    clauses
}
