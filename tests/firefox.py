"""Drives a stock Firefox by its own protocol, Marionette. Playwright needs a patched build."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for one


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._read()  # its greeting
        self.send("NewSession")

    def _read(self):
        size = b"".join(iter(lambda: self._stream.read(1), b":"))
        return json.loads(self._stream.read(int(size)))

    def send(self, command, **values):
        message = json.dumps([0, 0, f"WebDriver:{command}", values]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def act(self, command, selector, **values):
        found = self.send("FindElement", using="css selector", value=selector)
        self.send(f"Element{command}", id=found[ELEMENT], **values)


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process, port = subprocess.Popen(command), profile / "MarionetteActivePort"
    try:
        deadline = time.monotonic() + 60
        while not (port.is_file() and port.read_text()):
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), 60) as connection:
            yield Firefox(connection.makefile("rwb"))
    finally:
        process.terminate()
        process.wait()
