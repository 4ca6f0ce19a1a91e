"""Builds a project with a made-up history, and defines the operations that are timed in
it."""

import json
import sys
import tempfile
from pathlib import Path

import notes
from history import write_runs
from hooks import Children
from timing import Measured, Repository

JOURNAL = "refs/penta/journal"
NOTES = 50


class Archive:
    def __init__(self, penta: Path, scratch: Path, size: int) -> None:
        self.penta, self.scratch, self.size = penta, scratch, size
        self.runs = scratch / f"{size}.jsonl"
        write_runs(self.runs, size)

    def run(self, *arguments: str | Path) -> Measured:
        return self.repo.run(self.penta, *arguments)

    def import_anew(self) -> Measured:
        """Import the runs into a new repository, which the later operations then
        use."""
        self.repo = Repository.create(self.scratch)
        self.run("init")
        self.repo.write(notes.files(NOTES))
        self.repo.commit()
        done = self.run("library", "import", self.runs, "--json")
        if json.loads(done.output)["added"] != self.size:
            sys.exit(f"not every run was imported: {done.output}")
        return done

    def git_fast_import(self) -> Measured:
        """Time `git fast-import` on the finished journal, as the baseline for an
        import."""
        stream = self.repo.home / "journal"
        self.repo.run("sh", "-c", f'git fast-export {JOURNAL} >"$0"', stream)
        other = Repository.create(self.scratch)
        return other.run("sh", "-c", 'exec git fast-import --quiet <"$0"', stream)

    def rebuild_cache(self) -> Measured:
        for file in (self.repo.root / ".git/penta").glob("cache-*"):
            file.unlink()
        return self.run("cluster", "list")

    def git_grep(self) -> Measured:
        """Time `git grep` over every record, as the baseline for reading the
        journal."""
        return self.repo.run("git", "grep", "--count", "^outcome: success", JOURNAL)

    def empty_remote(self) -> Path:
        remote = Path(tempfile.mkdtemp(dir=self.scratch))
        self.repo.run("git", "init", "--quiet", "--bare", remote)
        return remote

    def first_sync(self) -> Measured:
        self.remote = self.empty_remote()
        self.repo.run("git", "config", "remote.origin.url", self.remote)
        done = self.run("sync", "--yes", "--json")
        if json.loads(done.output)["pushed"] != self.size:
            sys.exit(f"not every run was pushed: {done.output}")
        return done

    def git_push(self) -> Measured:
        return self.repo.run("git", "push", "--quiet", self.empty_remote(), JOURNAL)

    def clone(self) -> Repository:
        clone = Repository.create(self.scratch)
        clone.run("git", "remote", "add", "origin", self.remote)
        return clone

    def first_fetch(self) -> Measured:
        return self.clone().run(self.penta, "sync", "--fetch-only")

    def git_fetch(self) -> Measured:
        return self.clone().run("git", "fetch", "--quiet", "origin", JOURNAL)

    def mine(self) -> Measured:
        return self.run("gepa", "run", "--limit=0")

    def adopt_rules(self) -> Children:
        """Adopt every rule that mining finds, and return the hooks of an agent that
        gets them."""
        mined = json.loads(self.run("gepa", "run", "--json").output)
        if not mined["suggestions"]:
            raise SystemExit("mining found no rule in the made-up history")
        for suggestion in mined["suggestions"]:
            applied = self.run("gepa", "apply", suggestion["id"], "--json")
            self.run("review", "accept", json.loads(applied.output)["branch"])
        return Children(self.penta, self.repo, "agent-0")
