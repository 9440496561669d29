"""Short names for the daemons that one viewer watches."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bardo_proto.text import safe_text
from bardo_proto.transport.home import Address, Home


def label_daemons(texts: Iterable[str]) -> dict[str, Address]:
    """Name each daemon by its host or its folder, or in full where those are alike.

    One given twice counts once.
    """
    spellings = {Address.parse(text): text for text in texts}
    names = {address: _names(address, text) for address, text in spellings.items()}
    uses = Counter(short for short, _ in names.values())
    return {
        safe_text(short if uses[short] == 1 else full): address
        for address, (short, full) in names.items()
    }


def _names(address: Address, text: str) -> tuple[str, str]:
    if address.tcp:
        return address.tcp.host, str(address).removeprefix("tcp://")
    path: Path = address.directory if text.startswith("ipc://") else Home.at(text).path
    return path.name, str(path)
