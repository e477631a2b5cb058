import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.ao.quantization import PerChannelMinMaxObserver

from gpubook.errors import BadInput
from gpubook.quantized.gptq import DAMPING, gptq
from gpubook.quantized.grids import fit_grid, nearest_codes, round_to_nearest


def normal(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def correlated(tokens, inputs):
    return normal(tokens, 6, seed=1) @ normal(6, inputs, seed=2) + 0.3 * normal(tokens, inputs, seed=3)


def with_gptq(w, bits, group=None, **options):
    return gptq(w, correlated(40, w.shape[-1]), bits, group, **options)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("bits", range(2, 9))
def test_the_grid_is_torchs_with_its_scale_in_fp16(bits):
    w = normal(40, 50) + torch.linspace(-4, 4, 40)[:, None]  # Some rows lie wholly on one side of 0.
    observer = PerChannelMinMaxObserver(quant_min=0, quant_max=2**bits - 1)
    observer(w)
    (scale, zero), ours = observer.calculate_qparams(), round_to_nearest(w, bits)
    assert torch.equal(ours.scales[:, 0], scale.half())
    assert (ours.zeros[:, 0] == zero).float().mean() > 0.9
    grid = ours.scales[:, 0].float(), ours.zeros[:, 0].int()
    torch.testing.assert_close(ours.dense(), torch.fake_quantize_per_channel_affine(w, *grid, 0, 0, 2**bits - 1))


def test_glms_int4_is_minus_seven_to_seven_by_rows():
    w = torch.tensor([[7.0, -3.4, 0.6, 0], [-0.875, 0.3, 0.2, 0.875]])
    assert round_to_nearest(w, 4, symmetric=True).dense().tolist() == [[7, -3, 1, 0], [-0.875, 0.25, 0.25, 0.875]]


def test_one_bit_keeps_the_sign_and_the_mean_size():
    assert round_to_nearest(torch.tensor([[3.0, -1, 0.5, -3.5]]), 1).dense().tolist() == [[2, -2, 2, -2]]


@given(st.integers(2, 8), st.sampled_from([None, 1, 7, 32, 500]), st.booleans(), st.sampled_from([1, 1e-3, 1e3]))
def test_the_error_is_half_a_step_at_most_in_any_group(bits, group, symmetric, size):
    w = size * normal(70, 5).T
    rounded = round_to_nearest(w, bits, group, symmetric=symmetric)
    steps = rounded.scales.float().repeat_interleave(rounded.group, 1)[:, :70]
    # fp16 may round a scale down, which brings the far end of the grid in.
    assert ((rounded.dense() - w).abs() <= steps / 2 + 2**bits * (steps / 2**11 + 2**-25)).all()
    assert rounded.codes.max() <= 2**bits - 1


@pytest.mark.parametrize("method", [round_to_nearest, with_gptq])
@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("symmetric", [False, True])
def test_zero_rows_tiny_rows_and_a_ragged_group_give_no_nan(method, bits, symmetric):
    w = normal(4, 37)
    w[0], w[1], w[2, :16] = 0, 1e-30, 0
    dense = method(w, bits, 16, symmetric=symmetric).dense()
    assert dense.isfinite().all()
    assert dense[:2].abs().max() < 1e-7


@pytest.mark.parametrize("method", [round_to_nearest, with_gptq])
def test_bad_weights_are_refused(method):
    for value in (torch.nan, torch.inf, -torch.inf):
        w = normal(3, 8)
        w[2, 5] = value
        with pytest.raises(BadInput, match=rf"value at \(2, 5\) is {value}"):
            method(w, 4)
    for arguments, cause in [
        ((1e9 * normal(3, 8), 4), "fit in fp16"),
        ((normal(3, 8), 9), "from 1 to 8"),
        ((normal(3, 8), 4, 0), "at least one"),
        ((normal(8), 4), "a matrix"),
    ]:
        with pytest.raises(BadInput, match=cause):
            method(*arguments)


@pytest.mark.parametrize("group", [8, 21])
def test_gptq_equals_solving_least_squares_again_after_every_column(group):
    w, x = normal(5, 21), correlated(60, 21)
    hessian = (x.T @ x).double().numpy()
    hessian += DAMPING * hessian.diagonal().mean() * np.eye(21)
    original, done = w.double().numpy(), np.zeros((5, 21))
    for j in range(21):
        correction = np.linalg.solve(hessian[j:, j:], hessian[j:, :j] @ (original - done)[:, :j].T).T
        free = torch.tensor(original[:, j:] + correction).float()
        if j % group == 0:
            scale, zero = fit_grid(free[:, :group], 3, symmetric=False)
        done[:, j : j + 1] = scale * (nearest_codes(free[:, :1], scale, zero, 3) - zero)
    np.testing.assert_allclose(gptq(w, x, 3, group).dense(), done, atol=1e-6)


def test_gptq_gains_only_from_inputs_like_those_that_it_is_scored_on():
    w, (calibration, unseen) = normal(32, 64), correlated(600, 64).split(300)

    def error(quantized):
        return (unseen @ (quantized.dense() - w).T).norm() / (
            unseen @ (round_to_nearest(w, 3, 32).dense() - w).T
        ).norm()

    assert error(gptq(w, calibration, 3, 32)) < 0.5
    assert error(gptq(w, calibration.flip(1), 3, 32)) > 0.9
    assert torch.equal(gptq(w, 1e25 * calibration, 3, 32).codes, gptq(w, calibration, 3, 32).codes)


def test_dead_inputs_are_simply_rounded_and_the_weights_are_left_alone():
    w, x = normal(24, 6).T, correlated(3, 24)  # Fewer tokens than inputs, too.
    before, plain = w.clone(), round_to_nearest(w, 4)
    x[:, [0, 7, 23]] = 0
    assert torch.equal(gptq(w, x, 4).codes[:, [0, 7, 23]], plain.codes[:, [0, 7, 23]])
    assert torch.equal(gptq(w, 0 * x, 4).codes, plain.codes)
    assert torch.equal(w, before)
    x[1, 1] = torch.inf
    with pytest.raises(BadInput, match="calibration inputs must be finite"):
        gptq(w, x, 4)
