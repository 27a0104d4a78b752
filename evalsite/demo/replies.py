"""What the demo's endpoints share: reading a request, counting usage and refusing."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError

from evalsite.demo.wording import token_count

Body = TypeVar("Body", bound=BaseModel)

to_json = partial(json.dumps, ensure_ascii=False)
json_reply = partial(web.json_response, dumps=to_json)


def bad_request(message: str) -> web.HTTPBadRequest:
    error = {"error": {"message": message, "type": "invalid_request_error"}}
    return web.HTTPBadRequest(text=to_json(error), content_type="application/json")


async def read_body(request: web.Request, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(await request.read())
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "body"
        raise bad_request(f"{place}: {problem['msg']}") from None


def usage(prompt: Iterable[str], completion: str = "") -> dict[str, Any]:
    sent, received = sum(map(token_count, prompt)), token_count(completion)
    return {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
