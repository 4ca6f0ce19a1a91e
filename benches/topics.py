#!/usr/bin/env python3
"""Measures topics on real histories: their recall against a key, and their time.

    python3 benches/topics.py target/release/penta PROJECTS KEY [--first 30]

PROJECTS has a folder for each project. In it, `instructions` holds the project's
instruction files, and every other folder holds transcripts. KEY is JSON Lines, with a
row for each thing that a careful reader of a history would write down: its `project`,
`id`, `kind`, `rule` and an `evidence_pattern` that finds it in a topic.

A program cannot measure precision, so the strong topics are printed for a reading.
"""

import argparse
import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import Repository

# A key item counts as found only among this many of the best topics.
SEARCHED = 25
# At least this many topics are printed, even if they are not strong.
PRINTED = 10
TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]+)"')


@dataclass(frozen=True)
class Topic:
    kind: str
    title: str
    strong: bool
    sessions: int
    examples: list[str]


@dataclass(frozen=True)
class Item:
    project: str
    id: str
    kind: str
    rule: str
    evidence_pattern: str

    def is_shown_by(self, topic: Topic) -> bool:
        """Tell whether a topic is of this kind, and quotes this item's evidence."""
        is_same_kind = topic.kind == self.kind or (
            topic.kind == "conflict" and self.kind == "failure"
        )
        quoted = "\n".join([topic.title, *topic.examples[:3]])
        return is_same_kind and bool(
            re.search(self.evidence_pattern, quoted, re.IGNORECASE)
        )


def read_key(path: Path) -> list[Item]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Item(*(row[name] for name in Item.__annotations__)) for row in rows]


def missed(items: list[Item], topics: list[Topic]) -> list[Item]:
    """List the items that the best topics lack. A topic counts for one item at most."""
    left = list(items)
    for topic in topics[:SEARCHED]:
        shown = [item for item in left if item.is_shown_by(topic)]
        if shown:
            left.remove(shown[0])
    return left


def start_of(transcript: Path) -> bytes:
    """Return a transcript's first timestamp. One that has none sorts last."""
    found = TIMESTAMP.search(transcript.read_bytes())
    return found[1] if found else b"~"


def transcripts(project: Path, first: int | None, inside: Path) -> list[Path]:
    """List a project's folders of transcripts. If only the `first` oldest files are
    wanted, they are copied to a new folder below `inside`."""
    folders = [it for it in sorted(project.iterdir()) if it.name != "instructions"]
    if first is None:
        return folders
    files = [file for folder in folders for file in sorted(folder.rglob("*.jsonl"))]
    oldest = Path(tempfile.mkdtemp(dir=inside))
    for file in sorted(files, key=start_of)[:first]:
        shutil.copy(file, oldest)
    return [oldest]


def set_up(penta: Path, project: Path, inside: Path) -> Repository:
    """Make a repository that holds the project's instruction files."""
    repo = Repository.create(inside)
    if (project / "instructions").is_dir():
        shutil.copytree(project / "instructions", repo.root, dirs_exist_ok=True)
    repo.run(penta, "init")
    repo.commit()
    return repo


def measure(penta: Path, project: Path, items: list[Item], first: int | None) -> int:
    """Print a project's topics and misses, and return how many items were found."""
    with tempfile.TemporaryDirectory() as folder:
        repo = set_up(penta, project, Path(folder))
        folders = transcripts(project, first, Path(folder))
        imported = repo.run(penta, "library", "import", *folders, findings=True)
        listed = repo.run(penta, "gepa", "candidates", "--json")
    rows = json.loads(listed.output)["topics"]
    topics = [Topic(*(row[name] for name in Topic.__annotations__)) for row in rows]

    left = missed(items, topics)
    found = len(items) - len(left)
    ratio = listed.seconds / imported.seconds
    print(f"\n{project.name}: {found} of {len(items)} key items", end=", ")
    print(f"in {ratio:.2f} of the import's {imported.seconds:.1f} s")
    for rank, topic in enumerate(topics, start=1):
        if topic.strong or rank <= PRINTED:
            strength = "strong" if topic.strong else "weak"
            print(f"{rank:3} {strength:6} {topic.kind:11} {topic.sessions:3}", end=" ")
            print(topic.title)
    for item in left:
        print(f"missed {item.id}: {item.rule}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("penta", type=Path)
    parser.add_argument("projects", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--first", type=int, help="use only this many transcripts")
    args = parser.parse_args()

    key = read_key(args.key)
    found = 0
    for project in sorted(args.projects.resolve().iterdir()):
        items = [item for item in key if item.project == project.name]
        found += measure(args.penta.resolve(), project, items, args.first)
    print(f"\n{found} of {len(key)} key items in all")


if __name__ == "__main__":
    main()
