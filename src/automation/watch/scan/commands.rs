//! Runs the user's own scanners. Each is a command that either fails or prints findings as JSON
//! lines.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Observation, Scan, Scanned, Severity};
use crate::base::process::{Finished, Job};
use crate::base::trace::{lenient, salient, signature};
use crate::base::{Error, Result, text};
use crate::knowledge::memory;
use crate::knowledge::skill::SuggestionState;
use crate::store::config::{Scanner, ScannerOutput};
use crate::store::review::Base;
use crate::store::trust::Grant;

/// The most bytes of a scanner's output that a finding quotes. It leaves room to indent every line
/// within `MAX_DETAIL` in `watch::analyse`.
const MAX_EXCERPT: usize = 1200;
/// The most findings that are taken from one run of a scanner, since each finding stays in the
/// journal permanently.
const MAX_FINDINGS: usize = 100;

/// One finding as a user's scanner prints it, in a line of JSON.
#[derive(Deserialize)]
struct Line {
    title: String,
    #[serde(default, deserialize_with = "lenient::label")]
    rule: Option<String>,
    #[serde(default, alias = "id", deserialize_with = "lenient::label")]
    subject: Option<String>,
    path: Option<String>,
    severity: Option<String>,
    detail: Option<String>,
    next: Option<String>,
}

struct Command<'a> {
    scan: &'a Scan<'a>,
    name: &'a str,
    settings: &'a Scanner,
}

/// A scanner's last result and its time, which are cached so that `every_minutes` can skip runs.
#[derive(Serialize, Deserialize)]
struct LastRun {
    at: Timestamp,
    scanned: Scanned,
}

/// Runs one of the user's scanners if its command is trusted, or reuses its last result if that is
/// recent enough.
pub fn scan(scan: &Scan<'_>, name: &str, settings: &Scanner) -> Scanned {
    let command = Command { scan, name, settings };
    if Grant::run_scanner(&settings.command).is_allowed(scan.project) != Ok(true) {
        let untrusted = Observation::new(
            "scanner/untrusted",
            name,
            Severity::Medium,
            format!("The {name} scanner is not trusted"),
        )
        .detail(format!(
            "It would run {}. Settings arrive with a pull, so read it first.",
            command.quoted()
        ))
        .next("penta trust");
        return Scanned { scanner: name.into(), complete: false, observations: vec![untrusted] };
    }
    let run = || Scanned::by(name, |seen| command.run(seen));
    if settings.every_minutes == 0 {
        return run();
    }
    let pause = SignedDuration::from_mins(settings.every_minutes.into());
    let is_recent = |old: &LastRun| {
        old.scanned.complete && old.at <= scan.now && !scan.has_passed(pause, old.at)
    };
    let ran = scan.cached(&format!("command {name}"), &[], is_recent, || {
        Ok(LastRun { at: scan.now, scanned: run() })
    });
    match ran {
        Ok(ran) => ran.scanned,
        Err(error) => Scanned::by(name, |_| Err(error)),
    }
}

