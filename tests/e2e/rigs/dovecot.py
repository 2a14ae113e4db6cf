"""A private Dovecot on loopback, wired to junkd by the files in config/dovecot."""

import base64
import imaplib
import re
import shlex
import shutil
import smtplib
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from rigs.debian13 import Debian13
from rigs.junkd import BINARY, Junkd, environment
from rigs.machine import PATIENCE, REPOSITORY, accepts, free_port, needs_root, wait_for
from rigs.made_up_mail import MailMaker, crlf, header_values
from rigs.mail_server import SENDER

MAIL_ACCOUNT = "nobody"
PASSWORD = "secret"

COMMON = """\
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
protocols = imap lmtp
listen = 127.0.0.1
mail_fsync = never
sendmail_path = /bin/false
postmaster_address = postmaster@example.test
service imap-login {{
  inet_listener imap {{
    port = {imap_port}
  }}
  inet_listener imaps {{
    port = {imaps_port}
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
  prefix = {prefix}
  separator = {separator}
  mailbox Bin {{
    auto = create
    special_use = \\Trash
  }}
  mailbox Attic {{
    special_use = \\Archive
  }}
}}
"""

# What each version needs, for each thing that a rig can be asked for.
BY_VERSION = {
    "2.3": {
        "always": """\
mail_location = {driver}:~/{mail_folder}
passdb {{
  driver = static
  args = password={password}
}}
""",
        "any user": """\
userdb {{
  driver = static
  args = uid={account} gid=nogroup home={folder}/home/%n
}}
""",
        "listed users": """\
userdb {{
  driver = passwd-file
  args = {folder}/users
  default_fields = uid={account} gid=nogroup home={folder}/home/%n
}}
""",
        "tls": """\
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/key.pem
""",
        "lz4": """\
mail_plugins = zlib
plugin {{
  zlib_save = lz4
}}
""",
        "mail_crypt": """\
mail_plugins = mail_crypt
plugin {{
  mail_crypt_global_private_key = <{folder}/key.pem
  mail_crypt_global_public_key = <{folder}/public.pem
  mail_crypt_save_version = 2
}}
""",
    },
    "2.4": {
        "always": """\
dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
mail_driver = {driver}
mail_home = {folder}/home/%{{user | username}}
mail_path = ~/{mail_folder}
mail_uid = {account}
mail_gid = nogroup
passdb static {{
  password = {password}
}}
""",
        "any user": """\
userdb static {{
}}
""",
        "listed users": """\
userdb passwd-file {{
  passwd_file_path = {folder}/users
}}
""",
        "tls": """\
ssl_server_cert_file = {folder}/certificate.pem
ssl_server_key_file = {folder}/key.pem
""",
        "lz4": """\
mail_plugins = mail_compress
mail_compress_write_method = lz4
""",
        "mail_crypt": """\
mail_plugins = mail_crypt
crypt_global_public_key_file = {folder}/public.pem
crypt_global_private_key main {{
  crypt_private_key_file = {folder}/key.pem
}}
""",
    },
}


