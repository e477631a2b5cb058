chapter: quantization
order: 3
title: Quantization on Apple and NVIDIA
core: true
question: Do fewer bits make a model faster, and what do they change in its answers?
papers:
- key: apple-silicon-quantization
  number: 87
  title: 'Profiling Large Language Model Inference on Apple Silicon: A Quantization Perspective'
  link: https://arxiv.org/abs/2508.08531
  year: 2025
  summary: >-
    Benchmark llama.cpp's formats on three Macs and on RTX A6000s, separating prefill from decode and reading hardware
    counters. Time depends on unpacking work as well as on bytes, so codebook formats can lose to larger block formats;
    unified memory pays off once a model outgrows a GPU.
  our_reading: true
  claims:
  - id: apple-silicon-quantization-1
    text: Fewer bits do not guarantee faster inference
    setting: 5 machines, 14 quantization schemes, 8B to 405B parameters
  - id: apple-silicon-quantization-2
    text: Dequantization, arithmetic and bandwidth each become the bottleneck somewhere
    setting: M2 Ultra, M2 Max, M4 Pro
  - id: apple-silicon-quantization-3
    text: Large unified memory makes Apple Silicon cost-effective for the very largest models
    setting: against one and two RTX A6000s
- key: glm-130b
  number: 41
  title: 'GLM-130B: An Open Bilingual Pre-trained Model'
  link: https://arxiv.org/abs/2210.02414
  year: 2022
  code: https://github.com/THUDM/GLM-130B
  summary: >-
    Round each row of every linear weight symmetrically to INT4 (scale = max|w| / 7), with no retraining, and keep
    activations, embeddings and norms in FP16. The authors credit GLM's narrow weight distributions for the small
    loss, and DeepNorm with an embedding gradient shrunk to 0.1 for stable training.
  our_reading: true
  claims:
  - id: glm-130b-1
    text: INT4 without retraining loses almost nothing (WikiText-2 perplexity 10.901 to 11.167)
    value: 4
    unit: bits
    setting: GLM-130B
  - id: glm-130b-2
    text: Inference fits on four RTX 3090s (24 GB) or eight RTX 2080 Tis (11 GB)
    value:
    - 4
    - 8
    unit: GPUs
    setting: GLM-130B in INT4
  - id: glm-130b-3
    text: Its training strategies overcome loss spikes and divergence
    setting: 130B-parameter pre-training
  - id: glm-130b-4
    text: Outperforms GPT-3 175B in English and ERNIE TITAN 3.0 260B in Chinese
    setting: public benchmarks
- key: tilus
  number: 33
  title: 'Tilus: A Tile-Level GPGPU Programming Language for Low-Precision Computation'
  link: https://arxiv.org/abs/2504.12984
  year: 2025
  code: https://github.com/NVIDIA/tilus
  summary: >-
    A tile language in which composable layouts say which thread holds which element, for types of any width from
    1 to 8 bits. Weights are rearranged once, so that a kernel loads plain bytes, reinterprets them in registers
    as the narrow type in the layout the product needs, and casts them without a trip through shared memory.
  our_reading: true
  caveat: >-
    The figures here are from the first version, titled "A Virtual Machine for Arbitrary Low-Precision GPGPU Computation
    in LLM Serving" (https://arxiv.org/abs/2504.12984v1).
  claims:
  - id: tilus-1
    text: Faster than Triton's low-precision kernels
    value: 1.75
    unit: x
    setting: LLM matrix products on a GPU
  - id: tilus-2
    text: Faster than Ladder
    value: 2.61
    unit: x
    setting: the same
  - id: tilus-3
    text: Faster than the hand-written Marlin and QuantLLM respectively
    value:
    - 1.03
    - 1.29
    unit: x
    setting: the types each supports
  - id: tilus-4
    text: Every bit width is supported efficiently, not only powers of two
    setting: the same
- key: mxfp8
  number: 110
  title: Recipes for Pre-training LLMs with MXFP8
  link: https://arxiv.org/abs/2506.08027
  year: 2025
  summary: >-
    Each block of 32 values along a product's reduction axis shares a power-of-two scale, 2^ceil(log2(amax / 448));
    rounding the exponent up avoids the clipping that the OCP rule, 2^(floor(log2 amax) - 8), allows. Weights, activations
    and gradients all use E4M3, quantized separately for each of the three products of a linear layer.
  our_reading: true
  claims:
  - id: mxfp8-1
    text: MXFP8 pre-training matches BF16
    setting: models of up to 8B parameters, up to 15T tokens
  - id: mxfp8-2
    text: The match depends on E4M3 and on the particular conversion rule
    setting: the paper's ablations
- key: low-rank-gemm
  number: 79
  title: 'Low-Rank GEMM: Efficient Matrix Multiplication via Low-Rank Approximation with FP8 Acceleration'
  link: https://arxiv.org/abs/2511.18674
  year: 2025
  code: https://github.com/metereconsulting/gemm_lora_fp8
  summary: >-
    Approximate both operands by truncated or randomized SVD, A = U_A V_A and B = U_B V_B at rank r, store the factors
    in FP8, and compute U_A (V_A U_B) V_B. A selector chooses the decomposition and the precision from the matrix
    size and the hardware.
  caveat: >-
    The authors' benchmark script (benchmark_fp8.py at https://github.com/metereconsulting/gemm_lora_fp8) draws
    Gaussian matrices, which have no low-rank structure, and divides the dense count 2N^3 by the time. Its FP8 baseline
    computes in FP16. The paper states an error of 1-2%, but the authors' own results (fp8_benchmark_results.csv
    there) show about 100% at N = 20,480, no better than a zero matrix.
  claims:
  - id: low-rank-gemm-1
    text: Peak throughput
    value: 378
    unit: TFLOP/s
    setting: one RTX 4090, N up to 20,480
  - id: low-rank-gemm-2
    text: Faster than PyTorch FP32, and the fastest method from N = 10,240
    value: 7.8
    unit: x
    setting: one RTX 4090, large matrices
  - id: low-rank-gemm-3
    text: Less memory
    value: 75
    unit: '% less'
    setting: the same
  - id: low-rank-gemm-4
    text: The cost is sub-quadratic, and the gain comes from bandwidth and not from skipped arithmetic
    setting: the same
- key: hspi
  number: 4
  title: Hardware and Software Platform Inference
  link: https://arxiv.org/abs/2411.05197
  year: 2024
  code: https://github.com/ChengZhang-98/HSPI
  summary: >-
    Platforms round and order their sums differently, so a model's outputs reveal what ran it. One method trains
    a linear SVM on the bit patterns of logits; the other uses projected gradient steps to find border inputs, whose
    predicted label differs between two platforms.
  claims:
  - id: hspi-1
    text: Platforms are told apart when the model is known
    value:
    - 83.9
    - 100
    unit: '%'
    setting: real GPUs, white-box
  - id: hspi-2
    text: Best accuracy relative to guessing in the black-box setting
    value: 3
    unit: x
    setting: real GPUs, black-box
