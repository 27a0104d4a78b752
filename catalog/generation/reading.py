"""Moving an uploaded document's passages into the database, where any worker can reach them."""

from django.utils.translation import gettext as _

from catalog.generation.documents import read_passages
from catalog.generation.errors import DocumentError
from catalog.generation.passages import spread
from catalog.generation.steps import step
from catalog.models import Document, Job, Passage

_PASSAGES_PER_STEP = 2000


def read_document(job: Job, document: Document) -> None:
    generation, upload = document.generation, document.upload
    problems: list[str] = []
    try:
        if not (upload and upload.path.exists()):
            raise DocumentError(_("That upload is no longer kept; upload the file again."))
        texts = read_passages(upload.path, document.name, problems.append)
    except DocumentError as error:
        texts, problems = [], [str(error)]
    passages = [
        Passage(document=document, turn=turn, text=texts[place])
        for turn, place in enumerate(spread(len(texts)))
    ]
    # An earlier attempt may have stored the first of them.
    for start in range(document.passages.count(), len(passages), _PASSAGES_PER_STEP):
        with step(job, generation):
            Passage.objects.bulk_create(passages[start : start + _PASSAGES_PER_STEP])
    document.is_read, document.passage_count = True, len(passages)
    document.problem = " ".join(problems)
    with step(job, generation):
        document.save()
    if upload:
        upload.path.unlink(missing_ok=True)
        upload.delete()
