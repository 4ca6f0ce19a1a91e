#!/usr/bin/env python3
"""Time `penta check` against agnix and rumdl, and its hook against bare git.

The real skills in a folder are copied, under distinct names, until a new repository
holds 1,000 of them. HOME is temporary and the environment is cleared. The contestants
take turns, after one round that only warms the OS's file cache. Each timing is a whole
process, with its findings read through a pipe.

  penta check   Every rule, on the work tree.
  agnix         `agnix .claude/skills`
  rumdl         `rumdl check --no-cache .claude/skills`. penta has no cache either.
  hook          `penta check --staged`, with one source file staged.
  git diff      `git diff --cached`, on the same index.

Both peers run many more rules than penta, so this compares waiting times and not work.
"""

import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Command, Repository

PEERS = {"agnix": "0.59.3", "rumdl": "0.3.5"}
SPEEDUP_TARGETS = {"agnix": 10, "rumdl": 4}
HOOK_TARGET = 5
SKILLS = ".claude/skills"
# The hook takes milliseconds, so it needs more rounds for a steady median.
HOOK_ROUNDS = 10


def copy_skills(source: Path, folder: Path, count: int) -> str:
    """Fill `folder` with copies of the skills in `source`, and describe them."""
    originals = sorted(source.rglob("SKILL.md"))
    if not originals:
        sys.exit(f"there is no SKILL.md below {source}")
    size = 0
    for number, original in zip(range(count), itertools.cycle(originals)):
        name = f"skill-{number}"
        line = f"name: {name}".encode()
        text = re.sub(rb"(?m)^name:[^\r\n]*", line, original.read_bytes(), count=1)
        (folder / name).mkdir(parents=True)
        size += (folder / name / "SKILL.md").write_bytes(text)
    return f"{count:,} skills from {len(originals)} real ones, {size / 1e6:.1f} MB"


def prepare(top: Path, penta: Path, skills: Path, count: int) -> Repository:
    """Commit penta's files and the skills, and stage one unrelated file."""
    repo = Repository.create(top)
    print(copy_skills(skills, repo.root / SKILLS, count))
    repo.run(penta, "init")
    repo.run("git", "add", "--all")
    repo.run("git", "commit", "--quiet", "--no-verify", "--message=Add skills")
    (repo.root / "main.py").write_text("print('hello')\n")
    repo.run("git", "add", "main.py")
    report = repo.run(penta, "check", SKILLS, findings=True)[1]
    if f"Checked {len(list((repo.root / SKILLS).iterdir())):,} file" not in report:
        sys.exit("penta did not check every skill")
    return repo


def install_peers(venv: Path) -> Path:
    """Install the pinned peers into a new virtual environment."""
    pins = [f"{name}=={version}" for name, version in PEERS.items()]
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", *pins], check=True)
    return venv


def compare_with_peers(repo: Repository, penta: Path, venv: Path, rounds: int) -> None:
    """Print how much faster a full check is than each peer."""
    for name, version in PEERS.items():
        if version not in repo.run(venv / "bin" / name, "--version")[1].split():
            sys.exit(f"{venv} does not hold {name} {version}")
    commands: dict[str, Command] = {
        "penta check": [penta, "check"],
        "agnix": [venv / "bin/agnix", SKILLS],
        "rumdl": [venv / "bin/rumdl", "check", "--no-cache", SKILLS],
    }
    medians = repo.medians(commands, rounds)
    for name, target in SPEEDUP_TARGETS.items():
        ratio = medians[name] / medians["penta check"]
        print(f"{ratio:.1f} times as fast as {name} {PEERS[name]} (target: {target})")
    print("Both peers run many more rules than penta does.")


def compare_with_git(repo: Repository, penta: Path, rounds: int) -> None:
    """Print what the hook costs on a commit that is none of its business."""
    commands: dict[str, Command] = {
        "hook": [penta, "check", "--staged"],
        "git diff": ["git", "diff", "--cached"],
    }
    medians = repo.medians(commands, rounds * HOOK_ROUNDS)
    ratio = medians["hook"] / medians["git diff"]
    print(f"{ratio:.1f} times as long as git diff (target: at most {HOOK_TARGET})")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path, help="a release build of penta")
    parser.add_argument("skills", type=Path, help="a folder with real SKILL.md files")
    parser.add_argument("--venv", type=Path, help="one that holds the pinned peers")
    parser.add_argument("--count", type=int, default=1000, help="skills to check")
    parser.add_argument("--rounds", type=int, default=5, help="timings of each")
    args = parser.parse_args()
    if min(args.count, args.rounds) < 1:
        parser.error("--count and --rounds are at least 1")
    penta = args.penta.resolve()
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        venv = args.venv.resolve() if args.venv else install_peers(top / "venv")
        repo = prepare(top, penta, args.skills, args.count)
        compare_with_peers(repo, penta, venv, args.rounds)
        compare_with_git(repo, penta, args.rounds)


if __name__ == "__main__":
    main()
