//! Defines `penta hook`, which answers one event of a host.

use std::ffi::OsString;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::base::Result;
use crate::cli::{Exit, Invocation, USER_VARIABLE};
use crate::hook;
use crate::hosts::HookHost;

/// Answer one event of an agent host; `penta install HOST` sets this up
///
/// It reads the host's JSON on stdin, and always exits with 0. `penta status` shows its faults.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta hook claude-code < payload.json")]
pub struct Args {
    /// The host that is calling
    #[arg(value_parser = host_parser())]
    host: HookHost,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        hook::run(self.host, invocation.user.as_deref(), &mut std::io::stdout())
            .map(|()| Exit::Fine)
    }
}

/// Accepts the name of any host in the table of hosts that has hooks.
fn host_parser() -> impl TypedValueParser<Value = HookHost> {
    PossibleValuesParser::new(HookHost::all().map(HookHost::name))
        .try_map(|name| HookHost::named(&name).ok_or("there is no such host"))
}

/// Runs `penta hook HOST` if that is all that the arguments say, as it is in an installed hook.
/// Hosts call it for every tool call, and building the parser of all commands would take longer than
/// the hook's own work.
pub fn run_if_plain(args: impl Iterator<Item = OsString>) -> Option<Exit> {
    let [command, host] = <[OsString; 2]>::try_from(Vec::from_iter(args)).ok()?;
    let host = HookHost::named(host.to_str()?).filter(|_| command == "hook")?;
    let invocation = Invocation::new(false, false, std::env::var(USER_VARIABLE).ok());
    invocation.close(Args { host }.run(&invocation));
    Some(Exit::Fine)
}

/// Tells whether the arguments ask for `penta hook`, even if they do not parse.
pub fn is_called(mut args: impl Iterator<Item = OsString>) -> bool {
    while let Some(arg) = args.next() {
        match arg.to_str() {
            Some("-C" | "--user") => drop(args.next()),
            Some(option) if option.starts_with('-') => {}
            command => return command == Some("hook"),
        }
    }
    false
}
