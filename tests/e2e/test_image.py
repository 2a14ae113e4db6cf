"""The two images of the Dockerfile, built by buildah with no registry or engine."""

import json
import os
import platform
import shlex
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from rigs.dovecot import Mailbox
from rigs.machine import PATIENCE, REPOSITORY, accepts, needs_root, private_network, wait_for
from rigs.made_up_mail import header_values, write_maildir
from rigs.mail_server import send_by_smtp
from rigs.postfix import Postfix

pytestmark = [pytest.mark.image, pytest.mark.slow]

STORE = REPOSITORY / "build" / "images"  # kept, so that a second run reuses the layers
BASE = "docker.io/library/debian:bookworm-slim"


def buildah(*arguments):
    command = ["buildah", "--root", STORE / "root", "--runroot", STORE / "run", *arguments]
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


class Container:
    """Runs an image as an engine would: its user, variables and command, as PID 1, with one volume."""

    def __init__(self, image, volume, read_only):
        self.config = json.loads(buildah("inspect", "--type", "image", image))["Docker"]["config"]
        self.name = buildah("from", "--pull-never", image)
        self.root = Path(buildah("mount", self.name))
        (self.root / "etc" / "hosts").write_text("127.0.0.1 localhost junkd\n")
        self.mounts = f"""mount --bind {self.root} {self.root}
                          mount --rbind /dev {self.root}/dev
                          mount -t proc proc {self.root}/proc
                          mount --bind {volume} {self.root}/var/lib/junkd
                          mount -o remount,bind,{"ro" if read_only else "rw"} {self.root}"""

    def command(self, arguments, *variables):
        inside = ["chroot", f"--userspec={self.config['User']}", str(self.root),
                  "env", "-i", *self.config["Env"], *variables, *arguments]
        return ["unshare", "--mount", "--pid", "--fork", "sh", "-ec",
                f"{self.mounts}\nexec {shlex.join(inside)}"]

    def run(self, *arguments):
        return subprocess.run(self.command(arguments), capture_output=True, text=True, timeout=PATIENCE)

    def healthy(self):
        return self.run(*self.config["Healthcheck"]["Test"][1:]).returncode == 0

    @contextmanager
    def running(self, *variables):
        """Gives the process that waits for PID 1, and the latter's number outside."""
        arguments = (self.config["Entrypoint"] or []) + self.config["Cmd"]
        # As under an engine, the output is a pipe: Postfix opens /dev/stdout again.
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as log:
            command = self.command(arguments, *variables)
            process = subprocess.Popen(command, stdout=log.stdin, stderr=log.stdin)
            first = int(wait_for(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text, "PID 1"))
            try:
                yield process, first
            finally:
                if process.poll() is None:
                    os.kill(first, signal.SIGKILL)
                process.wait(PATIENCE)


def build(tag, *flags):
    print(buildah("bud", "--pull-never", "--isolation", "chroot", "--format", "docker", "--layers",
                  "-t", tag, *flags, REPOSITORY))


@pytest.fixture(scope="module")
def image(module_scratch):
    needs_root("buildah")
    if BASE not in buildah("images", "--format", "{{.Name}}:{{.Tag}}"):
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", module_scratch / "base"], check=True)
        base = buildah("from", "scratch")
        buildah("add", base, module_scratch / "base", "/")
        buildah("commit", "--rm", base, BASE)
    build("junkd")
    yield "junkd"
    buildah("rm", "--all")


@pytest.fixture
def volume(scratch):
    (scratch / "volume").mkdir(0o711)
    os.chown(scratch / "volume", 8895, 8895)
    return scratch / "volume"


@pytest.fixture
def junkd(image, volume, mail):
    container = Container(image, volume, read_only=True)
    write_maildir(container.root / "mnt" / "ham", (mail.ham() for _ in range(150)))
    write_maildir(container.root / "mnt" / "spam", (mail.spam() for _ in range(150)))
    trained = container.run("junkd", "train", "--ham", "/mnt/ham", "--spam", "/mnt/spam")
    assert trained.returncode == 0, trained.stderr
    return container


def test_the_image_filters_as_non_root_and_keeps_its_model(junkd, scratch, mail):
    assert not junkd.healthy()
    with private_network(), Postfix(scratch, "inet:127.0.0.1:8895") as postfix:
        for header in "X-Spam-Flag", "X-Trial":
            with junkd.running(f"JUNKD_FLAG_HEADER={header}") as (process, first):
                wait_for(junkd.healthy, "the health check")
                assert Path(f"/proc/{first}").stat().st_uid == 8895
                assert header_values(postfix.deliver(mail.spam()), header) == ["YES"]
                assert header_values(postfix.deliver(mail.ham()), header) == ["NO"]
                os.kill(first, signal.SIGTERM)
                assert process.wait(PATIENCE) == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX is an x86 extension")
def test_the_image_runs_on_a_processor_without_avx(junkd, volume):
    libraries = junkd.root / "usr/lib/x86_64-linux-gnu"
    # QEMU's own prefix for paths would lead into the store of images, which the state's owner cannot enter.
    result = subprocess.check_output(["qemu-x86_64", "-cpu", "qemu64", libraries / "ld-linux-x86-64.so.2",
                                      "--library-path", libraries, junkd.root / "usr/bin/junkd",
                                      "classify", "--json", "--state", volume, junkd.root / "mnt/spam"])
    assert {json.loads(line)["verdict"] for line in result.splitlines()} == {"spam"}


def test_feedback_reaches_junkd_from_the_mail_container(junkd, volume, mail):
    build("mail", "--target", "mail")
    server = Container("mail", volume, read_only=False)
    with private_network(), junkd.running("JUNKD_MAIL_ACCOUNTS=5000"), server.running():
        wait_for(lambda: junkd.healthy() and accepts("inet:127.0.0.1:25"), "both containers")
        with Mailbox(143, "ann@example.test", "example") as ann:
            missed = mail.novel(like="ham")
            copy = mail.near_copy(missed)
            send_by_smtp(25, missed, ["ann@example.test"])
            assert ann.folder_of(missed) == "INBOX"
            ann.move(missed, "INBOX", "Junk")
            send_by_smtp(25, copy, ["ann@example.test"])
            assert ann.folder_of(copy) == "Junk"
