"""What kind of text a piece of advice is: a standing instruction, a to-do, or an account of one fix."""

import re
from functools import cached_property, lru_cache

from aggregator.prose.words import stem, word_set

# Verbs that begin a piece of work to be done once, unless the sentence says when they apply.
_TO_DO_VERBS = word_set("""
    add audit build clean consider create document explore extend extract file fix implement improve introduce
    investigate look migrate monitor move promote refactor remove rename replace restore revisit rewrite todo track
    update upgrade
""")
# Verbs with which a sentence gives an order.
_VERBS = _TO_DO_VERBS | word_set("""
    abort activate align anchor append apply ask assert assign assume attach await batch bind bootstrap branch bump
    cache calculate call capture cast catch chain check choose clamp clear clone close coerce combine commit compare
    compute configure confirm consolidate construct convert copy count cross-check debounce declare decode deduplicate
    default defer define delegate delete deploy derive describe detect disable discard double-check drop edit emit
    enable encapsulate encode enforce ensure escape exclude execute expect export expose fail favor favour fetch
    filter find flip flush follow format gate generate get give grep guard handle hoist identify ignore import include
    initialise inject insert inspect install instantiate invoke isolate iterate keep kill launch leave let limit list
    load locate lock log maintain make map mark match measure merge mirror mock name normalise offload omit open
    override pair parse pass patch persist pick pin place point poll precompute prefix prepare prepend preserve
    prevent print probe provide publish pull push put query quote raise read rebase rebuild recheck record refresh
    regenerate register reject reload rely remember remind render report reproduce require rerun reserve reset resolve
    respect restart restrict retry return reuse revert review route run sanitise save scan schedule scope search
    select send separate set show skip sort specify split stage start stay stop store stream strip stub supply surface
    switch sync take tell test throw trace treat trigger trim truncate trust try turn unset use validate verify wait
    watch wrap write
""")

