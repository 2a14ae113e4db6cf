"""Private Exim, Sendmail and OpenSMTPD.

Making one may fetch its packages. Start it inside private_network(), which it cannot leave.
"""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from rigs.machine import PATIENCE, accepts, wait_for
from rigs.mail_server import MailServer
from rigs.unpacked import environment_for, unpack

HOST = "mx.example.test"
FIRST_ACCOUNT = 64900  # a server's accounts have names only inside its namespace

# Runs in mount and host name namespaces of its own, so the machine's files stay as they are.
LAUNCH = """\
set -e
hostname {host}
for file in passwd group hosts; do mount --bind {folder}/$file /etc/$file; done
for place in /run /var/spool /var/lib; do mount -t tmpfs -o mode=755 none $place; done
{command}
"""


class UnpackedServer(MailServer):
    """Delivers all mail for example.test to one Maildir. `snippet` goes into its configuration."""

    packages: tuple[str, ...]
    accounts: tuple[str, ...] = ()

    def __init__(self, folder: Path, snippet: str) -> None:
        super().__init__(folder / self.packages[0])
        self.snippet = snippet
        self.root = unpack(*self.packages)
        self.config = self.folder / "server.conf"
        self.mailer = self.folder / "deliver"
        self._process: subprocess.Popen[bytes] | None = None
        for part in "tmp", "new":
            (self.maildir / part).mkdir(parents=True)
            (self.maildir / part).chmod(0o777)
        self.mailer.write_text(f"#!/bin/sh\ncd {self.maildir} && /bin/cat >tmp/$$ && /bin/mv tmp/$$ new/\n")
        self.mailer.chmod(0o755)

    def configure(self) -> str:
        """Writes the configuration, and returns shell commands that end by becoming the server."""
        raise NotImplementedError

    def start(self) -> None:
        (self.folder / "hosts").write_text(f"127.0.0.1 {HOST} localhost\n")
        for file, line in ("passwd", "{0}:x:{1}:{1}::/:/bin/false\n"), ("group", "{0}:x:{1}:\n"):
            added = "".join(line.format(name, uid) for uid, name in enumerate(self.accounts, FIRST_ACCOUNT))
            (self.folder / file).write_text(Path("/etc", file).read_text() + added)
        script = LAUNCH.format(host=HOST, folder=self.folder, command=self.configure())
        with self.log_file.open("wb") as log:
            self._process = subprocess.Popen(["unshare", "--mount", "--uts", "sh", "-c", script],
                                             env=environment_for(self.root), stdin=subprocess.DEVNULL,
                                             stdout=log, stderr=log, start_new_session=True)
        wait_for(self._answers, f"{self.packages[0]} to start")

    def stop(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait(PATIENCE)

    def _answers(self) -> bool:
        assert self._process and self._process.poll() is None, f"the server ended at start:\n{self.log()}"
        return accepts(f"inet:127.0.0.1:{self.port}")


class Exim(UnpackedServer):
    """Takes any AUTH PLAIN."""

    packages = ("exim4-daemon-heavy",)
    accounts = ("Debian-exim",)

    def configure(self) -> str:
        self.config.write_text(f"""\
primary_hostname = {HOST}
spool_directory = /var/spool/exim4
log_file_path = {self.folder}/log/%s
local_interfaces = 127.0.0.1.{self.port}
keep_environment = LD_LIBRARY_PATH
exim_path = {self.folder}/exim
deliver_drop_privilege
tls_advertise_hosts =
host_lookup =
acl_smtp_rcpt = accept
acl_smtp_data = data
begin acl
data:
{self.snippet}
  accept
begin routers
all:
  driver = accept
  transport = save
begin transports
save:
  driver = pipe
  command = {self.mailer}
  message_prefix =
  message_suffix =
  user = Debian-exim
begin authenticators
PLAIN:
  driver = plaintext
  server_prompts = :
  server_condition = true
  server_set_id = $auth2
""")
        shutil.copyfile(self.root / "usr/sbin/exim4", self.folder / "exim")
        (self.folder / "exim").chmod(0o755)
        return (f"install -d -o Debian-exim /var/spool/exim4 {self.folder}/log\n"
                f"exec {self.folder}/exim -C {self.config} -bdf")


class Sendmail(UnpackedServer):
    packages = ("sendmail-bin", "sendmail-cf", "m4")

    def configure(self) -> str:
        macros = self.root / "usr/share/sendmail/cf"
        (self.folder / "switch").write_text("hosts files\n")
        self.config.write_text(f"""\
include(`{macros}/m4/cf.m4')
OSTYPE(`linux')
define(`confDOMAIN_NAME', `{HOST}')
define(`confSERVICE_SWITCH_FILE', `{self.folder}/switch')
define(`confTO_IDENT', `0')
define(`confDONT_PROBE_INTERFACES', `True')
define(`confDONT_BLAME_SENDMAIL', `RunProgramInUnsafeDirPath')
define(`confQUEUE_LA', `1000')
define(`confREFUSE_LA', `1000')
define(`LOCAL_MAILER_PATH', `{self.mailer}')
undefine(`ALIAS_FILE')
FEATURE(`nocanonify')
FEATURE(`accept_unresolvable_domains')
FEATURE(`no_default_msa')
DAEMON_OPTIONS(`Family=inet,Addr=127.0.0.1,Port={self.port}')
{self.snippet}
dnl Takes mail for any name, and does not re-encode it after the filter has run.
MODIFY_MAILER_FLAGS(`LOCAL', `lsDFMPrmn8')
MAILER(`local')
MAILER(`smtp')
LOCAL_CONFIG
Cwexample.test
""")
        return (f"mkdir -m 700 /var/spool/mqueue\nm4 -D_CF_DIR_={macros}/ {self.config} >/run/sendmail.cf\n"
                f"exec {self.root}/usr/libexec/sendmail/sendmail -C /run/sendmail.cf -bD")


class OpenSmtpd(UnpackedServer):
    packages = ("opensmtpd",)
    accounts = ("opensmtpd", "opensmtpq")

    def configure(self) -> str:
        self.config.write_text(f"""\
{self.snippet}
listen on 127.0.0.1 port {self.port} filter "junkd"
table everyone {{ "@" = "nobody" }}
action "save" mda "{self.mailer}" virtual <everyone>
match from any for domain "example.test" action "save"
""")
        return ("mkdir -p /var/lib/opensmtpd/empty\nmount -t tmpfs -o mode=755 none /usr/libexec\n"
                f"cp -r {self.root}/usr/libexec/opensmtpd /usr/libexec/\n"
                f"exec {self.root}/usr/sbin/smtpd -d -f {self.config}")
