//! Checks that each fast way to search a text finds exactly what the plain way finds.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use serde_json::Value;

use super::candidate::{Candidate, Proximity, may_be_secret};
use super::literals::{Literal, Literals};
use super::name::Name;
use super::word::Word;
use super::{arguments, escape, home, name};
use crate::base::text;

/// Generates text from the given pieces, which `|` separates, and from arbitrary characters.
fn text_of(pieces: &'static str) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        8 => proptest::sample::select(Vec::from_iter(pieces.split('|'))).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    proptest::collection::vec(piece, 0..32).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn literals_are_found_wherever_aho_corasick_finds_them(
        text in text_of("pa|PA|ss|p|w|W|se|cret|tok|en|ion|id|log| in|ged| -p |密码|密|_|\x7f|sk|key"),
    ) {
        static ALL: LazyLock<Vec<&str>> =
            LazyLock::new(|| name::CUES.split('|').chain(["PW", "ss", "in", "onid"]).collect());
        let starts_word = |at: usize| at.is_multiple_of(3);
        let literal = |at| Literal { text: ALL[at], starts_word: starts_word(at), value: at };
        let mut found = Vec::new();
        Literals::new((0..ALL.len()).map(literal).collect())
            .for_each_in(&text, |range, &at| found.push((range, at)));

        let plain = AhoCorasick::builder().ascii_case_insensitive(true).build(&*ALL).unwrap();
        let plain = plain.find_overlapping_iter(&text);
        let mut plain: Vec<_> = plain.map(|it| (it.range(), it.pattern().as_usize())).collect();
        let is_in_word = |start| text[..start].ends_with(|c: char| c.is_ascii_alphabetic());
        plain.retain(|(range, at)| !(starts_word(*at) && is_in_word(range.start)));
        plain.sort_by_key(|(range, at)| (range.end, range.start, *at));
        prop_assert_eq!(found, plain);
    }

    #[test]
    fn escapes_are_found_wherever_their_pattern_matches(
        text in text_of(
            "\\|\\|n|\"|u001b|u5bc6|x1b|033|e|^[|␛|#033|%1B|%3D|&#27;|&amp;|&quot;|[|[0m|[m|[K|(B|]|1;|\
             \u{a0}|\u{1680}|\u{2003}|\u{205f}|\u{3000}|→|a plain run of words that fills a block",
        ),
    ) {
        static PLAIN: LazyLock<Regex> = LazyLock::new(|| text::pattern(escape::PATTERN));
        let plain = PLAIN.find_iter(&text).map(|it| it.range());
        prop_assert_eq!(Vec::from_iter(escape::all_in(&text)), Vec::from_iter(plain));
    }

    #[test]
    fn an_ordinary_key_makes_no_value_a_secret(
        key in proptest::sample::select(vec!["command", "set", "config", "echo", "to", "ENV", "token", ""]),
        value in text_of("password|pass|token|admin|login|mysql| -p| |=|:|@|/|\"| is | as |hunter2|Summer24!"),
    ) {
        let value = Value::from(value);
        let plain = arguments::kind_when_assigned(key, &value);
        prop_assert_eq!(arguments::kind_by_name(key, &value), plain);
    }

    #[test]
    fn a_word_that_is_passed_over_is_no_secret(
        after in text_of(" | | | |(\"|\", \"|\")|/|:|admin|butterscotch|XqzKvbJwQpZt|a#b|24|!"),
    ) {
        use Proximity::{Direct, Linked, Near, Next};
        for name in ["login", "connect", "root", " -p", "token", "api_key", "pin", "AUTH"] {
            let text = format!("docker login -u me {name}{after}");
            let end = text.len() - after.len();
            let name = Name::read(&text, end - name.len()..end).unwrap();
            let words = std::iter::successors(Word::first(name.after), |it| Word::first(it.after));
            for word in words.filter(|word| !may_be_secret(word, &name)) {
                for proximity in [Near, Next, Linked, Direct] {
                    prop_assert_eq!(Candidate::new(&word, proximity, ",").secret(&name), None);
                }
            }
        }
    }

    #[test]
    fn every_home_folder_that_its_pattern_matches_is_found(
        text in text_of(" |\n|/|\\|-|/home/|/Users/|-home-|C:\\users\\|%2Fhome%2F|/c|src|ana|Bo Li|张"),
    ) {
        let text = format!("{text} /home/ed");
        let ends = home::find(&text).into_iter().map(|name| name.range.end);
        let paths = home::HOME.find_iter(&text);
        let plain = paths.map(|it| it.start() + it.as_str().trim_end_matches(['/', '\\']).len());
        prop_assert_eq!(Vec::from_iter(ends), Vec::from_iter(plain));
    }
}
