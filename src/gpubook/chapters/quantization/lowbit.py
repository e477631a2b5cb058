"""Weights of 1 to 8 bits with no bit to spare, laid out so that lowbit.c unpacks them in registers.

This is Tilus's idea: rearrange the weights once, so that plain loads put each one where the product needs it. A tile is
16 rows by 32 columns. Each row has two 16-bit lanes, for its even and its odd columns, and a lane's 16 codes lie end
to end in as many words as a code has bits. Shifting and masking a vector then gives two columns of all 16 rows.

The kernel rounds each group of inputs to 16-bit integers, which is 256 times finer than llama.cpp's 8.
"""

import ctypes

import torch
from torch import Tensor

from gpubook.errors import BadInput
from gpubook.kernels.native import function, inputs_for, library, padded
from gpubook.quantized.grids import Quantized

ROWS, COLUMNS, WORD = 16, 32, 16
LARGEST_GROUP = 256  # 255 * 32,767 * 256 is just inside an int32.
PANELS_AT_ONCE = 32


def pack_fields(codes: Tensor, bits: int) -> Tensor:
    """The 16 codes on the first axis, end to end in `bits` 16-bit words."""
    words = codes.new_zeros(bits + 1, *codes.shape[1:], dtype=torch.int32)
    for k, code in enumerate(codes):
        word, shift = divmod(k * bits, WORD)
        placed = code.int() << shift
        words[word] |= placed & 0xFFFF
        words[word + 1] |= placed >> WORD
    return words[:bits].short()


class LowBitMatrix:
    """Calling it gives x @ w.T in fp32, for `x` of shape (tokens, inputs). The reference is `x @ w.dense().T`."""

    def __init__(self, w: Quantized, path: str = "best", *, staged: bool = False) -> None:
        """`staged` is the control: it unpacks each group into memory, and multiplies from there."""
        if w.group % COLUMNS or w.group > LARGEST_GROUP:
            raise BadInput(f"the kernel takes groups of 32, 64, ... {LARGEST_GROUP} weights, and these are {w.group}")
        (self.outputs, self.inputs), self.bits, self.group = w.codes.shape, w.bits, w.group
        defines = f"BITS={w.bits}", f"GROUP={w.group}", f"STAGED={staged:d}"
        self.call, built = function(__file__, "product", 8, path, *defines), library(__file__, path, *defines)
        built.path.restype = ctypes.c_char_p
        self.instructions = built.path().decode()
        parts = padded(w.codes.cpu(), ROWS, w.group), padded(w.scales.cpu(), ROWS, 1), padded(w.zeros.cpu(), ROWS, 1)
        self.packed = torch.cat(list(map(self._pack, *(part.split(ROWS * PANELS_AT_ONCE) for part in parts))))

    def __call__(self, x: Tensor) -> Tensor:
        x, (panels, groups, _) = inputs_for(x, self.inputs, self.group), self.packed.shape
        tokens, threads = x.shape[0], torch.get_num_threads()
        rounded, y = x.new_empty(tokens, groups, 2 + self.group // 2), x.new_empty(tokens, panels * ROWS)
        self.call(
            self.packed.data_ptr(), panels, groups, x.data_ptr(), rounded.data_ptr(), y.data_ptr(), tokens, threads
        )
        return y[:, : self.outputs]

    def _pack(self, codes: Tensor, scales: Tensor, zeros: Tensor) -> Tensor:
        """(panel, group, word): a group's 16 scales, its 16 zeros, and its tiles."""
        fields = codes.unflatten(1, (-1, self.group // COLUMNS, COLUMNS // 2, 2)).unflatten(0, (-1, ROWS))
        # From (panel, row, group, tile, field, lane) to (field, panel, group, tile, row, lane).
        words = pack_fields(fields.permute(4, 0, 2, 3, 1, 5).contiguous(), self.bits).movedim(0, 3).flatten(2)
        grids = [part.view(torch.int16).unflatten(0, (-1, ROWS)).mT for part in (scales, zeros)]
        return torch.cat([*grids, words], -1)
