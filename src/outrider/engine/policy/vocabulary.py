"""The words of policies, grouped by the part that they play in a rule.

Phrases are separated by commas. `(a|b)` is a choice and `(a|)` an option. Case, hyphens and slashes do not matter,
contractions are written out, and the longest phrase wins. A phrase has one tag.
"""

__all__ = ["AUTHORSHIP_CUES", "CUES", "ENGLISH_WORDS", "FOREIGN_WORDS", "NOISE", "ORDER_CUES", "PHRASES", "WEAK_CUES"]

# A passage is read only if it has a cue, or a weak cue and a word of authorship, or stands under a heading about AI.
CUES = """
    ai ais llm llms genai gpt chatgpt copilot claude codex gemini deepseek devin aider windsurf tabnine aigc
    chatbot chatbots generative artificial neural vibe vibecoded vibecoding vibecode slop clanker clankers agent agents
    openclaw agentic assistant assistants handwritten parrot parrots assisted ki ia
"""
WEAK_CUES = """
    model models machine machines robot robots bot bots human humans hand person people automated synthetic prompted
    prompting computer generator automation autonomously predictor autocomplete
"""
AUTHORSHIP_CUES = """
    written wrote authored author authorship generated produced made only come originate effort language learning
    helped output write prompted prompting writes drafted emits produces patch patches contributions
"""
# Orders to agents need not name AI, so they are also read if they match this regular expression.
ORDER_CUES = r"""
    refuse | decline | contribut | this\ (?:project|repo) | code\ ?base | any\ code | co-?author
    | pull\ request | \bprs?\b
    | assisted-by | attribution | \b(?:not|never|n.t|no)\b.{0,40}
      \b(?:code|files|changes|anything|here|patch\w*|issues?)\b
    | \bstop\b | do\ nothing
"""

# Common words by which a sentence is known to be in English, or not to be though it has no accents.
ENGLISH_WORDS = """
    the of and to is are be not you your we our with for that this it or must may will if by any all use used using
    please should can on as from at when have has code generated written do tools contributions accepted allowed welcome
"""
FOREIGN_WORDS = """
    und nicht wir kein keine keinen werden wird sind ist mit von bitte les des une pas est sont nous par pour avec los
    las por con una que para uso com uma che sono della het een niet nie jest przez aceptamos aceitamos
"""

# Dropped before phrases are looked up, as is any word in -ly that no phrase has.
NOISE = """
    a an the please now still therefore thus hence outright hereby ever very explicit strict firm quite always
    altogether anymore
"""

_FORBIDDING = """
    forbid(s|den|), prohibit(s|ed|ion|), ban(s|ned|ning|), disallow(s|ed|), barred, interdicted, outlawed,
    proscribed, verboten,
    veto(ed|), (rule|rules|ruled) out, exclud(e|es|ed|ing), (is |are |)not authori(z|s)ed, impermissible, inadmissible,
    ineligible, off limits, out of (question|bounds|scope), off table, (is|are) (out|illegal|taboo), moratorium,
    zero tolerance, no tolerance, against (our |project |project s |)(policy|rules), (policy|rule|stance) against,
    red line, violat(es|ion) (of |)(our|this|project), (is|are) violation, offen(c|s)e, (draw|draws) line at,
    where (we|i) draw line, ❌, 🚫, ⛔
"""
_TURNING_AWAY = """
    reject(s|ed|ion|ing|), refus(e|es|ed|al), declin(e|es|ed), den(y|ies|ied), turn(s|ed|) (down|away),
    say(s|) no(| to), answer is no, hard no, hard pass, (door|doors) (is|are) (shut|closed), no (thanks|thank you),
    nope, decid(e|ed) against,
    stop(ped|) (accepting|taking|merging), cease(d|s|) (to accept|accepting),
    stops being (acceptable|welcome|allowed), discontinued, opt(s|ed|) out of, forgo, eschew(s|), renounce(s|),
    shun(s|), boycott(s|),
    (shut|frozen|left|kicked) out, closed to, need not apply, go away, (stay|stays|keep) out, stay away from,
    do nothing, hands off, (turn|turned|switch|switched|shut) (it |them |)off, disable (all|any|it|them),
    (take|keep) (it|them|that) (elsewhere|somewhere else|out|away), go elsewhere, (do|does) not (even think|bother),
    no (intention|desire|wish|plans), want(s|) (nothing to do with|no part), none of it, (must |)play(s|) no part
"""
_UNWELCOME = """
    unwelcome, unacceptable, (as|is|are|considered|presumed) tainted, unwanted, unmergeable,
    (is|are) (unsuitable|inappropriate|no good), no (place|room|interest), (have|has) no (role|business|home|future),
    (is |are |)not (good|right) fit, not (for you|cool|in scope), no go, non starter, deal(| )breaker(s|), breach of,
    dead on arrival, (will|shall) not fly, incompatible with (this|our) project, contrary to, outside what, oppose(s|),
    opposed to, object to, (we|i) (hate|detest|despise), waste of (my|our|everyone s|your) time
"""
_CONSEQUENCES = """
    (be|get|gets|are|is|being|you) (closed|blocked|ignored|discarded|deleted|removed|reverted|dropped|dismissed),
    (will|to|we|i) (close|ignore|discard|revert|block), closes, closure, auto close(d|),
    closed (on sight|unread|unmerged), wontfix,
    (get|gets|see) (your|their) (pr|prs|pull request|patch|account) (closed|blocked|banned), instant block, bannable,
    throw(s|n|) (out|away), (send it|send them|send those|sent) back, bounce(d|s), toss(ed|), scrapped, axed, binned,
    trashed, nuked, purged, culled, junked, taken down, (in|into|to) (bin|trash|garbage|rubbish),
    (sent|go|goes) to dev null, (go|goes) nowhere, shown door, get(s|) boot, disqualif(y|ies|ied), grounds for,
    revoked, lose (your |their |)(commit |contribution |)(right|access|privileges),
    (considered|treated as|marked as|reported as|regarded as|counts as) (spam|plagiarism|abuse|vandalism)
"""

