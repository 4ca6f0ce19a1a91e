//! Defines the result of a trial, and reads a score from a command's exit code or output.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::base::process::{CANNOT_JUDGE, Finished};
use crate::base::trace::{Step, lenient};
use crate::base::{Error, Result, text};

/// The result of running one evaluation case once. Its texts are redacted.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Trial {
    Scored(Score),
    /// This run of the evaluation case had an error. An error says nothing about how well the case
    /// was done, so it never counts as a score of zero.
    Error {
        error: Error,
        #[serde(flatten)]
        work: Work,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Score {
    /// The score of one run of an evaluation case, from 0 to 1.
    #[serde(rename = "score")]
    pub value: f64,
    pub feedback: String,
    #[serde(flatten)]
    pub work: Work,
}

/// What the agent produced and spent in one run of an evaluation case.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub answer: Option<String>,
    /// The steps of the agent's run, such as its tool calls and errors, shortened as in a journal
    /// record.
    pub trace: Vec<Step>,
    pub tokens: Option<u64>,
}

/// The score and feedback that a check or an evaluator gave.
#[derive(Debug, PartialEq, Deserialize)]
pub(super) struct Grade {
    #[serde(deserialize_with = "number")]
    pub score: f64,
    #[serde(default, deserialize_with = "lenient::label")]
    pub feedback: Option<String>,
    #[serde(default, deserialize_with = "lenient::amount")]
    pub tokens: Option<u64>,
}

/// Deserializes a number that may be in quotes, as `jq --arg` writes it.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    lenient::text(deserializer)?.trim().parse().map_err(de::Error::custom)
}

impl Trial {
    pub fn score(&self) -> Result<&Score, &Error> {
        match self {
            Self::Scored(score) => Ok(score),
            Self::Error { error, .. } => Err(error),
        }
    }

    /// Returns what the agent produced and spent in one run of an evaluation case, even if that run
    /// had an error.
    pub fn work(&self) -> &Work {
        let (Self::Scored(Score { work, .. }) | Self::Error { work, .. }) = self;
        work
    }
}

impl Grade {
    /// Grades an evaluation case by its check command's exit code: 1 if the command succeeded, and
    /// 0 if it failed. A crash or a timeout is an error.
    pub fn of_exit_code(finished: &Finished) -> Result<Self> {
        match finished.code {
            Some(code @ 0..CANNOT_JUDGE) => {
                let exit_message = || (code != 0).then(|| format!("the check exited with {code}"));
                let feedback =
                    Some(output(finished)).filter(|it| !it.is_empty()).or_else(exit_message);
                Ok(Self { score: f64::from(code == 0), feedback, tokens: None })
            }
            _ => Err(crash("check", finished)),
        }
    }

    /// Gives a score of 0 to a trial in which the agent's own changes kept the case's check command
    /// from starting.
    pub fn of_broken_check(ended: Result<Finished>) -> Self {
        let feedback = ended.map_or_else(|error| error.message, |finished| output(&finished));
        Self { score: 0.0, feedback: Some(feedback), tokens: None }
    }

    /// Reads the grade that a command printed. `role` names the command in errors, as "check" or
    /// "evaluator".
    pub fn of_output(role: &str, finished: &Finished) -> Result<Self> {
        if finished.code != Some(0) {
            return Err(crash(role, finished));
        }
        let error = match Self::parse(&finished.stdout) {
            Some(grade) if (0.0..=1.0).contains(&grade.score) => return Ok(grade),
            Some(Self { score, .. }) => Error::new(format!("the {role} printed the score {score}")),
            None => with_output(format!("the {role} printed no score"), finished),
        };
        Err(error.hint(r#"print a number from 0 to 1 on the first line, or {"score": 0.5, "feedback": "..."} on the last"#))
    }

    fn parse(stdout: &str) -> Option<Self> {
        let stdout = text::without_bom(stdout).trim();
        let json = |text: &str| text.starts_with('{').then(|| serde_json::from_str(text).ok())?;
        let plain = || {
            let (first, rest) = stdout.split_once('\n').unwrap_or((stdout, ""));
            let number = first.to_lowercase().trim_start_matches("score:").trim().parse().ok();
            number.map(|score| Self { score, feedback: Some(rest.trim().into()), tokens: None })
        };
        // A log line that happens to be a number must not win over a stated score.
        json(stdout).or_else(|| json(stdout.lines().last()?)).or_else(plain)
    }
}

fn crash(role: &str, finished: &Finished) -> Error {
    let how = match finished.code {
        _ if finished.timed_out => "ran out of time".into(),
        None => "was killed".into(),
        Some(code) => format!("exited with {code}"),
    };
    let error = with_output(format!("the {role} {how}"), finished);
    if finished.timed_out {
        error.hint("raise `timeout_seconds` if it needs longer")
    } else {
        error
    }
}

fn with_output(message: String, finished: &Finished) -> Error {
    Error::new(format!("{message}\n{}", output(finished)).trim_end())
}

fn output(finished: &Finished) -> String {
    format!("{}\n{}", finished.stdout.trim(), finished.stderr.trim()).trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(stdout: &str) -> Option<(f64, String)> {
        let finished = Finished {
            code: Some(0),
            timed_out: false,
            stdout: stdout.into(),
            stderr: String::new(),
        };
        let grade = Grade::of_output("check", &finished).ok()?;
        Some((grade.score, grade.feedback.unwrap_or_default()))
    }

    #[test]
    fn a_score_is_read_as_people_print_it() {
        for stdout in [
            "0.5\nclose",
            "\u{feff}\r\nScore: .5\r\nclose\r\n",
            "{\n  \"score\": 0.5,\n  \"feedback\": \"close\"\n}",
            "1\nloading\n{\"score\": 5e-1, \"feedback\": \"close\", \"more\": 1}\n",
        ] {
            assert_eq!(printed(stdout), Some((0.5, "close".into())), "{stdout}");
        }
    }

    #[test]
    fn nothing_else_is_taken_for_one() {
        for stdout in [
            "",
            "fine",
            "1 test failed",
            "NaN",
            "inf",
            "-0.1",
            "80",
            "0,5",
            "[1, null, null]",
            "{}",
        ] {
            assert_eq!(printed(stdout), None, "{stdout}");
        }
    }
}
