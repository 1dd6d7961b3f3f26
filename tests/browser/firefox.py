"""The system's Firefox, driven over WebDriver BiDi. Playwright drives only a build of its own."""

import base64
import json
import os
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

import pytest
import websocket

from tests.browser.conftest import PATIENCE


class Tab:
    """`errors` has what the page's scripts have thrown or logged as an error."""

    def __init__(self, connection):
        self._connection, self._ids, self.errors = connection, count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._connection.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        while (reply := json.loads(self._connection.recv()))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path):
        self._call(
            "browsingContext.navigate", context=self._context, url=path.as_uri(), wait="complete"
        )

    def evaluate(self, expression):
        """The value of some JavaScript, which may await, by way of JSON."""
        source = f"(async () => JSON.stringify(({expression}) ?? null))()"
        target = {"context": self._context}
        reply = self._call("script.evaluate", expression=source, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def wait_for(self, expression):
        deadline = time.monotonic() + PATIENCE / 3
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, (expression, self.errors)
            time.sleep(0.05)

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def drag(self, start, end):
        first, last = (
            {"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [first, down, last, up])

    def scroll(self, place, pixels):
        x, y = map(round, place)
        self._act("wheel", [{"type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels}])

    def type(self, text):
        self._act(
            "key", [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        )

    def screenshot(self, path):
        png = self._call("browsingContext.captureScreenshot", context=self._context)["data"]
        with open(path, "wb") as file:
            file.write(base64.b64decode(png))


@contextmanager
def firefox(profile):
    """Yield a tab of a headless Firefox that keeps all its files in the folder `profile`."""
    found = map(shutil.which, ("firefox-esr", "firefox"))
    path = os.environ.get("SBC_LAB_FIREFOX") or next(filter(None, found), None)
    if path is None:
        pytest.fail("no Firefox on PATH: install it, or name it in SBC_LAB_FIREFOX")
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    log, server = profile / "firefox.log", profile / "WebDriverBiDiServer.json"
    with log.open("w") as output:
        env = os.environ | {"HOME": str(profile)}
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (server.exists() and server.read_text().endswith("}")):
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"Firefox did not start:\n{log.read_text()}")
            time.sleep(0.2)
        address = f"ws://127.0.0.1:{json.loads(server.read_text())['ws_port']}/session"
        options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
        with closing(websocket.create_connection(address, PATIENCE, **options)) as connection:
            yield Tab(connection)
    finally:
        process.kill()
        process.wait()
