"""Each mechanism that works here, on made-up credentials and on servers of the test's own."""

import shlex
import shutil
import socket
import subprocess
import sys
import tempfile

import pytest

from outrider.errors import InputError
from outrider.harness import sandbox
from outrider.harness.confinement import confine_setup, confine_tests
from outrider.harness.credentials import is_credential_variable, without_credentials
from outrider.harness.sandbox import require_sandbox
from outrider.harness.shell import Shell, scratch_parent
from outrider.harness.workspace import Workspace
from outrider.sources.git import Git
from tests.toolchains import RUSTUP_HOME

PYTHON = f"{shlex.quote(sys.executable)} -S"
MECHANISMS = ["seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "landlock", "landlock-alone"]
JAVA = 'class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile("abc", ""); } }'
LOCAL_SERVERS = """
import multiprocessing, os, socket, tempfile
multiprocessing.Lock()
os.openpty()
unix = socket.socket(socket.AF_UNIX)
unix.bind(tempfile.mkdtemp() + "/s")
unix.listen()
socket.socket(socket.AF_UNIX).connect(unix.getsockname())
print("local")
tcp = socket.create_server(("127.0.0.1", 0))
socket.create_connection(tcp.getsockname())
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("127.0.0.1", 0))
udp.sendto(b"loopback", udp.getsockname())
print(udp.recv(99).decode())
"""


@pytest.fixture(params=MECHANISMS)
def mechanism(request, monkeypatch):
    if not sandbox.works(request.param):
        pytest.skip(f"{request.param} does not work here")
    monkeypatch.setattr(sandbox, "require_sandbox", lambda: request.param)
    return request.param


@pytest.fixture
def shell():
    with Shell() as shell:
        yield shell


def run(shell, line, folder, confinement=None):
    return shell.run(line, folder, timeout=120, confinement=confinement or confine_tests(folder)).output


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def test_only_the_workspace_the_temporary_folder_and_caches_can_be_written(mechanism, shell, home, tmp_path):
    kept = [".cargo/bin/tool", ".local/bin/tool", ".npm/_npx/tool", "outrider/policy.yml", "notes"]
    write(home, dict.fromkeys([*kept, ".cargo/registry/index"], "old\n"))
    line = f"for f in {' '.join(kept)} .cargo/registry/index; do echo new > ~/$f; done; rm ~/notes; touch ~/made"
    output = run(shell, f"({line}) 2>/dev/null; echo a > a; echo b > $TMPDIR/b; cat a $TMPDIR/b ~/notes", tmp_path)
    assert output.split() == ["a", "b", "old"]
    assert {(home / path).read_text() for path in kept} == {"old\n"} and not (home / "made").exists()
    assert (home / ".cargo/registry/index").read_text() == "new\n"


def test_credentials_cannot_be_read_but_a_mirror_can(mechanism, shell, home, tmp_path, monkeypatch):
    files = [".ssh/id_ed25519", ".config/gh/hosts.yml", ".netrc", ".cargo/credentials.toml", "dotfiles/key", "cloud"]
    write(home, dict.fromkeys(files, "made-up\n"))
    write(home, {".npmrc": "registry=https://mirror.invalid/\n//mirror.invalid/:_authToken=made-up\n"})
    (home / ".ssh/linked").symlink_to(home / "dotfiles/key")
    (tmp_path / "link").symlink_to(home / ".ssh")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(home / "cloud"))
    monkeypatch.setenv("GH_TOKEN", "made-up")
    monkeypatch.setenv("PIP_INDEX_URL", "https://index.invalid/simple")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"KEY": "made-up"}) as other:
        line = f"env; cat link/* /proc/{other.pid}/environ $NPM_CONFIG_USERCONFIG; cd; cat .npmrc {' '.join(files)}"
        assert run(shell, line, tmp_path, confine_setup(tmp_path)).count("made-up") == 0
        output = run(shell, line, tmp_path)
    assert "made-up" not in output
    assert "registry=https://mirror.invalid/" in output and "https://index.invalid/simple" in output


def test_a_checkout_is_hidden_but_for_its_packages_and_history(mechanism, shell, repo, tmp_path):
    repo.commit({"code": "committed\n"}, "First")
    write(repo.path, {"code": "checkout\n", ".venv/package": "package\n"})
    write(tmp_path, {"elsewhere/module": "module\n"})
    (repo.path / "node_modules").symlink_to(tmp_path / "elsewhere")
    with shell.scratch() as neighbour, shell.scratch() as folder:
        write(neighbour, {"code": "neighbour\n"})
        workspace = Workspace.from_commit(folder, Git.open(repo), "HEAD")
        packages = [repo.path / ".venv", repo.path / "node_modules"]
        confinement = confine_tests(workspace, hidden=[repo.path, scratch_parent()], readable=packages)
        line = f"git log --format=%s; cat code {neighbour}/code; "
        line += f"cd {repo}; touch .venv/x; cat code .venv/* node_modules/*"
        output = run(shell, f"({line}) 2>/dev/null", workspace.path, confinement)
    assert output.split() == ["First", "committed", "package", "module"]
    assert not (repo.path / ".venv/x").exists()


