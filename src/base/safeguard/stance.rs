//! Splits a sentence into what it advises, what it forbids, and what is only background.

use std::ops::Range;

use super::spellings::{Patterns, SPELLINGS};

/// Whether a sentence advises what one of its parts says, forbids it, or only gives it as
/// background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Advised,
    Forbidden,
    /// This part of a sentence neither advises nor forbids, but is a condition or a reason, such as
    /// "when `git push` fails".
    Background,
}

/// A part of a rule's sentence that, as a whole, gives advice, forbids something, or only gives
/// background.
pub struct Part<'t> {
    pub text: &'t str,
    pub stance: Stance,
}

/// A kind of word at which a sentence may change between advising and forbidding. If two kinds
/// match at one place, the earlier variant counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Marker {
    Replaced,
    Condemns,
    Forbids,
    Without,
    Over,
    Exception,
    Condition,
    Resumes,
    Order,
    Comma,
}

/// Splits a sentence into the parts that it advises, forbids or gives as background. The sentence's
/// code spans must have been replaced by placeholders.
pub fn parts(sentence: &str) -> Vec<Part<'_>> {
    use Stance::{Advised, Background, Forbidden};

    let grammar = &SPELLINGS.grammar;
    let lowered = sentence.to_ascii_lowercase();
    let mut parts = Vec::new();
    let mut stance = Advised;
    let mut start = 0;
    // "Instead of waiting use `-n`": what was opened by "instead of" ends at the next order.
    let mut ends_at_order = false;
    for (place, marker) in markers(&lowered) {
        if place.start < start {
            continue;
        }
        let before = lowered[start..place.start].trim();
        let after = lowered[place.end..].trim();
        let is_an_order = || !before.is_empty() && !grammar.subjects.are_in(before);
        let opens_with_order = || grammar.orders.find_all(before).iter().any(|it| it.start == 0);
        let is_a_preference = || grammar.prefers.are_in(before) && before.contains(' ');
        let next = match (marker, stance) {
            (Marker::Replaced, _) => stance,
            (Marker::Order, Background) if is_an_order() => Advised,
            (Marker::Order, Forbidden) if ends_at_order && is_an_order() => Advised,
            (Marker::Over, Advised) if is_a_preference() => Forbidden,
            (Marker::Order | Marker::Over, _) => continue,
            (Marker::Comma, Forbidden) if before.is_empty() || continues_a_list(after) => Forbidden,
            (Marker::Comma | Marker::Resumes, _) => Advised,
            (_, Background) => continue,
            (Marker::Condemns, Advised) if !opens_with_order() => {
                stance = Forbidden;
                Background
            }
            (Marker::Exception, Forbidden) if !grammar.consent.are_in(after) => {
                // "Never force a push unless it is rejected" advises it for that case.
                stance = Advised;
                Background
            }
            (Marker::Condemns | Marker::Exception | Marker::Condition, _) => Background,
            (Marker::Without, Forbidden) => Advised,
            (Marker::Forbids | Marker::Without, _) => Forbidden,
        };
        parts.push(Part { text: sentence[start..place.start].trim(), stance });
        // The verb of an order belongs to what is advised.
        start = if marker == Marker::Order { place.start } else { place.end };
        stance = next;
        ends_at_order = marker == Marker::Without;
    }
    parts.push(Part { text: sentence[start..].trim(), stance });
    parts.retain(|it| !it.text.is_empty());
    parts
}

/// Lists the words at which a sentence may change between advising and forbidding, from left to
/// right.
fn markers(lowered: &str) -> Vec<(Range<usize>, Marker)> {
    let grammar = &SPELLINGS.grammar;
    let lists: [(&Patterns, Marker); 9] = [
        (&grammar.replaced, Marker::Replaced),
        (&grammar.condemns, Marker::Condemns),
        (&grammar.forbids, Marker::Forbids),
        (&grammar.without, Marker::Without),
        (&grammar.over, Marker::Over),
        (&grammar.exception, Marker::Exception),
        (&grammar.condition, Marker::Condition),
        (&grammar.resumes, Marker::Resumes),
        (&grammar.orders, Marker::Order),
    ];
    let commas = lowered.match_indices([',', '、', '(', ')']);
    let mut found: Vec<_> =
        commas.map(|(at, comma)| (at..at + comma.len(), Marker::Comma)).collect();
    for (list, marker) in lists {
        found.extend(list.find_all(lowered).into_iter().map(|place| (place, marker)));
    }
    let neutral = grammar.neutral.find_all(lowered);
    found.retain(|(place, _)| !neutral.iter().any(|it| it.contains(&place.start)));
    found.sort_by_key(|(place, marker)| (place.start, *marker));
    found
}

/// Tells whether the text after a comma continues a list of forbidden things, as in "never skip
/// hooks, force a push or use `sudo`". In "do not wait, use `-n`" it starts new advice.
fn continues_a_list(rest: &str) -> bool {
    let grammar = &SPELLINGS.grammar;
    let is_new_order = grammar.orders.find_all(rest).iter().any(|it| it.start == 0);
    let clause_count = rest.split([',', '、']).count();
    // "Do not wait, use `-n` or `HUSKY=0`" has alternatives too, but they belong to a new order.
    let has_alternative = grammar.alternative.find_all(rest).iter().any(|it| {
        let joins_orders = grammar.orders.are_in(&rest[it.end..]);
        !is_new_order || joins_orders || clause_count > 1
    });
    grammar.continues.are_in(rest) || has_alternative
}
