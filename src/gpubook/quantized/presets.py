"""llama.cpp's presets. Each mixes several tensor types, so a file has more bits a weight than its name says."""

from typing import NamedTuple


class Preset(NamedTuple):
    """`body` is the type of most of the blocks' matrices, and `llama_8b_gib` the size of Llama-3-8B in the preset."""

    body: str
    head: str
    embedding: str
    llama_8b_gib: float


# The sizes are from llama.cpp's tools/quantize/README.md and `llama-quantize --help`.
PRESETS = {
    "F16": Preset("F16", "F16", "F16", 14.96),
    "Q8_0": Preset("Q8_0", "Q8_0", "Q8_0", 7.95),
    "Q6_K": Preset("Q6_K", "Q6_K", "Q6_K", 6.14),
    "Q5_1": Preset("Q5_1", "Q6_K", "Q5_1", 5.65),
    "Q5_K_M": Preset("Q5_K", "Q6_K", "Q5_K", 5.33),
    "Q5_K_S": Preset("Q5_K", "Q6_K", "Q5_K", 5.21),
    "Q5_0": Preset("Q5_0", "Q6_K", "Q5_0", 5.21),
    "Q4_1": Preset("Q4_1", "Q6_K", "Q4_1", 4.78),
    "Q4_K_M": Preset("Q4_K", "Q6_K", "Q4_K", 4.58),
    "IQ4_NL": Preset("IQ4_NL", "Q6_K", "IQ4_NL", 4.38),
    "Q4_K_S": Preset("Q4_K", "Q6_K", "Q4_K", 4.36),
    "Q4_0": Preset("Q4_0", "Q6_K", "Q4_0", 4.34),
    "IQ4_XS": Preset("IQ4_XS", "Q6_K", "IQ4_XS", 4.17),
    "Q3_K_L": Preset("Q3_K", "Q6_K", "Q3_K", 4.02),
    "Q3_K_M": Preset("Q3_K", "Q6_K", "Q3_K", 3.74),
    "IQ3_M": Preset("IQ3_S", "Q6_K", "IQ3_S", 3.52),
    "IQ3_S": Preset("IQ3_S", "Q6_K", "IQ3_S", 3.42),
    "Q3_K_S": Preset("Q3_K", "Q6_K", "Q3_K", 3.41),
    "IQ3_XS": Preset("IQ3_S", "Q6_K", "IQ3_S", 3.27),
    "IQ3_XXS": Preset("IQ3_XXS", "Q5_K", "IQ3_S", 3.04),
    "Q2_K": Preset("Q2_K", "Q6_K", "Q2_K", 2.95),
    "Q2_K_S": Preset("Q2_K", "Q6_K", "Q2_K", 2.78),
    "IQ2_M": Preset("IQ2_S", "Q5_K", "IQ3_S", 2.74),
    "IQ2_S": Preset("IQ2_XS", "Q5_K", "IQ3_S", 2.56),
    "IQ2_XS": Preset("IQ2_XS", "Q5_K", "Q2_K", 2.42),
    "IQ2_XXS": Preset("IQ2_XXS", "Q5_K", "Q2_K", 2.23),
    "IQ1_M": Preset("IQ1_M", "Q5_K", "Q2_K", 2.01),
    "IQ1_S": Preset("IQ1_S", "Q5_K", "Q2_K", 1.87),
}
K_BLOCK = 256  # The K and IQ types need rows that divide by this. llama.cpp gives other rows a wider type.
# The transformers families that gguf_files.py can write, and llama.cpp's name for each.
ARCHITECTURES = {"llama": "llama", "mistral": "llama", "qwen2": "qwen2", "qwen3": "qwen3", "gpt2": "gpt2"}
