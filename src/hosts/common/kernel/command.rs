//! Runs any command as a kernel. The prompt goes to stdin and the answer comes from stdout. The
//! details of the request, and the run's trace, are passed in files.

use serde::Serialize;

use super::contract::{Assignment, CONTRACT, Ending, Work};
use crate::base::process::{CommandLine, Finished, Job, StartFault};
use crate::base::trace::salient;
use crate::base::{Error, Result, files, text};

/// The request that penta passes to a custom kernel (a command that runs an agent), as JSON in the
/// file that `PENTA_REQUEST` names.
#[derive(Serialize)]
struct Request<'a> {
    contract: u32,
    #[serde(flatten)]
    assignment: &'a Assignment<'a>,
    timeout_seconds: u64,
}

/// Runs a command that follows the contract in `docs/tasks.md`, and collects its work.
pub fn run(command: &CommandLine, assignment: &Assignment<'_>) -> Result<Work> {
    let &Assignment { agent, folder, scratch, timeout, .. } = assignment;
    let [request, trace] = ["request.json", "trace.jsonl"].map(|name| scratch.join(name));
    let data = Request { contract: CONTRACT, assignment, timeout_seconds: timeout.as_secs() };
    files::replace_json(&request, &data)?;
    let env = [
        ("PENTA_CONTRACT", &*CONTRACT.to_string()),
        ("PENTA_AGENT", agent.as_str()),
        ("PENTA_REQUEST", &request.to_string_lossy()),
        ("PENTA_TRACE", &trace.to_string_lossy()),
    ];
    let prompt = assignment.prompt();
    let job = Job { command, folder, input: prompt.as_bytes(), env: &env, timeout };
    let finished = job.run()?;
    // A kernel that has answered or left a trace has run, whatever failed in it later.
    let has_run = !finished.stdout.trim().is_empty() || trace.is_file();
    if let Some(fault) = StartFault::of(&job, &finished).filter(|_| !has_run) {
        return Err(fault.error("the kernel"));
    }
    Ok(Work {
        ending: ending(&finished, assignment)?,
        answer: Some(finished.stdout.trim().to_owned()).filter(|it| !it.is_empty()),
        tokens: None,
        transcripts: Vec::from_iter(trace.is_file().then_some(trace)),
        refinements: Vec::new(),
        warnings: Vec::new(),
    })
}

/// Tells from the exit of a kernel (the command that runs an agent) how its run ended. Returns an
/// error if the kernel could not be started.
pub fn ending(finished: &Finished, assignment: &Assignment<'_>) -> Result<Ending> {
    let said = salient::headline(&finished.stderr).map(|it| format!(": {}", text::line(it, 300)));
    let said = said.unwrap_or_default();
    Ok(match finished.code {
        _ if finished.timed_out => Ending::TimedOut(assignment.timeout),
        Some(0) => Ending::Completed,
        // A shell exits with these codes if it could not start a program.
        Some(126 | 127) => {
            let error = Error::new(format!("the kernel could not be started{said}"));
            return Err(error.hint("check that it is installed and on the PATH"));
        }
        Some(code) => Ending::Failed(format!("it exited with {code}{said}")),
        None => Ending::Failed(format!("it was killed{said}")),
    })
}
