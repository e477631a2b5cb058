chapter: ssm-long-context
order: 4
title: Long-context state-space models
core: true
question: >-
  At what context length do state-space models overtake attention, and how much of the answer is the kernel and
  the hardware?
papers:
- key: ssm-long-context
  number: 81
  title: >-
    Characterizing State Space Model (SSM) and SSM-Transformer Hybrid Language Model Performance with Long Context
    Length
  link: https://arxiv.org/abs/2507.12442
  year: 2025
  code: https://github.com/sapmitra/SSM-Scope
  summary: >-
    Run Transformer, state-space and hybrid language models (such as Qwen2.5, Mamba-2 and Falcon-H1) at growing
    context lengths on consumer and embedded GPUs. Record time to first token, time per token, peak memory, and
    the share of time in matrix products, SSM kernels and everything else.
  caveat: >-
    Later versions are titled "Characterizing State Space Model and Hybrid Language Model Performance with Long
    Context" (https://arxiv.org/abs/2507.12442); the figures here are from the abstract under the first title. In
    the authors' data (https://github.com/sapmitra/SSM-Scope) logits make up over 96% of activation memory for Qwen
    and both Mambas, so the length limit mostly reflects vocabulary size. Qwen's sudden slowdown at 32,768 tokens
    coincides with a switch to a dense mask in the library; that cause is inferred, not confirmed.
  claims:
  - id: ssm-long-context-1
    text: SSMs handle about 4x the context of comparable Transformers, up to
    value: 220000
    unit: tokens
    setting: a 24 GB consumer GPU
  - id: ssm-long-context-2
    text: Transformers are faster on short sequences, by up to
    value: 1.8
    unit: x
    setting: consumer GPU
  - id: ssm-long-context-3
    text: SSMs are faster on very long ones, by up to
    value: 4
    unit: x
    setting: about 57K tokens
  - id: ssm-long-context-4
    text: SSM kernels take more than this share of latency
    value: 55
    unit: '%'
    setting: edge platforms
- key: ssm-rdu
  number: 54
  title: 'SSM-RDU: A Reconfigurable Dataflow Unit for Long-Sequence State-Space Models'
  link: https://arxiv.org/abs/2503.22937
  year: 2025
  summary: >-
    A dataflow chip's compute tile is a pipeline of SIMD stages wired for element-wise, systolic and reduction work,
    so FFTs and scans leave most of it idle. Adding butterfly and prefix-scan links between stages lets a whole
    small FFT or scan flow through one tile, a vector per cycle. The speed-ups come from a performance model, not
    from a built chip.
  our_reading: true
  claims:
  - id: ssm-rdu-1
    text: Hyena runs faster than on a GPU (and 1.95x faster than on the baseline RDU)
    value: 5.95
    unit: x
    setting: the proposed RDU against an A100
  - id: ssm-rdu-2
    text: Mamba runs faster than on a GPU (and 1.75x faster than on the baseline RDU)
    value: 2.12
    unit: x
    setting: the proposed RDU against an A100
  - id: ssm-rdu-3
    text: The extra area and power stay below
    value: 1
    unit: '%'
    setting: the extended compute tile
  - id: ssm-rdu-4
    text: Hardware built for matrix products suits FFTs and scans poorly
    setting: GPUs
- key: thunderkittens
  number: 57
  title: 'ThunderKittens: Simple, Fast, and Adorable AI Kernels'
  link: https://arxiv.org/abs/2410.20399
  year: 2024
  code: https://github.com/HazyResearch/ThunderKittens
  summary: >-
    Write every kernel from 16x16 tiles with a few PyTorch-like operations, one template that overlaps loading with
    computing, and persistent blocks launched in a cache-friendly order. Linear attention and long convolutions
    become chains of small tile products whose intermediates never leave the chip.
  our_reading: true
  claims:
  - id: thunderkittens-1
    text: Matches cuBLAS on GEMM and FlashAttention-3 on attention inference
    setting: one H100
  - id: thunderkittens-2
    text: Faster attention backward pass than the best baseline
    value:
    - 10
    - 40
    unit: '%'
    setting: one H100
  - id: thunderkittens-3
    text: Faster state-space kernels
    value: 8
    unit: x
    setting: one H100
  - id: thunderkittens-4
    text: Faster linear attention
    value: 14
    unit: x
    setting: one H100