# These open a noun phrase as often as an order, as in "Scope creep" and "Patch regression".
_NOUNS_TOO = word_set("""
    branch build cache commit default export file filter fix format gate guard import list lock log map match name
    patch query record report review route scope search stage store surface sync test trace trigger
""")
_GOES_ON_AS_AN_ORDER = re.compile(
    r"\W*$| (?:x|the|an?|all|any|both|each|every|it|them|this|that|only|one|or|your|up)\b"
    r"|.* (?:before|after|when\w*|first|early|instead|not|with\w*|to|into|for|in|on|at|by|as|so)\b"
)
# "Default outlines on links are hidden" has a verb of its own. In "Test files that are new", a lesser clause has it.
_HAS_ITS_OWN_VERB = re.compile(
    r"(?: (?!(?:th\w+|wh\w+|if|so|to|and|before|after|unless)\b)\S+)+? (?:is|are|has|can|could) "
)
_SENTENCE_END = re.compile(
    r"[.!?;](?<!\be\.g\.)(?<!\bi\.e\.)(?:\s|$)|[。！？；：]|\s(?:[—–-]+|→|[-=]>)\s|\((?= (?:use|run) )"
)
_CONDITION = re.compile(
    r"[\W\d_]*(?:when|whenever|if|before|after|for|in|on|to|while|once|with|unless|inside|during)\b"
)
# "Read failed", "Build is slow", "Log files are large" and "Cache: ..." begin with a noun. "Check it is" does not.
_FIRST_WORD = re.compile(
    r"[\W\d_]*(?:(?:and|but|so|then|also|first|just|only|please|instead|[a-z]{4,}ly) )*"
    r"(?:(?=use|run|check|verify|ensure|confirm|assume|assert|validate|remember|\w+ what)"
    r"|(?![a-z-]++(?::|(?: (?!(?:th\w+|wh\w+|an?|if|it|sure|un\w+|once|after|before|so|as|because)\b)[\w-]+){1,3}"
    r" (?:is|are|was|were|has|uses|lives? in)\b| \w+ [+=] )))([a-z-]++)"
    r"(?! (?:is|are|was|were|has|had|did|does|of|shows|hangs|fires|throws|takes|requires|causes|gives|too)\b"
    r"| (?:\w+ )?(?:failed|fails|broke|crashed|timed out)\b"
    r"| [a-z]+[^e]ed(?:\W*$| (?:the|an?|to|on|in|at|by|with)\b)|\w)"
)
# Here and below, a space stands for the start of a word, since it is found several times as fast.
_OBLIGES = re.compile(
    r" (?:must|should|always|never|avoid|prefer|do not|don't|required (?:before|after|whenever)|needs? to"
    r"|immer|niemals|muss|müssen|siempre|nunca|sempre|deve|devono|toujours|jamais|всегда|никогда)\b(?!-)"
    r"|必须|不要|不得|不能|禁止|务必|始终|一律|统一|避免(?!了)|应该|应当|应先|优先|确保(?!.?了)|不再"
    r"|こと[。\s]*$|べき|必ず|반드시|항상"
)
# The same words where they only describe: "it never sends", "it is always empty", "they don't show", "no need to".
_DESCRIBES = re.compile(
    r"\b(?:(?:is|are|was|were|had|would|could|it will|\w+ed but) (?:\w+ly )?(?:always|never)"
    r"|(?:always|never) (?:\w+ly )?(?!embed)\w+(?:[^e]ed|[^su]s)"
    r"|(?:must|should) have (?:been|[a-z]+ed|known|run|done|made|read)"
    r"|(?:they|that|which|no|\w*[^\Ws]s(?= do)) (?:do not|don't|needs? to)|(?:do not|don't) (?:affect|exist|need to)"
    r"|so (?:[\w-]+ ){1,4}never"
    r"|(?<!try )(?<!sure )(?<!best )to avoid)\b"
)
_STATEMENT = re.compile(
    r"[\W\d_]*(?:(?:the|an?|this|these|it|there|for example|x(?= \w)|(?:\w+ly )?(?!bring)\w{2,}ing)\b"
    r"|(?:(?!(?:th\w+|wh\w+|if|it|sure)\b)\S+ ){1,5}(?:is|are|was|were|don't|doesn't) |.*了)"
)
_NO_ENDING = r"([a-z-]++)(?<![^s]s)(?<![^e]ed)(?<!ing) "  # a word, as the verb of an order has it
# A word that takes an object, as in "Vendor each font", is likely a verb that we do not know.
_TAKES_AN_OBJECT = re.compile(
    rf"[\W\d_]*(?:[a-z]\) |[a-z ]{{1,30}}\] )?(?:(?:[a-z]+ly|either|first) )?{_NO_ENDING}"
    r"(?:back |up |out |with )?(?:the|an?|each|every|all|any|both|only|your|x(?! (?:is|are|was)))\b"
)
_BARE_WORD = re.compile(rf"[\W\d_]*{_NO_ENDING}(?![^.]*:)")
# "Never" and its like give an order where they open a clause. After a subject they describe.
_DEMANDS = re.compile(
    r" (?:must|should|needs? to|required (?:before|after|whenever))\b"
    r"|(?:^|[.,;:—–(]| -+| and| but| so| then| or| you| we)\W+(?:always|never|avoid|prefer|do not|don't)\b"
)
_BINDS_ALL = re.compile(r"[\W\d_]*(?:every|each|any|all|no) [^.;:]{1,120} must\b")
_ENGLISH = re.compile(r" (?:the|is|are|and|to|of|with|for|when|not|must|should)\b")
_CALLS_FOR = re.compile(r" (?:needs|requires|essential|crucial|necessary|required|mandatory)\b")
_OPENS_FIRMLY = re.compile(r"[\W\d_]*(?:always|never|do not|don't|avoid|prefer)\b(?!-| [a-z]+[^e]ed\b)")
_SAYS_WHEN = re.compile(
    r" (?:always|never|whenever|when|before|after|every|any|each|instead of|rather than|if|unless|immer|siempre)\b"
    r"|, not | next time\b"
    r"|始终|一律|统一|每次|所有|之前|时[，,先]|前[，,先]|后[，,先]|必ず|항상"
)
_TELLS_OF_A_FIX = re.compile(
    r"[\W\d_]*(?:\w{4,}ly |already )?(?:(?!(?:need|seed|feed|proceed|embed|speed|nested|shared|generated)\b)[a-z]+ed\b"
    r"|(?:ran|began|made|wrote|rewrote|built|rebuilt|kept|took|done|now|commit `?[0-9a-f]{7}|i|we [a-z]+ed)\b|已)"
)
_ON_A_KIND = re.compile(
    r"(?:^|[.;:,] )\W*(?:\w+ly )?(?:add|build|clean up|create|extract|implement|move|remove|replace|update) "
    r"(?!(?:an?|the|this|that|it|more)\b|\w*\W*(?:tests?|support|docs|documentation)\b|\w+[^s] x\b)"
    r"(?:[^.]*\b(?!this\b)[a-z]{2,}[^\Wsu]s\b|[^.]* with )"
)
_A_REWRITE = re.compile(r"\W*(?:in (?:the )?future, )?(?:refactor|rewrite|restructure) x\b")  # of one named thing
# It asks the project's owner for a change, and the agent for nothing.
_A_WISH = re.compile(
    r" (?:tooling|v\d+\.\d[\d.]*) (?:should|needs to|must)\b|\. (?:should |future: )"
    r"| (?:should|needs? to) be (?:automated|disabled|fixed|implemented|rewritten)(?= by | ?[.;—]|$)"
)
_SKIPS_A_CHECK = re.compile(
    r"\b(?:lint\w*|typecheck\w*|(?:type|mypy|typescript|test|pre-existing) (?:error|failure)s?)\b"
)
_HEDGE = re.compile(r" (?:consider|maybe|perhaps|try to|might want|(?:if|where|when) possible)\b|考虑")
_REPAIR = re.compile(r"[\W\d_]*(?:fixed|resolved|added|implemented|switched|replaced|refactored|updated|verified)\b")
_SAYS_NOTHING = re.compile(
    r"[\W_]*(?:(?:none|n/?a|tbd|todo|unknown|pending|nothing)\W*$|(?:none|no (?:further |code )?\w+) (?:is |are )?"
    r"(?:needed|required)|(?:see|same as|as) (?:above|below|details|\W?[a-z]+-\d)|see [^.;]*\W*$"
    r"|(?:unknown|unclear|not sure|no idea)[.;,:]"
    r"|(?:[\[<][^\]>]*[\]>]|no[t ][\w ]{1,20} yet|(?:needs?|under|requires) (?:\w+ )?investigati\w+"
    r"|无|暂无|同上|见上|无需\w{0,4})\W*$)"
)
# Where the work stood when the lesson was written: a day, a numbered step of a plan, or a tally.
_STATUS = re.compile(
    r" (?:this (?:task|session|run|pr|time|case|turn|round|batch|story|phase|milestone)|for now|today|tomorrow"
    r"|in (?:the )?next (?:milestone|sprint|phase|story)|(?:phase|plan|milestone|sprint|iteration|story) \d+"
    r"|(?:us|bug)-\d+|[mst]0\d\d?"
    r"|run \d+(?= x|:)|now (?:an? )?\d+|\d\d? (?:milestones|phases|sprints)|\d{4}-\d\d-\d\d)\b|本次|这次|本轮|暂时"
)
_TALLY = re.compile(
    r" +(?:\d+/\d+ |(?:the \d+|two|three|four|five) (?!.* (?:must|should|is|are) )|(?:in )?v\d\S* (?:it|and) )"
)
_ONE_OFF = re.compile(
    r" (?:this branch|(?<!not )yet|the next|follow-up|the current|lines? \d+)\b"
    r"| `?(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b|\.\w+:\d+|#\d+| v\d[\d.]*, v\d"
)
# An error that says "must", code that starts with a verb, and a keyword give the agent no order.
_QUOTED = re.compile(
    r'`[^`]*`|"[^"]*"|“[^”]*”|(?:PASS|FAIL)\b'
    r"|\b(?:GET|PUT|PATCH|DELETE|SELECT|INSERT|UPDATE|SET|[A-Z]+IZE)\b(?! (?:the|an?|[A-Z]+)\b)"
)
_READ = 600  # characters


