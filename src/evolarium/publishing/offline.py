"""The service worker that lets a published folder work offline after one visit."""

import base64
import hashlib
import json
from collections.abc import Mapping

from evolarium.publishing.node import STATIC

SERVICE_WORKER = "evolarium-offline.js"


def service_worker(page_seals: Mapping[str, str], parts: Mapping[str, bytes]) -> str:
    """Both are by path. A page is known by its seal, not by its bytes, since some hosts add to pages."""
    hashes = {path: base64.b64encode(hashlib.sha256(part).digest()).decode() for path, part in parts.items()}
    listing = {"pages": page_seals, "parts": {path: f"sha256-{text}" for path, text in hashes.items()}}
    version = hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]
    script = (STATIC / "offline.js").read_text(encoding="utf-8")
    return f"{script}\nkeepOffline(self, {json.dumps({'version': version, **listing}, indent=1)});\n"
