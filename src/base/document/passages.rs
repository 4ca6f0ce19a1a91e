//! Splits a document's body into passages, the smallest pieces that still make sense when read
//! alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::Document;
use crate::base::{Result, text};

const NO_BREAK_SPACE: char = '\u{a0}';

/// A piece of a document that makes sense alone: a paragraph, a table, a numbered list, or one item
/// of a bulleted list. A code block stays with the paragraph before it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    /// The Markdown of one passage, such as a paragraph or a list item, without its HTML comments
    /// or its bullet.
    pub text: String,
    /// The nearest heading above the passage. It is `None` if there is none, or if that heading is
    /// the document's title.
    pub heading: Option<String>,
    /// For a list item, the short paragraph ending in a colon that introduces its list, if there is
    /// one.
    pub lead: Option<String>,
    /// The text inside each of the passage's `<!-- comments -->`.
    pub comments: Vec<String>,
    /// The passage's byte range in the document's text.
    pub span: Range<usize>,
}

/// A Markdown heading that is not inside a list or a block quote.
pub struct Heading {
    pub level: HeadingLevel,
    pub title: String,
    /// The heading's byte range in the document's body.
    pub span: Range<usize>,
}

#[derive(PartialEq, Eq)]
enum BlockKind {
    Heading(HeadingLevel, String),
    Paragraph,
    Item,
    /// A code block, a table or a numbered list, which the paragraph before it may introduce.
    Attachment,
}

/// A top-level block of Markdown, or one item of a top-level bulleted list.
struct Block {
    kind: BlockKind,
    span: Range<usize>,
    /// The byte ranges of the block's HTML, which is where its comments can be.
    html: Vec<Range<usize>>,
}

impl Document {
    /// Splits a document's body into passages that make sense alone, such as paragraphs, tables and
    /// list items, in order.
    pub fn passages(&self) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        let mut heading = None;
        let mut lead = None;
        let mut is_titled = false;
        let mut after_paragraph = false;
        for block in blocks(self.body(), self.layout.body) {
            let (text, comments) = block.read(&self.text);
            let previous = passages.last_mut().filter(|_| after_paragraph);
            after_paragraph = block.kind == BlockKind::Paragraph && !text.is_empty();
            match (block.kind, previous) {
                (BlockKind::Heading(level, title), _) => {
                    heading = (is_titled || level > HeadingLevel::H1).then_some(title);
                    lead = None;
                    is_titled = true;
                    continue;
                }
                _ if text.is_empty() => continue,
                (BlockKind::Attachment, Some(previous)) => {
                    previous.text += &format!("\n\n{text}");
                    previous.span.end = block.span.end;
                    continue;
                }
                (BlockKind::Item, Some(previous)) if introduces(&previous.text) => {
                    lead = passages.pop().map(|introduction| introduction.text);
                }
                (BlockKind::Item, _) => {}
                _ => lead = None,
            }
            let (heading, lead) = (heading.clone(), lead.clone());
            passages.push(Passage { text, heading, lead, comments, span: block.span });
        }
        passages
    }

    pub fn headings(&self) -> Vec<Heading> {
        headings(self.body())
    }

    /// Returns the `title` in the front matter, or else the body's first heading if that is of
    /// level 1.
    pub fn title(&self) -> Option<String> {
        let stated = self.loose_fields().get("title").and_then(|it| it.as_str().map(str::to_owned));
        let first = || self.headings().into_iter().next().filter(|it| it.level == HeadingLevel::H1);
        stated.or_else(|| first().map(|it| it.title)).filter(|it| !it.trim().is_empty())
    }

    /// Returns the document without one passage, and with every other byte as it was.
    pub fn without(&self, passage: &Passage) -> Result<Self> {
        let start = self.text[..passage.span.start].trim_end_matches(' ').len();
        let end = self.text[..passage.span.end].trim_end().len();
        self.with_replaced(start..self.line_end(end), "")
    }
}

impl Passage {
    /// Returns the text of a paragraph or list item, preceded by `heading` and by the line that
    /// introduces its list. For example, the item "main" makes sense only after its introduction
    /// "Never push to:".
    pub fn text_in_context(&self, heading: Option<&str>) -> String {
        let heading = heading.map(|it| format!("{}:", it.trim().trim_end_matches([':', '：'])));
        let opening = Vec::from_iter(heading.into_iter().chain(self.lead.clone())).join(" ");
        let is_prose = !self.text.starts_with(['|', '~']) && !self.text.starts_with("```");
        format!("{opening}{}{}", if is_prose { " " } else { "\n" }, self.text).trim_start().into()
    }
}

