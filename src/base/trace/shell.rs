//! Splits a shell line into its commands, well enough to tell what the line was for.
//!
//! Nothing is expanded or run, and a line that is cut short or malformed is still split.

/// How deeply `$(...)` may be nested. A deeper one is read as plain text.
const MAX_DEPTH: usize = 32;

/// One simple command of a shell line.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments, without their quotes.
    pub words: Vec<String>,
    /// The positions in `words` of the words that were written with quotes or backslashes.
    pub quoted: Vec<usize>,
    /// Whether the command reads the output of the command before it.
    pub piped: bool,
    /// Whether the command's output is redirected into a file.
    pub writes: bool,
    /// The here-document or here-string that the command reads.
    pub input: Option<String>,
    /// The commands inside this command's `$(...)` and backticks, which the shell runs first.
    pub substitutions: Vec<Command>,
}

/// Splits a shell line into its commands, each of which has at least one word.
pub fn split(line: &str) -> Vec<Command> {
    Splitter { rest: line, depth: 0, in_backticks: false }.commands()
}

struct Splitter<'a> {
    rest: &'a str,
    /// How many `$(` are open at the current position.
    depth: usize,
    in_backticks: bool,
}

/// A here-document whose text begins on the next line.
struct HereDocument {
    /// The index of the command that reads the here-document.
    reader: usize,
    last_line: String,
    /// Whether the shell runs the substitutions in the here-document, as it does unless the
    /// delimiter was quoted.
    expands: bool,
}

impl<'a> Splitter<'a> {
    /// Reads commands up to the end of the text, or through the `)` that closes an open `$(`.
    fn commands(&mut self) -> Vec<Command> {
        let (mut commands, mut current) = (Vec::new(), Command::default());
        let (mut here_documents, mut subshells) = (Vec::new(), 0usize);
        while let Some(c) = self.rest.chars().next() {
            match c {
                '#' => _ = self.take_while(|c| c != '\n'),
                '\n' | ';' | '&' | '|' | '(' | ')' => {
                    self.take(c);
                    match c {
                        ')' if subshells == 0 && self.depth > 0 => break,
                        ')' => subshells = subshells.saturating_sub(1),
                        '(' => subshells += 1,
                        _ => {}
                    }
                    let doubled = matches!(c, '&' | '|') && self.take(c);
                    let next = Command { piped: c == '|' && !doubled, ..Command::default() };
                    commands.push(std::mem::replace(&mut current, next));
                    if c == '\n' {
                        here_documents.drain(..).for_each(|it| self.read_into(&mut commands, it));
                    }
                }
                '<' | '>' => here_documents.extend(self.redirection(&mut current, commands.len())),
                _ if c.is_whitespace() => _ = self.take(c),
                _ => {
                    let start = self.rest;
                    let word = self.word(&mut current.substitutions);
                    let is_quoted = start.len() - self.rest.len() > word.len();
                    let is_descriptor =
                        matches!(word.as_bytes(), [b'0'..=b'9']) && self.rest.starts_with('>');
                    if !word.is_empty() && !is_descriptor {
                        current.quoted.extend(is_quoted.then_some(current.words.len()));
                        current.words.push(word);
                    }
                }
            }
        }
        commands.push(current);
        commands.retain(|command| !command.words.is_empty());
        commands
    }

    /// Reads one redirection of `command`, whose index is `position`. Returns the here-document
    /// that the redirection announces, if any.
    fn redirection(&mut self, command: &mut Command, position: usize) -> Option<HereDocument> {
        let operator = self.take_while(|c| "<>&-".contains(c));
        self.take_while(|c| c == ' ');
        let is_quoted = self.rest.starts_with(['\'', '"', '\\']);
        let target = self.word(&mut command.substitutions);
        match operator {
            "<<" | "<<-" => {
                return Some(HereDocument {
                    reader: position,
                    last_line: target,
                    expands: !is_quoted,
                });
            }
            "<<<" => command.input = Some(target),
            ">" | ">>" => command.writes |= !target.starts_with("/dev/"),
            _ => {}
        }
        None
    }

    /// Reads one word without its quotes, and adds the commands that it substitutes to
    /// `substitutions`.
    fn word(&mut self, substitutions: &mut Vec<Command>) -> String {
        let (mut word, mut quote) = (String::new(), None);
        loop {
            word += self.take_plain(quote.is_some());
            let Some(c) = self.take_if(|c| quote.is_some() || !ends_word(c)) else { break };
            match (c, quote) {
                ('\\', None | Some('"')) => {
                    word.extend(self.take_if(|_| true).filter(|&c| c != '\n'))
                }
                ('\'' | '"', None) => quote = Some(c),
                (_, Some(open)) if c == open => quote = None,
                (_, Some('\'')) => word.push(c),
                _ => {
                    word.push(c);
                    word += self.substitution(c, substitutions);
                }
            }
        }
        word
    }

