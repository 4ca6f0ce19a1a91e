//! Runs commands in a temporary repository, with a temporary HOME and a cleared environment.

use std::fs;
use std::io::Write;
#[cfg(unix)]
pub use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use serde_json::Value;
use tempfile::TempDir;

pub const PENTA: &str = env!("CARGO_BIN_EXE_penta");

/// The files and folders of a repository with penta set up, from which each test's own is written.
static PREPARED: LazyLock<Vec<PreparedEntry>> = LazyLock::new(|| {
    let repo = Sandbox::with_git_options(&[]);
    let read = |entry: walkdir::DirEntry| PreparedEntry {
        path: entry.path().strip_prefix(&repo.dir).unwrap().to_owned(),
        permissions: fs::metadata(entry.path()).unwrap().permissions(),
        content: entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap()),
    };
    let entries = walkdir::WalkDir::new(&repo.dir).min_depth(1).into_iter().map(Result::unwrap);
    entries.filter(|it| it.path().extension() != Some("sample".as_ref())).map(read).collect()
});

struct PreparedEntry {
    path: PathBuf,
    permissions: fs::Permissions,
    /// The bytes of a file, or `None` for a folder.
    content: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Sandbox {
    top: Arc<TempDir>,
    /// The folder in which the sandbox runs commands.
    pub dir: PathBuf,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Creates a repository in which the starting files of every module are committed.
    pub fn new() -> Self {
        let repo = Self::no_repository();
        for entry in PREPARED.iter() {
            let path = repo.dir.join(&entry.path);
            match &entry.content {
                Some(content) => fs::write(&path, content).unwrap(),
                None => fs::create_dir(&path).unwrap(),
            }
            fs::set_permissions(path, entry.permissions.clone()).unwrap();
        }
        repo
    }

    pub fn with_git_options(options: &[&str]) -> Self {
        let repo = Self::no_repository();
        repo.git(&[&["init", "-q", "-b", "main"], options].concat());
        repo.penta(&["init"]).ok();
        repo.penta(&["init", "--only", "library,cluster,memory,wiki,gepa,gate"]).ok();
        repo.commit("Set up penta");
        repo
    }

    /// Creates a git repository that has no commit.
    pub fn empty() -> Self {
        let repo = Self::no_repository();
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    pub fn no_repository() -> Self {
        let top = Arc::new(TempDir::new_in(real_path(&std::env::temp_dir())).unwrap());
        let sandbox = Self { dir: top.path().join("repo"), top };
        fs::create_dir(&sandbox.dir).unwrap();
        sandbox.write(
            "../home/.gitconfig",
            "[user]\nname = Test User\nemail = user@example.invalid\n[maintenance]\nauto = false\n\
             [core]\nsymlinks = true\n",
        );
        sandbox
    }

    /// Returns a handle to the same sandbox that runs commands in `path`, and creates that folder.
    pub fn at(&self, path: &str) -> Self {
        fs::create_dir_all(self.path(path)).unwrap();
        Self { top: Arc::clone(&self.top), dir: real_path(&self.path(path)) }
    }

    /// Clones this repository into a sibling folder called `name`.
    pub fn clone_as(&self, name: &str, options: &[&str]) -> Self {
        let (url, path) = (format!("file://{}", self.dir.display()), format!("../{name}"));
        self.git(&[&["clone", "-q", &url, &path], options].concat());
        self.at(&path)
    }

    /// Makes a bare copy of this repository at `../remote`, and clones that copy once for each
    /// name.
    pub fn team<const N: usize>(&self, names: [&str; N]) -> [Self; N] {
        let remote = self.clone_as("remote", &["--bare"]);
        names.map(|name| remote.clone_as(name, &[]))
    }

    pub fn run_count(&self) -> u64 {
        self.json(&["library", "stats"])["runs"].as_u64().unwrap()
    }

    /// Returns the content of every git object, whether or not a ref reaches the object.
    pub fn all_objects(&self) -> String {
        self.git(&["cat-file", "--batch-all-objects", "--batch"])
    }

    pub fn home(&self) -> PathBuf {
        self.top.path().join("home")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn write_program(&self, path: &str, text: &str) {
        self.write(path, text);
        #[cfg(unix)]
        fs::set_permissions(self.path(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Replaces the project's settings with the given YAML, without committing the change.
    pub fn configure(&self, yaml: &str) {
        self.write(".penta/config.md", format!("---\nformat: 1\n{yaml}\n---\n"));
    }

    /// Builds a command that has penta on its PATH, and inherits no environment variable but PATH.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let mut path = vec![Path::new(PENTA).parent().unwrap().to_owned()];
        path.extend(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.dir).env_clear();
        command.env("PATH", std::env::join_paths(path).unwrap()).env("HOME", self.home());
        command.env("TMPDIR", self.top.path()).env("GIT_CEILING_DIRECTORIES", self.top.path());
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("TZ", "UTC");
        if cfg!(windows) {
            // Without these, programs cannot open sockets, and use the user's real folders.
            command.env("SYSTEMROOT", std::env::var_os("SYSTEMROOT").unwrap());
            command.env("USERPROFILE", self.home()).env("TMP", self.top.path());
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn penta(&self, args: &[&str]) -> Output {
        run(&mut self.command(PENTA, args), "")
    }

    pub fn penta_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        run(&mut self.command(PENTA, args), input)
    }

    /// Runs penta with `--json`, asserts that it succeeds, and parses its output.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.penta(&[args, &["--json"]].concat()).ok().json()
    }

    /// Imports runs from text, asserts that the import succeeds, and returns its JSON report.
    #[track_caller]
    pub fn import(&self, runs: impl AsRef<[u8]>) -> Value {
        self.penta_with_input(&["library", "import", "-", "--json"], runs).ok().json()
    }

    pub fn try_git(&self, args: &[&str]) -> Output {
        run(&mut self.command("git", args), "")
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).ok().stdout.trim_end().to_owned()
    }

    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", message]);
    }

    pub fn status(&self) -> String {
        self.git(&["status", "--porcelain", "--untracked-files=all"])
    }

    /// Returns the text of every record in the journal's history.
    pub fn journal_text(&self) -> String {
        self.git(&["log", "-p", "-m", "refs/penta/journal"])
    }
}

/// Resolves symlinks, such as the one to the temporary folder on macOS. On Windows it leaves out the
/// prefix that git cannot read.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap().to_str().unwrap().trim_start_matches(r"\\?\").into()
}

/// Makes a symlink. Windows has one kind for folders and one for files.
#[cfg(windows)]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    let target: PathBuf = target.as_ref().components().collect();
    if link.as_ref().parent().unwrap().join(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.as_ref();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error contains the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// Returns the values of some keys of a JSON object as an array, so that one assertion can compare
/// them all.
pub fn pick(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object[key].clone()).collect()
}

/// Returns the string that each object in a JSON array has under `key`.
pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

/// Finds the object in a JSON array whose `key` has the given value.
#[track_caller]
pub fn row<'a>(rows: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = rows.as_array().unwrap().iter().find(|row| row[key] == value);
    found.unwrap_or_else(|| panic!("no row with {key} = {value} in {rows:#}"))
}
