"""Joining a sentence's tags into phrases, and settling what its ambiguous words mean.

Each rule stands under words that it applies to, as `pattern -> replacement`. The rules apply in order.
"""

from functools import cache

from outrider.engine.policy.tags import Frame, rewrite, tag

__all__ = ["parse"]

WHAT_IS_AI = Frame(r"""
    use an assistant, if a model helped
        (?<! [THE WORD]) (?: HELPER (?! [WORD NAME PRODUCT])
        | MACHINE (?= MADE (?! BY) | MAY? [TOOL MAKE] [TOTAL THING SUCH] | MAY TOOL)) -> AI
    the assistant
        HELPER -> MACHINE
    AI-powered coding tools
        AI (?: MADE? (?: AI | CODE? [TOOL MACHINE AGENT]))+ -> AI
    written with a thing (ChatGPT)
        BY [WORD NAME STUFF TOOL]{1,2} OPEN (?= AI) -> BY AI OPEN
    Copilot, Claude or similar tools
        AI (?: [COMMA AND LIKE]+ (?: AI (?! MADE) | [TOOL MACHINE]))+ -> AI
    ask an LLM to write
        (?: MUST | FILLER) AI (?= TO? [MAKE FILLER]) -> USE AI
    helped to write
        MADE TO? MAKE -> MADE
    enemy AI, LLM providers
        PRODUCT [AI AGENT] (?! MADE) | (?<! MADE BY) [AI AGENT MACHINE]+ PRODUCT -> TOPIC
    used to develop AI systems
        USE TO MAKE AI (?! [MADE THING]) -> TRAINING
    changes to the AI
        (?<! TELL) ([WORK CODE] TO) THE? AI (?! [MADE USE MAKE]) -> \1 TOPIC
    the LLM, Claude settings
        (?<! [BY USE]) (?: THE AI (?! [MADE USE POLICY THING]) | (?<! [MADE NAME]) AI (?= [WORD NAME])) -> MACHINE
    agent-written code
        [AGENT MACHINE] MADE (?= [THING TEXT ISSUE AND]) -> AI MADE
    written by a model
        (MADE (?: AND MADE)? WHOLLY? BY) [MACHINE AGENT] -> \1 AI
    AI-only patches
        AI ONLY (?= WORK) -> WHOLLY AI MADE
    do not vibe code
        DO_NOT (?= WHOLLY AI MADE) -> DO_NOT USE
    in SymPy
        [IN TO] (?: THE? NAME+ (?! [NAME HERE]) | WORD (?= $ | [COMMA STOP])) -> NAMED
    in the jsoup project
        ([IN TO]) THE? [NAME WORD] HERE -> \1 HERE
    like Widget
        NAME -> WORD
""")

WHAT_IS_WRITTEN = Frame(r"""
    documentation changes
        MEDIA WORK -> MEDIA
    issue and PR titles
        (?: [WORK ISSUE] AND)? [WORK ISSUE CODE] REVIEW? TEXT+ | [TEXT ISSUE] [STUFF TEXT] -> TEXT
    even reviewed AI code
        ^ STILL [^AI]{1,6} -> TOTAL
    the use of any form of AI
        (?<= [USE TOOL BY STUFF]) TOTAL FILLER (?= AI) ->
    no AI was used
        ^ NO (?= AI USE DONE) -> SANS
    all of the code
        [FILLER THE STILL DONE] ->
    the product of human effort alone
        MADE? HUMAN (?: MADE CERTAIN? | CERTAIN) -> HUMAN MADE
    comments on pull requests
        ([TEXT ISSUE MEDIA]) (?: [IN TO] | WORD YOU) YOU? (?: ISSUE [AND COMMA]+)* WORK -> \1
    output in issues
        STUFF [IN AS] YOU? [TEXT ISSUE] -> TEXT
    AI-generated or not
        AI MADE AND NOT (?= $ | [COMMA CLOSE]) ->
    wholly or partly
        WHOLLY AND IN? TOTAL | TOTAL AND WHOLLY -> TOTAL
    written, in whole or in part, by AI
        COMMA TOTAL COMMA -> TOTAL
    lazy or AI-generated patches
        [POOR UNATTENDED] [WORK CODE]? AND (?= AI MADE) | OPEN WHOLLY CLOSE ->
    AI-generated or lazy patches
        ((?<! WHOLLY) AI MADE [WORK CODE]?) AND [WHOLLY POOR UNATTENDED] -> \1 AND
    code from AI, including autonomous agents
        (AI COMMA) LIKE [^COMMA REFUSE]* UNATTENDED [^COMMA REFUSE]* -> \1
    human-written patches exclusively
        (HUMAN MADE [WORK CODE]) WHOLLY -> \1 ONLY
    fully responsible
        WHOLLY (?= [REFUSE HUMAN NO OWN ANSWER_FOR UNDERSTAND REVIEW ACCEPT DISCLOSE] | BY HUMAN | $) ->
""")

