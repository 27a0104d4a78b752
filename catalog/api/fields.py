"""The values that requests and replies are made of."""

from decimal import Decimal
from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer

from catalog.money import exact
from catalog.text import storable


def _refuse_unstorable(text: str) -> str:
    if storable(text) != text:
        raise ValueError(_("Text cannot hold a NUL character."))
    return text


Id = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, Field(max_length=200), AfterValidator(_refuse_unstorable)]
# As text, so that no client reads money or a limit as a float.
Exact = Annotated[Decimal, PlainSerializer(exact, return_type=str)]


class Input(BaseModel):
    # A misspelt option, such as a spending cap, must not pass unnoticed.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
