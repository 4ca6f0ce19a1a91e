#!/usr/bin/env python3
"""Measure `penta search` against SQLite FTS5.

Recall at 5 is the share of a query's right answers among its first five results.

  English notes  benches/data: notes and questions, model-written and model-labelled.
                 Only the `tune` half was looked at while the ranking was written.
  A wiki         Each line `- [[page]] - description` in its index pages is a query for
                 that page. Pages that hold such lines are left out of the corpus.

FTS5 has the porter tokenizer and its own BM25, and is given the query's words joined by
OR, since a whole question joined by AND finds next to nothing. "Spaced" also puts a
space around each CJK character, which is the usual way to make it read Chinese.
"""

import argparse
import json
import re
import sqlite3
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import Repository

DATA = Path(__file__).parent / "data"
NOTES = ".memory/project-memory"
TOP = 5
INDEX_LINE = re.compile(
    r"^\s*[-*] \[\[([^\]|#]+)[^\]]*\]\]\s*[—–:：-]+\s*(.{8,})$", re.MULTILINE
)
CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")

Corpus = dict[str, str]
Search = Callable[[str], list[str]]


@dataclass(frozen=True)
class Question:
    query: str
    relevant: set[str]


def fts5(corpus: Corpus, spaced: bool) -> Search:
    def prepare(text: str) -> str:
        return CJK.sub(r" \g<0> ", text) if spaced else text

    db = sqlite3.connect(":memory:")
    db.execute(
        "CREATE VIRTUAL TABLE t USING fts5(path UNINDEXED, body, tokenize=porter)"
    )
    db.executemany(
        "INSERT INTO t VALUES (?, ?)", [(p, prepare(t)) for p, t in corpus.items()]
    )

    def search(query: str) -> list[str]:
        words = " OR ".join(
            f'"{word}"' for word in re.findall(r"[^\W_]+", prepare(query))
        )
        sql = "SELECT path FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?"
        return [path for (path,) in db.execute(sql, (words, TOP))]

    return search


def compare(penta: Path, corpus: Corpus, sets: dict[str, list[Question]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        repo = Repository.create(Path(folder))
        repo.write(corpus)

        def search(query: str) -> list[str]:
            done = repo.run(penta, "search", "--json", f"--limit={TOP}", "--", query)
            return [row["path"] for row in json.loads(done.output)]

        contestants = {"penta": search, "FTS5": fts5(corpus, spaced=False)}
        if any(CJK.search(text) for text in corpus.values()):
            contestants["FTS5, spaced"] = fts5(corpus, spaced=True)
        for title, questions in sets.items():
            print(f"{title}: {len(questions)} queries over {len(corpus)} texts")
            for name, find in contestants.items():
                found = [(it.relevant, find(it.query)) for it in questions]
                recall = statistics.mean(
                    len(want & set(got)) / len(want) for want, got in found
                )
                first = statistics.mean(
                    bool(want & set(got[:1])) for want, got in found
                )
                print(
                    f"  {name:<13} recall at {TOP} {recall:.1%}, right first {first:.1%}"
                )


def lines(name: str) -> list[str]:
    return (DATA / name).read_text(encoding="utf-8").splitlines()


def english(penta: Path) -> None:
    corpus = {
        f"{NOTES}/{it['id']}.md": it["text"]
        for it in map(json.loads, lines("notes.jsonl"))
    }
    sets: dict[str, list[Question]] = {}
    for it in map(json.loads, lines("questions.jsonl")):
        question = Question(
            it["query"], {f"{NOTES}/{note}.md" for note in it["relevant"]}
        )
        sets.setdefault(f"English notes, {it['split']}", []).append(question)
    compare(penta, corpus, sets)


def wiki(penta: Path, folder: Path) -> None:
    pages = {
        f"wiki/{page.relative_to(folder).as_posix()}": page.read_text(encoding="utf-8")
        for page in sorted(folder.rglob("*.md"))
    }
    indexes = [path for path in pages if Path(path).stem.strip("_") == "index"]
    corpus = {path: text for path, text in pages.items() if path not in indexes}
    questions = [
        Question(description, {f"wiki/{target}.md"})
        for index in indexes
        for target, description in INDEX_LINE.findall(pages[index])
        if f"wiki/{target}.md" in corpus
    ]
    # A person would type only the first clause of a description.
    short = [
        Question(re.split(r"[，；：,;:]", it.query)[0], it.relevant) for it in questions
    ]
    compare(
        penta, corpus, {folder.name: questions, f"{folder.name}, first clause": short}
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("penta", type=Path, help="a release build")
    parser.add_argument(
        "wiki", type=Path, nargs="?", help="a folder of pages with an index"
    )
    args = parser.parse_args()
    english(args.penta.resolve())
    if args.wiki:
        wiki(args.penta.resolve(), args.wiki)


if __name__ == "__main__":
    main()
