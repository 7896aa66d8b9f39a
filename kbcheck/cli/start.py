"""Shortens a command's start. These change the whole process, so the Python API never uses them."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_UNUSED = ("openai.types", "openai.types.responses")


def spare_imports_the_collector() -> None:
    """Imports make many objects and little garbage. Not scanning them, also at exit, saves a third of the start-up."""

    def at_first_collection(*_: object) -> None:
        gc.callbacks.remove(at_first_collection)
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)

    gc.set_threshold(400_000)
    gc.callbacks.append(at_first_collection)
    atexit.register(gc.freeze)


def put_off_sdk_types() -> None:
    """Three quarters of the openai SDK's import is types for APIs that no run calls. Load those at their first use.

    That use isn't safe from two threads at once, so don't call this where a user's code will run.
    """
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _UNUSED else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _LateLoader(name, spec.loader.path)
        return spec


class _LateLoader(SourceFileLoader):
    """importlib's LazyLoader would run the package as soon as one of its modules is imported, and the SDK does that."""

    def exec_module(self, module: ModuleType) -> None:
        def find(name: str) -> object:
            # Running the package for a half-loaded module's `from . import sibling` would be a circular import.
            if name.isidentifier() and PathFinder.find_spec(inner := f"{module.__name__}.{name}", module.__path__):
                return import_module(inner)
            del vars(module)["__getattr__"]
            SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = find
