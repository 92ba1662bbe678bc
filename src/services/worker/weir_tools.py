"""Calls and describes the plain functions in a user's files, for tools and edges."""

from __future__ import annotations

import collections.abc
import enum
import functools
import importlib.util
import inspect
import sys
import types
import typing
from pathlib import Path
from typing import Any, Callable, Iterator

JSON_TYPES = [(bool, "boolean"), (int, "integer"), (float, "number"), (str, "string"),
              (collections.abc.Mapping, "object"), (collections.abc.Collection, "array")]


@functools.lru_cache(maxsize=None)
def load(file: Path) -> types.ModuleType:
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # Under a name of its own, as the file may be called like a module of the library.
    name = f"weir_function_{len(sys.modules)}_{file.stem}"
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def functions_in(path: str) -> Iterator[tuple[str, str, Callable[..., Any]]]:
    """Each public function with its file's stem. In a folder, a broken file spoils only itself."""
    root = Path(path)
    for file in sorted(root.rglob("[!_]*.py")) if root.is_dir() else [root]:
        try:
            module = load(file)
        except Exception as error:
            if file == root:
                raise
            print(f"{file} is left out: {type(error).__name__}: {error}")
            continue
        for name, member in inspect.getmembers(module, inspect.isfunction):
            if not name.startswith("_") and member.__module__ == module.__name__:
                yield file.stem, name, member


def schema_of(hint: Any) -> dict[str, Any]:
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Annotated:
        notes = [getattr(note, "description", note) for note in parts[1:]]
        text = " ".join(note for note in notes if isinstance(note, str))
        return {**schema_of(parts[0]), **({"description": text} if text else {})}
    if origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        choices = [schema_of(part) for part in parts if part not in (type(None),)]
        return choices[0] if len(choices) == 1 else {"anyOf": choices}
    if origin is typing.Literal:
        return {**schema_of(type(parts[0])), "enum": list(parts)}
    if not inspect.isclass(origin):
        return {}
    if issubclass(origin, enum.Enum):
        return {"enum": [member.value for member in origin]}
    name = next((name for base, name in JSON_TYPES if issubclass(origin, base)), None)
    if name == "array":
        return {"type": name, "items": schema_of(parts[0]) if parts else {}}
    return {"type": name} if name else {}


def parameters_of(function: Callable[..., Any]) -> dict[str, Any]:
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except (NameError, TypeError):
        hints = {}
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if name.startswith("_") or parameter.kind in (parameter.VAR_POSITIONAL,
                                                      parameter.VAR_KEYWORD):
            continue
        properties[name] = schema_of(hints.get(name, type(parameter.default)))
        if parameter.default is parameter.empty:
            required.append(name)
        elif isinstance(parameter.default, (bool, int, float, str)):
            properties[name]["default"] = parameter.default
    return {"type": "object", "properties": properties, "required": required}


def describe(request: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "module": module, "description": inspect.getdoc(function) or "",
             "parameters": parameters_of(function)}
            for module, name, function in functions_in(request["path"])]


def call(request: dict[str, Any]) -> Any:
    wanted, arguments = request["callable"], request.get("arguments", {})
    for _, name, function in functions_in(request["path"]):
        if name == wanted:
            positional, named = (arguments, {}) if isinstance(arguments, list) else ([], arguments)
            others = list(inspect.signature(function).parameters.values())[len(positional):]
            if any(other.name == "_context" for other in others):
                named["_context"] = request["context"]
            elif positional and others and others[0].default is inspect.Parameter.empty:
                # An edge processor's second parameter is the context, whatever it is called.
                positional.append(request["context"])
            return function(*positional, **named)
    raise LookupError(f'no function "{wanted}" in {request["path"]}')
