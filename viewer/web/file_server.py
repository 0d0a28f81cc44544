"""Serves a folder with Python's own file server, and says where to find it.

Usage: file_server.py FOLDER ADDRESS PORT
"""

import contextlib
import functools
import socket
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

EVERY_ADDRESS = "0.0.0.0"


class Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a reload shows a new build
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are worth a line."""


def serve(folder: str, address: str, port: int) -> None:
    try:
        server = ThreadingHTTPServer((address, port), functools.partial(Handler, directory=folder))
    except OSError as error:
        sys.exit(f"Cannot serve on port {port}: {error.strerror}. Choose another with --port.")
    print(f"Open http://127.0.0.1:{server.server_port}/ and stop with Ctrl-C.", flush=True)
    if address == EVERY_ADDRESS:
        print(
            f"On another device, open http://{socket.gethostname()}:{server.server_port}/"
            " or put this computer's address on the network in place of its name.",
            flush=True,
        )
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]))
