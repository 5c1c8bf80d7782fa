"""A loopback proxy in front of the test's own MLflow server, which spoils the requests that it is told to."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOSE_REPLY, REFUSE, HANG, FAIL_AFTER, LATE = "lose the reply", "refuse", "hang", "500 after it landed", "land late"


class Proxy:
    """`fault(method, path)` gives None, a status to answer in the server's place, or one of the words above."""

    def __init__(self, port):
        self.fault = lambda method, path: None
        self.seen, self.late = [], []
        self.released = threading.Event()
        self._port, proxy = port, self

        class Handler(BaseHTTPRequestHandler):
            def handle_request(self):
                proxy._handle(self)

            do_GET = do_POST = do_PUT = handle_request

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.uri = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def down(self):
        self.fault = lambda method, path: REFUSE

    def up(self):
        self.fault = lambda method, path: None

    def once(self, ending, fault):
        """Spoil the next request whose path ends so."""
        left = [fault]
        self.fault = lambda method, path: left.pop() if left and path.endswith(ending) else None

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def forward(self, method, path, body, kind):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as server:
            server.request(method, path, body, {"Content-Type": kind})
            reply = server.getresponse()
            return reply.status, reply.read()

    def _handle(self, client):
        body = client.rfile.read(int(client.headers.get("Content-Length", 0)))
        request = client.command, client.path, body, client.headers.get("Content-Type", "application/json")
        fault = self.fault(client.command, client.path)
        self.seen.append((client.path, fault))
        if fault == HANG:
            self.released.wait()
        if fault == LATE:
            self.late.append(request)
        if fault in (REFUSE, HANG, LATE):
            return
        status, content = (fault, b"spoiled") if isinstance(fault, int) else self.forward(*request)
        if fault != LOSE_REPLY:
            client.send_response(500 if fault == FAIL_AFTER else status)
            client.send_header("Content-Length", str(len(content)))
            client.end_headers()
            client.wfile.write(content)
