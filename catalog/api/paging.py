"""Each page starts after the last one's key, so the millionth item costs what the first does."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import BaseModel, Field

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    # The path of the next page, or null on the last.
    next: str | None


class Size(BaseModel):
    limit: int = Field(100, ge=1, le=1000)


class Paging(Size):
    after: int | None = Field(None, ge=0, lt=2**63)

    def filters(self) -> dict[str, Any]:
        """The fields that a subclass adds, where they were given."""
        return self.model_dump(exclude=set(Paging.model_fields), exclude_none=True)


def next_path(request: HttpRequest, after: object) -> str:
    query = request.GET.copy()
    query["after"] = str(after)
    return f"{request.path}?{query.urlencode()}"


def page_of(
    request: HttpRequest,
    paging: Paging,
    found: QuerySet[Any],
    order: str = "pk",
    shown: Callable[[list[Any]], Sequence[Any]] = list,
) -> dict[str, Any]:
    key = order.removeprefix("-")
    if paging.after is not None:
        found = found.filter(**{f"{key}__{'gt' if key == order else 'lt'}": paging.after})
    some = list(found.order_by(order)[: paging.limit + 1])
    items, has_more = some[: paging.limit], len(some) > paging.limit
    following = next_path(request, getattr(items[-1], key)) if has_more else None
    return {"items": shown(items), "next": following}
