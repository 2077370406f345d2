"""`fewlabel app`. The parser imports this module, so the library is imported only in `main`."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from urllib.parse import urlsplit

from fewlabel.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add(
        "--home",
        type=Path,
        default=Path("~/fewlabel-projects"),
        metavar="DIR",
        help="the folder of your projects (default: ~/fewlabel-projects)",
    )
    add("--port", type=int, metavar="N", help="default: the first free one from 8765")
    add("--no-browser", action="store_true", help="only print the link")
    add = parser.add_argument_group("serving a network, over HTTPS only").add_argument
    add("--public-url", metavar="URL", help="the address that colleagues open: https://HOST[:PORT]")
    add("--certificate", type=Path, metavar="FILE", help="serve HTTPS with this PEM certificate")
    add("--key", type=Path, metavar="FILE", help="its private key, if that is in another file")
    add("--host", help="with --certificate, the address to listen on (default: 0.0.0.0)")
    add("--behind-proxy", action="store_true", help="leave HTTPS to a proxy on this machine")


def main(options: Namespace) -> int:
    """Serve the projects in the home folder."""
    from fewlabel.project.home import Home, kept_token
    from fewlabel.web.server import LOOPBACK, listen, serve
    from fewlabel.web.site import Site

    public_url, host, port = _public_url(options), LOOPBACK, options.port
    if public_url and options.certificate:
        host = options.host or "0.0.0.0"
        port = (urlsplit(public_url).port or 443) if port is None else port
    with listen(port, host) as listener:
        home = Home(options.home)
        site = Site(kept_token(home.own), home, public_url=public_url)
        serve(site, listener, not options.no_browser, options.certificate, options.key)
    return 0


def _public_url(options: Namespace) -> str | None:
    """The address for a network, as a browser writes it in Origin, if the flags fit together."""
    if (options.host or options.key) and not options.certificate:
        raise InputError("--host and --key need --certificate: a network gets HTTPS only.")
    if options.public_url is None:
        if options.certificate or options.behind_proxy:
            raise InputError("Give the address that colleagues will open, with --public-url.")
        return None
    url = options.public_url.lower().rstrip("/").removesuffix(":443")
    found = re.fullmatch(r"https://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::([1-9][0-9]{0,4}))?", url)
    if not found or int(found[2] or 443) > 65535:
        raise InputError(
            f"--public-url {options.public_url}: give https://HOST or https://HOST:PORT, with no "
            "path. Plain HTTP would show every link and record to the network."
        )
    if bool(options.certificate) == options.behind_proxy:
        raise InputError("--public-url needs either --certificate, or --behind-proxy.")
    return str(url)
