"""The pages that are made from seeds and records when the book is built."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gpubook.claims.catalogue import Chapter, catalogue
from gpubook.errors import RunFailed
from gpubook.files import notebook_path
from gpubook.report.cards import claim_card, findings_table, paper_card, verdict_badges
from gpubook.report.html import Html, join, note, table, tag
from gpubook.report.sentences import claimed
from gpubook.runs.findings import Finding, Run, findings
from gpubook.runs.fingerprints import experiment_names
from gpubook.site.notebooks import Json, code_cells, read_notebook, with_outputs


def chapter_page(chapter: Chapter, runs: list[Run], own_runs: Path | None) -> Json:
    """The chapter's notebook, with its findings on top and every card drawn again from the records."""
    notebook = read_notebook(notebook_path(chapter.chapter))
    machine = notebook["metadata"].get("gpubook", {}).get("machine")
    shown = next((run for run in runs if run.published and run.record.latest.machine.slug == machine), None)
    executed = own_runs / chapter.chapter / f"{chapter.chapter}.ipynb" if own_runs else None
    unpublished = shown is None and runs and executed and executed.exists()
    if unpublished and executed and (filled := with_outputs(notebook, read_notebook(executed))):
        notebook, shown = filled, runs[-1]
    runs = sorted(runs, key=lambda run: run is not shown)
    found = list(findings(chapter, runs))

    cards = {
        ("claim", claim.id): claim_card([finding for finding in found if finding.claim is claim])
        for _, claim in chapter.claims
    } | {("paper", paper.key): paper_card(paper) for paper in chapter.papers}
    for output in (output for cell in code_cells(notebook) for output in cell["outputs"]):
        for mark in output.get("metadata", {}).get("gpubook", {}).items():
            output["data"] = {"text/html": str(cards.pop(mark, ""))}
    # A claim added since the run has no place in the notebook yet, and must not go missing.
    if late := [card for (kind, _), card in cards.items() if kind == "claim"]:
        notebook["cells"].append(_markdown_cell("late-claims", "## Further claims\n\n" + raw(join(late))))
    untested = len(chapter.claims) - len({finding.claim.id for finding in found if finding.judgement.conditions})
    rest = note(f"Claims that are not tested: {untested}. Their cards below say why.") if untested else ""
    summary = join([_about(shown, runs), findings_table(found), rest, _needs(chapter)])
    notebook["cells"].insert(1, _markdown_cell("findings", "## Findings\n\n" + raw(summary)))
    return notebook


def front_page(text: str, found: Sequence[Finding]) -> str:
    """book/index.md, with its marker replaced by the state of the book and the findings of each written chapter."""
    marker = "% findings"
    if marker not in text:
        raise RunFailed(f"book/index.md has lost its line {marker!r}")
    chapters = catalogue()
    written = [chapter for chapter in chapters.values() if chapter.written]
    published = (finding for finding in found if finding.run and finding.run.published)
    tested = {finding.claim.id: finding.claim.test for finding in published if finding.judgement.conditions}
    counts = Counter(test.evidence for test in tested.values() if test)
    kinds = ", ".join(f"{count} {evidence}" for evidence, count in counts.items()) or "none"
    papers = sum(len(chapter.papers) for chapter in chapters.values())
    parts = [
        f"Chapters written: {len(written)} of {len(chapters)}. Published tests: {kinds}. "
        f"Every other claim of the [{papers} papers](papers.md) reads `not-tested`."
    ]
    for chapter in written:
        rows = [finding for finding in found if finding.chapter is chapter]
        parts += [f"## {chapter.title}", f"{chapter.question} [Read the chapter](notebooks/{chapter.chapter}.ipynb)."]
        parts += [raw(listing)] if (listing := findings_table(rows, f"notebooks/{chapter.chapter}.html")) else []
    return text.replace(marker, "\n\n".join(parts))


def papers_page(found: Sequence[Finding]) -> str:
    parts = ["# All papers", "Each summary is in our own words. The figures are the authors', not ours."]
    for chapter in catalogue().values():
        state = f"[Read the chapter](notebooks/{chapter.chapter}.ipynb)." if chapter.written else "*Not written yet.*"
        parts += [f"## {chapter.title}", raw(tag("p", chapter.question)), state]
        for paper in chapter.papers:
            rows = [
                (finding.claim.text, claimed(finding.claim), finding.claim.setting, verdict_badges(finding))
                for finding in found
                if finding.paper is paper and not finding.claim.ours
            ]
            claims = table(["Claim", "Figure", "Setting", "Verdict"], rows)
            parts.append(raw(tag("details", tag("summary", paper.title), paper_card(paper), claims, id=paper.key)))
    return "\n\n".join(parts) + "\n"


def raw(content: Html) -> str:
    # On one line, so that no text inside can close the fence.
    return "```{raw} html\n" + "&#10;".join(content.splitlines()) + "\n```"


def _about(shown: Run | None, runs: list[Run]) -> Html:
    if shown is None:
        return note("No run of this chapter has been published.")
    latest = shown.record.latest
    lines = [f"The outputs on this page are from a {latest.profile} run on {latest.machine.name}, {latest.date}."]
    recorded = {name for run in runs if run.published for name in run.record.experiments}
    if others := sorted(recorded - set(shown.record.experiments)):
        lines.append(f" Those of {', '.join(others)} are from another.")
    if not (on_a_gpu := set().union(*map(_on_a_gpu, runs))):
        lines.append(" No run on a GPU is on record: this chapter's GPU paths have not been run.")
    elif never := sorted(set(experiment_names(shown.record.chapter)) - on_a_gpu):
        lines.append(f" These experiments have no run on a GPU on record: {', '.join(never)}.")
    stale = tag("strong", f" Stale, because the code or the settings have changed since: {', '.join(shown.stale)}.")
    return tag("p", *lines, stale if shown.stale else "")


def _on_a_gpu(run: Run) -> set[str]:
    return {name for name, result in run.record.experiments.items() if result.machine.device != "cpu"}


def _needs(chapter: Chapter) -> Html:
    rows = [(profile, needs.time, needs.download) for profile, needs in chapter.profiles.items()]
    return table(["Profile", "Time to rerun", "Download"], rows) if rows else Html()


def _markdown_cell(name: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source}
