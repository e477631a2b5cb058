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


def test_a_tested_question_is_kept_out_of_any_turn_of_training():
    longer = [*exchange("Fee?", "100 euros"), *exchange("Housing?", "There are rooms by the harbor.")]
    assert without_overlap([longer], [exchange("fee", "100")]) == []
    assert without_overlap([exchange("Housing?", "There are rooms by the harbor.")], [longer]) == []


@given(st.integers(0, 99))
def test_neither_a_stock_follow_up_nor_a_popular_question_empties_the_training_set(seed):
    follow_ups = [[*exchange(f"Topic {n}?", "Yes"), *exchange("Tell me more", f"More on {n}")] for n in range(50)]
    training, held_out = split(follow_ups + [exchange("Fee?", "100")] * 50, 96, seed)
    assert (len(training), len(distinct(held_out))) == (80, 20)
