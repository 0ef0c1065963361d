"""Listening: the owner on loopback, and jurors on a port of their own when the study is shared."""

import ipaddress
import socket
from typing import Self

import uvicorn
from starlette.types import Receive, Scope, Send

from parti.errors import PartiError
from parti.studio.apps import juror_app, owner_app
from parti.studio.context import Studio
from parti.studio.guard import Guard
from parti.study.store import Study

USUAL_PORT = 8642
_LOOPBACK = ("127.0.0.1", "localhost")


class Server:
    """Takes its ports when made, so `url` can be opened at once. `run` then answers until it is stopped."""

    def __init__(
        self, study: Study, port: int | None = None, *, share: bool = False, reader: str = "rules"
    ) -> None:
        self._sockets = [_listen("127.0.0.1", port, USUAL_PORT)]
        port = self._sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/"
        self.studio = Studio(study, reader=reader)
        self._apps = {port: Guard(owner_app(self.studio), {f"{host}:{port}" for host in _LOOPBACK})}
        if share:
            self._sockets.append(_listen("0.0.0.0", None, min(port + 1, 65535)))
            self.juror_port: int = self._sockets[1].getsockname()[1]
            hosts = [f"{host}:{self.juror_port}" for host in (*_local_addresses(), *_LOOPBACK)]
            self.studio.shared_at = f"http://{hosts[0]}"
            self._apps[self.juror_port] = Guard(juror_app(self.studio), hosts)
        config = uvicorn.Config(
            self._answer,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer requests until Ctrl-C or `stop`."""
        self._server.run(self._sockets)

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._server.should_exit = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.studio.jobs.shut_down()
        self.studio.sketches.shut_down()
        for listener in self._sockets:
            listener.close()

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._apps[scope["server"][1]](scope, receive, send)


def _listen(host: str, port: int | None, usual: int) -> socket.socket:
    """The port that was asked for; without one, the usual port or else any that is free."""
    try:
        listener = socket.create_server((host, usual if port is None else port))
    except OSError as error:
        if port is not None:
            raise PartiError(f"Port {port} is taken or not allowed. Give another with --port.") from error
        listener = socket.create_server((host, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def _local_addresses() -> list[str]:
    """This machine's addresses, those of a home or office network first."""
    import ifaddr

    found = [
        ipaddress.ip_address(ip.ip)
        for each in ifaddr.get_adapters()
        for ip in each.ips
        if isinstance(ip.ip, str)
    ]
    usable = [str(address) for address in found if not address.is_loopback and not address.is_link_local]
    return sorted(
        usable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10."))
    )
