"""A private Postfix on loopback. It has no SMTP client, so nothing can leave the machine."""

import pwd
import shutil
import subprocess
from pathlib import Path

from rigs.machine import PATIENCE, accepts, needs_root, wait_for
from rigs.mail_server import MailServer

SERVICES = """\
127.0.0.1:{port} inet n - {chroot} - - smtpd
cleanup unix n - {chroot} - 0 cleanup
pickup unix n - n 60 1 pickup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
lmtp unix - - n - - lmtp
virtual unix - n n - - virtual
proxymap unix - - n - - proxymap
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
retry unix - - n - - error
showq unix n - n - - showq
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


class Postfix(MailServer):
    """Takes mail for example.test and hands it to `lmtp_port`, or else to one Maildir for all recipients.

    `snippet` is text for main.cf, and `settings` are further parameters.
    """

    def __init__(self, folder: Path, milter: str | None = None, lmtp_port: int | None = None,
                 chroot: bool = False, snippet: str = "", **settings: object) -> None:
        needs_root("Postfix")
        super().__init__(folder / "postfix")
        self.etc = self.folder / "etc"
        self.queue = self.folder / "queue"
        self._master: subprocess.Popen[bytes] | None = None
        for part in "etc", "queue", "data", "mail":
            (self.folder / part).mkdir(parents=True)
        shutil.chown(self.folder / "data", "postfix")
        shutil.chown(self.folder / "mail", "nobody")

        nobody = pwd.getpwnam("nobody")
        parameters: dict[str, object] = {
            "compatibility_level": "3.6",
            "queue_directory": self.queue, "data_directory": self.folder / "data",
            "maillog_file_prefixes": self.folder, "maillog_file": self.log_file,
            "myhostname": "mx.example.test", "mydestination": "", "alias_maps": "", "alias_database": "",
            "inet_interfaces": "127.0.0.1", "inet_protocols": "ipv4", "mynetworks": "127.0.0.1/32",
            "smtpd_peername_lookup": "no", "smtp_dns_support_level": "disabled",
            "lmtp_dns_support_level": "disabled", "default_transport": "error:no relaying",
            "local_header_rewrite_clients": "", "in_flow_delay": "0", "message_size_limit": 50_000_000,
            "virtual_mailbox_domains": "example.test",
        }
        if lmtp_port:
            parameters["virtual_transport"] = f"lmtp:inet:[127.0.0.1]:{lmtp_port}"
        else:
            parameters |= {"virtual_mailbox_base": self.maildir.parent,
                           "virtual_mailbox_maps": "static:inbox/",
                           "virtual_uid_maps": f"static:{nobody.pw_uid}",
                           "virtual_gid_maps": f"static:{nobody.pw_gid}"}
        if milter:
            parameters["smtpd_milters"] = milter
        lines = [f"{name} = {value}\n" for name, value in (parameters | settings).items()]
        (self.etc / "main.cf").write_text("".join(lines) + snippet)
        (self.etc / "master.cf").write_text(SERVICES.format(port=self.port, chroot="y" if chroot else "n"))
        # Postfix waits for a main.cf that is only seconds old to settle.
        subprocess.run(["touch", "-d", "1 minute ago", *self.etc.iterdir()], check=True)

    def command(self, program: str, *arguments: str) -> str:
        """Runs one of Postfix's own programs on this instance."""
        return subprocess.run([f"/usr/sbin/{program}", "-c", str(self.etc), *arguments], check=True,
                              text=True, stdout=subprocess.PIPE, timeout=PATIENCE).stdout

    def start(self) -> "Postfix":
        # `postfix start` would do the same, after seconds of checks on the installed files.
        for part in ("active bounce corrupt defer deferred flush hold incoming maildrop private public saved "
                     "trace").split():
            (self.queue / part).mkdir(exist_ok=True)
            shutil.chown(self.queue / part, "postfix", "postdrop")
        (self.queue / "maildrop").chmod(0o1730)
        (self.queue / "pid").mkdir(exist_ok=True)
        master = Path(self.command("postconf", "-h", "daemon_directory").strip()) / "master"
        self._master = subprocess.Popen([str(master), "-c", str(self.etc)], stdin=subprocess.DEVNULL)
        wait_for(self._answers, "Postfix to start")
        return self

    def stop(self) -> None:
        if self._master:
            self._master.terminate()
            self._master.wait(PATIENCE)

    def _answers(self) -> bool:
        assert self._master and self._master.poll() is None, f"Postfix ended at start:\n{self.log()}"
        return accepts(f"inet:127.0.0.1:{self.port}")
