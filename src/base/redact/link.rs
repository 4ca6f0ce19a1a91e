//! Parses the separator between a secret's name and its value, which shows whether the value may be
//! code.

use regex::Regex;

use super::name::{Name, Noun};
use super::shape::{self};
use crate::base::per_thread::PerThread;
use crate::base::text;
use crate::base::word_list::has_in_any_case;

/// How many bytes are examined of a value that is assigned to a name such as `password`. The limit
/// keeps the search linear in a text that consists only of such names.
pub const WINDOW: usize = 256;

/// Matches the text between a name and its value, such as `=`, `: ` or `>`.
static SEPARATOR: PerThread<Regex> = PerThread::new(|| {
    text::pattern(concat!(
        // The second half of a name/value pair, or the default of a Terraform variable.
        r#"\A(?:[ \t\r\n,:{"']+(?:Parameter)?[Vv]alue["']? *[:=] *|" *\{[^{}]*?default *= *"#,
        // An option that gives the value of the name before it.
        r"| --value[= ]",
        // An element of XML or of a property list.
        r#"|["']?>(?:<!\[CDATA\[)?|</key>[ \t\r\n]*<string>"#,
        // A YAML block, or a declaration with a type.
        r"|: *[|>][+-]?\r?\n +|(?:: *&?(?:'static )?(?:Secret)?[Ss]tr(?:ing)?| string|\[\]) *= *",
        // The fallback for a variable that is not set.
        r#"|(?:["'][\])])? +(?:\|\||\?\?|\?:|or) +"#,
        // An operator, perhaps after the name's closing quote or inside Markdown's emphasis.
        r#"|(?:["'`]\]?|\*\*)?[ \t]*(?:=>|:=|:-|\?=|<-|[=＝]|[:：](?:\*\* )?)[ \t]*"#,
        // A separator of arguments in code, in a YAML list or on a command line.
        r#"|["'], *(?:default=)?|\(|["']?\r?\n *- |["']?[ \t]+(?:\\\r?\n[ \t]*)?)"#,
    ))
});

/// The kind of syntax that assigns a value to a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The syntax takes its value literally and never as code, as in `name=value`, an option, an
    /// XML element or `ENV name value`.
    Setting,
    /// The syntax is `name = value`, in which an unquoted word is a variable.
    Code,
    /// The syntax is `name: value`, in which an unquoted word may be a type or the start of a
    /// sentence.
    Colon,
    /// The syntax is YAML's `name: |`, with the value on the lines below.
    Block,
    /// The value is an argument or a fallback, as in `"name", "value"`, `name("value")` and `name
    /// || "value"`.
    Argument,
}

/// Returns the separator that follows `name` and the kind of assignment that it makes, or `None` if
/// no value is assigned.
pub fn after<'a>(name: &Name<'a>) -> Option<(&'a str, Link)> {
    let separator = SEPARATOR.find(text::head(name.after, WINDOW))?.as_str();
    Some((separator, link(name, separator)?))
}

fn link(name: &Name<'_>, separator: &str) -> Option<Link> {
    let is_option = name.text.starts_with('-') && !name.before.ends_with(char::is_alphanumeric);
    let operator = separator.trim_matches(|c: char| c.is_whitespace() || "\"'`])*\\".contains(c));
    Some(match operator {
        "" | "," | "-" if is_option => Link::Setting,
        "-" => return None,
        "--value=" => Link::Setting,
        "" => return is_directive(name, &name.after[separator.len()..]).then_some(Link::Setting),
        "(" => {
            let verb = shape::words(name.text.rsplit('.').next()?).next()?;
            let is_method =
                name.text.contains('.') && !has_in_any_case("get read fetch load", verb);
            let is_setter = is_method || has_in_any_case("set with", verb);
            return is_setter.then_some(Link::Argument);
        }
        "," | ",default=" | ", default=" | "||" | "??" | "?:" | "or" => Link::Argument,
        ":-" => return name.before.ends_with("${").then_some(Link::Setting),
        // An option on Windows, as in `/password:x`.
        ":" if separator == ":" && name.before.ends_with(" /") => Link::Setting,
        ":" if separator.starts_with(' ') => Link::Code,
        _ if operator.starts_with(':')
            && separator.contains('\n')
            && operator.contains(['|', '>']) =>
        {
            Link::Block
        }
        _ if operator.ends_with([':', '：']) => Link::Colon,
        "=" | "＝" if !separator.starts_with(' ') && !separator.ends_with(' ') => Link::Setting,
        _ if operator.contains('=') || operator == "<-" => Link::Code,
        _ => Link::Setting,
    })
}

/// Returns whether a space alone assigns the start of `rest` to `name`, as in `ENV name value`,
/// `config set name value` and a server setting such as `requirepass value`.
fn is_directive(name: &Name<'_>, rest: &str) -> bool {
    const COMMANDS: [&str; 9] =
        ["ENV", "ARG", "define", "set", "SET", "setx", "setenv", "config", "global"];
    let line = text::head(rest, WINDOW).lines().next().unwrap_or_default();
    let after_value = line.split_once(' ').map_or("", |(_, after)| after);
    let is_quoted = line.starts_with(['"', '\'']);
    let is_sentence = !is_quoted && after_value.starts_with(char::is_alphabetic);
    let starts_line = name.before.is_empty() || name.before.ends_with('\n');
    let is_own_line = starts_line && after_value.is_empty() && !shape::has_uppercase(name.text);
    let is_password_setting = name.noun == Noun::Password && is_own_line;
    // The name may have a quote or a section before it, and the command may have options.
    let mut earlier = name.line_before().rsplit(' ').skip(1).filter(|word| !word.starts_with('-'));
    let is_config_set = earlier.next() == Some("set")
        && earlier
            .next()
            .is_some_and(|word| has_in_any_case("config configure secrets user-secrets", word));
    let is_command = is_password_setting || COMMANDS.contains(&name.previous_word());
    !is_sentence && (is_config_set || name.is_compound() && is_command)
}