def make_certificate(folder: Path) -> Path:
    """One for 127.0.0.1 that signs itself, beside key.pem and public.pem."""
    folder.mkdir(exist_ok=True)
    subprocess.run("""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 30 \
                        -subj /CN=junkd-test -addext subjectAltName=IP:127.0.0.1 \
                        -keyout key.pem -out certificate.pem
                      openssl pkey -in key.pem -pubout -out public.pem
                      chmod 644 key.pem""", shell=True, cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


def localise(file: Path, folder: Path) -> None:
    """Gives a shipped file the paths of what install_wiring() has put in `folder`."""
    text = file.read_text().replace("/usr/share/junkd", str(folder / "share"))
    file.write_text(text.replace("/usr/bin/junkd", str(folder / "junkd")))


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
            localise(file, folder)
    return share


class Dovecot:
    """Any user name logs in. Without `junkd` there is no Sieve at all. A context manager, like Postfix.

    It is this machine's Dovecot, or that of `system`. `prefix` is the namespace's, and ends in its separator.
    With `users`, only they exist, and can be listed. `features` are keys of BY_VERSION.
    """

    def __init__(self, folder: Path, junkd: Junkd | None = None, prefix: str = "",
                 system: Debian13 | None = None, users: Sequence[str] = (), driver: str = "maildir",
                 features: Sequence[str] = ()) -> None:
        needs_root("Dovecot")
        self.folder = folder / "dovecot"
        self.config = self.folder / "dovecot.conf"
        self.homes = self.folder / "home"
        self.imap_port, self.imaps_port, self.lmtp_port = free_port(), free_port(), free_port()
        self._system = system
        self._master: subprocess.Popen[bytes] | None = None
        self.homes.mkdir(parents=True)
        shutil.chown(self.homes, MAIL_ACCOUNT)

        self.version = self.run("/usr/sbin/dovecot --version")[:3]
        (self.folder / "users").write_text("".join(f"{user}:::::::\n" for user in users))
        if {"tls", "mail_crypt"} & set(features):
            self.certificate = make_certificate(self.folder)
        parts = ["always", "listed users" if users else "any user", *features]
        text = "".join([*(BY_VERSION[self.version][part] for part in parts), COMMON]).format(
            driver=driver, mail_folder="Maildir" if driver == "maildir" else driver,
            folder=self.folder, account=MAIL_ACCOUNT, password=PASSWORD,
            prefix=prefix, separator=prefix[-1:] or ".",
            imap_port=self.imap_port, imaps_port=self.imaps_port, lmtp_port=self.lmtp_port)
        text += "ssl = yes\n" if "tls" in features else "ssl = no\n"
        if b"__asan_init" in BINARY.read_bytes():
            text += "default_vsz_limit = 200T\n"  # junkd inherits it, and the sanitizer reserves terabytes
        if junkd:
            self.share = install_wiring(self.folder, junkd)
            self.wiring = self.share / "dovecot" / f"junkd-{self.version}.conf"
            text += f"!include {self.wiring}\n"
            if system:
                system.lend_libraries(BINARY)
        self.config.write_text(text)

    def run(self, script: str) -> str:
        """Runs a shell script where this Dovecot is installed, and returns what it printed."""
        output = self._start(script, stdout=subprocess.PIPE).communicate(timeout=PATIENCE)[0]
        return output.decode()

    def doveadm(self, *arguments: str) -> str:
        return self.run(f"doveadm -c {self.config} {shlex.join(arguments)}")

    def deliver(self, message: bytes, user: str) -> None:
        with smtplib.LMTP("127.0.0.1", self.lmtp_port, "client.example", timeout=PATIENCE) as client:
            client.sendmail(SENDER, [user], crlf(message))

    def log(self) -> str:
        return (self.folder / "dovecot.log").read_text(errors="replace")

    def login(self, user: str) -> "Mailbox":
        return Mailbox(self.imap_port, user)

    def __enter__(self) -> "Dovecot":
        self._master = self._start(f"exec /usr/sbin/dovecot -F -c {self.config}")
        wait_for(self._answers, "Dovecot to start")
        return self

    def __exit__(self, *_: object) -> None:
        assert self._master
        self.run(f"kill $(cat {self.folder}/run/master.pid)")  # its id as its own system knows it
        self._master.wait(PATIENCE)

    def _start(self, script: str, stdout: int | None = None) -> "subprocess.Popen[bytes]":
        if self._system:
            return self._system.start(script, stdin=subprocess.DEVNULL, stdout=stdout)
        return subprocess.Popen(["bash", "-ec", script], env=environment(), stdin=subprocess.DEVNULL,
                                stdout=stdout)

    def _answers(self) -> bool:
        assert self._master and self._master.poll() is None, "Dovecot ended at start"
        # It opens its ports one by one, and then writes this file.
        return (self.folder / "run/master.pid").exists() and accepts(f"inet:127.0.0.1:{self.lmtp_port}")


def quoted(folder: str) -> str:
    """The name as IMAP wants it, in modified UTF-7 (RFC 3501, 5.1.3)."""
    def encoded(run: re.Match[str]) -> str:
        return "&" + base64.b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    return '"' + re.sub("[^ -~]+", encoded, folder) + '"'


class Mailbox:
    """One user's mail, through IMAP. Messages are found by their Message-ID."""

    def __init__(self, port: int, user: str, password: str = PASSWORD) -> None:
        self.imap = imaplib.IMAP4("127.0.0.1", port, PATIENCE)
        # imaplib sends a message's last line end by itself, which would wait for an acknowledgement.
        self.imap.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.imap.login(quoted(user), password)

    def folder_of(self, message: bytes, junk: str = "Junk") -> str:
        """Waits until the message is in INBOX or Junk, and says which."""
        return wait_for(lambda: next((name for name in ("INBOX", junk) if self._find(message, name)), None),
                        "a delivery")

    def append(self, message: bytes, folder: str, flags: str = r"\Seen", days_ago: int = 0) -> None:
        self.imap.create(quoted(folder))
        arrived = imaplib.Time2Internaldate(time.time() - days_ago * 86400)
        assert self.imap.append(quoted(folder), f"({flags})", arrived, crlf(message))[0] == "OK"

    def live_in(self, mail: MailMaker, each: int, prefix: str = "") -> tuple[int, int]:
        """Leaves what weeks of use do. Returns how much of it is sure to be spam, and to be good."""
        for make, folder, flags in [(mail.ham, "INBOX", r"\Seen"), (mail.ham, "INBOX", r"\Seen \Answered"),
                                    (mail.ham, prefix + "Attic", r"\Seen"),
                                    (mail.spam, prefix + "Junk", r"\Seen"),
                                    (mail.spam, "INBOX", ""), (mail.spam, "INBOX", r"\Seen \Deleted"),
                                    (mail.spam, prefix + "Bin", r"\Seen"),
                                    (mail.ham, prefix + "Drafts", r"\Seen \Draft")]:
            for number in range(each):
                self.append(make(), folder, flags, days_ago=5 + number % 20)
        return each, 3 * each

    def move(self, message: bytes, source: str, target: str, command: str = "MOVE") -> None:
        self.imap.create(quoted(target))
        assert self.imap.uid(command, self._find(message, source), quoted(target))[0] == "OK"

    def expunge(self, message: bytes, folder: str) -> None:
        assert self.imap.uid("STORE", self._find(message, folder), "+FLAGS", r"(\Deleted)")[0] == "OK"
        assert self.imap.expunge()[0] == "OK"

    def _find(self, message: bytes, folder: str) -> str:
        """Selects the folder and returns the message's UID there, or nothing."""
        if self.imap.select(quoted(folder))[0] != "OK":
            return ""
        message_id = re.sub("[<>]", "", header_values(message, "Message-ID")[0])
        return str(self.imap.uid("SEARCH", "HEADER", "Message-ID", f'"{message_id}"')[1][0], "ascii")

    def __enter__(self) -> "Mailbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.imap.logout()
