//! Finds the sections of a document's body, and adds text and list items to them.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::Document;
use super::passages::{Heading, headings};
use crate::base::{Error, Result};

impl Document {
    /// Returns the document with `text` added after its body, in the file's own line endings.
    pub fn with_appended(&self, text: &str) -> Result<Self> {
        self.with_inserted(self.text.len(), &format!("{}{text}", self.gap_at_end()))
    }

    /// Returns the document with a list item added to the end of the section `title`. A missing
    /// section is added at the end of the file.
    pub fn with_item(&self, title: &str, item: &str) -> Result<Self> {
        let body = self.body();
        let edited = match section(body, title) {
            None => self.with_appended(&format!("## {title}\n\n- {item}\n"))?,
            Some(range) => {
                let end = body[..range.end].trim_end().len();
                let end = body[end..].find(['\r', '\n']).map_or(body.len(), |rest| end + rest);
                let last = Parser::new(&body[range]).last();
                let in_list = last == Some(Event::End(TagEnd::List(false)));
                let gap = if in_list { "\n" } else { "\n\n" };
                self.with_inserted(self.layout.body + end, &format!("{gap}- {item}"))?
            }
        };
        if items(edited.body()) <= items(body) {
            return Err(Error::new(
                "the text ends inside a code block or comment that is never closed",
            )
            .in_file(&self.path)
            .hint("close it and commit, then run the command again"));
        }
        Ok(edited)
    }

    /// Lists the code spans that start a list item, each with its line number.
    pub fn code_opening_items(&self) -> Vec<(String, usize)> {
        let (mut found, mut opens_item) = (Vec::new(), false);
        for (event, span) in Parser::new(self.body()).into_offset_iter() {
            if let (Event::Code(code), true) = (&event, opens_item) {
                found.push((code.to_string(), self.line_at(self.layout.body + span.start)));
            }
            opens_item = event == Event::Start(Tag::Item)
                || (opens_item && event == Event::Start(Tag::Paragraph));
        }
        found
    }

    fn with_inserted(&self, at: usize, addition: &str) -> Result<Self> {
        self.with_replaced(at..at, &addition.replace('\n', self.newline()))
    }

    /// Returns the line feeds that have to be added so that the document ends in one blank line.
    fn gap_at_end(&self) -> &'static str {
        match self.text[self.text.trim_end().len()..].matches('\n').count() {
            _ if self.text.is_empty() => "",
            0 => "\n\n",
            1 => "\n",
            _ => "",
        }
    }
}

/// Returns the byte range of the text under the heading `title`, up to the next heading.
fn section(body: &str, title: &str) -> Option<Range<usize>> {
    let headings = headings(body);
    let named = |heading: &&Heading| heading.title.trim().eq_ignore_ascii_case(title);
    let start = headings.iter().filter(named).min_by_key(|heading| heading.level)?.span.end;
    let next = headings.iter().map(|heading| heading.span.start).find(|&next| next >= start);
    Some(start..next.unwrap_or(body.len()))
}

/// Counts the list items in a Markdown text.
fn items(body: &str) -> usize {
    Parser::new(body).filter(|event| matches!(event, Event::Start(Tag::Item))).count()
}
