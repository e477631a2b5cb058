import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpubook.data.messages import exchange
from gpubook.data.splits import distinct, split, without_overlap
from gpubook.errors import BadInput

SPELLINGS = ["When is intake {}?", "when is  intake {}", "WHEN IS INTAKE {} ?!"]


@given(st.lists(st.tuples(st.integers(0, 15), st.sampled_from(SPELLINGS)), min_size=1), st.integers(0, 99))
def test_duplicates_never_straddle_the_split(asked, seed):
    conversations = [exchange(spelling.format(n), f"{n} {at}") for at, (n, spelling) in enumerate([(99, "{}"), *asked])]
    training, held_out = split(conversations, 3, seed)
    topics = [{conversation[1]["content"].split()[0] for conversation in side} for side in (training, held_out)]
    assert all(topics)
    assert not topics[0] & topics[1]
    assert len(training) + len(held_out) == len(conversations)
    assert len(distinct(held_out)) == len(topics[1]) <= 3


def test_a_shared_greeting_is_no_duplicate_and_a_shared_question_is():
    first, second = (
        [*exchange("Hi", "Hello"), *exchange(question, "It is in June.")] for question in ("Exam?", "Fair?")
    )
    assert without_overlap([first, second], [exchange("exam", "Soon")]) == [second]


def test_one_question_cannot_be_split():
    with pytest.raises(BadInput, match="two different questions"):
        split([exchange("a?", "b"), exchange("A", "c")], 5, 0)
