"""Documents as people upload them."""

import io
from hashlib import sha256

from django.core.files.uploadedfile import SimpleUploadedFile


def uploaded(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def fact(topic, number):
    """A sentence like no other, so that its question is no near-duplicate."""
    code = sha256(f"{topic}{number}".encode()).hexdigest()
    return f"Rule {code[:20]} of {topic} applies on weekdays."


def passages(topic, count):
    return uploaded(f"{topic}.csv", "\n".join(["text", *(fact(topic, n) for n in range(count))]))


def pdf(*pages, password=None):
    """A page whose text is empty stands for a scan."""
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): each for key, each in entries.items()})

    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer, file = PdfWriter(), io.BytesIO()
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()
