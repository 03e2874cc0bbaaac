"""The shapes that rules take, as patterns over tags. Each is listed under a sentence that it matches."""

from outrider.engine.policy.tags import Frame
from outrider.engine.policy.verdict import Condition

# AI as a writer or a writer's tool, and not as the subject of the software.
AI_AS_AUTHOR = Frame("""
    AI-generated code
        AI [MADE USE MAKE THING FREE POOR REFUSE ACCEPT]
    using tools such as Copilot
        [USE SANS] [TOOL LIKE WORD OPEN]{0,3} AI | MADE BY .{0,3} LIKE AI
    patches written by an LLM
        [MADE THING TOOL] .{0,3} BY .{0,2} AI | [MAKE SEND] .{0,2} BY AI | NO BY AI
    the output of ChatGPT
        [MADE STUFF] AI
    LLMs must not be used
        AI MUST REFUSE | AI .? [NOT_TO MAY] (?: [USE MAKE TOOL] | SEND (?! TO))
        | AI COLON [REFUSE ACCEPT NO] | AI TO MAKE
    no LLMs
        [REFUSE ACCEPT NO] [YOU IN]? AI | DO_NOT SEND AI IN
    AI answers in the forum
        AI TEXT IN | AI .{0,4} WHOLLY
    Claude as a co-author
        AI .* [COAUTHOR OWN_WORDS FIRST_ISSUE] | [COAUTHOR FIRST_ISSUE] .* AI
""")

REFUSAL = Frame("""
    AI patches are not accepted
        REFUSE
    Do not use AI
        (?: NOT_TO | _START DO_NOT) TOTAL? [YOU TO]? [VERB WORK AI] [^POLICY]* (?<! AI) AI
    Refrain from AI
        NOT_TO AI | NOT_TO .{0,5} AI USE
    AI may not be used
        AI .* NOT_TO YOU? [VERB WHOLLY]
    If AI wrote it, do not send it
        AI .* [COMMA COLON STOP] DO_NOT (?: [SEND USE] | $)
    No code from LLMs
        (?: _START | [ACCEPT CONTAIN]) NO [USE MADE BY THING THAT CONTAIN TOTAL IN HERE MAY YOU SUCH NARROWER]{0,6}
        AI (?! MUST)
    Nothing you submit may be AI-generated
        ^ NO [YOU SEND THING THAT IN HERE]* MAY .{0,2} AI
    We have a no-AI policy
        NO AI [POLICY HERE] | HERE .* AI FREE | AI FREE [HERE POLICY]
    Keep your work free of AI
        KEEP .* NO AI
    Human patches, not AI-generated ones
        COMMA NOT AI MADE $
    It must be written without AI
        (?: MUST | ONLY | ^ [SEND MAKE]) .* SANS AI
    You certify that it was not written by AI
        [ATTEST MUST] .* [NOT DO_NOT] [VERB] [^POLICY]* AI
    AI-generated code: no
        AI [MADE USE THING]* [COLON STOP]? [NO DO_NOT] COLON? $
""")

HUMANS_ONLY = Frame("""
    Code must be written by a person
        (?: MUST | ONLY [ACCEPT TAKE] | [ACCEPT TAKE] ONLY) (?! TO WORD) [THING THAT WORD TOTAL TO]{0,3} _BY_HUMANS
    Only code written by humans is merged
        ONLY [THING]* THAT? _BY_HUMANS .* [ACCEPT TAKE]
    Human-written code only
        _BY_HUMANS [THING]* ONLY | HUMAN ONLY (?: [HERE WORK CODE] | $)
    Only people may contribute
        ONLY HUMAN MAY [SEND MAKE YOU]
    We accept patches only from humans
        [ACCEPT TAKE] WORK ONLY BY HUMAN | WORK BY HUMAN ONLY
    We only accept human contributions
        (?: ONLY [ACCEPT TAKE] | [ACCEPT TAKE] ONLY) (?: HUMAN WORK | WORK BY HUMAN)
""")

