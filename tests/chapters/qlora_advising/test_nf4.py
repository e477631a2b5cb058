import pytest
import torch
from bitsandbytes import functional as bnb
from scipy import stats

from gpubook.chapters.qlora_advising import nf4
from gpubook.chapters.qlora_advising.arithmetic import NF4_BITS


def test_the_levels_are_normal_quantiles():
    levels = nf4.nf4_levels()
    torch.testing.assert_close(levels, bnb.get_4bit_type("nf4", device="cpu"), rtol=0, atol=1e-6)
    mass = torch.tensor(stats.norm.cdf(levels[7:] * stats.norm.ppf(0.9677083))).diff()
    assert mass.max() - mass.min() < 1e-5


@pytest.mark.parametrize("shape", [(192, 576), (7, 64), (5, 38), (3, 46), (300, 130)])
def test_codes_and_decoded_weights_match_bitsandbytes(shape):
    torch.manual_seed(0)
    weight = torch.randn(shape) * torch.rand(shape[0], 1)
    weight[0] = 0
    packed, state = bnb.quantize_4bit(weight, quant_type="nf4", compress_statistics=True, blocksize=64)
    ours = nf4.quantize(weight)
    assert (ours.packed == packed.flatten()).float().mean() > 0.9999
    assert (ours.scale_codes.int() - state.absmax.int()).abs().float().median() == 0
    if shape[1] % 64 == 0:
        assert (nf4.dequantize(ours) - bnb.dequantize_4bit(packed, state)).norm() < 2e-3 * weight.norm()
    assert (nf4.dequantize(ours) - weight).norm() < 0.12 * weight.norm()


def test_evenly_spaced_levels_would_not_match(monkeypatch):
    weight = torch.randn(64, 64, generator=torch.Generator().manual_seed(0))
    monkeypatch.setattr(nf4, "nf4_levels", lambda: torch.linspace(-1, 1, 16))
    assert (
        nf4.quantize(weight).packed == bnb.quantize_4bit(weight, quant_type="nf4")[0].flatten()
    ).float().mean() < 0.9


def test_the_bytes_are_as_predicted():
    stored = nf4.quantize(torch.randn(256, 512))
    assert stored.packed.nbytes + stored.scale_codes.nbytes + stored.scale_scales.nbytes == 256 * 512 * NF4_BITS / 8
