"""Named sets of people, for saying quickly who is here today."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from sid_desktop.errors import SidError
from sid_desktop.store.erasure import current_ids
from sid_desktop.store.library import Library
from sid_desktop.store.names import clean_name, name_key, printable


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    members: frozenset[int]


class Groups:
    def __init__(self, library: Library) -> None:
        self._library = library

    def list(self) -> list[Group]:
        """In the order of their names."""
        with self._library.database.snapshot() as sql:
            members = "SELECT speaker_id FROM members WHERE group_id = ?"
            groups = [
                Group(number, name, frozenset(row[0] for row in sql.execute(members, (number,))))
                for number, name in sql.execute("SELECT id, name FROM groups")
            ]
        return sorted(groups, key=lambda group: name_key(group.name))

    def named(self, name: str) -> Group:
        for group in self.list():
            if name_key(group.name) == name_key(name):
                return group
        raise SidError(f"There is no group called {printable(name)}.")

    def save(self, name: str, speaker_ids: Iterable[int]) -> None:
        """Makes a group, or replaces the members of the one that has this name."""
        name = clean_name(name)
        with self._library.changing() as sql:
            insert, current = "INSERT INTO groups (name) VALUES (?)", current_ids(sql)
            group_id = _holder(sql, name) or sql.execute(insert, (name,)).lastrowid
            sql.execute("DELETE FROM members WHERE group_id = ?", (group_id,))
            members = {(group_id, current[number]) for number in speaker_ids if number in current}
            sql.executemany("INSERT INTO members VALUES (?, ?)", members)

    def rename(self, group_id: int, name: str) -> None:
        name = clean_name(name)
        with self._library.changing() as sql:
            if _holder(sql, name) not in (None, group_id):
                raise SidError(f"There is already a group called {name}.")
            sql.execute("UPDATE groups SET name = ? WHERE id = ?", (name, group_id))

    def delete(self, group_id: int) -> None:
        """Its members stay in the library."""
        with self._library.changing() as sql:
            sql.execute("DELETE FROM groups WHERE id = ?", (group_id,))


def _holder(sql: Connection, name: str) -> int | None:
    groups = sql.execute("SELECT id, name FROM groups").fetchall()
    return next((number for number, held in groups if name_key(held) == name_key(name)), None)
