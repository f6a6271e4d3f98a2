"""Validates the addresses to which remeasure may send something private."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def private_address(url: str) -> str:
    """Raises ValueError, with a message that does not repeat the address."""
    try:
        parts = urlsplit(url)
        whole = parts.hostname and parts.port != 0 and url.isprintable() and " " not in url
    except ValueError:
        whole = False
    if not whole or parts.scheme not in ("https", "http"):
        raise ValueError("Give a whole address that starts with https://.")
    if parts.scheme == "http" and not is_loopback(url):
        raise ValueError("Use https://. Plain http is only for this machine, as at 127.0.0.1.")
    return url
