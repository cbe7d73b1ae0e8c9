import pytest

from engine.base.errors import BadInput
from engine.base.files import decode
from engine.base.workspace import BUNDLED

SHORT = ["", "ä", "“a” ü", "— ü", "ÄÖÜ;ß\n" * 3000, "x" * 20_000 + "März", "{{ x }}|||###%%% ü ~~~", "Café ☕️🎉 #a"]
MIXED = [path.read_text() for pattern in ("docs/*.md", "playbooks/*.yaml") for path in sorted(BUNDLED.glob(pattern))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_reads_back_whatever_its_mix_of_languages_and_signs(encoding):
    texts = [text.encode(encoding, "ignore").decode(encoding) for text in SHORT + MIXED]
    assert [text[:40] for text in texts if decode(text.encode(encoding), "file") != text] == []


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04\x14\0\0\0", b"\x81\x8d"])
def test_other_bytes_are_refused(content):
    with pytest.raises(BadInput, match="not a text file"):
        decode(content, "file")