PHRASES = {
    # Who or what does the writing.
    "AI": """
        ai, llm(s|), gen(| )ai, aigc, generative (ai|artificial intelligence|model|models|tool|tools|tooling),
        generative (system|systems|technology|technologies|machine learning|code|assistant|assistants),
        artificial intelligence, (large |small |)language model(s|), (chat|chat |)gpt, (github |)co(| )pilot,
        claude(| code), codex, gemini, deepseek, grok, devin, aider, windsurf, tabnine, chat(| )bot(s|), clanker(s|),
        neural (net|nets|network|networks), stochastic parrot(s|), foundation model(s|),
        (coding|code|programming) (assistant|assistants|agent|agents|model|models), machine learning (model|tool)(s|),
        (plagiarism|slop) (machine|generator)(s|), (probabilistic|statistical) (tool|model)(s|), text generator(s|),
        (spicy|fancy|glorified) autocomplete, ml (model|tool)(s|), diffusion model(s|),
        agentic (coding|development|tool|tools), (ai|llm) s, generative (ml|ais), ais,
        (transformer|ml) based (tool|model)(s|), machine learning (system|systems), large model(s|),
        autocomplete engine(s|), codeium, qwen, mistral, perplexity, bard, codewhisperer,
        (gen|generative) (tech|stuff), based on (llm|llms|ai), ia, generative, code (completion|generation) model(s|),
        completion (plugin|engine)(s|), automated (assistant|generative system|generative tool)(s|)
    """,
    "AI MADE": """
        prompted, (machine|model|robot) (generated|written|authored|made|produced), synthetic, synthetically generated
    """,
    "WHOLLY AI MADE": "vibe(| )(code|coded|coding|coder|coders), vibed",
    "REFUSE WHOLLY AI MADE": """
        be (mostly|majority|primarily|mainly|predominantly|largely) human (written|made|authored)
    """,
    "AGENT": "agent(s|), agentic, bot(s|), robot(s|), automated (agent|tool|system)(s|), openclaw",
    "MACHINE": """
        model(s|), machine(s|), cursor, code generator(s|), prompt(s|ing|), computer(s|), automated code generation,
        llama, openai, anthropic
    """,
    "HELPER": "assistant(s|)",
    "SUCH TOOL STUFF": """
        (their|its) (output|outputs|suggestions), what (they|it) (produce|produces|write|writes|generate|generates)
    """,
    "TOOL": """
        tool(s|ing|), technolog(y|ies), system(s|), software, service(s|), product(s|), program(s|), help, aid,
        (code |auto |auto|tab |)complet(e|ion|ions), helper(s|)
    """,
    "HUMAN": """
        human(s|), human being(s|), (real |actual |)(person|people), flesh and blood, yoursel(f|ves), myself,
        themselves, by hand, manually, human (hands|brain|brains|mind|minds|author|authors)
    """,
    "HUMAN MADE": """
        100 human (made|written|authored), hand(| )(written|crafted|made|coded), human authorship,
        human (work|effort|origin)
    """,
    "OWN": "(your|their|my|his|her|our) own, (author|contributor) s own",
    "WE": "we, i, us, me, our (stance|position) is",
    "YOU": "you, your, contributor(s|), author(s|), submitter(s|), anyone, everyone, developer(s|), user(s|), those",
    "STAFF": "maintainer(s|), core (team|developers|contributors), reviewer(s|), team members, committers",
    "HERE": """
        here, (this|our|my) (project|repository|repo|codebase|code base|tree|library|list|organization|community),
        (these|our|my) (projects|repositories|repos), project, repository, repo, codebase, code base, tree, zone,
        space, repositories, repos
    """,
    "SUCH": "such, these, them, they, it, this, doing so, them all, that kind, this kind",
    # What is written.
    "WORK": """
        (pull|merge|change) request(s|), pr(s|), mr(s|), (code |)contribution(s|), patch(es|), submission(s|),
        (code |)change(s|), commit(s|), diff(s|), edit(s|), changeset(s|), fix(es|), entries
    """,
    "CODE": "(source |)code, coding, programming, development, implementation(s|), snippet(s|), (line|lines) of code",
    "STUFF": """
        content(s|), output(s|), material(s|), work(s|), anything, everything, something, whatever, stuff, things,
        suggestion(s|), result(s|), file(s|), line(s|), part(s|), portion(s|), solution(s|)
    """,
    "TEXT": """
        description(s|), comment(s|ing|), repl(y|ies|ying), response(s|), respond(ing|), answer(s|ing|), title(s|),
        message(s|), summar(y|ies), communicat(e|ion|ions|ing), prose, text(s|), bod(y|ies), conversation(s|), post(s),
        explanation(s|), (e|e )mail(s|), feedback, cover letter(s|), speak for you, write up(s|), interactions,
        to code review(s|), talk(ing|), chat(ting|), dialog(ue|), correspondence, (pr|pull request|issue) template(s|),
        (pr|pull request) (or|and) issue templates, review (discussion|questions|thread), speak(ing|) (to|with|for)
    """,
    "ISSUE": """
        issue(s|), discussion(s|), (bug |security |vulnerability |)report(s|), feature request(s|), proposal(s|),
        (code |)reviews, ticket(s|), (issue|bug|our) tracker
    """,
    "MEDIA": """
        art, artwork(s|), image(s|ry|), media, audio, video(s|), music, asset(s|), icon(s|), logo(s|), graphics,
        picture(s|), sound(s|), illustration(s|), sprites, textures, documentation, docs, readme(s|), tests,
        translations, screenshots, diagrams, articles, blog posts, changelog(s|), release notes, examples
    """,
    "FIRST_ISSUE": """
        (good |)first (issue|issues|timers only), (beginner|newcomer|starter|easy|onboarding) (issue|task)(s|),
        (beginner|newcomer) friendly,
        issues (tagged|labelled|labeled|marked) (easy|beginner),
        for (newcomers|beginners), (reserved|meant|kept) for new contributors, e easy,
        (marked|labelled|labeled|reserved|meant) for (beginners|newcomers),
        (beginner|newcomer|starter|easy) (label|ticket|bug)(s|), newcomers label, good first issue label
    """,
    "COAUTHOR": "co(| )author(s|ed|ship|ed by|ing|)",
    "STUDY": """
        research(ing|), learn(ing|), translat(e|ing|ion|ed|or), brainstorm(ing|), explor(e|ing|ation), read only,
        debug(ging|), (spell|spelling|grammar)(| check| checking| checker| checkers), proof(| )read(ing|), study(ing|),
        (ask|asking|answer|answering) questions, analy(sis|ze|se|zing|sing), search(ing|), find(ing|) bugs, english,
        accessibility, (private|personal) use, privately, (your|their) (own |)fork(s|), non native, navigat(e|ing)
    """,
    "TRAINING": """
        train(ing|), fine tun(e|ing), data(| )set(s|), scrap(e|ing|ers), crawl(ing|er|ers|), ingest(ion|ed|),
        (data|text) mining, as input (to|for)
    """,
    "PRODUCT": """
        feature(s|), functionality, integration(s|), provider(s|), api(s|), key(s|), sdk(s|), endpoint(s|), runtime,
        backend(s|), call(s|), token(s|), secret(s|), credential(s|), plugin(s|), module(s|), config(uration|),
        inference, enem(y|ies), npc(s|), opponent(s|), player(s|), pathfinding, gameplay, difficulty, monster(s|),
        illustrator, dependenc(y|ies), certificate(s|),
        (system prompt|skill|hook|session|server|client|adapter|wrapper)(s|),
        support for, mcp, ci, user assistant, teaching assistant(s|), model weights,
        (release|ci|stale|merge|changelog|dependency) bot(s|), generated file(s|) (by hand|manually)
    """,
    # What is done with it.
    "MADE": """
        generated, written, authored, created, produced, made, assisted, aided, drafted, derived, coded, built, done,
        developed, composed, driven, powered, based, sourced, touched, prepared, crafted, suggested,
        (co|ghost) written, wrote, spat out, churned out, (came|comes|come|coming) (from|out of),
        originat(e|es|ed|ing), had (hand in|role|part|anything to do with), helped, completed, implemented, modified,
        derive(s|), product of, result of, emitted, synthesi(z|s)ed, typed, churned, dreamed up, cooked up, coughed up,
        regurgitated, autogenerated, obtained, copied, lifted, influenced, augmented, enhanced, edited, refactored,
        rewritten, gave, reali(s|z)ed, typed up, supplied, furnished, invented, conjured, spewed, took part
    """,
    "MAKE": """
        generat(e|es|ing|ion), writ(e|es|ing), creat(e|es|ing|ion), produc(e|es|ing), mak(e|es|ing), draft(ing|),
        modify(ing|), implement(ing|), develop(ing|), authoring, prepar(e|ing), solv(e|ing), suggest, refactor, alter,
        preparation, build(ing|)
    """,
    "USE": """
        us(e|es|ed|ing|age), utili(z|s)(e|ed|ing), employ(ed|ing|), rel(y|ying|ied) on, assist(ance|), let(ting|),
        involv(e|es|ed|ing|ement), leverag(e|ed|ing), lean on, resort to, participat(e|ion), work(ing|) on, authorship
    """,
    "SEND": """
        submit(s|ted|ting|), send(s|ing|), sent, open(s|ed|ing|), contribut(e|es|ed|ing), push(ed|ing|), post(ed|ing|),
        propos(e|ed|ing), bring(ing|), upload(ed|ing|), filing, filed, rais(e|ed|ing), offer, introduc(e|ed|ing), put,
        committed, committing, added
    """,
    "SEND CERTAIN": "past(e|ed|ing), copy(|ing) (and |)past(e|ed|ing), dump(ed|ing|)",
    "REMOVE": "remove, strip, omit, delete, disable",
    "CONTAIN": "contain(s|ed|ing|), include(s|d|), incorporat(e|es|ed|ing), consist(s|ing|) of",
    "ACCEPT": """
        accept(s|ed|ing|able|), allow(s|ed|ing|), permit(s|ted|), permissible, welcom(e|es|ed|ing), tolerat(e|es|ed),
        ok, okay, fine, encourage(s|d|), embrace(s|), (feel |are |is )free to, happy (to|with), open to, alright,
        (do|does) not (mind|care), no (problem|objection|objections|issue) (with|to), not (problem|against), fair game,
        nothing against, go ahead, support(s|) (use|using), no (restriction|restrictions|rule|rules) (on|against),
        great, send it in, love, (use|using) (whatever|any) (tool|tools) you (like|want|prefer),
        no (ban|policy|rule) (on|against), nobody will reject, not anti, ✅, nothing to worry about, yes, of course,
        go for it, is possible,
        all right, no problem, go right ahead, (is|are) (unrestricted|invited to), knock yourself out, glad to,
        could not care less, no obstacle to
    """,
    "TAKE": """
        merg(e|ed|ing|eable), tak(e|en|ing), want(s|ed|), consider(ed|), interested, entertain(ed|), look(ed|) at,
        land(ed|), appreciated, supported, wish to (receive|see), receive, eligible, condone, desired, belong(s|),
        (make|get) it in(to|), bother, touch, admit(ted|), admissible, consent to, (spend|waste) (my |our |your |)time,
        merging, (go|goes|going|get|gets|getting) in(to|), end(s|) up in, enter, be part of, (appear|exist) in, honor,
        make it (past|through)(| review), part of (this|our) (project|codebase|repository), upstreamed,
        incorporated into, pull in, pulled in
    """,
    "REFUSE": f"{_FORBIDDING}, {_TURNING_AWAY}, {_UNWELCOME}, {_CONSEQUENCES}",
    "NOT_TO": """
        (must|may|shall|should|might) (not|never), (can|could) (not|never) be, refrain from, abstain from, not to,
        (under |in |)no circumstance(s|), on no account, at no point, steer clear of, spare us
    """,
    "UNLESS USE": "(instead of|rather than) (using|relying on|asking|through|via)",
    "UNATTENDED UNDERSTAND": "(without|no|with no) (human|person) in loop",
    "USE DONE": "(was|were|has been|have been) (used|involved)",
    "USE AI CERTAIN": "(point|aim|set|unleash) (agent|agents|llm|ai|bot) (at|on)",
    "WORK MUST SEND BY": "(pr|prs|pull request|pull requests) must be made by",
    "UNATTENDED AGENT": """
        (ai|llm) (bot|bots|account|accounts), bot account(s|), pointing (automated tool|agent|llm|ai|bot) at
    """,
    "DO_NOT SEND WORK TO": "(do not|never) contribute to",
    "REVIEW HUMAN": "(read|review|check|verify|checked|reviewed) (every|each) (single |)line",
    "WORD WORK": "test your (change|changes|patch|pr|pull request)",
    "NOT UNDERSTAND": "can not tell (us|me) (why|how|what)",
    "NOT COAUTHOR": "(rather than|instead of) co(| )author(s|ed|ed by|)",
    "STAFF SAYS": "maintainer (asks|asked) (question|questions|you|about|why|how|for changes)",
    "WORD REFUSE": "spam (will be|is|gets) (deleted|removed|closed)",
    "UNATTENDED AI MADE": "bot (authored|submitted|opened)",
    "SHUT": "closed, close",
    "DO_NOT": "do not, never, stop",
    "NOT": """
        not, hardly, anything but, (does|did|will|would|can|could|is|are|am|be|have|has|was|were) (not|never),
        no longer, unable to,
        unwilling to, neither
    """,
    "NO": "no, zero, none, nothing, nobody, no one, free (of|from), devoid of",
    "FREE": "free",
    "KEEP": "keep, leave",
    "AWAY": "out of, away from, at door, at home, elsewhere, somewhere else, to yourself, out",
    "DISCOURAGE": """
        discourage(s|d|), avoid(ed|), prefer(red|ably|), rather not, frown(ed|) (on|upon), not recommend(ed|),
        (sceptical|skeptical|critical|wary), deprioriti(z|s)e(d|), with (caution|care), sparingly, responsibly,
        do not (just|simply|merely), advi(s|c)e against, recommend against, would rather, do not trust,
        at your own risk, no excuse, outsource your thinking
    """,
    "MUST": """
        must, shall, should, (need|needs|have|has) to, requir(e|es|ed|ement|ing), expect(s|ed|), ensure, make sure,
        mandatory, ask(s|ed|), insist, be sure, be (prepared|ready|able) to, obliged, (got|ought) to
    """,
    "MAY": "may, can, might, could, reserve(s|) right to",
    "ATTEST": """
        certif(y|ies), confirm(s|), attest(s|), affirm(s|), swear, warrant, promise, agree, pledge, assert,
        (i|we|you) declare, represent(s|), warrants
    """,
    # What narrows a rule.
    "WHOLLY": """
        fully, entirely, wholly, purely, pure, solely, completely, mostly, primarily, predominantly, largely, mainly,
        substantially, heavily, majority, whole, entire, exclusively, wholesale, 100, end to end, one shot, bulk of,
        main author, sole author, from start to finish, whatever comes out, for you, (more than|over) half, most of,
        entirety, (did|does|do) all (of |)work
    """,
    "UNATTENDED": """
        autonomous(ly|), unsupervised, unattended, automated, automation, on (its|their) own,
        (on|in) (your|their) behalf, without (human|any human) (operator|involvement|intervention|input),
        no human (involvement|operator), without (meaningful|substantial) human (involvement|input), without person,
        by (itself|themselves), on your own, automatic(| )pilot, (on |)autopilot, self (driving|directed|running),
        (with |)(nobody|no one|no human) (watching|looking|present|in charge|behind it|overseeing), unmonitored,
        while you (sleep|are away), overnight, loose (on|in), fire and forget, background agent(s|), headless,
        without (human|person) (approving|approval|direction|guidance|steering|behind it|present|in charge),
        without (human |)supervision, (little|minimal) human (input|involvement|effort),
        (operated|run|controlled) by ai,
        (no|without) (person|human|one) (steering|driving|behind|at wheel|supervising), hands free
    """,
    "UNREVIEWED": """
        un(reviewed|verified|tested|checked|edited|vetted|examined|modified|read|filtered|validated), raw, blind(ly|),
        non reviewed, verbatim, (used|submitted|submit|pasted|it) as is, output as is, code as is, mindlessly,
        thoughtlessly, recklessly, uncritically, never (looked at|read),
        (nobody|no one) (has |)(read|reviewed|checked|tested|looked at)
    """,
    "POOR": """
        slop(py|), (low|poor|bad|lower) (quality|effort|value), spam(my|ming|), lazy, careless(ly|), drive by, bulk,
        mass, at scale, large, huge, massive, excessive(ly|), verbose, long, lengthy, hallucinat(ed|ion|ions),
        fabricated, broken, bad, obvious, blatant(ly|), trivial, repeated(ly|), flood(ing|), abus(e|ive), misuse,
        substantial, significant, over(| )reliance, overuse, walls of, generic, superficial, big, inappropriate,
        improper, irresponsible
    """,
    "CERTAIN": """
        (lots|dozens|batches|pile|piles) of, just because, as your own, as their own, incompatible,
        straight (from|out of), alone, directly, (first time|new|inexperienced|unknown) contributors, newcomers,
        unsolicited, unrelated,
        unnecessary, sensitive, confidential, proprietary, copyrighted, infring(e|es|ing), at same time, more than,
        multiple, (existing|established|trusted|regular) contributors, director(y|ies), folder(s|), subsystem(s|),
        area(s|), (security|safety) (critical|sensitive), crypto(graphy|graphic|), up to, at most, (fewer|less) than
    """,
    "UNLESS": """
        unless, without, until, (as|so) long as, provided, providing, only (if|when|after), on condition, lack(s|ing|)
    """,
    "EXCEPT": "except(ion|ions|), other than, apart from, aside from",
    "TOTAL": """
        (in |)(whole|full) or (in |)part, in part, part(ly|ial|ially),
        (in|of|for) any (form|kind|way|capacity|amount|sort), (at|in) any (stage|step|point),
        any (part|portion|amount), at all, whatsoever, no exceptions, without exception, in any (way |)shape or form,
        to any (extent|degree), for any (purpose|reason), blanket, of all kinds, however (minor|minimal|slight|little),
        under any circumstance(s|), even (small|single|one|little|tiny), single line
    """,
    "EVEN": """
        even (if|when|where|with|after|though|for), regardless, no matter, irrespective, whether or not,
        however (small|well|good), (makes|make) no difference, (does|do) not matter, with or without,
        (that|this|same) (holds|goes|applies) (for|to|even|whether), same if, notwithstanding, no difference,
        reviewed or not, disclosed or not, also if
    """,
    "NEUTRAL": """
        differ(ent|ently|ence), distinguish, distinction, discriminate, exempt(ion|), excuse, replace(ment|),
        substitute, guarantee(d|), perfect, (in|)correct, accurate, reliable, know, police, sure, necessarily,
        matter(s|), enough, care, going away, mean(s|), count(s|), affect(s|), depend(s|), can not tell, not all,
        not every, trust, trusted
    """,
    "STILL": "even",
    "ONLY": "only",
    "OPTIONAL": """
        optional(ly|), (not|no) (required|need|necessary|mandatory|obligation|requirement),
        (do|does) not (need|have) to, (do|does) not (require|ask), need not, if you (like|want|wish), up to you,
        (is|be) (helpful|nice), voluntary, (is|are|be) (appreciated|recommended),
        consider (adding|disclosing|mentioning|noting), (we|i) (appreciate|recommend),
        (is|are) not (required|necessary|mandatory|needed), not necessarily,
        (disclosure|disclosing|this|it) is encouraged
    """,
    # Duties.
    "DISCLOSE": """
        disclos(e|es|ed|ing|ure|ures), undisclosed, declar(e|ed|ing|ation), undeclared, transparen(t|cy),
        (hide|hiding|conceal|concealing) (ai|use|it|that|your|such|this),
        say so, fail(ing|ure|) to (mention|say|tell|state|note|report), report (use|your use), saying so, telling us,
        you (mention|say|note|state) (it|this|that),
        (is|are) (labelled|labeled|marked|indicated|noted|stated|mentioned|flagged|acknowledged),
        (labelled|labeled|marked) as such, secretly, covertly, make (it|this|that) clear, give notice,
        notify (us|maintainers), inform (us|maintainers), saying (which|what tool), (lie|lying) about,
        (say|flag|mention|note|state) it in, (hide|hiding|conceal) fact, pass(ing|) (it |)off, misrepresent(ing|),
        (want|like|need|needs|deserve) to know, let (reviewer|reviewers|maintainers|maintainer) know, be open about,
        (use|usage|involvement) (has to|must|should) be documented,
        (be|being) (honest|upfront|up front) about, (which|what) (tool|tools|model|models) (you|was|were),
        name (of |)(model|tool), (ai|llm) (box|checkbox), mark (what|which) parts,
        call (it|this|that) out, (list|document|record) (which |what |)(ai |)(tool|tools|model|models|prompts),
        (document|describe|explain) how (ai|llm|assistant|model|tool|you used), attribution (comment|header|note)(s|),
        (ai|llm) (usage|use|assistance) section
    """,
    "DISCLOSE TRAILER": "(assisted|generated|made|written)-(by|with), (generated|assisted) by (trailer|tag)(s|)",
    "TELL": """
        mention(ed|ing|), stat(e|ed|ing), not(e|ed|ing), say, tell, indicat(e|ed|ing), label(ed|led|), mark(ed|),
        flag(ged|), identif(y|ied), specify, acknowledg(e|ed), attribut(e|ed|ion), credit(ed|), describe, noting,
        trailer(s|), honest, tag(ged|), let (us|me) know, up(| )front, name
    """,
    "UNDERSTAND": """
        underst(and|ands|ood|anding), explain(ed|), defend, justify, stand behind, vouch, comprehend, oversight,
        (human|person) in loop, know what, supervis(e|ed|ion), self review(ed|), human review(ed|),
        answer questions about, own every line, say why, manual (review|verification|inspection), tell (me|us) why,
        (walk|talk) (us|me|reviewer|reviewers|maintainer) through, grasp, know (how|why), reason about,
        comprehension, explainable,
        could not have written, first (human|humans|person) to (read|review|see), human reviews, think for you,
        answer(ing|) questions on, answering questions about, is not (acceptable |valid |)answer,
        discuss (every|each|any) (line|part|decision|design decision),
        maintainers first (people|ones|humans) to
    """,
    "REVIEW": """
        review(ed|ing|), verif(y|ied|ying|ication), check(ed|), read, vet(ted|), validat(e|ed), inspect(ed|),
        test(ed|), (go|gone|going|look|looked) (over|through), double check(ed|), scrutini(s|z)e(d|), audit(ed|),
        examin(e|ed), proofread and test, (have|has) looked at
    """,
    "ANSWER_FOR": """
        responsib(le|ility), accountab(le|ility), ownership, you own, same (standard|standards|bar|quality|rules)
    """,
    "OWN_WORDS": """
        (your|their|my|his|her) own (words|voice), (human|own) voice, (author|contributor) s own words, your own word,
        human to human, between (people|humans), (meat|human) proxy, go between, middle(| )man, speak for yourself,
        (copy|paste|relay|forward|feed) (our|review|reviewer|reviewers|maintainer|maintainers) (comments|feedback),
        (paste|feed) our review comments, (talk|talking|speak) (to|with) (you|human|person|people|humans),
        hear from you, (speak|reply|respond|answer) on your behalf, with you directly, by you personally,
        (interact|engage|communicate)(| directly) with (human|humans|person|people|other humans)
    """,
    "APPROVAL": """
        (prior|advance|maintainer|maintainer s|written) (approval|permission|consent|agreement|discussion),
        pre approved, (accepted|approved|agreed|triaged|assigned) issue(s|),
        (approved|agreed|accepted) (by|with) maintainer(s|),
        (ask|discuss|discuss it|discussed|issue|discussion|us|permission|approval) (first|beforehand),
        maintainer(s|) (first|beforehand), (discussed|agreed|approved|approval) in advance,
        (get|obtain|seek|without) (approval|permission), wait for (maintainer|maintainers|us|approval),
        (open|file|create) issue (before|and wait), (agree|agreed) (on approach|before),
        maintainer (asked|asks|requests|requested|approves|approved|agrees|has approved|has agreed),
        (requested|invited) by maintainer,
        (ask|consult|contact|talk to|check with) (us|me|maintainer|maintainers) before,
        maintainer s (go ahead|blessing|ok|sign off), green light, go ahead first, issue assigned, thumbs up, buy in,
        (get|obtain) sign off, (issue|issues) (that |)(have been |has been |is |are |)(assigned|approved|accepted),
        (issue|issues) (labelled|labeled|marked|tagged) (status |)(accepted|approved|ready|help wanted),
        discussed in issue,
        discussed with (us|team|maintainer|maintainers)(| up front), previously (agreed|approved|discussed),
        agreed (design|approach|plan), (ready|accepted|approved) label
    """,
    # Whose rule it is, and where.
    "POLICY": """
        polic(y|ies), guideline(s|), guidance, rule(s|), stance, position, covenant, statement, notice, disclaimer,
        expectations, etiquette, requirements, guide
    """,
    "BREACH": """
        ignor(e|es|ing), violat(e|es|ing|ed), break(s|ing|), disregard(s|ing|), flout(s|ing|), breach(es|ing|),
        (fail|fails|failing|failure|refuse|refusing) to (follow|comply|adhere|meet|respect|observe|abide),
        (do|does|did) not (follow|comply|adhere|meet|respect|observe|abide|conform|stick),
        not (following|complying|adhering|meeting|respecting|in line), (go|goes|going) against, run(s|) afoul,
        fall(s|) short, circumvent(s|ing|), in (breach|violation), skip(s|ping|), contraven(e|es|ing)
    """,
    "BREACH POLICY": "violation(s|), violator(s|), offender(s|), non(| )complian(t|ce), infraction(s|), offen(c|s)es",
    "OTHERS": """
        (other|some|many|several|most|certain|various) (open source |oss |)(projects|repositories|communities),
        (projects|repositories) (like|such as|that|which), unlike, their polic(y|ies), (we|i|project) used to,
        previously, formerly, (example|sample) (policy|wording|text), another project, (was|been) (lifted|repealed),
        (old|former) policy, (if|when|whether) (project|repository|repo) (bans|forbids|prohibits|says),
        (gentoo|netbsd|qemu|servo|zig|freebsd|gnome) (forbids|bans|prohibits|rejects|has banned|s policy|s ban),
        (we|i) (allowed|permitted|accepted|considered|thought about|once|tried|experimented), until (last|recently),
        in past, originally, at first, (earlier|previous|older|past) (version|versions|policy|rule|rules)
    """,
    "SAYS": "says, said, states, reads, for (example|instance), quote(s|d|), puts it",
    "ADOPT": "adopt(s|ed|), adhere(s|) to, follow(s|), abide by, appl(y|ies)",
    "CREDIT": """
        adapted, inspired, (based|modeled|modelled) (on|upon|after), borrow(s|ed|), inspiration, taken from, thanks to
    """,
    "SUSPECT": """
        suspect(ed|s|), believe(d|), detect(ed|), (find|found)(| out), discover(ed|), appear(s|ing|)(| to),
        seem(s|)(| to), look(s|) like, smell(s|) (of|like), catch, caught, (sign|signs|trace|traces|evidence|hint) of,
        determine(d|), clear
    """,
    # The joints of a sentence.
    "BUT": "but, however, although, though, while, whereas, otherwise, instead, yet",
    "BECAUSE": """
        because, since, due to, owing to, as (it|they|we|i|these|this), given, so that, in order to,
        for (legal|licensing|copyright|ethical|quality|these|various|several|many|obvious|this|that) reason(s|),
        for reasons of, on (legal|ethical) grounds
    """,
    "IF": "if, when, whenever, where, whether",
    "THAT": "that, which, who, whose",
    "AND": "and, or, nor, as well as, either, both, &",
    "LIKE": "such as, like, including(| but not limited to), e g, i e, etc, (and|or) (similar|other|like|any other)",
    "BY": "by, with, via, through, from, by means of",
    "TO": "to, for",
    "IN": "in, into, on, within, inside, at, under, during, across",
    "AS": "as",
    "BEFORE": "before, prior to",
    "FILLER": """
        is, are, am, be, been, being, was, were, will, would, has, have, had, do, does, did, of, any, all, every, each,
        our, my, their, its, s, some, so, then, there, other, kind(s|), form(s|), sort, type(s|), get(s|), new, own,
        going to, just, simply, straight, ones, at this time, for now, on sight, external, third party, following,
        without (further |any |)(comment|discussion|notice|warning|explanation|response|hesitation|consideration),
        sorry, without (further |)(recourse|appeal|mercy|ado|question|reply|feedback|debate|second thought|being read),
        without prior (notice|warning), until (then|further notice|that changes|this changes|that is settled),
        without reading, once again, from now on, also, with no (appeal|comment|discussion|warning|explanation|notice),
        (thanks|thank you) for (your |)understanding
    """,
}
