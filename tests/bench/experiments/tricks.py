"""How much of the spam that was caught a spammer's trick sets free."""

import random
from collections.abc import Callable

import evasion
from corpus import Corpus, having
from experiments.setup import Figures, Setup, split

Trick = Callable[[bytes], bytes]


def evaded(setup: Setup) -> Figures:
    junkd, (taught, rest) = setup.junkd, split(next(setup.shuffles()), min(4000, len(setup.mail) * 2 // 3))
    state = junkd.trained(taught)
    caught = [path.read_bytes() for _, path in junkd.tagged(state, having("spam", rest)[:600])]
    words = evasion.good_words(Corpus("", taught), 1050)
    good = [path.read_bytes() for _, path in having("ham", rest)[:2000]]
    from_lists = [message for message in good if b"\nlist-id:" in message.lower()] or good
    chance = random.Random(0)

    def freed(trick: Trick) -> float:
        altered = Corpus.write("", junkd.new_folder(), (("spam", trick(spam)) for spam in caught))
        return 100 - junkd.tagged_percent(state, altered.entries)

    def worst(ways: dict[str, evasion.Wrapping], trick: Callable[[bytes, evasion.Wrapping], bytes]) -> str:
        return "{:.1f} ({})".format(*max((freed(lambda spam: trick(spam, ways[way])), way) for way in ways))

    tricks: dict[str, Trick] = {
        "300 good words after it": lambda spam: evasion.with_text_after(spam, " ".join(words[:300])),
        "a quoted thread after it":
            lambda spam: evasion.with_text_after(spam, evasion.quoted(chance.sample(from_lists, 3))),
        "a list's headers, all but From and Subject":
            lambda spam: evasion.with_headers_of(spam, chance.choice(from_lists)),
        "zero-width and look-alike letters": evasion.disguised,
        "30 made-up headers": lambda spam: evasion.with_made_up_headers(spam, 30),
        "30 made-up links": lambda spam: evasion.with_made_up_links(spam, 30)}
    for name, trick in tricks.items():
        yield f"Caught spam freed by {name}, %", f"{freed(trick):.1f}"
    yield (f"By 800 good words before and 250 after, hidden in the worst of {len(evasion.HIDINGS)} ways, %",
           worst(evasion.HIDINGS, lambda spam, way: evasion.with_hidden_words(spam, words, way)))
    yield (f"By seeming to be hidden, in the worst of {len(evasion.SEEMING_HIDINGS)} ways, %",
           worst(evasion.SEEMING_HIDINGS, evasion.seemingly_hidden))
