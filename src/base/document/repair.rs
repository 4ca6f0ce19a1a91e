//! Small changes that make every tool read a file the way that hosts already do.

use std::ops::Range;

use super::{Document, yaml};

/// Text to put in the place of some bytes.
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
    /// The text with the splices made. One that overlaps an earlier one is left out.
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

    /// Drops what comes before the opening fence, and turns a closing `...` into `---`.
    pub fn plain_fences(&self) -> Vec<Splice> {
        let (Some(yaml), Some(opening)) = (&self.layout.yaml, self.text.find("---")) else {
            return Vec::new();
        };
        let before = (opening > 0).then(|| Splice::removing(0..opening));
        let closing = (self.text[yaml.end..].starts_with("..."))
            .then(|| Splice { span: yaml.end..yaml.end + 3, text: "---".into() });
        before.into_iter().chain(closing).collect()
    }

    /// Quotes the one-line values that a colon keeps from being YAML. Gives nothing unless the
    /// result is strict YAML that says just what hosts read now.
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
