//! Finds the part of a contradicted line that a rule replaces: its sentences, its cell of a table,
//! or its command in a code block. The rest of the line stays.

use std::ops::Range;

use crate::base::document::Document;
use crate::base::git::Snapshot;
use crate::base::{lines, text};
use crate::knowledge::skill::Correction;
use crate::learning::topics::guidance::Form;
use crate::learning::topics::{Contradicted, Topic};

/// Works out how `rule` corrects the line of an instruction file that a topic contradicts. With
/// `may_stand_there`, the rule replaces the wrong text where possible. Returns `None` if `files`
/// lacks the line, or if the line holds markup that must stay, such as an adopted rule's marker.
pub fn correction(
    files: &Snapshot<'_>,
    topic: &Topic,
    rule: &str,
    may_stand_there: bool,
) -> Option<Correction> {
    let Contradicted { line: contradicted, said } = topic.contradicted.as_ref()?;
    let path = &contradicted.path;
    let file = Document::parse_prose(path, files.read(path).ok()??).ok()?;
    let whole = file.text();
    let words = contradicted.text.trim();
    let starts = whole.match_indices(words).map(|(at, _)| at);
    let start = starts.min_by_key(|&at| file.line_at(at).abs_diff(contradicted.line))?;
    let said = Some(said.as_str()).filter(|it| !it.is_empty() && words.contains(it));
    let at = start + said.and_then(|it| words.find(it)).unwrap_or(0);
    let line = file.span_of_line(file.line_at(at))?;

    let mut correction = Correction { by_rule: may_stand_there, ..Correction::default() };
    let wrong = match contradicted.form {
        Form::Prose => sentences(&file, at, said)?,
        Form::Table => {
            correction.in_table = true;
            cell(whole, line, at)
        }
        Form::Code => {
            let replaced = said.and_then(|said| Some((said, command_in_place_of(said, rule)?)));
            let command = whole_command(&file, at)?;
            let block = block_of_only(&file, &command);
            correction.by_rule &= replaced.is_none() && block.is_some();
            correction.command = replaced.map(|(_, new)| new.to_owned());
            replaced.map(|(said, _)| at..at + said.len()).or(block).unwrap_or(command)
        }
    };
    let first = lines::start_of(whole, wrong.start);
    let last = file.span_of_line(file.line_at(wrong.end.checked_sub(1)?))?.end;
    if whole[wrong.clone()].contains("<!--") || whole[first..last].contains("<!-- penta:") {
        return None;
    }
    let part = |span: Range<usize>| text::without_bom(&whole[span]).replace("\r\n", "\n");
    let above = part(lines::start_of(whole, whole[..first].trim_end().len())..first);
    Some(Correction {
        path: path.clone(),
        line: file.line_at(first),
        above: above.strip_suffix('\n').unwrap_or(&above).to_owned(),
        before: part(first..wrong.start),
        after: part(wrong.end..last),
        wrong: part(wrong),
        ..correction
    })
}

/// Finds the byte range of the sentence at offset `at` in an instruction file, which a rule will
/// replace. Later sentences on its line that also mention the wrong command `said` are included,
/// since they would contradict the rule.
fn sentences(file: &Document, at: usize, said: Option<&str>) -> Option<Range<usize>> {
    let whole = file.text();
    let statement = file.statement_at(at).or_else(|| {
        // Markdown between HTML tags is no statement, so its line stands for one.
        let line = &whole[file.span_of_line(file.line_at(at))?];
        let words = line.trim_start_matches([' ', '-', '*', '+']);
        (!line.contains('<')).then(|| text::range_in(whole, words))
    })?;
    // A full stop in code ends no sentence, and a line break ends one only before a new label.
    let mut plain = String::new();
    for (offset, c) in whole[statement.clone()].char_indices() {
        let offset = statement.start + offset;
        let opens_label = |next: char| next.is_uppercase() || next == '*';
        match c {
            _ if file.is_in_code(offset) => plain += &"x".repeat(c.len_utf8()),
            '\n' if whole[offset..].trim_start().starts_with(opens_label) => plain.push(c),
            '\r' | '\n' => plain.push(' '),
            _ => plain.push(c),
        }
    }
    let spans = text::sentences(&plain).into_iter().map(|it| text::range_in(&plain, it.trim_end()));
    let mut spans = spans.map(|it| statement.start + it.start..statement.start + it.end);
    let first = spans.find(|span| at < span.end)?;
    let end_of_line = file.span_of_line(file.line_at(first.end))?.end;
    let goes_on = |span: &Range<usize>| {
        let words = whole[span.clone()].to_lowercase();
        let names = |said: &str| {
            let whole_words = format!(r"(?:^|\W){}(?:\W|$)", regex::escape(&said.to_lowercase()));
            text::pattern(&whole_words).is_match(&words)
        };
        span.end <= end_of_line && said.is_some_and(names)
    };
    Some(first.start..spans.rfind(goes_on).map_or(first.end, |last| last.end))
}

/// Finds the text of the cell that holds a byte of a table's row.
fn cell(whole: &str, row: Range<usize>, at: usize) -> Range<usize> {
    let bars = whole[row.clone()].match_indices('|').map(|(bar, _)| row.start + bar);
    let bars = Vec::from_iter(bars.filter(|&bar| !whole[..bar].ends_with('\\')));
    let start = bars.iter().rfind(|&&bar| bar <= at).map_or(row.start, |bar| bar + 1);
    let end = bars.iter().find(|&&bar| bar > at).map_or(row.end, |&bar| bar);
    text::range_in(whole, whole[start..end].trim())
}

/// Finds the lines of the command that holds a byte of a code block. A line that ends in a
/// backslash goes on in the next one.
fn whole_command(file: &Document, at: usize) -> Option<Range<usize>> {
    let goes_on = |line| file.span_of_line(line).is_some_and(|it| file.text()[it].ends_with('\\'));
    let (mut first, mut last) = (file.line_at(at), file.line_at(at));
    while goes_on(first - 1) {
        first -= 1;
    }
    while goes_on(last) {
        last += 1;
    }
    Some(file.span_of_line(first)?.start..file.span_of_line(last)?.end)
}

/// Finds the fenced block that holds nothing but a command, and would be empty without it.
fn block_of_only(file: &Document, command: &Range<usize>) -> Option<Range<usize>> {
    let fence = |line: usize| {
        let words = file.text()[file.span_of_line(line)?].trim();
        let is_fence = words.starts_with("```") || words.starts_with("~~~");
        is_fence.then(|| text::range_in(file.text(), words))
    };
    Some(fence(file.line_at(command.start) - 1)?.start..fence(file.line_at(command.end) + 1)?.end)
}

/// Finds the command that a rule advises in place of `said`, a wrong command in an instruction
/// file. The rule has to quote just one other command, which shares a word with `said` and has no
/// placeholder.
fn command_in_place_of<'r>(said: &str, rule: &'r str) -> Option<&'r str> {
    let shares_a_word =
        |code: &str| code.split(' ').any(|it| said.split(' ').any(|word| word == it));
    let quoted = rule.split('`').skip(1).step_by(2);
    let mut others = quoted.filter(|code| !said.contains(code) && shares_a_word(code));
    let only = others.next().filter(|_| others.next().is_none())?;
    // An error message may name the command too, and is no command itself.
    let is_command = !only.contains(['<', '…', '"', '\'']) && !only.contains(": ");
    let ends_alike = only.rsplit(' ').next() == said.rsplit(' ').next();
    let starts_alike = only.split(' ').next() == said.split(' ').next();
    (is_command && said.contains(' ') && (ends_alike || starts_alike)).then_some(only)
}
