"""Each message is scored and then learnt, by `junkd eval`."""

import bisect
import math
import statistics

from corpus import OPPOSITE, Entries, having
from experiments.setup import Figures, Setup, spread
from program import Program

Scores = list[tuple[str, float]]  # true labels and log odds


def play(junkd: Program, mail: Entries, *options: str) -> Scores:
    lines = junkd.run(junkd.new_folder(), "eval", "--scores", *options, mail=mail).splitlines()
    return [(label, float(score)) for label, score in map(str.split, lines)]


def by_class(scores: Scores) -> tuple[list[float], list[float]]:
    return (sorted(score for label, score in scores if label == "ham"),
            sorted(score for label, score in scores if label == "spam"))


def area_above_roc(scores: Scores) -> float:
    """(1-ROCA)%: the pairs of a good message and a spam that are ranked the wrong way round."""
    ham, spam = by_class(scores)
    wrong = sum(len(ham) - (bisect.bisect_left(ham, s) + bisect.bisect_right(ham, s)) / 2 for s in spam)
    return 100 * wrong / (len(ham) * len(spam))


def posterior(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, log_odds))))


def calibration_error(scores: Scores) -> float:
    bins = [0.0] * 10
    for label, score in scores:
        bins[min(9, int(posterior(score) * 10))] += posterior(score) - (label == "spam")
    return 100 * sum(abs(error) for error in bins) / len(scores)


def online(setup: Setup) -> Figures:
    scores = play(setup.junkd, setup.mail)
    ham, spam = by_class(scores)
    cut = ham[len(ham) - 1 - len(ham) // 1000]
    loss = statistics.mean(-math.log(posterior(s if label == "spam" else -s)) for label, s in scores)
    yield "(1-ROCA)%", f"{area_above_roc(scores):.4f}"
    yield "Spam missed at 0.1% false positives, %", f"{100 * bisect.bisect_right(spam, cut) / len(spam):.1f}"
    yield "Log loss", f"{loss:.4f}"
    yield "Calibration error, %", f"{calibration_error(scores):.2f}"


def feedback(setup: Setup) -> Figures:
    scores = play(setup.junkd, setup.mail, "--feedback", "errors", "--warmup", "1000")
    yield "Taught only its errors after 1,000: (1-ROCA)%", f"{area_above_roc(scores):.4f}"
    yield "The same: calibration error, %", f"{calibration_error(scores):.2f}"


def flipped(setup: Setup) -> Figures:
    mail, areas = setup.mail, []
    for generator in setup.generators():
        taught = [(OPPOSITE[label] if generator.random() < 0.03 else label, path) for label, path in mail]
        scores = zip(mail, play(setup.junkd, taught), strict=True)
        areas.append(area_above_roc([(label, score) for (label, _), (_, score) in scores]))
    yield "3% of labels flipped: (1-ROCA)%", spread(areas, 3)


def thinned(setup: Setup) -> Figures:
    mail = setup.mail
    for share in (0.02, 0.9):
        odds = share / (1 - share) * len(having("ham", mail)) / len(having("spam", mail))
        kept = {"spam": odds, "ham": 1 / odds}
        errors = []
        for generator in setup.generators():
            thin = [(label, path) for label, path in mail if generator.random() < kept[label]]
            errors.append(calibration_error(play(setup.junkd, thin)))
        yield f"Spam thinned to {share:.0%}: calibration error, %", spread(errors, 2)
