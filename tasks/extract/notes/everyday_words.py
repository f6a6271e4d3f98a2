"""Words with which a note paraphrases or praises a paper, which the paper need not have."""

from tasks.extract.notes.passages import word_set

_QUALITIES = """
    new novel simple simplified plain basic standard ordinary usual common conventional classic
    classical vanilla regular normal default typical familiar popular famous canonical mainstream
    original initial final early late modern old fresh naive trivial obvious clever smart neat nice
    elegant clean careful crude rough coarse fine good better best bad worse poor great strong weak
    powerful effective efficient efficiency cheap expensive costly fast quick rapid slow large small
    big huge tiny little massive enormous vast giant modest moderate mild gentle aggressive heavy
    light lightweight compact minimal maximal long short wide narrow deep shallow high low broad
    thin tight loose hard soft easy difficult complex complicated sophisticated advanced elaborate
    straightforward intuitive principled practical pragmatic general generic specific special
    specialized dedicated custom customized bespoke tailored handcrafted hand crafted manual
    automatic automated explicit implicit direct indirect exact approximate precise accurate
    correct proper right wrong real true actual genuine pure full complete whole entire partial
    single double dual multi multiple many more most much less least few various different distinct
    separate similar same identical equal uniform extra additional further other second third first
    last next main major minor primary secondary central core key crucial critical essential
    important significant substantial notable remarkable interesting surprising unusual unique
    useful helpful suitable appropriate reasonable sensible sufficient adequate necessary robust
    stable reliable flexible scalable versatile modular unified comprehensive extensive thorough
    systematic rigorous detailed extended enhanced improved modified revised refined optimized
    optimal superior competitive consistent comparable equivalent related relevant corresponding
    respective resulting underlying existing available possible potential alternative optional
    fixed static constant frozen learned learnt learnable trainable tunable flat smooth sharp
    steady gradual continuous periodic occasional frequent rare brief temporary permanent immediate
    inner outer internal external upper lower front back top bottom left middle overall total
    individual independent joint shared mutual raw ready shelf drop home grown house made purpose
    free less wise aware friendly agnostic based driven like style level scale size sized way fold
    side end well self cross semi half near far post anti auto inter intra ultra super mini over
    under non empirical experimental numerical computational technical mathematical formal informal
    natural artificial synthetic public open closed known unknown seen unseen visible hidden clear
    safe native dumb fancy tidy lean sheer mere bare slight sizable sizeable decent solid sound
    prominent promising impressive innovative ingenious creative seminal foundational fundamental
    universal heuristic concrete abstract literal nominal arbitrary deliberate intentional
    successful unmodified unchanged untouched stock offline online downstream upstream frontier
"""
_ACTIONS = """
    use make take give get keep put set run work train test tune learn scale build design develop
    create form produce generate generation yield cause lead bring carry hold move shift turn change
    vary variation swap switch replace substitute add combine combination join mix blend split
    divide cut trim shrink grow raise rise increase decrease reduce reduction lower boost improve
    enhance speed accelerate acceleration save spend cost pay gain lose win beat match fit suit
    reach achieve attain obtain allow enable let help support prevent stop limit bound restrict
    control handle manage treat address solve fix repair adjust adapt adaptation modify modification
    update start begin finish continue repeat reuse share pick choose select decide determine
    find look check verify verification validate validation measure count estimate estimation
    compute computation calculate calculation evaluate evaluation compare comparison score rank
    rate judge show demonstrate demonstration illustrate illustration explain explanation describe
    interpret interpretation understand explore exploration investigate investigation observe
    observation identify identification study consider consideration assume argue claim state report
    present presentation represent representation express read write store load fetch send pass feed
    push pull lift fill stack chain tie link connect attach apply application implement
    implementation utilize utilization optimize optimization operate configure configuration
    organize organization prepare preparation preserve preservation maintain retain remain ensure
    guide steer drive follow track monitor log collect gather curate curation clean process
    perform behave engineer plan reason think guess try sweep ramp warm cool stretch squeeze
    bake wire plug wrap nudge tweak hack bolt borrow inherit stabilize stabilization mitigate
    mitigation simplify simplification generalize generalization motivate motivation justify
    justification characterize characterization formulate frame set vary interleave alternate
    pretrain finetune benchmark deploy serve ship release publish name call label mark tag
"""
_THINGS = """
    thing way means kind type sort form family class group set suite series sequence list pair
    number amount quantity range variety part piece portion fraction share bit lot case example
    instance point idea concept notion insight view perspective aspect factor feature property
    quality capability ability capacity performance result outcome effect impact benefit advantage
    improvement tradeoff trade problem issue challenge question answer solution task goal target
    setting setup situation condition environment context domain area field topic information
    knowledge evidence data dataset corpus text word token language input output source value
    parameter hyperparameter weight structure pattern shape order position place location time
    speed length width depth budget resource hardware software infrastructure machine device chip
    cluster node code tool library platform backbone baseline stream path route line flow loop
    cycle round trip stack machinery apparatus toolkit workflow regime dynamics behavior behaviour
    stability convergence accuracy throughput latency bandwidth footprint overhead usage
    requirement limitation implication recommendation guideline guidance practice production world
    human people user author paper experiment theory lesson story picture map knob lever dial
    management coordination allocation detection assessment measurement recovery layout landscape
    instability warning monitoring safety diagnostic principle primitive
    recency distance head tail body core wall clock lookup bookkeeping shortcut workaround
"""
_OF_ANY_PAPER = """
    able above acceptable access according account acknowledge acquired actionable adopt affect
    aforementioned again against agent agreement aims allocated almost alone already altered
    although always ambitious analogous analyses analyze anonymous another appears argument arises
    articles assess assigned assistant associated assumption attempt attend attributed avoid away
    axis basis because become before behind believe below beneficial beyond billion blue bold book
    break built cannot canonical capable capture categories category center certain chance character
    characteristics chat choice chose chosen closer color column come comments commercial
    communication community compatible compiler complement complementary composed comprises
    conceptual concerns conclude conclusions concurrent conduct confidence confirm conjecture
    consequently conservative constraints construct consumes contains content contrast contributions
    controllable controlled conversation convert copied copy could counterparts course covering
    curated current curves date days deal decision decline defined definition degradation degrade
    degree deliberate delivering demands denote depends depicted derived description desired despite
    detect deviation dialogue digits dimensional diminishing discard discovered discussed display
    distinguish distractors diverse document does doing dominant dominating done dozen dramatic
    dramatically drastic draw duplicated efficacy efforts eight either elementary elements
    eliminates emerges emphasize employ empty encompasses encountered encourage enough entries
    epochs equipped especially established even examine exceeds excellent except exclude exclusively
    execute exhibit expand expected explainable exploit extent extract extrapolation extremely
    facilitate fact factual fail failure fair faithful fall favorable finding five focus format
    formula found four funded future generous going grained grant grateful green guarantees happens
    harmful held hence highlight hinders history holistic honest hope host hours however hundreds
    hurts hyper hypothesis hypothesize ignore image implies impose including incorporate incorrect
    incurs indeed indicates induced inefficient infinite influence influential inherent innovation
    insert inspection inspired integrating intended intensive interactions intervals intricate
    introduce introduction involves irrelevant isolate itself just kept know lack landmark latter
    leaderboard leave lenient leverage license linguistic literature logical lost manipulate manner
    material math matrices matter meaningful meeting mentioned methodology metrics might million
    missing modalities mode months must necessitates need negligible neither never nine nonlinearity
    notation notice notorious nuanced occurrence occurs official often omit once opposed otherwise
    ours outlined outperforms outside overcome overfitting overview paragraph particular passages
    past peak percentage perfectly perhaps persist person pervasive phenomenon pioneering plausible
    play plot poses possibility preceding preliminary preprocessing presence previous program
    progress project pronounced proof proportion proposed prove provide quantify queries quite
    radical rather realistic receives recent recognition recognize recover recur redundancy refer
    reflect reflective regarding regardless region relationship relies rely removing repetitive
    reproduce requires research resembles response rest returns reveals review rich risk role room
    root rudimentary scenarios scientific scope scratch seamless seeds seek seem sense sensitive
    sentence seven several shot should showcasing simplicity simultaneously since six solely some
    something sometimes somewhat space specified speech speedup spent spread square stands stark
    statement stays stems still strength strict strictly string struggle subject subsequent subset
    subtle suffer suggests summaries summarization summed surpasses symbol tackle team tell ten tend
    tendency tertiary than thank themselves theoretical thereby therefore though thought thousands
    three together took traditional translation trend truth twelve twice ubiquitous ultimately
    unable underperform unlike unlock unstable until upon valuable variable version versus very
    vision visualization vocabulary want weeks what whether widespread will wish without worth would
    written years your
"""
# A paper's code shows these, and its text often does not.
_TOOLS = """
    pytorch tensorflow jax keras numpy python cuda triton github huggingface hugging face gpu gpus
    tpu tpus cpu cpus nvidia google openai meta deepmind microsoft llm llms nlp api sota english
    transformer transformers table figure section appendix equation theorem flop flops mlp mlps
    ffn cnn rnn dnn sgd apache mit
"""

