"""Headless Chromium and Firefox, for the tests of pages."""
import json
import os
import shutil

from marionette import SECONDS, Marionette

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]


class Driven:
    """What the two have in common. Selenium is imported late, since only the full tests have it."""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.driver.quit()

    def load(self, address):
        """Loads a page afresh, even if only its fragment is new."""
        self.driver.get("about:blank")
        self.driver.get(address)
        self.settle()

    def settle(self):
        """Waits until what has been asked for is drawn."""
        self.driver.execute_async_script(
            "const next = (then) => requestAnimationFrame(() => setTimeout(then));"
            "next(() => next(arguments[0]))")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        """The text of each visible element."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter((e) => e.checkVisibility()).map((e) => e.textContent)", selector)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def point(self, selector, *shares):
        """Moves the mouse to a share of an element's width; with two, drags between them."""
        from selenium.webdriver import ActionChains
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        first, *others = [round((share - 0.5) * element.rect["width"]) for share in shares]
        actions = ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, first, 0)
        for offset in others:
            actions.click_and_hold().move_to_element_with_offset(element, offset, 0).release()
        actions.perform()
        self.settle()


class Browser(Driven):
    """Chromium."""

    def __init__(self):
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Chromium's sandbox refuses to start as root.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.set_script_timeout(SECONDS)

    def open(self, path, fragment="", width=1280, height=800, dark=False):
        command = self.driver.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride",
                dict(width=width, height=height, deviceScaleFactor=1, mobile=False))
        scheme = dict(name="prefers-color-scheme", value="dark" if dark else "light")
        command("Emulation.setEmulatedMedia", dict(features=[scheme]))
        self.load(path.as_uri() + fragment)

    def complaints(self):
        """What the console has shown, and what was requested besides pages, since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        requests = [event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"
                    and event["params"]["documentURL"].startswith("file:")
                    and event["params"]["type"] != "Document"]
        return ([entry["message"] for entry in self.driver.get_log("browser")]
                + [url for url in requests if not url.startswith("data:")])


class Firefox(Driven):
    def __init__(self):
        from selenium import webdriver
        self.marionette = Marionette()
        self.driver = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())
        self.driver.set_script_timeout(SECONDS)

    def open(self, path, fragment=""):
        self.load(path.as_uri() + fragment)

    def complaints(self):
        """The errors of pages since the last call."""
        return [line for line in self.marionette.log if "JavaScript error: file:" in line]
