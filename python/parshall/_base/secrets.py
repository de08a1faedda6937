from parshall import _core


def without_secrets(text: str, *, whole_query: bool = True) -> str:
    """The text with *** for the passwords, keys and signatures of its URLs.

    Any parameter of a location may be a key. Of other text, only those that are named so need go.
    """
    shown = _core.without_secrets(text.encode(errors="surrogatepass"), whole_query)
    return shown.decode(errors="surrogatepass")
