//! Splits text into search terms. Punctuation has no special meaning, and only separates words.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::base::word_list;

/// The most characters of a word that are kept. A longer word is a hash or encoded data, and its
/// start is enough to find it.
const MAX_WORD: usize = 40;

/// The stop words, in English and Chinese, which occur in any question or task.
const STOP_WORDS: &str = "a about after again all also am an and any anyone anything are as at be \
    because been before being both but by can could d did didn do does doesn doing don each else \
    for from get gets getting got had has have having he her here him his how i if in into is isn \
    it its just know let ll m make may me might more most must my need needs no nor not now of on \
    once one only or other our out over own please re s same shall she should so some someone \
    something such t tell than that the their them then there these they thing things this those \
    through to too under until up us use used uses using ve very want was way we were what when \
    where whether which while who whom whose why will with won would you your \
    一下 一个 一些 不是 为什 什么 他们 以及 但是 你们 使用 关于 可以 可能 因为 哪个 哪些 哪里 如何 如果 应该 \
    怎么 怎样 我们 或者 所以 时候 是否 是什 有哪 没有 这个 这些 进行 通过 那个 那些 需要 帮我 请问";

/// Chinese grammatical particles. A pair of characters that includes a particle usually spans two
/// words.
const PARTICLES: &str = "的了吗呢吧啊么何是和与把被请";

/// The word stems that occur in tasks and rules on any subject, so that two texts which share one
/// need not be related.
const GENERIC_STEMS: &str = "add all answer call chang check code command creat error fail file find \
    fix give help issu line list look mani name new number problem read report retri return run show \
    task tell tri updat work write 问题 失败 错误 文件 任务 检查 修改 修复 代码 运行 执行";

/// How much a term says about the subject of a text, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// The search term is one character of a script that is written without spaces, such as
    /// Chinese.
    Character,
    /// The term is a stop word, such as "how" or "the".
    StopWord,
    Word,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    /// The form in which terms are compared: the word's stem, in lower case and without accents.
    pub key: String,
    /// A search term as it was before stemming, for showing to users.
    pub word: String,
    pub strength: Strength,
}

/// Splits a text into its terms, in order. A name such as `getUserName` yields itself and its
/// parts. Chinese, Japanese and Korean text yields each character and each pair of neighbours, so
/// that a word is found inside any sentence.
pub fn terms(text: &str) -> Vec<Term> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let chars: Vec<char> = if text.is_ascii() {
        text.chars().collect()
    } else {
        text.nfkd().filter(|c| !is_accent(c)).nfc().collect()
    };
    let mut terms = Vec::new();
    for run in chars.chunk_by(|&a, &b| Script::of(a) == Script::of(b)) {
        match Script::of(run[0]) {
            Script::Spaced => push_word(run, &mut terms),
            Script::Unspaced => push_pairs(run, &mut terms),
            Script::None => {}
        }
    }
    terms
}

#[derive(PartialEq, Eq)]
enum Script {
    Spaced,
    Unspaced,
    None,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            _ if !c.is_alphanumeric() => Self::None,
            '\u{3005}'..='\u{3007}'
            | '\u{3040}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{20000}'..='\u{323af}' => Self::Unspaced,
            _ => Self::Spaced,
        }
    }
}

fn push_word(run: &[char], terms: &mut Vec<Term>) {
    let parts: Vec<_> = run.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())).collect();
    let whole = (parts.len() > 1).then_some(run);
    for part in whole.into_iter().chain(parts) {
        let word = String::from_iter(part.iter().take(MAX_WORD)).to_lowercase();
        let key = stem(&word);
        let strength = if is_stop_word(&word) { Strength::StopWord } else { Strength::Word };
        terms.push(Term { key, word, strength });
    }
}

fn push_pairs(run: &[char], terms: &mut Vec<Term>) {
    let mut push = |word: String, strength| terms.push(Term { key: word.clone(), word, strength });
    let is_hiragana = |c: &char| ('\u{3040}'..='\u{309f}').contains(c);
    for pair in run.windows(2) {
        let word = String::from_iter(pair);
        let is_grammar = pair.iter().all(is_hiragana)
            || pair.iter().any(|&c| PARTICLES.contains(c))
            || is_stop_word(&word);
        push(word, if is_grammar { Strength::StopWord } else { Strength::Word });
    }
    for c in run {
        // A character that stands alone is a word of its own.
        let is_word = run.len() == 1 && !is_hiragana(c) && !PARTICLES.contains(*c);
        push(c.to_string(), if is_word { Strength::Word } else { Strength::Character });
    }
}

/// Returns whether a stem is so common in tasks, like "fix" or "file", that it says little about
/// their subject.
pub fn is_generic_term(key: &str) -> bool {
    word_list::has(GENERIC_STEMS, key)
}

/// Returns the stem of an English word that is given in lower case.
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Returns whether a character belongs to a script whose words are found as pairs of characters.
pub fn is_unspaced(c: char) -> bool {
    Script::of(c) == Script::Unspaced
}

/// Returns whether a lower-case word is a stop word, such as "the" or "how", which says nothing
/// about a text's subject.
pub fn is_stop_word(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    ALL.contains(word)
}

#[cfg(test)]
mod tests {
    use crate::base::relevance::content_terms;

    fn words(text: &str) -> String {
        Vec::from_iter(content_terms(text)).join(" ")
    }

    #[test]
    fn spellings_of_one_word_give_one_term() {
        assert_eq!(words("How do I run the CAFÉ's migrations?"), "cafe migrat run");
        assert_eq!(words("running, ｃａｆｅ\u{301} migrated"), "cafe migrat run");
        assert_eq!(words("parseOrderId"), "id order pars parseorderid");
    }

    #[test]
    fn words_are_found_inside_text_without_spaces() {
        assert_eq!(words("使用kubectl回滚"), "kubectl 回滚");
        assert_eq!(words("ﾃﾞｰﾀ"), words("データ"));
    }
}
