"""Joining a sentence's tags into phrases, and settling what its ambiguous words mean."""

from outrider.engine.policy.tags import rewrite, tag

__all__ = ["parse"]

# Each rule is a pattern and its replacement. They apply in order.
_WHAT_IS_AI = (
    ("AI (?: MADE? [AI TOOL MACHINE AGENT] | CODE [TOOL MACHINE AGENT])+", "AI"),  # AI-powered coding tools
    ("PRODUCT [AI AGENT] (?! MADE) | [AI AGENT MACHINE]+ PRODUCT", "TOPIC"),  # enemy AI, LLM provider
    ("([WORK CODE] TO) THE? AI (?! [MADE USE MAKE])", r"\1 TOPIC"),  # changes to the AI
    (
        "(?<! [BY USE]) (?: THE AI (?! [MADE USE POLICY WORK CODE STUFF]) | (?<! [MADE NAME]) AI (?= WORD | NAME))",
        "MACHINE",
    ),
    ("[AGENT MACHINE] MADE (?= [WORK CODE STUFF TEXT ISSUE AND])", "AI MADE"),
    ("(MADE (?: AND MADE)? WHOLLY? BY) [MACHINE AGENT]", r"\1 AI"),
    ("DO_NOT (?= WHOLLY AI MADE)", "DO_NOT USE"),  # do not vibe code
    ("([IN TO]) (?: THE? NAME+ HERE? | WORD HERE | WORD (?= $ | [COMMA STOP]))", r"\1 HERE"),  # in SymPy
    ("NAME", "WORD"),
)
_WHAT_IS_WRITTEN = (
    ("(?: WORK AND | ISSUE AND)? [WORK ISSUE CODE] REVIEW? TEXT+ | [TEXT ISSUE] [STUFF TEXT]", "TEXT"),  # PR titles
    ("^ STILL [^AI]{1,6}", "TOTAL"),  # even reviewed AI code
    ("[FILLER THE STILL]", ""),
    ("MADE? HUMAN (?: MADE CERTAIN? | CERTAIN)", "HUMAN MADE"),
    ("([TEXT ISSUE MEDIA]) (?: [IN TO] | WORD YOU) YOU? (?: ISSUE [AND COMMA]+)* WORK", r"\1"),  # comments on PRs
    ("STUFF [IN AS] YOU? [TEXT ISSUE]", "TEXT"),
    ("AI MADE AND NOT (?= $ | [COMMA CLOSE])", ""),
    ("WHOLLY AND IN? TOTAL | TOTAL AND WHOLLY", "TOTAL"),
    # "Lazy or generated PRs" and "AI code, including that of autonomous agents" narrow nothing.
    ("[POOR UNATTENDED] [WORK CODE]? AND (?= AI MADE) | OPEN WHOLLY CLOSE", ""),
    ("((?<! WHOLLY) AI MADE [WORK CODE]?) AND [WHOLLY POOR UNATTENDED]", r"\1 AND"),
    ("(AI COMMA) LIKE [^COMMA REFUSE]* UNATTENDED [^COMMA REFUSE]*", r"\1"),
    ("WHOLLY (?= [REFUSE OWN ANSWER_FOR UNDERSTAND REVIEW ACCEPT DISCLOSE] | BY HUMAN | $)", ""),
    ("REVIEW (?= [^COMMA]{0,8} [POLICY ADOPT])", "WORD"),  # read our policy
)
_WHAT_IS_REFUSED = (
    ("UNLESS [USE TOOL BY]* AI (?! [MADE USE]* [DISCLOSE TELL])", "SANS AI"),  # without the help of AI
    ("(REFUSE [WORK SUCH]*) UNLESS WORD? REVIEW", r"\1"),  # closed without review
    ("(?: ^ | (?<= [COMMA BUT])) HERE (?= [NOT DO_NOT REFUSE ACCEPT ONLY MUST])", "WE"),  # this project forbids
    ("MUST WHOLLY HUMAN MADE (?! .* AI)", "REFUSE WHOLLY AI MADE"),
    # code that you have not read
    ("([WORK CODE STUFF TEXT]) (?: THAT [YOU WE]? | YOU) [NOT DO_NOT] (?! .* [AI HUMAN])", r"\1 UNLESS YOU"),
    ("NOT TO", "NOT_TO"),
    (
        "^ [NOT NO] ([WORK CODE STUFF TEXT MEDIA AND COMMA]+) MAY | NOT_TO MAY",
        r"\1 NOT_TO",
    ),  # neither X nor Y may be generated
    ("[NOT DO_NOT NO] [WE TO WORD TOTAL]{0,2} REFUSE", "ACCEPT"),  # we do not ban
    (
        "[NOT DO_NOT NOT_TO] (?: [WE TO AND NOT REVIEW USE STUFF WORD TOTAL IN POLICY MUST] | COMMA (?! WE)){0,5} [ACCEPT TAKE]"
        "(?: [AND COMMA]+ [ACCEPT TAKE REVIEW])*",
        "REFUSE",
    ),
    ("([WE WORK CODE STUFF]) (?: NOT | DO_NOT | REFUSE TO) REVIEW (?! BY)", r"\1 REFUSE"),  # I will not review
    ("REFUSE TO? [ACCEPT TAKE] | (?<! AND) NO [ACCEPT TAKE] | [ACCEPT TAKE] NO (?= [WORK CODE STUFF AI])", "REFUSE"),
    ("WE NOT CONTAIN", "WE REFUSE"),
    ("ONLY ACCEPT IF (?= NO AI)", "MUST"),
    ("KEEP (YOU? AI [MADE WORK CODE STUFF AND AI]*) AWAY", r"REFUSE \1"),
    ("^ KEEP SUCH AWAY", "REFUSE"),
    # PRs are welcome, but not those written by AI
    ("^ ([^AI]* ACCEPT) COMMA? (?: BUT NOT | EXCEPT | UNLESS SUCH? NOT?) (?= [^COMMA]{0,4} AI)", r"\1 STOP REFUSE"),
    ("(ACCEPT .*) BUT NOT (?= WORK)", r"\1 STOP REFUSE"),
    ("REFUSE ([WORK CODE STUFF]+) (?: THAT | UNLESS SUCH?) NOT? (MADE BY HUMAN)", r"ONLY ACCEPT \1 \2"),
)


def parse(text: str) -> str:
    """The tags of a sentence, ready for its claims to be read."""
    tags = tag(text)
    for source, replacement in (*_WHAT_IS_AI, *_WHAT_IS_WRITTEN, *_WHAT_IS_REFUSED):
        tags = rewrite(source, replacement, tags)
    return tags
