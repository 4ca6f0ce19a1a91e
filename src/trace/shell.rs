//! Splitting a shell line into its commands, well enough to tell what it was for.
//! Nothing is expanded or run, and a line that is cut short or malformed still splits.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<String>,
    /// It reads the output of the command before it.
    pub piped: bool,
    /// Its output goes into a file.
    pub writes: bool,
}

pub fn split(line: &str) -> Vec<Command> {
    let mut chars = line.chars().peekable();
    let (mut commands, mut current) = (Vec::new(), Command::default());
    let mut here_documents = Vec::new();
    while let Some(&c) = chars.peek() {
        match c {
            '#' => while chars.next_if(|&c| c != '\n').is_some() {},
            '\n' | ';' | '&' | '|' | '(' | ')' => {
                chars.next();
                let doubled = matches!(c, '&' | '|') && chars.next_if_eq(&c).is_some();
                let next = Command { piped: c == '|' && !doubled, ..Command::default() };
                commands.push(std::mem::replace(&mut current, next));
                if c == '\n' {
                    here_documents.drain(..).for_each(|end: String| skip_through(&mut chars, &end));
                }
            }
            '<' | '>' => {
                let operator: String =
                    std::iter::from_fn(|| chars.next_if(|&c| "<>&-".contains(c))).collect();
                while chars.next_if_eq(&' ').is_some() {}
                let target = word(&mut chars);
                match operator.as_str() {
                    "<<" | "<<-" => here_documents.push(target),
                    ">" | ">>" => current.writes |= !target.starts_with("/dev/"),
                    _ => {}
                }
            }
            _ if c.is_whitespace() => drop(chars.next()),
            _ => {
                let word = word(&mut chars);
                let is_descriptor =
                    matches!(word.as_bytes(), [b'0'..=b'9']) && chars.peek() == Some(&'>');
                if !word.is_empty() && !is_descriptor {
                    current.words.push(word);
                }
            }
        }
    }
    commands.push(current);
    commands.retain(|command| !command.words.is_empty());
    commands
}

fn word(chars: &mut Peekable<Chars<'_>>) -> String {
    let (mut word, mut quote, mut depth) = (String::new(), None, 0usize);
    while let Some(&c) = chars.peek() {
        let substitution = c == '(' && (depth > 0 || word.ends_with('$'));
        if quote.is_none()
            && depth == 0
            && !substitution
            && (c.is_whitespace() || ";&|()<>".contains(c))
        {
            break;
        }
        chars.next();
        match (c, quote) {
            ('\\', None | Some('"')) => word.extend(chars.next().filter(|&c| c != '\n')),
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (_, Some(_)) => word.push(c),
            (_, None) => {
                depth = (depth + usize::from(substitution)).saturating_sub(usize::from(c == ')'));
                word.push(c);
            }
        }
    }
    word
}

fn skip_through(chars: &mut Peekable<Chars<'_>>, last_line: &str) {
    while chars.peek().is_some() {
        if chars.by_ref().take_while(|&c| c != '\n').collect::<String>().trim() == last_line {
            return;
        }
    }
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
}
