"""The template for the description of a pull request."""

import re

from outrider.engine.conventions.project import GITHUB_FOLDERS, ProjectFiles
from outrider.engine.problems import Problem
from outrider.engine.records import Record

__all__ = ["CHECKBOX", "COMMENT", "PullRequestTemplate", "find_template", "heading_on", "template_problems"]

_FILE_NAME = re.compile(r"pull_request_template(?:\.(?:md|markdown|txt))?", re.IGNORECASE)
_FOLDER_NAME = "pull_request_template/"
_LONGEST_TEXT = 65_536  # GitHub's limit for a description

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r" {0,3}(?:#{1,6}[ \t]+(.+)|\*\*([^*]{1,80})\*\*:?\s*$)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})\s*")
CHECKBOX = re.compile(r"\s*(?:[-*+]|\d+\.)\s+\[[ xX]?\]\s*(.+)")
_OPTIONAL = re.compile(
    r"\b(?:optional|delete|instructions$)\b|\bif (?:any|applicable|appropriate|relevant|needed)\b", re.IGNORECASE
)
_WORDS_COMPARED = 5
_PARTS_NAMED = 4


class PullRequestTemplate(Record, frozen=True):
    path: str
    text: str
    alternatives: tuple["PullRequestTemplate", ...] = ()
    """The other templates in the project's folder of them. A description may follow any one."""

    @property
    def parts(self) -> list[str]:
        """Return what a description must keep: the headings that are not optional, or else the checklist."""
        headings, boxes = _headings_and_boxes(self.text)
        return [heading for heading in headings if not _OPTIONAL.search(heading)] or boxes


def find_template(files: ProjectFiles) -> PullRequestTemplate | None:
    """Return the template that GitHub fills in, or else the likeliest of those in a folder of templates."""
    single, in_folders = [], []
    for folder in GITHUB_FOLDERS:
        for name in files.entries(folder):
            if _FILE_NAME.fullmatch(name):
                single.append(folder + name)
            elif name.lower() == _FOLDER_NAME:
                in_folders += _templates_in(files, folder + name)
    templates = []
    for path in single[:1] + in_folders:
        text = (files.read(path) or "")[:_LONGEST_TEXT].replace("\r\n", "\n").replace("\r", "\n")
        if text.strip():
            templates.append(PullRequestTemplate(path, text))
    if not templates:
        return None
    return PullRequestTemplate(templates[0].path, templates[0].text, tuple(templates[1:]))


def template_problems(template: PullRequestTemplate, description: str) -> list[Problem]:
    """Return a warning if a description keeps less than half of every template. People drop a part or two."""
    written = _normalised(COMMENT.sub(" ", description[:_LONGEST_TEXT]))
    for choice in (template, *template.alternatives):
        if 2 * len(_missing_parts(choice, written)) <= len(choice.parts):
            return []
    missing = ", ".join(f'"{part}"' for part in _missing_parts(template, written)[:_PARTS_NAMED])
    detail = f"The description does not follow {template.path}: it lacks {missing}."
    action = f"Start the description from {template.path}, and fill in its sections."
    return [Problem("template_ignored", "warning", "", 0, detail, action)]


def heading_on(line: str, previous: str) -> str:
    """Return the text of the heading that a line holds or underlines, or nothing."""
    if heading := _HEADING.match(line):
        return heading[1] or heading[2]
    if _UNDERLINE.fullmatch(line) and previous[:1].isalpha():
        return previous
    return ""


def _templates_in(files: ProjectFiles, folder: str) -> list[str]:
    names = [name for name in files.entries(folder) if name.lower().endswith((".md", ".markdown", ".txt"))]
    # The general template comes first, and then that for fixes.
    names.sort(key=lambda name: (not re.search("(?i)default|general|pull_request", name), "bug" not in name.lower()))
    return [folder + name for name in names]


def _headings_and_boxes(text: str) -> tuple[list[str], list[str]]:
    headings, boxes = [], []
    previous = ""
    for line in COMMENT.sub("", text).split("\n"):
        if heading := heading_on(line, previous):
            headings.append(heading)
        elif box := CHECKBOX.match(line):
            boxes.append(box[1].strip())
        previous = line
    return [heading.strip(" \t#*:") for heading in headings], boxes


def _missing_parts(template: PullRequestTemplate, written: str) -> list[str]:
    missing = []
    for part in template.parts:
        opening = " ".join(_normalised(part).split()[:_WORDS_COMPARED])
        if opening and f" {opening} " not in written:
            missing.append(part)
    return missing


def _normalised(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.lower())
    return f" {' '.join(words)} "
