//! Reading what a reviewer wrote. Any usual shape will do, but silence is never taken for approval.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::finding::{Finding, Severity};
use crate::base::relevance::gist;
use crate::base::text;
use crate::base::trace::lenient::to_text;

const MAX_TEXT: usize = 300;
const MIN_QUOTE: usize = 3;
/// A finding in prose: its severity, and the rest.
const LINE: &str = r"(?m)^[\s\d.)*#>\[-]*(P[0-4]\b|(?i:critical|blocker|high|major|medium|minor|low|nit)\**[:：\]])[\]*:：\s-]*(.+)$";

/// The findings, not yet checked against the deliverable. `None` if the reply cannot be read.
pub fn findings(reply: &str) -> Option<Vec<Finding>> {
    static TRAILING_COMMA: LazyLock<Regex> = LazyLock::new(|| text::pattern(r",(\s*[\]}])"));
    static ALL_CLEAR: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)^\W*(?:lgtm|no (?:findings|issues|problems)(?: found)?|没有?(?:发现)?问题|未发现问题|无问题)\W*$",
        )
    });
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#""(?:findings|severity)"\s*:"#));
    let reply = after_thinking(reply)?;
    let as_json = from_json(reply).or_else(|| from_json(&TRAILING_COMMA.replace_all(reply, "$1")));
    let as_lines = from_lines(reply);
    match as_json {
        // A list does not outweigh graver findings in the prose around it.
        Some(mut found) => {
            let gravest = found.iter().map(|it| it.severity).min();
            found.extend(as_lines.into_iter().filter(|it| gravest.is_none_or(|g| it.severity < g)));
            Some(found)
        }
        None if as_lines.iter().any(|it| it.severity.blocks()) => Some(as_lines),
        // Nor do small ones in the prose stand in for a list that is broken.
        None if LIST.is_match(reply) => None,
        None => (!as_lines.is_empty() || ALL_CLEAR.is_match(reply)).then_some(as_lines),
    }
}

