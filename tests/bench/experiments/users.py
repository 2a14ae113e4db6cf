"""What one user's reports do, for that user and for the others."""

import re
from pathlib import Path

from corpus import having, mislabelled
from experiments.setup import Figures, Lacking, Setup, split, spread

REPORTER, OTHER = "alice", "bob"


def helped(setup: Setup) -> Figures:
    junkd, before, own, others = setup.junkd, [], [], []
    for mail in setup.shuffles():
        taught, rest = split(mail, 500)
        received, rest = split(rest, 1500)
        state, later = junkd.trained(taught), rest[:2000]
        before.append(len(junkd.mistakes(state, later, OTHER)))
        junkd.report(state, REPORTER, junkd.mistakes(state, received, REPORTER))
        own.append(len(junkd.mistakes(state, later, REPORTER)))
        others.append(len(junkd.mistakes(state, later, OTHER)))
    yield "Errors in 2,000 after 500 lessons", spread(before, 1)
    yield "After one user has reported the errors in 1,500: that user's", spread(own, 1)
    yield "The same: the others'", spread(others, 1)


def careless(setup: Setup) -> Figures:
    junkd, before, after = setup.junkd, [], []
    for mail in setup.shuffles():
        taught, rest = split(mail, 2000)
        reported, rest = split(rest, 500)
        state, later = junkd.trained(taught), rest[:3000]
        before.append(len(junkd.mistakes(state, later, OTHER)))
        junkd.report(state, REPORTER, mislabelled(reported))
        after.append(len(junkd.mistakes(state, later, OTHER)))
    yield "Errors in up to 3,000 after 2,000 lessons", spread(before, 1)
    yield "The others' errors after one user mislabels 500", spread(after, 1)


def rescued(setup: Setup) -> Figures:
    junkd, before, after = setup.junkd, [], []
    for mail in setup.shuffles():
        taught, rest = split(mail, 2000)
        later, received = split(having("spam", rest), 600)
        state = junkd.trained(taught)
        before.append(len(junkd.mistakes(state, later, REPORTER)))
        junkd.report(state, REPORTER, mislabelled(split(junkd.tagged(state, received[:100]), 10)[0]))
        after.append(len(junkd.mistakes(state, later, REPORTER)))
    yield "Missed of 600 spams after 2,000 lessons", spread(before, 1)
    yield "The same for a user who has rescued ten spams", spread(after, 1)


def sender_domain(path: Path) -> bytes:
    match = re.search(rb"(?mi)^From:(?:.|\n[ \t])*?@([\w.-]+)", path.read_bytes())
    return match[1].lower() if match else b""


def unfamiliar(setup: Setup) -> Figures:
    """Good mail of a kind that the lessons lack."""
    if not setup.newsletters:
        raise Lacking("it needs --newsletters")
    junkd, newsletters, (taught, rest) = setup.junkd, setup.newsletters, split(setup.mail, 4000)
    trained, spam = junkd.trained(taught), having("spam", rest)[:1000]
    judgements = dict(zip(newsletters, junkd.judgements(trained, newsletters), strict=True))
    verdicts = [judgement["verdict"] for judgement in judgements.values()]
    yield ("Newsletters after 4,000 lessons: tagged; unsure, %",
           "; ".join(f"{100 * verdicts.count(each) / len(verdicts):.1f}" for each in ("spam", "unsure")))
    yield "The same model: spam caught, %", f"{junkd.tagged_percent(trained, spam):.1f}"
    # Users rescue what was tagged. Where too little is, they report what came nearest.
    distance = {entry: 0 if judgement["verdict"] == "spam" else 1 - float(judgement["posterior"])
                for entry, judgement in judgements.items()}
    tagged, caught = [], []
    for generator in setup.generators():
        first_of_sender: dict[bytes, Path] = {}
        for _, path in sorted(generator.sample(newsletters, len(newsletters)), key=distance.__getitem__):
            first_of_sender.setdefault(sender_domain(path), path)
        rescues, _ = split([("ham", path) for path in first_of_sender.values()], 3)
        state = junkd.copy(trained)
        junkd.report(state, REPORTER, rescues)
        unseen = [entry for entry in newsletters if entry not in rescues]
        tagged.append(junkd.tagged_percent(state, unseen, OTHER))
        caught.append(junkd.tagged_percent(state, spam, OTHER))
    yield "After one user rescues three senders: the others' newsletters tagged, %", spread(tagged, 1)
    yield "The same: the others' spam caught, %", spread(caught, 1)
