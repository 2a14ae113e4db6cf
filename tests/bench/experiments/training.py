"""What `train` makes of folders that are one-sided, small, wrongly sorted or marked by another filter."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from corpus import Corpus, Entries, having, mislabelled
from experiments.setup import Figures, Lacking, Setup, split, split_classes, spread
from program import Program


def order(setup: Setup) -> Figures:
    junkd, (taught, rest) = setup.junkd, split(setup.mail, 2000)
    ham, spam = having("ham", taught), having("spam", taught)
    orders = [taught], [ham, spam], [spam, ham]
    errors = [len(junkd.mistakes(junkd.trained(*runs), rest)) for runs in orders]
    yield "Errors after 2,000: mixed; ham first; spam first", "; ".join(map(str, errors))


def first_ready(junkd: Program, ham: Entries, spam: Entries, spam_per_ham: float) -> tuple[Path, Entries]:
    """Trains at this ratio, while the mail lasts, until junkd is ready. Also gives the ham that is left."""
    needed = dict(re.findall(r"(min_\w*lessons)\D+(\d+)", junkd.run(junkd.new_folder(), "settings")))
    ham_step, spam_step = max(1, 1 / spam_per_ham), max(1, spam_per_ham)
    least = max(int(needed["min_lessons"]) / ham_step,
                int(needed.get("min_spam_lessons", needed["min_lessons"])) / spam_step)
    state, hams, spams = junkd.new_folder(), 0, 0
    for fewest in range(math.ceil(least), min(len(ham) - 500, len(spam)), 2):  # copies count once
        more_hams, more_spams = min(round(fewest * ham_step), len(ham) - 500), round(fewest * spam_step)
        junkd.run(state, "train", mail=ham[hams:more_hams] + spam[spams:more_spams])
        hams, spams = more_hams, more_spams
        if junkd.status(state)["ready"]:
            return state, ham[hams:]
    raise Lacking("the corpus is too small for junkd to become ready")


def readiness(setup: Setup) -> Figures:
    junkd = setup.junkd
    for name, spam_per_ham in (("20:1", 1 / 20), ("1:1", 1), ("1:20", 20)):
        for how in ("shuffled", "in order"):
            tagged = []
            for generator in setup.generators(2):
                stream = setup.from_anywhere(generator)
                if how == "shuffled":
                    generator.shuffle(stream)
                state, ham = first_ready(junkd, having("ham", stream), having("spam", stream), spam_per_ham)
                tagged.append(junkd.tagged_percent(state, ham[:500]))
            yield f"Just ready, ham to spam {name}, {how}: next 500 ham tagged, %", spread(tagged, 1)


def handful(setup: Setup) -> Figures:
    junkd = setup.junkd
    for hams, spams in (500, 20), (10, 200):
        caught, lost = [], []
        for mail in setup.shuffles():
            taught, rest = split_classes(mail, hams, spams)
            state = junkd.trained(taught)
            caught.append(junkd.tagged_percent(state, having("spam", rest)[:1000]))
            lost.append(junkd.tagged_percent(state, having("ham", rest)[:3000]))
        yield f"{hams} ham and {spams} spam, shuffled: spam caught, %", spread(caught, 1)
        yield f"{hams} ham and {spams} spam, shuffled: ham tagged, %", spread(lost, 2)


def strays(setup: Setup) -> Figures:
    """Spam that was left among the good mail. The true lessons are the same with and without it."""
    junkd = setup.junkd
    for hams, spams, count in (200, 150, 8), (1200, 800, 20):
        caught, lost, costs = [], [], defaultdict(list)
        for generator in setup.generators():
            stretch, rest = split_classes(setup.from_anywhere(generator), hams, spams + 3 * count)
            spam, later_spam = having("spam", stretch), having("spam", rest)[:1000]
            oldest, newest = spam[:count], spam[-count:]
            scattered = generator.sample(spam[count:-count], count)
            wrong = dict(zip(scattered, mislabelled(scattered)))
            with_scattered = [wrong.get(entry, entry) for entry in stretch if entry not in oldest + newest]
            clean = [entry for entry in with_scattered if entry not in wrong.values()]
            state = junkd.trained(clean)
            caught.append(junkd.tagged_percent(state, later_spam))
            lost.append(junkd.tagged_percent(state, having("ham", rest)[:1000]))
            for where, taught in (("oldest", mislabelled(oldest) + clean), ("scattered", with_scattered),
                                  ("newest", clean + mislabelled(newest))):
                costs[where].append(caught[-1] - junkd.tagged_percent(junkd.trained(taught), later_spam))
        lessons = f"{hams + spams:,} lessons in order"
        yield f"{lessons}: ham tagged, %", spread(lost, 2)
        yield f"{lessons}: spam caught, %", spread(caught, 1)
        for where, cost in costs.items():
            yield f"Points of that lost to {count} strays, {where}", spread(cost, 1)


def with_header(message: bytes, header: bytes, on_top: bool) -> bytes:
    envelope = re.match(rb"(From .*\n)?", message)
    end = re.search(rb"\n(?=\r?\n)", message)
    place = end.end() if end and not on_top else envelope.end() if envelope else 0
    return message[:place] + header + message[place:]


def marked(setup: Setup) -> Figures:
    """A header that no list knows tells the classes apart in training, and new mail lacks it."""
    junkd, chance = setup.junkd, random.Random(0).random
    mark = b"X-Acme-Route: held back for the bulk folder\n"

    def on_spam(share: float) -> Callable[[str], bytes]:
        return lambda label: mark if label == "spam" and chance() < share else b""

    spellings: dict[str, tuple[Callable[[str], bytes], bool]] = {
        "on all spam, first": (on_spam(1), True),
        "on all spam, last": (on_spam(1), False),
        "on 90% of spam": (on_spam(0.9), False),
        "on 20% of spam": (on_spam(0.2), False),
        "on all good mail": (lambda label: mark if label == "ham" else b"", False),
        "on both, with different values": (lambda label: b"Acme: %b\n" % label[::-1].encode(), True)}
    costs = defaultdict(list)
    for mail in setup.shuffles():
        taught, rest = split(mail, 600)
        start = junkd.trained(taught[:1])  # so that all runs hash alike

        def caught_after(lessons: Entries) -> float:
            state = junkd.copy(start)
            junkd.run(state, "train", mail=lessons)
            return junkd.tagged_percent(state, having("spam", rest)[:1000])

        caught = caught_after(taught)
        for name, (header_for, on_top) in spellings.items():
            stored = Corpus.write(name, junkd.new_folder(), (
                (label, with_header(path.read_bytes(), header_for(label), on_top)) for label, path in taught))
            costs[name].append(caught - caught_after(stored.entries))
    for name, cost in costs.items():
        yield f"600 lessons: points of caught spam lost to a mark {name}", spread(cost, 1)
