"""Has junkd 0.1.0 store made-up mail in each of its formats, and packs that up for test_upgrade.py.

    /usr/bin/python3 tests/e2e/make_stored.py

    mail/        the messages by name; ham/ and spam/ are the site's training
    stopped/     a state as the daemon left it; some of its lessons have lost their features
    killed/      the same lessons, the latest of them only in the write-ahead log
    backup.db    the same, from `junkd backup`
    log.sql      the same, and one removal, as a cluster's log
    cut-off/     that cluster's host, with LATER in its outbox
    spool/       LATER as spooled feedback
    notes.json   the feedback that stands, and the listing at first and after each undo of the newest batch
"""

import json
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from rigs.made_up_mail import MailMaker, write_maildir
from rigs.postgres import Postgres, wait_until_in_step
from rigs.release import ARCHIVE, Host, listing, released_program, with_subject

# The release keeps the features of one weightless lesson of each class for each 64 kB of this.
SMALL_MODEL_MB = 2
TRAINING_OF_EACH_CLASS = 110

# None has a word after a padded one: what the release made of that depends on the version of GMime.
SUBJECTS = {
    "koi8-word": b"=?koi8-r?B?78LFxCDXINDR1M7Jw9U=?=",
    "adjacent-words": b"=?koi8-r?B?78LFxCDX?=\n =?koi8-r?B?IN7B0w==?=",
    "iso-2022-word": b"=?ISO-2022-JP?B?GyRCPUVNVxsoQg==?=",
    "unknown-charset": b"=?x-mac-cyrillic?B?juHl5A==?=",
    "tagged-subject": b"[SPAM] [EXTERNAL] Caf\xe9",
}

# The message, its label and the user, in order.
FEEDBACK = [
    ("missed", "spam", ""),
    ("trusted", "spam", "tina"),
    ("wanted", "ham", "bob@example.test"),
    ("seconded", "spam", "carol"), ("seconded", "spam", "dave"),
    ("disputed", "spam", "carol"), ("disputed", "ham", "dave"),
    ("relabelled", "spam", "erin"), ("relabelled", "ham", "erin"), ("relabelled", "spam", "erin"),
    ("koi8-word", "ham", "alice"),
    *((name, "spam", "alice") for name in [*SUBJECTS, "attached-page"]),
]
LATER = [("later", "spam", "alice"), ("koi8-word", "ham", "alice"), ("adjacent-words", "forget", "alice"),
         ("attached-page", "forget", "alice")]


def with_page_attached(maker: MailMaker) -> bytes:
    """So large that junkd keeps, and spools, only a part of it."""
    text = " ".join(maker.word() for _ in range(60))
    return (f"From: {maker.word()}@post.example\nSubject: Invoice\nMessage-ID: <page@post.example>\n"
            f"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n{text}\n--b\n"
            "Content-Type: application/octet-stream; name=invoice.html\n\n<html>\n"
            + "<p>Sign in to see it.</p>\n" * 20_000 + "--b--\n").encode()


def write_mail(folder: Path) -> None:
    maker = MailMaker("stored")
    write_maildir(folder / "ham", (maker.ham() for _ in range(TRAINING_OF_EACH_CLASS)))
    write_maildir(folder / "spam", (maker.spam() for _ in range(TRAINING_OF_EACH_CLASS)))
    messages = {name: maker.novel(like="ham")
                for name in ("missed", "trusted", "seconded", "disputed", "relabelled", "later", "removed")}
    messages |= {name: with_subject(maker.novel(like="ham"), subject) for name, subject in SUBJECTS.items()}
    messages |= {"wanted": maker.novel(like="spam"), "attached-page": with_page_attached(maker)}
    for name, message in messages.items():
        (folder / name).write_bytes(message)


def teach(host: Host, mail: Path, feedback: list[tuple[str, str, str]], check: bool = True) -> None:
    for name, label, user in feedback:
        host.run("learn", label, "--user", user, mail / name, check=check)


def keep_database(host: Host, folder: Path) -> None:
    folder.mkdir(mode=0o711)
    for file in host.state.glob("junkd.db*"):
        shutil.copy(file, folder)


def store_alone(host: Host, out: Path) -> None:
    host.run("train", "--ham", out / "mail" / "ham", "--spam", out / "mail" / "spam")
    with host:
        teach(host, out / "mail", FEEDBACK)
        host.run("backup", out / "backup.db")
        host.kill()
        keep_database(host, out / "killed")
        host.start()
    keep_database(host, out / "stopped")
    assert (out / "killed" / "junkd.db-wal").stat().st_size > 0
    assert host.status()["spam_lessons"] > TRAINING_OF_EACH_CLASS < host.status()["ham_lessons"]
    with closing(sqlite3.connect(host.state / "junkd.db")) as database:
        assert database.execute("SELECT id FROM lessons EXCEPT SELECT lesson FROM features").fetchall()


def store_in_cluster(host: Host, postgres: Postgres, out: Path) -> None:
    host.configure(cluster=postgres.new_database())
    with host:
        wait_until_in_step(postgres, [host])
        teach(host, out / "mail", [("removed", "spam", ""), ("removed", "forget", "")])
        wait_until_in_step(postgres, [host])
        dump = subprocess.run(["pg_dump", "--no-owner", host.settings["cluster"]], capture_output=True,
                              check=True).stdout
        # Older versions of psql do not know these commands.
        (out / "log.sql").write_bytes(re.sub(rb"(?m)^\\(un)?restrict .*", b"", dump))
        postgres.stop()
        teach(host, out / "mail", LATER)
        assert host.status()["cluster"]["outbox"] == len(LATER)
    keep_database(host, out / "cut-off")


def store_in_spool(host: Host, out: Path) -> None:
    (host.state / "junkd.db").write_bytes(b"With a database that cannot be opened, feedback is spooled.")
    teach(host, out / "mail", LATER, check=False)
    assert len(list(shutil.copytree(host.state / "spool", out / "spool").iterdir())) == len(LATER)


def write_notes(host: Host, out: Path) -> None:
    listings = [listing(host)]
    while batches := listings[-1]["batches"]:
        host.run("undo", "--batch", batches[0]["batch"])
        listings.append(listing(host))
    standing = {(name, user): {"name": name, "label": label, "user": user} for name, label, user in FEEDBACK}
    (out / "notes.json").write_text(json.dumps({"feedback": list(standing.values()), "listings": listings}))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, out = Path(folder), Path(folder, "out")
        scratch.chmod(0o755)

        def host(name: str, copy_of: Path | None) -> Host:
            return Host(scratch / name, copy_of, released_program(), max_model_mb=SMALL_MODEL_MB)

        write_mail(out / "mail")
        store_alone(host("alone", None), out)
        with Postgres(scratch / "postgres") as postgres:
            store_in_cluster(host("member", out / "stopped"), postgres, out)
        store_in_spool(host("broken", out / "stopped"), out)
        write_notes(host("undoing", out / "stopped"), out)
        subprocess.run(["tar", "-cf", ARCHIVE, "--use-compress-program=xz -9e", "--sort=name", "--owner=0",
                        "--group=0", *sorted(path.name for path in out.iterdir())], cwd=out, check=True)


if __name__ == "__main__":
    main()
