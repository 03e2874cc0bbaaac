"""A brief as Markdown. The page is made in the engine, because `work` hands it to an agent too."""

from outrider.engine.brief.page import brief_markdown

__all__ = ["brief_markdown"]
