//! Finds the project's commands in a run's shell lines, without the pipes, redirections and timers
//! around them.

use super::part::{self, Part};
use super::purpose::{Purpose, Tasks, file_name};
use super::roots::{self, Roots};
use super::vocabulary;
use crate::base::trace::{shell, wrappers};
use crate::base::word_list::has;
use crate::learning::topics::history::{PastCall, PastRun};

/// One use, in a shell call, of a command that builds, tests, lints or otherwise maintains the
/// project.
#[derive(Debug)]
pub struct Invocation {
    /// The position of the call among its run's calls.
    pub call: usize,
    /// The position of this command among the build, test and similar commands on the same shell
    /// line.
    pub position: usize,
    /// The working folder relative to the repository's root, which is empty for the root.
    pub folder: String,
    /// The folder that an earlier call changed into, if this call names none. Some hosts keep their
    /// shell there, and others do not.
    pub earlier_folder: Option<String>,
    /// The command's program and task without any option, such as `cargo test`, by which all its
    /// uses are grouped.
    pub name: String,
    /// What the command is for, such as testing or linting, or `None` if its name does not show
    /// that.
    pub purpose: Option<Purpose>,
    pub parts: Vec<Part>,
}

/// The working folder and environment of a shell, tracked while one call's shell line is parsed.
struct Shell<'r> {
    roots: &'r Roots,
    tasks: &'r mut Tasks,
    call: usize,
    /// The shell's working folder relative to the repository's root, or `None` if it is outside the
    /// project.
    folder: Option<String>,
    names_folder: bool,
    /// The earlier commands on a shell line that prepare the environment for later ones, such as
    /// those that set variables.
    preparations: Vec<Part>,
    found: Vec<Invocation>,
}

/// Lists the uses of the project's commands in a run, in order, whether or not they worked.
pub fn in_run(run: &PastRun, roots: &Roots, tasks: &mut Tasks) -> Vec<Invocation> {
    let mut all = Vec::new();
    let mut earlier_folder = None;
    for (at, call) in run.calls.iter().enumerate() {
        let Some(line) = &call.shell_line else { continue };
        let mut shell = Shell::starting(at, call, roots, tasks);
        let is_stated = shell.names_folder;
        shell.read(&roots::with_slashes(line), true);
        if !shell.names_folder {
            shell.found.iter_mut().for_each(|it| it.earlier_folder.clone_from(&earlier_folder));
        } else if !is_stated {
            earlier_folder = shell.folder;
        }
        all.append(&mut shell.found);
    }
    all
}

impl<'r> Shell<'r> {
    fn starting(at: usize, call: &PastCall, roots: &'r Roots, tasks: &'r mut Tasks) -> Self {
        let stated = roots::stated_folder(call);
        Self {
            roots,
            tasks,
            call: at,
            folder: roots.change(Some(""), stated.as_deref().unwrap_or_default()),
            names_folder: stated.is_some(),
            preparations: Vec::new(),
            found: Vec::new(),
        }
    }

    /// Parses a shell line, and records the build, test and similar commands on it. A nested line,
    /// as in `bash -c`, is parsed too, but only if this line is the `outermost`.
    fn read(&mut self, line: &str, outermost: bool) {
        for command in shell::split(line).into_iter().filter(|command| !command.piped) {
            let (variables, words) = without_timers(&command.words);
            let Some((program, arguments)) = words.split_first() else { continue };
            let program = program.to_lowercase();
            let program = program.trim_end_matches(".exe");
            match arguments {
                [.., target] if has(vocabulary::FOLDER_CHANGES, program) => {
                    self.folder = self.roots.change(self.folder.as_deref(), target);
                    self.names_folder = true;
                }
                [.., option, inner]
                    if has("bash cmd powershell pwsh sh zsh", file_name(program))
                        && has("-c -lc -Command /c", option) =>
                {
                    if outermost {
                        self.read(inner, false);
                    }
                }
                _ if program == "export" => {
                    let set = arguments.iter().filter(|it| wrappers::is_assignment(it));
                    self.preparations.extend(set.map(|it| Part::variable(it)));
                }
                _ if program.starts_with("$env:") => {
                    self.preparations.extend(Part::powershell_variable(&words.concat()));
                }
                _ if is_activation(program, arguments) => {
                    let words = self.relative(words);
                    self.preparations.push(Part::activation(&words));
                }
                _ => self.add(&variables, words),
            }
        }
    }

