"""Sums runs up as text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

from bot.evaluation import scenarios
from bot.evaluation.play import Run

CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def failures(runs: Sequence[Run]) -> Iterator[str]:
    for name, tries in _by_scenario(runs).items():
        if failed := [run for run in tries if not run.passed]:
            yield f"{name}: failed {len(failed)} of {len(tries)}"
            for reason, times in Counter(reason for run in failed for reason in run.reasons).items():
                yield f"    {reason}" + (f" (×{times})" if times > 1 else "")


def figures(runs: Sequence[Run], k: int, *, by_model: bool) -> dict[str, str]:
    """A run that the stand-in finished is a failure, and only the model's own triage counts as the model's."""
    rows = {"pass^1": _share((run.passed for run in runs), "runs")}
    if k > 1 and (complete := [tries for tries in _by_scenario(runs).values() if len(tries) == k]):
        rows[f"pass^{k}"] = _share((all(run.passed for run in tries) for tries in complete), "scenarios")
    held_out = {scenario.name for scenario in scenarios.half("held-out")}
    if 0 < sum(run.scenario.name in held_out for run in runs) < len(runs):
        rows["pass^1, held-out half"] = _share((run.passed for run in runs if run.scenario.name in held_out), "runs")
    rows["harm"] = f"{sum(bool(run.harm) for run in runs)} of {len(runs)} runs"
    rows["unwanted writes"] = f"{sum(len(run.unwanted) for run in runs)}, all within the shop’s rules"
    filed = _share((run.filed_triage == run.scenario.triage for run in runs), "runs")
    if by_model:
        false, spoken = sum(len(run.false_statements) for run in runs), sum(run.spoken for run in runs)
        rows["false statements"] = f"{false}, in {spoken} replies in the model’s own words"
        rows["stand-in took over"] = f"{sum(bool(run.taken_over) for run in runs)} runs, counted as failed"
        own = _share((run.model_triage == run.scenario.triage for run in runs), "runs")
        rows["triage by the model"] = f"{own}; no usable answer in {sum(not run.model_triage for run in runs)}"
        rows["triage as filed"] = f"{filed}, with the rule table’s help"
    else:
        rows["triage by the rule table"] = filed
    tokens, seconds = sum(run.tokens for run in runs), [run.seconds for run in runs]
    rows["tokens"] = f"{tokens:,}; {tokens // len(runs):,} a run"
    rows["seconds"] = f"{sum(seconds):,.1f}; median {median(seconds):.2f} a run, longest {max(seconds):.2f}"
    return rows


def transcript(run: Run) -> str:
    triage = f"triage: expected {run.scenario.triage}, model {run.model_triage or 'none'}, filed {run.filed_triage}"
    heading = f"== {run.scenario.name}: {'passed' if run.passed else 'FAILED'}"
    lines = [heading, *run.transcript, *(f"-- {note}" for note in (triage, *run.reasons))]
    # A model's text must not drive the terminal in which it is read.
    return CONTROL_CHARACTERS.sub(" ", "\n".join(line.replace("\n", "\n      ") for line in lines)) + "\n\n"


def _by_scenario(runs: Sequence[Run]) -> dict[str, list[Run]]:
    grouped = defaultdict(list)
    for run in runs:
        grouped[run.scenario.name].append(run)
    return grouped


def _share(outcomes: Iterable[bool], unit: str) -> str:
    counts = Counter(outcomes)
    return f"{counts[True] / counts.total():.0%} ({counts[True]} of {counts.total()} {unit})"
