"""waitress, set so that strangers can neither fill the disk nor use up the connections.

waitress stores a whole body before Django sees it, and has one limit for everyone.
"""

from copy import copy
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer

from slangq.hosting.threads import WEB_THREADS
from slangq.web.body_limits import ANYONES_BYTES, Allowance, allowance

MAX_CONNECTIONS = 500
IDLE_SECONDS = 30
MAX_HEADER_BYTES = 32 * 2**10


class Request(HTTPRequestParser):
    adj: Adjustments
    allowed = Allowance()

    def __init__(self, adj: Adjustments, server: Server) -> None:
        super().__init__(adj)
        self.server = server

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked or self.content_length >= ANYONES_BYTES:
            self.allowed = allowance(self.path, self.headers, self.server.allowances())
            self.adj = copy(self.adj)
            self.adj.max_request_body_size = self.allowed.size
        if self.content_length >= self.adj.max_request_body_size:
            self.expect_continue = False  # or waitress asks for the body that it is about to refuse


class Connection(HTTPChannel):
    def parser_class(self, adj: Adjustments) -> Request:
        return Request(adj, self.server)

    def worth(self) -> tuple[bool, float]:
        """Lowest for the connection that has been quiet longest, unless it is someone's upload."""
        is_upload = self.request is not None and self.request.allowed.size > ANYONES_BYTES
        return is_upload or bool(self.total_outbufs_len), self.last_activity


class Server(TcpWSGIServer):
    channel_class = Connection

    def allowances(self) -> list[Allowance]:
        return [request.allowed for each in list(self.active_channels.values()) if (request := each.request)]

    def handle_accept(self) -> None:
        """With every connection in use, one that is not being answered makes way."""
        super().handle_accept()
        if len(self.active_channels) > MAX_CONNECTIONS:
            waiting = [each for each in list(self.active_channels.values()) if not each.requests]
            if waiting:
                min(waiting, key=Connection.worth).handle_close()


def run_web_server(application: WSGIHandler, host: str) -> None:
    proxy: dict[str, Any] = {}
    if settings.SECURE_SSL_REDIRECT:  # TLS ends at a proxy, the only thing that can reach this port
        proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    server = Server(
        application,
        host=host,
        port=settings.PORT,
        threads=WEB_THREADS.count,
        connection_limit=MAX_CONNECTIONS + 100,
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=5,
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=ANYONES_BYTES,
        asyncore_use_poll=True,  # select() fails beyond 1,024 open files
        ident="slangq",
        **proxy,
    )
    WEB_THREADS.set_count = server.task_dispatcher.set_thread_count
    server.run()
