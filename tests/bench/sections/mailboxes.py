"""`train --mailboxes` on a small and a large folder of Maildirs: the first run, and later ones."""

import itertools
import time
from collections.abc import Iterator

from generated_mail import variations
from processes import wall_seconds
from rigs.junkd import Junkd
from rigs.mail_store import file_in
from table import Row
from workbench import Bench

OPT_IN = True
FOLDERS = {"": "ham", ".Archive": "ham", ".Work": "ham", ".Trash": "ham", ".Junk": "spam"}
SETTLING = 3  # seconds until a changed folder's times can be trusted


def measure(bench: Bench) -> Iterator[Row]:
    for users, messages in (10, 5000), (250, 500_000):
        yield from on_store(bench, users, bench.scaled(messages, users * len(FOLDERS)))


def on_store(bench: Bench, users: int, messages: int) -> Iterator[Row]:
    store, junkd = bench.folder(), Junkd(bench.folder())
    boxes = [store / "example.org" / f"user{number}" for number in range(users)]
    supply = variations(bench.corpora[0], 100 * messages)

    def take(label: str, count: int) -> Iterator[bytes]:
        return itertools.islice((message for its_label, message in supply if its_label == label), count)

    def train() -> float:
        return wall_seconds(lambda: junkd.run("train", "--mailboxes", store, timeout=None))

    for box, (folder, label) in itertools.product(boxes, FOLDERS.items()):
        file_in(box / folder, take(label, messages // users // len(FOLDERS)))
    time.sleep(SETTLING)
    title = f"{messages:,} messages of {users} users"
    yield Row(f"{title}: the first run", "s", train())
    yield Row(f"{title}: unchanged", "s", bench.medians(train)[0], at_most=10)
    for box in boxes:
        file_in(box, take("ham", 10))
    yield Row(f"{title}: ten new ones in each Inbox", "s", train())
