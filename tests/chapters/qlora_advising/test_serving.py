import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gpubook.chapters.qlora_advising import multi_lora, sgmv
from gpubook.chapters.qlora_advising.experiments.serving import serving
from gpubook.errors import RunFailed
from gpubook.models.pretrained import load_model
from gpubook.runs.parameters import resolve

CPU = torch.device("cpu")
METHODS = ["loop", "gather", *(["sgmv"] if sgmv.has_kernel(CPU) else [])]
sizes = st.integers(1, 70)


@pytest.mark.parametrize("method", METHODS)
@given(sizes, sizes, st.integers(1, 9), st.lists(st.integers(0, 4), min_size=1), st.sampled_from([1, 3]), st.booleans())
def test_every_operator_matches_einsum(method, inputs, outputs, rank, owners, tokens, narrow):
    torch.manual_seed(0)
    shapes = [(5, rank, inputs), (5, rank, outputs), (len(owners), tokens, outputs), (len(owners), tokens, inputs)]
    a, b, y, x = (torch.randn(shape).to(torch.bfloat16 if narrow else torch.float32) for shape in shapes)
    expected = y.double() + torch.einsum("nti,nri,nro->nto", x.double(), a[owners].double(), b[owners].double())
    found = sgmv.operator(method, a, b)(y, x, torch.tensor(owners))
    assert (found - expected).abs().max() <= (0.03 if narrow else 1e-5) * (rank * inputs) ** 0.5 * 4


@pytest.mark.parametrize("method", METHODS)
def test_a_mixed_batch_gives_each_request_its_own_adapters_logits(tiny_model, method):
    base = load_model(tiny_model, CPU, four_bit=False, dtype=torch.float32)
    adapted = multi_lora.with_random_adapters(base, 3, rank=5, seed=0)
    server, ids, owners = multi_lora.Server(base, adapted, method), torch.randint(600, (4, 9)), [0, 1, 1, 2]
    expected = []
    for row, owner in zip(ids, owners, strict=True):
        adapted.set_adapter(str(owner))
        expected.append(adapted(row[None]).logits[0, -1])
    for make in (multi_lora.mixed_step, multi_lora.one_at_a_time_step):
        step = make(server, ids, owners)
        for _ in range(2):
            torch.testing.assert_close(step(), torch.stack(expected), rtol=0, atol=1e-4)
    with pytest.raises(ValueError, match="from 0 to 2"):
        server(ids, [0, 1, 2, 3])


def test_serving_the_wrong_adapter_fails_the_experiment(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    settings = resolve("qlora-advising", {"model": tiny_model})
    assert "distinct_gather" not in serving(settings, CPU, tmp_path), "with no compiler, gather is the mixed batch"
    right = sgmv.add_by_gather
    monkeypatch.setattr(sgmv, "add_by_gather", lambda a, b, y, x, owners: right(a, b, y, x, owners.flip(0)))
    with pytest.raises(RunFailed, match="departs from peft's logits"):
        serving(settings, CPU, tmp_path)


def test_the_four_patterns():
    def sizes_of(pattern):
        owners = multi_lora.popularity(pattern, 32)
        assert owners == sorted(owners)
        return [owners.count(adapter) for adapter in range(owners[-1] + 1)]

    assert sizes_of("distinct") == [1] * 32
    assert sorted(sizes_of("uniform")) == [5, 5, 5, 5, 6, 6]
    assert sizes_of("skewed") == [1, 1, 2, 3, 5, 7, 11, 2]
    assert sizes_of("identical") == [32]