EVERYDAY_WORDS = word_set(_QUALITIES + _ACTIONS + _THINGS + _OF_ANY_PAPER + _TOOLS)

# A writer who knows the field uses these for what a paper says in other words, as in "causal
# masking" or "auxiliary loss". That the paper lacks one is a hint, and no proof.
GENERAL_WORDS = word_set(
    """
    absolute accumulation adaptive additive adjacent aggregate align annotated arithmetic array
    asymmetric auxiliary average backward balanced batch bias bidirectional binary blockwise
    boundaries candidate cascaded causal chunks classification coefficient concatenated conditional
    constrained contextual correction correlated coupled decoding dense deterministic dimension
    discrete distribution divergence dynamic elementwise encoding error expansion feedforward
    floating forward frequency global granularity greedy grid hybrid incrementally index inference
    initialization inject insertion instruction integer intermediate inverse iterations iterative
    layer likelihood linear local logits loss magnitude mapping matrix maximum mean minimum
    multiplicative negative nested neural nonlinear normalized objective offset overlap pairwise
    parallel parameterized partition pointwise positional positive prediction preference prefix
    prior probabilistic probability product progressive projection prompt propagation proxy
    qualitative quantitative query random ratio recall recursive remapping replication rescaling
    resolution reverse sample sampling scalar schedule search segment selection selective semantic
    separation sequential signal simulate span stacked staged statistics stride sum supervised
    symmetric template threshold tiled transfer truncated unidirectional unsupervised variance
    vector weighted window zero
"""
)