    fn add(&mut self, variables: &[&String], words: &[String]) {
        let Some(folder) = self.folder.clone() else { return };
        let words = self.relative(words);
        let Some(task) = self.tasks.of(&words) else { return };
        let mut parts = self.preparations.clone();
        parts.extend(variables.iter().map(|it| Part::variable(it)));
        // A variable has to stand directly before its command.
        parts.sort_by_key(|part| part.role == part::Role::Variable);
        let start = parts.len();
        parts.extend(part::split(&words, &task));
        let telling = parts[start..].iter().filter(|part| part.role != part::Role::Incidental);
        let purpose =
            task.purpose.map(|it| telling.fold(it, |it, part| it.narrowed_by(&part.text)));
        self.found.push(Invocation {
            call: self.call,
            position: self.found.len(),
            folder,
            earlier_folder: None,
            name: name_of(&parts),
            purpose,
            parts,
        });
    }

    /// Rewrites those of a command's words that are absolute paths inside the working folder as
    /// relative paths.
    fn relative(&self, words: &[String]) -> Vec<String> {
        let folder = self.folder.as_deref().unwrap_or_default();
        let relative = |(at, word): (usize, &String)| {
            let inside = self.roots.inside(word)?.strip_prefix(folder)?;
            let path = if folder.is_empty() { inside } else { inside.strip_prefix('/')? };
            Some(match path {
                "" => ".".to_owned(),
                _ if at == 0 && !path.contains('/') => format!("./{path}"),
                _ => path.to_owned(),
            })
        };
        words.iter().enumerate().map(|it| relative(it).unwrap_or_else(|| it.1.clone())).collect()
    }
}

/// Splits a command into the variables that it sets and its words from the program on. Keywords and
/// programs such as `timeout 60` are left out.
fn without_timers(words: &[String]) -> (Vec<&String>, &[String]) {
    let is_prefix = |word: &&String| {
        wrappers::is_assignment(word)
            || has(vocabulary::TIMERS, word)
            || has("if then else { !", word)
            || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let (prefix, rest) = words.split_at(words.iter().take_while(is_prefix).count());
    (prefix.iter().filter(|word| wrappers::is_assignment(word)).collect(), rest)
}

/// Tells whether a command prepares the shell for those after it, as `source env.sh` does.
fn is_activation(program: &str, arguments: &[String]) -> bool {
    let activates = arguments.first().is_some_and(|it| has("activate shell use", it));
    has(vocabulary::ACTIVATORS, program) && (activates || has(". source chruby", program))
}

/// Returns a command's program and task in a normalized spelling, so that `npm run test` and `npm
/// test` get the same name.
fn name_of(parts: &[Part]) -> String {
    let words: Vec<_> = parts.iter().filter(|it| it.role == part::Role::Name).collect();
    // These programs have a `test` of their own, which is not the project's script of that name.
    let needs_run = matches!(&words[..], [first, _, last] if has("bun deno", &first.text) && last.text == "test");
    let spelled = words.iter().enumerate().filter_map(|(at, part)| {
        let word = part.text.trim_start_matches("./");
        let word = [".bat", ".cmd", ".exe"].iter().fold(word, |it, end| it.trim_end_matches(end));
        let word = word.strip_prefix("bin/").or(word.strip_prefix("vendor/bin/")).unwrap_or(word);
        match word {
            "run" | "run-script" | "clean" if at > 0 && !needs_run => None,
            "python3" | "py" => Some("python"),
            // Gradle names a task after its module, as in `:app:test`.
            _ if word.starts_with(':') => word.rsplit(':').next(),
            _ => Some(word),
        }
    });
    spelled.collect::<Vec<_>>().join(" ")
}
