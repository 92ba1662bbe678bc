# flake8: noqa
# mypy: ignore-errors
# Two imports are missing here, for the workflow to find.


def circle_area(radius: float) -> float:
    return math.pi * radius**2


def typical(areas: list[float]) -> float:
    return statistics.median(areas)
