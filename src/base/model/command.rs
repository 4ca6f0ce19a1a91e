//! Uses a command as a model: it gets the prompt on stdin and answers on stdout.

use std::path::Path;

use super::attempt::{Ending, Fault, Reply, Request};
use crate::base::process::{CommandLine, Finished, Job, MAX_OUTPUT};

pub fn call(command: &CommandLine, folder: &Path, request: &Request) -> Result<Reply, Fault> {
    let input = request.prompt.as_bytes();
    let timeout = request.time_left();
    let env = [("PENTA_PURPOSE", request.purpose.name())];
    let job = Job { command, folder, input, env: &env, timeout };
    match job.run().map_err(Fault::free)? {
        Finished { timed_out: true, .. } => Err(Fault::timed_out(timeout)),
        Finished { code: Some(0), stdout, .. } => {
            let ending = match stdout.len() > MAX_OUTPUT {
                true => Ending::Stopped(format!("it is over {} MiB", MAX_OUTPUT >> 20)),
                false => Ending::Complete,
            };
            Ok(Reply { text: stdout, ending, tokens: None })
        }
        Finished { code, stdout, stderr, .. } => {
            let end = code.map_or("was killed".into(), |code| format!("exited with {code}"));
            let last_line =
                [stderr.trim(), stdout.trim()].into_iter().find_map(|it| it.lines().last());
            let last_line = last_line.map(|line| format!(": {line}")).unwrap_or_default();
            Err(Fault::costly(format!("the command {end}{last_line}")))
        }
    }
}