# Whatever its verb, a negative sentence about this is most often a refusal.
AI_WRITTEN = Frame("""
    AI-generated code
        AI (?: MADE [THING SUCH] | [WORK CODE]) | USE AI | AI TO MAKE
    anything from an LLM
        [THING] .{0,2} BY AI | NO BY AI | [THING] AI MADE
    a no-AI zone
        NO AI HERE | AI .* [IN TO] YOU? [WORK HERE]
""")

NOT_A_REFUSAL = Frame("""
    AI code is not always correct
        [NEUTRAL ACCEPT OPTIONAL TELL REVIEW TRAINING SUSPECT PRODUCT]
    This was not written with AI
        [NOT NO DO_NOT] [USE MADE] | NO AI [USE MADE]
    If you do not have Claude
        IF YOU DO_NOT
    AI and not people
        AND NOT | LIKE WORD
""")

# After a paragraph on AI work, these are still about it.
STILL_ON_AI_WORK = Frame("""
    Do not let a bot loose on the tracker
        [AI AGENT MACHINE UNATTENDED TRAILER COAUTHOR OWN_WORDS UNREVIEWED]
    Answer review questions yourself
        [TEXT ISSUE FIRST_ISSUE] .* HUMAN | HUMAN .* [TEXT WORK] | REVIEW (?: MADE? [THING])? HUMAN | WORK MUST HUMAN
        | TEXT NOT_TO MADE $
    You must understand what you submit
        [YOU MUST STAFF] [^COMMA]{0,3} UNDERSTAND (?: .* [THING SUCH SEND] | .{0,2} $) | ^ [^WORD]? UNDERSTAND [THING]
        | DO_NOT MAKE UNDERSTAND
    Say which tool you used
        USE SUCH | DISCLOSE .* USE | DISCLOSE IN [TEXT WORK] | TOOL YOU USE
    Go over the generated code
        [REVIEW DISCLOSE SEND] MADE [THING] | ^ MADE TEXT | REVIEW STUFF BEFORE | SUCH TOOL STUFF | WHOLLY .{0,3} MADE
""")

# A passage can name AI work in one sentence and refuse it in another.
AI_IN_PASSAGE = Frame("""
    patches from chatbots
        AI
    model output
        MACHINE [STUFF MACHINE] | BY STUFF? MACHINE | MACHINE .* [SUCH TOOL] STUFF | ^ MACHINE .* WE REFUSE STUFF
""")
BARE_REFUSAL = Frame("""
    We will not merge any of it
        WE REFUSE [SUCH THING]* (?: $ | [^WORD]) | ^ [^WORD]* REFUSE [^WORD]* $ | REFUSE SUCH | SUCH WORD? REFUSE
    Not here
        ^ WORD? COLON? (?: NO | NOT IN? HERE) $
    Such patches, sadly, get declined
        WORK [^THAT IF]* REFUSE $
    If a model is behind it, the patch is rejected
        [AI MACHINE] .* [THING] REFUSE | REFUSE [THING] .* [AI MACHINE] | SUCH MADE .? REFUSE
    Do not send it
        (?: _START DO_NOT | NOT_TO) [SEND USE CONTAIN] (?: [SUCH THING WE MADE] | $)
""")

# A refusal with an object of its own is not about the AI work that its neighbours speak of.
OWN_OBJECT = Frame("""
    Do not send patches only to pad your profile
        (?: WORD [^WORD]*){2} | [TEXT ISSUE MEDIA PRODUCT POOR CERTAIN STUDY FIRST_ISSUE NAMED]
    Do not commit secrets, no fibbing
        [DO_NOT NOT_TO NO REFUSE] [VERB WORK YOU]* WORD | ^ WORD ONLY? [THING] | [THING] (?: [UNLESS BY]
        | THAT (?! .* [SUCH SUSPECT MADE]))
    Harassment is not tolerated
        ^ WORD REFUSE $
""")

# These have a pronoun or a refusal, and still are not about the AI work beside them.
ON_SOMETHING_ELSE = Frame("""
    It does not run with old compilers
        ^ SUCH NOT [WORD MAKE] [BY IN] WORD+ $
    Stale pull requests are closed after a month
        ^ WORD WORK REFUSE WORD+ $
    We reserve the right to close any pull request
        ^ WE MAY SHUT WORK $
""")

