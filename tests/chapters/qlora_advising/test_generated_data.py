import pytest

from gpubook.chapters.qlora_advising import advising, shopping
from gpubook.chapters.qlora_advising.retrieval import Retriever
from gpubook.chapters.qlora_advising.rule_parser import RuleParser


@pytest.mark.parametrize("seed", range(3))
def test_advising_questions_are_new_and_their_answers_taught(seed):
    training, asked = advising.training_dialogues(seed), advising.questions(advising.TAUGHT, 96, seed)
    assert len({conversation[0]["content"] for _, conversation in asked} - {t[0]["content"] for t in training}) == 96
    taught = "\n".join(conversation[1]["content"] for conversation in training)
    for fact, (question, answer) in asked:
        assert answer["content"].splitlines()[1] in taught
        assert fact.is_stated_in(answer["content"])
        assert not fact.is_stated_in(question["content"])
        assert not fact.is_stated_in(" or ".join(fact.topic.values))
    assert not any(name in taught for name in advising.NEVER_TAUGHT)


@pytest.mark.parametrize("at_most", [1, 3, 4, 7, 25, 96, 500])
def test_questions_fill_their_grid(at_most):
    rows, columns = advising.grid(at_most)
    assert 1 <= len(advising.questions(advising.TAUGHT, at_most, 0)) == rows * columns <= at_most


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ("## Visa\nApply.\n\n### Action Steps\n- Go", True),
        ("# Visa\n**Action steps:**\n\n1. Go", True),
        ("Apply.\n### Action Steps\n- Go", False),
        ("## Visa\n- Go", False),
        ("## Visa\n### Action Steps\nGo", False),
    ],
)
def test_the_format_check(answer, passes):
    assert advising.follows_format(answer) == passes


def test_unseen_requests_share_no_template_and_no_product():
    for part in ("add", "remove", "products"):
        taught, unseen = (
            {item for language in shopping.LANGUAGES for item in getattr(getattr(language, side), part).split("|")}
            for side in ("taught", "unseen")
        )
        assert not taught & unseen
    tests = frozenset(request.text for request in shopping.requests(300, "same"))
    assert not tests & {request.text for request in shopping.requests(300, "same", avoid=tests)}


def test_the_rule_parser_is_no_straw_man():
    parser, tests = RuleParser(shopping.requests(600, "training")), shopping.requests(120, "tests")
    assert sum(parser.parse(request.text) == request.intent for request in tests) >= 116
    assert parser.parse("add six kiwis to my cart") == {"action": "add", "product": "kiwis", "quantity": 6}


def test_json_is_found_amid_chatter():
    assert shopping.parse_json('Sure! {"quantity": 5} Anything else?') == {"quantity": 5}
    assert shopping.parse_json('{"quantity": ') is shopping.parse_json("five") is None


def test_retrieval_finds_a_reworded_question():
    (nearest,) = Retriever(advising.training_dialogues(0)).nearest("deadline for Oskaria University?", 1)
    assert "Oskaria University closes applications" in nearest[1]["content"]
