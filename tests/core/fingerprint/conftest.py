import itertools
import sys
import textwrap
import types

import pytest

IMPORTS = """
import collections, dataclasses, enum, functools, heapq, itertools, logging, operator, os, re, string, threading
import pathlib, types, typing, dspy, numpy, pydantic
"""
_numbers = itertools.count()


@pytest.fixture(params=["file", "no file"])
def build(request, tmp_path, monkeypatch):
    """Makes the `m` that a text defines, with and without a source file."""

    def build(text):
        text = IMPORTS + textwrap.dedent(text)
        module = types.ModuleType(f"metrics_{next(_numbers)}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        path = tmp_path / f"{module.__name__}.py"
        if request.param == "file":
            path.write_text(text)
        exec(compile(text, str(path) if request.param == "file" else "<string>", "exec"), vars(module))
        return module.m

    return build
