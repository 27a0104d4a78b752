import re
from html.parser import HTMLParser

import pytest
from django.utils import translation

from tests.access import scene
from tests.access.routes import address, addresses, routes
from tests.access.walk import client_of
from tests.loopback import serving

KOREAN = {"Accept-Language": "ko"}
# Proper names, formats and units, and then words that a user types or a model is asked for.
ALLOWED = set(
    """
    Evalsite English API URL HTTP JSON Lines CSV TSV XLSX PDF Excel ID MB ms UTC LLM RAG AI UX USD
    SQL Azure Slack Python SSE NFC BLEU sacreBLEU chrF BERTScore MRR McNemar Holm txt md docx zip
    ko en esc GET POST PUT PATCH id query question response macro micro binary
    """.split()  # noqa: SIM905
)
# Words on their own: not parts of a key, a path, a file name or an address.
ENGLISH_WORD = re.compile(r"(?<![A-Za-z0-9_./:@{$-])[A-Za-z]{2,}(?![A-Za-z0-9_@}\[]|[./:-][\w/])")
QUOTED_EXAMPLE = "“The answer is B”"
SPOKEN_ATTRIBUTES = {"title", "alt", "aria-label", "placeholder"}
NOT_PROSE = {"script", "style", "code", "pre", "textarea"}


class Prose(HTMLParser):
    """What a reader sees or a screen reader says."""

    def __init__(self):
        super().__init__()
        self.texts, self.skipped = [], None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        # The icon font draws a picture in place of a name.
        is_icon = "material-symbols" in (attrs.get("class") or "")
        if tag in NOT_PROSE or is_icon or attrs.get("translate") == "no":
            self.skipped = self.skipped or tag
        if attrs.get("translate") != "no":
            self.texts += [attrs[name] for name in SPOKEN_ATTRIBUTES if attrs.get(name)]

    def handle_endtag(self, tag):
        self.skipped = None if tag == self.skipped else self.skipped

    def handle_data(self, data):
        if not self.skipped:
            self.texts.append(data)


def english_in(response):
    prose = Prose()
    prose.feed(response.text.replace(QUOTED_EXAMPLE, ""))
    return {
        " ".join(text.split()) for text in prose.texts if set(ENGLISH_WORD.findall(text)) - ALLOWED
    }


def pages_of(site):
    superuser, reviewer, stranger = map(client_of, ("superuser", "reviewer", "anonymous"))
    named = addresses(site)
    for url in (address(route, site) for route in routes() if not route.pattern.startswith("api/")):
        yield url, superuser.get(url, headers=KOREAN)
    for kind in ("answer_accuracy", "custom", "regex", "f1"):
        url = f"{named['admin:catalog_metric_add']}&kind={kind}"
        yield url, superuser.get(url, headers=KOREAN)
    for name, url in named.items():
        if name.endswith("_add"):
            yield f"{url}, sent blank", superuser.post(url, headers=KOREAN)
    yield "not found", superuser.get("/nowhere/", headers=KOREAN)
    yield "refused", reviewer.get(named["usage:settings"], headers=KOREAN)
    yield "staff only", reviewer.get("/admin/", headers=KOREAN)
    yield (
        "wrong password",
        stranger.post("/login/", {"username": "가", "password": "나"}, headers=KOREAN),
    )


@pytest.mark.django_db(transaction=True)
def test_no_english_is_left_on_any_page():
    with serving(scene.answering_in_korean()) as server, translation.override("ko"):
        site = scene.build(server)
    pages = {
        name: page
        for name, page in pages_of(site)
        if not page.streaming and b"<html" in page.content
    }
    left = {text: name for name, page in pages.items() for text in english_in(page)}
    assert len(pages) > 80
    assert not left, "\n".join(f"{name}: {text}" for text, name in left.items())
