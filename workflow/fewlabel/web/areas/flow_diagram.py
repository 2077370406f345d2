"""The PRISMA diagram of titles and abstracts."""

from starlette.responses import Response

from fewlabel.core.errors import InputError
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()


@area.get("/prisma.svg", Access.SIGHTED)
def prisma(visit: Visit) -> Response:
    """The flow diagram."""
    if (counts := visit.project.counts().prisma) is None:
        raise InputError("Only a screening project has a PRISMA diagram.")
    return visit.render("prisma.svg", counts=counts)
