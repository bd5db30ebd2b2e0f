"""People and their attributes. Only an administrator or the identity provider sets these: no event can."""

import msgspec
from msgspec import Struct

from dyeline.audit.trail import Act, record
from dyeline.model.errors import NotFoundError
from dyeline.model.viewer import Viewer
from dyeline.store.database import Database, Transaction


class User(Struct, frozen=True):
    roles: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    region: str = ""


def decode_user(attributes: str | None) -> User:
    return msgspec.json.decode(attributes or "{}", type=User)


class Users:
    def __init__(self, records: Database) -> None:
        self._records = records

    def put(self, actor: Viewer, user_id: str, user: User) -> None:
        with self._records.write() as tx:
            write_user(tx, actor, user_id, user)

    def get(self, user_id: str) -> User:
        with self._records.read() as tx:
            user = stored_user(tx, user_id)
        if user is None:
            raise NotFoundError(f"no user has the id {user_id!r}")
        return user

    def after(self, user_id: str, count: int) -> list[tuple[str, User]]:
        """The next users, in the order of their ids."""
        sql = "SELECT id, attributes FROM users WHERE id > :id ORDER BY id LIMIT :count"
        with self._records.read() as tx:
            return [(id_, decode_user(attributes)) for id_, attributes in tx.rows(sql, id=user_id, count=count)]


def stored_user(tx: Transaction, user_id: str) -> User | None:
    attributes = tx.value("SELECT attributes FROM users WHERE id = :id", id=user_id)
    return None if attributes is None else decode_user(attributes)


def write_user(tx: Transaction, actor: Viewer, user_id: str, user: User) -> None:
    tx.run(
        """INSERT INTO users (id, attributes) VALUES (:id, :attributes)
        ON CONFLICT (id) DO UPDATE SET attributes = excluded.attributes""",
        id=user_id,
        attributes=msgspec.json.encode(user).decode(),
    )
    record(tx, actor, Act("user.set", user_id, msgspec.structs.asdict(user)))
