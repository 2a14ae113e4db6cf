"""What the limits and an upgrade do to a model."""

from pathlib import Path

from corpus import Entries, having
from experiments.setup import Figures, Lacking, Setup, by_kind, split, split_classes

LOWEST_MAX_LESSONS = 400  # that junkd accepts with the default min_lessons


def past_and_future(mail: Entries, most: int) -> tuple[Entries, Entries]:
    taught, rest = split(mail, min(most, len(mail) * 2 // 3))
    return taught, rest[:5000]


def expiry(setup: Setup) -> Figures:
    taught, later = past_and_future(setup.mail, 21_000)
    limit = len(taught) // 7
    if limit < LOWEST_MAX_LESSONS:
        raise Lacking("the corpus is too small")
    junkd = setup.junkd.configured(max_lessons=limit)
    state = junkd.trained(*(taught[start:start + limit] for start in range(0, len(taught), limit)))
    status = junkd.status(state)
    _, left = split_classes(taught, len(having("ham", taught)) - status["ham_lessons"],
                            len(having("spam", taught)) - status["spam_lessons"])
    yield "Expired down to a seventh: ham tagged + spam missed", by_kind(junkd.mistakes(state, later))
    yield "A fresh train of what is left", by_kind(junkd.mistakes(setup.junkd.trained(left), later))


def megabytes(state: Path) -> str:
    return f"{sum(file.stat().st_size for file in state.rglob('*') if file.is_file()) / 1e6:.1f}"


def size(setup: Setup) -> Figures:
    junkd = setup.junkd.configured(max_model_mb=5)
    state, (taught, later) = junkd.new_folder(), past_and_future(setup.mail, 15_000)
    with junkd.serving(state):
        junkd.run(state, "train", mail=taught)
        running, status = megabytes(state), junkd.status(state)
    yield "Files at max_model_mb = 5: while the daemon runs; after, MB", f"{running}; {megabytes(state)}"
    yield "The same: lessons kept", f"{status['spam_lessons'] + status['ham_lessons']:,} of {len(taught):,}"
    yield "The same: ham tagged + spam missed", by_kind(junkd.mistakes(state, later))


def upgrade(setup: Setup) -> Figures:
    if not setup.older:
        raise Lacking("it needs --older")
    junkd, older = setup.junkd, setup.older
    for how, mail in ("in order", setup.mail), ("shuffled", next(setup.shuffles())):
        taught, later = past_and_future(mail, 4000)
        state = older.trained(taught)
        yield f"The older program, {how}: ham tagged + spam missed", by_kind(older.mistakes(state, later))
        with junkd.serving(state):
            upgraded = junkd.mistakes(state, later)
        yield f"Its model, upgraded, {how}", by_kind(upgraded)
        yield f"A fresh train of that mail, {how}", by_kind(junkd.mistakes(junkd.trained(taught), later))
