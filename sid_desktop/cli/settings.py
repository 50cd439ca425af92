"""The sensitivity and the search method: for one run, or saved."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import click

from sid_desktop.cli.console import note, say_json, say_table
from sid_desktop.cli.options import json_option, together
from sid_desktop.settings import (
    ADAPTATIONS,
    AUTO,
    DISTANCES,
    METHODS,
    SENSITIVITIES,
    Settings,
    load_settings,
    save_settings,
    settings_path,
)


def _count_or_auto(text: str) -> int | str:
    try:
        return AUTO if text == AUTO else int(text)
    except ValueError:
        raise ValueError(f"{text!r} is neither a whole number nor {AUTO!r}.") from None


tuning_options = together(
    click.option(
        "--sensitivity",
        type=click.Choice(list(SENSITIVITIES)),
        help=" ".join(f"{name.title()}: {trade}" for name, trade in SENSITIVITIES.items()),
    ),
    click.option("--method", type=click.Choice(METHODS), help="How candidates are found."),
    click.option("--distance", type=click.Choice(DISTANCES), help="The distance method's measure."),
    click.option(
        "--shortlist", type=_count_or_auto, metavar="N|auto", help="How many candidates are rescored."
    ),
    click.option(
        "--adaptation", type=click.Choice(ADAPTATIONS), help="How the papers' methods adapt their models."
    ),
    click.option(
        "--cluster-size", type=int, metavar="N", help="Speakers per cluster, for clusters, hmc and ohmc."
    ),
    click.option(
        "--clusters-searched", type=_count_or_auto, metavar="N|auto", help="How many clusters are searched."
    ),
)


def changed(settings: Settings, choices: Mapping[str, Any]) -> Settings:
    """The settings with those of `tuning_options` that were given."""
    given: dict[str, Any] = {
        name: None if value == AUTO else value for name, value in choices.items() if value is not None
    }
    sensitivity = given.pop("sensitivity", settings.sensitivity)
    return replace(settings, sensitivity=sensitivity, search=replace(settings.search, **given))


@click.command()
@tuning_options
@click.option("--language", metavar="CODE|auto", help="The language of the words, such as en or de.")
@click.option("--reset", is_flag=True, help="Return to the defaults first.")
@json_option
def settings(language: str | None, reset: bool, as_json: bool, **choices: Any) -> None:
    """Show or change the settings that the app and sid share."""
    current = changed(Settings() if reset else load_settings(), choices)
    if language is not None:
        current = replace(current, language=language.lower())
    if reset or language or any(value is not None for value in choices.values()):
        save_settings(current)
        note(f"Saved in {settings_path()}")
    if as_json:
        say_json(asdict(current))
    else:
        search = [
            (name.replace("_", "-"), str(value or AUTO)) for name, value in asdict(current.search).items()
        ]
        models = [("neural", current.neural_model or "off"), ("words", current.words_model)]
        say_table([("sensitivity", current.sensitivity), *search, *models, ("language", current.language)])
