"""Addresses of the Criteria pages, and a page's form as a browser would send it untouched."""

from html.parser import HTMLParser

from django.urls import reverse

NOWHERE = "http://127.0.0.1:9"


def url(name, *objects, **query):
    ids = [getattr(each, "pk", each) for each in objects]
    query = {key: getattr(each, "pk", each) for key, each in query.items()}
    return reverse(f"admin:catalog_{name}", args=ids, query=query)


class Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.inert, self.select, self.textarea = {}, False, None, None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.inert = self.inert or tag == "template"
        if self.inert:
            return
        if tag == "option" and self.select is not None:
            if self.select[-1] is None or "selected" in attrs:
                self.select[-1] = attrs["value"]
        elif "name" in attrs and (attrs.get("type") != "checkbox" or "checked" in attrs):
            self.add(tag, attrs)

    def add(self, tag, attrs):
        start = {"select": None, "textarea": "", "input": "on" if "checked" in attrs else ""}
        if tag in start:
            values = self.values.setdefault(attrs["name"], [])
            values.append(attrs.get("value", start[tag]))
            self.select = values if tag == "select" else None
            self.textarea = values if tag == "textarea" else None

    def handle_data(self, data):
        if self.textarea is not None:
            self.textarea[-1] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.inert = self.inert and tag != "template"
        self.textarea = None


def submit(client, address, changes=None, button="_save"):
    controls = Controls()
    controls.feed(client.get(address).text)
    return client.post(address, controls.values | (changes or {}) | {button: "1"})