    /// Reads the substitution that the character `opening` begins, if it begins one, and adds its
    /// commands to `found`. Returns the text that was consumed after `opening`.
    fn substitution(&mut self, opening: char, found: &mut Vec<Command>) -> &'a str {
        let start = self.rest;
        if opening == '$' && self.depth < MAX_DEPTH && self.take('(') {
            self.depth += 1;
            found.extend(self.commands());
            self.depth -= 1;
        } else if opening == '`' {
            // Prose has backticks too, so their text also stays among the words around them.
            self.in_backticks = !self.in_backticks;
            let inner = self.in_backticks.then(|| start.split_once('`')).flatten();
            found.extend(inner.into_iter().flat_map(|(inner, _)| split(inner)));
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Reads a here-document's text, and gives it to the command that reads it.
    fn read_into(&mut self, commands: &mut [Command], document: HereDocument) {
        let (reader, mut text) = (&mut commands[document.reader], String::new());
        while !self.rest.is_empty() {
            let line = self.take_until(self.rest.find('\n'));
            self.take('\n');
            if line.trim() == document.last_line {
                break;
            }
            text.extend([line, "\n"]);
        }
        if document.expands {
            let mut inside = Splitter { rest: &text, depth: self.depth, in_backticks: false };
            while let Some(c) = inside.take_if(|_| true) {
                match c {
                    '\\' => _ = inside.take_if(|_| true),
                    _ => _ = inside.substitution(c, &mut reader.substitutions),
                }
            }
        }
        reader.input = Some(text);
    }

    /// Takes the next characters that can only stand for themselves in a word. Taking them at once
    /// is much quicker than looking at each in turn.
    fn take_plain(&mut self, is_quoted: bool) -> &'a str {
        let is_special = |byte: u8| match byte {
            b'\\' | b'\'' | b'"' | b'$' | b'`' => true,
            _ => !is_quoted && (!byte.is_ascii() || ends_word(byte.into())),
        };
        self.take_until(self.rest.bytes().position(is_special))
    }

    fn take(&mut self, wanted: char) -> bool {
        self.take_if(|c| c == wanted).is_some()
    }

    fn take_if(&mut self, is_wanted: impl Fn(char) -> bool) -> Option<char> {
        let next = self.rest.chars().next().filter(|&c| is_wanted(c))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        self.take_until(self.rest.find(|c| !is_wanted(c)))
    }

    /// Takes the text before a byte offset, or all that is left.
    fn take_until(&mut self, end: Option<usize>) -> &'a str {
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || matches!(c, ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

#[cfg(test)]
mod tests {
    use super::split;

    fn words(line: &str) -> Vec<String> {
        split(line).into_iter().map(|command| command.words.join("·")).collect()
    }

    #[test]
    fn lines_split_at_operators_outside_quotes() {
        assert_eq!(
            words("cd a && make 'x; y' 2>&1 | tail -3 # end"),
            ["cd·a", "make·x; y", "tail·-3"]
        );
        assert_eq!(words("echo $(date; id) \\\n done"), ["echo·$(date; id)·done"]);
        assert_eq!(words("cat a>b"), ["cat·a"]);
        assert_eq!(words("echo \"never closed"), ["echo·never closed"]);
    }

    #[test]
    fn a_here_document_is_data() {
        let line = "cat <<'EOF' > a.py\nrm -rf x\nEOF\npython a.py >/dev/null";
        assert_eq!(words(line), ["cat", "python·a.py"]);
        assert!(split(line).iter().map(|command| command.writes).eq([true, false]));
    }

    #[test]
    fn a_substitution_is_one_word_whatever_quotes_it_holds() {
        let line = "git commit -m \"$(cat <<'EOF'\nSay \"no)\"\nrm x\nEOF\n)\" && ls";
        let commands = split(line);
        assert_eq!((commands.len(), commands[0].words.len()), (2, 4));
        assert_eq!(commands[0].substitutions[0].input.as_deref(), Some("Say \"no)\"\nrm x\n"));
        assert_eq!(split(&"$(".repeat(100_000)).len(), 1);
    }
}
