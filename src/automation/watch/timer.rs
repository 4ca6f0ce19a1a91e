//! Writes the crontab line or the systemd units that call `penta watch run --once` regularly.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::repositories::WatchedRepos;
use crate::base::{Context, Error, Result, hash, text};

/// The length in bytes from which many cron programs reject a crontab line.
const MAX_CRON_LINE: usize = 1000;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Scheduler {
    Cron,
    Systemd,
}

/// The files that make cron or systemd run the watcher, with instructions for installing them.
#[derive(Debug, Serialize)]
pub struct SetUp {
    pub files: Vec<File>,
    /// A sentence that tells the user how to install the files.
    pub install: String,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// Returns the files with which a scheduler would run the watcher, without writing them. `options`
/// are further arguments for `penta watch run`.
pub fn set_up(watched: &WatchedRepos, scheduler: Scheduler, options: &[String]) -> Result<SetUp> {
    let program = std::env::current_exe().could_not("find penta")?;
    let word = |path: &Path| path.to_string_lossy().into_owned();
    let mut command = vec![word(&program), "watch".into(), "run".into(), "--once".into()];
    command.extend(options.iter().cloned().chain(watched.paths().map(word)));
    // Neither cron nor systemd gives a job the shell's PATH or time zone, which scanners and
    // reports need.
    let variable = |name| Some(format!("{name}={}", std::env::var(name).ok()?));
    let variables: Vec<_> = ["PATH", "TZ"].into_iter().filter_map(variable).collect();
    if let Some(word) = command.iter().chain(&variables).find(|it| it.contains(char::is_control)) {
        let error = Error::new(format!(
            "{} cannot be written in a crontab line or a systemd unit",
            text::code(word, 200)
        ));
        return Err(error.hint("rename it, so that it has no line break or control character"));
    }
    let minutes = minutes(watched)?;
    Ok(match scheduler {
        Scheduler::Cron => cron(&minutes, &variables, &command),
        Scheduler::Systemd => {
            let paths = Vec::from_iter(watched.paths().map(word)).join("\n");
            let name = format!("penta-watch-{}", &hash::of(&[&paths])[..6]);
            systemd(&name, &minutes, &variables, &command)
        }
    })
}

/// Lists the minutes of the hour at which a tick or the daily report can fall due, such as `0,30`.
fn minutes(watched: &WatchedRepos) -> Result<String> {
    let mut minutes = BTreeSet::from([watched
        .first_readable()?
        .config
        .watch
        .report_at
        .minute()
        .unsigned_abs()
        .into()]);
    for project in watched.projects() {
        let step = u32::from(project.config.watch.tick_minutes.get());
        minutes.extend((0..60).map(|ticks| ticks * step % 60));
    }
    Ok(Vec::from_iter(minutes.iter().map(u32::to_string)).join(","))
}

fn cron(minutes: &str, variables: &[String], command: &[String]) -> SetUp {
    // Cron reads a bare % as the end of the command, even inside quotes.
    let quoted = |word: &String| text::shell_word(word).replace('%', r"\%");
    let words = Vec::from_iter(variables.iter().chain(command).map(quoted)).join(" ");
    let text = format!("{minutes} * * * * env {words} >/dev/null\n");
    let install = match text.len() {
        ..MAX_CRON_LINE => "Add this line with `crontab -e`.",
        _ => {
            "This line is too long for many crons: shorten its PATH, then add it with `crontab -e`."
        }
    };
    SetUp { files: vec![File { name: "crontab".into(), text }], install: install.into() }
}

fn systemd(name: &str, minutes: &str, variables: &[String], command: &[String]) -> SetUp {
    let quoted = |word: &String| {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
    };
    let environment = Vec::from_iter(variables.iter().map(quoted)).join(" ");
    let command = Vec::from_iter(command.iter().map(quoted)).join(" ");
    // The colon keeps systemd from expanding a `$` in a path.
    let service = format!(
        "[Unit]\nDescription=Tick penta's watcher, and write its daily report when due\n\n\
         [Service]\nType=oneshot\nEnvironment={environment}\nExecStart=:{command}\nNice=10\n"
    );
    let timer = format!(
        "[Unit]\nDescription=Run penta's watcher\n\n\
         [Timer]\nOnCalendar=*:{minutes}\nAccuracySec=1s\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n"
    );
    let file = |kind, text| File { name: format!("{name}.{kind}"), text };
    SetUp {
        files: vec![file("service", service), file("timer", timer)],
        install: format!(
            "Save these in ~/.config/systemd/user, then run `systemctl --user enable --now {name}.timer`."
        ),
    }
}
