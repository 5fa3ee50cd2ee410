"""A cached property that threads can compute side by side."""

import functools
from contextlib import nullcontext
from typing import Any, TypeVar

Value = TypeVar("Value")


class cached_property(functools.cached_property[Value]):
    """Python 3.11's has one lock for all instances, which makes the workers take turns."""

    def __set_name__(self, owner: type[Any], name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()
