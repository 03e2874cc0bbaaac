"""A command that takes a path and also has subcommands. A click group cannot tell the two apart."""

from typing import Any

import click

__all__ = ["CommandWithSubcommands"]


class CommandWithSubcommands(click.Command):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.subcommands: dict[str, click.Command] = {}

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if args and (subcommand := self.subcommands.get(args[0])):
            return subcommand.make_context(f"{info_name} {args[0]}", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)
