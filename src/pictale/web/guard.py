"""Answers only those who know the secret, and only from the page itself.

The secret is part of the path. A cookie would also go to every other port of this machine.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REFUSAL = "Open the whole address that pictale serve printed. It changes with each start."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guarded(app: ASGIApp, port: int, secret: str) -> ASGIApp:
    """`app`, under the path `/secret/`."""
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    mounted = Router([Mount(f"/{secret}", app)])

    def admits(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, given = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in hosts
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(given.encode(), secret.encode())
        )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer: ASGIApp = mounted if admits(scope) else PlainTextResponse(_REFUSAL, 403)
        await answer(scope, receive, send_with_headers)

    return guard