class Kind:
    """What the wording of some advice shows. Languages that we have no words for show nothing."""

    def __init__(self, text: str) -> None:
        self._with_quotes = f" {text[:_READ]}"
        for mark, plain in (("’", "'"), ("*", ""), ("\n", " "), ("(", "( "), ("—", "— ")):
            self._with_quotes = self._with_quotes.replace(mark, plain)
        self._text = _QUOTED.sub("x", self._with_quotes).lower()
        self._verbs = _opening_verbs(self._text)
        # It has a word such as "always" or "must".
        self.is_firm = bool(_OBLIGES.search(self._text) and _OBLIGES.search(_DESCRIBES.sub("x", self._text)))
        self.orders = bool(self._verbs) or self.is_firm  # it tells the reader what to do
        self.only_forbids = self.is_firm and not self._verbs and ("don't" in self._text or "do not" in self._text)
        self.says_nothing = bool(_SAYS_NOTHING.match(self._text))
        self.tells_of_a_fix = bool(_TELLS_OF_A_FIX.match(self._text))

    @property
    def opens_with_order(self) -> bool:
        """Whether its very first words, or those after a condition, are an order."""
        if _CONDITION.match(self._text):
            return bool(self._verbs) or any(map(_OPENS_FIRMLY.match, self._text.split(", ")[1:]))
        return bool(_OPENS_FIRMLY.match(self._text) or _opening_verb(_SENTENCE_END.split(self._text)[0]))

    @property
    def opens_with_fact(self) -> bool:
        """Whether it is English, and its start is no order, even with a verb that we do not know."""
        if not self._is_english or self.opens_with_order or _BINDS_ALL.match(self._text):
            return False
        openings = self._text.split(", ")[1:] if _CONDITION.match(self._text) else [self._text]
        first_words = (found[1] for found in map(_TAKES_AN_OBJECT.match, openings) if found)
        return not any(map(stem, first_words))  # an article or a preposition has no stem

    @property
    def opens_bare(self) -> bool:
        """Whether its first word has no ending, as the verb has none in "Throttle requests", and no label follows."""
        found = _BARE_WORD.match(self._text)
        return bool(found and stem(found[1]))

    @property
    def _is_english(self) -> bool:
        return len(self._text.encode()) < 1.1 * len(self._text) and bool(_ENGLISH.search(self._text))

    @property
    def demands(self) -> bool:
        """Whether it surely tells the reader what to do. "The ref is never null" only has a word of an order."""
        return bool(self._verbs) or (self.is_firm and (not self._is_english or bool(_DEMANDS.search(self._text))))

    @property
    def describes(self) -> bool:
        """Whether each sentence reads as a statement, and so as no order with a verb that we do not know."""
        sentences = filter(None, map(str.strip, _SENTENCE_END.split(self._text)))
        return all(map(_STATEMENT.match, sentences)) and not self.calls_for_something

    @property
    def calls_for_something(self) -> bool:
        """Whether it says what is needed, as "Building offline needs a digest" does."""
        return bool(_CALLS_FOR.search(self._text))

    @property
    def says_when(self) -> bool:
        """Whether it names when it applies, or that it always does."""
        return bool(_SAYS_WHEN.search(self._text))

    @property
    def is_to_do(self) -> bool:
        if _A_REWRITE.match(self._text) or (_A_WISH.search(self._text) and not self.opens_with_order):
            return True
        return bool(self._verbs) and _TO_DO_VERBS.issuperset(self._verbs) and not (self.is_firm or self.says_when)

    @property
    def skips_a_check(self) -> bool:
        """Whether it tells the agent to pass over failing checks. Only a person may make a rule of that."""
        return not {"skip", "ignore"}.isdisjoint(self._verbs) and bool(_SKIPS_A_CHECK.search(self._text))

    @property
    def is_hedged(self) -> bool:
        """Whether it only suggests, as "consider" and "maybe" do."""
        return bool(_HEDGE.search(self._text))

    @property
    def is_general(self) -> bool:
        """Whether its work is on things of a kind, as in "Add labels to icons", and not on one, as in "Add a test"."""
        return bool(_ON_A_KIND.search(self._text)) and not self.is_one_off

    @property
    def tells_of_a_repair(self) -> bool:
        """Whether it opens with what was done about a mistake, and so not with the mistake."""
        return bool(_REPAIR.match(self._text))

    @property
    def is_status(self) -> bool:
        """Whether it tells where the work stood, as "Phase 3 is done" does, or is meant only "for now"."""
        return bool(_STATUS.search(self._text) or _TALLY.match(self._text))

    @cached_property
    def is_one_off(self) -> bool:
        """Whether it is a status, or names a commit or a line."""
        return self.is_status or bool(_ONE_OFF.search(self._with_quotes.lower()))


