"""An HTTP server that keeps what is posted to it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    """Answers each path with its status in `answers`; at /slow, only once it is released."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answers, self.released = [], {}, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def summaries(self, path):
        return [json.loads(body)["data"]["summary"] for at, _, body in self.requests if at == f"/{path}"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/slow":
            self.server.released.wait(60)
        self.send_response(self.server.answers.get(self.path, 200))
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass
