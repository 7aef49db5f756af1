"""From a file's bytes to its text."""

import codecs

import webencodings


def decode_text(data: bytes, encoding: str = "utf-8") -> str:
    """Decode with the named Python codec, unless a BOM says otherwise, and end lines with LF.

    Undecodable bytes become U+FFFD. An unknown codec raises LookupError.
    """
    text, _ = webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n")
