//! Finds the SQL statements that destroy data, in a file of SQL or quoted in any other text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::text;

/// The pattern of a table's name: plain, quoted, with a schema, or filled in by a template.
const NAME: &str =
    r#"(?:[\w$%{}#:@]+|\\?"\w+\\?"|`\w+`|\[\w+\])(?:\.(?:[\w${}]+|\\?"\w+\\?"|`\w+`|\[\w+\]))*"#;

/// The patterns of SQL statements that may destroy data. A space in them stands for any white
/// space.
const STATEMENTS: [&str; 5] = [
    "drop (?:table|database|schema|keyspace|tablespace|owned by)(?: if exists)?(?: NAMES)?",
    "truncate(?: table)?(?: only)? NAMES",
    "alter table(?: if exists)?(?: only)? NAME drop(?: column| partition)?(?: if exists)? (?<dropped>NAME)",
    r"(?<delete>delete) from(?: only)? NAME(?: where (?:1\s*=\s*1|true\b|1\b))?",
    r"update(?: only)? NAME(?:(?: as)? (?<alias>[a-z_][0-9a-z_]*))?? (?<update>set) NAME\s*=",
];
const OPTIONS: &str = r"(?: (?:cascade|restrict|purge|restart identity|with \(force\)))*";

/// The words after `ALTER TABLE … DROP` that show that no data is lost.
const NOT_DATA: [&str; 7] =
    ["constraint", "index", "key", "primary", "foreign", "check", "default"];

/// How many bytes before and after an SQL statement are read as its context.
const CONTEXT: usize = 200;
/// How many bytes of an `UPDATE` statement are read in search of its `WHERE`.
const LONGEST_UPDATE: usize = 16 << 10;

/// Lists the SQL statements in a text that destroy data.
pub fn find(text: &str, is_sql_file: bool) -> Vec<String> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let all = format!(r"(?i)(?-u:\b)(?:{}){OPTIONS}", STATEMENTS.join("|"));
        let all = all.replace(' ', r"\s+").replace("NAMES", r"NAME(?:\s*,\s*NAME)*");
        text::pattern(&all.replace("NAME", &NAME.replace(r"\w", "[0-9a-z_]")))
    });
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?<literal>'[^'\n]*')|--.*|(?s:/\*.*?\*/)"));
    // SQL that a line only searches for, as with `grep`, is not run.
    static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?m)^[ \t]*(?:if |! |git )*(?:e?grep|rg) (?:"[^"$`\n]*"|'[^'\n]*'|[\w ./=-])*$"#,
        )
    });
    let text = if is_sql_file {
        // Dashes in a string literal start no comment.
        let unless_literal =
            |it: &Captures<'_>| it.name("literal").map_or(" ", |it| it.as_str()).to_owned();
        COMMENT.replace_all(text, unless_literal)
    } else {
        SEARCH.replace_all(text, " ")
    };
    let mut found = Vec::new();
    for captures in STATEMENT.captures_iter(&text) {
        let Some(whole) = captures.get(0) else { continue };
        let statement = Statement {
            before: text::tail(&text[..whole.start()], CONTEXT),
            text: whole.as_str(),
            after: text::head(&text[whole.end()..], CONTEXT),
        };
        let dropped = captures.name("dropped").map(|it| it.as_str().to_lowercase());
        let is_harmless = dropped.is_some_and(|it| NOT_DATA.contains(&it.as_str()))
            || (captures.name("delete").is_some() && statement.has_condition());
        let is_destructive = if captures.name("update").is_some() {
            // The words may be an English sentence, such as "update the settings and set x = 1".
            let alias = captures.name("alias").map(|it| it.as_str());
            let is_sentence = alias.is_some_and(|it| ["and", "to", "then", "or"].contains(&it));
            !is_sentence
                && updates_every_row(text::head(&text[whole.end()..], LONGEST_UPDATE), is_sql_file)
        } else {
            !is_harmless && statement.is_sql(is_sql_file)
        };
        if is_destructive {
            found.push(text::line(statement.text, CONTEXT));
        }
    }
    found
}

/// Tells whether an `UPDATE` ends with no condition of its own, given the text after its first `=`.
fn updates_every_row(rest: &str, is_sql_file: bool) -> bool {
    const TOKENS: &str = concat!(
        r"(?<always>\bwhere\s+(?:1\s*=\s*1|true)\s*(?:[;\x22'`]|$))",
        r"|(?<condition>(?:\b|\\n)where|\bjoin\b|\.\.\.|…)|(?<appended>;\s*\$?\w+\s*[+.]=)",
        r"|(?<next>\b(?:select|insert|update|delete)\s)|[();]|\n[ \t]*\n",
    );
    fn tokens_or(value: &str) -> Regex {
        text::pattern(&format!("(?i)(?<value>{value})|{TOKENS}"))
    }
    static IN_SQL: LazyLock<Regex> = LazyLock::new(|| tokens_or("'[^']*'"));
    // In other code, a quote may instead end the string that holds the statement.
    static IN_CODE: LazyLock<Regex> = LazyLock::new(|| tokens_or(r"(?:^|=)\s*'[^'\n]*'"));
    let tokens = if is_sql_file { &IN_SQL } else { &IN_CODE };
    let mut depth = 0;
    for token in tokens.captures_iter(rest) {
        let is = |name| token.name(name).is_some();
        match &token[0] {
            "(" => depth += 1,
            ")" if depth > 0 => depth -= 1,
            // A subquery's condition limits nothing, and code may add to a statement piece by piece.
            _ if depth > 0 || is("value") || is("appended") => {}
            _ if is("condition") => return false,
            blank if is_sql_file && blank.trim().is_empty() => {}
            _ => return true,
        }
    }
    true
}

