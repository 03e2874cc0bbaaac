"""Real git repositories for tests."""

import os
import subprocess

IDENTITY = {"NAME": "Test", "EMAIL": "test@example.com"}


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def git(self, *arguments, date=None):
        facts = IDENTITY | ({"DATE": date} if date else {})
        env = os.environ | {f"GIT_{role}_{key}": facts[key] for role in ("AUTHOR", "COMMITTER") for key in facts}
        done = subprocess.run(["git", *arguments], cwd=self.path, env=env, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, files):
        """Write text or bytes to each path; None deletes it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change the files", date=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message, date=date)
        return self.git("rev-parse", "HEAD")
