"""Apprise carries an alert's sentence to chat, push and mail services."""

from typing import Any

import msgspec

from bardo_proto.errors import missing_extra

# Slack and Discord would obey these as a mention of everyone, or as a link under other words.
_INERT = {"<": "‹", ">": "›", "@": "＠", "](": "] ("}
_KINDS = {"done": "success", "failed": "failure", "death": "failure"}


def service_at(url: str) -> Any:
    """Raise ValueError, without repeating the URL, if Apprise cannot use it."""
    try:
        import apprise
    except ImportError:
        raise ValueError(missing_extra("notify")) from None
    # Its default pictures would have each reader's client fetch from its makers' site.
    asset = apprise.AppriseAsset(app_id="Bardo", app_desc="Bardo", app_url="", image_url_mask="")
    asset.image_url_logo = ""
    service = apprise.Apprise(asset=asset)
    if not service.add(url):
        raise ValueError("is not a URL that Apprise knows, such as ntfy://HOST/TOPIC")
    return service


def send(url: str, payload: bytes, timeout_s: float) -> bool:
    """Give True if the service took it. This blocks."""
    alert = msgspec.json.decode(payload)
    body = "\n".join(one["text"] for one in [alert, *alert["others"][:20]])
    for obeyed, inert in _INERT.items():
        body = body.replace(obeyed, inert)
    kind = _KINDS.get(alert["when"], "warning")
    title = f"Bardo: {alert['rule']}"
    return bool(service_at(url).notify(body, title, kind, body_format="text", timeout=timeout_s))
