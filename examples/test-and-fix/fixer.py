"""A small fixer: takes Python's "name is not defined" from a test report and adds the import."""

import re
import sys
from pathlib import Path

report = sys.stdin.read()
missing = re.search(r"NameError: name '(\w+)' is not defined", report)
files = re.findall(r'File "([^"]+)"', report)
if not missing or not files or missing[1] not in sys.stdlib_module_names:
    sys.exit("This fixer only adds missing imports.")
source = Path(files[-1])
source.write_text(f"import {missing[1]}\n{source.read_text()}")
print(f"Added import {missing[1]} to {source.name}")
