"""Results on what the models answer, for advising and for shopping requests."""

import json
import sys
from pathlib import Path

import numpy as np

from gpubook.chapters.qlora_advising.shopping import LANGUAGES
from gpubook.claims.intervals import Estimate, mean, proportion
from gpubook.claims.samples import Array
from gpubook.notebook import say, show_figure, show_table
from gpubook.report.figures import BASELINE, METHOD, OTHER, RIVAL, dot_rows, new_figure
from gpubook.report.sentences import with_interval
from gpubook.runs.records import Result

ADVISERS = {
    "base": ("Untuned", BASELINE),
    "prompted": ("With a system prompt", BASELINE),
    "retrieved": ("With retrieved answers", RIVAL),
    "looked_up": ("Nearest answer, no model", OTHER),
    "tuned": ("Adapter", METHOD),
}
PARSERS = {"few_shot": ("Few-shot", BASELINE), "rules": ("Rule parser", RIVAL), "tuned": ("Adapter", METHOD)}
SPLITS = {"familiar": "Familiar", "unseen": "Unseen"}


def scores(result: Result) -> None:
    checkable = "tuned_correct" in result.samples
    key, what = ("correct", "Right answers (%)") if checkable else ("chrf", "chrF against the reference")
    found = {arm: (proportion if checkable else _over_questions)(result[f"{arm}_{key}"]) for arm in ADVISERS}
    rival = max((arm for arm in ADVISERS if arm != "tuned"), key=lambda arm: found[arm].value)
    best, ours = found[rival].value, found["tuned"].value
    title = f"The adapter scores {ours:.0f} in chrF, and the best alternative {best:.0f}"
    if checkable:
        title = f"The adapter is right on {ours:.0f}% of questions, and the best alternative on {best:.0f}%"
    figure, axes = new_figure(title, height=3)
    dot_rows(axes, {name: (found[arm], style) for arm, (name, style) in ADVISERS.items()})
    axes.set(xlabel=what, xlim=(-3, 103))
    seeds, questions = len(result["tuned_chrf"]), result["tuned_chrf"][0].size
    show_figure(
        figure, f"{questions} held-out questions; seeds: {seeds}; greedy decoding on the NF4 base; 95% intervals."
    )

    # On stderr, which is what a command-line run shows.
    print(f"{what}: " + "; ".join(f"{ADVISERS[arm][0]} {found[arm].value:.0f}" for arm in ADVISERS), file=sys.stderr)
    if checkable:
        say(
            f"The retriever put the needed fact into the prompt for {result['retriever_recall'].mean():.0%} of the "
            "questions, so that is about the most that a model which read its prompt perfectly could score there."
        )

    rows = []
    for arm, (name, _) in ADVISERS.items():
        lead = _over_questions(result["tuned_chrf"] - result[f"{arm}_chrf"])
        helped = "better" if lead.low > 0 else "worse" if lead.high < 0 else "no clear difference"
        rows.append((
            name,
            f"{result[f'{arm}_format'].mean():.0%}",
            f"{result[f'{arm}_capped'].mean():.0%}",
            f"{result[f'{arm}_chrf'].mean():.1f}",
            "" if arm == "tuned" else f"{helped}: {with_interval(lead)}",
        ))  # fmt: skip
    caption = (
        "chrF, from 0 to 100, counts the character sequences that an answer shares with the reference. It rewards "
        "wording, not truth: a wrong date costs it almost nothing. The last column is the paired difference."
    )
    show_table(["", "Heading and action steps", "Hit the length cap", "chrF", "The adapter's chrF is"], rows, caption)


def examples(result: Result, work: Path, count: int = 3) -> None:
    texts = json.loads((work / "answers.json").read_bytes())
    if texts["remarks"]:
        show_table(["How the data was read"], [[remark] for remark in texts["remarks"]])

    def show(columns: dict[str, str], chosen: list[int], caption: str) -> None:
        show_table(list(columns.values()), [[texts[key][at] for key in columns] for at in chosen], caption)

    first = list(range(min(count, len(texts["question"]))))
    columns = {"question": "Question", "base": "Before", "tuned": "After"}
    show(columns, first, "The first held-out questions, not a selection.")
    closeness = result["tuned_chrf"][0].ravel()
    right = result["tuned_correct"][0].ravel() if "tuned_correct" in result.samples else np.zeros_like(closeness)
    columns = {"question": "Question", "reference": "Reference", "tuned": "Adapter's worst"}
    caption = "The first seed's worst: wrong facts first, where they can be checked, then by chrF."
    show(columns, np.lexsort([closeness, right])[:count].tolist(), caption)


def intents(result: Result, work: Path) -> None:
    familiar, unseen = (100 * result[f"tuned_{split}_exact"].mean() for split in SPLITS)
    title = f"The adapter is exactly right on {familiar:.0f}% of familiar requests and {unseen:.0f}% of unseen ones"
    figure, panels = new_figure(title, 2, height=2.8, share_y=True)
    for panel, (split, heading) in zip(panels, SPLITS.items(), strict=True):
        dot_rows(panel, {name: (proportion(result[f"{a}_{split}_exact"]), s) for a, (name, s) in PARSERS.items()})
        panel.set(xlabel="Exact matches (%)", xlim=(-5, 105))
        panel.set_title(f"{heading} templates and products", fontsize=10)
    seeds, requests = result["tuned_unseen_exact"].shape
    show_figure(figure, f"{requests} generated requests in each split; seeds: {seeds}; NF4 base; 95% intervals.")

    rows = []
    for split, heading in SPLITS.items():
        for arm, (name, _) in PARSERS.items():
            fields = [result[f"{arm}_{split}_{key}"].mean() for key in ("json", "action", "product", "quantity")]
            by_language = result[f"{arm}_{split}_exact"].reshape(seeds, len(LANGUAGES), -1).mean((0, 2))
            rows.append((f"{heading}: {name.lower()}", *(f"{100 * share:.0f}" for share in (*fields, *by_language))))
    header = ["%", "Valid", "Action", "Product", "Quantity", *(language.name for language in LANGUAGES)]
    show_table(header, rows, "The share that is valid JSON, right in each field, and exactly right in each language.")
    wrong = 1 - result["tuned_familiar_exact"]
    if wrong.any():
        foreign = wrong.reshape(seeds, len(LANGUAGES), -1)[:, 1:].sum()
        say(
            f"Of the adapter's {wrong.sum():.0f} misses on familiar requests, {foreign:.0f} are not in English, "
            f"and {(1 - result['tuned_familiar_quantity']).sum():.0f} have the wrong quantity. The default model is "
            "mostly English, and must learn the other languages' number words from a few examples each. On unseen "
            f"requests it gets the product right in {result['tuned_unseen_product'].mean():.0%}."
        )
    if misses := json.loads((work / "misses.json").read_bytes()):
        spread = misses[:: max(1, len(misses) // 5)][:5]
        shown = [(text, _brief(meant), _brief(got)) for text, meant, got in spread]
        show_table(["Request", "Meant", "Adapter"], shown, "Some of the first seed's misses, evenly spaced.")
    else:
        say("The first seed's adapter missed nothing.")


def _over_questions(values: Array) -> Estimate:
    """With one seed, the interval speaks of that one adapter."""
    return mean(values[0] if len(values) == 1 else values)


def _brief(intent: dict[str, object] | None) -> str:
    return "no JSON" if intent is None else ", ".join(map(str, intent.values()))