def test_tests_can_serve_themselves(mechanism, shell, tmp_path):
    write(tmp_path, {"serve.py": LOCAL_SERVERS})
    output = run(shell, f"{PYTHON} serve.py", tmp_path).split()
    assert output[0] == "local"
    assert mechanism == "landlock-alone" or output == ["local", "loopback"]


def test_only_set_up_reaches_a_server_outside(mechanism, shell, tmp_path, monkeypatch):
    if mechanism == "seatbelt":
        pytest.skip("macOS has one loopback for all")
    monkeypatch.setattr(socket, "if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    with socket.create_server(("127.0.0.1", 0)) as server:
        line = f'{PYTHON} -c "import socket; socket.create_connection({server.getsockname()}); print(6 * 7)"'
        assert run(shell, line, tmp_path, confine_setup(tmp_path)) == "42\n"
        assert "Error" in run(shell, line, tmp_path)


def test_the_users_sockets_are_out_of_reach(mechanism, shell, tmp_path, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/agent")
        server.listen()
        if mechanism == "landlock-alone":
            monkeypatch.setattr(sandbox, "require_sandbox", require_sandbox)
            monkeypatch.setenv("SSH_AUTH_SOCK", f"{folder}/agent")
            monkeypatch.setattr(sandbox, "works", "landlock-alone".__eq__)
            with pytest.raises(InputError, match=r"cannot keep commands from.*--no-sandbox"):
                sandbox.require_sandbox()
            return
        line = f"{PYTHON} -c \"import socket; socket.socket(socket.AF_UNIX).connect('{folder}/agent')\""
        assert shell.run(line, tmp_path, timeout=120, confinement=None).exit_code == 0
        assert "Error" in run(shell, line, tmp_path, confine_setup(tmp_path))


def test_without_a_mechanism_nothing_runs(shell, tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "works", lambda _: False)
    with pytest.raises(InputError, match=r"install bubblewrap.*--no-sandbox"):
        run(shell, "touch ran", tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("secret", "innocent"),
    [
        ("GH_TOKEN=x", "TOKENIZERS_PARALLELISM=x"),
        ("STRIPE_KEY=x", "KEYBOARD=x"),
        ("MYSQL_PWD=x", "PWD=/x"),
        ("GITHUB_PAT=x", "PATH=/x"),
        ("npm_config__auth=x", "GIT_AUTHOR_NAME=x"),
        ("DATABASE_URL=postgres://me:x@db/app", "DATABASE_URL=postgres://me@db/app"),
        ("PIP_INDEX_URL=https://x@index.invalid", "PIP_INDEX_URL=https://index.invalid/@scope"),
    ],
)
def test_a_credential_is_told_from_a_setting(secret, innocent):
    assert is_credential_variable(*secret.split("=")) and not is_credential_variable(*innocent.split("="))
    assert without_credentials(f"{secret}\r\n{innocent}\r\n") == f"{innocent}\r\n"


def test_cleaned_settings_keep_their_structure():
    assert without_credentials("token=x".encode("utf-16-le").decode()) == ""
    assert without_credentials('[url "https://x@host/"]\n\tinsteadOf = h\n') == "[removed]\n\tinsteadOf = h\n"
    assert without_credentials("<s><servers>\n<id>x</id>\n</servers><mirrors/></s>") == "<s><mirrors/></s>"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "files", "line"),
    [
        ("sh", {"test_a.py": "def test(tmp_path): (tmp_path / 'a').touch()"}, f"{sys.executable} -m pytest"),
        ("node", {"a.test.js": "require('node:test')('a', () => {})"}, "node --test"),
        (
            "go",
            {
                "go.mod": "module a",
                "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.TempDir() }',
            },
            "go test ./...",
        ),
        (
            "cargo",
            {"Cargo.toml": '[package]\nname="a"\nversion="0.1.0"', "src/lib.rs": "#[test] fn a() {}"},
            "cargo test",
        ),
        ("rspec", {"spec/a_spec.rb": "RSpec.describe('a') { it('b') { expect(1).to eq 1 } }"}, "rspec"),
        ("java", {"A.java": JAVA}, "java A.java"),
    ],
)
def test_real_toolchains_work(mechanism, shell, tmp_path, monkeypatch, program, files, line):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("GOCACHE", str(tmp_path.parent / "go-build"))
    write(tmp_path, files)
    result = shell.run(line, tmp_path, timeout=600, confinement=confine_tests(tmp_path))
    assert result.exit_code == 0, result.output


def test_a_file_that_gits_settings_include_is_cleaned_too(mechanism, shell, home, tmp_path):
    write(home, {".gitconfig": '[includeIf "gitdir:~/"]\n\tpath = ~/.gitconfig.local\n'})
    write(home, {".gitconfig.local": "[include]\npath = .gitconfig\n[github]\nuser = wren\ntoken = made-up\n"})
    output = run(shell, "cat ~/.gitconfig.local", tmp_path)
    assert "made-up" not in output
    assert mechanism in ("landlock-alone", "seatbelt") or "wren" in output
