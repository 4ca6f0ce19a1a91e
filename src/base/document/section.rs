//! Keeps a list in a marked section of a file that people write, such as AGENTS.md. The section
//! comes with its first item and goes with its last, and every other byte of the file stays.

use std::ops::Range;

use super::{Document, Passage, carriage_returns, decode};
use crate::base::{Error, Result, lines, text};

impl Document {
    /// Parses a file that need not have front matter, and may open with a horizontal rule. A lone
    /// carriage return is read as a line feed, so an edit needs [`carriage_returns::edit`].
    pub fn parse_prose(path: &str, bytes: Vec<u8>) -> Result<Self> {
        let text = carriage_returns::as_line_feeds(&decode(path, bytes)?);
        let (file, _) = Self::parse_leniently(path, text.into())?;
        Ok(if file.opens_with_horizontal_rule() { file.into_all_body() } else { file })
    }

    /// Returns the byte range from the line `<!-- NAME:begin -->` through the line `<!-- NAME:end
    /// -->` in a Markdown file. A section that is never closed is an error.
    pub fn marked_section(&self, name: &str) -> Result<Option<Range<usize>>> {
        let (begin, end) = marks(name);
        let Some(opening) = self.line_that_is(&begin, 0) else { return Ok(None) };
        let closing = self.line_that_is(&end, opening.end).ok_or_else(|| {
            Error::new(format!("this section has no `{end}` line"))
                .at(&self.path, self.line_at(opening.start))
                .hint("add that line after the section's last item, and commit")
        })?;
        Ok(Some(opening.start..closing.end))
    }

    /// Returns the file's text with a list item added to the end of the section that `<!--
    /// NAME:begin -->` opens. A missing section is added at the end of the file, under `heading`.
    pub fn with_section_item(&self, name: &str, heading: &str, item: &str) -> Result<String> {
        let edited = match self.marked_section(name)? {
            None => {
                let (begin, end) = marks(name);
                lines::append(
                    &self.text,
                    &format!("{begin}\n\n## {heading}\n\n- {item}\n\n{end}\n"),
                )
            }
            Some(section) => {
                let content = self.text[..self.closing_line(&section)].trim_end();
                let last_line = &content[lines::start_of(content, content.len())..];
                let gap = if last_line.starts_with(['-', ' ']) { "" } else { "\n" };
                let at = self.line_end(content.len());
                let added = format!("{gap}- {item}\n").replace('\n', lines::newline(&self.text));
                lines::splice(&self.text, at..at, &added)
            }
        };
        let reread = Self::parse_prose(&self.path, edited.clone().into())?;
        if reread.passages().len() <= self.passages().len() {
            let cause = "the text ends inside a code block or comment that is never closed";
            let hint = "close it and commit, then run the command again";
            return Err(Error::new(cause).in_file(&self.path).hint(hint));
        }
        Ok(edited)
    }

    /// Returns the file's text without the list item `item`, if one is given. The section that
    /// `<!-- NAME:begin -->` opens is removed too if only its heading is then left.
    pub fn without_section_item(&self, name: &str, item: Option<&Passage>) -> Result<String> {
        let mut rest = self.text.clone();
        if let Some(Passage { span, .. }) = item {
            let end = self.text[..span.end].trim_end().len();
            rest.replace_range(lines::around(&self.text, span.start..end), "");
        }
        let file = Self::parse_prose(&self.path, rest.into())?;
        let Some(section) = file.marked_section(name)? else { return Ok(file.text) };
        let inside = &file.text[file.line_end(section.start)..file.closing_line(&section)];
        let mut written = inside.lines().filter(|line| !line.trim().is_empty());
        let is_empty = written.next().is_none_or(|first| first.starts_with('#'));
        if is_empty && written.next().is_none() {
            return Ok(lines::cut(&file.text, section));
        }
        Ok(file.text)
    }

    /// Returns the offset at which the last line of a section starts.
    fn closing_line(&self, section: &Range<usize>) -> usize {
        lines::start_of(&self.text, self.text[..section.end].trim_end().len())
    }

    /// Finds the first line at or after the offset `from` that consists only of the text `mark` and
    /// is outside Markdown code.
    fn line_that_is(&self, mark: &str, from: usize) -> Option<Range<usize>> {
        let starts = self.text.match_indices(mark).map(|(at, _)| at);
        starts.filter(|&at| at >= from && !self.is_in_code(at)).find_map(|at| {
            let line = lines::around(&self.text, at..at);
            (text::without_bom(&self.text[line.clone()]).trim() == mark).then_some(at..line.end)
        })
    }
}

/// Returns the HTML comments `<!-- NAME:begin -->` and `<!-- NAME:end -->`, which enclose a section
/// that penta edits in a Markdown file.
fn marks(name: &str) -> (String, String) {
    (format!("<!-- {name}:begin -->"), format!("<!-- {name}:end -->"))
}
