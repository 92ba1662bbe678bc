"""Each step gets the state and its params. A dict that it returns is merged into the state."""

import csv
import re
from collections import defaultdict
from decimal import Decimal
from typing import Any

Values = dict[str, Any]


def load(state: Values, config: Values) -> Values:
    with open(config["path"], newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, restval=""))
    print(f"Read {len(rows)} rows")
    return {"rows": rows}


def is_good(row: Values) -> bool:
    return bool(row["region"] and re.fullmatch(r"\d+(\.\d+)?", row["amount"]))


def clean(state: Values, config: Values) -> Values:
    rows = state["rows"]
    bad_ids = [row["id"] for row in rows if not is_good(row)]
    return {
        "rows": [row for row in rows if is_good(row)],
        "bad_ids": bad_ids,
        "bad_share": len(bad_ids) / max(len(rows), 1),
    }


def total(state: Values, config: Values) -> Values:
    column = config["column"]
    sums: defaultdict[str, Decimal] = defaultdict(Decimal)
    for row in state["rows"]:
        sums[row[column]] += Decimal(row["amount"])
    return {f"by_{column}": {name: f"{amount:.2f}" for name, amount in sorted(sums.items())}}


def report(state: Values, config: Values) -> str:
    """A returned text is the node's output and leaves the state alone."""
    lines = []
    for column in ("region", "product"):
        lines.append(f"Revenue by {column}")
        lines += [f"  {name:<12}{amount:>10}" for name, amount in state[f"by_{column}"].items()]
    lines.append(f"Left out: {', '.join(state['bad_ids']) or 'nothing'}")
    return "\n".join(lines) + "\n"
