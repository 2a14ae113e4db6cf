"""`train --mailboxes` on folders of Maildirs, and the same learning by `follow_maildirs`."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from rigs.accounts import hand_over, run_as
from rigs.clock import clock_ahead
from rigs.junkd import Junkd
from rigs.lessons import lesson_counts, wait_for_first_look
from rigs.machine import wait_for
from rigs.mail_store import file_in, move, tagged
from test_mail_files import DELIVERED, OUTSIDE, wrapped

NEWSLETTER = b"List-Unsubscribe: <https://shop.example/leave>\n"


@pytest.fixture
def junkd(scratch):
    return Junkd(scratch)


@pytest.fixture
def store(scratch):
    return scratch / "vmail"


@pytest.fixture
def ann(store):
    return store / "example.test" / "ann"


def some(make, count):
    return [make() for _ in range(count)]


def learnt(junkd, *arguments, **options):
    report = json.loads(junkd.run("train", "--json", "--mailboxes", *arguments, **options).stdout)
    return report["spam"], report["ham"]


def by_folder(report):
    return {(row["user"], row["folder"]): (row["spam"], row["ham"]) for row in report["folders"]}


def snapshot(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in folder.rglob("*")}


def test_it_takes_what_users_have_sorted_and_changes_nothing(junkd, store, ann, mail):
    file_in(ann, some(mail.ham, 60))
    file_in(ann, some(mail.spam, 3), flags=None)
    file_in(ann, some(mail.spam, 3), flags="")
    file_in(ann, some(mail.spam, 3), flags="ST")
    file_in(ann / ".Acme.Caf&AOk-", some(mail.ham, 30))
    file_in(ann / ".Archive", some(mail.ham, 20))
    file_in(ann / ".Junk", some(mail.spam, 25), flags="")
    file_in(ann / ".Trash", some(mail.ham, 2), flags="RS")
    for folder in ".Trash", ".Drafts", ".Sent", ".Sent.2026", ".Spam 2025", ".Quarantine":
        file_in(ann / folder, some(mail.spam, 2))
    before = snapshot(store)

    preview = junkd.json("train", "--mailboxes", store, "--dry-run")
    assert b"Would learn 25 spam and 112 ham." in junkd.run("train", "-n", "--mailboxes", store).stdout
    assert not junkd.state.exists()
    report = junkd.json("train", "--mailboxes", store)
    assert report["folders"] == preview["folders"]
    assert {name: counts for (_, name), counts in by_folder(report).items() if any(counts)} == {
        "INBOX": (0, 60), "Acme.Café": (0, 30), "Archive": (0, 20), "Junk": (25, 0), "Trash": (0, 2)}
    assert [row["passed_over"] for row in report["folders"] if row["folder"] == "INBOX"] == [
        {"unread": 6, "deleted": 3}]
    assert junkd.status()["ready"] and snapshot(store) == before


@pytest.mark.parametrize("inbox, junk, source, user", [
    ("example.test/ann", "example.test/ann/.Junk", "", "ann@example.test"),
    ("example.test/ann/Maildir", "example.test/ann/Maildir/.INBOX.spam", "example.test", "ann@example.test"),
    ("home/ann/Maildir", "home/ann/Maildir/Junk", "home/ann/Maildir/", "ann"),
    ("home/ann/.maildir", "home/ann/.maildir/.Junk E-mail", "home", "ann"),
    ("home/ann/mail/INBOX", "home/ann/mail/Junk", "", "ann"),
    ("home/ann/Maildir/Work/2026", "home/ann/Maildir/INBOX/Junk", "", "ann"),
])
def test_layouts(junkd, store, mail, inbox, junk, source, user):
    file_in(store / inbox, some(mail.ham, 3))
    file_in(store / junk, some(mail.spam, 2))
    file_in(store / inbox.removesuffix("/Work/2026"), [])
    report = junkd.json("train", "--mailboxes", f"{store}/{source}")
    assert (report["spam"], report["ham"], {row["user"] for row in report["folders"]}) == (2, 3, {user})


def test_a_folder_of_spam_is_never_taken_for_an_inbox(junkd, store, ann, mail):
    file_in(ann / ".Junk", some(mail.spam, 2))
    assert learnt(junkd, ann / ".Junk") == (2, 0)
    file_in(ann, [])
    file_in(ann.parent / "spam", some(mail.spam, 3))
    report = junkd.json("train", "--mailboxes", store)
    assert (report["ham"], [file["path"] for file in report["skipped"]]) == (0, [str(ann.parent / "spam")])


def test_the_special_uses_of_the_machines_dovecot_come_before_names(junkd, scratch, store, ann, mail):
    (scratch / "dovecot.conf").write_text(
        "namespace inbox {\n inbox = yes\n mailbox Rusl {\n special_use = \\Junk\n }\n"
        " mailbox Work {\n special_use = \\Trash\n }\n}\n")
    file_in(ann, [mail.ham()])
    file_in(ann / ".Rusl", some(mail.spam, 2))
    file_in(ann / ".Work", some(mail.spam, 4))
    assert learnt(junkd, store, env={"CONFIG_FILE": str(scratch / "dovecot.conf")}) == (2, 1)


def test_links_of_users_are_not_followed(junkd, scratch, store, ann, mail):
    [secret] = file_in(scratch / "secret", [mail.ham()])
    file_in(ann, [mail.ham()])
    (ann / "cur" / "1.link:2,S").symlink_to(secret)
    (ann / ".Work").symlink_to(scratch / "secret")
    (ann / ".Bank").mkdir()
    (ann / ".Bank" / "cur").symlink_to(secret.parent)
    (ann.parent / "bob").symlink_to(scratch / "secret")
    (scratch / "named").symlink_to(store)
    report = junkd.json("train", "--mailboxes", scratch / "named")
    assert (report["ham"], len(report["skipped"])) == (1, 2)


def test_what_is_no_store_is_an_error_that_names_the_way(junkd, store):
    (store / "ann" / "mdbox" / "mailboxes" / "INBOX" / "dbox-Mails").mkdir(parents=True)
    for source, words in (store, b"--mailboxes dovecot"), (store / "nothing", b"is no folder"):
        result = junkd.run("train", "--mailboxes", source, check=False)
        assert result.returncode == 66 and words in result.stderr
    assert not junkd.state.exists()


def test_an_unreadable_message_is_named_and_tried_again(junkd, store, ann, mail):
    packed = gzip.compress(mail.ham())
    _, damaged = file_in(ann, [gzip.compress(mail.ham()), packed[:60]])
    result = junkd.run("train", "--mailboxes", store, check=False)
    assert result.returncode == 65 and damaged.name.encode() in result.stderr
    assert lesson_counts(junkd) == (0, 1)
    damaged.write_bytes(packed)
    assert learnt(junkd, store) == (0, 1)


def test_keywords_and_the_verdict_of_large_mail_are_seen(junkd, store, ann, mail):
    file_in(ann, [mail.ham()], flags="RSa")
    file_in(ann, [mail.spam()], flags="Sb")
    (ann / "dovecot-keywords").write_text("0 $label1\n1 $Junk\n")
    file_in(ann, [tagged("spam", 0.99, mail.spam() + b"and more\n" * 30_000)])
    assert learnt(junkd, store) == (0, 1)


def test_it_warns_of_gaps_until_they_are_filled(junkd, store, ann, mail):
    def warnings():
        return " ".join(junkd.json("train", "--mailboxes", store)["warnings"])

    file_in(ann, some(mail.ham, 3), flags=None)
    assert "no message here shows that it is good" in warnings() and "known as Junk" in warnings()
    file_in(ann, [b"List-Post: <mailto:all@lists.example>\n" + NEWSLETTER + mail.ham() for _ in range(20)])
    file_in(ann / ".Junk", [NEWSLETTER + mail.spam() for _ in range(20)])
    assert b"the good mail here has no newsletters" in junkd.run("train", "--mailboxes", store).stdout
    file_in(ann, [NEWSLETTER + mail.ham() for _ in range(10)])
    assert warnings() == warnings() == ""


def test_a_later_run_learns_what_is_new_or_has_moved(junkd, store, ann, mail):
    missed, *_ = file_in(ann, some(mail.ham, 5))
    [unread] = file_in(ann, [mail.ham()], flags=None)
    [wanted] = file_in(ann / ".Junk", [b"X-Spam-Flag: YES\n" + mail.ham()], flags="")
    assert learnt(junkd, store) == (1, 5)
    report = junkd.json("train", "--mailboxes", store)
    assert (report["batch"], report["already_known"], report["folders"]) == (None, 0, [])

    move(missed, ann / ".Junk")
    move(wanted, ann)
    move(unread, ann)
    report = junkd.json("train", "--mailboxes", store)
    assert (report["spam"], report["ham"], report["relabelled"], report["already_known"]) == (1, 2, 2, 0)


@pytest.mark.unsanitized
def test_doing_nothing_counts_only_after_two_days(junkd, store, ann, mail):
    file_in(ann, [tagged("ham", 0.01, mail.ham())], flags="RS", days=0)
    file_in(ann, [tagged("ham", 0.01, mail.ham())], days=0)
    assert learnt(junkd, store) == (0, 1)
    assert learnt(junkd, store, env=clock_ahead(1)) == (0, 0)
    assert learnt(junkd, store, env=clock_ahead(3)) == (0, 1)


def test_undone_lessons_stay_undone_and_each_database_has_its_own_notes(daemon, scratch, store, ann, mail):
    spam, ham = lesson_counts(daemon)
    daemon.run("backup", scratch / "backup")
    file, *_ = file_in(ann, some(mail.ham, 4))
    file_in(ann.parent / "bob" / ".Junk", some(mail.spam, 3))
    assert learnt(daemon, store) == (3, 4)
    [batch] = daemon.json("lessons", "--mailboxes")["batches"]
    assert (batch["mailboxes"], batch["spam"], batch["ham"]) == (True, 3, 4)

    daemon.run("undo", "--user", "bob@example.test")
    assert lesson_counts(daemon) == (spam, ham + 4)
    daemon.run("undo", "--mailboxes")
    move(file, ann, "RS")
    assert learnt(daemon, store) == (0, 0) and lesson_counts(daemon) == (spam, ham)
    assert learnt(daemon, store, "--again") == (3, 4)

    daemon.run("restore", scratch / "backup")
    assert learnt(daemon, store) == (3, 4)
    daemon.run("check")
    daemon.stop()
    shutil.rmtree(daemon.state)
    assert learnt(daemon, store) == (3, 4)


def test_the_next_run_makes_up_for_one_that_broke_off(junkd, store, ann, mail):
    def change_database(statement):
        with closing(sqlite3.connect(junkd.state / "junkd.db")) as database:
            database.execute(statement)

    file_in(ann, [])
    assert learnt(junkd, store) == (0, 0)
    template = mail.ham()
    file_in(ann, [template.replace(b"Subject:", b"Subject: %d" % number) for number in range(1100)])
    change_database("CREATE TRIGGER fault BEFORE INSERT ON lessons WHEN "
                    "(SELECT count(*) FROM lessons) > 1050 BEGIN SELECT raise(FAIL, 'broken'); END")
    assert b"it is safe to run this again" in junkd.run("train", "--mailboxes", store, check=False).stderr
    change_database("DROP TRIGGER fault")
    assert learnt(junkd, store) == (0, 1100 - 1024) and lesson_counts(junkd) == (0, 1100)


def test_an_earlier_filters_marks_are_left_out(junkd, store, ann, mail):
    file_in(ann, some(mail.ham, 110))
    file_in(ann / ".Junk", [b"X-Gate: stopped\n" + mail.spam() for _ in range(40)])
    assert "X-Gate" in [mark["header"] for mark in junkd.json("train", "--mailboxes", store)["marks"]]
    message = mail.ham()
    assert "x-gate" not in str(junkd.json("explain", stdin=b"X-Gate: stopped\n" + message)).lower()


def test_wrappers_that_a_sender_could_have_made_wait_for_the_admins_word(junkd, store, ann, mail):
    proven, *unproven = some(mail.spam, 13)
    file_in(ann, [])
    file_in(ann / ".Junk", [DELIVERED + wrapped(proven), *(OUTSIDE + wrapped(one) for one in unproven)])
    assert b"add --unwrap" in junkd.run("train", "--mailboxes", store).stdout
    assert lesson_counts(junkd) == (1, 0) and learnt(junkd, store, "--unwrap") == (12, 0)
    assert all(junkd.learn("forget", one).startswith("forgotten") for one in (proven, unproven[0]))


def test_a_dry_run_of_sorted_folders_counts_what_is_new_in_each(junkd, ann, mail):
    twice = mail.ham()
    file_in(ann, [twice, twice, mail.ham()])
    known, *_ = file_in(ann / ".Junk", some(mail.spam, 4))
    junkd.run("learn", "spam", known)
    report = junkd.json("train", "--dry-run", "--ham", ann, "--spam", ann / ".Junk")
    assert report["folders"] == [{"folder": str(ann), "spam": 0, "ham": 2},
                                 {"folder": str(ann / ".Junk"), "spam": 3, "ham": 0}]
    assert (report["batch"], report["already_known"], lesson_counts(junkd)) == (None, 2, (1, 0))


def test_root_reads_private_mail_into_the_state_of_another_account(junkd, store, ann, mail):
    file_in(ann, some(mail.ham, 3))
    junkd.state.mkdir()
    hand_over(store, "mail")
    store.chmod(0o700)
    hand_over(junkd.state, "nobody")
    assert learnt(junkd, store) == (0, 3)
    assert {path.owner() for path in junkd.state.iterdir()} == {"nobody"}


def test_a_store_far_above_the_limit_gives_the_newest_of_everybody_once(junkd, store, ann, mail):
    junkd.configure(max_lessons=400)
    for days in range(10, 40):
        file_in(ann, some(mail.ham, 20), days=days)
    [oldest] = file_in(ann, [mail.ham()], days=50)
    file_in(ann / ".Receipts", some(mail.ham, 5), days=300)
    file_in(ann / ".Junk", some(mail.spam, 30))
    file_in(ann.parent / "bob", some(mail.ham, 15), days=900)
    report = junkd.json("train", "--mailboxes", store)
    assert sorted(by_folder(report).values()) == [(0, 5), (0, 15), (0, 150), (30, 0)]
    assert report["expired"] == 0 and learnt(junkd, store) == (0, 0)
    assert b"not-known" in junkd.run("learn", "forget", oldest).stdout


def test_a_person_outranks_a_mailbox(daemon, store, ann, mail):
    of_site, of_ann, confirmed = some(lambda: mail.novel(like="ham"), 3)
    daemon.learn("spam", of_site)
    daemon.learn("spam", of_ann, "ann@example.test")
    file_in(ann, [of_site, of_ann, confirmed])
    assert learnt(daemon, store) == (0, 1)
    assert daemon.classify(of_site)["verdict"] == "spam"
    assert daemon.classify(of_ann, "ann@example.test")["verdict"] == "spam"

    daemon.learn("ham", confirmed)
    counts = lesson_counts(daemon)
    daemon.run("undo", "--mailboxes")
    assert lesson_counts(daemon) == counts


@pytest.mark.parametrize("inbox, junk, active", [(None, None, False), ("S", None, False), ("S", "S", False),
                                                 (None, None, True), ("", "", True)],
                         ids=["abandoned", "pop3", "marks all read", "never opens Junk", "only syncs Junk"])
def test_verdicts_that_nobody_has_checked_teach_nothing(daemon, store, ann, mail, inbox, junk, active):
    """The Inbox holds missed spam and Junk holds good mail, as it would in a spiral."""
    for days in range(3, 13):
        file_in(ann, [tagged("ham", 0.05, mail.spam()), tagged("unsure", 0.6, mail.spam())], inbox, days)
        file_in(ann / ".Junk", [tagged("spam", 0.999, mail.ham())], junk, days)
    answered = file_in(ann, some(lambda: tagged("ham", 0.01, mail.ham()), 2 * active), "RS", days=3)
    assert learnt(daemon, store) == (0, len(answered))


def test_the_mail_account_can_run_it_and_any_other_teaches_only_itself(trained, store, ann, mail):
    file_in(ann, some(mail.ham, 3))
    hand_over(store, "mail")
    trained.configure(mail_accounts=["mail"])
    assert b"start the daemon" in run_as("mail", trained, "train", "--mailboxes", store, check=False).stderr
    trained.start()
    for account, user in ("nobody", "nobody"), ("mail", ""):
        run_as(account, trained, "train", "--mailboxes", store)
        batch = trained.json("lessons", "--mailboxes")["batches"][0]
        assert (batch["source"], batch["user"], batch["ham"]) == (account, user, 3)
    assert b"Nothing is new" in run_as("mail", trained, "train", "--mailboxes", store).stdout


@pytest.mark.concurrent
def test_the_follower_learns_the_same_once_mail_has_settled(trained, store, ann, mail):
    spam, ham = lesson_counts(trained)
    file_in(ann, [gzip.compress(mail.ham()) for _ in range(4)])
    file_in(ann / ".Junk", some(mail.spam, 3), flags="")
    file_in(ann, some(mail.ham, 2), flags="RS", days=1)
    file_in(ann.parent / "abandoned", [tagged("ham", 0.05, mail.spam())], flags=None)
    trained.configure(follow_maildirs=[store / "*" / "*"])
    trained.start()
    wait_for(lambda: lesson_counts(trained) == (spam + 3, ham + 4), "the settled mail")
    wait_for(lambda: not trained.json("train", "-n", "--mailboxes", store)["already_known"], "its notes")

    trained.run("undo", "--mailboxes")
    file_in(ann, [mail.ham()])
    trained.restart()
    wait_for(lambda: lesson_counts(trained) == (spam, ham + 1), "only what is new")


@pytest.mark.concurrent
def test_a_compressed_and_wrapped_message_that_is_moved_to_junk_is_a_report(trained, store, ann, mail):
    spam, ham = lesson_counts(trained)
    original = mail.novel(like="ham")
    [file] = file_in(ann, [gzip.compress(DELIVERED + wrapped(original).replace(b"YES", b"NO"))], days=0)
    trained.configure(follow_maildirs=[store / "*" / "*"])
    wait_for_first_look(trained.start())
    move(file, ann / ".Junk")
    wait_for(lambda: lesson_counts(trained) == (spam + 1, ham), "the report")
    assert trained.learn("forget", original, "ann@example.test").startswith("forgotten")