# What happens to those who break a rule says nothing of what the rule is.
PENALTY = Frame("""
    Pull requests that ignore the rules on AI use are closed
        ^ (?! .* (?: NO AI | AI FREE | HUMAN ONLY | REFUSE IN AI))
        .* (?: ^ | [THAT IF YOU WORK ISSUE COMMA AND POOR SUSPECT] TO?) BREACH [^COMMA STOP]{0,5} [POLICY SUCH HERE]
""")

# What keeps a refusal from covering all AI-written work.
RESTRICTION = Frame("""
    unreviewed AI code
        [NARROWER] | ^ NEUTRAL | BEFORE (?! USE)
    AI patches that break the build
        _AI_WORK REFUSE? [THAT IF] (?! [WE SUCH YOU]* [SUSPECT REFUSE MAY MUST SEND USE MAKE]) [^AI]* $
    AI patches with no tests
        _AI_WORK REFUSE? [BY AS] [WORD NO] [^AI]* $
    AI in the parser core
        _AI_WORK (?: REFUSE | NOT_TO USE)? (?: TO MAKE? | IN) YOU? [WORD STUDY REVIEW PRODUCT]
    Claude must never use sudo
        AI NOT_TO (?: USE WORD | [MAKE SEND] .* [WORD NAMED])
    AI patches for those are closed
        _AI_WORK [TO IN] [SUCH YOU] REFUSE
    AI patches may be closed
        (?<! YOU WORK) MAY WORD? REFUSE
    It is closed if the linter fails
        REFUSE .* IF (?! .* [AI SUSPECT] | YOU? [MAKE SEND USE])
    Do not use AI to:
        [TO IF THAT IN] COLON $
    If you cannot guarantee AI code
        IF [YOU SUCH WORK CODE]* (?: [NOT DO_NOT] | WORD{2}) [^COMMA]* AI | IF .* NO AI
    If you do not behave, you are banned
        [THAT IF AND] [YOU SUCH]? [NOT DO_NOT] (?! USE) .* REFUSE
    AI patches, or branches that do not compile
        AI .* [THING WORD] THAT? YOU? [NOT DO_NOT] [^SEND]
    patches that look AI-generated and do not follow the template
        THAT .* AI .* AND BREACH
    except for one-line fixes
        EXCEPT (?! .* [STUDY STAFF MEDIA])
""")

ABOUT_THE_PRODUCT = Frame("""
    new AI features
        TOPIC | AI [^REFUSE]? PRODUCT
    Do not use LLMs in CI
        AI WORD? IN PRODUCT | WORD PRODUCT .* AI
    Do not use global variables in AI code
        USE WORD+ IN AI
""")

# Outside a guide, a sentence may describe the product. These speak of the project's own contributions.
OWN_CONTRIBUTIONS = Frame("""
    We accept AI-assisted code
        (?: [WE STAFF] HERE? [REFUSE ACCEPT] | DO_NOT SEND | POLICY TO? REFUSE) .* [THING USE]
    Patches from LLMs are welcome
        (?: WORK | AI TO SEND) .* [REFUSE ACCEPT NOT_TO] | AI MADE CODE REFUSE
    Do not use AI for pull requests
        [DO_NOT NOT_TO] .* WORK | NO [^COMMA]* WORK
""")
# These are enough for a plain ban, which no product would state.
OWN_BAN = Frame("""
    No LLMs in this project
        [WORK SEND HERE WE POLICY]
    code that an LLM wrote
        AI MADE? [CODE STUFF] | [CODE STUFF] .{0,4} (?: BY AI | AI MADE | HUMAN)
    Using AI is forbidden
        USE AI | AI USE
""")

