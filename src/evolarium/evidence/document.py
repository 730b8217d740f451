"""Puts verdicts, notes and claims together as the document that `verify` gives, and lays out its text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from evolarium.arenas.assays import Assay
from evolarium.evidence.measuring import Measured
from evolarium.evidence.notes import notes
from evolarium.evidence.phrases import capitalised, chance, figure, plural_of
from evolarium.evidence.results import ClaimResult, Document, GeneResult, TestResult, paragraph
from evolarium.evidence.verdicts import judge, judge_genes
from evolarium.plugins.registry import WorldType
from evolarium.text_tables import text_table

Run = TypeVar("Run")


class Group(NamedTuple, Generic[Run]):
    """Runs that are tested together."""

    runs: Sequence[Run]
    setting: Mapping[str, Any] | None = None
    """What sets them apart from the other groups of a sweep."""
    title: str = ""
    since: int = 0
    """For replays, the tick at which they part. Their span starts no sooner."""


def document(
    world_type: WorldType,
    heading: str,
    assays: Sequence[Assay],
    groups: Sequence[Group[Measured]],
    *,
    per_gene: bool = False,
    remarks: Sequence[str] = (),
    claims: Sequence[ClaimResult] = (),
) -> Document:
    """`remarks` are further notes, on all the groups."""
    grouped = [group.runs for group in groups]
    all_tests, all_genes = judge(world_type, assays, grouped), judge_genes(world_type, grouped)
    if per_gene and not any(all_genes):
        remarks = [*remarks, f"No genes of {world_type.name} have names, so none is tested alone."]
    blocks, all_notes = [heading], []
    for group, tests, genes in zip(groups, all_tests, all_genes, strict=True):
        told = notes(world_type, group.runs, tests, genes)
        all_notes += [f"{group.title}: {note}" if group.title else note for note in told]
        blocks += [f"{group.title}\n{'-' * len(group.title)}"] if group.title else []
        blocks += [_test_block(world_type, test) for test in tests]
        blocks += [*_gene_blocks(world_type, genes, group.runs), *map(paragraph, told)]
        if group.setting is not None:
            results: list[TestResult | GeneResult] = [*tests, *genes]
            for result in results:
                result["setting"] = dict(group.setting)
    runs = [run.circumstances for group in groups for run in group.runs]
    values = {
        "world": world_type.name,
        "runs": len(runs),
        "seeds": list(dict.fromkeys(run.seed for run in runs)),
        "tests": [test for tests in all_tests for test in tests],
        **({"genes": [gene for genes in all_genes for gene in genes]} if per_gene else {}),
        "claims": list(claims),
        "interfered": any(run.interventions for run in runs),
        "notes": [*all_notes, *remarks],
    }
    return Document(values, "\n\n".join([*blocks, *map(paragraph, remarks), *_claim_blocks(claims)]))


def _test_block(world_type: WorldType, test: TestResult) -> str:
    title = f"{capitalised(plural_of(world_type, test['species']))}, {test['assay']}: {test['verdict']}"
    return f"{title}\n{paragraph(test['sentence'], '  ')}"


def _gene_blocks(
    world_type: WorldType, genes: Sequence[GeneResult], runs: Sequence[Measured]
) -> Iterator[str]:
    start = "At start" if any(run.circumstances.start_tick for run in runs) else "Founders"
    for species in dict.fromkeys(gene["species"] for gene in genes):
        own = [gene for gene in genes if gene["species"] == species]
        title = f"{capitalised(plural_of(world_type, species))}, the mean of each gene"
        if reason := own[0]["reason"]:
            yield f"{title}: not shown\n{paragraph(reason, '  ')}"
            continue
        rows = [["Gene", start, "Evolved", "By chance", "p, corrected", "Verdict"], *map(_gene_row, own)]
        yield f"{title}\n{text_table(rows, to_right=range(1, 5), indent='  ')}"


def _gene_row(gene: GeneResult) -> list[str]:
    means = gene["founders"], gene["evolved"], gene["neutral"]
    scale = max(abs(value or 0) for value in means)
    verdict = f"selected {gene['direction']}" if gene["direction"] else gene["verdict"]
    return [gene["gene"], *(figure(value, scale) for value in means), chance(gene["p_adjusted"]), verdict]


def _claim_blocks(claims: Sequence[ClaimResult]) -> Iterator[str]:
    for preset in dict.fromkeys(claim["preset"] for claim in claims):
        yield f"Claims, with the preset {preset}" if preset else "Claims, with no preset"
        yield from (
            f"{paragraph(claim['claim'].rstrip('.') + ': ' + claim['verdict'], '  ')}\n"
            f"{paragraph('Test: ' + claim['criterion'], '    ')}\n"
            f"{paragraph('Seen: ' + claim['seen'], '    ')}"
            for claim in claims
            if claim["preset"] == preset
        )
