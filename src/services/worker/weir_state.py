"""The worker's copy of the run's state, and the private views of it that functions get."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    Dict = dict[str, Any]
else:
    Dict = dict

# Up to this size a plain copy is as quick as a lazy one.
LARGE_BYTES = 16384
# The state itself and its members, such as extensions.
LAZY_DEPTH = 2


def private_copy(value: Any, lazy_depth: int) -> Any:
    if lazy_depth and type(value) is dict:
        return LazyCopy(value, lazy_depth - 1)
    return marshal.loads(marshal.dumps(value))


class LazyCopy(Dict):
    """A dict that copies each member when it is first reached, so unread ones cost nothing."""

    def __init__(self, shared: Any = (), lazy_depth: int = 0) -> None:
        self._shared: Dict = shared if type(shared) is dict else dict(shared)
        super().__init__(self._shared)
        self._lazy_depth = lazy_depth

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        if isinstance(value, (dict, list)) and value is self._shared.get(key):
            value = self[key] = private_copy(value, self._lazy_depth)
        return value

    def __iter__(self) -> Iterator[str]:
        # With this overridden, dict(state) and {**state} go through __getitem__.
        return super().__iter__()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def reaching_first(name: str, takes_key: bool) -> Callable[..., Any]:
    method = getattr(dict, name)

    def reach_and_call(self: LazyCopy, *arguments: Any) -> Any:
        for key in arguments[:1] if takes_key else list(self):
            if key in self:
                self[key]
        return method(self, *arguments)

    return reach_and_call


for name in ("get", "pop", "setdefault"):
    setattr(LazyCopy, name, reaching_first(name, True))
for name in ("items", "values", "popitem"):
    setattr(LazyCopy, name, reaching_first(name, False))


class State:
    def __init__(self, values: Dict, size: int) -> None:
        self.values = values
        self.is_large = size > LARGE_BYTES

    def change(self, path: list[str], value: Any) -> None:
        holder = self.values
        for key in path[:-1]:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[path[-1]] = value

    def view(self) -> Any:
        if not self.is_large:
            frozen = marshal.dumps(self.values)
            self.is_large = len(frozen) > LARGE_BYTES
            return marshal.loads(frozen)
        return private_copy(self.values, LAZY_DEPTH)
