"""Files that are nearly right, and files that are noise, for property tests."""

from hypothesis import strategies as st

SYNTAX = [
    *(bytes([byte]) for byte in b'",;\t\r\n\0[]{}<>&|/ \xff'),
    b"\\ud800",
    b"sep=",
    b"\xef\xbb\xbf",
]
NOISE = st.binary(max_size=20) | st.lists(st.sampled_from(SYNTAX), max_size=8).map(b"".join)


@st.composite
def _edited(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start, noise = draw(st.integers(0, len(content))), draw(NOISE)
        end = start + draw(st.sampled_from([0, len(noise), len(content)]))
        content = content[:start] + noise + content[end:]
    return content


def damaged(content):
    """`content` with bytes added, overwritten or cut off; or nothing like it."""
    return _edited(content) | NOISE
