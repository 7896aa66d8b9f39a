"""Regular expressions that are compiled at their first use, for modules that every run loads."""

import re
from typing import cast


def compile_later(source: str, flags: int = 0) -> re.Pattern[str]:
    """A long pattern takes milliseconds to compile, and a run would wait for dozens before its first call.

    Call the result's own methods: `re.sub` and its like accept only a real pattern.
    """
    return cast(re.Pattern[str], LazyPattern(source, flags))


class LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):  # Copying asks for these before there is a pattern.
            raise AttributeError(name)
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found
