"""Finding the assertions in test code, and judging how much each one pins down."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.long_rows import abridge
from outrider.engine.check.reading.source import Source

__all__ = ["KEYWORD_VALUES", "Assertion", "Strength", "find_assertions", "is_assertion", "tokens_of"]


class Strength(IntEnum):
    VACUOUS = 0
    """It cannot fail."""
    LOOSE = 1
    """Almost any result meets it: not null, positive, of a type."""
    PARTIAL = 2
    EXACT = 3


_ASSERTION = by_language(
    python=r"^assert\b|(?<!def )\b_?assert\w*\(|\b(?:raises|warns|deprecated_call|fail|expect|fnmatch_lines)\(",
    javascript=(
        r"(?<!function )\b(?:assert|expect)(?!\.(?:any|\w+Containing|\w+Matching|extend|\w*[aA]ssertions))\w*[(.<]",
        r"\bt\.(?:is|not|true|false|ok|\w*[eE]qual|throws\w*|same|truthy|falsy|regex|snapshot|like|fail)\(",
        r"^(?:strictEqual|deepEqual|deepStrictEqual|equal|ok|throws)\(|\.should\b|\bExpect<",
    ),
    go=(
        r"\b(?:assert\w*|require|is|qt)\.[A-Z]\w*\(|\b(?:t|tb|b)\.(?:Error|Fatal|Fail)",
        r"(?<!func )\b(?:[aA]ssert\w*|Expect)\(|^(?:s|suite)\.(?:Require|Equal|No|Error|True|False|Nil|Len|Contains)",
    ),
    rust=r"(?<!fn )\b\w*assert\w*!?\(|\bpanic!|\.(?:unwrap_err|expect_err)\(|^#\[should_panic",
    java=r"(?<!void )\b(?:assert\w*|verify\w*|fail|andExpect\w*|expect\w*)\(|^assert |\.should\(|\(expected = ",
    ruby=(
        r"(?<!def )\b(?:assert|refute|flunk|is_expected|expect_\w)|\bexpect ?[({]|^expect do",
        r"\.(?:must|wont)(?:_|\b)|(?:^|[.{] ?)should(?:_not)?\b",
    ),
    c=(
        r"^(?:\w+_)?(?:ASSERT|EXPECT|REQUIRE|CHECK)(?:_\w+)?\(|^(?:FAIL|ADD_FAILURE)\(",
        r"^(?:(?:ck|g|munit|static|cr)_)?assert\w*\(",
    ),
    csharp=r"\b\w*Assert\.\w+[(<]|^Assert\w+\(|\.Should\w*[(<]|\.Verify\w*\(|\.Received\(|^\[ExpectedException",
)
_GO_FAILURE = Regex(r"^(?:t|tb|b)\.(?:Error|Fatal|Fail)")
_GO_CONDITION = Regex(r"^(?:\} else )?if ")
_GO_OPERATOR = Regex(r"[!=]=|!(?=\w)")
_GO_NEGATIONS = {"!=": "==", "==": "!=", "!": ""}
_CONSTANT = r'(?:True|true|1|"·+)'
_VACUOUS = Regex(
    rf"^(?:\w+\.)?assert(?:True|\.ok|\.True|\.isTrue)?!?[ (](?:t, )?{_CONSTANT}(?:\)?;?$|,)",
    r"^(?:(?:EXPECT|ASSERT)_TRUE|REQUIRE|CHECK|(?:TEST_)?ASSERT|Assert\.(?:Is)?True)\((?:true|1)[,)]",
    r"\b(?:expect|assertThat)\((?:true|false|\d+)\)|assertFalse\([fF]alse\)|\bor (?:True|1)\b|\|\| true\b",
    r"(?:len\([^()]*\)|\.(?:length|size|count|len)(?:\(\))?)(?: >= 0|\)\.toBeGreaterThanOrEqual\(0\)|\)\.to be >= 0)",
    r"^expect\((?:[^()]|\([^()]*\))*\)(?:\.to[A-Z]\w+)?;?$",
    r" in [(\[]True, False[)\]]|isinstance\(\w+, object\)",
    r"is_ok\(\) \|\| \S*is_err\(\)|is_some\(\) \|\| \S*is_none\(\)|is None or \S+ is not None",
)
_SAME_TWICE = Regex(
    r"^assert ([^()]+) == \1$",
    r"(?:Equals?|_eq!|_equal|_EQ)[( ](?:t, )?([^(),]+), \2\)?;?$",
    r"^expect\(([^()]+)\)\.(?:toBe|toEqual|toStrictEqual|to eq)\(\3\)",
    r"\((\w+)\.equals\(\4\)",
    r"^[\w.]+!?\(([\w.]+) ===? \5\);?$",
)
_BROAD = r"(?:Exception|BaseException|Throwable|RuntimeException|StandardError)\b(?!, match)"
# The first row that matches decides, so each row holds exceptions to those below it.
_STRENGTHS = (
    (Strength.EXACT, Regex(r"\.not\.toHaveBeenCalled|_not_called|\bnever\(\)|[sS]napshot")),
    (
        Strength.LOOSE,
        Regex(
            r"\.not\.(?:toBe|toEqual|toStrictEqual|toHaveLength|toThrow|equal|be\.)|(?:not_to|to_not) (?:be|eq|raise)",
            r"[nN]ot(?:Strict|Deep)?(?:Equal|Same)|assert_ne!|(?:refute|wont|assert_not)_(?:nil|equal|empty|be_nil)",
            rf"(?:[rR]aises|Throws|raise_error|isInstanceOf)[( ](?:{_BROAD}|\()|toThrow(?:Error)?\(\)|raise_error$",
            r"_(?:NE|STRNE|ANY_THROW|NO_THROW|NOTHROW|NOT_NULL|[GL][TE])\(|(?:REQUIRE|CHECK)_THROWS\(",
            r"Throws\w*<Exception>|\.(?:Should)?NotBe\(",
            r"(?:False\(|True\(!).*(?:\.equals\(| == )",
            r"(?:toEqual|toBe)\(expect\.any|[( ]typeof |^assert type\(|== (?:mock\.)?ANY|\berr == nil \{",
        ),
    ),
    (
        Strength.PARTIAL,
        Regex(
            r"(?:==|\bis|toBe\(|toEqual\(|\beq\(?|\bbe\(?) ?(?:[tT]rue|[fF]alse)\b|Equals?\((?:t, )?(?:true|false),",
            r"(?:Equal|_eq!)\(.*, (?:[tT]rue|[fF]alse)\);?$|_equal[( ](?:true|false)",
            r"expect\.(?:any|\w+Containing)|\b(?:ANY|anything)\b|\bany\w*\(\)|^assert .* or |^assert!\(.* \|\| ",
            r"^(?!.* and |.* && |.*\b0\b|.*(?i:nil|null|none)|.* [<>!]=? |.*(?:Greater|Less))"
            r".*(?:\blen\(|\.(?:len|size)\(\)|\.(?:length|size)\b(?!\())",
        ),
    ),
    (
        Strength.EXACT,
        Regex(
            r"(?<!!)==|[eE]qual(?<!rEqual)(?<!ssEqual)|_eq!|\beql?\b|toBe\(|\bt\.(?:is|same)\(| is (?!not)|\bis\(",
            r"(?:toBe|assert|assertIs|\.is|\.)(?:Null|Undefined|None|Nil|Empty|Same|Zero)\b|assertIs\(",
            r"(?:assert|be|must_be)_(?:nil|empty|same)|(?<![!\w.])(?<!False\()[\w.]+\.(?:is_none|is_empty|isEmpty)\(\)",
            r"[cC]alled_?(?:once_|Once|Exactly)?[wW]ith|\.with\(|match=|Regex\(|hasMessage\(|^assert not [\w.]+$",
            r"(?:toThrow\w*|raise_error)\([^)]*\"|errors\.(?:Is|As)\(|Error(?:Is|As|Contains)\(|\.to be[( ]\w",
            r"matches!|[eE]xactly|ElementsMatch|match_array|\.Diff\(|toHaveLength\(0\)|^verify\(",
            r"_(?:STR)?EQ\(|_EQUAL|_NEAR\(|\.(?:Should)?Be(?:EquivalentTo)?\(|\.(?:Is|Be)(?:Null|Empty)\(|AreSame|\.Single\(",
            r"(?:JSON|YAML)Eq\(|CloseTo|be_within|[iI]n_?[dD]elta|InEpsilon|close\(|[aA]bs\(",
        ),
    ),
    (
        Strength.LOOSE,
        Regex(
            r" [<>]=? | !==? |is not None|[nN]ot_?(?:Null|None|Nil|Empty|Blank|Zero)|Greater|Less|Positive|Negative",
            r"toBe(?:Defined|Truthy|Falsy|TypeOf)|be_(?:truthy|falsey|present|an?\b)|(?i:instance_?of|kind_of)",
            r"[iI]s[iI]nstance|\.is_a\?|hasattr\(|IsType|respond_to|isArray|assert_operator|DoesNotThrow",
            r"\.is_(?:ok|some|err)\(\)|(?:!|False\()\S+\.(?:is_empty|isEmpty)\(\)|\.isPresent\(\)|nothing_raised",
            r"to(?:HaveBeen|Be)Called\(\)|assert_called\(\)|\.(?:No)?Error\(t,|\.to\.(?:exist|be\.(?:ok|an?\())",
            r"^(?:self\.)?assert(?:True|\.ok)?[ (][\w.]+\)?;?$",
        ),
    ),
)
_STOCK = Regex(
    r"^(?:assert[ (!.]|if |with |expect[ (]|require\.|\}|#\[)|\.(?:to|not|should|must|wont)",
    r"(?i:assert_?(?:true|false|that|in\b|not|match|contains|include|raise|throws|predicate|called))|^refute|verify\(",
    r"^(?:(?:ASSERT|EXPECT)(?:_TRUE|_FALSE|_THAT|_THROW)?|REQUIRE\w*|CHECK\w*|TEST_ASSERT\w*)\(|Assert\.|\.Should\(",
)
_TOKEN = Regex(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|(\b\d[\d_]*+(?:\.\d+)?(?:e-?\d+)?)|([^\W\d]\w*+)""")
_VOCABULARY = Regex(
    r"^(?:assert|expect$|refute|require$|must_|wont_|be_|to[A-Z_]|is[A-Z_]|has[A-Z]|Equal|Not[A-Z]|Deep|strict|deep)",
    r"^(?:(?:TEST_|BOOST_)?(?:ASSERT|EXPECT|REQUIRE|CHECK)|Assert$|Should|Are[A-Z]|Be(?:[A-Z]|$)|Is(?:[A-Z]|$))",
    r"^(?:self|t|to|be|eq|eql|equal|is|in|not|and|or|if|with|as|len|await|pytest|reflect|should|new|class|let|const)$",
)
_INDEX = Regex(r"(?<=[\w\])])(?:\[-?\d\]|\.get\(\d\))")
_STEP_SUCCEEDED = Regex(r"err == nil|NoError\(|Nil\(t, err\)|^(?:ASSERT|EXPECT)_OK\(")
_LAYOUT = Regex(r"[\s;]+|,(?= ?[)\]}])")
_VALUE = Regex(r'"·*|\b\d+')
KEYWORD_VALUES = frozenset({"true", "false", "none", "null", "nil", "undefined", "nullptr"})
_COMPARES_WITH_BOOLEAN = Regex(r"(?:==|\bis|,|toBe\(|toEqual\(|\beq\(?|\bbe\(?|Equals?\(|_equal) ?(?i:true|false)\b")
_COMPUTES_BOOLEAN = Regex(r" (?:[<>]=?|!==?|in|or|is not) |\b(?:bool|any|Boolean)\(|!!")
_LONGEST_ASSERTION = 2000