@lru_cache(maxsize=256)
def kind_of(text: str) -> Kind:
    """What kind of advice the text is, by its words."""
    return Kind(text)


def _opening_verbs(text: str) -> list[str]:
    """The verbs that begin a sentence, or that follow its condition, as in "When it is late, wait"."""
    clauses = []
    for sentence in _SENTENCE_END.split(text.replace(": ", ":. ")):  # a label keeps its colon
        first, *rest = sentence.strip().split(", ")
        goes_on = rest and (_CONDITION.match(first) or is_a_verb(first.partition(" ")[0]))
        clauses += [first, *(clause for clause in rest if goes_on or clause.startswith(("so ", "then ")))]
    return list(filter(None, map(_opening_verb, clauses)))


def _opening_verb(clause: str) -> str:
    """The verb with which a clause gives an order, or ""."""
    found = _FIRST_WORD.match(clause)
    word = found[1] if found else ""
    if found and word in _NOUNS_TOO:
        rest = clause[found.end() :]
        return word if _GOES_ON_AS_AN_ORDER.match(rest) and not _HAS_ITS_OWN_VERB.match(rest) else ""
    return word if is_a_verb(word) else ""


def is_a_verb(word: str) -> bool:
    """Whether a word in lower case can give an order."""
    is_known = word.removeprefix("pre-").removeprefix("re-") in _VERBS
    return is_known or (word.endswith("ize") and not word.endswith("size"))
