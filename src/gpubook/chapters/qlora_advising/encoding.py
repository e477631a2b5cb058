"""Turn conversations into tokens with the model's own chat template, for training and generation alike."""

from dataclasses import dataclass
from typing import Any

from gpubook.data.messages import Conversation, answer_positions, exchange, message
from gpubook.errors import BadInput, one_line


@dataclass(frozen=True)
class Example:
    """`scored[i]` says whether predicting `ids[i]` counts in the loss."""

    ids: list[int]
    scored: list[bool]

    @property
    def labels(self) -> int:
        # Nothing precedes the first token, so it cannot be predicted.
        return sum(self.scored[1:])

    def cut(self, length: int) -> "Example":
        return Example(self.ids[:length], self.scored[:length])


def render(tokenizer: Any, conversation: Conversation, *, prompt: bool = False) -> str:
    if conversation[0]["role"] == "system" and len(conversation) > 1 and not _keeps_system_turn(tokenizer):
        system, first, *rest = conversation
        conversation = [message(first["role"], f"{system['content']}\n\n{first['content']}"), *rest]
    try:
        return tokenizer.apply_chat_template(conversation, tokenize=False, add_generation_prompt=prompt)
    except Exception as error:  # A template is a program of the model's, and may raise anything.
        roles = ", ".join(turn["role"] for turn in conversation[:8])
        raise BadInput(f"the model's chat template refuses the turns {roles}: {one_line(error)}") from error


def _keeps_system_turn(tokenizer: Any) -> bool:
    """Gemma's template refuses one, and Mistral's forgets it once an answer follows."""
    trial = [message("system", "<trial>"), *exchange("?", "!")]
    try:
        return "<trial>" in tokenizer.apply_chat_template(trial, tokenize=False)
    except Exception:
        return False


def prompt_ids(tokenizer: Any, conversation: Conversation) -> list[int]:
    # The template writes any BOS itself, and the tokenizer would add a second.
    return tokenizer(render(tokenizer, conversation, prompt=True), add_special_tokens=False).input_ids


def stop_ids(tokenizer: Any) -> list[int]:
    """EOS, and the token with which the template ends an answer, which some models keep apart from EOS."""
    last = encode(tokenizer, exchange("?", "!"))[0].ids[-1]
    return sorted({tokenizer.eos_token_id} | ({last} & tokenizer.added_tokens_decoder.keys()))


def encode(tokenizer: Any, conversation: Conversation, *, answers_only: bool = True) -> list[Example]:
    """Usually one example, with every answer and its end-of-turn token scored.

    Some templates rewrite earlier turns as a conversation grows. Each such answer gets an example of its own, so
    that the model always learns from the very text that it will be prompted with.
    """
    texts: list[tuple[str, list[range]]] = []
    for index in answer_positions(conversation):
        prompt = render(tokenizer, conversation[:index], prompt=True)
        text = render(tokenizer, conversation[: index + 1]).rstrip()
        if not text.startswith(prompt):
            raise BadInput("the model's chat template words a prompt differently once it has an answer")
        earlier = texts.pop()[1] if texts and text.startswith(texts[-1][0]) else []
        texts.append((text, [*earlier, range(len(prompt), len(text))]))

    examples = []
    for text, answers in texts:
        tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        # By position, never by id: where the pad token is EOS, masking pads would teach the model never to stop.
        scored = [not answers_only or any(end - 1 in span for span in answers) for _, end in tokens.offset_mapping]
        examples.append(Example(tokens.input_ids, scored))
    return examples
