"""`outrider calibrate`."""

from datetime import datetime

import click

from outrider.cli.common import at_most_one, json_option, now_option, print_json, print_text, warn


@click.command("calibrate")
@click.argument("repo", default=".")
@click.option("--agent", metavar="NAME", help="Judge this agent. By default, the weakest of the latest replay.")
@click.option("--target", metavar="OWNER/NAME", help="Whose outcomes count, if the remotes do not say.")
@click.option("--signals", metavar="FILE", help="Record the structured review signals in this JSON file.")
@click.option("--markdown", is_flag=True, help="Print the audit as Markdown.")
@now_option
@json_option
def command(
    repo: str,
    agent: str | None,
    target: str | None,
    signals: str | None,
    markdown: bool,
    now: datetime | None,
    as_json: bool,
) -> None:
    """Say whether the evidence justifies more autonomy.

    It combines the latest replay, the recorded outcomes of pull requests and any review signals that the repository
    has opted in to. It exits 0 only if the answer is yes; until the repository turns calibration on, it is no.

    \b
    Example:
      outrider calibrate --agent claude
    """
    from outrider.workflows.calibrate import calibrate

    at_most_one(markdown=markdown, json=as_json)
    result = calibrate(repo, agent=agent, target=target, signals=signals, now=now)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(result)
    elif markdown:
        from outrider.engine.calibrate.audits import render_loop_audit

        print_text(f"{render_loop_audit(result.loop)}\n{result.summary}")
    else:
        from outrider.report.calibrate import show_calibration

        show_calibration(result)
    raise click.exceptions.Exit(0 if result.justified else 1)
