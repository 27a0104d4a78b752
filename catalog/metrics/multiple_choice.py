"""Finding which choice a response picks."""

import functools
import re
import unicodedata

from catalog.metrics.kinds import Family, Kind, Setup
from catalog.metrics.options import Options, TextList, option
from catalog.metrics.scorers import RuleScorer, Score, ScoreError, Values
from catalog.metrics.values import reference_scorer, references, response
from catalog.translation import gettext as _
from catalog.translation import gettext_noop

_USUAL_CHOICES = (
    tuple("ABCDEFGHIJ"),
    tuple(str(number) for number in range(1, 11)),
    tuple("가나다라마"),
    tuple("ㄱㄴㄷㄹㅁ"),
    ("O", "X"),
)
_CIRCLED = re.compile("[①-⑳Ⓐ-ⓩ㉠-㉻]")
_KOREAN_ENDING = "번|입니다|이에요|예요|이다|이고|이며|[은는이가을를와과]\\b"
_ANNOUNCEMENT = (
    r"(?i:(?:\banswer|\b(?:correct|best|right) (?:option|choice))(?: is| would be|\s?[:=])"
    r"|\bI (?:would )?(?:choose|pick|select)|(?<![가-힣])(?:정답|답변|답)(?:은|\s?:))"
    r"[\s:(\[\"']{0,8}(?i:option |choice |보기 )?\(?"
)
_DENIAL = r"\)?(?:번?[은는이가]? (?:아니|아닙|오답|틀)| is (?:not|wrong|incorrect))"
_ALTERNATIVE = r"[)\]번]?\s?(?:,|/|or|and|또는|혹은|이나|[와과])\s?\(?"


class ChoiceOptions(Options):
    choices: TextList = option(
        gettext_noop("Choices"),
        gettext_noop(
            "The labels of the choices. Leave it empty for A to J, 1 to 10, 가 to 마, ㄱ to ㅁ, "
            "or O and X, whichever the reference uses."
        ),
        [],
    )


def _plain(text: str) -> str:
    """Without Markdown emphasis, and with ② as (2)."""
    text = _CIRCLED.sub(r"(\g<0>)", text)
    return re.sub(r"[*`$]", "", unicodedata.normalize("NFKC", text)).strip()


class _ChoiceReader:
    def __init__(self, choices: tuple[str, ...]) -> None:
        labels = {_plain(choice).strip("()"): choice for choice in choices}
        self.choices = {label.casefold(): choice for label, choice in labels.items()}
        any_label = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        # A single letter in running text keeps its case, or every "a" would be a choice.
        if all(len(label) > 1 for label in labels):
            any_label = f"(?i:{any_label})"
        label = rf"({any_label})(?:(?={_KOREAN_ENDING})|(?![\w'’]|[.,]\d))(?!{_DENIAL})"
        closed = rf"((?i:{any_label}))(?=\)|\.?$)"
        not_a_word = r"(?!(?:A|I) (?!is\b|or\b|and\b)[a-z])"
        self.alone = re.compile(rf"\W*+((?i:{any_label}))번?\W*+")
        self.announced = re.compile(
            rf"{_ANNOUNCEMENT}(?:(?!I (?:am|do|can|think)){label}|{closed})"
            rf"(?:{_ALTERNATIVE}{label})?"
        )
        self.listed = re.compile(rf"^[(\[]?({any_label})(?:[)\]:]|\.(?!\d))", re.MULTILINE)
        self.mentioned = re.compile(rf"(?<!\w)(?<!\d[.,])(?<!not ){not_a_word}{label}")

    def read(self, text: str) -> str | None:
        """The one choice made, by the clearest sign there is. Naming several picks none."""
        text = _plain(text)
        if alone := self.alone.fullmatch(text):
            labels = [alone[1]]
        elif announced := self.announced.findall(text):
            labels = announced[-1]
        else:
            labels = self.listed.findall(text) or self.mentioned.findall(text)
        picked = {self.choices.get(label.casefold()) for label in labels if label}
        return picked.pop() if len(picked) == 1 else None


_reader = functools.lru_cache(maxsize=64)(_ChoiceReader)


def _right_choices(
    answers: list[str], readers: list[_ChoiceReader]
) -> tuple[_ChoiceReader, set[str]]:
    # "2) Vitamin C" is choice 2, so a label that opens the reference decides the labels in use.
    opening = [reader for reader in readers if reader.listed.match(_plain(answers[0]))]
    for reader in opening or readers:
        if right := {choice for answer in answers if (choice := reader.read(answer))}:
            return reader, right
    raise ScoreError(_("The reference does not name one of the choices."))


def _multiple_choice(options: ChoiceOptions, _setup: Setup) -> RuleScorer:
    label_sets = [tuple(options.choices)] if options.choices else _USUAL_CHOICES
    readers = [_reader(labels) for labels in label_sets]

    def score(values: Values) -> Score:
        reader, right = _right_choices(references(values), readers)
        picked = reader.read(response(values))
        if picked is None:
            return Score(0, _("The response does not pick exactly one choice."))
        return Score(picked in right, extras={"choice": picked})

    return reference_scorer(score)


KINDS = (
    Kind(
        "multiple_choice",
        Family.RULE,
        gettext_noop("Multiple choice"),
        gettext_noop(
            "1 when the response picks the reference's choice, written as “B”, “(b)”, "
            "“The answer is B” or “정답은 ②번”. Picking several scores 0."
        ),
        ChoiceOptions,
        _multiple_choice,
    ),
)
