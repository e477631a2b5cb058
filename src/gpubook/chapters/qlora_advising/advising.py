"""Generated advising dialogue about invented universities: a stand-in whose every fact can be checked."""

import random
import re
from dataclasses import dataclass

from gpubook.data.messages import Conversation, exchange

TAUGHT = ("Velmora", "Tarnwick", "Oskaria", "Brindlow", "Quessany", "Halvetra")
NEVER_TAUGHT = ("Dunmarrow", "Ferrowick", "Lumbrecht", "Sarnavia", "Pellagrin", "Wystanby")


@dataclass(frozen=True)
class Topic:
    """`wordings` are for training and `test_wordings` for testing. `{u}` is a university and `{v}` a value."""

    heading: str
    statement: str
    values: tuple[str, ...]
    steps: tuple[str, ...]
    wordings: tuple[str, ...]
    test_wordings: tuple[str, ...]


TOPICS = (
    Topic(
        "Deadline",
        "{u} closes applications in {v}.",
        ("January", "February", "April", "June", "October", "December"),
        ("Order your transcripts.", "Ask for two references.", "Apply a week early."),
        (
            "When is the application deadline at {u}?",
            "By when must I apply to {u}?",
            "In which month does {u} stop taking applications?",
            "Tell me the closing date for {u}.",
            "I want to apply to {u}. How long do I have?",
            "When do applications to {u} close?",
            "What is the last month to apply to {u}?",
            "{u} deadline, please.",
            "Is it too late to apply to {u}?",
            "When are application forms due at {u}?",
        ),
        (
            "What is the cut-off for sending {u} my application?",
            "My daughter is applying to {u}. When does she have to submit?",
            "Until when can candidates apply at {u}?",
            "Which deadline should I put in my calendar for {u}?",
        ),
    ),
    Topic(
        "Language",
        "{u} teaches in {v}.",
        ("French", "German", "Spanish", "Italian", "Dutch", "Polish"),
        ("Book a language test.", "Join an evening class.", "Send your certificate."),
        (
            "What language does {u} teach in?",
            "Which language do I need for {u}?",
            "In what language are lectures at {u}?",
            "Tell me the teaching language of {u}.",
            "I am going to {u}. What language should I learn?",
            "What do professors speak in class at {u}?",
            "What is the language requirement at {u}?",
            "{u} language of instruction, please.",
            "Are courses at {u} taught in my language?",
            "Which language are exams written in at {u}?",
        ),
        (
            "What must I be fluent in to follow seminars at {u}?",
            "My son got into {u}. Which language will his classes use?",
            "Lessons at {u} are held in which tongue?",
            "Which language test makes sense for {u}?",
        ),
    ),
    Topic(
        "Scholarship",
        "{u} funds students of {v}.",
        ("physics", "nursing", "law", "music", "history", "economics"),
        ("Write a funding essay.", "List your awards.", "Fill in the aid form."),
        (
            "Which subject has a scholarship at {u}?",
            "What must I study to get funding at {u}?",
            "Who gets financial aid at {u}?",
            "Tell me about the scholarship at {u}.",
            "I need money to attend {u}. Which field is funded?",
            "Does {u} offer any grants?",
            "What is the scholarship at {u} for?",
            "{u} scholarships, please.",
            "Can I get my fees paid at {u}?",
            "Which students does {u} support financially?",
        ),
        (
            "Is there a bursary at {u}, and for which major?",
            "We cannot afford {u}. Which degree comes with funding?",
            "For what discipline does {u} award scholarships?",
            "Which programme should I pick at {u} to win a grant?",
        ),
    ),
    Topic(
        "Housing",
        "{u} houses students near the {v}.",
        ("harbor", "castle", "airport", "forest", "stadium", "cathedral"),
        ("Reserve a room.", "Pay the deposit.", "Read the lease."),
        (
            "Where is student housing at {u}?",
            "Where would I live at {u}?",
            "What are the dorms of {u} close to?",
            "Tell me about accommodation at {u}.",
            "I am moving to {u}. Where are the rooms?",
            "Does {u} have residence halls?",
            "Where do students of {u} stay?",
            "{u} housing, please.",
            "Can I get a room at {u}?",
            "In which part of town does {u} house its students?",
        ),
        (
            "Whereabouts are the student flats of {u}?",
            "My niece starts at {u}. Where will she be living?",
            "Which landmark is next to the dormitories at {u}?",
            "Where can newcomers find lodging at {u}?",
        ),
    ),
)
WORDINGS = sum(len(topic.test_wordings) for topic in TOPICS)


@dataclass(frozen=True)
class Fact:
    university: str
    topic: Topic
    value: str

    def dialogue(self, wording: str, rng: random.Random) -> Conversation:
        name, topic = f"{self.university} University", self.topic
        steps = "\n".join(f"- {step}" for step in rng.sample(topic.steps, 2))
        answer = f"## {topic.heading}\n{topic.statement.format(u=name, v=self.value)}\n\n### Action Steps\n{steps}"
        return exchange(wording.format(u=name), answer)

    def is_stated_in(self, answer: str) -> bool:
        """The right value and no rival, so that listing every month earns nothing."""
        named = [value for value in self.topic.values if re.search(rf"\b{value}\b", answer, re.IGNORECASE)]
        return named == [self.value]


def facts(universities: tuple[str, ...], seed: int) -> list[Fact]:
    """Each value of a topic goes to exactly one university, so that a guess is right one time in six."""
    rng = random.Random(f"{universities} {seed}")
    dealt = {topic: rng.sample(topic.values, len(topic.values)) for topic in TOPICS}
    return [Fact(name, topic, dealt[topic][index]) for index, name in enumerate(universities) for topic in TOPICS]


def training_dialogues(seed: int) -> list[Conversation]:
    rng = random.Random(seed)
    return [fact.dialogue(wording, rng) for fact in facts(TAUGHT, seed) for wording in fact.topic.wordings]


def questions(universities: tuple[str, ...], at_most: int, seed: int) -> list[tuple[Fact, Conversation]]:
    """Test dialogues in wordings that no training dialogue uses: a grid of universities by wordings, row by row."""
    rng = random.Random(seed)
    rows, columns = grid(at_most)
    asked = [(topic, topic.test_wordings[turn]) for turn in range(WORDINGS // len(TOPICS)) for topic in TOPICS]
    table = {(fact.university, fact.topic): fact for fact in facts(universities, seed)}
    return [
        (table[name, topic], table[name, topic].dialogue(wording, rng))
        for name in universities[:rows]
        for topic, wording in asked[:columns]
    ]


def grid(at_most: int) -> tuple[int, int]:
    """How many universities and wordings make up at most that many questions. Every topic comes before more rows."""
    rows = max(1, min(len(TAUGHT), at_most // len(TOPICS)))
    return rows, min(WORDINGS, at_most // rows)


def follows_format(answer: str) -> bool:
    """A Markdown heading, and after it an "Action Steps" line with a list under it."""
    pattern = r"^#{1,6} \S.*?^[#* ]*action steps[*: ]*\n\s*(?:[-*]|\d+\.) \S"
    return re.search(pattern, answer, re.IGNORECASE | re.MULTILINE | re.DOTALL) is not None