/// `None` if the thinking never ends. A tag that a finding quotes is the deliverable's own text.
fn after_thinking(reply: &str) -> Option<&str> {
    static TAG_OR_QUOTE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(&format!(r#"</?think>|"(?:[^"\\\n]|\\.)*"?|{LINE}"#)));
    let tags = TAG_OR_QUOTE.find_iter(reply).filter(|it| it.as_str().starts_with('<'));
    tags.last().map_or(Some(reply), |tag| (tag.as_str() == "</think>").then(|| &reply[tag.end()..]))
}

fn from_json(reply: &str) -> Option<Vec<Finding>> {
    const LISTS: [&str; 3] = ["findings", "issues", "problems"];
    // If these are broken, the whole ones inside or beside them are not all that was found.
    static FINDINGS: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"^\{[^{}]*"(?:findings|severity)""#));
    let (mut found, mut rest) = (None::<Vec<_>>, reply);
    while let Some(start) = rest.find(['{', '[']) {
        let before = reply[..reply.len() - rest.len() + start].trim_end();
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let (list, length) = match values.next() {
            Some(Err(error)) if error.is_eof() || FINDINGS.is_match(&rest[start..]) => return None,
            Some(Ok(Value::Object(keys)))
                if LISTS.iter().any(|it| keys.contains_key(*it))
                    || !keys.contains_key("severity") =>
            {
                let list = LISTS.iter().find_map(|key| keys.get(*key)).cloned();
                if list.as_ref().is_none_or(|it| it[0].is_null()) && objects(&keys) {
                    return None;
                }
                (list, values.byte_offset())
            }
            Some(Ok(one @ Value::Object(_))) => (Some(vec![one].into()), values.byte_offset()),
            // Brackets in the middle of a sentence are no list of findings.
            Some(Ok(list)) => {
                let stands_alone = before.is_empty()
                    || before.lines().last().is_some_and(|it| it.starts_with("```"));
                (Some(list).filter(|it| stands_alone || it[0].is_object()), values.byte_offset())
            }
            _ => (None, 1),
        };
        if let Some(Value::Array(items)) = list {
            found
                .get_or_insert_default()
                .extend(items.into_iter().map(from_value).collect::<Option<Vec<_>>>()?);
        }
        rest = &rest[start + length..];
    }
    found
}

/// Whether a reply says, apart from any findings, that all is not well.
fn objects(keys: &serde_json::Map<String, Value>) -> bool {
    let said =
        |key: &str| keys.get(key).map(|it| to_text(it.clone()).to_lowercase()).unwrap_or_default();
    let is_against =
        |word: String| ["fail", "reject", "error", "block"].iter().any(|it| word.starts_with(it));
    !["", "false", "null"].contains(&said("error").as_str())
        || ["verdict", "status", "result"].map(said).into_iter().any(is_against)
}

fn from_value(item: Value) -> Option<Finding> {
    let Value::Object(keys) = item else { return from_lines(item.as_str()?).pop() };
    let field = |names: &[&str]| {
        let mut values =
            keys.iter().filter(|(key, _)| names.contains(&key.to_lowercase().as_str()));
        values
            .find_map(|(_, value)| Some(to_text(value.clone())).filter(|it| !it.trim().is_empty()))
            .unwrap_or_default()
    };
    Some(Finding {
        severity: severity(&field(&["severity", "priority", "level"])),
        problem: field(&["problem", "message", "description", "issue", "title", "summary"]),
        quote: field(&["quote", "evidence", "snippet", "code"]),
        missing: field(&["missing", "requirement", "missing_requirement"]),
        roles: Vec::new(),
    })
}

/// Such as `- P1: "x = 1 / n" divides by zero`.
fn from_lines(reply: &str) -> Vec<Finding> {
    static LINES: LazyLock<Regex> = LazyLock::new(|| text::pattern(LINE));
    let finding = |line: regex::Captures<'_>| {
        let missing =
            ["issing", "缺少"].iter().find_map(|word| line[2].split_once(word)).map(|it| it.1);
        Finding {
            severity: severity(&line[1]),
            problem: line[2].into(),
            quote: String::new(),
            missing: missing.unwrap_or_default().trim_start_matches([':', '：', ' ']).into(),
            roles: Vec::new(),
        }
    };
    // A severity alone on its line takes the next for its words, which may be a finding too.
    let next = |last: &regex::Captures<'_>| LINES.captures_at(reply, last.get(1)?.end());
    std::iter::successors(LINES.captures(reply), next).map(finding).collect()
}

/// One that is not understood weighs enough to hold the deliverable back.
fn severity(word: &str) -> Severity {
    let word = word.trim().to_lowercase();
    match word.split(|it: char| !it.is_alphanumeric()).next().unwrap_or_default() {
        "p0" | "0" | "critical" | "blocker" => Severity::P0,
        "p1" | "1" | "high" | "major" => Severity::P1,
        "p3" | "3" | "low" | "minor" => Severity::P3,
        "p4" | "4" | "nit" | "info" | "trivial" => Severity::P4,
        _ => Severity::P2,
    }
}

/// What findings are held against: all that the reviewer was shown.
pub struct Grounds {
    pub task: String,
    pub texts: Vec<String>,
}

impl Grounds {
    /// The finding's quote, or else the longest one in its description. A quote may leave words out.
    fn quote(&self, finding: &Finding) -> Option<String> {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r#"`([^`]+)`|"([^"]+)"|“([^”]+)”|「([^」]+)」"#));
        let flat = |text: &str| text::line(text.trim().trim_matches('`'), usize::MAX);
        let texts: Vec<_> = self.texts.iter().map(|it| text::line(it, usize::MAX)).collect();
        let is_there = |quote: &String| {
            let pieces: Vec<_> = quote
                .split("...")
                .flat_map(|it| it.split('…'))
                .map(|it| it.trim().trim_end_matches('.'))
                .collect();
            pieces.iter().any(|it| it.chars().count() >= MIN_QUOTE)
                && texts.iter().any(|text| pieces.iter().all(|it| text.contains(it)))
        };
        let inline = QUOTED.captures_iter(&finding.problem).map(|it| flat(it.extract::<1>().1[0]));
        Some(flat(&finding.quote))
            .filter(is_there)
            .or_else(|| inline.filter(is_there).max_by_key(String::len))
    }

    /// The finding with only what is borne out, or `None` if nothing is.
    pub fn check(&self, finding: Finding, role: &str) -> Option<Finding> {
        let quote = self.quote(&finding);
        let (named, asked) = (gist(&finding.missing), gist(&self.task));
        let is_asked = !named.is_empty() && 2 * named.intersection(&asked).count() >= named.len();
        let kept =
            |text: &str, is_kept| if is_kept { text::line(text, MAX_TEXT) } else { String::new() };
        (quote.is_some() || is_asked).then(|| Finding {
            severity: finding.severity,
            problem: kept(&finding.problem, true),
            quote: kept(&quote.unwrap_or_default(), true),
            missing: kept(&finding.missing, is_asked),
            roles: vec![role.to_owned()],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_are_read_in_any_usual_shape_and_silence_is_not_approval() {
        use Severity::*;
        for (reply, expected) in [
            (r#"{"findings": []}"#, Some(vec![])),
            ("```json\n[]\n```", Some(vec![])),
            ("No issues found.", Some(vec![])),
            ("<think>P0: maybe</think>未发现问题。", Some(vec![])),
            (
                "Sure [1]:\n```json\n{\"issues\": [{\"Priority\": \"high\", \"quote\": \"x\",},]}\n```",
                Some(vec![P1]),
            ),
            ("{\"severity\": 0}\n{\"severity\": \"odd\"}", Some(vec![P0, P2])),
            ("1. **P3** - `a` is odd\n- [P0] \"b\" leaks\n{\"findings\": []}", Some(vec![P3, P0])),
            ("- Critical: `a` leaks\n- P4: `b`", Some(vec![P0, P4])),
            (r#"{"severity": "P4", "findings": [{"severity": "P0"}]}"#, Some(vec![P0])),
            (
                r#"{"findings": [{"severity": "P0", "problem": "a "b" c"}, {"severity": "P4"}]}"#,
                None,
            ),
            (r#"<think>The form is {"findings": []}, and"#, None),
            (r#"{"findings": [], "error": "I could not read it"}"#, None),
            (r#"{"findings": [{"severity": "P0", "quote": "</think>[]"}]}"#, Some(vec![P0])),
            (r#"{"findings": [{"severity": "P3", "quote": "<think>"}]}"#, Some(vec![P3])),
            ("P0: it prints </think>{\"findings\": []}", Some(vec![P0])),
            ("P0: `a` leaks\n{\"findings\": [{\"severity\": \"P4\"}]}", Some(vec![P4, P0])),
            ("P4: `a` is odd\n{\"findings\": [{\"severity\": \"P0\", \"quo", None),
            ("**P3**\n- P0: `a` leaks", Some(vec![P3, P0])),
            ("", None),
            ("I could not open the file, so my list is [].", None),
            ("No issues found, apart from the crash.", None),
            (r#"{"verdict": "fail"}"#, None),
            (r#"{"findings": ["it is broken"]}"#, None),
            (r#"{"findings": [{"severity": "P4"}, {"severity": "P0", "quo"#, None),
        ] {
            let found = findings(reply).map(|all| all.iter().map(|it| it.severity).collect());
            assert_eq!(found, expected, "{reply}");
        }
    }
}
