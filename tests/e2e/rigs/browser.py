"""Headless Chromium, kept off the network."""

import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from rigs.machine import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--lang=en-US"]


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"{name} is not on the PATH; `./dev test` installs it"
    return path


class Browser:
    """Whatever looks for something on the page waits until it is there."""

    def __init__(self, folder: Path) -> None:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in [*FLAGS, f"--user-data-dir={folder}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
            options.add_argument(flag)
        self.driver: Any = webdriver.Chrome(service=Service(program("chromedriver")), options=options)

    def emulate(self, width: int = 1200, height: int = 800, scheme: str = "light") -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def all(self, selector: str) -> list[WebElement]:
        """As the page is now."""
        return list(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def find(self, selector: str, text: str = "") -> WebElement:
        def look() -> WebElement | None:
            try:
                return next((element for element in self.all(selector) if text in element.text), None)
            except StaleElementReferenceException:
                return None

        return wait_for(look, f"{selector} with {text!r}")

    def go_to(self, view: str) -> None:
        self.find("nav a", view).click()
        self.find("h1", view)

    def press(self, *keys: str) -> None:
        actions: Any = webdriver.ActionChains
        actions(self.driver).send_keys(*keys).perform()

    def complaints(self) -> list[str]:
        """Script errors and breaches of the content security policy since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]