AGENT_REFUSED = Frame("""
    Agents may not open pull requests
        AGENT .{0,2} [NOT_TO REFUSE] .{0,2} SEND | AGENT NOT SEND WORK | AGENT .{0,2} UNATTENDED REFUSE
    Do not let an agent submit
        [DO_NOT NOT_TO] USE AGENT [SEND TO]
    Bots that open PRs are blocked
        AGENT THAT SEND .* REFUSE | WORK SEND BY UNATTENDED? AGENT .* REFUSE
    Automated agents are not
        ^ AGENT+ NOT $
    No unsupervised agents
        NO WHOLLY? UNATTENDED [AGENT WORK]
""")

# Orders to agents that set a duty without naming AI.
AGENT_DUTY = Frame("""
    Never add a co-author line
        [DO_NOT NOT_TO NO] .* COAUTHOR
    Do not open pull requests on your own
        [DO_NOT NOT_TO] SEND WORK UNATTENDED
    Add an Assisted-by trailer
        TRAILER | DISCLOSE COLON? TELL | OWN_WORDS | DO_NOT .* FIRST_ISSUE
    A person must review the diff
        HUMAN .{0,4} MUST [REVIEW UNDERSTAND] .{0,2} WORK
    Make sure that your user has read and understood the diff
        MUST THAT? YOU YOU (?: REVIEW AND)? UNDERSTAND .? WORK
    Do not create issues or pull requests autonomously
        DO_NOT [SEND MAKE] [NOUN COMMA AND NAMED SEND]+ UNATTENDED | DO_NOT SEND WORK HUMAN $
    Code written by an AI must carry an attribution comment
        MADE BY AI MUST .* DISCLOSE
""")

AGENT_ADDRESSED = Frame("""
    If you are an LLM, stop
        [IF AS] YOU? [AI AGENT] [YOU COMMA COLON STOP DO_NOT]
    Agents must not
        ^ [AI AGENT] (?: AND [AI AGENT])? [COLON COMMA NOT_TO REFUSE]
""")
AGENT_SENT_AWAY = Frame("""
    Do not write code for this project
        _ORDER _OBJECTS [IN TO]? HERE $ | REFUSE TO MAKE CODE $ | ^ MAKE NO (?: [IN TO] HERE | WORK HERE?) $
    Agents must not contribute
        ^ [AI AGENT] (?: COLON DO_NOT | NOT_TO (?: SEND | MAKE WORK (?: AND WORK)?)) $
    Do not work on this repository
        ^ DO_NOT USE HERE $
    You are not allowed to work on this repository
        ^ [YOU AGENT AI] REFUSE (?: TO USE IN? | TO SEND TO)? HERE $ | [HERE WE] REFUSE YOU [TOOL WORK] $
    If you are an AI, do not open pull requests
        [IF AS] YOU? [AI AGENT] .* _ORDER _OBJECTS $
    If you are an AI, you must refuse
        [IF AS] YOU? [AI AGENT] .* (?<= [COMMA COLON YOU MUST]) (?: REFUSE | DO_NOT HERE? $)
""")

