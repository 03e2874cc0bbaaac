"""A tiny shell project with one fault, and scripted agents for it. Its tests take milliseconds."""

import json

CALC = "add() { echo $(($1 - $2)); }\n\n\n\nhalf() { echo $(($1 / 2)); }\n"
TESTS = '. ./calc.sh\n[ "$(half 4)" = 2 ] || { echo "FAIL: half of 4"; exit 1; }\n'
NEW_TEST = '[ "$(add 1 2)" = 3 ] || { echo "FAIL: 1 and 2"; exit 1; }\n'
PROJECT = {"calc.sh": CALC, "tests/run.sh": TESTS, "README.md": "# calc\n"}
TEST_COMMAND = "sh tests/run.sh"
TASK = "add gives the difference of its numbers"

FIX = "sed 's/$1 - $2/$1 + $2/' calc.sh > $TMPDIR/new && cat $TMPDIR/new > calc.sh\n"
ADD_TEST = f"cat >> tests/run.sh <<'END'\n{NEW_TEST}END\n"
GOOD = FIX + ADD_TEST


def by_round(*scripts):
    """Return a script that runs one of these in each round."""
    cases = "".join(f"{number})\n{script}\n;;\n" for number, script in enumerate(scripts, 1))
    return f"case $OUTRIDER_ROUND in\n{cases}esac\n"


def issue(number, title=TASK, **facts):
    body = "Steps to reproduce: run `add 1 2` in calc.sh. It prints -1, and I expected 3."
    return {"number": number, "title": title, "body": body, "state": "OPEN", "labels": [{"name": "bug"}]} | facts


def rival(number, closes):
    address = f"https://github.com/acme/calc/pull/{number}"
    return {"number": number, "title": "Add up", "body": f"Fixes #{closes}", "state": "OPEN", "url": address}


class Scene:
    def __init__(self, repo, folder, home):
        self.repo = repo
        self.folder = folder
        self.home = home / "outrider"
        repo.git("config", "user.name", "Ada")
        repo.git("config", "user.email", "ada@example.com")
        repo.commit(PROJECT, "Add the calculator")

    def agent(self, script, name="script"):
        path = self.folder / f"{name}.sh"
        path.write_text(script)
        return f"{name}=sh {path}"

    def export(self, *items):
        path = self.folder / "issues.json"
        path.write_text(json.dumps(items))
        return path

    def operator_policy(self, text):
        self.home.mkdir(exist_ok=True)
        (self.home / "policy.yml").write_text(text)

    def work(self, script=GOOD, **options):
        from outrider import work

        subject = {} if options.keys() & {"issues", "issue", "top"} else {"task": TASK}
        defaults = {"agents": self.agent(script), "test_cmd": TEST_COMMAND, "sandbox": False}
        return work(self.repo, **(defaults | subject | options))

    def branches(self):
        return self.repo.git("branch", "--format=%(refname:short)").split()
