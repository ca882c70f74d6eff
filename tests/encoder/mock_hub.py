"""A loopback server that implements the Hugging Face Hub's file download API."""

import hashlib
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer

REPOSITORY = "lab/encoder"
COMMIT = "1" * 40


class MockHub(HTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.files = files
        self.unavailable_names = set()
        self.requested_names = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"


class _RequestHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._send_headers()

    def do_GET(self):
        self.wfile.write(self._send_headers())

    def log_message(self, *_):
        pass

    def _send_headers(self):
        """Send the status and the headers, and return the body."""
        status, headers, body = self._create_response()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        return body

    def _create_response(self):
        repository, _, file_path = self.path[1:].partition("/resolve/")
        revision, _, name = file_path.partition("/")
        if repository != REPOSITORY:
            return HTTPStatus.UNAUTHORIZED, {"X-Error-Code": "RepoNotFound"}, b""
        if revision not in ("main", COMMIT):
            return HTTPStatus.NOT_FOUND, {"X-Error-Code": "RevisionNotFound"}, b""
        self.server.requested_names.append(name)
        if name in self.server.unavailable_names:
            return HTTPStatus.SERVICE_UNAVAILABLE, {}, b""
        headers = {"X-Repo-Commit": COMMIT}
        if name not in self.server.files:
            headers["X-Error-Code"] = "EntryNotFound"
            return HTTPStatus.NOT_FOUND, headers, b""
        body = self.server.files[name]
        headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()}"'
        return HTTPStatus.OK, headers, body
