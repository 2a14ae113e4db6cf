"""`train --mailboxes` through doveadm and over IMAP, on this machine's Dovecot and on 2.4."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from rigs.clock import clock_ahead
from rigs.debian13 import Debian13
from rigs.dovecot import PASSWORD, Dovecot, make_certificate
from rigs.junkd import BINARY, Junkd
from rigs.lessons import lesson_counts
from rigs.machine import PATIENCE, free_port, private_network
from rigs.made_up_mail import write_maildir
from rigs.relay import relay

ANN, BOB = "ann@example.test", "bob@example.test"

on_both_versions = pytest.mark.parametrize(
    "system", ["installed", pytest.param("debian13", marks=[pytest.mark.slow, pytest.mark.unsanitized])],
    indirect=True)
from_both_sources = pytest.mark.parametrize("source", ["dovecot", "imaps"])


@dataclass
class Site:
    junkd: Junkd
    dovecot: Dovecot
    system: Debian13 | None

    def imaps(self, port=None, host="127.0.0.1"):
        return [f"imaps://{ANN}@{host}:{port or self.dovecot.imaps_port}",
                "--password-file", self.junkd.folder / "password", "--ca-file", self.dovecot.certificate]

    def attempt(self, source, **options):
        """`source` is "dovecot", "imaps" or a list of arguments."""
        source = self.imaps() if source == "imaps" else [source] if source == "dovecot" else source
        arguments = ["train", "--json", "--mailboxes", *map(str, source)]
        if not self.system:
            env = {"CONFIG_FILE": str(self.dovecot.config)} | options.pop("env", {})
            return self.junkd.run(*arguments, check=False, env=env, **options)
        process = self.system.start(f"CONFIG_FILE={self.dovecot.config} junkd "
                                    + shlex.join(arguments + self.junkd.flags),
                                    stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def train(self, source, **options):
        """Returns what each user's folders have taught."""
        result = self.attempt(source, **options)
        assert result.returncode == 0, result
        return {(folder["user"], folder["folder"]): (folder["spam"], folder["ham"])
                for folder in json.loads(result.stdout)["folders"] if folder["spam"] + folder["ham"]}

    def failure(self, source, code=None, **options):
        result = self.attempt(source, **options)
        assert result.returncode == code if code else result.returncode > 0, result
        assert PASSWORD.encode() not in result.stdout + result.stderr
        return result.stderr.decode()

    def live_in(self, user, mail, each=3, prefix=""):
        with self.dovecot.login(user) as mailbox:
            return mailbox.live_in(mail, each, prefix)

    def all_flags(self):
        return self.dovecot.doveadm("fetch", "-A", "mailbox uid flags", "all")


@pytest.fixture
def system(request, scratch):
    with ExitStack() as stack:
        if getattr(request, "param", "installed") == "debian13":
            stack.enter_context(private_network())
            debian13 = stack.enter_context(Debian13(scratch))
            debian13.carry_in(BINARY)
            yield debian13
        else:
            yield None


@pytest.fixture
def start(scratch, system):
    with ExitStack() as stack:
        def started(users=(ANN,), features=(), more="", **options):
            dovecot = Dovecot(scratch, system=system, users=users, features=["tls", *features], **options)
            dovecot.config.write_text(dovecot.config.read_text() + more)
            (scratch / "password").write_text(PASSWORD + "\n")
            return Site(Junkd(scratch), stack.enter_context(dovecot), system)

        yield started


@on_both_versions
@pytest.mark.parametrize("driver, features", [("maildir", []), ("sdbox", []), ("mdbox", []),
                                              ("mbox", []),
                                              ("mdbox", ["lz4"]), ("sdbox", ["mail_crypt"])])
def test_dovecot_gives_every_user_in_every_format_and_then_only_what_is_new(start, mail, driver, features):
    site = start([ANN, BOB, "unused@example.test"], features, driver=driver)
    for user in ANN, BOB:
        site.live_in(user, mail)
    stored = b"".join(file.read_bytes() for file in site.dovecot.homes.rglob("*") if file.is_file())
    assert {"lz4": b"Dovecot-LZ4", "mail_crypt": b"CRYPTED", "": b"Message-ID"}["".join(features)] in stored

    before = site.all_flags()
    assert site.train("dovecot") == {(user, folder): counts for user in (ANN, BOB) for folder, counts in
                                     [("INBOX", (0, 6)), ("Attic", (0, 3)), ("Junk", (3, 0))]}
    assert "\\Recent" in before and site.all_flags() == before
    assert site.train("dovecot") == {}

    site.dovecot.doveadm("move", "-u", BOB, "Junk", "mailbox", "INBOX", "uid", "1")
    site.dovecot.doveadm("flags", "add", "-u", ANN, "\\Answered \\Seen", "mailbox", "INBOX", "uid", "7")
    assert site.train("dovecot") == {(BOB, "Junk"): (1, 0), (ANN, "INBOX"): (0, 1)}
    assert lesson_counts(site.junkd) == (7, 18)


