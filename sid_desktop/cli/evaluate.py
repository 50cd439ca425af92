from pathlib import Path

import click

from sid_desktop.cli.console import progress_bar, say, say_table, warn
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import FOLDER, force_option


@click.command()
@click.argument("folder", type=FOLDER)
@click.option("--test", type=FOLDER, metavar="DIR", help="Test files, in subfolders named as in FOLDER.")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="evaluation",
    show_default=True,
    metavar="DIR",
    help="The folder for the HTML, JSON and CSV files.",
)
@force_option
@click.option("--seed", type=click.IntRange(0), default=0, help="The same seed gives the same accuracies.")
@click.pass_obj
def evaluate(
    invocation: Invocation, folder: Path, test: Path | None, output: Path, force: bool, seed: int
) -> None:
    """Measure the default engine and both papers' methods on a corpus.

    FOLDER is TIMIT, or has one subfolder per speaker. Without --test, each speaker's last two files are held
    out. Your library and settings are not used, so the networks are on only with --neural.

    Recordings with RTTM labels beside them (talk.wav and talk.rttm) are measured as timelines instead. Give
    their folder as FOLDER, or as --test to enroll FOLDER's speakers first.
    """
    from sid_desktop import evaluation
    from sid_desktop.evaluation.report import REPORT_FILE, cell_text

    if output.is_dir():
        invocation.check_output(output / REPORT_FILE, force)
    with progress_bar("Evaluating") as progress:
        report = evaluation.evaluate(folder, output, test, seed, progress, invocation.neural or False)
    for problem in report.skipped:
        warn(problem)
    say(report.summary)
    for section in report.sections:
        say(f"\n== {section.title} ==")
        for table in section.tables:
            say(f"\n{table.title}")
            say_table([table.columns, *([cell_text(cell) for cell in row] for row in table.rows)])
    say(f"\nWrote {report.html}, with JSON and CSV files beside it.")
