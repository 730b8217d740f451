"""Writes docs/kit-reference.md from the signatures and docstrings of the names in `kit.__all__`.

Of a class it shows the fields that its constructor takes, and the members in `CHOSEN`. The rest is internal.
"""

import ast
import dataclasses
import inspect
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from evolarium import kit

PAGE = Path(__file__).resolve().parents[1] / "docs" / "kit-reference.md"
INTRODUCTION = """# The kit's signatures

Every name in `evolarium.kit`, as the code declares it. [The kit](kit.md), [Tasks](tasks.md) and
[Kernels](kernels.md) say how they fit together. `make docs` writes this page.
"""
CHOSEN = {
    "World": """
        name title description rules_version presets default_ticks default_generations sample_every assays
        claims keys charts milestones measure_meanings selection_matters params_type tick generation selected
        __init__ prepare populate settle step scene perceive decide limit_actions sensed measure finished
        inspect specimens act kill drop_food advance migrate start run change live scaled control replace
        members find parallel add remove found release rescue breed mate
    """,
    "Species": "__init__",
    "Things": "__init__",
    "State": "__init__",
    "Organisms": """
        genes_in_lanes born generation parent other_parent young births deaths genes gene_lanes expressed
        inherited gene_pool
    """,
    "Population": "id row_of",
    "Column": "__init__",
    "Space": "__init__ confine pairs nearest",
    "Random": "__init__ key uniform normal chance order round",
    "Patches": "across cover centres under at grid",
    "Params": "scale selection",
    "Group": "changed",
    "Genome": """
        length dtype low high names unit mutates_after_crossing mutation_kernel crossover_kernel draw mutate
        cross gene_name changes undo with_genes
    """,
    "RealGenes": "__init__",
    "ByteGenes": "__init__",
    "NetworkGenes": "__init__ matrices",
    "LinkGenes": "__init__ links think circuit",
    "Traits": "__init__",
    "Parts": "__init__ split",
    "Diploid": "__init__ alleles express",
    "Classified": """
        census_every fewest meals notes_kills taxon traits role portrait note_kills role_of mated_genes
    """,
    "Arena": "stage reusing company",
    "Lab": "seed start arena sample gene_drop",
    "Stretches": "rate",
    "Attempt": "run stage control",
    "Live": "read sum deaths key uniform contest round fill add remove breed mate",
    "Grid": "__init__ x y row kind fill",
}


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


def declarations(owner: type) -> Iterator[tuple[str, str]]:
    """Each member of a class and of its bases, by name and as it is shown."""
    for base in owner.__mro__:
        if not base.__module__.startswith("evolarium"):
            continue
        for node, after in pairwise([*definition(base).body, None]):
            if isinstance(node, ast.FunctionDef):
                yield node.name, function(node, owner.__name__ if node.name == "__init__" else "")
            elif isinstance(node, ast.AnnAssign | ast.Assign):
                line = ast.unparse(node)
                docstring = inspect.cleandoc(after.value.value) if isinstance(after, ast.Expr) else None
                yield line.split()[0].rstrip(":"), with_docstring(line.replace("_: KW_ONLY", "*"), docstring)


def members(owner: Any) -> Iterator[str]:
    wanted = set(CHOSEN.get(owner.__name__, "").split()) | set(getattr(owner, "_fields", ()))
    if dataclasses.is_dataclass(owner):
        wanted |= {"_", *(field.name for field in dataclasses.fields(owner) if field.init)}
    for name, text in declarations(owner):
        if name in wanted:
            wanted.remove(name)
            yield text
    if wanted - {"_"}:
        raise LookupError(f"{owner.__name__} has no {', '.join(sorted(wanted))}.")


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