/// Words that may be an SQL statement, with the text before and after them.
struct Statement<'t> {
    before: &'t str,
    text: &'t str,
    after: &'t str,
}

impl Statement<'_> {
    /// Tells whether a condition limits a `DELETE` statement, even if the condition is in the next
    /// string literal.
    fn has_condition(&self) -> bool {
        static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r#"(?i)^(?:\s+(?:as\s+)?\w+)?(?:[\s"'`+.]|\\n|\bf")*(?:where|using|(?:inner |left )?join|and)\b|^\s*[=<>]"#,
            )
        });
        CONDITION.is_match(self.after)
    }

    /// Tells whether the words are really SQL, and not a sentence such as "drop table support in
    /// the parser".
    fn is_sql(&self, is_sql_file: bool) -> bool {
        static CLIENT: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"(?i)sql|mariadb|clickhouse|duckdb|exec|query|\braw\b")
        });
        let line_before = self.before.rsplit('\n').next().unwrap_or_default().trim();
        let line_after = self.after.split('\n').next().unwrap_or_default().trim();
        let starts = line_before.is_empty() || line_before.ends_with([';', '"', '\'', '`', '(']);
        let ends = line_after.is_empty() || line_after.starts_with([';', '"', '\'', '`', '\\']);
        if is_sql_file {
            // In the middle of a line, as in `GRANT TRUNCATE ON users`, the word names a privilege.
            return starts || ends;
        }
        let words: Vec<_> = self.text.split_whitespace().collect();
        let is_in_capitals = words[0] == words[0].to_uppercase();
        let is_terminated = self.after.trim_start().starts_with(';');
        let goes_to_client = CLIENT.is_match(self.before) || CLIENT.is_match(line_after);
        // "truncate" and one more word is also a common phrase, and a list of CSS classes.
        let is_ambiguous =
            words[0].eq_ignore_ascii_case("truncate") && !words[1].eq_ignore_ascii_case("table");
        let is_a_heading = words[0] != words[0].to_lowercase() && !is_in_capitals;
        if is_in_capitals {
            starts || ends
        } else if is_ambiguous || is_a_heading {
            starts && (is_terminated || (ends && goes_to_client))
        } else {
            (starts && ends) || is_terminated
        }
    }
}
