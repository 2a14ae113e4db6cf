"""A private Dovecot on loopback, wired to junkd by the files in config/dovecot."""

import imaplib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from rigs.junkd import BINARY, Junkd
from rigs.machine import PATIENCE, REPOSITORY, accepts, free_port, needs_root, wait_for
from rigs.made_up_mail import crlf, header_values

MAIL_ACCOUNT = "nobody"
PASSWORD = "secret"

COMMON = """\
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
protocols = imap lmtp
listen = 127.0.0.1
ssl = no
sendmail_path = /bin/false
postmaster_address = postmaster@example.test
service imap-login {{
  inet_listener imap {{
    port = {imap_port}
  }}
}}
service lmtp {{
  inet_listener lmtp {{
    port = {lmtp_port}
  }}
}}
service auth {{
  unix_listener {folder}/sasl {{
    mode = 0666
  }}
}}
namespace inbox {{
  inbox = yes
  mailbox Bin {{
    auto = create
    special_use = \\Trash
  }}
}}
"""

BY_VERSION = {
    "2.3": """\
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={account} gid=nogroup home={folder}/home/%n
}}
""",
    "2.4": """\
dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
mail_driver = maildir
mail_home = {folder}/home/%{{user | username}}
mail_path = ~/Maildir
mail_uid = {account}
mail_gid = nogroup
passdb static {{
  password = {password}
}}
userdb static {{
}}
""",
}


def install_wiring(folder: Path, junkd: Junkd) -> Path:
    """Lays config/ out in `folder` as the package does under /usr, for this state. Returns share/junkd."""
    share = folder / "share"
    shutil.copytree(REPOSITORY / "config", share)
    # Other accounts may have no way into the checkout.
    program = shutil.copy(BINARY, folder / "junkd-program")
    launcher = folder / "junkd"
    launcher.write_text(f'#!/bin/sh\nexec {program} "$@" {shlex.join(junkd.flags)}\n')
    launcher.chmod(0o755)
    for file in [*share.glob("dovecot/**/*"), *share.glob("forwarding/*")]:
        if file.is_file():
            text = file.read_text().replace("/usr/share/junkd", str(share))
            file.write_text(text.replace("/usr/bin/junkd", str(launcher)))
    return share


class Dovecot:
    """Any user name logs in. Without `junkd` there is no Sieve at all. A context manager, like Postfix."""

    def __init__(self, folder: Path, junkd: Junkd | None = None) -> None:
        needs_root("Dovecot")
        self.folder = folder / "dovecot"
        self.config = self.folder / "dovecot.conf"
        self.homes = self.folder / "home"
        self.imap_port, self.lmtp_port = free_port(), free_port()
        self._master: subprocess.Popen[bytes] | None = None
        self.homes.mkdir(parents=True)
        shutil.chown(self.homes, MAIL_ACCOUNT)

        version = subprocess.check_output(["/usr/sbin/dovecot", "--version"], text=True)[:3]
        text = (BY_VERSION[version] + COMMON).format(
            folder=self.folder, account=MAIL_ACCOUNT, password=PASSWORD,
            imap_port=self.imap_port, lmtp_port=self.lmtp_port)
        if b"__asan_init" in BINARY.read_bytes():
            text += "default_vsz_limit = 200T\n"  # junkd inherits it, and the sanitizer reserves terabytes
        if junkd:
            self.share = install_wiring(self.folder, junkd)
            self.wiring = self.share / "dovecot" / f"junkd-{version}.conf"
            text += f"!include {self.wiring}\n"
        self.config.write_text(text)

    def log(self) -> str:
        return (self.folder / "dovecot.log").read_text(errors="replace")

    def login(self, user: str) -> "Mailbox":
        return Mailbox(self.imap_port, user)

    def __enter__(self) -> "Dovecot":
        self._master = subprocess.Popen(["/usr/sbin/dovecot", "-F", "-c", str(self.config)],
                                        stdin=subprocess.DEVNULL)
        wait_for(self._answers, "Dovecot to start")
        return self

    def __exit__(self, *_: object) -> None:
        assert self._master
        self._master.terminate()
        self._master.wait(PATIENCE)

    def _answers(self) -> bool:
        assert self._master and self._master.poll() is None, "Dovecot ended at start"
        return accepts(f"inet:127.0.0.1:{self.lmtp_port}")


class Mailbox:
    """One user's mail, through IMAP. Messages are found by their Message-ID."""

    def __init__(self, port: int, user: str, password: str = PASSWORD) -> None:
        self.imap = imaplib.IMAP4("127.0.0.1", port, PATIENCE)
        self.imap.login(user, password)

    def folder_of(self, message: bytes) -> str:
        """Waits until the message is in INBOX or Junk, and says which."""
        return wait_for(lambda: next((name for name in ("INBOX", "Junk") if self._find(message, name)), None),
                        "a delivery")

    def append(self, message: bytes, folder: str) -> None:
        self.imap.create(f'"{folder}"')
        assert self.imap.append(f'"{folder}"', r"(\Seen)", "", crlf(message))[0] == "OK"

    def move(self, message: bytes, source: str, target: str, command: str = "MOVE") -> None:
        self.imap.create(f'"{target}"')
        assert self.imap.uid(command, self._find(message, source), f'"{target}"')[0] == "OK"

    def expunge(self, message: bytes, folder: str) -> None:
        assert self.imap.uid("STORE", self._find(message, folder), "+FLAGS", r"(\Deleted)")[0] == "OK"
        assert self.imap.expunge()[0] == "OK"

    def _find(self, message: bytes, folder: str) -> str:
        """Selects the folder and returns the message's UID there, or nothing."""
        if self.imap.select(f'"{folder}"')[0] != "OK":
            return ""
        message_id = re.sub("[<>]", "", header_values(message, "Message-ID")[0])
        return str(self.imap.uid("SEARCH", "HEADER", "Message-ID", f'"{message_id}"')[1][0], "ascii")

    def __enter__(self) -> "Mailbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.imap.logout()
