"""A syntax tree as text that is the same on every Python version, whatever the comments and formatting."""

import ast
from collections.abc import Collection, Iterator

from tracking.core.fingerprint.keys import is_key, is_key_variable
from tracking.core.secrets import REDACTED

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_NO_EFFECT = frozenset({"ctx", "kind", "type_comment", "type_params", "returns", "simple"})


def canonical(node: Definition, keys: Collection[str]) -> str:
    """A function's parameters and body. Its decorators and defaults are left to be covered as live objects."""
    arguments = node.args
    names = [arguments.posonlyargs, arguments.args, arguments.vararg, arguments.kwonlyargs, arguments.kwarg]
    body = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
    return _dump([isinstance(node, ast.AsyncFunctionDef), names, body], keys)


def _dump(node: object, keys: Collection[str], in_class: bool = False) -> str:
    if isinstance(node, list):
        return f"[{' '.join(_dump(item, keys, in_class) for item in node if not _is_remark(item))}]"
    if isinstance(node, ast.Constant):
        # ascii(), as what repr() escapes depends on the interpreter's Unicode tables.
        return REDACTED if isinstance(node.value, str) and node.value in keys else ascii(node.value)
    if isinstance(node, ast.arg):
        return node.arg
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.AnnAssign) and node.value and not in_class:
        node = ast.Assign([node.target], node.value)
    fields = {name: value for name, value in ast.iter_fields(node) if name not in _NO_EFFECT}
    if isinstance(node, ast.ClassDef) and node.bases:  # It may be a signature, whose docstring is its prompt.
        fields["prompt"] = ast.get_docstring(node)
    if isinstance(node, ast.JoinedStr):  # Some versions pad f-strings with empty constants.
        fields["values"] = [item for item in node.values if not (isinstance(item, ast.Constant) and item.value == "")]
    in_class = isinstance(node, ast.ClassDef)
    parts = (
        f"{name} {_dump(value, keys, in_class)}" for name, value in sorted(fields.items()) if value not in (None, [])
    )
    return f"{type(node).__name__}({' '.join(parts)})"


def _is_remark(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def keys_in(tree: ast.AST) -> set[str]:
    """The keys and header values that are written into the code."""
    found: set[str] = set()
    for name, node, in_table in _named(tree):
        if isinstance(node, ast.Dict):
            if is_key(name, {}):
                found.update(text for item in node.values if (text := _text(item)))
        elif (text := _text(node)) and is_key(name, text, in_table=in_table):
            found.add(text)
    return found


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _named(tree: ast.AST) -> Iterator[tuple[str | None, ast.AST | None, bool]]:
    for node in ast.walk(tree):
        match node:
            case ast.keyword(name, value):
                yield name, value, False
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value):
                if isinstance(target, ast.Subscript):
                    yield _text(target.slice), value, True
                else:
                    yield getattr(target, "id", None) or getattr(target, "attr", None), value, False
            case ast.Dict(names, values):
                yield from ((_text(name), value, True) for name, value in zip(names, values, strict=True))
            case ast.Call(
                ast.Attribute(_, "getenv") | ast.Attribute(ast.Attribute(_, "environ"), "get"), [name, value]
            ):
                if is_key_variable(_text(name)):
                    yield "api_key", value, False
            case ast.arguments():
                positional = reversed([*node.posonlyargs, *node.args])
                pairs = [*zip(positional, reversed(node.defaults), strict=False)]
                for argument, default in [*pairs, *zip(node.kwonlyargs, node.kw_defaults, strict=True)]:
                    yield argument.arg, default, False


def seeds(module: ast.Module) -> dict[str, str]:
    """The literal that each top-level name starts from, unless it is empty, zero or None."""
    found = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if isinstance(value, ast.Dict) and value.keys:
                    keys = keys_in(statement)
                    pairs = zip(value.keys, value.values, strict=True)
                    found[name] = f"{{{', '.join(f'{_dump(a, keys)} -> {_dump(b, keys)}' for a, b in pairs)}}}"
                elif isinstance(value, ast.Constant) and value.value:
                    found[name] = _dump(value, keys_in(statement))
                elif isinstance(value, ast.List | ast.Set) and value.elts:
                    found[name] = _dump(value.elts, keys_in(statement))
    return found