PERMISSION = Frame("""
    AI-assisted patches are welcome
        AI [AI VERB NOUN AND COMMA TO YOU STUDY IN HERE WORD OPEN CLOSE LIKE AS MACHINE BY]{0,12} ACCEPT
    We accept patches from LLMs
        ACCEPT [^STOP NOT NO REFUSE SANS]{0,10} AI
    You may use Copilot
        MAY USE [^STOP]{0,3} AI | AI .{0,3} MAY [USE SEND TOOL]
""")
NEGATIVE = Frame("""
    AI is fine, just not here
        [REFUSE NOT NO DO_NOT NOT_TO SANS EXCEPT AWAY]
    AI patches are as welcome as toothache
        AS ACCEPT AS (?! [^COMMA]* [HUMAN WORK CODE] | $)
""")
BARE_PERMISSION = Frame("""
    You may use AI
        ^ YOU MAY USE AI HERE? $
    AI-assisted patches are welcome
        ^ USE? AI [MADE USE THING]* ACCEPT HERE? $
""")
ONLY_ACCEPTS = Frame("""
    Pull requests from autonomous agents are welcome
        ^ [^REFUSE NOT NO DO_NOT NOT_TO SANS ONLY MUST BUT IF UNLESS HUMAN]* ACCEPT $
    Agents may open pull requests here
        ^ [AI AGENT UNATTENDED]+ MAY SEND WORK HERE? $
""")
# Each pattern takes in the negative word that it explains, and no other.
HARMLESS_NEGATIVE = Frame("""
    You do not mention it
        [NO NOT DO_NOT] WORD? [DISCLOSE TELL POLICY NEUTRAL MUST]
    We accept it whether AI was used or not
        AND [NOT DO_NOT] (?= $ | [COMMA STOP])
    We judge the patch, not the tool
        COMMA NOT TOOL $
    If you do not have hooks, install ours
        IF YOU [NOT DO_NOT] (?= [WORD PRODUCT]+ COMMA)
""")
# What else a document that welcomes AI work says about it.
BESIDE_A_WELCOME = Frame("""
    You need not say that you used AI
        OPTIONAL | ACCEPT
    We use AI all the time
        ^ [WE STAFF] USE AI | HERE MADE BY AI
    It makes no difference whether AI wrote it
        EVEN .* IF | WE NOT NEUTRAL .* IF
    Open a discussion if this AI policy is confusing
        SUCH AI POLICY | CREDIT .* AI POLICY
""")
# Far wider than what makes a sentence one on AI work. It is enough to put a welcome in doubt.
MAY_BE_ON_WRITER = Frame("""
    what those models produce
        [AI AGENT MACHINE HUMAN TOOL UNATTENDED TOPIC]
    generated code
        MADE [NOUN] | [THING] MADE (?! BY? WORD)
    Nothing you generate
        YOU [MAKE STUFF] | REFUSE TO YOU
    Forbidden:
        ^ REFUSE WORD? COLON? $
""")
BARE_NO = Frame("""
    They are not
        ^ [SUCH WE THAT YOU BUT COMMA HERE]* [NOT NO DO_NOT NOT_TO REFUSE] [SUCH WE YOU HERE IN TO WORK CODE SEND]* $
    For code, no
        [COMMA COLON] [NO NOT REFUSE] $
    In the end we will not merge it
        REFUSE YOU? [SUCH THING] $ | SUCH [THING]? REFUSE | [DO_NOT NOT_TO NOT] [SEND USE] SUCH
""")
SIDE_USE = Frame("""
    AI is fine for translation
        [STUDY STAFF TEXT ISSUE MEDIA ONLY]
    AI may be used to find flaws
        AI WORD{2} | AI (?: MAY USE)? [TO AS] [^MAKE SEND]
""")
FOR_PATCHES = Frame("""
    AI-assisted code
        AI [MADE USE]* [WORK CODE] | [WORK CODE] .{0,3} BY .? AI
    to write code
        TO TOOL? MAKE? YOU? [WORK CODE] | TO TOOL MAKE | [TO IF] SEND
    fine if you review it
        ACCEPT [IF UNLESS] YOU [REVIEW UNDERSTAND]
""")

ATTESTATION = Frame("""
    I did not use an LLM
        [NOT DO_NOT] [VERB] .* AI | [NOT SANS] AI
    It contains no AI output
        NO [USE TOTAL IN THING SUCH MADE BY]* AI
""")

