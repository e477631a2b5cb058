"""The nearest training exchanges to a question, for the baseline that needs no training."""

from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer

from gpubook.data.messages import Conversation, answer_positions, exchange


class Retriever:
    """TF-IDF over character n-grams, which needs no download and works in any language."""

    def __init__(self, training: Sequence[Conversation]) -> None:
        pairs = (
            (turns[at - 1]["content"], turns[at]["content"]) for turns in training for at in answer_positions(turns)
        )
        self.pairs = list(dict.fromkeys(pairs))
        self.vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
        self.index = self.vectorizer.fit_transform(question for question, _ in self.pairs)

    def nearest(self, question: str, count: int) -> list[Conversation]:
        """The best comes first."""
        similarity = (self.index @ self.vectorizer.transform([question]).T).toarray()[:, 0]
        return [exchange(*self.pairs[at]) for at in (-similarity).argsort(kind="stable")[:count]]
