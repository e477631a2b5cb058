chapter: sparsity-2-4
order: 2
title: 2:4 sparsity
core: true
question: When do zeros in the weights save time, and how much accuracy does each pattern of zeros cost?
papers:
- key: two-four-pretraining
  number: 30
  title: Accelerating Transformer Pre-training with 2:4 Sparsity
  link: https://arxiv.org/abs/2404.01847
  year: 2024
  code: https://github.com/huyz2023/2by4-pretrain
  summary: >-
    Train feed-forward weights through a 2:4 mask m with straight-through gradients, adding lambda (1 - m) w to
    the gradient before Adam sees it. Choose lambda in a short warm-up so that the flip rate (the share of mask
    bits that change per step) is 0.6 to 0.95 of a dense run's, and train densely for the last sixth. Masks that
    stay 2:4 when transposed come from scoring all 90 valid 4x4 patterns with one convolution.
  our_reading: true
  claims:
  - id: two-four-pretraining-1
    text: 2:4 pre-training converges about as well as dense
    setting: several transformer pre-training tasks
  - id: two-four-pretraining-2
    text: Flip rate tracks stability, and masked decay on the gradients controls it
    setting: the same tasks
  - id: two-four-pretraining-3
    text: >-
      Transformer blocks really train faster, helped by convolutional mask search and a cache-friendly gated activation
    setting: Ampere GPUs, whose 2:4 product is nominally 2x
- key: s-ste
  number: 80
  title: 'S-STE: Continuous Pruning Function for Efficient 2:4 Sparse Pre-training'
  link: https://arxiv.org/abs/2409.09099
  year: 2024
  code: https://github.com/huyz2023/2by4-pretrain
  summary: >-
    In each group of four weights let t be the second-smallest magnitude and S(w) = sign(w) max(|w| - t, 0), which
    is 2:4 sparse and continuous in w. Use beta S(w) in the forward pass, where beta = <w, S(w)> / ||S(w)||^2 is
    set per tensor at the first step and then frozen; the backward pass is the identity, without beta.
  our_reading: true
  claims:
  - id: s-ste-1
    text: Beats earlier 2:4 pre-training recipes and comes close to dense
    setting: transformer pre-training
  - id: s-ste-2
    text: Hard thresholding gives wrong descent directions, unpredictable descent and oscillating masks
    setting: STE and SR-STE
  - id: s-ste-3
    text: Works together with unbiased 2:4 gradient pruning and FP8
    setting: the whole training run
- key: gpusq-vit
  number: 42
  title: Boost Vision Transformer with GPU-Friendly Sparsity and Quantization
  link: https://arxiv.org/abs/2305.10727
  year: 2023
  summary: >-
    Prune a ViT to 2:4 and recover by distilling the dense model's labels, logits and late features. Then train
    it quantized to INT8, or INT4 with paired 4:8 sparsity, against the sparse float model, giving less weight to
    the features of layers that pruning had already moved far from the dense model.
  our_reading: true
  claims:
  - id: gpusq-vit-1
    text: Smaller models with negligible loss of accuracy
    value:
    - 6.4
    - 12.7
    unit: x
    setting: ImageNet, COCO and ADE20K models
  - id: gpusq-vit-2
    text: Fewer FLOPs
    value:
    - 30.3
    - 62
    unit: x
    setting: the same models
  - id: gpusq-vit-3
    text: Better latency (1.57-1.69x on AGX Orin)
    value:
    - 1.39
    - 1.79
    unit: x
    setting: one A100
  - id: gpusq-vit-4
    text: Higher throughput (2.11-2.51x on AGX Orin)
    value:
    - 3.22
    - 3.43
    unit: x
    setting: one A100
- key: lpvit
  number: 70
  title: 'LPViT: Low-Power Semi-structured Pruning for Vision Transformers'
  link: https://arxiv.org/abs/2407.02068
  year: 2024
  code: https://github.com/Akimoto-Cris/LPViT
  summary: >-
    Rank the weight blocks of each linear layer by a Taylor score, and estimate each layer's output distortion against
    pruning ratio to second order on calibration images. Choose the ratios that minimize total distortion plus a
    power term, linear in each layer's block count, under a FLOP budget; then fine-tune.
  our_reading: true
  caveat: >-
    The authors' repository says that its hardware benchmarks are not released (https://github.com/Akimoto-Cris/LPViT).
    Its DeiT scripts load distilled checkpoints, while the dense scores quoted are those of the plain models.
  claims:
  - id: lpvit-1
    text: Accuracy is competitive with other pruning methods
    setting: DeiT-B and DeiT-S, ImageNet
  - id: lpvit-2
    text: Best speed-up on dedicated hardware
    value: 3.93
    unit: x
    setting: DeiT-B
  - id: lpvit-3
    text: Best speed-up on a GPU
    value: 1.79
    unit: x
    setting: DeiT-B
  - id: lpvit-4
    text: Lower inference power
    value: 1.4
    unit: x
    setting: real GPUs
- key: endor
  number: 19
  title: 'Endor: Hardware-Friendly Sparse Format for Offloaded LLM Inference'
  link: https://arxiv.org/abs/2406.11674
  year: 2024
  summary: >-
    Store a pruned matrix as its non-zero values plus one presence bit per weight, move that from storage, and expand
    it next to the processor. With 16-bit values and sparsity s the size is (1 - s) + 1/16 of dense, so half sparsity
    can speed up a transfer by at most 1.78x.
  claims:
  - id: endor-1
    text: Moving weights takes nearly all the time of offloaded inference
    setting: weights on host memory and SSD
  - id: endor-2
    text: Faster than Hugging Face Accelerate offloading
    value:
    - 1.7
    - 1.78
    unit: x
    setting: OPT-66B and Llama2-70B respectively
  - id: endor-3
    text: Faster still with direct SSD-to-GPU transfer
    value:
    - 2.25
    - 2.37
    unit: x
    setting: OPT-66B and Llama2-70B respectively
- key: flash-llm
  number: 94
  title: >-
    Flash-LLM: Enabling Cost-Effective and Highly-Efficient Large Generative Model Inference with Unstructured Sparsity
  link: https://arxiv.org/abs/2309.10285
  year: 2023
  code: https://github.com/AlibabaResearch/flash-llm
  summary: >-
    Decoding multiplies huge weights by a few columns, so memory traffic and not arithmetic sets the time. Store
    each tile's non-zeros as a 16-bit value and a 16-bit position, scatter them into a zeroed on-chip tile, and
    multiply that tile densely while the next one loads.
  our_reading: true
  claims:
  - id: flash-llm-1
    text: Faster kernel than Sputnik, on average
    value: 2.9
    unit: x
    setting: A100, 70-90% sparsity
  - id: flash-llm-2
    text: Faster kernel than SparTA, on average
    value: 1.5
    unit: x
    setting: A100, 70-90% sparsity
  - id: flash-llm-3
    text: More tokens per GPU-second than DeepSpeed, at best
    value: 3.8
    unit: x
    setting: OPT-30B, 66B and 175B
  - id: flash-llm-4
    text: More tokens per GPU-second than FasterTransformer, at best
    value: 3.6
    unit: x
    setting: OPT-30B, 66B and 175B
