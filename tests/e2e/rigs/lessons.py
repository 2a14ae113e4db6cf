"""What a state has learnt."""

from rigs.junkd import Junkd
from rigs.machine import wait_for


def lesson_counts(junkd: Junkd) -> tuple[int, int]:
    """Spam, then good mail."""
    status = junkd.status()
    return status["spam_lessons"], status["ham_lessons"]


def wait_for_first_look(junkd: Junkd) -> None:
    """Until then, what a followed Maildir's Junk holds teaches nothing."""
    wait_for(lambda: [file for file in junkd.state.glob("maildirs/*") if not file.suffix], "the first look")
