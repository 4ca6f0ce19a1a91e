"""Encodes a model's reply in each of the three protocols that hosts use."""

import json

from script import Json, Reply

# An HTTP response, as its content type and its body.
Response = tuple[str, str]


def event_stream(events: list[Json]) -> Response:
    frames = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    return "text/event-stream", "".join(frames)


def anthropic_messages(request: Json, reply: Reply, serial: int) -> Response:
    block: Json
    if isinstance(reply, str):
        stop = "end_turn"
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
    else:
        stop = "tool_use"
        block = {"type": stop, "id": f"toolu_{serial}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {
        "type": "message",
        "id": f"msg_{serial}",
        "model": request["model"],
        "role": "assistant",
        "content": [],
        "usage": usage,
    }
    return event_stream(
        [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def openai_responses(_request: Json, reply: Reply, serial: int) -> Response:
    item: Json = {"id": f"item_{serial}"}
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item.update(type="message", role="assistant", content=content)
    else:
        item.update(call_id=f"call_{serial}", name=reply.tool)
        if isinstance(reply.input, str):
            item.update(type="custom_tool_call", input=reply.input)
        else:
            item.update(type="function_call", arguments=json.dumps(reply.input))
        if reply.namespace:
            item.update(namespace=reply.namespace)
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    response = {"id": f"resp_{serial}"}
    return event_stream(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]
    )


def openai_chat(request: Json, reply: Reply, serial: int) -> Response:
    message: Json = {"role": "assistant"}
    if isinstance(reply, str):
        finish = "stop"
        message.update(content=reply)
    else:
        finish = "tool_calls"
        function = {"name": reply.tool, "arguments": json.dumps(reply.input)}
        call = {"index": 0, "id": f"call_{serial}", "type": "function"}
        message.update(content=None, tool_calls=[call | {"function": function}])
    streamed = request.get("stream")
    key = "delta" if streamed else "message"
    completion = json.dumps(
        {
            "id": f"chatcmpl-{serial}",
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, key: message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
        }
    )
    if streamed:
        return "text/event-stream", f"data: {completion}\n\ndata: [DONE]\n\n"
    return "application/json", completion


ENDPOINTS = {
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
    "/v1/chat/completions": openai_chat,
}
