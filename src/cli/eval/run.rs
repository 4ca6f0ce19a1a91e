//! Implements `penta eval run`, which runs regression cases and prints their results.

use std::num::NonZeroU16;

use crate::base::stats::FEWEST_PAIRS;
use crate::base::trace::salient;
use crate::base::{Error, Result, text};
use crate::cli::page::{self, BOLD, GREEN, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation, progress};
use crate::learning::eval::{self, CaseResult, Comparison, Options, Report, State, Verdict};

/// Run the regression cases, or compare two versions of skills and memory on them
///
/// It exits with 1 if a case fails, or with --against only if the work tree's version is worse by
/// more than chance. Otherwise it exits with 2 if any case had an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta eval run
  penta eval run --against origin/main --repeat 3")]
pub struct Args {
    /// Names of cases or of their folders [default: all]
    cases: Vec<String>,
    /// Compare the work tree's skills and memory with this commit's, on the same code
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// How many trials each case gets [default: 1, or `eval.repeat`]
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU16>,
    /// How many trials run at once [default: 4, or `eval.jobs`]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Use this kernel in place of the kernels that the cases name
    #[arg(long)]
    kernel: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let options = Options {
            cases: &self.cases,
            against: self.against.as_deref(),
            kernel: self.kernel.as_deref(),
            jobs: self.jobs,
            repeat: self.repeat,
        };
        let bar = progress::of_trials();
        let report = eval::run(invocation.project()?, &options, &bar)?;
        drop(bar);
        invocation.show(&report, render)?;
        Ok(match report.errors {
            _ if report.says_no() => Exit::SaidNo,
            0 => Exit::Fine,
            _ => Exit::CouldNotRun,
        })
    }
}

fn render(page: &mut Page, report: &Report) {
    match &report.comparison {
        Some(_) => page
            .table(["CASE", ">BEFORE", ">NOW", "CHANGE"], report.cases.iter().map(comparison_row)),
        None => page
            .table(["CASE", "RESULT", ">SCORE", "FEEDBACK"], report.cases.iter().map(result_row)),
    };
    errors(page.blank(), report);
    match &report.comparison {
        Some(comparison) => render_comparison(page, comparison, report),
        None => {
            let counts = [State::Passed, State::Failed, State::Scored, State::Error].map(|state| {
                let count = report.cases.iter().filter(|case| case.state == state).count();
                let word =
                    if state == State::Error { "with an error".into() } else { page::word(state) };
                (count > 0).then(|| format!("{count} {word}"))
            });
            let counts: Vec<_> = counts.into_iter().flatten().collect();
            page.styled(
                BOLD,
                format_args!("{}: {}.", text::count(report.cases.len(), "case"), counts.join(", ")),
            );
        }
    }
    if let Some(tokens) = report.tokens {
        page.line(format_args!("It took {}.", text::count(tokens, "token")));
    }
    let worse = report.cases.iter().find(|case| is_worse(case));
    if let Some(case) =
        worse.or_else(|| report.cases.iter().find(|case| case.state == State::Failed))
    {
        page.next("See why", format_args!("penta eval show {}", text::shell_word(&case.name)));
    }
}

fn result_row(case: &CaseResult) -> [String; 4] {
    let scores = case.trials().filter_map(|trial| trial.score().ok());
    let worst = scores.min_by(|a, b| a.value.total_cmp(&b.value)).filter(|it| it.value < 1.0);
    let feedback = worst.map_or("", |it| salient::headline(&it.feedback).unwrap_or(&it.feedback));
    [
        case.name.clone(),
        page::word(case.state),
        score(case.current.score),
        page::brief(feedback, 80),
    ]
}

fn comparison_row(case: &CaseResult) -> [String; 4] {
    let change = match case.difference {
        Some(change) if change < 0.0 => format!("{change:+.2} worse"),
        Some(change) if change > 0.0 => format!("{change:+.2} better"),
        Some(_) => "same".into(),
        None => "error".into(),
    };
    [
        case.name.clone(),
        score(case.base.as_ref().and_then(|it| it.score)),
        score(case.current.score),
        change,
    ]
}

fn score(score: Option<f64>) -> String {
    score.map_or("-".into(), |score| format!("{score:.2}"))
}

fn is_worse(case: &CaseResult) -> bool {
    case.difference.is_some_and(|change| change < 0.0)
}

/// Prints the cases' errors. An error that several cases share, such as a kernel that is not
/// installed, is printed once.
fn errors(page: &mut Page, report: &Report) {
    let mut causes: Vec<(&Error, Vec<&str>)> = Vec::new();
    for (error, name) in report.cases.iter().filter_map(|it| Some((it.error.as_ref()?, &*it.name)))
    {
        match causes.iter_mut().find(|(cause, _)| *cause == error) {
            Some((_, names)) => names.push(name),
            None => causes.push((error, vec![name])),
        }
    }
    for (error, names) in causes {
        page.problem(&format!("error in {}", page::brief(&names.join(", "), 200)), RED, error)
            .blank();
    }
}

fn render_comparison(page: &mut Page, comparison: &Comparison, report: &Report) {
    let Comparison { against, files, verdict, paired, .. } = comparison;
    match &files[..] {
        [] => page.line(format_args!(
            "Skills and memory are the same as in {against}, so any change is noise."
        )),
        _ => page
            .line(format_args!("Changed since {against}: {}", page::brief(&files.join(", "), 200))),
    };
    if let Some(paired) = paired {
        page.line(format_args!(
            "The mean score changed by {:+.2} (95% interval {:+.2} to {:+.2}) over {} of trials.",
            paired.difference,
            paired.interval.low,
            paired.interval.high,
            text::count(paired.pairs, "pair"),
        ));
    }
    match verdict {
        Verdict::Worse => page.styled(RED.bold(), format_args!("A regression: worse than {against} by more than chance.")),
        Verdict::Better => page.styled(GREEN.bold(), format_args!("Better than {against} by more than chance.")),
        Verdict::NoClearChange => page.styled(BOLD, "No clear change."),
        Verdict::TooFew => page.styled(
            YELLOW.bold(),
            format_args!("Too few to tell: that takes {FEWEST_PAIRS} pairs, from more cases or from --repeat."),
        ),
    };
    if report.errors > 0 {
        let cases = text::count(report.errors, "case");
        page.styled(RED, format_args!("This is incomplete: it leaves out the errors in {cases}."));
    }
    let worse = report.cases.iter().filter(|case| is_worse(case));
    let worse: Vec<_> = worse.map(|case| text::shell_word(&case.name)).collect();
    if *verdict != Verdict::Worse && !worse.is_empty() {
        let cases = worse.join(" ");
        let against = text::shell_word(against);
        page.next(
            "Test those that got worse",
            format_args!("penta eval run {cases} --against {against} --repeat 10"),
        );
    }
}
