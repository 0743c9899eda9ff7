"""Drives a stock Firefox over WebDriver BiDi, since Playwright needs a build of its own."""

import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

ENTER, CONTROL, ALT = "\ue007", "\ue009", "\ue00a"
_PREFERENCES = (
    "media.navigator.streams.fake",
    "media.navigator.permission.disabled",
    "media.cubeb.force_mock_context",  # Without a sound card, its audio clock would stand still.
    "network.dns.disabled",
)


@contextmanager
def firefox(program, profile):
    """Its microphone gives a steady tone."""
    profile.mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{x}", true);\n' for x in _PREFERENCES))
    command = [program, "--headless", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            address = next(line for line in process.stdout if "ws://" in line).split()[-1]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", context=self.context, wait="complete")

    def until(self, expression):
        """The value of some JavaScript, once it is truthy."""
        where = {"target": {"context": self.context}, "awaitPromise": True}
        for _ in range(600):
            value = self.call("script.evaluate", expression=expression, **where).get("result", {})
            if value.get("value"):
                return value
            time.sleep(0.1)
        shown = self.call("script.evaluate", expression="document.body.innerText", **where)
        raise AssertionError(f"{expression} never held: {shown['result']['value']}")

    def shows(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def click(self, text):
        every = "[...document.querySelectorAll('a, label, button:enabled')]"
        found = f"{every}.find((x) => x.innerText.includes({json.dumps(text)}))"
        node = self.until(f"{found}?.scrollIntoView({{block: 'center'}}), {found}")
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press])

    def type(self, keys, holding=""):
        strokes = [("keyDown", x) for x in holding]
        strokes += [(kind, x) for x in keys for kind in ("keyDown", "keyUp")]
        strokes += [("keyUp", x) for x in holding]
        self._act("key", [{"type": kind, "value": x} for kind, x in strokes])

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.call("input.performActions", context=self.context, actions=[source])
