"""The console in a real browser, against the real daemon."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from rigs.browser import Browser
from rigs.console_api import ConsoleApi
from rigs.junkd import Daemon
from rigs.machine import free_address, wait_for
from rigs.made_up_mail import MailMaker
from rigs.milter_client import scan

pytestmark = pytest.mark.unsanitized

VIEWS = ["Overview", "Recent", "Why", "Threshold", "Lessons"]


@pytest.fixture(scope="module")
def chromium(module_scratch: Path) -> Iterator[Browser]:
    browser = Browser(module_scratch)
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.complaints() == []


@pytest.fixture
def daemon(trained: Daemon) -> Daemon:
    trained.configure(http=free_address())
    return trained.start()


def sign_in(browser: Browser, daemon: Daemon) -> None:
    browser.driver.get(ConsoleApi(daemon).link)
    browser.find("h1", "Overview")


def with_subject(message: bytes, subject: str) -> bytes:
    return re.sub(rb"(?m)^Subject:.*", f"Subject: {subject}".encode(), message, count=1)


def test_signing_in_and_out(browser: Browser, daemon: Daemon) -> None:
    api = ConsoleApi(daemon)
    browser.driver.get(api.link.partition("#")[0])
    browser.find("#token").send_keys("not-the-token", Keys.ENTER)
    browser.find(".notice", "not this daemon's")
    browser.find("#token").send_keys(api.link, Keys.ENTER)
    browser.find("#readiness", "Ready.")

    browser.find("#sign-out").click()
    browser.driver.refresh()
    browser.find("h1", "Sign in")

    sign_in(browser, daemon)
    assert api.token not in browser.driver.current_url
    assert api.token not in daemon.log()


def test_find_read_why_correct_and_undo(browser: Browser, daemon: Daemon, mail: MailMaker) -> None:
    missed = with_subject(mail.novel(like="ham"), "Your parcel is waiting")
    for message in mail.ham(), missed, mail.spam():
        scan(daemon.milter, message)
    daemon.run("train", "--ham", "-", stdin=missed)
    ham_lessons = daemon.status()["ham_lessons"]
    sign_in(browser, daemon)
    browser.find(".legend li", "Spam")

    browser.go_to("Recent")
    assert len(browser.all(".mail li")) == 3
    browser.find("input[type=search]").send_keys("PARCEL")
    browser.find(".note", "1–1 of 1 message")
    browser.find(".mail a", "Your parcel is waiting").click()

    before = browser.find(".message .badge", "Ham").text
    rows = [row.text for row in browser.all(".waterfall th") if row.text]
    assert rows[0] == "Prior" and "Words" in rows and rows[-1] == "Posterior"
    assert browser.all(".clues.ham li")

    browser.find(".teach button", "Spam").click()
    browser.find(".message .badge", "Spam")
    assert daemon.classify(missed)["verdict"] == "spam"

    browser.find(".teach button", "Undo").click()
    browser.find(".message .badge", before)
    assert daemon.classify(missed)["verdict"] == "ham"
    assert daemon.status()["ham_lessons"] == ham_lessons


def test_markup_in_mail_stays_text(browser: Browser, daemon: Daemon, mail: MailMaker) -> None:
    markup = '<img src=x onerror="document.title=1"><script>alert(1)</script><a href="//a.example">&amp;</a>'
    message = with_subject(mail.spam(), markup)
    scan(daemon.milter, message, macros={"i": "<iframe>"})
    daemon.learn("ham", message, user="<iframe>bob")
    made_by_mail = "main :is(img, script, iframe, font, a:not([href^='#']))"

    sign_in(browser, daemon)
    browser.go_to("Recent")
    assert browser.find(".mail a").get_attribute("textContent") == markup
    assert browser.all(made_by_mail) == []

    browser.find(".mail a").click()
    assert browser.find(".message h2").text == markup
    browser.find("summary").click()
    browser.find("pre", markup)
    assert browser.all(made_by_mail) == []

    browser.go_to("Lessons")
    browser.find("#users a", "bob")
    assert browser.all(made_by_mail) == []


def test_pasted_and_uploaded_mail(browser: Browser, daemon: Daemon, mail: MailMaker, scratch: Path) -> None:
    sign_in(browser, daemon)
    browser.go_to("Why")
    browser.find("textarea").send_keys("\nSubject: Pasted\n\nThanks for the notes.")
    browser.find("button", "Explain").click()
    browser.find(".message h2", "Pasted")

    (scratch / "saved.eml").write_bytes(with_subject(mail.spam(), "Uploaded"))
    browser.all("input[type=file]")[0].send_keys(str(scratch / "saved.eml"))
    browser.find(".message h2", "Uploaded")
    browser.find(".message .badge", "Spam")
    browser.find(".teach button", "Ham").click()
    browser.find(".message .badge", "Ham")


def test_the_sliders_drive_the_picture(browser: Browser, daemon: Daemon) -> None:
    sign_in(browser, daemon)
    browser.go_to("Threshold")
    browser.find(".notice", "Too little data")
    assert browser.all(".reliability circle")

    browser.find("#prior").send_keys(Keys.HOME)
    wait_for(lambda: len(browser.all(".thousand :is(.caught, .missed)")) == 10, "1% of spam")
    assert len(browser.all(".thousand rect")) == 1000
    browser.find("#threshold").send_keys(Keys.END)
    forecast = ConsoleApi(daemon).get("threshold", prior=0.01, threshold=0.9999)["of_thousand"]
    wait_for(lambda: abs(len(browser.all(".thousand .caught")) - forecast["caught"]) <= 0.5, "the threshold")


def test_undoing_a_user_asks_first(browser: Browser, daemon: Daemon, mail: MailMaker) -> None:
    lessons = daemon.status()["spam_lessons"]
    for _ in range(2):
        daemon.learn("spam", mail.ham(), user="bob")
    sign_in(browser, daemon)
    browser.go_to("Lessons")
    browser.find("#users a", "bob").click()
    browser.find("a", "Everybody")
    assert len(browser.all("#batches tbody tr")) == 2

    browser.find("#users button").click()
    browser.find("dialog button", "Cancel").click()
    browser.find("#users button").click()
    browser.find("dialog button", "Forget 2 lessons").click()
    browser.find("#toast", "Took back 2 lessons")
    assert daemon.status()["spam_lessons"] == lessons


def test_teaching_by_keyboard_alone(browser: Browser, daemon: Daemon, mail: MailMaker) -> None:
    def tab_to(text: str) -> None:
        for _ in range(30):
            browser.press(Keys.TAB)
            if browser.driver.switch_to.active_element.text == text:
                return
        pytest.fail(f"Tab never reaches {text}")

    message = mail.novel(like="ham")
    scan(daemon.milter, message)
    sign_in(browser, daemon)
    tab_to("Recent")
    browser.press(Keys.ENTER)
    browser.find("h1", "Recent")
    tab_to("Spam")
    browser.press(Keys.ENTER)
    browser.find(".mail li", "Taught spam")
    browser.press(Keys.ENTER)  # the focus has moved to Undo
    browser.find("#toast", "Taken back")
    assert daemon.classify(message)["verdict"] == "ham"


def test_every_view_fits_a_phone(browser: Browser, daemon: Daemon, mail: MailMaker) -> None:
    def overflow() -> int:
        return browser.driver.execute_script("return document.documentElement.scrollWidth - innerWidth")

    scan(daemon.milter, with_subject(mail.spam(), "W" * 300))
    browser.emulate(360, 700, "dark")
    sign_in(browser, daemon)
    for view in VIEWS:
        browser.go_to(view)
        assert overflow() <= 0, view
    browser.go_to("Recent")
    browser.find(".mail a").click()
    browser.find(".waterfall")
    assert overflow() <= 0


def test_a_new_installation_says_what_it_lacks(browser: Browser, scratch: Path) -> None:
    with Daemon(scratch, http=free_address()) as daemon:
        sign_in(browser, daemon)
        browser.find("#readiness", daemon.status()["lacks"])
        for view, text in [("Recent", "No mail has been scanned"), ("Threshold", "Too little data"),
                           ("Lessons", "Nothing has been learnt")]:
            browser.go_to(view)
            browser.find("main", text)
