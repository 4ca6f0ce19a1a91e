//! Splits an instruction file into its statements, and keeps the line on which each starts.

use std::ops::Range;
use std::sync::OnceLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::line::{Form, Line};
use crate::base::document::Document;
use crate::base::text;
use crate::hosts::agent_files::{SECTION_BEGIN, SECTION_END};

/// The most bytes that are kept of one paragraph, list item, table row or code line of an
/// instruction file, and of the text that introduces it.
const MAX_STATEMENT: usize = 2 << 10;

/// Lists the paragraphs, list items, table rows and code lines of an instruction file in order.
/// Front matter, comments and the section that `penta install` writes are left out.
pub fn of(path: &str, text: &str) -> Vec<Line> {
    let text = text::without_bom(text).replace("\r\n", "\n").replace('\r', "\n");
    let Ok((mut file, _)) = Document::parse_leniently(path, text.into()) else { return Vec::new() };
    if file.opens_with_horizontal_rule() {
        file = file.into_all_body();
    }
    let source = visible_body(&file);
    let mut reader = Reader {
        path,
        source: &source,
        line_breaks: source.match_indices('\n').map(|(at, _)| at).collect(),
        ..Reader::default()
    };
    for (event, span) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
        reader.take(&event, span);
    }
    reader.lines
}

/// Returns an instruction file's text without its front matter, its comments and the section that
/// penta writes. Their line breaks are kept, so that every other line keeps its number.
fn visible_body(file: &Document) -> String {
    let whole = file.text();
    let line_breaks = |part: &str| "\n".repeat(part.matches('\n').count());
    let mut copied = whole.len() - file.body().len();
    let mut visible = line_breaks(&whole[..copied]);
    for (start, _) in whole.match_indices("<!--") {
        if start < copied || file.is_in_code(start) {
            continue;
        }
        let rest = &whole[start..];
        let end = if rest.starts_with(SECTION_BEGIN) { SECTION_END } else { "-->" };
        let Some(length) = rest.find(end).map(|at| at + end.len()) else { break };
        visible += &whole[copied..start];
        visible += &line_breaks(&rest[..length]);
        copied = start + length;
    }
    visible + &whole[copied..]
}

/// Splits an instruction file into paragraphs, list items, table rows and code lines, from the
/// events of the Markdown parser.
#[derive(Default)]
struct Reader<'a> {
    path: &'a str,
    source: &'a str,
    line_breaks: Vec<usize>,
    lines: Vec<Line>,
    heading: Option<String>,
    /// The byte range of the Markdown paragraph, list item or heading that is being read, if any.
    open: Option<Range<usize>>,
    /// The paragraph or item that has just ended, which may introduce the next block.
    previous: String,
    /// The text that introduces each of the nested Markdown lists that are being read, the
    /// innermost last.
    leads: Vec<String>,
    /// The byte offset before which the Markdown parser's events are skipped, because their code
    /// block or table row was read as a whole.
    read_until: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: &Event<'_>, span: Range<usize>) {
        if span.end <= self.read_until {
            return;
        }
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                self.close_prose();
                self.code_block(span);
            }
            Event::Start(Tag::TableRow) => {
                self.read_until = span.end;
                self.add(span, Form::Table, self.previous.clone());
            }
            Event::Start(Tag::TableHead) => self.read_until = span.end,
            Event::Start(Tag::List(_)) => {
                self.close_prose();
                let introduces = !self.leads.is_empty() || ends_in_colon(&self.previous);
                let previous = std::mem::take(&mut self.previous);
                self.leads.push(if introduces { previous } else { String::new() });
            }
            Event::End(TagEnd::List(_)) => {
                self.leads.pop();
                self.previous.clear();
            }
            Event::End(TagEnd::Heading(_)) => {
                self.heading = self.open.take().map(|span| unindented(&self.source[span]));
                self.previous.clear();
            }
            // Instruction files often wrap Markdown in tags, which makes it one block of HTML.
            Event::Html(_) => self.add(span, Form::Prose, String::new()),
            Event::Text(_)
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                let open = self.open.get_or_insert(span.clone());
                open.end = open.end.max(span.end);
            }
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_) | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::Item) => self.close_prose(),
            _ => {}
        }
    }

    fn close_prose(&mut self) {
        if let Some(span) = self.open.take() {
            self.previous = unindented(&self.source[span.clone()]);
            self.add(span, Form::Prose, self.leads.last().cloned().unwrap_or_default());
        }
    }

    /// Records each line of a Markdown code block as a statement of the instruction file. A line
    /// that ends in a backslash is joined with the next one.
    fn code_block(&mut self, block: Range<usize>) {
        self.read_until = block.end;
        let introduction = std::mem::take(&mut self.previous);
        let mut comment = "";
        let (source, mut start) = (self.source, block.start);
        for row in source[block].split_inclusive('\n') {
            let end = text::range_in(source, row).end;
            if row.trim_end().ends_with(" \\") {
                continue;
            }
            let code = row.trim().trim_start_matches(['>', ' ']);
            let is_comment = code.starts_with('#') || code.starts_with("//");
            if is_comment || code.is_empty() {
                comment = text::head(code, MAX_STATEMENT);
            }
            if !code.starts_with("```") && !code.starts_with("~~~") {
                let above = if is_comment { "" } else { comment };
                self.add(start..end, Form::Code, format!("{introduction}\n{above}"));
            }
            start = end;
        }
    }

    fn add(&mut self, span: Range<usize>, form: Form, lead: String) {
        let line = self.line_breaks.partition_point(|&at| at < span.start) + 1;
        let text = unindented(&self.source[span]);
        if text.contains(char::is_alphanumeric) {
            let (path, heading) = (self.path.to_owned(), self.heading.clone());
            self.lines.push(Line { path, line, text, heading, form, lead, terms: OnceLock::new() });
        }
    }
}

fn ends_in_colon(paragraph: &str) -> bool {
    paragraph.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

/// Takes the indentation and the marks of block quotes from each line of a text. Spaces that do not
/// break become plain spaces.
fn unindented(source: &str) -> String {
    let source = text::visible(text::head(source, MAX_STATEMENT)).replace('\u{a0}', " ");
    let rows = source.lines().map(|row| row.trim_start_matches(['>', ' ', '\t']).trim_end());
    Vec::from_iter(rows).join("\n")
}
