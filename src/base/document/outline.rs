//! Finds a document's links and code, and whether its body has any content, in one pass over the
//! Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Document;

/// A link or an image in a document's body.
#[derive(Debug, Clone)]
pub struct Link {
    pub target: String,
    /// Whether the link is written as `[[target]]`.
    pub is_wikilink: bool,
    /// The link's byte range in the document's text.
    pub span: Range<usize>,
}

/// The links and the code that one pass over a document's body has found.
#[derive(Debug, Clone, Default)]
pub(super) struct Outline {
    links: Vec<Link>,
    /// The byte ranges of the code blocks and code spans, in order.
    code: Vec<Range<usize>>,
    has_content: bool,
}

impl Document {
    /// Lists the links in the body. A link that is only shown inside code does not count.
    pub fn links(&self) -> &[Link] {
        // Many files have no links, and searching for these signs is far quicker than parsing.
        let may_link = ["](", "]:", "[["].iter().any(|sign| self.body().contains(sign));
        if may_link { &self.outline().links } else { &[] }
    }

    /// Tells whether a byte of the document's text is inside a code block or a code span.
    pub fn is_in_code(&self, offset: usize) -> bool {
        let code = &self.outline().code;
        let next = code.get(code.partition_point(|span| span.end <= offset));
        next.is_some_and(|span| span.contains(&offset))
    }

    /// Lists the text of the body's code blocks and code spans, with their backticks.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        self.outline().code.iter().map(|span| &self.text[span.clone()])
    }

    /// Tells whether the body holds anything besides headings and comments.
    pub fn has_content(&self) -> bool {
        self.outline().has_content
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(self.body(), self.layout.body))
    }
}

impl Outline {
    fn of(body: &str, start: usize) -> Self {
        let options = Options::ENABLE_WIKILINKS | Options::ENABLE_FOOTNOTES;
        let (mut outline, mut in_heading) = (Self::default(), false);
        for (event, span) in Parser::new_ext(body, options).into_offset_iter() {
            let span = start + span.start..start + span.end;
            outline.has_content |= !in_heading && matches!(event, Event::Text(_) | Event::Code(_));
            match event {
                Event::Start(Tag::Heading { .. }) => in_heading = true,
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => outline.code.push(span),
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) if link_type != LinkType::Email => {
                    let is_wikilink = matches!(link_type, LinkType::WikiLink { .. });
                    outline.links.push(Link { target: dest_url.into_string(), is_wikilink, span });
                }
                _ => {}
            }
        }
        outline
    }
}
