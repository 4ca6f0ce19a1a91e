"""Chooses the scripted model's replies from each request's history, keeping no
state."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call by the model. A string as `input` makes a free-form call, as in
    Codex's code mode."""

    tool: str
    input: Json | str
    namespace: str | None = None


Reply = Call | str
# One step of a script: a reply, an HTTP status with which to refuse the request, or a
# function that works out either from the request's earlier results.
Step = Reply | HTTPStatus | Callable[[Json], Reply | HTTPStatus]
# A script maps the text of each task to the steps of the agent that gets the task.
Script = dict[str, list[Step]]


def history(request: Json) -> list[Json]:
    return request.get("messages") or request.get("input") or []


def is_model_turn(item: Json) -> bool:
    calls = ("function_call", "custom_tool_call")
    return item.get("role") == "assistant" or item.get("type") in calls


def words_to_model(item: Json) -> str:
    """Return what a person or a parent agent says in a history item, without tool
    results."""
    if item.get("role") != "user" and item.get("type") != "agent_message":
        return ""
    content = item["content"]
    if isinstance(content, str):
        return content
    return "\n".join(
        part.get("text") or part.get("encrypted_content") or "" for part in content
    )


def current_task(script: Script, request: Json) -> tuple[str, int] | None:
    """Find the task that a request works on, and how many of its steps are done.

    The task that was given last counts, because a forked child also has its parent's
    history."""
    items = history(request)
    given: dict[str, int] = {}
    for place, item in enumerate(items):
        for task in script:
            if task in words_to_model(item):
                given.setdefault(task, place)
    if not given:
        return None
    task = max(given, key=given.__getitem__)
    return task, sum(map(is_model_turn, items[given[task] :]))


def next_reply(script: Script, request: Json) -> tuple[str | None, Reply | HTTPStatus]:
    """Return a request's task and the reply to it. A task's last step repeats for
    ever."""
    # Hosts also ask for titles and summaries, and offer no tools then.
    is_agent = request.get("tools") or "input" in request
    current = current_task(script, request) if is_agent else None
    if current is None:
        return None, "Noted."
    task, done = current
    step = script[task][min(done, len(script[task]) - 1)]
    return task, step(request) if callable(step) else step