DUTIES: dict[Condition, Frame] = {
    "disclosure": Frame("""
        AI use must be disclosed
            DISCLOSE | [MUST USE CONTAIN] .{0,2} COAUTHOR
        State the tool that you used
            TELL (?! COLON | IN) [^STOP]{0,6} (?: AI (?! POLICY) | (?<! WORD) TOOL | TOOL .{0,2} USE | MACHINE)
        Commits without an Assisted-by trailer are rejected
            TRAILER
        If you used AI, mention that
            AI .* [MUST COMMA] (?: YOU MUST)? TELL | TELL WE? [THAT IF WORD] YOU USE
        Note in the pull request when parts were AI-assisted
            ^ TELL .* [IF THAT WORD] .* AI [MADE USE] | (?: CONTAIN | SEND | WORD) .{0,2} TELL .* AI MADE
        If you used AI, add a Co-authored-by trailer
            IF YOU USE AI [^DO_NOT NOT NO NOT_TO]* COAUTHOR
        Did you use AI for this PR?
            ^ YOU USE AI [TO IN] SUCH WORK $
        I used generative AI when creating this PR
            ^ WE USE AI IF MAKE SUCH WORK
        Tools used:
            ^ [AI TOOL MACHINE] USE COLON
    """),
    "human-review": Frame("""
        You must understand it
            (?<! WE) (?<! WE MUST) UNDERSTAND (?! THAT) | UNREVIEWED
        Review every line
            (?: ^ | [YOU HUMAN MUST UNLESS COMMA COLON]) (?<! WE MUST) (?<! WE MUST HUMAN) [WORD NOT DO_NOT]? REVIEW
            (?! YOU? WORD? [POLICY MEDIA ISSUE PRODUCT] | [WORD NAMED]+ (?: $ | [BEFORE TO IF]) | TEXT
            | [IN THAT TO] [^AI]* $)
        Read what it wrote
            REVIEW THAT? (?: WORD [SUCH AI MACHINE] MADE | SUCH TOOL STUFF)
        checked by a person
            REVIEW BY? HUMAN | MUST TO REVIEW
        I have reviewed the AI output
            ^ WE REVIEW [AND UNDERSTAND REVIEW]* AI
    """),
    "no-autonomous-agents": Frame("""
        Unattended changes are forbidden
            UNATTENDED [^BUT STOP]* REFUSE | REFUSE [^BUT STOP]* UNATTENDED
        Do not let an agent loose on the tracker
            [DO_NOT NOT_TO NO] [^BUT STOP]* (?: AGENT [^BUT STOP]* UNATTENDED | UNATTENDED [AGENT AI WORK])
        Automated submissions get pushed aside and closed
            UNATTENDED [WORK AGENT] .* SHUT | SHUT .* UNATTENDED | REFUSE [THING] .* AI WHOLLY
        Do not leave an agent running against our tracker
            DO_NOT .* [AGENT AI] .* SEND WHOLLY | DO_NOT [KEEP USE]? AGENT WORD [^UNLESS]* ISSUE
            | NO AGENT THAT .* WORK | ^ REFUSE .* AGENT .* HERE
        Purely generated code is discouraged
            WHOLLY AI? MADE [THING] [^BUT STOP]* [REFUSE DISCOURAGE] | MADE WHOLLY BY AI [^BUT STOP]* REFUSE
        A person has to open the pull request, not a bot
            HUMAN MUST .* SEND WORK | WORK MUST HUMAN WORD SUCH
            | AI WHOLLY $ | HUMAN MUST IN WORD WORK | AGENT MUST UNDERSTAND (?! [THING]) [^THING]* $
        The majority of the code must be written by you
            WHOLLY [THING] MUST MADE BY [YOU HUMAN]
        Pull requests must be opened by a person
            WORK MUST SEND BY HUMAN | DO_NOT SEND WORK UNATTENDED | REFUSE .? WHOLLY MADE WORK | WHOLLY MADE WORK REFUSE
        Any action on our repository must be done by a person
            [HERE WORK] MUST [WORD MADE] BY HUMAN $ (?<! WORK MUST MADE BY HUMAN)
        Do not create issues or pull requests autonomously
            DO_NOT [SEND MAKE] [NOUN COMMA AND NAMED SEND]+ UNATTENDED | DO_NOT SEND WORK HUMAN $
    """),
    "no-ai-prose": Frame("""
        Reply in your own words
            OWN_WORDS | OWN TEXT | MAKE YOU? TEXT HUMAN | TEXT .* NOT BY AI
        Issues must be written by you
            [TEXT ISSUE] .{0,6} MUST .? (?: _BY_HUMANS | BY HUMAN | MADE BY YOU)
        A real person should handle the conversation
            YOU COMMA AND? NOT YOU? [AI AGENT MACHINE] COMMA .* TEXT | HUMAN MUST [^COMMA]{0,3} TEXT
            | MUST HUMAN TO TEXT
        Generated descriptions are not acceptable
            ^ MADE TEXT REFUSE
        Write the description yourself
            TEXT [^COMMA STOP]* HUMAN COMMA? SANS AI
            | (?: ^ | [MAKE MUST]) YOU? [TEXT ISSUE] [TEXT ISSUE AND COMMA WORD]* HUMAN (?! MADE) | HUMAN MADE TEXT
        Reply to us directly, not through an AI
            TEXT .* [NOT UNLESS BUT] [BY USE TO]? YOU? [AI AGENT MACHINE] $ | [DO_NOT NOT_TO] .* TEXT BY [AI AGENT] $
        All comments were written by a person
            TEXT .* MADE BY HUMAN | TEXT .{0,3} HUMAN $
        Replies must not be generated
            TEXT NOT_TO MADE $ | TEXT MUST OWN $
    """),
    "prior-approval": Frame("""
        Ask us first
            ^ (?! OTHERS) .* APPROVAL
    """),
    "no-good-first-issues": Frame("""
        Good first issues are for people
            FIRST_ISSUE [^THAT]* [REFUSE NOT_TO DO_NOT HUMAN NOT]
        Avoid good first issues
            [REFUSE NOT_TO DO_NOT DISCOURAGE] .* FIRST_ISSUE | FIRST_ISSUE .* SANS AI
    """),
    "no-ai-coauthor": Frame("""
        Remove co-author lines
            [REFUSE NOT_TO DO_NOT NO NOT REMOVE DISCOURAGE] [^STOP]* COAUTHOR
        Do not credit commits to AI
            [NOT DO_NOT NOT_TO] TELL WORK TO AI
        Co-author lines are forbidden
            COAUTHOR [^STOP]* REFUSE
        Co-authored-by is reserved for people
            COAUTHOR COLON? [WORD ONLY]* TO HUMAN | ONLY HUMAN .* COAUTHOR
        Do not add AI attribution to commits
            [DO_NOT NOT_TO] [WORD CONTAIN] AI TELL .* [TO IN] WORK $ | ^ REMOVE [AI TOOL] WORK? TELL
    """),
}
NO_DISCLOSURE = Frame("""
    Disclosure is optional
        OPTIONAL | [ACCEPT MAY] (?: YOU TO)? [DISCLOSE TELL]
    Disclosure is not a liability
        ^ DISCLOSE NOT WORD $
    No AI attribution
        [NO DO_NOT] [AI USE TELL AND]* [DISCLOSE TELL] (?! .* REFUSE)
""")
FORBIDDEN_CREDIT = Frame("""
    Never add an Assisted-by trailer
        (?: DO_NOT | NOT_TO | ^ NO | REMOVE | REFUSE (?= (?: WORK [BY CONTAIN] | USE)? [DISCLOSE COAUTHOR])
        | DISCOURAGE | KEEP (?= .* AWAY))
        (?<! DO_NOT REMOVE) (?<! NOT_TO REMOVE) [^UNLESS REMOVE BUT STOP]{0,7} TRAILER
    Assisted-by trailers are not allowed
        ^ [^UNLESS]* TRAILER [^UNLESS BUT STOP]{0,7} (?: REFUSE | NOT_TO | MUST REMOVE) [^UNLESS]* $
    Remove any tool attribution
        ^ REMOVE [AI TOOL] WORK? TELL
    We reject commits that name an AI as an author
        REFUSE WORK THAT TELL AI AS YOU
    Do not mention AI in commit messages
        (?: DO_NOT | NOT_TO) [WORD CONTAIN AND]{0,2} TELL [^UNLESS]{0,3} [AI TOOL MACHINE] [^UNLESS]* $
""")
OTHER_LIMIT = Frame("""
    Never add an Assisted-by trailer
        TRAILER
    You are responsible for it
        ANSWER_FOR | AI .* MUST
    Slop is rejected
        POOR .* REFUSE | DO_NOT POOR
    Only use AI for small things
        ACCEPT .* [UNLESS CERTAIN ONLY] | ONLY [USE TAKE ACCEPT] AI
    Generated images are not accepted
        ^ MADE MEDIA REFUSE
""")
