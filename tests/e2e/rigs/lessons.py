"""What a state has learnt."""

from rigs.junkd import Junkd


def lesson_counts(junkd: Junkd) -> tuple[int, int]:
    """Spam, then good mail."""
    status = junkd.status()
    return status["spam_lessons"], status["ham_lessons"]
