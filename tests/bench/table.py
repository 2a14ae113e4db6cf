"""The rows of the benchmark's table."""

from dataclasses import dataclass

HEAD = "| Section | Measure | junkd | Beside | Ratio | Goal | Met |\n|---|---|--:|---|--:|---|---|"


def figure(value: float, unit: str = "") -> str:
    return f"{value:,.0f} {unit}".strip() if abs(value) >= 100 else f"{value:.3g} {unit}".strip()


@dataclass
class Row:
    """The goal is for the ratio of `junkd` to the figure `beside` it, or without one for `junkd` itself."""

    measure: str
    unit: str
    junkd: float
    beside: tuple[str, float] | None = None  # a peer, or junkd under other conditions
    at_most: float | None = None
    at_least: float | None = None

    def markdown(self, section: str) -> str:
        judged, unit, beside, ratio = self.junkd, self.unit, "", ""
        if self.beside:
            name, other = self.beside
            judged = self.junkd / other if other else float("inf") if self.junkd else 1.0
            unit, beside, ratio = "×", f"{name}: {figure(other, self.unit)}", figure(judged, "×")
        goal, met = "", ""
        if self.at_most is not None:
            goal, met = f"≤ {figure(self.at_most, unit)}", "yes" if judged <= self.at_most else "**no**"
        elif self.at_least is not None:
            goal, met = f"≥ {figure(self.at_least, unit)}", "yes" if judged >= self.at_least else "**no**"
        cells = [section, self.measure, figure(self.junkd, self.unit), beside, ratio, goal, met]
        return f"| {' | '.join(cells)} |"
