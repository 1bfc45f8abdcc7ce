"""Runs trials against `jevcompat mock`, inside the sealed namespace. JSON in, JSON out.

The mock speaks plain HTTP, so a TLS front relays for it. It names itself as the model, which no
pin can match, so the front renames it and leaves every other byte alone.
"""

import json
import os
import re
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import shell
from core.gate.key import parse_key
from shell.testing import enabling
from shell.transport import HttpsTransport
from tests.support.loopback import LoopbackServer
from tests.support.standin import DUMMY_KEY, HOST, authority

MOCKS_NAME = b'"jevcompat-mock-0.1"'


class Front(LoopbackServer):
    def __init__(self, port, model):
        super().__init__()
        self.replies = []
        self._port = port
        self._name = json.dumps(model).encode().ljust(len(MOCKS_NAME)) if model else MOCKS_NAME
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority().issue_cert(HOST).configure_cert(self._tls)

    def serve(self, peer, number):
        with self._tls.wrap_socket(peer, server_side=True) as tls, tls.makefile("rb") as stream:
            head = b"".join(iter(stream.readline, b"\r\n"))
            body = stream.read(int(re.search(rb"Content-Length: (\d+)", head)[1]))
            with socket.create_connection(("127.0.0.1", self._port)) as mock:
                mock.sendall(head + b"\r\n" + body)
                reply = b"".join(iter(lambda: mock.recv(65536), b""))
            self.replies.append(re.sub("Date: .*\n", "", reply.decode()))
            tls.sendall(reply.replace(MOCKS_NAME, self._name))


def run_trial(executable, faults, key, model, given, rename):
    words = [executable, "mock", "--port=0", *(f"--fault={fault}" for fault in faults)]
    words += [f"--key={key}"] if key else []
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as mock:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", mock.stderr.readline())[1])
            with Front(port, model if rename else None) as front:
                effects = shell.Effects(
                    credentials=lambda grant: parse_key(DUMMY_KEY, "the test"),
                    resolver=lambda host, port: [front.address],
                    transport=HttpsTransport(),
                )
                config = enabling("judge", model=model, timeout_seconds=30)
                annotation = shell.run(
                    "judge", given, config=config, allow_export=True, effects=effects
                )
        finally:
            mock.kill()
    return {"annotation": annotation.to_dict(), "replies": front.replies}


if __name__ == "__main__":
    bundle = Path.home() / "front.pem"
    authority().cert_pem.write_to_path(bundle)
    os.environ["SSL_CERT_FILE"] = str(bundle)
    json.dump([run_trial(sys.argv[1], **trial) for trial in json.load(sys.stdin)], sys.stdout)
