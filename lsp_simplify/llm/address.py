"""Where an endpoint is, and which key may go there. This is cheap to import."""

import ipaddress
import os
from urllib.parse import urlsplit

from lsp_simplify.errors import SimplifyError

# Without being named, a key goes only to the service that issued it.
_OWN_KEYS = {"https://api.openai.com": "OPENAI_API_KEY", "https://api.groq.com": "GROQ_API_KEY"}


def check_url(url: object) -> None:
    """The message never quotes the URL, which may hold a password."""
    try:
        parts = urlsplit(url if isinstance(url, str) and url.isprintable() else "")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SimplifyError("endpoint must be a URL, as in http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SimplifyError(
            "endpoint must hold no password or query; keep a key in an environment variable, "
            "and name that in endpoint_key_env"
        )


def host_of(url: str) -> str:
    return urlsplit(url).netloc


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def where_text_goes(url: str) -> str:
    """A sentence for the user."""
    if is_loopback(url):
        return f"Your sentences are sent to {host_of(url)}, a server on this machine."
    clear = ", unencrypted" if urlsplit(url).scheme == "http" else ""
    return f"Your sentences leave this machine: they are sent to {host_of(url)}{clear}."


def key_for(url: str, variable: str | None) -> str | None:
    parts = urlsplit(url)
    variable = variable or _OWN_KEYS.get(f"{parts.scheme}://{parts.netloc}".lower())
    if not variable:
        return None
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        # The name is left out too, in case the key itself was given in its place.
        named = variable if variable in _OWN_KEYS.values() else "that endpoint_key_env names"
        raise SimplifyError(f"{parts.netloc} needs a key in the environment variable {named}.")
    return key
