import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider.engine.toolchain.shell import MAX_NESTING, Redirection, parse_shell
from outrider.engine.toolchain.shell.powershell import from_powershell
from outrider.errors import InputError

SYNTAX = [*"'\"\\$`(){}[]<>|&;#=!~- \n\ta1@*", "<<E", "\nE\n", "$(", "${", "if ", "for ", "case ", "esac", "f()", "f"]
SYNTAX += ["bash -c ", "eval ", "env ", "cd ", "printf ", "export ", "cat ", "a=", "$a", "@'\n", "\r\n", "source "]
PIECES = [
    "a",
    "'b c'",
    '"d e"',
    r"\ ",
    r'"\"\$\q"',
    "''",
    '""',
    "$v.",
    '"$v"',
    "${v}",
    "${e}",
    '"$e"',
    r"$'x\ty'",
    "\\\n",
]
PIECES += ['"$(echo "f g")"', "$(printf '%s ' h i)", "`echo j`", '"${list[@]}"', "k#", "'$v'", '"`cat <<< l`"']


def last(line, **options):
    return parse_shell(line, **options)[-1]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), max_size=5))
def test_words_are_those_that_bash_passes(words):
    line = f"v=' one two'; e=; list=(m 'n o'); printf '%s\\0' first {' '.join(words)}"
    passed = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=True).stdout
    assert list(last(line).argv[2:]) == passed.split("\0")[:-1]


@given(st.lists(st.text(), max_size=5))
def test_quoted_text_comes_back_unchanged(arguments):
    argv = ("tool", *arguments)
    assert last(shlex.join(argv)).argv == argv
    assert last(shlex.join(["bash", "-c", shlex.join(argv)])).argv == argv


@given(st.lists(st.sampled_from(SYNTAX), max_size=30).map("".join))
def test_broken_syntax_is_read_as_far_as_it_goes(line):
    assert all(command.argv for command in parse_shell(line) + parse_shell(from_powershell(line)))


def test_commands_know_the_operators_around_them():
    commands = parse_shell("a && (b; c) 2>&1 | d || bash -c 'e | f' &\ng\n")
    assert [(command.before, *command.argv, command.after) for command in commands] == [
        ("", "a", "&&"),
        ("&&", "b", ";"),
        (";", "c", "|"),
        ("|", "d", "||"),
        ("||", "e", "|"),
        ("|", "f", "&"),
        ("&", "g", ""),
    ]
    assert commands[2].redirections == (Redirection("2>&", "1"),)


def test_prefixes_and_wrappers_are_taken_off():
    command = last("export A=1; B=2; C=3 env -u D E=5 timeout 60 go test ./... > log  # done")
    assert command.argv == ("go", "test", "./...")
    assert command.wrappers == ("env", "timeout")
    assert command.variables == {"A": "1", "C": "3", "D": "", "E": "5"}
    assert command.text == "C=3 env -u D E=5 timeout 60 go test ./... > log"


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("cd a && cd ../b && x", "b"),
        ("(cd a); x", "."),
        ("bash -c 'cd a'; x", "."),
        ("echo $(cd a); x", "."),
        ("cd a | cat; x", "."),
        ("{ cd a; }; x", "a"),
        ("cd a; cd /b; cd -; x", "a"),
        ("pushd a; popd; x", "."),
        ("cd; x", "/home/ann"),
        ("cd ~/a; x", "/home/ann/a"),
        ('D=a; cd -P "$HOME/$D" || exit; x', "/home/ann/a"),
        ("env -C a x", "a"),
    ],
)
def test_the_folder_follows_cd(line, folder):
    assert last(line, environment={"HOME": "/home/ann"}).folder == folder


@pytest.mark.parametrize(
    "line",
    [
        "x <<EOF\nold new\nEOF",
        "W=new; x <<-EOF\n\told $W\n\tEOF",
        "x <<< 'old new'",
        "echo old new | x",
        "printf '%s %s\\n' old new | tee copy | x",
        "echo new >> sub/notes; cd sub; x < notes",
        'cat > f <<EOF\n$(< sub/notes)new\nEOF\necho "$(cat f)" | x',
    ],
)
def test_text_flows_to_a_command(line):
    assert last(line, read={"sub/notes": "old "}.get).stdin == "old new\n"


def test_what_cannot_be_known_stays_as_written():
    command = last('D=$(date); x "at $D" "$UNSET" plain')
    assert command.argv == ("x", "at $(date)", "$UNSET", "plain")
    assert [command.knows(word) for word in command.argv[1:]] == [False, False, True]


@pytest.mark.parametrize(
    "line",
    ["$(" * MAX_NESTING, "(" + " (" * MAX_NESTING, "f() { f; f; }; f", "a=x; " + "a=$a$a; " * 99, "x;" * 30_000],
    ids=["substitutions", "subshells", "recursion", "doubling", "length"],
)
def test_a_line_beyond_the_limits_is_refused(line):
    with pytest.raises(InputError, match="levels"):
        parse_shell(line)
