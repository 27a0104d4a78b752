"""Which role each column of a file gets."""

from collections.abc import Collection, Mapping, Sequence

from django.utils.translation import gettext as _

from catalog import keys
from catalog.imports.errors import ImportRefused
from catalog.keys import Role
from catalog.mapping import find
from catalog.tabular import fold, propose_roles

Roles = dict[str, Role]
# The roles of the columns that a set keeps. Outputs belong to a version.
KEPT = (Role.INPUT, Role.REFERENCE, Role.METADATA)


def as_stored(columns: Sequence[str], stored: Collection[str]) -> list[str]:
    """A column that the set has keeps the set's spelling."""
    spellings = {fold(name): name for name in stored}
    return [spellings.get(fold(column), column) for column in columns]


def decide_roles(
    columns: Sequence[str],
    stored: Mapping[str, Role],
    chosen: Mapping[str, Role] | None = None,
    inputs: Collection[str] = (),
    references: Collection[str] = (),
) -> Roles:
    """What was chosen wins, then what placeholders and mappings need, then what is stored."""
    columns = as_stored(columns, stored)
    sent = {column for name in inputs if (column := find(name, columns))}
    read = {find(name, columns) for name in references}
    roles = propose_roles(columns, sent)
    for column, proposed in roles.items():
        if not (column in sent and proposed == Role.INPUT):
            roles[column] = stored.get(column, proposed)
        if column in read and roles[column] == Role.METADATA:
            roles[column] = Role.REFERENCE
    for name, role in (chosen or {}).items():
        if found := find(name, columns):
            roles[found] = Role(role)
    return roles | ({keys.ID: Role.ID} if keys.ID in roles else {})


def with_role(roles: Mapping[str, Role], *wanted: Role) -> list[str]:
    return [column for column, role in roles.items() if role in wanted]


def id_index(roles: Mapping[str, Role]) -> int | None:
    found = with_role(roles, Role.ID)
    if len(found) > 1:
        raise ImportRefused(
            _("The columns “%(first)s” and “%(second)s” cannot both be the id.")
            % {"first": found[0], "second": found[1]}
        )
    return list(roles).index(found[0]) if found else None


def check_appendable(roles: Roles, stored: Roles, header_row: int | None) -> None:
    for column, role in stored.items():
        if role == Role.INPUT and column not in roles:
            raise missing_column(column, header_row)
        if role in KEPT and roles.get(column, role) != role:
            raise ImportRefused(
                _("Appended rows cannot change the role of the column “%(column)s”.")
                % {"column": column}
            )
    for column in with_role(roles, Role.INPUT):
        if stored.get(column) != Role.INPUT:
            raise ImportRefused(
                _(
                    "The set's rows have no input “%(column)s”; give the column another role, or "
                    "add it to the set first."
                )
                % {"column": column}
            )


def missing_column(column: str, header_row: int | None) -> ImportRefused:
    return ImportRefused(
        _("The header in row %(row)s lacks the column “%(column)s”, which the set needs.")
        % {"row": header_row or 1, "column": column}
    )
