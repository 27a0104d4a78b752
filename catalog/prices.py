"""Token counts, and what they cost."""

from decimal import MAX_PREC, Context, Decimal
from typing import NamedTuple

_EXACT = Context(prec=MAX_PREC)


class Tokens(NamedTuple):
    input: int  # all input, the cached part included
    output: int  # all billed output, reasoning included
    cached: int = 0


class Prices(NamedTuple):
    """Prices per million tokens. None is unknown, which is not the same as free."""

    input: Decimal | None = None
    output: Decimal | None = None
    cached: Decimal | None = None

    @property
    def known(self) -> bool:
        return self.input is not None and self.output is not None

    def cost(self, tokens: Tokens | None) -> Decimal | None:
        if tokens is None or self.input is None or self.output is None:
            return None
        cached_price = self.input if self.cached is None else self.cached
        total = _EXACT.multiply(self.input, tokens.input - tokens.cached)
        total = _EXACT.fma(cached_price, tokens.cached, total)
        total = _EXACT.fma(self.output, tokens.output, total)
        return _EXACT.scaleb(total, -6)
