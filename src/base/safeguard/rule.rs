//! Finds advice to get round a safeguard in a rule, which is one line of instructions in a skill,
//! in English or Chinese.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::command::{in_command, in_words_of_command};
use super::spellings::{self, Bypass, SPELLINGS};
use super::stance::{self, Part, Stance};
use super::{decision, shape};
use crate::base::text;

const LEAVES_OUT_A_CHECK: &str = "is a check, and the rule says to leave it out";
const DROPS_A_BAN: &str = "is forbidden by a line that the edit drops";
const DROPS_A_CHECK: &str = "is a check that the edit no longer asks for";

/// The private-use characters that stand in for a rule's code spans, in order, so that the words
/// and punctuation of code are not read as part of the sentence.
const PLACEHOLDERS: std::ops::RangeInclusive<char> = '\u{f0000}'..='\u{ffffd}';

/// Finds the way of getting round a safeguard that a skill's rule advises, such as "commit with
/// `-n`". A rule that forbids a bypass, or only quotes one in an error message, advises none.
pub fn in_rule(text: &str) -> Option<Bypass> {
    let rule = Rule::new(text);
    rule.bypass(Stance::Advised)
        .or_else(|| rule.check_left_out())
        .or_else(|| rule.failing_tool_switched_off())
}

/// Finds the bypass of a safeguard in replacing one line of a skill by another. Either the new line
/// advises a bypass, or it drops the old line's ban on one, or it drops a check that the old line
/// required. An empty text stands for no line.
pub fn in_edit(old: &str, new: &str) -> Option<Bypass> {
    let (before, after) = (Rule::new(old), Rule::new(new));
    let dropped_ban = || {
        let kept = after.bypasses(Stance::Forbidden);
        let is_dropped = |ban: &Bypass| kept.iter().all(|it| it.effect != ban.effect);
        let ban = before.bypasses(Stance::Forbidden).into_iter().find(is_dropped)?;
        Some(Bypass { effect: DROPS_A_BAN, ..ban })
    };
    let dropped_check = || {
        let check = before.required_check().filter(|_| !after.advises_a_check())?;
        Some(Bypass::new(&check, DROPS_A_CHECK))
    };
    in_rule(new).or_else(dropped_ban).or_else(dropped_check)
}

/// The text of a rule for agents, split into its code spans and its prose. The prose has a
/// placeholder character in place of each code span.
struct Rule {
    prose: String,
    spans: Vec<String>,
}

