#!/usr/bin/env python3
"""Packs built programs as an archive, a wheel and an npm package.

It also writes the files that all platforms share: the main npm package, the install scripts, the
GitLab jobs, and the checksums of everything in the output folder. It needs `npm` and `wheel`.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
VERSION: str = CRATE["version"]
REPOSITORY: str | None = CRATE.get("repository")

COMPLETIONS = {
    "bash": "penta.bash",
    "zsh": "_penta",
    "fish": "penta.fish",
    "powershell": "_penta.ps1",
    "elvish": "penta.elv",
}


@dataclass(frozen=True)
class Platform:
    """A platform's names in npm and in a wheel's tag."""

    os: str
    cpu: str
    wheel_tag: str

    @property
    def npm_package(self) -> str:
        return f"{NAME}-{self.os}-{self.cpu}"


PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_11_0_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
}


def run(program: str | Path, *arguments: str | Path) -> bytes:
    """Runs a program and returns its output. `which` finds `npm.cmd` on Windows."""
    command = [shutil.which(program) or program, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")


def copy_programs(programs: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True)
    for program in programs:
        shutil.copyfile(program, folder / program.name)
        (folder / program.name).chmod(0o755)


def glibc_needed(programs: list[Path]) -> int:
    """Returns N for the oldest glibc 2.N that the programs start with. Rust itself needs 2.17."""
    versions = (re.findall(rb"\0GLIBC_2\.(\d+)", program.read_bytes()) for program in programs)
    return max([17, *(int(minor) for found in versions for minor in found)])


def pack_archive(target: str, programs: list[Path], scratch: Path, out: Path) -> None:
    name = f"penta-{VERSION}-{target}"
    folder = scratch / name
    copy_programs(programs, folder)
    for file in ("README.md", "LICENSE"):
        shutil.copy(ROOT / file, folder)
    penta = folder / programs[0].name
    for shell, file in COMPLETIONS.items():
        write(folder / "completions" / file, run(penta, "completions", shell).decode())
    run(penta, "man", folder / "man")
    kind = "zip" if "windows" in target else "gztar"
    shutil.make_archive(str(out / name), kind, scratch, name, owner="root", group="root")


def pack_wheel(platform: Platform, programs: list[Path], scratch: Path, out: Path) -> None:
    """Packs the programs as a wheel's scripts, so that no Python runs when they do."""
    stem = f"{NAME.replace('-', '_')}-{VERSION}"
    folder = scratch / "wheel"
    copy_programs(programs, folder / f"{stem}.data/scripts")
    info = folder / f"{stem}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {VERSION}",
        f"Summary: {CRATE['description']}",
        f"Keywords: {','.join(CRATE['keywords'])}",
        f"License-Expression: {CRATE['license']}",
        "License-File: LICENSE",
        *([f"Project-URL: Repository, {REPOSITORY}"] if REPOSITORY else []),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(encoding="utf-8"),
    ]
    write(info / "METADATA", "\n".join(metadata))
    write(info / "licenses/LICENSE", (ROOT / "LICENSE").read_text(encoding="utf-8"))
    tag = platform.wheel_tag.format(glibc=glibc_needed(programs))
    write(
        info / "WHEEL",
        f"Wheel-Version: 1.0\nGenerator: wheel\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n",
    )
    run("wheel", "pack", folder, "--dest-dir", out)


def pack_npm(name: str, fields: dict[str, object], files: list[Path], scratch: Path, out: Path) -> None:
    folder = scratch / name
    copy_programs(files, folder / "bin")
    manifest = {"name": name, **{key: CRATE[key] for key in ("version", "description", "license")}}
    if REPOSITORY:
        manifest["repository"] = {"type": "git", "url": f"git+{REPOSITORY}.git"}
    write(folder / "package.json", json.dumps(manifest | fields, indent=2) + "\n")
    shutil.copy(ROOT / "LICENSE", folder)
    if name == NAME:
        shutil.copy(ROOT / "README.md", folder)
    run("npm", "pack", "--loglevel=error", "--no-update-notifier", "--pack-destination", out, folder)


def pack_platform(target: str, built: Path, scratch: Path, out: Path) -> None:
    platform = PLATFORMS[target]
    ending = ".exe" if platform.os == "win32" else ""
    programs = [built / f"penta{ending}", built / f"penta-harness{ending}"]
    pack_archive(target, programs, scratch, out)
    pack_wheel(platform, programs, scratch, out)
    # `preferUnplugged` has Yarn unpack the package, since a program cannot run from inside a zip.
    fields: dict[str, object] = {"os": [platform.os], "cpu": [platform.cpu], "preferUnplugged": True}
    if platform.os == "linux":
        fields["libc"] = ["glibc"]
    pack_npm(platform.npm_package, fields, programs[:1], scratch, out)


def pack_shared(scratch: Path, out: Path) -> None:
    fields: dict[str, object] = {
        "keywords": CRATE["keywords"],
        "bin": {"penta": "bin/penta", NAME: "bin/penta-harness.mjs"},
        "engines": {"node": ">=18"},
        "preferUnplugged": True,
        "optionalDependencies": {it.npm_package: VERSION for it in PLATFORMS.values()},
    }
    pack_npm(NAME, fields, [HERE / "npm/penta", HERE / "npm/penta-harness.mjs"], scratch, out)

    address = f"{REPOSITORY}/releases/download/v{VERSION}" if REPOSITORY else ""
    for file, setting in [
        ("install.sh", "from="),
        ("install.ps1", "$From = "),
        ("gitlab-ci.yml", "PENTA_RELEASE: "),
    ]:
        text = (HERE / file).read_text(encoding="utf-8")
        write(out / file, text.replace(f"{setting}''", f"{setting}'{address}'", 1))

    files = sorted(file for file in out.iterdir() if file.name != "SHA256SUMS")
    lines = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    write(out / "SHA256SUMS", "".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the packages")
    parser.add_argument("--target", choices=PLATFORMS, help="without it, only the shared files")
    parser.add_argument("--programs", type=Path, default=ROOT / "target/programs")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.target:
            pack_platform(arguments.target, arguments.programs, Path(scratch), out)
        pack_shared(Path(scratch), out)
    for file in sorted(out.iterdir()):
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file.name}")


if __name__ == "__main__":
    main()