@on_both_versions
def test_imap_changes_no_flag_and_then_gives_only_what_is_new(start, mail):
    site = start()
    site.live_in(ANN, mail)
    with site.dovecot.login(ANN) as ann:
        ann.append(mail.ham(), "INBOX", "\\Flagged", days_ago=9)  # is read by junkd, but must stay unseen
    before = site.all_flags()
    assert site.train("imaps") == {(ANN, "INBOX"): (0, 7), (ANN, "Attic"): (0, 3), (ANN, "Junk"): (3, 0)}
    assert "\\Recent" in before and site.all_flags() == before
    assert site.train("imaps") == {}
    site.dovecot.doveadm("flags", "add", "-u", ANN, "\\Answered", "mailbox", "INBOX", "uid", "7")
    assert site.train("imaps") == {(ANN, "INBOX"): (0, 1)}


@on_both_versions
@from_both_sources
def test_special_use_comes_before_names_and_others_mail_is_left_out(start, mail, scratch, system, source):
    public = write_maildir(scratch / "public" / ".Work", [mail.ham()]).parent
    subprocess.run(["chown", "-R", "nobody", public], check=True)
    place = f"mail_path = {public}" if system else f"location = maildir:{public}"
    site = start(prefix="INBOX.", more=f"""
        namespace inbox {{
          mailbox "Böse Post" {{
            special_use = \\Junk
          }}
          mailbox Work {{
            special_use = \\Trash
          }}
        }}
        namespace everybody {{
          type = public
          prefix = Public.
          separator = .
          {place}
        }}
        """)
    with site.dovecot.login(ANN) as ann:
        for folder in "INBOX.Böse Post", "INBOX.Work", "INBOX.Attic", "Public.Work":
            ann.append(mail.spam(), folder, days_ago=9)
    assert site.train(source) == {(ANN, "INBOX.Böse Post"): (1, 0), (ANN, "INBOX.Attic"): (0, 1)}


@on_both_versions
@from_both_sources
def test_odd_names_stay_text_and_each_message_arrives_as_it_is(start, mail, scratch, source):
    users = [ANN] if source == "imaps" else ["-u", "a*", ANN]
    folders = ["-A", "Attic.a*", "Attic.ab", "Attic.%", "Attic.$(id) ;'x'", "Attic.{5}", "Attic.Gelöscht"]
    site = start(users, more="auth_username_chars =\n")
    frames = (b"\x0c\nann@example.test\nuid: 2\nsize.physical: 9\ntext:\nA: b\n\nc\nmailbox-guid: 0\n"
              b")\nj4 OK done\n* 2 FETCH (UID 2 BODY[]<0> {3}\n\xe9t\xe9 \xff in Latin-1\n")
    messages = []
    for user in users:
        with site.dovecot.login(user) as mailbox:
            for folder in folders:
                messages.append(mail.novel(like="ham") + frames + b"long line\n" * 30_000 * (folder == "-A"))
                mailbox.append(messages[-1], folder, "\\Seen \\Answered", days_ago=9)
    assert site.train(source) == {(user, folder): (0, 1) for user in users for folder in folders}
    site.junkd.run("train", "--ham", write_maildir(scratch / "same", messages))
    assert lesson_counts(site.junkd) == (0, len(messages))


@on_both_versions
@from_both_sources
def test_what_is_broken_is_named_stops_nothing_else_and_is_read_once_mended(start, mail, source):
    site = start([ANN, "aaron@example.test"])
    for user in ANN, "aaron@example.test":
        site.live_in(user, mail)
    site.all_flags()  # has Dovecot note the dates
    maildir = site.dovecot.homes / "ann" / "Maildir"
    broken = [site.dovecot.homes / "aaron", maildir / ".Attic" / "cur", min((maildir / "cur").iterdir())]
    for path in broken:
        path.chmod(0)
    errors = site.failure(source)
    assert "Attic" in errors and "1 of 6 messages cannot be read" in errors
    assert ("aaron" in errors and "Permission denied" in errors) == (source == "dovecot")
    assert lesson_counts(site.junkd) == (3, 5)

    for path in broken:
        path.chmod(0o700)
    site.train(source)
    assert lesson_counts(site.junkd) == ((6, 18) if source == "dovecot" else (3, 9))


def test_an_unchanged_store_takes_the_same_few_processes_whatever_its_size(start, mail, scratch):
    users = [f"user{number}@example.test" for number in range(5)]
    site = start(users)
    for user in users:
        site.live_in(user, mail, each=1)
    site.train("dovecot")
    counter = scratch / "doveadm"
    counter.write_text(f'#!/bin/sh\necho >>{scratch}/runs\nexec /usr/bin/doveadm "$@"\n')
    counter.chmod(0o755)
    site.train("dovecot", env={"PATH": str(scratch)})
    assert (scratch / "runs").read_text() == "\n" * 3


@on_both_versions
def test_a_userdb_that_cannot_list_its_users(start):
    assert "a static one cannot list" in start(users=()).failure("dovecot", os.EX_UNAVAILABLE)


