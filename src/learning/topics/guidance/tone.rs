//! Tells from English or Chinese words whether a sentence asks for something, forbids it, or ties
//! it to a condition.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;

/// The words that negate what follows them.
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i)(?-u:\b)(?:not|never|no longer|dont|avoid|stop|instead of|rather than|wrong|bad|",
        r"incorrect|deprecated|forbidden)(?-u:\b)|n['’]t(?-u:\b)|[❌🚫✗]|",
        r"不要|不得|不能|不用|不许|不准|不应|不再|不可|别用|别再|别跑|禁止|严禁|勿|避免|而不是|而非",
    ))
});

/// The words that end a negation, as in "never commit without `make lint`" and "not npm, use pnpm".
static END_OF_NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i)(?-u:\b)(?:without|forget|skip|unless|until)(?-u:\b)|忘|改用|而是|[;；→]|",
        r"[,:，：—–-]\s*(?:(?:always|just|only|instead|but|so|please) |请|要|应该?|必须|先|统一|一律)*",
        r"(?:use|run|prefer|call|try|使用|用|运行|执行)",
    ))
});

/// Tells whether a text negates the words at a byte offset, or goes on to say that they do not
/// work.
pub fn is_negated_at(text: &str, offset: usize) -> bool {
    static DISOWNED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)^[^`]*`?\**\s*(?:(?:is|was|are) (?:broken|deprecated|obsolete|removed|not)|",
            r"(?:does|will|do) not|(?:doesn|won|don)['’]t|no longer|fails|已废弃|已弃用|不可用|会失败)",
        ))
    });
    let (start, sentence) = sentence_at(text, offset);
    let (before, after) = sentence.split_at_checked(offset - start).unwrap_or((sentence, ""));
    ends_negated(before) || (before.ends_with('`') && DISOWNED.is_match(after))
}

/// Tells whether the last sentence of a text ends under a negation, as "Do not:" does.
pub fn ends_negated(text: &str) -> bool {
    let last = without_code(sentence_at(text, text.trim_end().len().saturating_sub(1)).1);
    NEGATION.find_iter(&last).last().is_some_and(|it| !END_OF_NEGATION.is_match(&last[it.end()..]))
}

/// Tells whether a text has a negation anywhere outside its code.
pub fn has_negation(text: &str) -> bool {
    NEGATION.is_match(&without_code(text))
}

/// Tells whether a text ends in a negation of the very next word, as "do not use" does.
pub fn negates_next(text: &str) -> bool {
    const VERBS: [&str; 10] =
        ["", "use", "using", "run", "running", "call", "用", "使用", "跑", "运行"];
    let rest = NEGATION.find_iter(text).last().map(|negation| &text[negation.end()..]);
    rest.is_some_and(|rest| VERBS.contains(&rest.trim_matches([' ', '`'])))
}

/// Tells whether a sentence is worded as a rule, and not as a description.
pub fn is_a_rule(sentence: &str) -> bool {
    asks(sentence) || gives_a_reason(sentence)
}

/// Tells whether a text opens with a condition.
pub fn is_condition(text: &str) -> bool {
    let opening = text.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    ["if ", "when ", "如果", "若", "当"].iter().any(|word| opening.starts_with(word))
}

/// Tells whether a text tells its reader to use something.
pub fn asks(text: &str) -> bool {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?-u:\b)(?:run|use|using|invoke|call|execute|prefix(?:ed)?|prepend|pass|add|set|",
            r"prefer|always|must|should|ensure|make sure)(?-u:\b)|",
            r"用|运行|执行|加上|前缀|必须|务必|一律|总是|始终|应该|记得|确保",
        ))
    });
    ASKING.is_match(&without_code(text))
}

/// Tells whether a text says when or why something is needed, which a list of commands does not.
pub fn gives_a_reason(text: &str) -> bool {
    static LINKING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?-u:\b)(?:before|after|first|if|when(?:ever)?|unless|otherwise|because|instead|",
            r"without|not|never|always|must|needs?|needed|requires?|required|fails?|failures?|",
            r"errors?)(?-u:\b)|n['’]t(?-u:\b)|→|",
            r"先|前|之后|如果|若|时[，,]|否则|因为|而不是|不要|不能|禁止|必须|务必|一律|总是|需要|失败|报错",
        ))
    });
    LINKING.is_match(&without_code(text))
}

/// Tells whether a text names a shell or a system, which is what advice on quoting or on an option's
/// spelling is for.
pub fn names_a_platform(text: &str) -> bool {
    static PLATFORM: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?i-u)\b(?:zsh|powershell|pwsh|macos|bsd|busybox|windows|globs?)\b")
    });
    PLATFORM.is_match(text)
}

/// Tells whether a text allows that a file which it names is absent: the file is optional, is an
/// example, or has yet to be made.
pub fn allows_absence(text: &str) -> bool {
    static ABSENT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?-u:\b)(?:if (?:it|one|present|there|any)|exists?|optional|example|e\.g|creat|",
            r"generat|writ(?:es?|ten) (?:it )?to|output|sav(?:e|ed|es) |stored|copy|(?:git)?ignored)|",
            r"如果|若|可选|例如|创建|生成|写入|输出|保存|复制",
        ))
    });
    ABSENT.is_match(&without_code(text))
}

/// Returns the sentence that holds a byte offset, with the offset at which it starts. A line break
/// inside a paragraph ends no sentence.
pub fn sentence_at(text: &str, offset: usize) -> (usize, &str) {
    let mut start = 0;
    for sentence in sentences(text) {
        if offset < start + sentence.len() {
            return (start, sentence);
        }
        start += sentence.len();
    }
    (offset, "")
}

/// Splits a paragraph into its sentences, which add up to the paragraph.
pub fn sentences(paragraph: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for piece in text::sentences(paragraph) {
        let end = text::range_in(paragraph, piece).end;
        let has_ended = piece.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
        let is_in_code = paragraph[start..end].matches('`').count() % 2 == 1;
        if (has_ended && !is_in_code) || end == paragraph.len() {
            sentences.push(&paragraph[start..end]);
            start = end;
        }
    }
    sentences
}

/// Takes the code spans out of a text, since the `run` of `npm run` is no word of its sentence.
fn without_code(text: &str) -> String {
    Vec::from_iter(text.split('`').step_by(2)).join(" ")
}
