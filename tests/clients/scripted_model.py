"""A model on the loopback interface that follows a script, and keeps the requests that it gets.

A request that offers tools, and whose user messages hold `SCRIPT:name`, gets the next step of that script. A step is a
tool's name and its input, or a function that makes them from the request.
The server speaks Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts = {}
        # By script, the text of each request that was answered from it.
        self.requests = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_step(self, body):
        """The tool call that answers this request, or None to end the turn."""
        messages = body.get("messages") or body.get("input") or body.get("contents") or []
        from_user = [message for message in messages if isinstance(message, dict) and message.get("role") == "user"]
        names = re.findall(r"SCRIPT:(\w+)", json.dumps(from_user))
        offers_tools = body.get("tools") or '"additional_tools"' in json.dumps(messages)
        if not names or not offers_tools:
            return None
        self.requests.setdefault(names[-1], []).append(json.dumps(body))
        steps = self.scripts.get(names[-1])
        if not steps:
            return None
        step = steps.pop(0)
        if callable(step):
            return step(json.dumps(body))
        return step


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_HEAD(self):
        self.send("")

    def do_GET(self):
        self.send("{}", status=404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if "count_tokens" in self.path or "countTokens" in self.path:
            self.send('{"input_tokens": 10, "totalTokens": 10}')
        elif "/messages" in self.path:
            self.stream(anthropic(self.server.next_step(body)))
        elif "/responses" in self.path:
            self.stream(responses(self.server.next_step(body)))
        elif "/chat/completions" in self.path:
            self.stream(chat(self.server.next_step(body)), end="data: [DONE]\n\n")
        elif "streamGenerateContent" in self.path:
            self.stream([gemini(self.server.next_step(body))])
        elif "generateContent" in self.path:
            self.send(json.dumps(gemini(None)))
        else:
            self.send("{}", status=404)

    def stream(self, events, end=""):
        text = ""
        for event in events:
            if "type" in event:
                text += f"event: {event['type']}\n"
            text += f"data: {json.dumps(event)}\n\n"
        self.send(text + end, "text/event-stream")

    def send(self, text, kind="application/json", status=200):
        data = text.encode()
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def new_id(prefix):
    return prefix + uuid.uuid4().hex[:24]


def anthropic(step):
    if step:
        block = {"type": "tool_use", "id": new_id("toolu_"), "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "done"}
        reason = "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": "model", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason, "stop_sequence": None}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step):
    if not step:
        content = [{"type": "output_text", "text": "done"}]
        item = {"type": "message", "role": "assistant", "id": new_id("msg_"), "content": content}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": new_id("call_"), "name": step[0], "input": step[1]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": new_id("call_"), "name": name, "arguments": json.dumps(step[1])}
        if namespace:
            item["namespace"] = namespace
    item = {"id": new_id("item_"), "status": "completed"} | item
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    response = {"id": new_id("resp_"), "object": "response", "created_at": 1, "model": "model", "output": []}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {
            "type": "response.completed",
            "response": response | {"status": "completed", "output": [item], "usage": usage},
        },
    ]


def chat(step):
    if step:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {"index": 0, "id": new_id("call_"), "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
        reason = "tool_calls"
    else:
        message = {"role": "assistant", "content": "done"}
        reason = "stop"
    chunk = {"id": new_id("chatcmpl-"), "created": 1, "model": "model", "object": "chat.completion.chunk"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


def gemini(step):
    part = {"text": "done"}
    if step:
        part = {"functionCall": {"name": step[0], "args": step[1]}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
    }
