//! Applies small edits to the paragraphs and list items of a Markdown file. An edit names its
//! target by its words, so it still works after the target has moved.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Document;
use crate::base::{Error, Result, text};

/// An edit that adds a list item to a Markdown file, or replaces or deletes one paragraph or list
/// item.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    /// The heading of the section that the edit belongs to.
    pub section: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
}

/// The words of one paragraph or one list item in a document.
#[derive(Debug)]
pub struct Statement {
    /// The heading above the paragraph or list item, or an empty text if there is none.
    pub section: String,
    /// The Markdown of the paragraph or list item, on one line.
    pub text: String,
    span: Range<usize>,
}

impl Revision {
    /// Returns the edit of a Markdown file that undoes this edit.
    pub fn inverse(&self) -> Self {
        Self { section: self.section.clone(), old: self.new.clone(), new: self.old.clone() }
    }
}

impl Document {
    /// Lists the paragraphs and list items of the body. Headings, code blocks, tables and HTML
    /// blocks are left out.
    pub fn statements(&self) -> Vec<Statement> {
        let mut found = Vec::<Statement>::new();
        let mut section = String::new();
        let mut in_heading = false;
        let mut in_skipped_block = false;
        // Whether the next piece of text continues the last statement.
        let mut is_open = false;
        for (event, span) in Parser::new_ext(self.body(), Options::ENABLE_TABLES).into_offset_iter()
        {
            let span = self.layout.body + span.start..self.layout.body + span.end;
            match event {
                Event::Start(Tag::Heading { .. }) => (in_heading, section) = (true, String::new()),
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Text(words) | Event::Code(words) if in_heading => section += &words,
                Event::Start(Tag::CodeBlock(_) | Tag::Table(_) | Tag::HtmlBlock) => {
                    in_skipped_block = true
                }
                Event::End(TagEnd::CodeBlock | TagEnd::Table | TagEnd::HtmlBlock) => {
                    in_skipped_block = false
                }
                Event::Start(Tag::Paragraph | Tag::Item | Tag::List(_) | Tag::BlockQuote(_))
                | Event::End(
                    TagEnd::Paragraph | TagEnd::Item | TagEnd::List(_) | TagEnd::BlockQuote(_),
                )
                | Event::Rule => {}
                _ if in_heading || in_skipped_block => {}
                _ => {
                    match found.last_mut().filter(|_| is_open) {
                        Some(open) => open.span.end = open.span.end.max(span.end),
                        None => found.push(Statement {
                            section: section.clone(),
                            text: String::new(),
                            span,
                        }),
                    }
                    is_open = true;
                    continue;
                }
            }
            is_open = false;
        }
        for statement in &mut found {
            statement.text = text::line(&self.text[statement.span.clone()], usize::MAX);
        }
        found
    }

    /// Returns the byte range of the text of the paragraph or list item that contains the byte at
    /// `offset`.
    pub fn statement_at(&self, offset: usize) -> Option<Range<usize>> {
        self.statements().into_iter().map(|it| it.span).find(|span| span.contains(&offset))
    }

    /// Returns the document with one paragraph or list item added, replaced or deleted, and every
    /// other byte as it was. An edit that has already been applied changes nothing.
    pub fn revised(&self, Revision { section, old, new }: &Revision) -> Result<Self> {
        let statements = self.statements();
        let find = |words: &Option<String>| {
            let same = statements.iter().filter(|it| Some(&it.text) == words.as_ref());
            same.min_by_key(|it| it.section != *section)
        };
        let refusal = |why: &str, words| {
            Error::refusal(format!("{} {why}", text::code(words, 80))).in_file(&self.path)
        };
        let (span, words) = match (old, find(old), new) {
            (_, Some(found), Some(new)) => (found.span.clone(), new),
            (_, Some(found), None) => return self.with_replaced(self.lines_of(&found.span), ""),
            (_, None, None) => return Ok(self.clone()),
            (_, None, _) if find(new).is_some() => return Ok(self.clone()),
            (Some(old), None, _) => return Err(refusal("is no longer here", old)),
            (None, None, Some(new)) => return self.with_item(section, new)?.require_statement(new),
        };
        self.with_replaced(span, words)?.require_statement(words)
    }

    /// Checks after an edit that `words` are exactly one of the document's paragraphs or list
    /// items. If Markdown reads them as something else, such as a heading, the edit is refused.
    fn require_statement(self, words: &str) -> Result<Self> {
        if self.statements().iter().any(|it| it.text == words) {
            return Ok(self);
        }
        Err(Error::refusal(format!("{} is not one plain line of text", text::code(words, 80))))
    }

    /// Widens a byte range of the document to whole lines. If there are blank lines both before and
    /// after them, the one after is included, so that removing the range leaves a single blank
    /// line.
    fn lines_of(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.text[..span.start].rfind('\n').map_or(0, |it| it + 1);
        let end = self.line_end(span.end);
        let follows_gap = ["\n\n", "\n\r\n"].iter().any(|gap| self.text[..start].ends_with(gap));
        let leaves_gap = follows_gap && self.text[end..self.line_end(end)].trim().is_empty();
        start..if leaves_gap { self.line_end(end) } else { end }
    }
}
