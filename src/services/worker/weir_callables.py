"""Finds callables by "module:attribute". As a program, it says which ones cannot be found."""

import os
import sys

MARK = "\x1e"


def take_channel() -> "tuple[int, int]":
    """Moves stdin and stdout out of user code's reach; what that prints goes to stderr."""
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return requests, replies


def resolve(path: str) -> object:
    module, _, attribute = (part.strip() for part in path.rpartition(":"))
    __import__(module)
    found: object = sys.modules[module]
    for name in attribute.split("."):
        found = getattr(found, name)
    if not callable(found):
        raise TypeError(f"{attribute} is not callable")
    return found


def describe(error: BaseException) -> str:
    text = str(error)
    return type(error).__name__ + (": " + text if text else "")


def suggest(error: BaseException) -> str:
    wanted, owner = getattr(error, "name", None), getattr(error, "obj", None)
    if not isinstance(error, AttributeError) or not wanted:
        return ""
    import difflib

    return "".join(f'; did you mean "{name}"?'
                   for name in difflib.get_close_matches(wanted, dir(owner), 1))


def main() -> None:
    paths = sys.stdin.buffer.read().decode().split(MARK)[:-1]
    _, replies = take_channel()
    for path in paths:
        fault = ""
        try:
            resolve(path)
        except BaseException as error:
            fault = " ".join((describe(error) + suggest(error)).split())
        os.write(replies, f"{MARK}{fault}\n".encode(errors="replace"))
    # A thread that an import started must not hold up the check.
    os._exit(0)
