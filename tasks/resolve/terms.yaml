# The techniques and kinds of content that `unsupported_term` knows by name. A project adds to them
# under `terms` in its vocabulary.yaml.
#
# `spellings` are names for the term. Case, spaces, hyphens and a plural do not matter, except that
# a short name with capitals (RoPE, Adam) must have them in a note.
# `signs` are words by which a paper may describe it without naming it, as papers do that are older
# than the name. A sign's words must stand close together in one sentence, in any order and form.
format: 1
terms:
  # Kinds of content
  theoretical analysis:
    content: true
    spellings: [theoretical justification, theoretical guarantee, theoretical result,
      theoretical insight, theoretical framework, theoretical foundation, theoretical grounding,
      theoretical understanding, theoretical study, theoretical argument, theoretical explanation,
      theoretical motivation, theoretical treatment, theoretical bound, theoretical account,
      theoretical basis, formal analysis, mathematical analysis]
    signs: [theoretical, theory, theorem, lemma, proposition, corollary, proof, derivation,
      we derive, we prove, analytically]
  proof:
    content: true
    spellings: [formal proof, mathematical proof, theoretical proof, theorem, lemma, corollary,
      formal guarantee, provable guarantee]
    signs: [proposition, we prove, provably, derivation, we derive]
  convergence guarantee:
    content: true
    spellings: [convergence proof, proof of convergence, convergence theorem, convergence bound,
      theoretical convergence guarantee]
    signs: [theorem, lemma, proposition, regret, proof, converge guarantee, converge prove]
  regret bound: {content: true, spellings: [regret analysis], signs: [regret]}
  generalization bound:
    content: true
    spellings: [PAC-Bayes bound, PAC-Bayesian bound, PAC-Bayes, Rademacher complexity]
    signs: [generalization bound, PAC]
  human evaluation:
    content: true
    spellings: [human study, user study, human preference study, human rater, human judge,
      human assessment, human judgment, human judgement, human annotator]
    signs: [human evaluate, human rate, human preference, human annotate, human judge, annotator,
      rater, labeler, crowdworker, participants, Mechanical Turk, manual evaluate, arena,
      manual inspect]
  ablation study:
    content: true
    spellings: [ablation, ablation table, ablation experiment]
    signs: [ablate, variation, variant, vary, varied, remove, effect, impact]
  significance test:
    content: true
    spellings: [statistical significance test, significance testing, t-test, Wilcoxon test,
      paired bootstrap, bootstrap resampling, permutation test]
    signs: [statistically significant, p-value, bootstrap, Wilcoxon]
  scaling law:
    spellings: [scaling-law analysis]
    signs: [power law, scaling curve, scaling trend, scaling behavior, scaling property]
  red teaming: {spellings: [red team], signs: [adversarial prompt, adversarial test]}
  contamination analysis:
    content: true
    spellings: [decontamination, contamination study, contamination check]
    signs: [contaminate, overlap test, leakage]

  # Normalization, residuals and initialization
  LayerNorm: {spellings: [layer normalization, LN]}
  RMSNorm:
    spellings: [RMS normalization, root mean square normalization, RMS layer normalization,
      root mean square layer normalization]
    signs: [RMS norm]
  BatchNorm: {spellings: [batch normalization, BN], signs: [batch normalized]}
  batch renormalization: {}
  ghost batch normalization: {spellings: [ghost BatchNorm]}
  GroupNorm: {spellings: [group normalization]}
  instance normalization: {spellings: [InstanceNorm]}
  weight normalization: {spellings: [WeightNorm], signs: [normalize weights]}
  weight standardization: {}
  spectral normalization: {spellings: [spectral norm]}
  ScaleNorm: {}
  FixNorm: {}
  PowerNorm: {spellings: [power normalization]}
  DeepNorm: {spellings: [DeepNet]}
  adaptive layer normalization: {spellings: [adaLN, adaptive LayerNorm], signs: [scale shift norm]}
  pre-norm:
    spellings: [Pre-LN, pre-normalization, pre-LayerNorm, pre-layer normalization]
    signs: [normalization before, norm before, normalization input, norm input, pre-activation]
  post-norm:
    spellings: [Post-LN, post-normalization, post-LayerNorm, post-layer normalization]
    signs: [normalization after, norm after, normalization followed, norm output]
  sandwich normalization:
    spellings: [sandwich norm, sandwich LayerNorm]
    signs: [norm both input output]
  QK-norm:
    spellings: [QK normalization, query-key normalization, QK LayerNorm]
    signs: [norm query key, normalize query key, cosine attention]
  QK-Clip: {spellings: [MuonClip]}
  ReZero: {}
  Fixup: {spellings: [Fixup initialization]}
  LayerScale: {}
  residual connection:
    spellings: [skip connection, shortcut connection]
    signs: [residual, shortcut, ResNet, Transformer]
  hyper-connections: {spellings: [hyper-connection, mHC]}
  highway network: {spellings: [highway connection, highway layer]}
  Xavier initialization: {spellings: [Glorot initialization, Xavier init], signs: [Xavier, Glorot]}
  Kaiming initialization:
    spellings: [He initialization, Kaiming init]
    signs: [initialize He, initialize Kaiming, initialize weights as]
  orthogonal initialization: {signs: [orthogonal initialize]}
  maximal update parametrization:
    spellings: [muP, muTransfer, maximal update parameterization, mu-parametrization]

  # Positions
  RoPE:
    spellings: [rotary embedding, rotary position embedding, rotary positional embedding,
      rotary position encoding, rotary positional encoding, rotary encoding, rotary position]
    signs: [rotary, RoFormer]
  ALiBi: {spellings: [attention with linear biases, linear attention bias]}
  sinusoidal position encoding:
    spellings: [sinusoidal embedding, sinusoidal encoding, sinusoidal positional encoding,
      sinusoidal position embedding, sinusoidal positional embedding, sinusoidal position]
    signs: [sinusoid, sinusoidal, sine cosine]
  relative position encoding:
    spellings: [relative position bias, relative positional encoding, relative position embedding,
      relative positional embedding, relative position representation, T5 bias]
    signs: [relative position, relative attention, relative bias, relative encoding]
  NoPE: {signs: [no position, without position]}
  xPos: {}
  YaRN: {}
  position interpolation: {spellings: [positional interpolation], signs: [interpolate position]}
  NTK-aware scaling: {spellings: [NTK scaling, NTK-aware interpolation], signs: [NTK]}

  # Attention and sequence models
  multi-head attention: {spellings: [MHA], signs: [attention heads, Transformer]}
  multi-query attention: {spellings: [MQA, multi-query], signs: [share key value heads]}
  grouped-query attention:
    spellings: [GQA, grouped-query, group-query attention]
    signs: [kv heads]
  multi-head latent attention: {spellings: [MLA, latent attention]}
  sliding-window attention:
    spellings: [windowed attention, window attention]
    signs: [local attention, sliding window, attention window]
  sparse attention:
    spellings: [block-sparse attention]
    signs: [sparse attention, sparse Transformer, sparsity attention]
  linear attention:
    spellings: [linearized attention, kernelized attention]
    signs: [linear Transformer, kernel attention, attention linear complexity]
  dilated attention: {signs: [dilated attention]}
  deformable attention: {}
  axial attention: {}
  differential attention: {spellings: [differential Transformer]}
  gated attention: {signs: [gate attention]}
  talking-heads attention: {spellings: [talking heads]}
  cross-attention: {signs: [encoder-decoder attention, attend encoder, cross attend]}
  locality-sensitive hashing: {spellings: [LSH, LSH attention]}
  FlashAttention: {spellings: [FlashAttn]}
  PagedAttention: {signs: [vLLM]}
  ring attention: {}
  attention sink: {spellings: [sink token]}
  logit soft-capping: {spellings: [soft-capping, logit capping], signs: [cap logits]}
  KV cache:
    spellings: [KV caching, key-value cache, key-value caching]
    signs: [cache, incremental decoding, keys values memory, keys values stored]
  state-space model:
    spellings: [SSM, state-space layer, selective state space]
    signs: [state space, S4]
  Mamba: {}
  RWKV: {}
  delta rule: {spellings: [DeltaNet]}
  LSTM: {spellings: [long short-term memory]}
  GRU: {spellings: [gated recurrent unit]}
  hybrid architecture:
    spellings: [hybrid approach, hybrid model]
    signs: [hybrid, interleave, alternate, combine attention]

  # Layers
  SwiGLU: {signs: [Swish GLU, Swish gated, SiLU gated]}
  GeGLU: {signs: [GELU gated]}
  gated linear unit: {spellings: [GLU], signs: [SwiGLU, GeGLU]}
  GELU: {spellings: [Gaussian error linear unit]}
  Swish: {spellings: [SiLU], signs: [SwiGLU]}
  Mish: {}
  squared ReLU: {signs: [square ReLU]}
  leaky ReLU: {signs: [LReLU]}
  mixture of experts:
    spellings: [MoE, sparse experts, expert routing, mixture-of-expert]
    signs: [mixture experts, router experts, gating experts, route experts]
  expert-choice routing: {spellings: [expert choice]}
  shared expert: {signs: [share expert]}
  load-balancing loss: {spellings: [load-balance loss], signs: [balance loss, balance load]}
  mixture of depths: {}
  mixture of softmaxes: {}
  product-key memory: {spellings: [product key]}
  adaptive softmax: {}
  hierarchical softmax: {}
  adaptive computation time:
    spellings: [early exit, early exiting]
    signs: [halting, adaptive computation]
  weight tying:
    spellings: [tied embedding, embedding tying, tied weight]
    signs: [tie embedding, tie weights, share embedding, share weight, share parameters]
  reversible layer: {spellings: [reversible residual, reversible network], signs: [reversible]}
  depthwise separable convolution:
    spellings: [depthwise convolution]
    signs: [depthwise, separable]
  dilated convolution: {spellings: [atrous convolution], signs: [dilate]}
  deformable convolution: {}
  squeeze-and-excitation: {spellings: [SE block]}
  capsule network: {spellings: [capsule routing], signs: [capsule]}
  hypernetwork: {}
  graph neural network:
    spellings: [GNN, graph convolution, GCN, graph attention]
    signs: [message passing]
  neural ODE: {spellings: [neural ordinary differential equation]}
  copy mechanism: {spellings: [pointer network, pointer-generator], signs: [copy, pointer]}
  token merging: {signs: [merge tokens]}
  register token: {signs: [registers]}

  # Optimizers and schedules
  Adam: {signs: [AdamW, Kingma, adaptive moment]}
  AdamW: {spellings: [decoupled weight decay], signs: [Adam weight decay, Loshchilov]}
  Adafactor: {}
  AdaGrad: {}
  RMSProp: {}
  AMSGrad: {}
  RAdam: {spellings: [rectified Adam]}
  LAMB: {}
  LARS: {spellings: [layer-wise adaptive rate scaling]}
  Lion: {}
  Sophia: {}
  Muon: {}
  Shampoo: {}
  SOAP: {}
  K-FAC: {spellings: [Kronecker-factored approximate curvature]}
  Lookahead optimizer: {signs: [Lookahead]}
  L-BFGS: {spellings: [BFGS]}
  natural gradient: {}
  Nesterov momentum: {spellings: [Nesterov]}
  sharpness-aware minimization: {signs: [SAM]}
  warmup:
    spellings: [learning-rate warmup, linear warmup, LR warmup]
    signs: [warm, increase learning rate linearly, ramp]
  cosine schedule:
    spellings: [cosine decay, cosine annealing, cosine learning rate, cosine LR]
    signs: [cosine decay, cosine schedule, cosine learning rate]
  warmup-stable-decay:
    spellings: [WSD, trapezoidal schedule]
    signs: [constant learning rate, cooldown]
  cyclical learning rate: {spellings: [one-cycle, 1cycle], signs: [cyclic, cyclical]}
  warm restart: {spellings: [SGDR], signs: [restart]}
  layer-wise learning-rate decay: {signs: [layerwise decay, discriminative fine-tuning]}
  gradient clipping:
    spellings: [gradient norm clipping, clipped gradient, grad clipping]
    signs: [clip gradient, clip norm, clip update, clip grad]
  adaptive gradient clipping: {spellings: [AGC]}
  gradient accumulation: {signs: [accumulate gradient, micro-batch]}
  gradient centralization: {}
  gradient surgery: {spellings: [PCGrad]}
  gradient penalty: {signs: [penalize gradient]}
  gradient reversal: {signs: [reverse gradient]}
  loss scaling: {signs: [scale loss]}
  weight averaging:
    spellings: [stochastic weight averaging, checkpoint averaging, Polyak averaging, model soup]
    signs: [average weights, average checkpoints, average parameters, SWA, EMA]
  exponential moving average: {spellings: [EMA], signs: [moving average, running average, Polyak]}
  model merging: {spellings: [task arithmetic, TIES-merging], signs: [merge models, merge weights]}
  population-based training: {spellings: [PBT]}
  Bayesian optimization: {}
  neural architecture search: {spellings: [NAS], signs: [architecture search]}
  evolutionary search:
    spellings: [evolutionary algorithm, genetic algorithm, evolution strategy]
    signs: [evolution, evolutionary]
  simulated annealing: {}
  expectation maximization: {spellings: [EM algorithm]}
  multi-armed bandit: {spellings: [Thompson sampling], signs: [bandit]}

  # Regularization, losses and data
  dropout: {signs: [randomly drop]}
  DropConnect: {}
  stochastic depth: {spellings: [DropPath, LayerDrop, layer dropout], signs: [drop layers]}
  weight decay: {spellings: [L2 regularization], signs: [L2 penalty, AdamW, L2 weight]}
  label smoothing: {signs: [smooth labels]}
  early stopping: {signs: [stop early, stop training, best checkpoint, best validation]}
  z-loss: {}
  focal loss: {}
  triplet loss: {signs: [triplet]}
  hinge loss: {signs: [hinge, margin loss]}
  perceptual loss: {signs: [LPIPS, perceptual]}
  CTC: {spellings: [connectionist temporal classification]}
  unlikelihood training: {signs: [unlikelihood]}
  entropy regularization: {spellings: [entropy bonus, entropy minimization], signs: [entropy]}
  consistency regularization: {signs: [consistency]}
  contrastive learning:
    spellings: [contrastive loss, contrastive objective, InfoNCE, contrastive pretraining,
      contrastive training]
    signs: [contrastive loss, contrastive learning, contrastive objective, NCE, negative pairs]
  hard-negative mining: {spellings: [hard negative], signs: [negatives hard]}
  negative sampling: {signs: [sample negatives]}
  importance sampling: {spellings: [importance resampling], signs: [importance weight]}
  adversarial training:
    spellings: [adversarial loss, adversarial objective]
    signs: [adversarial train, discriminator, adversarial loss]
  data augmentation: {signs: [augment, crop, flip]}
  mixup: {}
  CutMix: {}
  Cutout: {}
  RandAugment: {}
  AutoAugment: {}
  SpecAugment: {}
  back-translation: {signs: [back translate]}
  curriculum learning:
    spellings: [curriculum, curriculum training]
    signs: [curricula, easier harder, easy to hard, increasing difficulty]
  scheduled sampling: {}
  pseudo-labeling: {spellings: [pseudo-label, self-training], signs: [guess labels, own generated]}
  active learning: {}
  meta-learning: {spellings: [MAML, learning to learn]}
  federated learning: {spellings: [federated averaging, FedAvg], signs: [federated]}
  differential privacy: {spellings: [DP-SGD, differentially private]}
  elastic weight consolidation: {spellings: [EWC]}
  experience replay: {spellings: [replay buffer], signs: [replay]}
  deduplication: {spellings: [dedup], signs: [duplicate, deduplicate]}
  MinHash: {}
  perplexity filtering:
    spellings: [perplexity-based filtering, perplexity filter]
    signs: [filter perplexity, prune perplexity]
  sequence packing:
    spellings: [document packing, example packing]
    signs: [pack, concatenate documents, concatenate examples, concatenate sequences]
  padding: {spellings: [pad], signs: [padded]}
  byte-pair encoding: {spellings: [BPE]}
  SentencePiece: {}
  WordPiece: {}
  masked language modeling: {spellings: [MLM, masked LM], signs: [mask tokens, cloze, BERT]}
  span corruption: {signs: [span mask, corrupt, denoising, T5]}
  fill-in-the-middle: {spellings: [FIM], signs: [infill]}
  next-sentence prediction: {spellings: [NSP]}
  multi-token prediction: {spellings: [MTP], signs: [predict future tokens]}
  replaced-token detection: {signs: [ELECTRA]}

  # Adapting and aligning
  LoRA: {spellings: [low-rank adaptation, low-rank adapter]}
  QLoRA: {}
  DoRA: {}
  adapter layer: {spellings: [adapter module, adapter tuning, bottleneck adapter], signs: [adapter]}
  prefix tuning: {}
  prompt tuning: {spellings: [soft prompt, P-tuning], signs: [continuous prompt, learnable prompt]}
  instruction tuning:
    spellings: [instruction fine-tuning]
    signs: [instruction tune, instruction finetune, instruction follow, SFT, instruct]
  RLHF:
    spellings: [reinforcement learning from human feedback, RL from human feedback]
    signs: [human feedback, reward model]
  RLAIF: {spellings: [Constitutional AI], signs: [AI feedback]}
  reinforcement learning: {spellings: [RL], signs: [reward, policy gradient, RLHF]}
  reward model: {spellings: [reward modeling], signs: [reward, RLHF]}
  process reward model: {spellings: [PRM, process supervision], signs: [process reward]}
  PPO: {spellings: [proximal policy optimization]}
  TRPO: {spellings: [trust region policy optimization]}
  GRPO: {spellings: [group relative policy optimization]}
  DPO: {spellings: [direct preference optimization]}
  KTO: {spellings: [Kahneman-Tversky optimization]}
  ORPO: {spellings: [odds ratio preference optimization]}
  SimPO: {}
  policy gradient: {spellings: [REINFORCE]}
  Q-learning: {spellings: [DQN]}
  actor-critic: {signs: [critic]}
  rejection sampling: {spellings: [best-of-n], signs: [filter samples, rerank]}
  self-play: {}
  knowledge distillation:
    spellings: [distillation, self-distillation]
    signs: [distil, teacher student, soft targets]

  # Decoding and prompting
  beam search: {signs: [beam]}
  nucleus sampling: {spellings: [top-p sampling, top-p]}
  top-k sampling: {signs: [top-k]}
  temperature scaling: {signs: [temperature]}
  speculative decoding:
    spellings: [speculative sampling, draft model]
    signs: [speculative, draft verify]
  contrastive decoding: {spellings: [contrastive search]}
  minimum Bayes risk: {spellings: [MBR]}
  chain of thought:
    spellings: [CoT]
    signs: [step by step, rationale, scratchpad, reasoning steps]
  tree of thoughts: {spellings: [tree of thought]}
  self-consistency: {signs: [majority vote]}
  majority voting: {spellings: [majority vote], signs: [vote, self-consistency]}
  Monte Carlo tree search: {spellings: [MCTS], signs: [tree search]}
  retrieval augmentation:
    spellings: [retrieval-augmented generation, RAG, retrieval-augmented]
    signs: [retrieve, retrieval, retriever]
  test-time training: {spellings: [test-time adaptation]}
  watermarking: {spellings: [watermark]}
  conformal prediction: {}
  zero-shot: {signs: [0-shot, training-free, without any fine-tuning, without further training]}

  # Systems
  data parallelism: {spellings: [data-parallel]}
  tensor parallelism:
    spellings: [tensor-parallel]
    signs: [model parallel, intra-layer, tensor slicing, TP]
  pipeline parallelism:
    spellings: [pipeline-parallel]
    signs: [GPipe, pipelining, pipelined, pipeline stages]
  sequence parallelism: {spellings: [sequence-parallel, context parallelism, context-parallel]}
  expert parallelism: {spellings: [expert-parallel], signs: [experts devices]}
  ZeRO:
    spellings: [FSDP, fully sharded data parallel, zero redundancy optimizer, optimizer sharding]
    signs: [shard optimizer, partition optimizer, DeepSpeed]
  activation checkpointing:
    spellings: [gradient checkpointing, activation recomputation, rematerialization]
    signs: [recompute, rematerialize, checkpoint activations]
  CPU offloading: {spellings: [offloading], signs: [offload, swap CPU]}
  gradient compression: {spellings: [gradient sparsification], signs: [compress gradients]}
  tensor fusion:
    spellings: [gradient bucketing]
    signs: [fuse tensors, bucket, fusion buffer, batch small tensors]
  kernel fusion: {spellings: [operator fusion, fused kernel], signs: [fuse, fusion]}
  communication overlap:
    spellings: [overlap communication, overlapping communication, communication overlapping]
    signs: [overlap communication, overlap computation, hide communication, overlap backward]
  pinned memory: {spellings: [page-locked memory, memory pinning, pin memory], signs: [pin]}
  continuous batching:
    spellings: [in-flight batching, iteration-level scheduling]
    signs: [iteration-level]
  mixed precision:
    spellings: [half precision]
    signs: [fp16, bf16, float16, bfloat16, fp8, 16-bit, low precision]
  bfloat16: {spellings: [bf16]}
  FP8: {spellings: [float8], signs: [8-bit]}
  quantization: {signs: [quantize, int8, int4, 8-bit, 4-bit, fp8, low precision]}
  quantization-aware training: {spellings: [QAT]}
  GPTQ: {}
  pruning:
    spellings: [magnitude pruning, structured pruning, weight pruning]
    signs: [prune, sparsify, sparsification]
  low-rank factorization:
    spellings: [low-rank decomposition, low-rank approximation]
    signs: [low rank, factorize, SVD]
  singular value decomposition: {spellings: [SVD], signs: [singular value]}

  # Generative models and statistics
  diffusion model: {spellings: [denoising diffusion, DDPM, latent diffusion], signs: [diffusion]}
  classifier-free guidance: {spellings: [CFG], signs: [classifier-free]}
  stochastic differential equation: {spellings: [SDE]}
  flow matching: {spellings: [rectified flow]}
  normalizing flow: {signs: [flow-based]}
  score matching: {signs: [score function]}
  Langevin dynamics: {signs: [Langevin]}
  variational autoencoder: {spellings: [VAE], signs: [variational]}
  vector quantization: {spellings: [VQ-VAE, VQGAN], signs: [codebook, VQ]}
  generative adversarial network:
    spellings: [GAN]
    signs: [generator discriminator, adversarial nets]
  Gumbel-softmax: {signs: [Gumbel, concrete distribution]}
  straight-through estimator: {signs: [straight-through]}
  variational inference: {signs: [variational, ELBO]}
  Markov chain Monte Carlo: {spellings: [MCMC, Gibbs sampling], signs: [Markov chain]}
  Monte Carlo dropout: {spellings: [MC dropout]}
  Gaussian process: {}
  Kalman filter: {spellings: [Kalman filtering]}
  conditional random field: {spellings: [CRF]}
  optimal transport: {spellings: [Sinkhorn], signs: [Wasserstein]}
  Fourier transform: {spellings: [FFT, Fourier feature], signs: [Fourier]}
  wavelet transform: {signs: [wavelet]}
  neural tangent kernel: {spellings: [NTK]}
  information bottleneck: {}
  disentanglement: {spellings: [disentangled representation], signs: [disentangle]}
  sparse autoencoder: {spellings: [SAE], signs: [dictionary learning]}
  influence function: {}
  activation patching: {spellings: [causal tracing]}
  lottery ticket: {signs: [winning ticket]}
