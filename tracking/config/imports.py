"""Finding the objects that a file names as `file.py:Name` or `package.module:name`."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from tracking.config.document import Document, Key
from tracking.core.errors import ConfigError, suggest


class Importer:
    """While open, the named files and their siblings are importable by their stems, as they are for a script.

    Closing forgets them, so that another experiment's `metric.py` can follow in the same process.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._folders: list[str] = []

    def __enter__(self) -> Self:
        self._known = set(sys.modules)
        self._add_folder(self._document.folder)
        return self

    def __exit__(self, *details: object) -> None:
        own = {
            name for name, module in list(sys.modules.items()) if name not in self._known and self._owns(name, module)
        }
        for name in [name for name in sys.modules if name.partition(".")[0] in own]:
            del sys.modules[name]
        for folder in self._folders:
            if folder in sys.path:
                sys.path.remove(folder)

    def find(self, reference: str, key: Key) -> Any:
        source, _, name = reference.rpartition(":")
        if not source or not all(part.isidentifier() for part in name.split(".")):
            raise ConfigError("Must be `file.py:name` or `package.module:name`.")
        if source.endswith(".py"):
            found: Any = self._import_file(self._document.locate(source, key))
        else:
            found = importlib.import_module(source)
        for part in name.split("."):
            if not hasattr(found, part):
                public = [other for other in dir(found) if not other.startswith("_")]
                raise ConfigError(f"{source} has no {part!r}. {suggest(part, public)}")
            found = getattr(found, part)
        return found

    def _import_file(self, path: Path) -> ModuleType:
        self._document.require_file(path)
        if module := sys.modules.get(path.stem):
            origin = getattr(module, "__file__", None)
            if origin and Path(origin).resolve() == path:
                return module
            raise ConfigError(f"The module name {path.stem!r} is taken by {origin or 'Python'}. Rename {path}.")
        self._add_folder(path.parent)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec and spec.loader
        module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[path.stem]
            raise
        return module

    def _add_folder(self, folder: Path) -> None:
        if str(folder) not in self._folders:
            self._folders.append(str(folder))
            sys.path.insert(0, str(folder))
            importlib.invalidate_caches()

    def _owns(self, name: str, module: Any) -> bool:
        if "." in name or not (spec := getattr(module, "__spec__", None)):
            return False
        places = spec.submodule_search_locations or [spec.origin or ""]
        return any(str(Path(place).parent) in self._folders for place in places)
