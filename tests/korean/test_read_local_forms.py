from datetime import datetime

from django.utils import formats, translation

from catalog.money import money


def test_times_and_won_are_written_as_korean_writes_them():
    with translation.override("ko"):
        assert formats.localize(datetime(2026, 3, 5, 14, 7)) == "2026년 3월 5일 오후 2:07"
        assert money(1_234_500, "KRW") == "1,234,500원"
