"""Whose code something is: the user's, or a library's at some version."""

import builtins
import functools
import importlib.metadata
import importlib.util
import os
import sys
import sysconfig
from types import FunctionType, MethodType, ModuleType

from tracking.core.fingerprint.record import sha256

_ALWAYS_LIBRARIES = {"tracking": "dspy-tracking", "dspy": "dspy"}
_STANDARD_LIBRARY = os.path.join(os.path.realpath(sysconfig.get_path("stdlib")), "")
_OWN_FOLDER = os.path.join(os.path.realpath(__file__).rsplit(os.sep, 3)[0], "")
_HEAP_TYPE = 1 << 9


def is_user_code(obj: object) -> bool:
    """Whether a function, class or module is the user's own. Editable installs and notebooks are."""
    if type(obj) is MethodType:
        obj = obj.__func__
    if type(obj) is FunctionType:
        # functools.wraps copies __module__, so only the code and its globals say where a function is from.
        file = obj.__code__.co_filename
        return _is_user_module(obj.__globals__.get("__name__")) if file.startswith("<") else _is_user_file(file)
    if issubclass(type(obj), ModuleType):
        return _is_user_namespace(obj)
    if isinstance(obj, type) and obj.__flags__ & _HEAP_TYPE:
        if obj.__module__ == "builtins":  # What exec() gives a class when its globals have no name.
            return getattr(builtins, obj.__name__, None) is not obj and any(
                type(member) is FunctionType or name == "__dict__" for name, member in vars(obj).items()
            )
        return _is_user_module(obj.__module__)
    return False


def _is_user_module(name: object) -> bool:
    if not isinstance(name, str):
        return True
    module = sys.modules.get(name) or sys.modules.get(name.partition(".")[0])
    return module is None or _is_user_namespace(module)


def _is_user_namespace(module: object) -> bool:
    # A lazily loaded module runs on its first ordinary attribute read.
    namespace = object.__getattribute__(module, "__dict__")
    name = str(namespace.get("__name__"))
    if name in ("__main__", "__mp_main__"):
        return True
    if file := namespace.get("__file__") or next(iter(namespace.get("__path__") or ()), None):
        return _is_user_file(file)
    package = name.partition(".")[0]
    return package not in sys.stdlib_module_names and (package == name or _is_user_module(package))


@functools.lru_cache(maxsize=4096)
def _is_user_file(file: str) -> bool:
    real = os.path.realpath(file)
    installed = {"site-packages", "dist-packages"}.intersection((*file.split(os.sep), *real.split(os.sep)))
    return not installed and not real.startswith((_STANDARD_LIBRARY, _OWN_FOLDER))


def is_user_package(package: str) -> bool:
    """Whether importing this top-level name would give user code. Nothing is imported."""
    if package in sys.modules:
        return sys.modules[package] is not None and _is_user_namespace(sys.modules[package])
    if package in sys.stdlib_module_names or not (spec := importlib.util.find_spec(package)):
        return False
    file = spec.origin or next(iter(spec.submodule_search_locations or ()), None)
    return file is None or _is_user_file(file)


def is_foreign(cls: type) -> bool:
    """Whether it is of a library whose objects we know nothing about."""
    return package_of(cls) not in ("dspy", "tracking", "types", "builtins") and not is_user_code(cls)


def package_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


@functools.cache
def library_version(package: str) -> str:
    """The version of what provides a top-level package; empty for the standard library."""
    if package in sys.stdlib_module_names:
        return ""
    try:
        found = [importlib.metadata.distribution(_ALWAYS_LIBRARIES.get(package, package))]
    except (importlib.metadata.PackageNotFoundError, ValueError):
        found = [item for item in importlib.metadata.distributions() if _provides(item, package)]
    return ", ".join(sorted({_version(item, package) for item in found})) or "no version"


def _provides(distribution: importlib.metadata.Distribution, package: str) -> bool:
    # packages_distributions() parses every installed file's path, which takes seconds.
    if files := distribution.read_text("RECORD"):
        return f"\n{package}/" in f"\n{files}" or f"\n{package}." in f"\n{files}"
    return package in (distribution.read_text("top_level.txt") or "").split()


def _version(distribution: importlib.metadata.Distribution, package: str) -> str:
    if package in _ALWAYS_LIBRARIES or not distribution.read_text("direct_url.json"):
        return distribution.version
    # Installed from a folder or a repository, where code changes without a new version number.
    files = sorted(line for line in (distribution.read_text("RECORD") or "").splitlines() if ".py," in line)
    return f"{distribution.version} ({sha256(''.join(files))[:8]})"
