//! Makes small repairs to front matter, so that every tool reads a file the way that agent hosts
//! already do.

use std::ops::Range;

use super::{Document, yaml};

/// A replacement of one byte range of a document by new text.
#[derive(Debug, Clone)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn removing(span: Range<usize>) -> Self {
        Self { span, text: String::new() }
    }
}

impl Document {
    /// Returns the document's text with each of the given byte ranges replaced. A replacement that
    /// overlaps an earlier one is skipped.
    pub fn spliced(&self, mut splices: Vec<Splice>) -> String {
        splices.sort_by_key(|splice| splice.span.start);
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for splice in splices {
            if let Some(kept) = self.text.get(done..splice.span.start) {
                text.extend([kept, &splice.text]);
                done = splice.span.end;
            }
        }
        text + &self.text[done..]
    }

    /// Returns the edits that give front matter the delimiters that every tool recognizes. They
    /// drop whatever comes before the opening `---`, and turn a closing `...` into `---`.
    pub fn plain_fences(&self) -> Vec<Splice> {
        let (Some(yaml), Some(opening)) = (&self.layout.yaml, self.text.find("---")) else {
            return Vec::new();
        };
        let before = (opening > 0).then(|| Splice::removing(0..opening));
        let closing = (self.text[yaml.end..].starts_with("..."))
            .then(|| Splice { span: yaml.end..yaml.end + 3, text: "---".into() });
        before.into_iter().chain(closing).collect()
    }

    /// Returns the edits that quote the one-line front matter values which a colon makes invalid as
    /// YAML. Returns none unless the result is valid YAML with exactly the values that hosts read
    /// now.
    pub fn quoted_values(&self) -> Vec<Splice> {
        let start = self.layout.yaml.as_ref().map_or(0, |yaml| yaml.start);
        let quote = |entry: Range<usize>| {
            let line = self.yaml()[entry.clone()].trim_end();
            let value = yaml::split_key(line)?.1.strip_prefix(' ')?.trim_start();
            let is_plain = value.starts_with(char::is_alphanumeric) && !value.contains('\n');
            let end = start + entry.start + line.len();
            (is_plain && yaml::fields(line).is_err()).then(|| Splice {
                span: end - value.len()..end,
                text: format!("'{}'", value.replace('\'', "''")),
            })
        };
        let splices: Vec<_> = yaml::entries(self.yaml()).into_iter().filter_map(quote).collect();
        let after = Self::parse(&self.path, self.spliced(splices.clone()));
        let says_the_same = after.and_then(|after| after.fields()) == Ok(self.loose_fields());
        if says_the_same { splices } else { Vec::new() }
    }
}