/// Tells whether a paragraph introduces the list after it, by being short and ending in a colon.
fn introduces(text: &str) -> bool {
    const MAX_LEAD: usize = 200;
    text.len() <= MAX_LEAD && text.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

pub(super) fn headings(body: &str) -> Vec<Heading> {
    let heading = |Block { kind, span, .. }| match kind {
        BlockKind::Heading(level, title) => Some(Heading { level, title, span }),
        _ => None,
    };
    blocks(body, 0).into_iter().filter_map(heading).collect()
}

fn blocks(body: &str, start: usize) -> Vec<Block> {
    let (mut blocks, mut depth) = (Vec::<Block>::new(), 0);
    let body = with_plain_markers(body);
    for (event, span) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
        let span = start + span.start..start + span.end;
        match &event {
            // A bulleted list is no block of its own, since each of its items is one.
            Event::Start(Tag::List(None)) | Event::End(TagEnd::List(false)) if depth == 0 => {}
            Event::Start(tag) => {
                if depth == 0 {
                    blocks.push(Block {
                        kind: BlockKind::of(tag),
                        span: span.clone(),
                        html: vec![],
                    });
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        match (event, blocks.last_mut()) {
            (Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_), Some(it)) => it.html.push(span),
            (
                Event::Text(text) | Event::Code(text),
                Some(Block { kind: BlockKind::Heading(_, title), .. }),
            ) => title.push_str(&text),
            _ => {}
        }
    }
    blocks
}

/// Replaces a no-break space after a bullet or a heading's `#` with two plain spaces, which keeps
/// all byte offsets. Text from a web page has such spaces, and Markdown would see a paragraph there.
fn with_plain_markers(body: &str) -> Cow<'_, str> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?m)^( *(?:[-*+]|#+))\xA0"));
    if body.contains(NO_BREAK_SPACE) { MARKER.replace_all(body, "$1  ") } else { body.into() }
}

impl BlockKind {
    fn of(tag: &Tag<'_>) -> Self {
        match tag {
            Tag::Heading { level, .. } => Self::Heading(*level, String::new()),
            Tag::Item => Self::Item,
            Tag::CodeBlock(_) | Tag::Table(_) | Tag::List(_) => Self::Attachment,
            _ => Self::Paragraph,
        }
    }
}

impl Block {
    /// Returns the block's text without its HTML comments, and the text of each comment.
    fn read(&self, source: &str) -> (String, Vec<String>) {
        let mut text = String::new();
        let mut comments = Vec::new();
        let mut at = self.span.start;
        for html in &self.html {
            while let Some(open) = source
                .get(at.max(html.start)..html.end)
                .and_then(|rest| rest.find("<!--").map(|found| at.max(html.start) + found))
            {
                let rest = &source[open + "<!--".len()..html.end];
                let (comment, after) = rest.split_once("-->").unwrap_or((rest, ""));
                text += &source[at..open];
                comments.push(comment.trim().to_owned());
                at = html.end - after.len();
            }
        }
        text += source.get(at..self.span.end).unwrap_or_default();
        let text = text.replace("\r\n", "\n");
        let text =
            if self.kind == BlockKind::Item { unbulleted(&text) } else { text.trim().into() };
        (text, comments)
    }
}

/// Returns a list item's text without its bullet and without the indentation that the bullet
/// causes.
fn unbulleted(item: &str) -> String {
    let content = item
        .trim_start()
        .trim_start_matches(['-', '*', '+'])
        .trim_start_matches([' ', NO_BREAK_SPACE]);
    let indent = " ".repeat(item.len() - content.len());
    content.replace(&format!("\n{indent}"), "\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "---\na: 1\n---\n# Title\n\n<!-- a hint -->\n\nStart with\nthis:\n\n```sh\nmake\n```\n\n\
        ## Branches\n\nNever push to:\n\n- main <!-- why -->\n- `<!-- release -->`\n  - or below\n\n\
        Then:\n\n1. tag\n2. push\n";

    #[test]
    fn passages_keep_what_gives_them_their_meaning() {
        for page in [PAGE.to_owned(), PAGE.replace('\n', "\r\n")] {
            let passages = Document::parse("a.md", page).unwrap().passages();
            let seen: Vec<_> = passages
                .iter()
                .map(|it| (it.heading.as_deref(), it.lead.as_deref(), it.text.as_str()))
                .collect();
            let (heading, lead) = (Some("Branches"), Some("Never push to:"));
            assert_eq!(
                seen,
                [
                    (None, None, "Start with\nthis:\n\n```sh\nmake\n```"),
                    (heading, lead, "main"),
                    (heading, lead, "`<!-- release -->`\n- or below"),
                    (heading, None, "Then:\n\n1. tag\n2. push"),
                ]
            );
            assert_eq!(passages[1].comments, ["why"]);
        }
    }

    #[test]
    fn removing_a_passage_leaves_the_rest_as_it_was() {
        let page = Document::parse("a.md", PAGE).unwrap();
        let without = page.without(&page.passages()[1]).unwrap();
        assert_eq!(without.text(), PAGE.replace("- main <!-- why -->\n", ""));
    }
}
