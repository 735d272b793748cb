import tempfile
from typing import Annotated, Any

import waitress
from django.conf import settings
from django.urls import get_resolver
from typer import Option

from slangq.management.base import SlangqCommand
from slangq.serve import LOOPBACK, check_host, end_with_supervisor
from slangq.wsgi import application

LARGEST_UPLOAD = 4 * 2**30


class Command(SlangqCommand):
    help = "Run the web server alone. `slangq serve` starts it with the workers."

    def handle(self, host: Annotated[str, Option(help="The address to listen on.")] = LOOPBACK) -> None:
        check_host(host)
        end_with_supervisor()
        tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)  # where waitress buffers large bodies
        _ = get_resolver().url_patterns  # import every view now, not during someone's first request
        proxy: dict[str, Any] = {}
        if settings.SECURE_SSL_REDIRECT:  # TLS ends at a proxy, the only thing that can reach this port
            proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
        waitress.serve(
            application,
            host=host,
            port=settings.PORT,
            threads=6,
            connection_limit=500,
            max_request_body_size=LARGEST_UPLOAD,
            ident="slangq",
            **proxy,
        )
