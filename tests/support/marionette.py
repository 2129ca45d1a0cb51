"""Lets Selenium drive Firefox without geckodriver, which Debian 12 does not have.

Firefox itself serves the commands of WebDriver over Marionette, its protocol of JSON messages that
each follow their length and a colon. Only the commands' names differ from Selenium's.
"""
import atexit
import json
import pathlib
import socket
import subprocess
import tempfile
import time

NAMES = dict(newSession="NewSession", get="Navigate", getCurrentUrl="GetCurrentURL", goBack="Back",
             goForward="Forward", refresh="Refresh", w3cExecuteScript="ExecuteScript",
             w3cExecuteScriptAsync="ExecuteAsyncScript", findElement="FindElement",
             clickElement="ElementClick", sendKeysToElement="ElementSendKeys",
             getElementText="GetElementText", getElementRect="GetElementRect",
             actions="PerformActions", setWindowRect="SetWindowRect", screenshot="TakeScreenshot",
             setTimeouts="SetTimeouts", quit="DeleteSession")
PREFERENCES = {"marionette.port": 0, "marionette.navigate-after-click.enabled": False,
               "network.dns.disabled": True, "browser.dom.window.dump.enabled": True}
SECONDS = 120  # for any one step, since the machine may be loaded


class Marionette:
    """A headless Firefox, offline and with a new profile, as a command executor of Selenium."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        profile = pathlib.Path(self.folder.name)
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        with open(profile / "log", "w") as output:
            self.log = open(output.name, errors="replace")
            self.process = subprocess.Popen(
                ["firefox-esr", "--headless", "--marionette", "--offline", "--profile", profile],
                env={"HOME": str(profile), "PATH": "/usr/bin:/bin"}, stdout=output, stderr=output)
        atexit.register(self.process.kill)  # for when a failure comes before `close`
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + SECONDS
        while not (port.exists() and port.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Firefox did not start: {self.log.read()}")
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), SECONDS) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()  # its greeting

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        given = {name: value for name, value in (parameters or {}).items() if name != "sessionId"}
        message = json.dumps([0, 1, "WebDriver:" + NAMES[command], given]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{error['error']}: {error['message']}")
        return result if "value" in (result or {}) else {"value": result}

    def close(self):
        self.stream.close()
        self.process.terminate()
        self.process.wait()
        self.log.close()
        self.folder.cleanup()
