//! Parses a reviewer's reply into findings. JSON and lists in prose are both accepted, but a reply
//! that cannot be understood is never taken for approval.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::finding::{Finding, Severity};
use crate::base::relevance::content_terms;
use crate::base::text;
use crate::base::trace::lenient::to_text;

/// The length to which a finding's description, quotation and missing requirement are each cut.
const MAX_TEXT: usize = 300;
/// The fewest characters that a quotation needs to count as evidence.
const MIN_QUOTE: usize = 3;
/// The pattern of a finding written in prose. It captures the severity, and then the rest of the
/// line.
const LINE: &str = r"(?m)^[\s\d.)*#>\[-]*(P[0-4]\b|(?i:critical|blocker|high|major|medium|minor|low|nit)\**[:：\]])[\]*:：\s-]*(.+)$";

/// Parses the findings in a reviewer's reply, without yet checking them against the deliverable.
/// Returns `None` if the reply cannot be understood.
pub fn findings(reply: &str) -> Option<Vec<Finding>> {
    static TRAILING_COMMA: LazyLock<Regex> = LazyLock::new(|| text::pattern(r",(\s*[\]}])"));
    static ALL_CLEAR: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i)^\W*(?:lgtm|no (?:findings|issues|problems)(?: found)?|没有?(?:发现)?问题|未发现问题|无问题)\W*$",
        )
    });
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#""(?:findings|severity)"\s*:"#));
    let as_json = from_json(reply).or_else(|| from_json(&TRAILING_COMMA.replace_all(reply, "$1")));
    let as_lines = from_lines(reply);
    match as_json {
        // A JSON list does not hide more severe findings in the prose around it.
        Some(mut found) => {
            let most_severe = found.iter().map(|it| it.severity).min();
            found.extend(
                as_lines
                    .into_iter()
                    .filter(|it| most_severe.is_none_or(|listed| it.severity < listed)),
            );
            Some(found)
        }
        None if as_lines.iter().any(|it| it.severity.blocks()) => Some(as_lines),
        // Minor findings in the prose do not replace a JSON list that is broken.
        None if LIST.is_match(reply) => None,
        None => (!as_lines.is_empty() || ALL_CLEAR.is_match(reply)).then_some(as_lines),
    }
}

/// Collects the findings in every JSON value of a reply. Returns `None` if there is no list of
/// findings, or if a list is broken.
fn from_json(reply: &str) -> Option<Vec<Finding>> {
    const LISTS: [&str; 3] = ["findings", "issues", "problems"];
    // This matches the start of an object with findings. If such an object is broken, the valid
    // objects inside or beside it are not all that the reviewer found.
    static FINDINGS: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"^\{[^{}]*"(?:findings|severity)""#));
    let mut found: Option<Vec<Finding>> = None;
    let mut rest = reply;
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
                if list.as_ref().is_none_or(|it| it[0].is_null()) && reports_failure(&keys) {
                    return None;
                }
                (list, values.byte_offset())
            }
            Some(Ok(one @ Value::Object(_))) => (Some(vec![one].into()), values.byte_offset()),
            // Brackets in the middle of a sentence are not a list of findings.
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

/// Tells whether a JSON reply reports an error or a failing verdict, apart from any findings.
fn reports_failure(keys: &serde_json::Map<String, Value>) -> bool {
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

/// Parses findings that are written as lines of prose, such as `- P1: "x = 1 / n" divides by zero`.
fn from_lines(reply: &str) -> Vec<Finding> {
    static LINES: LazyLock<Regex> = LazyLock::new(|| text::pattern(LINE));
    let finding = |line: regex::Captures<'_>| {
        let missing = ["issing", "缺少"]
            .iter()
            .find_map(|word| line[2].split_once(word))
            .map(|(_, after)| after);
        Finding {
            severity: severity(&line[1]),
            problem: line[2].into(),
            quote: String::new(),
            missing: missing.unwrap_or_default().trim_start_matches([':', '：', ' ']).into(),
            roles: Vec::new(),
        }
    };
    // A severity alone on its line takes the next line as its description. That line may be a
    // finding too, so the search resumes right after the severity.
    let next = |last: &regex::Captures<'_>| LINES.captures_at(reply, last.get(1)?.end());
    std::iter::successors(LINES.captures(reply), next).map(finding).collect()
}

/// Maps a reviewer's word for a severity to P0 to P4. An unknown word is P2, which weighs enough to
/// hold the deliverable back.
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

/// Everything that a reviewer was shown, against which the reviewer's findings are verified.
pub struct ReviewedText {
    pub task: String,
    pub texts: Vec<String>,
}

impl ReviewedText {
    /// Returns a finding's quotation if the reviewed text contains it, or else the longest such
    /// quotation in the finding's description. A quotation may leave out words with an ellipsis.
    fn quote(&self, finding: &Finding) -> Option<String> {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r#"`([^`]+)`|"([^"]+)"|“([^”]+)”|「([^」]+)」"#));
        // An accent may be one character in the text and two in the quotation, or the reverse.
        let composed = |text: &str| text::line(text, usize::MAX).nfc().collect::<String>();
        let flat = |text: &str| composed(text.trim().trim_matches('`'));
        let texts: Vec<_> = self.texts.iter().map(|it| composed(it)).collect();
        let is_there = |quote: &String| {
            let pieces: Vec<_> = quote
                .split("...")
                .flat_map(|it| it.split('…'))
                .map(|it| it.trim().trim_end_matches('.'))
                .collect();
            pieces.iter().any(|it| it.chars().count() >= MIN_QUOTE)
                && texts.iter().any(|text| pieces.iter().all(|it| text.contains(it)))
        };
        let inline = QUOTED.captures_iter(&finding.problem).map(|captures| {
            let (_, [quoted]) = captures.extract();
            flat(quoted)
        });
        Some(flat(&finding.quote))
            .filter(is_there)
            .or_else(|| inline.filter(is_there).max_by_key(String::len))
    }

    /// Verifies a reviewer's finding. Its quotation is kept only if the reviewed text contains it,
    /// and the requirement that it calls unmet only if the task asks for that. Returns `None` if
    /// neither is confirmed.
    pub fn check(&self, finding: Finding, role: &str) -> Option<Finding> {
        let quote = self.quote(&finding);
        let (named, asked) = (content_terms(&finding.missing), content_terms(&self.task));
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
            ("未发现问题。", Some(vec![])),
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
