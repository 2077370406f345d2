"""A stand-in for an OpenAI-compatible server, on loopback, whose replies a test decides."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", **message):
    """The body of a reply."""
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 5}
    return {"choices": [choice | {"finish_reason": finish}], "usage": usage}


def failure(status, message, **headers):
    """An error, with the headers that go with it."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"error": {"message": message}}, named


class Server:
    """`answer(text, request)` gives a model's words, a `completion` or a `failure`."""

    def __init__(self, answer):
        self.answer, self.requests, self.most_at_once, self._busy = answer, [], 0, []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send(200, {"data": [{"id": "small"}, {"id": "large"}]}, {})

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request |= {"key": self.headers["Authorization"], "time": time.monotonic()}
                self.send(*server.reply_to(request))

            def send(self, status, body, headers):
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                usual = {"Content-Type": "application/json", "Content-Length": len(data)}
                for name, value in (usual | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def reply_to(self, request):
        last = request["messages"][-1]["content"]
        request["text"] = last.removeprefix("<record>\n").removesuffix("\n</record>")
        self.requests.append(request)
        self._busy.append(None)
        self.most_at_once = max(self.most_at_once, len(self._busy))
        reply = self.answer(request["text"], request)
        self._busy.pop()
        if isinstance(reply, tuple):
            return reply
        is_whole = isinstance(reply, dict) and "choices" in reply
        return 200, reply if is_whole else completion(reply), {}

    @property
    def texts(self):
        return [request["text"] for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
