"""Addresses that only this machine can reach."""

import ipaddress
import re


def loopback_address(text: str) -> tuple[str, int]:
    """Give a numeric host and a port, from `PORT` or `HOST:PORT`. No name is ever looked up."""
    found = re.fullmatch(r"(?:(?:\[(.+)\]|([^:]+)):)?([0-9]{1,5})", text)
    if not found or int(found[3]) > 65535:
        raise ValueError(f"{text!r} is not a port, or an address such as 127.0.0.1:9464")
    host = found[1] or found[2] or "localhost"
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        address = None
    if address is None or not address.is_loopback:
        raise ValueError(f"{host} is not a loopback address: use 127.0.0.1, [::1] or localhost")
    return str(address), int(found[3])
