"""What one would write without a language model. It sees the same training requests as the adapter, and no others."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from gpubook.chapters.qlora_advising.shopping import NUMBER_WORDS, Request


class RuleParser:
    """The action by character n-grams, the quantity by lookup, and as product the uncommon words beside it."""

    def __init__(self, training: Sequence[Request]) -> None:
        frames = [request.text.replace(request.product, " ") for request in training]
        self.actions = make_pipeline(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)), LogisticRegression(C=10))
        self.actions.fit(frames, [request.action for request in training])
        self.frame_words = {word for frame in frames for word in re.findall(r"\w+", frame)}
        self.product_words = {word for request in training for word in request.product.split()}

    def parse(self, text: str) -> dict[str, Any] | None:
        words = re.findall(r"\w+", text)
        at = next((index for index, word in enumerate(words) if word.isdigit() or word in NUMBER_WORDS), None)
        if at is None:
            return None
        product = " ".join(self._product_run(words[at + 1 :]) or self._product_run(words[:at][::-1])[::-1])
        action = str(self.actions.predict([text.replace(product, " ") if product else text])[0])
        return {"action": action, "product": product, "quantity": NUMBER_WORDS.get(words[at]) or int(words[at])}

    def _product_run(self, words: list[str]) -> list[str]:
        for index, word in enumerate(words):
            if word not in self.product_words and difflib.get_close_matches(word, self.frame_words, 1, 0.8):
                return words[:index]
        return words
