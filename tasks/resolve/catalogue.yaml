# The built-in benchmarks and model families. docs/papers.md explains the keys.
# Case, spaces and hyphens do not matter, so each spelling is listed once.
format: 1
datasets:
  # Knowledge and reasoning
  MMLU: {metric: accuracy, direction: higher, scale: 100, spellings: [Massive Multitask Language Understanding]}
  MMLU-Pro: {metric: accuracy, direction: higher, scale: 100}
  MMLU-Redux: {metric: accuracy, direction: higher, scale: 100}
  MMMLU: {metric: accuracy, direction: higher, scale: 100}
  CMMLU: {metric: accuracy, direction: higher, scale: 100}
  C-Eval: {metric: accuracy, direction: higher, scale: 100}
  AGIEval: {metric: accuracy, direction: higher, scale: 100}
  GAOKAO-Bench: {metric: accuracy, direction: higher, scale: 100}
  BBH: {metric: accuracy, direction: higher, scale: 100, spellings: [BIG-Bench Hard]}
  BIG-bench: {metric: accuracy, direction: higher, scale: 100}
  GPQA: {metric: accuracy, direction: higher, scale: 100, ambiguous: true}
  GPQA Diamond: {metric: accuracy, direction: higher, scale: 100}
  ARC: {metric: accuracy, direction: higher, scale: 100, spellings: [AI2 ARC], ambiguous: true, case_sensitive: true}
  ARC-Easy: {metric: accuracy, direction: higher, scale: 100, spellings: [ARC-e]}
  ARC-Challenge: {metric: accuracy, direction: higher, scale: 100, spellings: [ARC-c]}
  HellaSwag: {metric: accuracy, direction: higher, scale: 100, spellings: [HellaS]}
  SWAG: {metric: accuracy, direction: higher, scale: 100, case_sensitive: true}
  WinoGrande: {metric: accuracy, direction: higher, scale: 100, spellings: [WinoG]}
  PIQA: {metric: accuracy, direction: higher, scale: 100}
  SocialIQA: {metric: accuracy, direction: higher, scale: 100, spellings: [SIQA, SociQA]}
  OpenBookQA: {metric: accuracy, direction: higher, scale: 100, spellings: [OBQA]}
  CommonsenseQA: {metric: accuracy, direction: higher, scale: 100, spellings: [CSQA]}
  StrategyQA: {metric: accuracy, direction: higher, scale: 100}
  BoolQ: {metric: accuracy, direction: higher, scale: 100}
  COPA: {metric: accuracy, direction: higher, scale: 100}
  SciQ: {metric: accuracy, direction: higher, scale: 100}
  LogiQA: {metric: accuracy, direction: higher, scale: 100}
  StoryCloze: {metric: accuracy, direction: higher, scale: 100}
  LAMBADA: {metric: accuracy, direction: higher, scale: 100}
  RACE: {metric: accuracy, direction: higher, scale: 100, ambiguous: true, case_sensitive: true}
  RACE-middle: {metric: accuracy, direction: higher, scale: 100, spellings: [RACE-m]}
  RACE-high: {metric: accuracy, direction: higher, scale: 100, spellings: [RACE-h]}
  TruthfulQA: {metric: accuracy, direction: higher, scale: 100}
  MedQA: {metric: accuracy, direction: higher, scale: 100}
  MedMCQA: {metric: accuracy, direction: higher, scale: 100}
  PubMedQA: {metric: accuracy, direction: higher, scale: 100}
  IFEval: {metric: accuracy, direction: higher, scale: 100}
  KMMLU: {metric: accuracy, direction: higher, scale: 100}
  JMMLU: {metric: accuracy, direction: higher, scale: 100}
  MuSR: {metric: accuracy, direction: higher, scale: 100}
  LogiQA 2.0: {metric: accuracy, direction: higher, scale: 100}
  ReClor: {metric: accuracy, direction: higher, scale: 100}
  QASC: {metric: accuracy, direction: higher, scale: 100}
  HeadQA: {metric: accuracy, direction: higher, scale: 100}
  Belebele: {metric: accuracy, direction: higher, scale: 100}
  XStoryCloze: {metric: accuracy, direction: higher, scale: 100}
  XWinograd: {metric: accuracy, direction: higher, scale: 100}
  X-CSQA: {metric: accuracy, direction: higher, scale: 100}
  WinoGender: {metric: accuracy, direction: higher, scale: 100}
  WinoBias: {metric: accuracy, direction: higher, scale: 100}
  CrowS-Pairs: {}
  BBQ: {metric: accuracy, direction: higher, scale: 100}
  RewardBench: {metric: accuracy, direction: higher, scale: 100}
  SafetyBench: {metric: accuracy, direction: higher, scale: 100}
  LegalBench: {metric: accuracy, direction: higher, scale: 100}
  CaseHOLD: {metric: accuracy, direction: higher, scale: 100}
  SimpleQA: {metric: accuracy, direction: higher, scale: 100}
  ProofWriter: {metric: accuracy, direction: higher, scale: 100}
  FOLIO: {metric: accuracy, direction: higher, scale: 100}
  PrOntoQA: {metric: accuracy, direction: higher, scale: 100}
  bAbI: {metric: accuracy, direction: higher, scale: 100}
  HaluEval: {metric: accuracy, direction: higher, scale: 100}
  WMDP: {}
  CLUEWSC: {metric: accuracy, direction: higher, scale: 100}
  CHID: {metric: accuracy, direction: higher, scale: 100}
  OCNLI: {metric: accuracy, direction: higher, scale: 100}
  CMNLI: {metric: accuracy, direction: higher, scale: 100}
  AFQMC: {metric: accuracy, direction: higher, scale: 100}
  TNEWS: {metric: accuracy, direction: higher, scale: 100}
  C3: {metric: accuracy, direction: higher, scale: 100}
  ToxiGen: {}
  RealToxicityPrompts: {spellings: [RealToxicity]}
  StereoSet: {}
  AdvBench: {}
  HarmBench: {}
  XSTest: {}
  HH-RLHF: {spellings: [Anthropic HH]}
  LiveBench: {}
  LongBench: {}
  L-Eval: {}
  InfiniteBench: {}
  RULER: {}
  SCROLLS: {}
  ZeroSCROLLS: {}
  # Mathematics
  GSM8K: {metric: accuracy, direction: higher, scale: 100}
  GSM-Hard: {metric: accuracy, direction: higher, scale: 100}
  MGSM: {metric: accuracy, direction: higher, scale: 100}
  MATH: {metric: accuracy, direction: higher, scale: 100, spellings: [Hendrycks MATH], case_sensitive: true}
  MATH-500: {metric: accuracy, direction: higher, scale: 100}
  SVAMP: {metric: accuracy, direction: higher, scale: 100}
  ASDiv: {metric: accuracy, direction: higher, scale: 100}
  MAWPS: {metric: accuracy, direction: higher, scale: 100}
  AQuA-RAT: {metric: accuracy, direction: higher, scale: 100, spellings: [AQuA]}
  MultiArith: {metric: accuracy, direction: higher, scale: 100}
  MathQA: {metric: accuracy, direction: higher, scale: 100}
  AIME 2024: {metric: accuracy, direction: higher, scale: 100, spellings: [AIME24]}
  AIME 2025: {metric: accuracy, direction: higher, scale: 100, spellings: [AIME25]}
  GSM-Plus: {metric: accuracy, direction: higher, scale: 100}
  GSM-IC: {metric: accuracy, direction: higher, scale: 100}
  AddSub: {metric: accuracy, direction: higher, scale: 100}
  SingleEq: {metric: accuracy, direction: higher, scale: 100}
  TabMWP: {metric: accuracy, direction: higher, scale: 100}
  TheoremQA: {metric: accuracy, direction: higher, scale: 100}
  OlympiadBench: {metric: accuracy, direction: higher, scale: 100}
  Minerva Math: {metric: accuracy, direction: higher, scale: 100}
  OCWCourses: {metric: accuracy, direction: higher, scale: 100}
  SAT-Math: {metric: accuracy, direction: higher, scale: 100}
  AMC 2023: {metric: accuracy, direction: higher, scale: 100, spellings: [AMC23]}
  Math23K: {metric: accuracy, direction: higher, scale: 100}
  FinQA: {metric: accuracy, direction: higher, scale: 100}
  ConvFinQA: {metric: accuracy, direction: higher, scale: 100}
  TAT-QA: {metric: accuracy, direction: higher, scale: 100}
  miniF2F: {metric: accuracy, direction: higher, scale: 100}
  # Code
  HumanEval: {metric: pass@1, direction: higher, scale: 100}
  HumanEval+: {metric: pass@1, direction: higher, scale: 100, spellings: [HumanEval Plus]}
  HumanEval-X: {metric: pass@1, direction: higher, scale: 100}
  MBPP: {metric: pass@1, direction: higher, scale: 100}
  MBPP+: {metric: pass@1, direction: higher, scale: 100, spellings: [MBPP Plus]}
  DS-1000: {metric: pass@1, direction: higher, scale: 100}
  APPS: {metric: pass@1, direction: higher, scale: 100, case_sensitive: true}
  MultiPL-E: {metric: pass@1, direction: higher, scale: 100}
  LiveCodeBench: {metric: pass@1, direction: higher, scale: 100}
  BigCodeBench: {metric: pass@1, direction: higher, scale: 100}
  SWE-bench: {metric: resolved, direction: higher, scale: 100}
  SWE-bench Lite: {metric: resolved, direction: higher, scale: 100}
  SWE-bench Verified: {metric: resolved, direction: higher, scale: 100}
  CRUXEval: {metric: pass@1, direction: higher, scale: 100}
  CodeContests: {metric: pass@1, direction: higher, scale: 100}
  HumanEvalPack: {metric: pass@1, direction: higher, scale: 100}
  ClassEval: {metric: pass@1, direction: higher, scale: 100}
  RepoBench: {}
  CodeXGLUE: {}
  CodeSearchNet: {}
  WikiSQL: {}
  WikiTableQuestions: {spellings: [WikiTQ]}
  TabFact: {}
  BFCL: {}
  ToolBench: {}
  AgentBench: {}
  ALFWorld: {metric: success_rate, direction: higher, scale: 100}
  WebShop: {metric: success_rate, direction: higher, scale: 100}
  WebArena: {metric: success_rate, direction: higher, scale: 100}
  Mind2Web: {metric: success_rate, direction: higher, scale: 100}
  OSWorld: {metric: success_rate, direction: higher, scale: 100}
  # Question answering
  TriviaQA: {metric: exact_match, direction: higher, scale: 100}
  Natural Questions: {metric: exact_match, direction: higher, scale: 100, spellings: [NQ, NaturalQ, NaturalQs]}
  WebQuestions: {metric: exact_match, direction: higher, scale: 100, spellings: [WebQ, WebQs]}
  HotpotQA: {metric: exact_match, direction: higher, scale: 100}
  2WikiMultiHopQA: {metric: exact_match, direction: higher, scale: 100, spellings: [2Wiki, 2WikiMQA]}
  MuSiQue: {metric: exact_match, direction: higher, scale: 100}
  PopQA: {metric: accuracy, direction: higher, scale: 100}
  FEVER: {metric: accuracy, direction: higher, scale: 100, case_sensitive: true}
  SQuAD: {metric: f1, direction: higher, scale: 100, ambiguous: true}
  SQuAD 1.1: {metric: f1, direction: higher, scale: 100, spellings: [SQuAD v1.1]}
  SQuAD 2.0: {metric: f1, direction: higher, scale: 100, spellings: [SQuAD v2.0, SQuAD v2, SQuAD 2]}
  DROP: {metric: f1, direction: higher, scale: 100, case_sensitive: true}
  CoQA: {metric: f1, direction: higher, scale: 100}
  QuAC: {metric: f1, direction: higher, scale: 100}
  NarrativeQA: {metric: f1, direction: higher, scale: 100}
  XQuAD: {metric: f1, direction: higher, scale: 100}
  MLQA: {metric: f1, direction: higher, scale: 100}
  TyDi QA: {metric: f1, direction: higher, scale: 100}
  ASQA: {}
  ELI5: {}
  NewsQA: {}
  SearchQA: {}
  Qasper: {}
  BioASQ: {}
  AmbigQA: {}
  Bamboogle: {}
  WebQSP: {spellings: [WebQuestionsSP]}
  ComplexWebQuestions: {spellings: [CWQ]}
  EntityQuestions: {}
  FreshQA: {}
  WikiHop: {}
  WikiQA: {}
  CMRC 2018: {}
  DuReader: {}
  PubHealth: {}
  zsRE: {}
  KILT: {}
  # Chat
  MT-Bench: {metric: score, direction: higher, scale: 10}
  AlpacaEval: {metric: win_rate, direction: higher, scale: 100, ambiguous: true}
  AlpacaEval 2.0: {metric: win_rate, direction: higher, scale: 100, spellings: [AlpacaEval 2]}
  Arena-Hard: {metric: win_rate, direction: higher, scale: 100}
  AlignBench: {}
  WildBench: {}
  Vicuna-Bench: {}
  Chatbot Arena: {}
  Super-NaturalInstructions: {spellings: [SuperNI]}
  MultiWOZ: {ambiguous: true}
  MultiWOZ 2.0: {}
  MultiWOZ 2.1: {}
  MultiWOZ 2.2: {}
  PersonaChat: {}
  DailyDialog: {}
  # Language understanding
  GLUE: {metric: score, direction: higher, scale: 100, case_sensitive: true}
  SuperGLUE: {metric: score, direction: higher, scale: 100}
  MNLI: {metric: accuracy, direction: higher, scale: 100, spellings: [MultiNLI], ambiguous: true}
  MNLI-m: {metric: accuracy, direction: higher, scale: 100, spellings: [MNLI matched]}
  MNLI-mm: {metric: accuracy, direction: higher, scale: 100, spellings: [MNLI mismatched]}
  SNLI: {metric: accuracy, direction: higher, scale: 100}
  ANLI: {metric: accuracy, direction: higher, scale: 100}
  XNLI: {metric: accuracy, direction: higher, scale: 100}
  QNLI: {metric: accuracy, direction: higher, scale: 100}
  WNLI: {metric: accuracy, direction: higher, scale: 100}
  RTE: {metric: accuracy, direction: higher, scale: 100}
  QQP: {metric: accuracy, direction: higher, scale: 100}
  MRPC: {metric: accuracy, direction: higher, scale: 100}
  SST-2: {metric: accuracy, direction: higher, scale: 100}
  SST-5: {metric: accuracy, direction: higher, scale: 100}
  WiC: {metric: accuracy, direction: higher, scale: 100}
  WSC: {metric: accuracy, direction: higher, scale: 100, ambiguous: true}
  XCOPA: {metric: accuracy, direction: higher, scale: 100}
  IMDb: {metric: accuracy, direction: higher, scale: 100}
  AG News: {metric: accuracy, direction: higher, scale: 100}
  CoLA: {metric: matthews_correlation, direction: higher, scale: 100, case_sensitive: true}
  STS-B: {metric: spearman_correlation, direction: higher, scale: 100}
  MultiRC: {metric: f1, direction: higher, scale: 100}
  ReCoRD: {metric: f1, direction: higher, scale: 100, case_sensitive: true}
  CoNLL-2003: {metric: f1, direction: higher, scale: 100, spellings: [CoNLL03]}
  CommitmentBank: {metric: accuracy, direction: higher, scale: 100, spellings: [CB]}
  PAWS: {metric: accuracy, direction: higher, scale: 100}
  PAWS-X: {metric: accuracy, direction: higher, scale: 100}
  HANS: {metric: accuracy, direction: higher, scale: 100, case_sensitive: true}
  SciTail: {metric: accuracy, direction: higher, scale: 100}
  e-SNLI: {metric: accuracy, direction: higher, scale: 100}
  TREC: {metric: accuracy, direction: higher, scale: 100, ambiguous: true}
  DBpedia: {metric: accuracy, direction: higher, scale: 100, ambiguous: true}
  Yahoo Answers: {metric: accuracy, direction: higher, scale: 100}
  20 Newsgroups: {metric: accuracy, direction: higher, scale: 100, spellings: [20NG]}
  Banking77: {metric: accuracy, direction: higher, scale: 100}
  CLINC150: {metric: accuracy, direction: higher, scale: 100}
  FewRel: {metric: accuracy, direction: higher, scale: 100}
  BLiMP: {metric: accuracy, direction: higher, scale: 100}
  OntoNotes 5.0: {metric: f1, direction: higher, scale: 100}
  WikiANN: {metric: f1, direction: higher, scale: 100}
  WNUT 2017: {metric: f1, direction: higher, scale: 100, spellings: [WNUT17]}
  ACE 2004: {metric: f1, direction: higher, scale: 100, spellings: [ACE04]}
  ACE 2005: {metric: f1, direction: higher, scale: 100, spellings: [ACE05]}
  GENIA: {metric: f1, direction: higher, scale: 100}
  BC5CDR: {metric: f1, direction: higher, scale: 100}
  NCBI-disease: {metric: f1, direction: higher, scale: 100}
  ChemProt: {metric: f1, direction: higher, scale: 100}
  SciERC: {metric: f1, direction: higher, scale: 100}
  TACRED: {metric: f1, direction: higher, scale: 100}
  DocRED: {metric: f1, direction: higher, scale: 100}
  Few-NERD: {metric: f1, direction: higher, scale: 100}
  SICK-R: {metric: spearman_correlation, direction: higher, scale: 100}
  STS12: {metric: spearman_correlation, direction: higher, scale: 100}
  STS13: {metric: spearman_correlation, direction: higher, scale: 100}
  STS14: {metric: spearman_correlation, direction: higher, scale: 100}
  STS15: {metric: spearman_correlation, direction: higher, scale: 100}
  STS16: {metric: spearman_correlation, direction: higher, scale: 100}
  Yelp: {ambiguous: true}
  ATIS: {}
  SNIPS: {}
  Financial PhraseBank: {spellings: [FPB]}
  FiQA: {ambiguous: true}
  MTEB: {}
  # Language modelling
  WikiText: {metric: perplexity, direction: lower, ambiguous: true}
  WikiText-2: {metric: perplexity, direction: lower}
  WikiText-103: {metric: perplexity, direction: lower}
  Penn Treebank: {metric: perplexity, direction: lower, spellings: [PTB]}
  C4: {metric: perplexity, direction: lower}
  The Pile: {metric: perplexity, direction: lower, spellings: [Pile]}
  PG-19: {metric: perplexity, direction: lower}
  One Billion Word: {metric: perplexity, direction: lower, spellings: [LM1B]}
  enwik8: {metric: bits_per_character, direction: lower}
  text8: {metric: bits_per_character, direction: lower}
  OpenWebText: {metric: perplexity, direction: lower}
  SlimPajama: {metric: perplexity, direction: lower}
  Proof-Pile: {metric: perplexity, direction: lower}
  # Summarization and retrieval
  CNN/DailyMail: {metric: rouge, direction: higher, scale: 100, spellings: [CNN/DM, CNN and Daily Mail]}
  XSum: {metric: rouge, direction: higher, scale: 100}
  XL-Sum: {metric: rouge, direction: higher, scale: 100}
  SAMSum: {metric: rouge, direction: higher, scale: 100}
  BookSum: {metric: rouge, direction: higher, scale: 100}
  GovReport: {metric: rouge, direction: higher, scale: 100}
  MS MARCO: {metric: mrr@10, direction: higher, scale: 100}
  BEIR: {metric: ndcg@10, direction: higher, scale: 100}
  Multi-News: {metric: rouge, direction: higher, scale: 100}
  Gigaword: {metric: rouge, direction: higher, scale: 100}
  QMSum: {metric: rouge, direction: higher, scale: 100}
  DialogSum: {metric: rouge, direction: higher, scale: 100}
  BillSum: {metric: rouge, direction: higher, scale: 100}
  WikiLingua: {metric: rouge, direction: higher, scale: 100}
  SummEval: {}
  CommonGen: {}
  WebNLG: {}
  E2E NLG: {spellings: [E2E NLG Challenge]}
  ToTTo: {}
  TREC-COVID: {metric: ndcg@10, direction: higher, scale: 100}
  NFCorpus: {metric: ndcg@10, direction: higher, scale: 100}
  SciFact: {metric: ndcg@10, direction: higher, scale: 100}
  SciDocs: {metric: ndcg@10, direction: higher, scale: 100}
  ArguAna: {metric: ndcg@10, direction: higher, scale: 100}
  Climate-FEVER: {metric: ndcg@10, direction: higher, scale: 100}
  CQADupStack: {metric: ndcg@10, direction: higher, scale: 100}
  MIRACL: {metric: ndcg@10, direction: higher, scale: 100}
  TREC DL 2019: {metric: ndcg@10, direction: higher, scale: 100, spellings: [DL19, TREC DL19]}
  TREC DL 2020: {metric: ndcg@10, direction: higher, scale: 100, spellings: [DL20, TREC DL20]}
  # Translation. A language pair after or before the name is read by rule.
  WMT: {metric: bleu, direction: higher, scale: 100, language_pairs: true, yearly: true}
  IWSLT: {metric: bleu, direction: higher, scale: 100, language_pairs: true, yearly: true}
  newstest: {metric: bleu, direction: higher, scale: 100, ambiguous: true, language_pairs: true, yearly: true}
  TED: {metric: bleu, direction: higher, scale: 100, spellings: [TED Talks], language_pairs: true}
  FLORES: {metric: bleu, direction: higher, scale: 100, ambiguous: true, language_pairs: true}
  FLORES-101: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  FLORES-200: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  OPUS-100: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  Multi30k: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  Europarl: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  Tatoeba: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  MuST-C: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  CoVoST 2: {metric: bleu, direction: higher, scale: 100, language_pairs: true}
  # Vision
  MNIST: {metric: accuracy, direction: higher, scale: 100}
  Fashion-MNIST: {metric: accuracy, direction: higher, scale: 100}
  SVHN: {metric: accuracy, direction: higher, scale: 100}
  CIFAR-10: {metric: accuracy, direction: higher, scale: 100}
  CIFAR-100: {metric: accuracy, direction: higher, scale: 100}
  STL-10: {metric: accuracy, direction: higher, scale: 100}
  ImageNet: {metric: accuracy, direction: higher, scale: 100, spellings: [ImageNet-1k, IN-1k, ILSVRC-2012]}
  ImageNet-21k: {metric: accuracy, direction: higher, scale: 100, spellings: [ImageNet-22k, IN-21k, IN-22k]}
  ImageNet-V2: {metric: accuracy, direction: higher, scale: 100}
  ImageNet-A: {metric: accuracy, direction: higher, scale: 100}
  ImageNet-R: {metric: accuracy, direction: higher, scale: 100}
  ImageNet-Sketch: {metric: accuracy, direction: higher, scale: 100}
  Tiny ImageNet: {metric: accuracy, direction: higher, scale: 100}
  Food-101: {metric: accuracy, direction: higher, scale: 100}
  Flowers-102: {metric: accuracy, direction: higher, scale: 100, spellings: [Oxford Flowers-102]}
  Oxford-IIIT Pets: {metric: accuracy, direction: higher, scale: 100, spellings: [Oxford Pets]}
  Stanford Cars: {metric: accuracy, direction: higher, scale: 100}
  CUB-200-2011: {metric: accuracy, direction: higher, scale: 100}
  Caltech-101: {metric: accuracy, direction: higher, scale: 100}
  DTD: {metric: accuracy, direction: higher, scale: 100}
  EuroSAT: {metric: accuracy, direction: higher, scale: 100}
  SUN397: {metric: accuracy, direction: higher, scale: 100}
  Places365: {metric: accuracy, direction: higher, scale: 100}
  Kinetics-400: {metric: accuracy, direction: higher, scale: 100, spellings: [K400]}
  Kinetics-600: {metric: accuracy, direction: higher, scale: 100, spellings: [K600]}
  Something-Something V2: {metric: accuracy, direction: higher, scale: 100, spellings: [SSv2]}
  UCF101: {metric: accuracy, direction: higher, scale: 100}
  HMDB51: {metric: accuracy, direction: higher, scale: 100}
  ModelNet40: {metric: accuracy, direction: higher, scale: 100}
  CIFAR-10-C: {metric: error, direction: lower, scale: 100}
  CIFAR-100-C: {metric: error, direction: lower, scale: 100}
  ImageNet-C: {metric: mean_corruption_error, direction: lower}
  COCO: {metric: map, direction: higher, scale: 100, spellings: [MS COCO], ambiguous: true}
  LVIS: {metric: map, direction: higher, scale: 100}
  PASCAL VOC 2007: {metric: map, direction: higher, scale: 100, spellings: [VOC2007, VOC07]}
  PASCAL VOC 2012: {metric: map, direction: higher, scale: 100, spellings: [VOC2012, VOC12]}
  Market-1501: {metric: map, direction: higher, scale: 100}
  ADE20K: {metric: miou, direction: higher, scale: 100}
  Cityscapes: {metric: miou, direction: higher, scale: 100}
  ImageNet-100: {metric: accuracy, direction: higher, scale: 100}
  ImageNet-LT: {metric: accuracy, direction: higher, scale: 100}
  miniImageNet: {metric: accuracy, direction: higher, scale: 100}
  tieredImageNet: {metric: accuracy, direction: higher, scale: 100}
  ObjectNet: {metric: accuracy, direction: higher, scale: 100}
  Omniglot: {metric: accuracy, direction: higher, scale: 100}
  iNaturalist: {metric: accuracy, direction: higher, scale: 100, ambiguous: true}
  FGVC Aircraft: {metric: accuracy, direction: higher, scale: 100}
  RESISC45: {metric: accuracy, direction: higher, scale: 100}
  GTSRB: {metric: accuracy, direction: higher, scale: 100}
  DomainNet: {metric: accuracy, direction: higher, scale: 100}
  Office-Home: {metric: accuracy, direction: higher, scale: 100}
  Office-31: {metric: accuracy, direction: higher, scale: 100}
  PACS: {metric: accuracy, direction: higher, scale: 100}
  VLCS: {metric: accuracy, direction: higher, scale: 100}
  Kinetics-700: {metric: accuracy, direction: higher, scale: 100, spellings: [K700]}
  ScanObjectNN: {metric: accuracy, direction: higher, scale: 100}
  LFW: {metric: accuracy, direction: higher, scale: 100}
  MSMT17: {metric: map, direction: higher, scale: 100}
  DukeMTMC-reID: {metric: map, direction: higher, scale: 100, spellings: [DukeMTMC]}
  CUHK03: {metric: map, direction: higher, scale: 100}
  VeRi-776: {metric: map, direction: higher, scale: 100}
  Objects365: {metric: map, direction: higher, scale: 100}
  PASCAL Context: {metric: miou, direction: higher, scale: 100}
  COCO-Stuff: {metric: miou, direction: higher, scale: 100}
  S3DIS: {metric: miou, direction: higher, scale: 100}
  SemanticKITTI: {metric: miou, direction: higher, scale: 100}
  Set5: {metric: psnr, direction: higher}
  Set14: {metric: psnr, direction: higher}
  Urban100: {metric: psnr, direction: higher}
  Manga109: {metric: psnr, direction: higher}
  BSD100: {metric: psnr, direction: higher}
  DIV2K: {metric: psnr, direction: higher}
  PASCAL VOC: {ambiguous: true}
  KITTI: {}
  nuScenes: {}
  Waymo Open: {}
  ScanNet: {ambiguous: true}
  NYU Depth v2: {spellings: [NYUv2]}
  ShapeNet: {}
  Human3.6M: {}
  MPII: {}
  CelebA: {}
  CelebA-HQ: {}
  FFHQ: {}
  LSUN: {ambiguous: true}
  MOT17: {}
  MOT20: {}
  LaSOT: {}
  GOT-10k: {}
  TrackingNet: {}
  ActivityNet: {}
  MVTec AD: {}
  CheXpert: {}
  MIMIC-CXR: {}
  IU X-Ray: {}
  # Vision and language
  VQAv2: {metric: accuracy, direction: higher, scale: 100}
  GQA: {metric: accuracy, direction: higher, scale: 100, case_sensitive: true}
  OK-VQA: {metric: accuracy, direction: higher, scale: 100}
  TextVQA: {metric: accuracy, direction: higher, scale: 100}
  ChartQA: {metric: accuracy, direction: higher, scale: 100}
  ScienceQA: {metric: accuracy, direction: higher, scale: 100}
  MMMU: {metric: accuracy, direction: higher, scale: 100}
  MMBench: {metric: accuracy, direction: higher, scale: 100}
  MathVista: {metric: accuracy, direction: higher, scale: 100}
  DocVQA: {metric: anls, direction: higher, scale: 100}
  Flickr30k: {metric: recall@1, direction: higher, scale: 100}
  A-OKVQA: {metric: accuracy, direction: higher, scale: 100}
  VizWiz: {metric: accuracy, direction: higher, scale: 100}
  AI2D: {metric: accuracy, direction: higher, scale: 100}
  NLVR2: {metric: accuracy, direction: higher, scale: 100}
  SNLI-VE: {metric: accuracy, direction: higher, scale: 100}
  SEED-Bench: {metric: accuracy, direction: higher, scale: 100}
  MMStar: {metric: accuracy, direction: higher, scale: 100}
  RealWorldQA: {metric: accuracy, direction: higher, scale: 100}
  Video-MME: {metric: accuracy, direction: higher, scale: 100}
  MVBench: {metric: accuracy, direction: higher, scale: 100}
  EgoSchema: {metric: accuracy, direction: higher, scale: 100}
  NExT-QA: {metric: accuracy, direction: higher, scale: 100}
  RefCOCO: {metric: accuracy, direction: higher, scale: 100}
  RefCOCO+: {metric: accuracy, direction: higher, scale: 100}
  RefCOCOg: {metric: accuracy, direction: higher, scale: 100}
  MME: {}
  MM-Vet: {}
  POPE: {case_sensitive: true}
  LLaVA-Bench: {}
  OCRBench: {}
  InfoVQA: {spellings: [InfographicVQA]}
  HallusionBench: {}
  NoCaps: {}
  TextCaps: {}
  MSR-VTT: {}
  MSVD: {}
  Visual Genome: {}
  # Speech and audio
  LibriSpeech: {metric: word_error_rate, direction: lower, scale: 100, ambiguous: true}
  LibriSpeech test-clean: {metric: word_error_rate, direction: lower, scale: 100}
  LibriSpeech test-other: {metric: word_error_rate, direction: lower, scale: 100}
  LibriSpeech dev-clean: {metric: word_error_rate, direction: lower, scale: 100}
  LibriSpeech dev-other: {metric: word_error_rate, direction: lower, scale: 100}
  Common Voice: {metric: word_error_rate, direction: lower, scale: 100}
  TED-LIUM: {metric: word_error_rate, direction: lower, scale: 100, ambiguous: true}
  Switchboard: {metric: word_error_rate, direction: lower, scale: 100}
  FLEURS: {metric: word_error_rate, direction: lower, scale: 100}
  GigaSpeech: {metric: word_error_rate, direction: lower, scale: 100}
  VoxPopuli: {metric: word_error_rate, direction: lower, scale: 100}
  AISHELL-1: {metric: character_error_rate, direction: lower, scale: 100}
  TIMIT: {metric: phone_error_rate, direction: lower, scale: 100}
  VoxCeleb1: {metric: equal_error_rate, direction: lower, scale: 100}
  Speech Commands: {metric: accuracy, direction: higher, scale: 100}
  ESC-50: {metric: accuracy, direction: higher, scale: 100}
  AudioSet: {metric: map, direction: higher, scale: 100}
  WSJ: {metric: word_error_rate, direction: lower, scale: 100, ambiguous: true}
  CHiME-4: {metric: word_error_rate, direction: lower, scale: 100}
  Multilingual LibriSpeech: {metric: word_error_rate, direction: lower, scale: 100}
  LibriTTS: {}
  LJSpeech: {}
  VCTK: {}
  IEMOCAP: {}
  AudioCaps: {}
  Clotho: {}
  VoxCeleb2: {}
  MUSDB18: {}
  # Graphs and recommendation
  Cora: {metric: accuracy, direction: higher, scale: 100}
  CiteSeer: {metric: accuracy, direction: higher, scale: 100}
  ogbn-arxiv: {metric: accuracy, direction: higher, scale: 100}
  ogbn-products: {metric: accuracy, direction: higher, scale: 100}
  ogbn-papers100M: {metric: accuracy, direction: higher, scale: 100}
  ogbn-mag: {metric: accuracy, direction: higher, scale: 100}
  MUTAG: {metric: accuracy, direction: higher, scale: 100}
  NCI1: {metric: accuracy, direction: higher, scale: 100}
  IMDB-BINARY: {metric: accuracy, direction: higher, scale: 100, spellings: [IMDB-B]}
  REDDIT-BINARY: {metric: accuracy, direction: higher, scale: 100}
  PubMed: {ambiguous: true}
  ogbg-molhiv: {}
  ogbg-molpcba: {}
  FB15k: {}
  FB15k-237: {}
  WN18: {}
  WN18RR: {}
  YAGO3-10: {}
  MovieLens: {ambiguous: true}
  MovieLens-100K: {spellings: [ML-100K]}
  MovieLens-1M: {spellings: [ML-1M]}
  MovieLens-20M: {spellings: [ML-20M]}
  Gowalla: {}
  Yelp2018: {}
  Amazon-Book: {}
  Last.fm: {}
  Criteo: {}
  Avazu: {}
  # Chemistry, biology and medicine
  BBBP: {metric: auc, direction: higher, scale: 100}
  BACE: {metric: auc, direction: higher, scale: 100}
  Tox21: {metric: auc, direction: higher, scale: 100}
  ToxCast: {metric: auc, direction: higher, scale: 100}
  ClinTox: {metric: auc, direction: higher, scale: 100}
  SIDER: {metric: auc, direction: higher, scale: 100}
  ESOL: {metric: rmse, direction: lower}
  FreeSolv: {metric: rmse, direction: lower}
  Lipophilicity: {metric: rmse, direction: lower}
  QM9: {}
  MD17: {}
  PCQM4Mv2: {}
  ZINC250k: {}
  PDBbind: {}
  ProteinGym: {}
  CASP14: {}
  CASP15: {}
  MIMIC-III: {}
  MIMIC-IV: {}
  # Time series and control
  ETTh1: {}
  ETTh2: {}
  ETTm1: {}
  ETTm2: {}
  METR-LA: {}
  PEMS-BAY: {}
  HalfCheetah: {ambiguous: true}
  Walker2d: {ambiguous: true}
  Atari 100k: {}
  Meta-World: {}
  D4RL: {}
