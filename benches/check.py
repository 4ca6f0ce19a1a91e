"""Times `penta check` against agnix and rumdl, and its pre-commit hook against bare
git.

The real skills in a folder are copied, under distinct names, until there are 1,000."""

import itertools
import re
import sys
from functools import partial
from pathlib import Path

import peers
from figures import Figure, Row, Table, duration
from timing import Repository, in_turns

COUNT = 1000
SKILLS = ".claude/skills"
# Each peer's arguments, and how many times as fast penta has to be. No peer uses a
# cache.
PEERS = {"agnix": ([SKILLS], 10), "rumdl": (["check", "--no-cache", SKILLS], 4)}
HOOK_TARGET = 5
ROUNDS, HOOK_ROUNDS = 5, 51


def prepare(penta: Path, scratch: Path, skills: Path) -> Repository:
    """Commit penta's files and the skills, and stage one unrelated file."""
    originals = sorted(skills.rglob("SKILL.md"))
    if not originals:
        sys.exit(f"there is no SKILL.md below {skills}")
    repo = Repository.create(scratch)
    for number, original in zip(range(COUNT), itertools.cycle(originals)):
        name, text = f"skill-{number}", original.read_text(encoding="utf-8")
        text = re.sub(r"(?m)^name:.*", f"name: {name}", text, count=1)
        repo.write({f"{SKILLS}/{name}/SKILL.md": text})
    repo.run(penta, "init")
    repo.commit()
    repo.write({"main.py": "print('hello')\n"})
    repo.run("git", "add", "main.py")
    checked = f"Checked {len(list((repo.root / SKILLS).iterdir())):,} file"
    if checked not in repo.run(penta, "check", SKILLS, findings=True).output:
        sys.exit("penta did not check every skill")
    return repo


def measure(penta: Path, scratch: Path, skills: Path) -> Table:
    run = partial(prepare(penta, scratch, skills).run, findings=True)
    others = {
        name: partial(run, peers.program(name), *arguments)
        for name, (arguments, _) in PEERS.items()
    }
    whole = in_turns({"penta": partial(run, penta, "check"), **others}, ROUNDS)
    own = whole["penta"].seconds
    rows: list[Row] = [["`penta check`", duration(own), ""]]
    for name, (_, target) in PEERS.items():
        theirs = whole[name].seconds
        ratio = Figure(theirs / own, at_least=target, unit="× penta's time")
        rows.append([peers.label(name), duration(theirs), ratio])
    commands = {
        "hook": partial(run, penta, "check", "--staged"),
        "git": partial(run, "git", "diff", "--cached"),
    }
    hook, git = (it.seconds for it in in_turns(commands, HOOK_ROUNDS).values())
    ratio = Figure(hook / git, at_most=HOOK_TARGET, unit="× git's time")
    rows.append(["`penta check --staged`, on one source file", duration(hook), ratio])
    rows.append(["`git diff --cached`", duration(git), ""])
    return Table("Checking skills", [f"{COUNT:,} skills", "Time", "Ratio"], rows)
