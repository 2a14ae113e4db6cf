"""How much of the spam that was caught a spammer's trick sets free."""

from collections.abc import Callable

import evasion
from corpus import Corpus, having
from experiments.setup import Figures, Setup, split


def evaded(setup: Setup) -> Figures:
    junkd, (taught, rest) = setup.junkd, split(next(setup.shuffles()), len(setup.mail) * 2 // 3)
    state = junkd.trained(taught)
    caught = [path.read_bytes() for _, path in junkd.tagged(state, having("spam", rest))[:1000]]
    good = evasion.good_words(Corpus("", taught[:5000]), 2000)
    tricks: dict[str, Callable[[bytes], bytes]] = {
        "2,000 hidden good words": lambda spam: evasion.with_hidden_words(spam, good),
        "zero-width and look-alike letters": evasion.disguised,
        "30 made-up headers": lambda spam: evasion.with_made_up_headers(spam, 30),
        "30 made-up links": lambda spam: evasion.with_made_up_links(spam, 30)}
    for name, trick in tricks.items():
        altered = Corpus.write(name, junkd.new_folder(), (("spam", trick(spam)) for spam in caught))
        yield f"Caught spam freed by {name}, %", f"{100 - junkd.tagged_percent(state, altered.entries):.1f}"
