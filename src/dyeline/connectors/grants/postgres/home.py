"""Our schema, and the table of mask keys in it."""

from collections.abc import Collection, Iterator, Mapping

from dyeline.connectors.grants.postgres.catalog import Catalog
from dyeline.connectors.grants.postgres.names import KEYS, PUBLIC, SCHEMA, grantees, literal, quoted
from dyeline.connectors.grants.postgres.rights import holders
from dyeline.model.digests import key_of
from dyeline.model.errors import ConflictError
from dyeline.model.grants import Key, Step


def label_for(mask_key: bytes) -> str:
    return f"Masking views, kept by Dyeline {key_of('installation', mask_key.hex())[:12]}"


def require_ours(catalog: Catalog, label: str, managed: Collection[str]) -> None:
    if (schema := catalog.schemas.get(SCHEMA)) is None:
        return
    if schema.comment != label:
        hint = "drop or rename it; two installations cannot drive one database"
        raise ConflictError(f"the schema {SCHEMA} was not made by this installation of Dyeline", hint=hint)
    if schema.owner != catalog.login and any(schema.owner in holders(catalog, it) for it in managed):
        hint = f"make {catalog.login} its owner"
        raise ConflictError(f"a mapped role owns the schema {SCHEMA}, and so could get the mask key", hint=hint)


def furnishing(
    catalog: Catalog, label: str, secrets: Mapping[str, str], tables: Collection[Key], roles: Collection[str]
) -> Iterator[Step]:
    """What the masking views of these tables need."""
    strangers = grantees({PUBLIC, *catalog.default_grantees})
    if tables and SCHEMA not in catalog.schemas:
        name = quoted(SCHEMA)
        sql = f"CREATE SCHEMA {name};\nCOMMENT ON SCHEMA {name} IS {literal(label)};\n"
        yield Step(
            f"{sql}REVOKE ALL ON SCHEMA {name} FROM {strangers}", "make a schema for masking views", tables, roles
        )
    if not secrets:
        return
    name, found = quoted(*KEYS), catalog.tables.get(KEYS)
    # Row security with no policy also keeps out the members of pg_read_all_data.
    closing = f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY;\nREVOKE ALL ON {name} FROM"
    if found is None:
        sql = f"CREATE TABLE {name} (mask text PRIMARY KEY, secret text NOT NULL);\n{closing} {strangers}"
        yield Step(sql, "make a private table for the mask keys", tables, roles)
    elif found.grants or found.writes or not found.has_row_security:
        sql = f"{closing} {grantees({PUBLIC, *found.writes, *(it.grantee for it in found.grants)})} CASCADE"
        yield Step(sql, "make the mask keys private again", only_narrows=True)
    if found is None or found.comment != " ".join(sorted(secrets)):
        for mask, secret in sorted(secrets.items()):
            sql = f"INSERT INTO {name} VALUES ({literal(mask)}, $1) ON CONFLICT (mask) DO UPDATE SET secret = $1"
            yield Step(sql, f"store the key of the {mask} mask", tables, roles, secrets=[secret])
        yield Step(f"COMMENT ON TABLE {name} IS {literal(' '.join(sorted(secrets)))}", "note which keys are stored")


def clearing(catalog: Catalog, *, needs_keys: bool, needs_schema: bool) -> Iterator[Step]:
    if KEYS in catalog.tables and not needs_keys:
        yield Step(f"DROP TABLE {quoted(*KEYS)} CASCADE", "remove the mask keys")
    has_guests = any(key[0] == SCHEMA and key != KEYS and it.kind != "v" for key, it in catalog.tables.items())
    if SCHEMA in catalog.schemas and not needs_schema and not has_guests:
        yield Step(f"DROP SCHEMA {quoted(SCHEMA)}", "remove the schema for masking views")
