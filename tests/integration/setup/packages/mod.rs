//! Tests the install script, the CI jobs that use it, and what penta says when a package manager
//! runs it. `packaging/try` tries the real packages.

mod ci;
mod runners;
mod script;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use sha2::{Digest, Sha256};

use crate::support::sandbox::{PENTA, Sandbox, run};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

/// A release that is served on loopback. Its programs are scripts, which keeps its archive small.
struct Release {
    files: Sandbox,
    url: String,
    archive: String,
    checksum: String,
}

impl Release {
    /// Makes a release whose programs run the penta under test.
    fn new() -> Self {
        Self::of_script(&format!("exec '{PENTA}' \"$@\""))
    }

    fn of_script(script: &str) -> Self {
        let files = Sandbox::no_repository();
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
        let name = format!("penta-1.2.3-{}-{system}", std::env::consts::ARCH);
        for program in ["penta", "penta-harness"] {
            files.write_program(&format!("{name}/{program}"), &format!("#!/bin/sh\n{script}\n"));
        }
        let archive = format!("{name}.tar.gz");
        run(&mut files.command("tar", &["-czf", &archive, &name]), "").ok();
        let checksum = hex::encode(Sha256::digest(fs::read(files.path(&archive)).unwrap()));
        let other = format!("{}  penta-1.2.3-other-{system}.tar.gz", "0".repeat(64));
        files.write("SHA256SUMS", format!("{checksum}  {archive}\n{other}\n"));
        files.write("install.sh", source("packaging/install.sh"));
        Self { url: serve(files.clone()), files, archive, checksum }
    }
}

fn source(path: &str) -> String {
    fs::read_to_string(format!("{SOURCE}/{path}")).unwrap()
}

/// Serves a folder's files over HTTP until the test binary exits, and returns the address.
fn serve(files: Sandbox) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let folder = files.dir;
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let name = request[0].split(' ').nth(1).unwrap().trim_start_matches('/');
            let (status, body) = fs::read(folder.join(name)).map_or((404, vec![]), |it| (200, it));
            let head = format!("HTTP/1.0 {status} Mock\r\ncontent-length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.into_bytes(), body].concat()).ok();
        }
    });
    url
}

#[test]
fn the_prebuilt_pre_commit_hook_installs_this_version() {
    let pin = format!("\"penta-harness=={}\"", env!("CARGO_PKG_VERSION"));
    assert!(source("pyproject.toml").contains(&pin), "pyproject.toml has to name {pin}");
}
