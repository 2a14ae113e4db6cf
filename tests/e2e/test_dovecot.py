"""Which moves teach, on this machine's Dovecot and on 2.4, with and without a namespace prefix."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from rigs.debian13 import Debian13
from rigs.dovecot import MAIL_ACCOUNT, Dovecot, Mailbox, localise
from rigs.junkd import Daemon
from rigs.lessons import lesson_counts
from rigs.machine import private_network
from rigs.made_up_mail import MailMaker

USER = "ann@example.test"
RELEASED = Path(__file__).parent / "dovecot-0.1.0"  # what admins have copied from that release
BINS = "Éléments supprimés", "Elementos eliminados", "Корзина", "Kosz", "TRASH", "Ruslafata"


@dataclass
class Site:
    junkd: Daemon
    dovecot: Dovecot
    prefix: str
    mail: MailMaker
    ann: Mailbox = None

    @contextmanager
    def running(self):
        with self.dovecot, self.dovecot.login(USER) as self.ann:
            yield
        assert not re.search("Error|Panic", self.dovecot.log())

    def named(self, folder):
        return folder if folder == "INBOX" else self.prefix + folder.replace("/", self.prefix[-1:] or ".")

    def taught_by(self, action):
        before = lesson_counts(self.junkd)
        action()
        change = tuple(now - then for now, then in zip(lesson_counts(self.junkd), before))
        return {(0, 0): None, (1, 0): "spam", (0, 1): "ham", (-1, 1): "ham"}[change]

    def upload(self, folder):
        return self.taught_by(lambda: self.ann.append(self.mail.spam(), self.named(folder)))

    def move(self, source, target):
        """Returns what the move of a new message teaches."""
        message = self.mail.spam()
        self.ann.append(message, self.named(source))
        return self.taught_by(lambda: self.ann.move(message, self.named(source), self.named(target)))

    def copy_from_release(self, *files):
        for file in files:
            localise(Path(shutil.copy(RELEASED / file, self.dovecot.share / "dovecot" / file)),
                     self.dovecot.folder)

    def doctor(self):
        return self.dovecot.run(f"{self.dovecot.folder}/junkd doctor --dovecot-config {self.dovecot.config}")

    def mistakes(self):
        return re.findall(r"(?m)^MISTAKE +(moving mail .*) teaches nothing", self.doctor())


@pytest.fixture(params=["installed", pytest.param("Debian 13", marks=pytest.mark.slow)])
def site(request, prefix, scratch, trained, mail) -> Iterator[Site]:
    with ExitStack() as stack:
        system = None
        if request.param == "Debian 13":
            stack.enter_context(private_network())
            system = stack.enter_context(Debian13(scratch))
        trained.configure(mail_accounts=[MAIL_ACCOUNT])
        yield Site(trained.start(), Dovecot(scratch, trained, prefix, system), prefix, mail)


@pytest.mark.parametrize("prefix", ["", "INBOX.", "INBOX/", "Mail/"])
def test_the_shipped_files_file_spam_and_teach_both_ways(site, mail):
    junk = site.named("Junk")
    with site.running():
        tagged = b"X-Spam-Flag: YES\n" + mail.spam()
        assert site.taught_by(lambda: site.dovecot.deliver(tagged, USER)) is None
        assert site.ann.folder_of(tagged, junk) == junk
        assert site.taught_by(lambda: site.ann.move(tagged, junk, "INBOX")) == "ham"
        assert site.move("INBOX", "Junk") == site.upload("Junk") == "spam"
        assert site.move("Junk", "Archive") == "ham"
        assert site.move("Junk", "Bin") is site.move("INBOX", "Archive") is site.upload("INBOX") is None
    assert site.mistakes() == [] and "95-junkd.conf" not in site.doctor()


@pytest.mark.parametrize("prefix", ["", "INBOX."])
def test_only_a_folder_that_cannot_be_a_bin_takes_a_rescue(site):
    with site.running():
        for folder in *BINS, "Trash/Work", "Junk/2020", "Archive/Spam", "Drafts", '--user=bob $(x) ${user}':
            assert site.move("Junk", folder) is None, folder
        for folder in "Archive/2026", "Attic", "receipts", "Работа":
            assert site.move("Junk", folder) == "ham", folder
        site.junkd.configure(kept_folders=["Acme"])
        assert site.move("Junk", "Acme/Offers") == "ham"


@pytest.mark.parametrize("prefix", ["", "INBOX."])
def test_the_junk_folders_of_mail_clients_teach(site):
    with site.running():
        for folder in "Junk E-mail", "SPAM", "Courrier indésirable", "СПАМ", "迷惑メール":
            assert (site.move("INBOX", folder), site.move(folder, "INBOX")) == ("spam", "ham"), folder
        for folder in "Junkers", "Lists/Spam", "Trash/Junk":
            assert site.move("INBOX", folder) is site.move(folder, "INBOX") is None, folder


@pytest.mark.parametrize("prefix", [""])
def test_files_copied_from_the_first_release_go_on_teaching(site):
    site.copy_from_release(site.dovecot.wiring.name, "bin/junkd-learn")
    with site.running():
        assert (site.move("INBOX", "Junk"), site.move("Junk", "INBOX")) == ("spam", "ham")
        assert site.move("Junk", "Attic") == "ham"
        for folder in *BINS, "Bin":
            assert site.move("Junk", folder) is None, folder
    assert site.mistakes() == [] and "Junk E-mail" in site.doctor()

    site.copy_from_release("sieve/learn-ham.sieve", "sieve/learn-spam.sieve")
    shutil.rmtree(site.dovecot.homes / "ann" / "junkd-sieve")
    with site.running():
        assert (site.move("INBOX", "Spam"), site.move("Spam", "INBOX")) == ("spam", "ham")
    assert site.mistakes() == [] and "teaches good mail" in site.doctor()


@pytest.mark.parametrize("prefix", ["INBOX."])
@pytest.mark.parametrize("prefixed", [(), ("to",), ("from",), ("to", "from")], ids=str)
def test_doctor_agrees_with_dovecot_on_rules_that_name_junk(site, prefixed):
    site.copy_from_release(site.dovecot.wiring.name)
    text = site.dovecot.wiring.read_text()
    for end in prefixed:
        rule = {"to": "^mailbox |_name = ", "from": "^imapsieve_from |_from = "}[end]
        text = re.sub(f"(?m)({rule})Junk", r"\1INBOX.Junk", text)
    site.dovecot.wiring.write_text(text)
    with site.running():
        taught = {"into": site.move("INBOX", "Junk"), "out of": site.move("Junk", "INBOX")}
    untaught = " or ".join(f"{way} INBOX.Junk" for way, lesson in taught.items() if not lesson)
    assert site.mistakes() == ([f"moving mail {untaught}"] if untaught else [])


@pytest.mark.parametrize("prefix", [""])
def test_doctor_finds_a_rule_that_dovecot_passes_over(site):
    """2.3 stops at a gap in the numbers, and 2.4 takes a script without a cause for one of delivery."""
    text = site.dovecot.wiring.read_text()
    site.dovecot.wiring.write_text(text.replace("mailbox1", "mailbox2").replace("cause = copy append", ""))
    with site.running():
        assert site.move("INBOX", "Junk") is site.move("Junk", "INBOX") is None
    assert site.mistakes() == ["moving mail into Junk or out of Junk"]
