"""Calls each of penta's tools through the official client, and prints the protocol's version."""

import asyncio
import os
import sys
from typing import Any

from jsonschema import Draft202012Validator  # type: ignore[import-untyped]
from mcp import Client, StdioServerParameters


async def main(mode: str) -> None:
    server = StdioServerParameters(command="penta", args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        unused = set(schemas)

        async def call(tool: str, **arguments: object) -> Any:
            Draft202012Validator.check_schema(schemas[tool])
            Draft202012Validator(schemas[tool]).validate(arguments)
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            unused.discard(tool)
            return result.structured_content

        note = await call("memory_add", text="Refunds are in shop.refunds", tags=["sql"])
        assert (await call("search", query="refunds"))["hits"][0]["title"] == note["id"]
        assert (await call("memory_show"))["total"] == 1

        steps = [
            {"type": "tool_call", "id": "1", "tool": "sql", "input": {"query": "TABLE refund"}},
            {"type": "error", "id": "1", "output": "no such table", "kind": "tool"},
            {"type": "final_answer", "text": "There were 12."},
        ]
        run = await call("record_run", agent="sql", task="Count refunds", outcome="success", steps=steps)
        assert (await call("route", task="Sum refunds"))["agents"][0]["id"] == "sql"
        briefing = await call("context", agent="next", task="Sum refunds", **{"from": [run["id"]]})
        assert "shop.refunds" in briefing["text"] and "There were 12." in briefing["text"]

        page = (await call("wiki_list"))["pages"][0]["path"]
        assert (await call("wiki_show", page=page))["text"]
        assert (await call("suggestions"))["total"] == 0

        failed = [
            {"type": "tool_call", "id": "1", "tool": "Bash", "input": {"command": "tox -e unit"}},
            {"type": "error", "id": "1", "output": "bash: tox: command not found"},
        ]
        for number in range(4):
            await call("record_run", agent="tester", task=f"Test part {number}", steps=failed)
        topic = (await call("topics"))["topics"][0]["id"]
        assert "tox: command not found" in (await call("topic_evidence", topic=topic))["evidence"]
        rule = await call("rule_suggest", topic=topic, rule="Ask for `tox` to be installed.")
        assert (await call("suggestion_propose", id=rule["id"]))["branch"]

        template = (await call("task_templates"))["templates"][0]["name"]
        task = (await call("task_add", text="Count refunds", template=template))["id"]
        assert (await call("task_set", id=task, priority=3))["priority"] == 3
        assert (await call("task_cancel", id=task))["state"] == "cancelled"
        assert (await call("task_work"))["total"] == 0
        assert (await call("task_retry", id=task))["state"] == "queued"
        assert (await call("task_list", state="queued"))["total"] == 1
        assert "Count refunds" in (await call("task_show", id=task))["text"]

        await call("memory_forget", id=note["id"])
        refused = await client.call_tool("memory_forget", {"id": note["id"]})
        assert refused.is_error and refused.structured_content["error"]["hint"]
        assert not unused, unused
        print(client.protocol_version)


asyncio.run(main(sys.argv[1]))
