"""What the scripted model says. It keeps no state: a request's history decides."""

from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call. Text as the input makes it a free-form call, as in Codex's code mode."""

    tool: str
    input: Json | str
    namespace: str | None = None


Reply = Call | str
# A step that depends on an earlier result is a function of the request. A status is a refusal.
Step = Reply | HTTPStatus | Callable[[Json], Reply | HTTPStatus]
# The steps of each agent, by the words of its task.
Script = dict[str, list[Step]]


def history(request: Json) -> list[Json]:
    return request.get("messages") or request.get("input") or []


def is_model_turn(item: Json) -> bool:
    calls = ("function_call", "custom_tool_call")
    return item.get("role") == "assistant" or item.get("type") in calls


def words_to_model(item: Json) -> str:
    """What a person or a parent says in this item, without any tool's results."""
    if item.get("role") != "user" and item.get("type") != "agent_message":
        return ""
    content = item["content"]
    if isinstance(content, str):
        return content
    return "\n".join(
        part.get("text") or part.get("encrypted_content") or "" for part in content
    )


def current_task(script: Script, request: Json) -> tuple[str, int] | None:
    """The task that a request works on, and how many steps of it are done.

    The task given last counts, because a forked child also has its parent's history.
    """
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
    """The request's task, and the reply. An agent's last step repeats."""
    # Hosts also ask for titles and summaries, and offer no tools then.
    is_agent = request.get("tools") or "input" in request
    current = current_task(script, request) if is_agent else None
    if current is None:
        return None, "Noted."
    task, done = current
    step = script[task][min(done, len(script[task]) - 1)]
    return task, step(request) if callable(step) else step