systems:
  # Language models
  LLaMA: {spellings: [LLaMA 1], sizes: [[7B, 6.7B], 13B, [33B, 30B, 32.5B], 65B]}
  Llama 2: {sizes: [7B, 13B, 34B, 70B], variants: [Chat]}
  Llama 3: {spellings: [Meta Llama 3], sizes: [8B, 70B], variants: [Instruct]}
  Llama 3.1: {spellings: [Meta Llama 3.1], sizes: [8B, 70B, 405B], variants: [Instruct]}
  Llama 3.2: {sizes: [1B, 3B, 11B, 90B], variants: [Instruct]}
  Code Llama: {sizes: [7B, 13B, 34B, 70B], variants: [Instruct, Python]}
  TinyLlama: {sizes: [1.1B], variants: [Chat]}
  Mistral: {sizes: [7B, Small, Medium, Large], variants: [Instruct]}
  Mixtral: {sizes: [8x7B, 8x22B], variants: [Instruct]}
  Gemma: {spellings: [Gemma 1], sizes: [2B, 7B], variants: [Instruct]}
  Gemma 2: {sizes: [2B, 9B, 27B], variants: [Instruct]}
  Gemma 3: {sizes: [1B, 4B, 12B, 27B], variants: [Instruct]}
  Qwen: {sizes: [1.8B, 7B, 14B, 72B], variants: [Chat]}
  Qwen1.5: {sizes: [0.5B, 1.8B, 4B, 7B, 14B, 32B, 72B, 110B], variants: [Chat]}
  Qwen2: {sizes: [0.5B, 1.5B, 7B, 72B], variants: [Instruct]}
  Qwen2.5: {sizes: [0.5B, 1.5B, 3B, 7B, 14B, 32B, 72B], variants: [Instruct]}
  Phi-1: {sizes: [1.3B]}
  Phi-1.5: {sizes: [1.3B]}
  Phi-2: {sizes: [2.7B]}
  Phi-3: {sizes: [[mini, 3.8B], [small, 7B], [medium, 14B]]}
  Yi: {sizes: [6B, 9B, 34B], variants: [Chat]}
  Yi-1.5: {sizes: [6B, 9B, 34B], variants: [Chat]}
  DeepSeek LLM: {spellings: [DeepSeek], sizes: [7B, 67B], variants: [Chat]}
  DeepSeek-Coder: {sizes: [1.3B, 6.7B, 33B], variants: [Instruct]}
  Baichuan: {sizes: [7B, 13B], variants: [Chat]}
  Baichuan 2: {sizes: [7B, 13B], variants: [Chat]}
  InternLM: {sizes: [7B, 20B], variants: [Chat]}
  InternLM2: {sizes: [1.8B, 7B, 20B], variants: [Chat]}
  ChatGLM: {sizes: [6B, 130B]}
  ChatGLM2: {sizes: [6B, 12B]}
  ChatGLM3: {sizes: [6B, 32B]}
  Falcon: {sizes: [7B, 40B, 180B], variants: [Instruct]}
  MPT: {sizes: [7B, 30B], variants: [Instruct, Chat]}
  OLMo: {sizes: [1B, 7B], variants: [Instruct]}
  OPT: {sizes: [125M, 350M, 1.3B, 2.7B, 6.7B, 13B, 30B, 66B, 175B]}
  BLOOM: {sizes: [560M, 1.1B, 1.7B, 3B, 7.1B, 176B]}
  Pythia: {sizes: [70M, 160M, 410M, 1B, 1.4B, 2.8B, 6.9B, 12B]}
  GPT-Neo: {sizes: [125M, 1.3B, 2.7B]}
  GPT-J: {sizes: [6B]}
  GPT-NeoX-20B: {}
  Mamba: {sizes: [130M, 370M, 790M, 1.4B, 2.8B]}
  Vicuna: {sizes: [7B, 13B, 33B]}
  Alpaca: {sizes: [7B, 13B]}
  WizardLM: {sizes: [7B, 13B, 30B, 70B]}
  WizardMath: {sizes: [7B, 13B, 70B]}
  WizardCoder: {sizes: [15B, 34B]}
  Orca 2: {sizes: [7B, 13B]}
  Zephyr: {sizes: [3B, 7B, 141B]}
  SOLAR: {sizes: [10.7B], variants: [Instruct]}
  StarCoder: {sizes: [[15B, 15.5B]]}
  StarCoder2: {sizes: [3B, 7B, 15B]}
  InCoder: {sizes: [1.3B, [6.7B, 6B]]}
  Llemma: {sizes: [7B, 34B]}
  Minerva: {sizes: [8B, 62B, 540B]}
  Galactica: {sizes: [1.3B, 6.7B, 30B, 120B]}
  Gopher: {sizes: [1.4B, 7.1B, 280B]}
  Chinchilla: {sizes: [70B]}
  LaMDA: {sizes: [2B, 8B, 137B]}
  PaLM: {sizes: [8B, 62B, 540B]}
  PaLM 2: {sizes: [S, M, L]}
  GPT-2: {sizes: [[small, 117M, 124M], [medium, 345M, 355M], [large, 762M, 774M], [XL, 1.5B]]}
  GPT-3: {sizes: [125M, 350M, 760M, 1.3B, 2.7B, 6.7B, 13B, 175B]}
  GPT-3.5: {ambiguous: true}
  ChatGPT: {ambiguous: true}
  GPT-4: {}
  GPT-4o: {}
  GPT-4o mini: {}
  Claude 2: {}
  Claude 2.1: {}
  Claude 3: {sizes: [Haiku, Sonnet, Opus]}
  Claude 3.5: {sizes: [Haiku, Sonnet]}
  Gemini: {sizes: [Pro, Ultra], ambiguous: true}
  Gemini 1.0: {sizes: [Pro, Ultra]}
  Gemini 1.5: {sizes: [Flash, Pro]}
  Llama 3.3: {sizes: [70B], variants: [Instruct]}
  OpenLLaMA: {sizes: [3B, 7B, 13B]}
  Qwen2.5-Coder: {sizes: [1.5B, 7B, 14B, 32B], variants: [Instruct]}
  Qwen2.5-Math: {sizes: [1.5B, 7B, 72B], variants: [Instruct]}
  Qwen3: {sizes: [0.6B, 1.7B, 4B, 8B, 14B, 32B]}
  DeepSeekMath: {sizes: [7B], variants: [Instruct, RL]}
  DeepSeek-V2: {variants: [Chat]}
  DeepSeek-V3: {}
  DeepSeek-R1: {}
  CodeGemma: {sizes: [2B, 7B], variants: [Instruct]}
  CodeGen: {sizes: [350M, 2B, 6B, 16B], variants: [Mono, Multi]}
  Codex: {ambiguous: true}
  OLMo 2: {sizes: [7B, 13B, 32B], variants: [Instruct]}
  Tulu 2: {spellings: [Tülu 2], sizes: [7B, 13B, 70B], variants: [DPO]}
  StableLM: {sizes: [3B, 7B]}
  Cerebras-GPT: {sizes: [111M, 256M, 590M, 1.3B, 2.7B, 6.7B, 13B]}
  BLOOMZ: {sizes: [560M, 1.1B, 1.7B, 3B, 7.1B, 176B]}
  XGLM: {sizes: [564M, 1.7B, 2.9B, 7.5B]}
  RWKV: {sizes: [169M, 430M, 1.5B, 3B, 7B, 14B], ambiguous: true}
  Guanaco: {sizes: [7B, 13B, 33B, 65B]}
  MetaMath: {sizes: [7B, 13B, 70B]}
  OpenChat: {ambiguous: true}
  DBRX: {variants: [Instruct]}
  Command R: {}
  Command R+: {}
  Grok-1: {}
  InstructGPT: {ambiguous: true}
  text-davinci-002: {}
  text-davinci-003: {}
  text-bison: {ambiguous: true}
  o1-mini: {spellings: [OpenAI o1-mini]}
  o3-mini: {spellings: [OpenAI o3-mini]}
  Claude Instant: {ambiguous: true}
  # Encoders and encoder-decoders
  BERT: {sizes: [base, large]}
  RoBERTa: {sizes: [base, large]}
  ALBERT: {sizes: [base, large, xlarge, xxlarge]}
  ELECTRA: {sizes: [small, base, large]}
  DeBERTa: {sizes: [base, large]}
  XLNet: {sizes: [base, large]}
  XLM-R: {spellings: [XLM-RoBERTa], sizes: [base, large]}
  BART: {sizes: [base, large]}
  T5: {sizes: [[small, 60M], [base, 220M], [large, 770M], 3B, 11B]}
  Flan-T5: {sizes: [[small, 80M], [base, 250M], [large, 780M], [XL, 3B], [XXL, 11B]]}
  mT5: {sizes: [small, base, large, XL, XXL]}
  NLLB: {spellings: [NLLB-200], sizes: [600M, 1.3B, 3.3B, [54B, 54.5B]]}
  mBERT: {}
  mBART: {ambiguous: true}
  DistilBERT: {}
  DeBERTaV3: {sizes: [small, base, large]}
  Flan-UL2: {}
  ColBERT: {}
  ColBERTv2: {}
  Contriever: {}
  # Vision
  AlexNet: {}
  VGG: {sizes: [11, 13, 16, 19]}
  ResNet: {sizes: [18, 20, 32, 34, 50, 56, 101, 110, 152]}
  DenseNet: {sizes: [121, 161, 169, 201]}
  Wide ResNet: {spellings: [WRN], sizes: [16-8, 28-2, 28-10, 40-2]}
  EfficientNet: {sizes: [B0, B1, B2, B3, B4, B5, B6, B7]}
  MobileNetV2: {}
  ViT: {sizes: [S/16, B/32, B/16, L/32, L/16, L/14, H/14]}
  DeiT: {sizes: [[Ti, T, Tiny], [S, Small], [B, Base]]}
  Swin: {sizes: [[T, Tiny], [S, Small], [B, Base], [L, Large]]}
  ConvNeXt: {sizes: [[T, Tiny], [S, Small], [B, Base], [L, Large], XL]}
  LLaVA-1.5: {sizes: [7B, 13B]}
  DINOv2: {ambiguous: true}
  Faster R-CNN: {ambiguous: true}
  Mask R-CNN: {ambiguous: true}
  DETR: {ambiguous: true}
  BLIP-2: {ambiguous: true}
  InstructBLIP: {sizes: [7B, 13B]}
  LLaVA: {sizes: [7B, 13B]}
  LLaVA-NeXT: {spellings: [LLaVA-1.6], sizes: [7B, 13B, 34B]}
  Qwen-VL: {variants: [Chat]}
  Qwen2-VL: {sizes: [2B, 7B, 72B], variants: [Instruct]}
  GPT-4V: {}
  # Speech
  Whisper: {sizes: [tiny, base, small, medium, large]}
  wav2vec 2.0: {spellings: [wav2vec2], sizes: [base, large]}
  HuBERT: {sizes: [base, large, X-Large]}
  WavLM: {sizes: [base, large]}
