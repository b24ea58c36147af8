"""A scripted HTTP server on loopback. It prints its URL, and logs requests to requests.ndjson.

The script, a file of one JSON object a line, gives the replies. A request gets the first whose
`when` is in its path or body, and whose `times` are not used up:
    content   text for an OpenAI reply, with `finish` as its finish_reason
    body      any JSON, or text as it is;  file: a file's bytes;  chunks: texts sent one by one
    status, headers, delay (before the reply), gap (between chunks)
    hang_up   close the connection soon after the reply, unannounced
    drop      close the connection without a reply;  cut: close it before the last chunk marker
"@AUTH@" in a reply stands for the request's credentials.
"""

import functools
import json
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOCK = threading.Lock()


@functools.cache
def replies_of(script):
    return [json.loads(line) for line in script.splitlines()]


def chunks_of(reply):
    if "file" in reply:
        with open(reply["file"], "rb") as file:
            return [file.read()]
    if "content" in reply:
        choice = {"message": {"content": reply["content"]}, "finish_reason": reply.get("finish", "stop")}
        return [json.dumps({"choices": [choice], "usage": reply.get("usage")}).encode()]
    body = reply.get("body", "")
    texts = reply.get("chunks", [body if isinstance(body, str) else json.dumps(body)])
    return [text.encode() * reply.get("repeat", 1) for text in texts]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def choose(self, body):
        with LOCK, open("requests.ndjson", "a", encoding="utf-8") as log:
            headers = {name.lower(): value for name, value in self.headers.items()}
            entry = {"time": time.time(), "path": self.path, "headers": headers, "port": self.client_address[1]}
            log.write(json.dumps({**entry, "body": json.loads(body) if body.startswith("{") else body}) + "\n")
            with open(sys.argv[1], encoding="utf-8") as script:
                replies = replies_of(script.read())
            reply = next(r for r in replies if r.get("when", "") in self.path + body and r.get("times") != 0)
            reply["times"] = reply.get("times", -1) - 1
            return reply

    def do_POST(self):
        reply = self.choose(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        time.sleep(reply.get("delay", 0))
        self.close_connection = bool(reply.get("drop") or reply.get("cut"))
        if reply.get("drop"):
            return
        self.send_response(reply.get("status", 200))
        for name, value in {**reply.get("headers", {}), "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, self.date_time_string(time.time() + 2) if value == "@SOON@" else value)
        self.end_headers()
        credentials = self.headers.get("Authorization") or self.headers.get("x-api-key") or ""
        for chunk in filter(None, chunks_of(reply)):
            chunk = chunk.replace(b"@AUTH@", credentials.encode())
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            time.sleep(reply.get("gap", 0))
        if not reply.get("cut"):
            self.wfile.write(b"0\r\n\r\n")
        if reply.get("hang_up"):
            time.sleep(0.05)
            self.close_connection = True

    do_GET = do_POST

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 256
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *_: None
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(f"http{'s' * (len(sys.argv) > 2)}://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