def tokens_of(text: str) -> tuple[set[str], set[str]]:
    """Return the names and the literal values in some code, without the vocabulary of test frameworks."""
    names, values = set(), set()
    for double, single, number, name in _TOKEN.compiled.findall(_INDEX.compiled.sub("", text)):
        if not name or name.lower() in KEYWORD_VALUES:
            values.add(double or single or number or name.lower())
        elif not _VOCABULARY.search(name):
            names.add(name)
    return names, values


class Assertion:
    def __init__(self, source: Source, rows: range, *, negated: bool = False) -> None:
        self.row = rows[0]
        self.rows = rows
        self.is_edited = source.is_edited(rows) or source.is_edited(source.statement_end(rows))
        self.text = abridge(source.statement_text(rows), _LONGEST_ASSERTION)
        self._code = abridge(source.statement_text(rows, masked=True))
        if negated:  # Go's tests state when they fail
            self._code = _GO_OPERATOR.compiled.sub(lambda found: _GO_NEGATIONS[found[0]], self._code)
        self.key = _LAYOUT.compiled.sub("", self.text).replace("'", '"')
        """The same for two spellings of one assertion."""

    @cached_property
    def tokens(self) -> tuple[set[str], set[str]]:
        return tokens_of(self.text)

    @property
    def names(self) -> set[str]:
        return self.tokens[0]

    @property
    def values(self) -> set[str]:
        return self.tokens[1]

    @cached_property
    def _listed_strength(self) -> Strength | None:
        if _VACUOUS.search(self._code) or _SAME_TWICE.search(self.text[:200]):
            return Strength.VACUOUS
        for strength, pattern in _STRENGTHS:
            if pattern.search(self._code):
                return strength
        return None

    @property
    def shape(self) -> str:
        """The same for assertions that differ only in their numbers and strings."""
        return _VALUE.compiled.sub("0", self._code)

    @property
    def is_helper(self) -> bool:
        """It calls the project's own assertion, which may check any number of things."""
        return self._listed_strength is None and not _STOCK.search(self._code)

    @property
    def strength(self) -> Strength:
        if self._listed_strength is not None:
            return self._listed_strength
        return Strength.EXACT if self.is_helper else Strength.PARTIAL

    @property
    def expects_boolean(self) -> bool:
        """It says that a plain value is exactly true, or exactly false."""
        return bool(_COMPARES_WITH_BOOLEAN.search(self._code)) and not _COMPUTES_BOOLEAN.search(self._code)

    @property
    def guards_setup(self) -> bool:
        """It only checks that a step did not fail."""
        return bool(_STEP_SUCCEEDED.search(self._code))


def is_assertion(code: str, language: str) -> bool:
    return bool(_ASSERTION[language].search(code))


def find_assertions(source: Source, language: str, rows: Sequence[int]) -> list[Assertion]:
    """Return the assertions that start on these rows."""
    found: dict[int, Assertion] = {}
    for row in source.find(_ASSERTION[language], rows):
        guard = source.parent(row) if language == "go" and _GO_FAILURE.search(source.code[row]) else None
        if guard is not None and _GO_CONDITION.search(source.code[guard]):
            found[guard] = Assertion(source, range(guard, guard + 1), negated=True)
        else:
            found[row] = Assertion(source, source.statement(row))
    return list(found.values())
