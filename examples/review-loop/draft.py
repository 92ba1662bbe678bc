"""Prints release notes from the list of changes and all the feedback so far."""

import json
import os
from pathlib import Path

lines = Path(os.environ["INPUT_CHANGES"]).read_text(encoding="utf-8-sig").splitlines()
for note in json.loads(Path(os.environ["WEIR_STATE_FILE"]).read_text())["feedback"]:
    verb, _, word = note.strip().partition(" ")
    if verb.lower() == "drop" and word:
        lines = [line for line in lines if word.lower() not in line.lower()]
    else:
        lines.append(note)

print("# What's new\n")
for line in filter(str.strip, lines):
    print(f"- {line.strip()}")
