//! Sorts the words of any program's command line into options and operands.

/// The words of a command line, sorted into options and operands.
#[derive(Default)]
pub struct Arguments<'a> {
    pub operands: Vec<&'a str>,
    /// The options, each with its value if it takes one. A group such as `-yC` is listed as one
    /// option for each letter.
    options: Vec<(String, Option<&'a str>)>,
}

impl<'a> Arguments<'a> {
    /// Sorts a command's arguments into options and operands. `with_values` lists the options that
    /// take a value, which would otherwise be mistaken for an operand or an option.
    pub fn read(words: &'a [String], with_values: &[&str]) -> Self {
        let mut read = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                read.operands.extend(words.by_ref());
            } else if word.starts_with("--") {
                let (name, value) = match word.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None if with_values.contains(&word) => (word, words.next()),
                    None => (word, None),
                };
                read.options.push((name.to_owned(), value));
            } else if let Some(letters) = word.strip_prefix('-') {
                read.add_letters(letters, with_values, &mut words);
            } else {
                read.operands.push(word);
            }
        }
        read
    }

    /// Adds a group of short options such as `-yC`. An option's value is the rest of the group, or
    /// else the next word.
    fn add_letters(
        &mut self,
        letters: &'a str,
        with_values: &[&str],
        words: &mut impl Iterator<Item = &'a str>,
    ) {
        let mut letters = letters.chars();
        while let Some(letter) = letters.next() {
            let option = format!("-{letter}");
            if with_values.contains(&option.as_str()) {
                let attached = Some(letters.as_str()).filter(|it| !it.is_empty());
                return self.options.push((option, attached.or_else(|| words.next())));
            }
            self.options.push((option, None));
        }
    }

    pub fn has(&self, any_of: &[&str]) -> bool {
        self.options.iter().any(|(option, _)| any_of.contains(&option.as_str()))
    }

    pub fn value(&self, any_of: &[&str]) -> Option<&'a str> {
        let (_, value) =
            self.options.iter().find(|(option, _)| any_of.contains(&option.as_str()))?;
        *value
    }
}