def test_dovecot_that_is_stopped_closed_to_the_caller_or_not_installed(scratch):
    dovecot = Dovecot(scratch, users=[ANN])
    program = shutil.copy(BINARY, scratch)

    def error(*before, **options):
        result = subprocess.run([*before, program, "train", "--mailboxes", "dovecot", *Junkd(scratch).flags],
                                env=os.environ | {"CONFIG_FILE": str(dovecot.config)}, text=True,
                                capture_output=True, **options)
        return result.returncode, result.stderr

    code, text = error()
    assert code == os.EX_UNAVAILABLE and "Dovecot must be running" in text
    with dovecot:
        code, text = error(user="daemon", group="daemon")
        assert code == os.EX_NOPERM and "as root" in text
        code, text = error("unshare", "--mount", "sh", "-ec",
                           'mount --bind /dev/null /usr/bin/doveadm; exec "$@"', "sh")
        assert code == os.EX_UNAVAILABLE and "doveadm is not installed" in text


def test_no_password_goes_to_a_server_with_the_wrong_certificate(start, scratch):
    site = start()
    by_system_authorities = site.imaps()[:-2]
    by_another = [*site.imaps()[:-1], make_certificate(scratch / "other")]
    for source in by_system_authorities, by_another, site.imaps(host="localhost"):
        assert "is not trusted" in site.failure(source, os.EX_NOPERM)
    assert ANN not in site.dovecot.log()
    site.train(by_system_authorities, env={"SSL_CERT_FILE": str(site.dovecot.certificate)})


def test_the_password_comes_from_a_file_as_users_save_it(start, scratch):
    site = start(more="auth_failure_delay = 0\nauth_mechanisms = cram-md5 plain\n")
    file = scratch / "password"
    file.write_bytes(b"\xef\xbb\xbf" + PASSWORD.encode() + b"\r\n\r\n")
    site.train("imaps")
    assert "--password-file" in site.failure(site.imaps()[:1], os.EX_USAGE)
    in_address = site.imaps()[0].replace(ANN, f"{ANN}:{PASSWORD}")
    assert "leave the password out" in site.failure([in_address, *site.imaps()[1:]], os.EX_USAGE)

    file.write_text(PASSWORD + " \n")
    errors = site.failure("imaps", os.EX_NOPERM)
    assert "refused the login" in errors and "ends with a space" in errors


def test_a_port_that_is_closed_or_without_tls(start):
    site = start()
    for port in free_port(), site.dovecot.imap_port:
        assert f"cannot log in to 127.0.0.1:{port}" in site.failure(site.imaps(port), os.EX_UNAVAILABLE)


@on_both_versions
def test_reading_goes_on_after_each_dropped_connection(start, mail):
    site = start()
    sure = site.live_in(ANN, mail, each=40)
    drops = []
    with relay(site.dovecot.imaps_port, 40_000, drops.append) as port:
        site.train(site.imaps(port))
    assert len(drops) >= 3 and lesson_counts(site.junkd) == sure


def test_a_new_uidvalidity_in_a_run_or_between_runs_mixes_up_no_messages(start, mail):
    site = start()

    def fill_junk():
        with site.dovecot.login(ANN) as ann:
            for _ in range(60):
                ann.append(mail.spam(), "Junk", days_ago=9)

    def renumber(_):
        site.dovecot.doveadm("mailbox", "delete", "-u", ANN, "Junk")
        fill_junk()

    fill_junk()
    once = iter([renumber])
    with relay(site.dovecot.imaps_port, 40_000, lambda client: next(once, id)(client)) as port:
        assert "UIDVALIDITY" in site.failure(site.imaps(port))
        assert lesson_counts(site.junkd) == (0, 0)  # the first messages are read only as a sample
        assert site.train(site.imaps(port)) == {(ANN, "Junk"): (60, 0)}

        site.dovecot.doveadm("mailbox", "update", "-u", ANN, "--uid-validity", "7", "Junk")
        report = json.loads(site.attempt(site.imaps(port)).stdout)
    assert report["already_known"] == 60 and lesson_counts(site.junkd) == (60, 0)


@pytest.mark.unsanitized
def test_a_server_that_only_trickles_is_given_up(start, mail, scratch):
    site = start()
    site.live_in(ANN, mail, each=20)
    clock = scratch / "clock"
    clock.write_text("+0d")

    def trickle(client):
        clock.write_text("+1d")
        client.sendall(b"x")
        while client.recv(1000):
            pass

    env = {"LD_PRELOAD": clock_ahead(0)["LD_PRELOAD"], "FAKETIME_TIMESTAMP_FILE": str(clock),
           "FAKETIME_NO_CACHE": "1"}
    with relay(site.dovecot.imaps_port, 20_000, trickle) as port:
        assert "has not answered within" in site.failure(site.imaps(port), os.EX_UNAVAILABLE, env=env)


def test_no_other_command_loads_the_imap_library():
    assert "libcurl" not in subprocess.check_output(["ldd", BINARY], text=True)