WHAT_IS_REFUSED = Frame(r"""
    without the help of AI
        (?: UNLESS | BY NO) [USE TOOL BY]* AI (?! [MADE USE]* [DISCLOSE TELL]) -> SANS AI
    rejected without review
        (REFUSE [WORK SUCH]* | ^ WE? REFUSE [^COMMA]* AI [VERB THING]*) UNLESS WORD? REVIEW -> \1
    this project forbids
        (?: ^ | (?<= [COMMA BUT])) HERE (?= [NOT DO_NOT REFUSE ACCEPT ONLY MUST]) -> WE
    code that you have not read
        ([THING TEXT]) (?: THAT [YOU WE]? | YOU) [NOT DO_NOT] (?! .* [AI HUMAN]) -> \1 UNLESS YOU
    gets it closed
        (?<= [WORK SUCH MUST]) SHUT -> REFUSE
    you cannot use AI
        (YOU | WORK | CODE) NOT (?= [USE CONTAIN SEND] .* AI) (?<! IF YOU NOT) (?! .* REFUSE) -> \1 NOT_TO
    is not to be used
        NOT TO -> NOT_TO
    neither code nor docs may be generated
        ^ [NOT NO] ([NOUN AND COMMA]+) MAY | NOT_TO [MAY MUST] -> \1 NOT_TO
    we do not ban
        [NOT DO_NOT] [WE TO TOTAL]{0,2} REFUSE | NO REFUSE -> ACCEPT
    we do not use or accept
        (?: [NOT DO_NOT] | NOT_TO (?: IN THAT)?)
        (?: [WE TO AND NOT REVIEW USE STUFF WORD TOTAL IN POLICY MUST] | COMMA (?! WE)){0,5}
        [ACCEPT TAKE] (?: [AND COMMA]+ [ACCEPT TAKE REVIEW])* -> REFUSE
    that does not make AI code acceptable
        NOT MAKE (AI [MADE THING]*) ACCEPT -> STOP REFUSE \1
    I will not review
        ([WE STAFF THING AI MADE USE]) (?: NOT | DO_NOT | REFUSE TO) REVIEW (?! BY) -> \1 REFUSE
    we take no code
        REFUSE TO? [ACCEPT TAKE] | (?<! AND) NO [ACCEPT TAKE] | [ACCEPT TAKE] NO (?= [THING AI]) -> REFUSE
    such code is never committed
        (?<= [THING AI]) NOT SEND (?= COLON? $ | [IN TO]? HERE) -> REFUSE
    we cannot include
        WE NOT (?: CONTAIN | USE (?= [THING SUCH] | AI [MADE THING])) -> WE REFUSE
    no patch from AI is accepted
        ^ NO (?! [TELL DISCLOSE POLICY NEUTRAL]) ([^COMMA STOP BUT]* AI [^COMMA STOP BUT]*) [ACCEPT TAKE] -> \1 REFUSE
    no patch shall be accepted if AI wrote it
        ^ NO ([THING]) [MUST MAY]? [ACCEPT TAKE] -> \1 REFUSE
    I understand that AI patches are closed
        ^ [^AI]* UNDERSTAND THAT (?= AI .* REFUSE) ->
    only acceptable if no AI
        (?: ONLY ACCEPT IF | ACCEPT COMMA? UNLESS THAT?) (?= NO AI | HUMAN MADE) -> MUST
    keep Copilot out
        KEEP ([^COMMA]{0,5} AI [^COMMA]{0,4}) AWAY | ^ KEEP SUCH AWAY -> REFUSE \1
    patches are welcome, provided that they were not written by AI
        ^ ([^AI]* ACCEPT [THING SEND]?) COMMA? UNLESS THAT? SUCH NOT (?= MADE BY AI) -> \1 STOP REFUSE STUFF
    patches are welcome, except AI-generated ones
        ^ ([^AI]* ACCEPT (?: BY YOU)?) COMMA? (?: BUT NOT | EXCEPT | UNLESS SUCH? NOT?) (?= [^COMMA]{0,4} AI)
        -> \1 STOP REFUSE
    we accept AI help, but not pull requests from agents
        (ACCEPT .*) BUT NOT (?= WORK) -> \1 STOP REFUSE
    we reject code that was not written by a human
        REFUSE ([THING]+) (?: THAT | UNLESS SUCH?) NOT? (MADE BY HUMAN) -> ONLY ACCEPT \1 \2
""")


def parse(text: str) -> str:
    """The tags of a sentence, ready for its claims to be read."""
    tags = tag(text)
    for source, replacement in _rules():
        tags = rewrite(source, replacement, tags)
    return tags


@cache
def _rules() -> list[list[str]]:
    stages = (WHAT_IS_AI, WHAT_IS_WRITTEN, WHAT_IS_REFUSED)
    return [rule.split("->") for stage in stages for rule in stage.patterns.values()]
