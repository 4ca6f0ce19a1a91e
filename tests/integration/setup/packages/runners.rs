//! Tests what penta says about the PATH when it comes from a package manager.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::source;
use crate::support::sandbox::{Output, PENTA, Sandbox, row, run, symlink};

/// Makes a folder to hold packages. It is beside penta, since a hard link cannot leave its disk.
fn packages_folder() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

fn put_penta_in(folder: &Path) -> PathBuf {
    fs::create_dir_all(folder).unwrap();
    fs::hard_link(PENTA, folder.join("penta")).unwrap();
    folder.to_owned()
}

/// Runs `penta ARGS` with `folders` on the PATH in place of the penta under test.
fn with_path(repo: &Sandbox, folders: &[&Path], variable: &str, args: &str) -> Output {
    let script = format!(r#"PATH=$0:$(git --exec-path):/usr/bin:/bin; penta {args}"#);
    let mut shell = repo.command("sh", &["-c", &script]);
    run(shell.arg(std::env::join_paths(folders).unwrap()).env(variable, "set"), "")
}

fn path_check(doctor: &Output) -> Value {
    row(&doctor.json()["findings"], "check", "path").clone()
}

#[test]
fn a_penta_that_uvx_or_npx_runs_says_that_hooks_will_not_find_it() {
    let (repo, packages) = (Sandbox::new(), packages_folder());
    for (folder, variable, command) in [
        ("uv/archive-v0/x/bin", "UV", "uv tool install"),
        ("_npx/1/node_modules/.bin", "npm_config_user_agent", "npm install --global"),
    ] {
        let folder = put_penta_in(&packages.path().join(folder));
        for args in
            ["install codex --dry-run", "install git --dry-run", "setup --dry-run", "doctor"]
        {
            with_path(&repo, &[&folder], variable, args).says("hooks do nothing").says(command);
        }
        let installed = Path::new(PENTA).parent().unwrap();
        let doctor = with_path(&repo, &[&folder, installed], variable, "doctor --json");
        assert_eq!(path_check(&doctor)["level"], "fine");
    }
}

#[test]
fn doctor_knows_npms_script_from_another_install() {
    let (repo, prefix) = (Sandbox::new(), packages_folder());
    let package = prefix.path().join("lib/node_modules/penta-harness");
    let programs = put_penta_in(&package.join("node_modules/penta-harness-linux-x64/bin"));
    let script = package.join("bin/penta");
    repo.write_program(script.to_str().unwrap(), &source("packaging/npm/penta"));
    symlink(script, prefix.path().join("penta")).unwrap();
    let doctor = with_path(&repo, &[prefix.path()], "NONE", "doctor --json");
    assert_eq!(path_check(&doctor)["level"], "fine");

    let doctor = run(&mut repo.command(programs.join("penta").to_str().unwrap(), &["doctor"]), "");
    doctor.says("which is not this program");
}
