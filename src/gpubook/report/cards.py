"""A paper, a claim with its verdicts, and a table of findings, as HTML."""

from collections.abc import Iterable, Sequence

from gpubook.claims.catalogue import Paper
from gpubook.claims.verdicts import Verdict
from gpubook.report.html import RULE, Html, join, linked, note, table, tag
from gpubook.report.sentences import claimed, measured, required, sentence
from gpubook.runs.findings import Finding

COLOURS: dict[Verdict, str] = {
    "reproduced": "#00694d",
    "holds-scaled-down": "#0563a1",
    "does-not-hold-here": "#b34700",
    "inconclusive": "#7a6200",
    "not-tested": "#666666",
}


def badge(text: str, colour: str) -> Html:
    style = f"background:{colour};color:#fff;border-radius:.3em;padding:.1em .45em;font-size:.85em;white-space:nowrap"
    return tag("span", text, style=style)


def verdict_badges(finding: Finding) -> Html:
    verdict = finding.judgement.verdict
    return join([badge(verdict, COLOURS[verdict]), join([" ", badge("stale", "#a3197d")]) if finding.stale else ""])


def source_of(finding: Finding) -> str:
    if finding.run is None:
        return ""
    changed = f", with changed {', '.join(finding.changed)}" if finding.changed else ""
    return f"{'' if finding.run.published else 'Your run: '}{finding.machine}; {finding.profile} profile{changed}"


def paper_card(paper: Paper) -> Html:
    code = join([" · ", tag("a", "code", href=paper.code)]) if paper.code else ""
    reading = "This is our reading of the method; we have not checked it against the full text."
    return join([
        tag("p", tag("a", paper.title, href=paper.link), f" ({paper.year})", code),
        tag("p", paper.summary),
        note(reading) if paper.our_reading else "",
        tag("p", tag("strong", "Read with care. "), linked(paper.caveat)) if paper.caveat else "",
    ])  # fmt: skip


def claim_card(findings: Sequence[Finding]) -> Html:
    """One claim, with a verdict for each run that bears on it."""
    claim = findings[0].claim
    stated = {"The paper": claimed(claim), "Its setting": claim.setting}
    figure = " ".join(f"{heading}: {text}." for heading, text in stated.items() if text)
    parts = [
        tag("p", tag("strong", claim.text), style="margin:.5em 0 0"),
        note("Our own question, not a statement of the paper." if claim.ours else figure),
        *map(_verdict_block, findings),
    ]
    if test := claim.test:
        parts.append(note(tag("strong", f"Test ({test.evidence}). "), test.method))
        for heading, text in (("Unlike the paper", test.differences), ("Criterion changed", test.amended)):
            if text:
                parts.append(note(tag("strong", f"{heading}. "), text))
    frame = f"border:{RULE};border-left:4px solid {COLOURS[findings[0].judgement.verdict]};border-radius:.3em"
    return tag("div", *parts, id=claim.id, class_="claim-card", style=f"{frame};padding:.2em .9em;margin:.8em 0")


def _verdict_block(finding: Finding) -> Html:
    judgement = finding.judgement
    rows = [
        (prefix + check.condition.name, measured(check), required(check), check.outcome)
        for prefix, checks in (("", judgement.conditions), ("Precondition. ", judgement.gates))
        for check in checks
    ]
    stale = " The experiment has changed since this run." if finding.stale else ""
    return join([
        tag("p", verdict_badges(finding), " ", sentence(judgement), stale, style="margin:.4em 0"),
        table(["Check", "Result (95% interval)", "Required", "Outcome"], rows) if len(rows) > 1 else "",
        note(source_of(finding), ".") if finding.run else "",
    ])  # fmt: skip


def findings_table(findings: Iterable[Finding], page: str = "") -> Html:
    """A row for each finding that a run bears on, in two columns for a phone. Claims link to their cards on `page`."""
    rows = []
    for finding in findings:
        claim, checks = finding.claim, finding.judgement.conditions
        if finding.run and claim.test and checks:
            figure = "Our own question." if claim.ours else f"The paper: {claimed(claim) or 'no figure'}."
            result = f"{checks[0].condition.name}; {claim.test.evidence}. {source_of(finding)}."
            rows.append((
                join([tag("a", claim.text, href=f"{page}#{claim.id}"), note(figure)]),
                join([verdict_badges(finding), " ", tag("strong", measured(checks[0])), note(result)]),
            ))  # fmt: skip
    return table(["Claim", "Here (95% interval)"], rows) if rows else Html()
