//! Picks the sentences that a person typed out of a message, and leaves what they pasted.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;

/// The most bytes of prose that a person is taken to have typed in full. Of a longer message only
/// the first and the last line count, since people write around what they paste.
const MAX_TYPED: usize = 1500;
/// The most bytes that a sentence in a user's message may have to be considered as a possible rule.
const MAX_SENTENCE: usize = 400;
/// The characters that are common in code and logs, and rare in prose.
const CODE_CHARACTERS: &str = "{}[]=|<>\\$#";
/// The most characters that are typical of code, such as braces, that a sentence may have outside
/// backticks and still count as typed by a user and not pasted.
const MAX_CODE_CHARACTERS: usize = 2;
/// The characters that open a quoted line, a prompt of a shell, a line of a diff, a table or data.
const PASTED_LINE_STARTS: &str = ">$+{[|\"";
/// The characters outside ASCII that can open a typed line, besides letters. Any other is a
/// program's symbol.
const TYPED_LINE_STARTS: &str = "“‘「（【《¿¡…";

/// Lists the sentences of a message that its author typed.
pub fn sentences(message: &str) -> Vec<&str> {
    let mut lines = prose_lines(without_slash_command(message));
    if lines.len() > 2 && lines.iter().map(|it| it.len()).sum::<usize>() > MAX_TYPED {
        lines.drain(1..lines.len() - 1);
    }
    let lines = lines.into_iter().filter(|line| line.len() <= MAX_TYPED).map(without_list_mark);
    lines.flat_map(text::sentences).map(str::trim).filter(|it| is_prose(it)).collect()
}

fn without_slash_command(message: &str) -> &str {
    let (first, rest) = message.split_once(char::is_whitespace).unwrap_or((message, ""));
    let is_command = first.strip_prefix('/').is_some_and(|name| !name.contains('/'));
    if is_command { rest.trim_start() } else { message }
}

/// Lists the lines of a user's message that are outside code fences, XML-like tags, pasted
/// documents and introduced quotations.
fn prose_lines(message: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut closing: Option<String> = None;
    let mut is_in_output = false;
    for (number, line) in message.lines().enumerate() {
        // What a terminal printed runs on to the next empty line.
        is_in_output &= !line.trim().is_empty();
        if is_in_output && closing.is_none() && !line.contains("```") {
            continue;
        }
        if let Some(mark) = &closing {
            closing = (!line.contains(mark.as_str())).then(|| mark.clone());
            continue;
        }
        // In some hosts, a message of one line that opens with `#` is a note to remember.
        let is_note = number == 0 && !message.trim_end().contains('\n');
        if is_heading(line) && !is_note {
            break;
        }
        let (mut line, mut is_last) = (line.trim_start_matches('#'), false);
        if let Some((start, mark)) = block_opening(line, message) {
            closing = (!line[start + 1..].contains(&mark)).then_some(mark);
            line = &line[..start];
        } else if let Some(end) = end_of_announcement(line) {
            (line, is_last) = (&line[..end], true);
        } else if let Some(start) = start_of_output(line) {
            (line, is_in_output) = (&line[..start], true);
        }
        if !is_pasted(line) && !line.trim().is_empty() {
            lines.push(line);
        }
        if is_last {
            break;
        }
    }
    lines
}

/// Tells whether a line is a heading or a label of a document, such as `## Steps` or `Test Plan`.
fn is_heading(line: &str) -> bool {
    let is_capitalized = |word: &str| {
        let mut letters = word.chars();
        letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase)
    };
    (line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
        || (line.trim().contains(' ') && line.split_whitespace().all(is_capitalized))
}

fn is_pasted(line: &str) -> bool {
    let is_symbol =
        |c: char| !c.is_ascii() && !c.is_alphanumeric() && !TYPED_LINE_STARTS.contains(c);
    ["  ", "\t", "**"].iter().any(|it| line.starts_with(it))
        || line.starts_with(|c| PASTED_LINE_STARTS.contains(c) || is_symbol(c))
}

/// Finds where a code fence or a tagged block opens on a line, and the mark that closes it.
fn block_opening(line: &str, message: &str) -> Option<(usize, String)> {
    if let Some(start) = line.find("```") {
        return Some((start, "```".to_owned()));
    }
    let start = line.find('<')?;
    let name = line[start + 1..].split(['>', ' ']).next()?;
    let closing = format!("</{name}>");
    message.contains(&closing).then_some((start, closing))
}

/// Finds the end of words such as "I got this feedback:", after which someone else's text follows.
fn end_of_announcement(line: &str) -> Option<usize> {
    static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let english = "(?:got|getting|this|these|following|some|the|their|his|her) (?:[a-z]+ )?\
            (?:feedback|comments?|review|errors?|output|logs?|report|findings?)|says|said|wrote";
        let chinese = "如下|报错|日志|评论|意见";
        text::pattern(&format!(r"(?:{english}|{chinese})[^:：.,。，]{{0,30}}(?:: |:$|：)"))
    });
    let found = line.contains([':', '：']).then(|| ANNOUNCEMENT.find(line))??;
    // "I said:" and "as I said before:" introduce the person's own words.
    let before = &line[..found.start()];
    let is_own =
        ["I ", "i ", "we ", "We ", "ve ", "already "].iter().any(|it| before.ends_with(it))
            && found.as_str().starts_with("said");
    (!is_own).then(|| found.end())
}

/// Finds where a shell's prompt, a program's message or a stack trace starts on a line.
fn start_of_output(line: &str) -> Option<usize> {
    static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"[❯➜⎿]|^\s*\$ |^PS [A-Z]:|^[A-Z]:\\[^ ]*>|^(?:\([a-z.]+\) )?[a-z]+@[^ ]+(?: [^ ]+)? ?[$%#] ",
            r"|^(?:error|warning|fatal|panic|remote|hint|[A-Za-z.]*(?:Error|Exception))(?:\[[^ ]+\])?: ",
            r"|^Traceback |^\[?(?:ERROR|WARN|INFO|DEBUG|FAIL)|^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]|^[-=]{3} ",
        ))
    });
    OUTPUT.find(line).map(|it| it.start())
}

fn without_list_mark(line: &str) -> &str {
    let line = line.trim();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if after_number == line { &["- ", "* "] } else { &[". ", ") ", "、"] };
    marks.iter().find_map(|mark| after_number.strip_prefix(mark)).unwrap_or(line)
}

/// Tells whether a sentence reads as typed prose, and not as code, a log's line or a heading.
fn is_prose(sentence: &str) -> bool {
    let outside_code = || sentence.split('`').step_by(2).flat_map(str::chars);
    sentence.len() <= MAX_SENTENCE
        && !sentence.contains("   ")
        && outside_code().filter(|&c| CODE_CHARACTERS.contains(c)).count() <= MAX_CODE_CHARACTERS
        && !is_in_title_case(sentence)
}

fn is_in_title_case(sentence: &str) -> bool {
    // Short words such as "with" stay in lower case in a title.
    let long_words = || sentence.split(' ').filter(|word| word.len() > 4);
    let is_capitalized =
        |word: &str| word.chars().find(|c| c.is_alphabetic()).is_none_or(char::is_uppercase);
    long_words().count() > 2
        && long_words().all(is_capitalized)
        && long_words().any(|word| word.contains(char::is_lowercase))
}
