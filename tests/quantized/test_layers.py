import copy
from functools import partial

import pytest
import torch
from tiny_models import save_tiny_model

from gpubook.errors import BadInput
from gpubook.measure.peers import CPU
from gpubook.models.decoding import decode, weight_bytes
from gpubook.models.pretrained import load_model
from gpubook.quantized.grids import round_to_nearest
from gpubook.quantized.packed_layers import TorchInt4, TorchInt8, UnpackingInt4, pack_layers
from gpubook.quantized.whole_model import projections, round_by_gptq, round_layers

FOUR = partial(round_to_nearest, bits=4, group=32)
KINDS = [(UnpackingInt4, FOUR), (TorchInt4, FOUR), (TorchInt8, partial(round_to_nearest, bits=8, symmetric=True))]
WINDOWS = torch.randint(700, (16, 32), generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(("kind", "rule"), KINDS)
@pytest.mark.parametrize("shape", [(64, 128), (7, 45), (33, 1), (130, 97)])
def test_a_packed_layer_multiplies_by_its_decoded_weights(kind, rule, shape):
    torch.manual_seed(0)
    w, bias, x = torch.randn(shape), torch.randn(shape[0]), torch.randn(2, 3, shape[1])
    w[0] = 0
    expected = x @ rule(w).dense().T + bias
    assert (kind(rule(w), bias)(x) - expected).norm() < 0.01 * expected.norm()


@pytest.mark.parametrize("family", ["llama", "gpt2"])
@pytest.mark.parametrize(("kind", "rule"), KINDS)
def test_a_packed_model_is_the_rounded_one_in_fewer_bytes(tmp_path, family, kind, rule):
    model = load_model(save_tiny_model(tmp_path, family), CPU, four_bit=False, dtype=torch.float32)
    weights = sum(layer.weight.numel() for layer in projections(model).values())
    rounded = round_layers(projections(model), rule)
    packed = pack_layers(copy.deepcopy(model), rounded, kind)
    expected = model(WINDOWS[:2]).logits
    assert (packed(WINDOWS[:2]).logits - expected).norm() < 0.03 * expected.norm()
    assert 2.9 < (weight_bytes(model) - weight_bytes(packed)) / weights < 3.5
    assert decode(packed, WINDOWS[0], 5).shape == (1, 6)


def test_gptq_on_a_whole_model_beats_plain_rounding_and_refuses_a_nan(tiny_model):
    given, nearest, calibrated = (load_model(tiny_model, CPU, four_bit=False, dtype=torch.float32) for _ in range(3))
    round_layers(projections(nearest), partial(round_to_nearest, bits=3, group=32))
    assert list(round_by_gptq(calibrated, WINDOWS, 3, 32)) == list(projections(given))
    plain, better = ((model(WINDOWS).logits - given(WINDOWS).logits).norm() for model in (nearest, calibrated))
    assert better < 0.95 * plain
    given.model.layers[0].self_attn.v_proj.weight[1, 2] = torch.nan
    with pytest.raises(BadInput, match=r"layers.0.self_attn.v_proj: the weights must be finite"):
        round_by_gptq(given, WINDOWS, 3, 32)
