"""SQLite's full-text indexes, which keep the words of a deleted row until they are rebuilt."""

import re
from dataclasses import dataclass

from dyeline.connectors.erasers.databases.statements import MARK, Session
from dyeline.connectors.erasers.databases.store import Store

_MODULE = re.compile(r"\busing\s+[\"'`\[]?(fts[345])\b", re.IGNORECASE)
_CONTENT = re.compile(r"""\bcontent\s*=\s*(?:'([^']*)'|"([^"]*)"|`([^`]*)`|\[([^]]*)\]|(\w+))""", re.IGNORECASE)
_ROWID = re.compile(r"""\bcontent_rowid\s*=\s*['"`\[]?([^'"`\],)]+)""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TextIndex:
    name: str
    is_fts5: bool
    content: str | None  # the table that it indexes, if that is not itself
    rowid: str

    @property
    def is_contentless(self) -> bool:
        return self.content == ""

    def is_of(self, table: str) -> bool:
        return table.lower() in (self.name.lower(), (self.content or self.name).lower())

    def rebuild(self, store: Store, session: Session) -> None:
        name = store.quoted(self.name)
        session.run(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")
        session.run(f"INSERT INTO {name} ({name}) VALUES ('optimize')")

    def may_keep_deleted(self, store: Store, session: Session) -> bool:
        """Words are stored cut up and compressed, so this goes by the shape of the index.

        A delete only adds a segment that cancels the older ones, so a lone segment has nothing cancelled.
        """
        if self.is_fts5:
            # A leaf's id starts with the number of its segment.
            segments = f"SELECT count(DISTINCT id >> 37) FROM {store.quoted(f'{self.name}_data')} WHERE id > 10"
        else:
            # Each prefix index has 1,024 levels of its own.
            segments = f"SELECT count(*) FROM {store.quoted(f'{self.name}_segdir')} WHERE level < 1024"
        return session.value(segments) > 1 or self.has_orphans(store, session)

    def has_orphans(self, store: Store, session: Session) -> bool:
        """Without triggers, the index is never told of a delete from the table that it indexes."""
        sizes = f"{self.name}_docsize"
        known = f"SELECT count(*) FROM sqlite_master WHERE name COLLATE NOCASE IN ({MARK}, {MARK})"
        if not self.content or session.value(known, sizes, self.content) < 2:
            return False
        rows = f"SELECT {store.quoted(self.rowid)} FROM {store.quoted(self.content)}"
        return bool(session.value(f"SELECT count(*) FROM {store.quoted(sizes)} WHERE rowid NOT IN ({rows})"))


def text_indexes(session: Session) -> list[TextIndex]:
    found = []
    for name, sql in session.rows("SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage = 0"):
        module, option, rowid = _MODULE.search(sql), _CONTENT.search(sql), _ROWID.search(sql)
        content = "".join(filter(None, option.groups())) if option else None
        if module:
            found.append(TextIndex(name, module[1].lower() == "fts5", content, rowid[1].strip() if rowid else "rowid"))
    return found
