"""Stand-ins for models: one that follows a script, and a chat server on the loopback address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Scripted:
    """Gives its replies in order, then `otherwise`, and records the prompts. A token is a word."""

    def __init__(self, *replies, otherwise=None, window=1000, name="scripted"):
        # The script is kept in lists, so that to the reply cache it is no part of the model.
        self.replies, self._otherwise = list(replies), [otherwise]
        self.window, self.name = window, name
        self.prompts = []

    @property
    def otherwise(self):
        return self._otherwise[0]

    def count_tokens(self, text):
        return len(text.split())

    def complete(self, prompt, *, max_tokens):
        assert self.count_tokens(prompt) + max_tokens <= self.window, "the window is passed"
        self.prompts.append(prompt)
        reply = self.replies.pop(0) if self.replies else self.otherwise
        assert reply is not None, f"the script has run out at: {prompt}"
        if isinstance(reply, BaseException):
            raise reply
        return reply(prompt) if callable(reply) else reply


def chat(content="Fine.", *, finish="stop", prompt_tokens=None, **message):
    reply = {"choices": [{"message": {"content": content, **message}, "finish_reason": finish}]}
    return 200, reply | ({"usage": {"prompt_tokens": prompt_tokens}} if prompt_tokens else {})


class ChatServer(ThreadingHTTPServer):
    """`replies` are (status, body) or functions of the request; `routes` holds other paths.

    A body may also be a function that writes to the socket itself.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.otherwise, self.routes = [], chat(), {}
        self.chats, self.headers, self.retry_after = [], [], {"Retry-After-Ms": "1"}
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out has gone before its reply."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, size = self.server, int(self.headers.get("Content-Length", 0))
        body = json.loads(self.rfile.read(size)) if size else None
        server.headers.append({key.title(): value for key, value in self.headers.items()})
        if self.path == "/v1/chat/completions":
            server.chats.append(body)
            reply = server.replies.pop(0) if server.replies else server.otherwise
        else:
            reply = server.routes.get(self.path, (404, "404 page not found"))
        status, content = reply(body) if callable(reply) else reply
        if callable(content):
            content(self.wfile)
            return
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/html" if isinstance(content, str) else "application/json"
        )
        self.send_header("Content-Length", str(len(data)))
        for name, value in server.retry_after.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *args):
        pass
