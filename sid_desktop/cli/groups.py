"""Named sets of people."""

import click

from sid_desktop.cli.console import note, say, say_json, say_table
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import ListingGroup, json_option
from sid_desktop.quantities import people
from sid_desktop.store.groups import Groups


@click.group(cls=ListingGroup)
def groups() -> None:
    """List or manage named groups, for `sid speakers present --group`."""


@groups.command("list")
@json_option
@click.pass_obj
def list_(invocation: Invocation, as_json: bool) -> None:
    """List the groups. This is the default."""
    library = invocation.library()
    everyone = library.people()
    found = {g.name: [p.name for p in everyone if p.id in g.members] for g in Groups(library).list()}
    if as_json:
        for name, members in found.items():
            say_json({"name": name, "members": members})
    elif found:
        say_table([(name, ", ".join(members)) for name, members in found.items()])
    else:
        note("There is no group yet. Make one with: sid speakers groups set GROUP NAME...")


@groups.command("set")
@click.argument("group")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.pass_obj
def set_(invocation: Invocation, group: str, names: tuple[str, ...]) -> None:
    """Make a group of these people, or replace its members."""
    library = invocation.library()
    Groups(library).save(group, [library.named(name).id for name in names])
    saved = Groups(library).named(group)
    say(f"{saved.name} has {people(len(saved.members))}.")


@groups.command()
@click.argument("group")
@click.argument("new_name")
@click.pass_obj
def rename(invocation: Invocation, group: str, new_name: str) -> None:
    """Give a group another name."""
    held = Groups(invocation.library())
    held.rename(held.named(group).id, new_name)


@groups.command()
@click.argument("group")
@click.pass_obj
def delete(invocation: Invocation, group: str) -> None:
    """Delete a group. Its people stay."""
    held = Groups(invocation.library())
    held.delete(held.named(group).id)
