import pytest
import torch

from gpubook.chapters.qlora_advising import advising
from gpubook.chapters.qlora_advising.encoding import encode
from gpubook.models.pretrained import load_model, load_tokenizer


@pytest.fixture(scope="session")
def tokenizer(tiny_model):
    return load_tokenizer(tiny_model)


@pytest.fixture(scope="session")
def examples(tokenizer):
    return [encode(tokenizer, dialogue)[0] for dialogue in advising.training_dialogues(0)[::13]]


@pytest.fixture
def base(tiny_model):
    return load_model(tiny_model, torch.device("cpu"), four_bit=True, dtype=torch.float32)
