import json
import subprocess


# The agent's briefing. It may be empty.
def context(agent: str, task: str) -> str:
    command = ["penta", "context", agent, "--task", task]
    return subprocess.check_output(command, encoding="utf-8")


# Archives one run: a `run` line, then a line for each step. Raises if penta refuses it.
def record(run: dict[str, object], steps: list[dict[str, object]]) -> None:
    lines = "\n".join(json.dumps(row) for row in [{"type": "run", **run}, *steps])
    subprocess.check_output(["penta", "library", "import", "-"], input=lines.encode())

agent, task = "sql-helper", "Count refunded orders"
print(context(agent, task) + task)  # the prompt for your agent
record({"id": "job-17", "agent": agent, "task": task, "outcome": "success"}, [
    {"type": "tool_call", "id": "1", "tool": "sql", "input": {"query": "TABLE refund"}},
    {"type": "error", "id": "1", "output": 'relation "refund" does not exist'},
    {"type": "tool_call", "id": "2", "tool": "sql", "input": {"query": "TABLE refunds"}},
    {"type": "tool_result", "id": "2", "output": "12 rows"},
    {"type": "final_answer", "text": "12 orders were refunded."},
])