impl Command<'_> {
    fn run(&self, seen: &mut Vec<Observation>) -> Result<()> {
        let project = self.scan.project;
        let settings = self.settings;
        let command = &settings.command;
        let folder = project.repo.root();
        let finished =
            Job { command, folder, input: b"", env: &[], timeout: settings.timeout() }.run()?;
        let output =
            text::visible(&format!("{}\n{}", finished.stdout, finished.stderr)).into_owned();
        // The output is redacted before it is cut, since half a secret is not recognised.
        let excerpt = salient::excerpt(project.redactor().text(&output).trim(), MAX_EXCERPT);
        let code = self.exit_code(&finished, &excerpt)?;

        let (lines, fault) = read_lines(&finished.stdout, settings.output);
        let more = lines.len().saturating_sub(MAX_FINDINGS);
        seen.extend(lines.into_iter().take(MAX_FINDINGS).map(|it| self.finding(it)));
        if more > 0 {
            let title =
                format!("{} has {} than are listed", self.name, text::count(more, "more finding"));
            seen.push(
                Observation::new(&self.rule(Some("more")), self.name, Severity::Low, title)
                    .next(command),
            );
        }
        if seen.is_empty() && fault.is_none() && code != 0 {
            if settings.output == ScannerOutput::Json {
                return Err(
                    self.failure(&format!("exited with {code} and printed no finding"), &excerpt)
                );
            }
            let title = format!("The {} scanner's command fails", self.name);
            let quoted: String = excerpt.lines().map(|it| format!("\n    {it}")).collect();
            let detail = format!("{} exits with {code}.\n{quoted}", self.quoted());
            seen.push(
                Observation::new(&self.rule(None), self.name, settings.severity, title)
                    .detail(detail.trim_end())
                    .next(command),
            );
        }
        if !seen.is_empty() && !settings.report_only {
            let obstacle = self.obstacle_to_task(&output)?;
            for it in seen.iter_mut().take(MAX_FINDINGS) {
                *it = self.with_task(it.clone(), obstacle.as_deref());
            }
        }
        fault.map_or(Ok(()), Err)
    }

    /// Returns the exit code of a scanner that ran to its end, or an error if it timed out, could
    /// not start or was killed. A shell reports the last two with the codes 126, 127 and 129 to
    /// 159.
    fn exit_code(&self, finished: &Finished, excerpt: &str) -> Result<i32> {
        let (what, hint) = match finished.code {
            _ if finished.timed_out => {
                let limit = text::count(self.settings.timeout().as_secs(), "second");
                (
                    format!("did not end in {limit}"),
                    "see why it hangs, or raise its `timeout_seconds`",
                )
            }
            Some(126 | 127) => {
                ("could not be started".into(), "check that it is installed and on the PATH")
            }
            None | Some(129..=159) => {
                ("was killed by a signal".into(), "run it by hand to see why")
            }
            Some(code) => return Ok(code),
        };
        Err(self.failure(&what, excerpt).hint(hint))
    }

    fn failure(&self, what: &str, excerpt: &str) -> Error {
        let said = salient::headline(excerpt).map(|it| format!(": {}", text::code(it, 300)));
        Error::new(format!("{} {what}{}", self.quoted(), said.unwrap_or_default()))
    }

    fn finding(&self, line: Line) -> Observation {
        let clean =
            |text: &str| self.scan.project.redactor().text(&text::visible(text)).to_string();
        let title = clean(&line.title);
        let path = line.path.as_deref().map(clean);
        // Numbers in a title change while the problem stays. Those in a name, as in CVE-1, do not.
        let by_title = || {
            static NUMBER: LazyLock<Regex> =
                LazyLock::new(|| text::pattern(r"(^|[^\w-]|\p{Han})\d[\d.,]*"));
            let words =
                NUMBER.replace_all(&title, format!("${{1}}{}", signature::MASK)).into_owned();
            path.iter().cloned().chain([words]).collect::<Vec<_>>().join(": ")
        };
        let severity = match line.severity.map(|it| it.to_lowercase()).as_deref() {
            Some("low" | "info" | "note") => Severity::Low,
            Some("medium" | "moderate" | "warning") => Severity::Medium,
            Some("high" | "critical" | "error") => Severity::High,
            _ => self.settings.severity,
        };
        let subject = line.subject.as_deref().map_or_else(by_title, clean);
        let next = line.next.unwrap_or_else(|| self.settings.command.to_string());
        let mut seen =
            Observation::new(&self.rule(line.rule.as_deref()), subject, severity, &title);
        seen.details.path = path;
        seen.detail(clean(&line.detail.unwrap_or_default())).next(clean(&next))
    }

    /// Offers a task for a scanner's finding, or adds to the finding why no task is offered.
    fn with_task(&self, it: Observation, obstacle: Option<&str>) -> Observation {
        let (path, detail) = (it.details.path.as_ref(), &it.details.detail);
        let files = self.scan.default_branch_files().ok().flatten();
        let is_risky = path.zip(files).is_some_and(|(path, files)| {
            files.read(path).is_ok() && !self.scan.may_send(&files, path)
        });
        let place = path.map(|it| format!(" in {}", text::code(it, 300))).unwrap_or_default();
        if let Some(why) = obstacle.or(is_risky.then_some("its file seems to hold a secret")) {
            let detail = format!("No task is offered, since {why}.\n\n{detail}");
            return it.detail(detail.trim_end());
        }
        let check =
            format!("{} finds this{place}, and will show whether it is fixed.", self.quoted());
        let remedy = it.clone().detail(format!("{check}\n\n{detail}")).task("fix-check").remedy;
        Observation { remedy, ..it }
    }

    /// Returns the reason, if any, why no task may be offered for this scanner's findings. An agent
    /// would run the command again on the default branch, and its model would see the output.
    fn obstacle_to_task(&self, output: &str) -> Result<Option<String>> {
        let project = self.scan.project;
        if !project.redactor().secrets(&format!("{}\n{output}", self.settings.command)).is_empty() {
            return Ok(Some("the command or its output seems to hold a secret".into()));
        }
        let Some(base) = Base::look_up(&project.repo, &project.config)? else {
            return Ok(Some("there is no default branch".into()));
        };
        let reports = project.config.watch.reports.as_deref();
        let own = [memory::FOLDER, ".penta", SuggestionState::Pending.folder()]
            .into_iter()
            .chain(reports);
        let is_own =
            |path: &String| own.clone().any(|it| std::path::Path::new(path).starts_with(it));
        // Untracked files do not count, since scanners themselves leave such files behind.
        let other = project.repo.tracked_changes(base.tip)?.into_iter().find(|path| !is_own(path));
        Ok(other.map(|path| {
            format!(
                "{} differs from the default branch, where a task would start",
                text::code(&path, 200)
            )
        }))
    }

    fn rule(&self, own: Option<&str>) -> String {
        ["command", self.name].into_iter().chain(own.map(str::trim)).collect::<Vec<_>>().join("/")
    }

    fn quoted(&self) -> String {
        text::code(&self.scan.project.redactor().text(&self.settings.command.to_string()), 1000)
    }
}

/// Parses a scanner's output. Returns its findings, and an error for the first line that should
/// have been a finding but is not.
fn read_lines(stdout: &str, output: ScannerOutput) -> (Vec<Line>, Option<Error>) {
    let stdout = stdout.replace("\r\n", "\n").replace('\r', "\n");
    let stdout = text::visible(&stdout);
    let mut findings = Vec::new();
    let mut fault = None;
    if let Ok(list) = serde_json::from_str::<Vec<Line>>(&stdout)
        && output != ScannerOutput::Text
    {
        return (list, None);
    }
    for (at, line) in stdout.lines().map(str::trim).enumerate() {
        let is_meant = match output {
            ScannerOutput::Auto => line.starts_with('{'),
            ScannerOutput::Text => false,
            ScannerOutput::Json => !line.is_empty(),
        };
        match is_meant.then(|| serde_json::from_str::<Line>(line)) {
            Some(Ok(it)) if !it.title.trim().is_empty() => findings.push(it),
            Some(_) if fault.is_none() => {
                let error = Error::new(format!("line {} of its output is not a finding", at + 1));
                fault =
                    Some(error.hint(
                        "print one JSON object a line, with a `title`, and text for each value",
                    ));
            }
            _ => {}
        }
    }
    let is_json = output == ScannerOutput::Json || !findings.is_empty();
    (findings, fault.filter(|_| is_json))
}
