import json, kernel_tasks as k, test_claude_code as c, test_codex as x, scenario
from project import write
from script import Call
ALLOW = """echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}'"""
def defs(cls, d):
    write(cls.project.root / ".penta/config.md", f"---\nformat: 1\nkernels: {json.dumps({'definitions': d})}\n---\n")
class C(k.AsKernel, c.ClaudeCode):
    @classmethod
    def script(cls):
        w = lambda p: Call("Write", {"file_path": p, "content": "a\n"})
        return {k.TASK: [w(".claude/skills/n/SKILL.md"), Call("Edit", {"file_path": ".claude/skills/n/SKILL.md", "old_string": "a", "new_string": "b"}), w(".claude/agents/z.md"), w(".claude/skills/../y.json"), w("sub/.claude/skills/q.md"), w("../.claude/skills/q.md"), cls.shell("echo hi > .claude/skills/n/b.md"), "done"]}
    @classmethod
    def prepare(cls):
        hooks=[{"type":"command","if":f"{t}(./.claude/skills/**)","command":ALLOW} for t in ("Edit","Write")]
        s={"hooks":{"PermissionRequest":[{"matcher":"Edit|Write","hooks":hooks}]}}
        defs(cls, {"d":{"preset":"claude-code","command":["claude","--settings",json.dumps(s)]}})
    @classmethod
    def converse(cls):
        cls.project.run("penta","trust"); cls.task, cls.said = cls.work(k.TASK,"d")
    def test(self):
        print(self.said)
        for s in self.run_of(scenario.AGENT)["steps"]: print(json.dumps(s)[:260])
class X(k.AsKernel, x.CodexV2):
    @classmethod
    def script(cls):
        mk=x.CodexV2KernelTask.create
        return {k.TASK: [mk(".agents/skills/n/SKILL.md","a"), cls.shell("echo hi > .agents/skills/b.md"), cls.shell("echo hi > .agents/c.md"), cls.shell("echo hi > .codex/skills/c.md"),cls.shell("echo hi > .codex/c.md"), cls.shell("penta memory add hello"), "done"]}
    @classmethod
    def prepare(cls):
        write(cls.project.root/".agents/skills/o/x.txt","x")
        defs(cls, {"d":{"preset":"codex","command":["codex","exec","--add-dir=.agents/skills"]}})
    converse=C.__dict__["converse"]; test=C.test
