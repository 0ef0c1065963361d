"""Keeps other sites, and other machines, out of the studio."""

from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2_000_000  # uploads apart, which are sent with PUT and have their own limit
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """Answers only requests addressed to one of `hosts` that no other site sent."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:  # a site can point its own name at this machine
            return PlainTextResponse("This is not an address of the studio.", 403)
        is_page = scope["method"] == "GET" and "/api/" not in scope["path"]
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if headers.get("origin", f"http://{host}") != f"http://{host}" or (from_elsewhere and not is_page):
            return PlainTextResponse("Other sites may not use the studio.", 403)
        is_upload = scope["method"] == "PUT" and scope["path"].startswith("/api/uploads/")
        too_long = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES
        if too_long and not is_upload:
            return PlainTextResponse("The request is too large.", 413)
        return None
