//! Tests `packaging/install.sh`.

use std::fs;

use super::{Release, source};
use crate::support::sandbox::{Output, Sandbox, run};

const PROGRAM: &str = "../home/.local/bin/penta";

/// Pipes the script to a shell, as `curl | sh` does.
fn install(user: &Sandbox, from: &str, more: &[&str]) -> Output {
    let args = [&["-s", "--", "--from", from], more].concat();
    run(&mut user.command("sh", &args), source("packaging/install.sh"))
}

#[test]
fn the_script_installs_from_a_server_or_a_folder() {
    let (user, release) = (Sandbox::no_repository(), Release::of_script("echo penta 1.2.3"));
    install(&user, &release.url, &[]).ok().says("Installed penta 1.2.3").says("to your PATH");
    assert!(user.read(PROGRAM).contains("1.2.3"));

    let pinned = ["--to", "it's here", "--sha256", &release.checksum.to_uppercase()];
    install(&user, release.files.dir.to_str().unwrap(), &pinned).ok();
    assert_eq!(fs::read_dir(user.path("it's here")).unwrap().count(), 2);
}

#[test]
fn a_release_that_is_damaged_or_does_not_run_leaves_the_earlier_install() {
    let (user, earlier) = (Sandbox::no_repository(), Release::of_script("echo earlier"));
    install(&user, &earlier.url, &[]).ok();

    let release = Release::of_script("exit 1");
    let refused = |more: &[&str], reason: &str| {
        install(&user, &release.url, more).exits(1).says(reason);
        assert!(user.read(PROGRAM).contains("earlier"));
        assert_eq!(fs::read_dir(user.home().join(".local/bin")).unwrap().count(), 2);
    };
    refused(&[], "does not run on this machine");
    refused(&["--sha256", &earlier.checksum], &format!("should have {}", earlier.checksum));
    fs::copy(earlier.files.path(&earlier.archive), release.files.path(&release.archive)).unwrap();
    refused(&[], &format!("should have {}", release.checksum));
    fs::remove_file(release.files.path(&release.archive)).unwrap();
    refused(&[], "could not get");
    release.files.write("SHA256SUMS", "<html>Sign in</html>");
    refused(&[], "no archive for this machine");
}

#[test]
fn another_program_called_penta_is_not_replaced() {
    let (user, release) = (Sandbox::no_repository(), Release::of_script("echo penta 1.2.3"));
    user.write(PROGRAM, "Mine");
    install(&user, &release.url, &[]).exits(1).says("--to");
    assert_eq!(user.read(PROGRAM), "Mine");
}
