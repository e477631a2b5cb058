"""Describe a transformers tokenizer to llama.cpp, which has its own code for each way of splitting text."""

import json
from collections.abc import Sequence
from typing import Any

from gguf import TokenType

from gpubook.errors import BadInput

SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|DIGITS| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (SPLIT.replace("DIGITS", r"\p{N}{1,3}"), "ByteLevel"): "llama-bpe",
    (SPLIT.replace("DIGITS", r"\p{N}"), "ByteLevel"): "qwen2",
}


def splitter_name(tokenizer: Any) -> str:
    """llama.cpp's name for how it splits text. A wrong name would give other tokens, and no error."""
    recipe = _recipe(tokenizer)
    if recipe.get("model", {}).get("type") == "BPE":
        if recipe["model"].get("byte_fallback"):
            return "default"
        first = recipe["pre_tokenizer"] or {"type": ""}
        steps = tuple(
            step.get("pattern", {}).get("Regex", step["type"]) for step in first.get("pretokenizers", [first])
        )
        if steps in SPLITTERS:
            return SPLITTERS[steps]
    raise BadInput("its tokenizer is not one that we can write to GGUF; use llama.cpp's convert_hf_to_gguf.py")


def add_tokenizer(writer: Any, tokenizer: Any, vocabulary: int, stops: Sequence[int]) -> None:
    splitter, model = splitter_name(tokenizer), _recipe(tokenizer)["model"]
    merges = [pair.split(" ") if isinstance(pair, str) else pair for pair in model["merges"]]
    # A model's embedding often has spare rows beyond its tokenizer.
    tokens, kinds = [f"[PAD{index}]" for index in range(vocabulary)], [TokenType.UNUSED] * vocabulary
    added = tokenizer.added_tokens_decoder
    for token, index in tokenizer.get_vocab().items():
        if index >= vocabulary:
            continue
        tokens[index], kinds[index] = token, TokenType.NORMAL
        if splitter == "default" and len(token) == 6 and token.startswith("<0x"):
            kinds[index] = TokenType.BYTE
        elif index in added:
            kinds[index] = TokenType.CONTROL if added[index].special else TokenType.USER_DEFINED
    writer.add_tokenizer_model("llama" if splitter == "default" else "gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    if splitter == "default":  # SentencePiece joins the pair with the best score, which is the earliest merge.
        ranks = {"".join(pair): rank for rank, pair in reversed(list(enumerate(merges)))}
        writer.add_token_scores([-float(ranks.get(token, len(merges))) for token in tokens])
        writer.add_add_space_prefix(tokenizer.tokenize("a")[0].startswith("\u2581"))
    else:
        writer.add_token_merges([" ".join(pair) for pair in merges])
    for name in ("bos", "eos", "unk"):
        if (index := getattr(tokenizer, f"{name}_token_id")) is not None:
            getattr(writer, f"add_{name}_token_id")(index)
    for stop in sorted(set(stops) - {tokenizer.eos_token_id})[:1]:
        writer.add_eot_token_id(stop)
    writer.add_add_bos_token(tokenizer.encode("a")[:1] == [tokenizer.bos_token_id])
    if isinstance(tokenizer.chat_template, str):
        writer.add_chat_template(tokenizer.chat_template)


def _recipe(tokenizer: Any) -> dict[str, Any]:
    return json.loads(tokenizer.backend_tokenizer.to_str()) if hasattr(tokenizer, "backend_tokenizer") else {}
