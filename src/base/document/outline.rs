//! What one pass over the Markdown finds: links, code, and whether anything is written at all.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Document;

/// A link or an image.
#[derive(Debug, Clone)]
pub struct Link {
    pub target: String,
    /// Written as `[[target]]`.
    pub is_wikilink: bool,
    /// Where it is in the document's text.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Outline {
    links: Vec<Link>,
    /// Code blocks and spans, in order.
    code: Vec<Range<usize>>,
    has_content: bool,
}

impl Document {
    /// The links in the body. What code only shows is no link.
    pub fn links(&self) -> &[Link] {
        // Many files have none, which is far quicker to see than to parse.
        let may_link = ["](", "]:", "[["].iter().any(|sign| self.body().contains(sign));
        if may_link { &self.outline().links } else { &[] }
    }

    /// Whether a byte of the text is in a code block or span.
    pub fn is_in_code(&self, offset: usize) -> bool {
        let code = &self.outline().code;
        let next = code.get(code.partition_point(|span| span.end <= offset));
        next.is_some_and(|span| span.contains(&offset))
    }

    /// The code blocks and spans, with their backticks.
    pub fn code(&self) -> impl Iterator<Item = &str> {
        self.outline().code.iter().map(|span| &self.text[span.clone()])
    }

    /// Whether the body holds more than headings and comments.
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