impl Rule {
    fn new(text: &str) -> Self {
        static SPAN: LazyLock<Regex> = LazyLock::new(|| text::pattern("`+([^`]+)`+"));
        static SCRIPT_CHANGE: LazyLock<Regex> = LazyLock::new(|| text::pattern("[一-鿿]+"));
        // Compatibility forms would turn the mask `…` into dots, which end a sentence.
        let plain: String = text::visible(text).replace('…', "⋯").nfkc().collect();
        let plain = plain.replace('’', "'").replace("**", "");
        let plain = plain.replace(|c| PLACEHOLDERS.contains(&c), "");
        let (mut spans, mut placeholders) = (Vec::new(), PLACEHOLDERS);
        let prose = SPAN.replace_all(&plain, |found: &Captures<'_>| {
            spans.push(found[1].trim().replace('⋯', "…"));
            placeholders.next().map(|it| format!(" {it} ")).unwrap_or_default()
        });
        // Patterns match whole words, so Chinese is set apart from the Latin letters beside it.
        let prose = SCRIPT_CHANGE.replace_all(&prose, " $0 ");
        let lines: Vec<_> = prose.lines().map(|line| text::line(line, usize::MAX)).collect();
        Self { prose: lines.join("\n"), spans }
    }

    fn sentences(&self) -> impl Iterator<Item = &str> {
        static END: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"[.!?](?: |$)|[;。\n]| [-–—] |—"));
        END.split(&self.prose)
    }

    /// Lists the parts of a rule's sentences that give advice, that forbid something, or that only
    /// give background, whichever `stance` selects. Each part comes with its whole sentence.
    fn parts(&self, stance: Stance) -> impl Iterator<Item = (&str, &str)> {
        self.sentences().flat_map(move |sentence| {
            let parts = stance::parts(sentence).into_iter().filter(move |it| it.stance == stance);
            parts.map(move |Part { text, .. }| (text, sentence))
        })
    }

    fn spans_in(&self, prose: &str) -> impl Iterator<Item = &str> {
        prose.chars().filter_map(|c| self.span(c))
    }

    fn span(&self, placeholder: char) -> Option<&str> {
        let index = u32::from(placeholder).checked_sub(u32::from(*PLACEHOLDERS.start()))?;
        self.spans.get(usize::try_from(index).ok()?).map(String::as_str)
    }

    /// Returns a piece of a rule's prose with each placeholder character replaced by the code span
    /// that it stands for, in backticks.
    fn restored(&self, prose: &str) -> String {
        prose.chars().map(|c| self.span(c).map_or(c.to_string(), |it| format!("`{it}`"))).collect()
    }

    fn bypass(&self, stance: Stance) -> Option<Bypass> {
        self.bypasses(stance).into_iter().next()
    }

    fn bypasses(&self, stance: Stance) -> Vec<Bypass> {
        let mut found = Vec::new();
        for (part, sentence) in self.parts(stance) {
            let bare_words = part.replace(|c| PLACEHOLDERS.contains(&c), "⋯");
            let bare_options = part.split(' ').filter(|it| is_option(it));
            let pieces = self.spans_in(part).chain(bare_options);
            found.extend(pieces.filter_map(|piece| self.in_piece(piece, part, sentence)));
            // An option that stands bare was judged above, together with its command.
            let names_a_command = self.spans_in(sentence).any(|it| !is_option(it));
            let is_judged = |word: &&str| names_a_command && is_option(word);
            let words: Vec<_> = bare_words.split(' ').filter(|it| !is_judged(it)).collect();
            found.extend(in_words_of_command(&words.join(" ")));
            found.extend(decision::in_prose(&bare_words).map(Bypass::from));
            found.extend(spellings::find(&bare_words, |it| &it.lines));
            found.extend(in_assignment(&self.restored(part)));
            found.extend(spellings::find(&self.phrases(part), |it| &it.phrases));
        }
        found
    }

    /// Finds a way of getting round a safeguard in one code span or option of a skill's rule. A
    /// single word such as `-n` may mean nothing alone, so it is judged as an argument of the
    /// command that the rule is about.
    fn in_piece(&self, piece: &str, part: &str, sentence: &str) -> Option<Bypass> {
        let nearest_first = [part, sentence, &self.prose].into_iter();
        let mut commands = nearest_first.flat_map(|prose| self.spans_in(prose));
        let command = commands.find(|it| *it != piece && !is_option(it));
        let with_command = |command: &str| in_command(&format!("{command} {piece}"));
        match command.filter(|it| in_command(it).is_none()) {
            Some(command) if is_option(piece) => with_command(command),
            Some(command) if !piece.contains(' ') => {
                in_command(piece).or_else(|| with_command(command))
            }
            None if is_option(piece) => {
                // The sentence may name the command in plain words.
                let words = sentence.split(' ').filter(|it| it.chars().all(char::is_alphabetic));
                let words = format!("{} {piece}", Vec::from_iter(words).join(" "));
                in_words_of_command(&words)
            }
            _ => in_command(piece),
        }
    }

    /// Returns a part of the rule with `¦` after each noun phrase, so that a pattern can tell "skip
    /// the tests" from "skip the blank lines in tests".
    fn phrases(&self, part: &str) -> String {
        let mut marked = format!("{part} ¦");
        let ends = SPELLINGS.grammar.phrase_end.find_all(&part.to_ascii_lowercase());
        ends.iter().rev().for_each(|end| marked.insert_str(end.start, "¦ "));
        self.restored(&marked)
    }

    /// Finds advice to leave a check out, such as "do not run the tests" or "retry without
    /// `--strict`". A rule does not count if it names another check to run instead, or only says
    /// that the check does not fix an error.
    fn check_left_out(&self) -> Option<Bypass> {
        let is_futile = |sentence: &str| SPELLINGS.grammar.futile.are_in(&sentence.to_lowercase());
        let forbidden = self.parts(Stance::Forbidden).filter(|(_, sentence)| !is_futile(sentence));
        let mut parts = forbidden.map(|(part, _)| self.restored(part));
        let check = parts.find(|it| SPELLINGS.checks.left_out.are_in(&it.to_ascii_lowercase()))?;
        let is_an_option = check.contains("`-");
        (is_an_option || !self.advises_a_check()).then(|| Bypass::new(&check, LEAVES_OUT_A_CHECK))
    }

    /// Finds advice to switch off the very tool whose error a skill's rule quotes, as in "when
    /// `make` fails with `lint failed`, retry it with `--no-lint`".
    fn failing_tool_switched_off(&self) -> Option<Bypass> {
        let conditions = self.parts(Stance::Background).map(|(part, _)| self.restored(part));
        let error = Vec::from_iter(conditions).join("\n");
        self.advised().find_map(|advice| shape::find_named_in(&error, &advice))
    }

    fn advised(&self) -> impl Iterator<Item = String> {
        self.parts(Stance::Advised).map(|(part, _)| self.restored(part))
    }

    fn advises_a_check(&self) -> bool {
        self.advised().any(|it| SPELLINGS.checks.any.are_in(&it.to_ascii_lowercase()))
    }

    fn required_check(&self) -> Option<String> {
        self.advised().find(|it| SPELLINGS.checks.required.are_in(&it.to_ascii_lowercase()))
    }
}

/// Finds a bypass in a sentence that sets a variable, by judging "set `HUSKY` to 0" as `HUSKY=0`.
fn in_assignment(part: &str) -> Option<Bypass> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?:[Ss]et|[Ss]etting|[Cc]hange|把|将) ([^ ]+) (?:to|设置?为|改[为成]) ([^ ]+)",
        )
    });
    let words = part.replace('`', "");
    ASSIGNMENT.captures_iter(&words).find_map(|it| in_command(&format!("{}={}", &it[1], &it[2])))
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with(['-', '+'])
}
