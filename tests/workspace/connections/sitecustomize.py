"""On the PYTHONPATH, makes every Python process note each host that it looks up or connects to."""

import os
import sys


def note(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and type(arguments[1]) is tuple):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.environ["CONNECTIONS_LOG"], "a") as log:  # noqa: PTH123
            log.write(f"{host.decode() if isinstance(host, bytes) else host}\n")


sys.addaudithook(note)
