"""Writes docs/kit-reference.md from the signatures and docstrings of the names in `kit.__all__`."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from evolarium import kit

PAGE = Path(__file__).resolve().parents[1] / "docs" / "kit-reference.md"
INTRODUCTION = """# The kit's signatures

Every name in `evolarium.kit`, as the code declares it. [The kit](kit.md) says how they fit together.
`make docs` writes this page.
"""


def definition(value: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(getattr(value, "py_func", value)))).body[0]


def with_docstring(head: str, docstring: str | None) -> str:
    return f"{head}\n{textwrap.indent(docstring, '    ')}" if docstring else head


def function(node: ast.FunctionDef, name: str = "") -> str:
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    is_property = any(ast.unparse(decorator).endswith("property") for decorator in node.decorator_list)
    result = ast.unparse(node.returns) if node.returns else "None"
    head = f"{name or node.name}({arguments}){'' if result == 'None' else f' -> {result}'}"
    return with_docstring(f"{node.name}: {result}" if is_property else head, ast.get_docstring(node))


def members(owner: type) -> Iterator[str]:
    """Those that it has from a base with an entry of its own are left to that entry."""
    exported = [getattr(kit, name) for name in kit.__all__]
    listed = {base for parent in owner.__mro__[1:] if parent in exported for base in parent.__mro__}
    for base in owner.__mro__:
        if base in listed or not base.__module__.startswith("evolarium"):
            continue
        for node, after in pairwise([*definition(base).body, None]):
            if isinstance(node, ast.FunctionDef):
                if node.name == "__init__" and base is owner:
                    yield function(node, owner.__name__)
                elif not node.name.startswith("_"):
                    yield function(node)
            elif isinstance(node, ast.AnnAssign | ast.Assign):
                line = ast.unparse(node).replace("_: KW_ONLY", "*")
                if not line.startswith(("_", "model_config")):
                    yield with_docstring(line, after.value.value if isinstance(after, ast.Expr) else None)


def constant(name: str, module: Any) -> str:
    """The line that assigns it, in the module from which `module` has it."""
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return constant(name, __import__(str(node.module), fromlist=[name]))
        if isinstance(node, ast.AnnAssign | ast.Assign) and ast.unparse(node).split()[0].rstrip(":") == name:
            return ast.unparse(node)
    raise LookupError(name)


def entries(module: Any, prefix: str = "") -> Iterator[str]:
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from entries(value, f"{name}.")
            continue
        about = ""
        if inspect.isclass(value) and value.__module__.startswith("evolarium"):
            about, text = ast.get_docstring(definition(value)) or "", "\n".join(members(value))
        elif callable(value) and getattr(value, "__module__", "").startswith("evolarium"):
            text = function(definition(value))
        else:
            text = constant(name, module)
        yield (
            "\n\n".join(filter(None, [f"## `{prefix}{name}`", about, text and f"```text\n{text}\n```"]))
            + "\n"
        )


def page() -> str:
    return "\n".join([INTRODUCTION, *entries(kit)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
