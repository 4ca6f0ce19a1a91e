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
    /// Whether a Markdown link comes right after a name or a bracket, and so may really be code
    /// such as `rows[i](x)`.
    pub follows_a_name: bool,
    /// The link's byte range in the document's text.
    pub span: Range<usize>,
}

/// The links, code blocks and code spans in a Markdown document's body, which are collected in one
/// pass.
#[derive(Debug, Clone, Default)]
pub(super) struct Outline {
    links: Vec<Link>,
    /// The byte ranges of the code blocks and code spans, in order.
    code: Vec<Range<usize>>,
    has_content: bool,
}

impl Document {
    /// Lists the links in the body. A link inside code, a formula or a comment does not count.
    pub fn links(&self) -> &[Link] {
        // Many files have no links, and searching for these signs is far quicker than parsing.
        let may_link = ["](", "]:", "[["].iter().any(|sign| self.body().contains(sign));
        if may_link { &self.outline().links } else { &[] }
    }

    /// Tells whether a byte of the document's text is inside a code block or a code span.
    pub fn is_in_code(&self, offset: usize) -> bool {
        self.outline().is_in_code(offset)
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
                    let follows_a_name = body[..span.start - start]
                        .ends_with(|c: char| c.is_ascii_alphanumeric() || c == ']')
                        && body[span.start - start..].starts_with('[');
                    let target = dest_url.into_string();
                    outline.links.push(Link { target, is_wikilink, follows_a_name, span });
                }
                _ => {}
            }
        }
        if !outline.links.is_empty() {
            let unlinked = [formulas(body), outline.obsidian_comments(body, start)].concat();
            let is_unlinked = |at: usize| unlinked.iter().any(|span| span.contains(&(at - start)));
            outline.links.retain(|link| !is_unlinked(link.span.start));
        }
        outline
    }

    fn is_in_code(&self, offset: usize) -> bool {
        let next = self.code.get(self.code.partition_point(|span| span.end <= offset));
        next.is_some_and(|span| span.contains(&offset))
    }

    /// Lists the ranges of a body that lie between two `%%`, which is a comment in Obsidian.
    fn obsidian_comments(&self, body: &str, start: usize) -> Vec<Range<usize>> {
        let marks = body.match_indices("%%").map(|(at, _)| at);
        let marks: Vec<_> = marks.filter(|at| !self.is_in_code(start + at)).collect();
        marks.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

/// Lists the byte ranges of the math formulas in a Markdown body. They are parsed separately, since
/// the `$` of a price or a shell variable would otherwise change what counts as code.
fn formulas(body: &str) -> Vec<Range<usize>> {
    if !body.contains('$') {
        return Vec::new();
    }
    let events = Parser::new_ext(body, Options::ENABLE_MATH).into_offset_iter();
    let is_formula = |event: &Event<'_>| match event {
        Event::InlineMath(formula) => !formula.contains('`'),
        other => matches!(other, Event::DisplayMath(_)),
    };
    events.filter(|(event, _)| is_formula(event)).map(|(_, span)| span).collect()
}
