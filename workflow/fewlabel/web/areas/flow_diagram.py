"""The PRISMA diagram."""

from starlette.responses import Response

from fewlabel.project.review.diagram import svg
from fewlabel.web.routing import Access, Area
from fewlabel.web.visit import Visit

area = Area()


@area.get("/prisma.svg", Access.SIGHTED)
def prisma(visit: Visit) -> Response:
    """The flow diagram."""
    return Response(svg(visit.project.flow()), media_type="image/svg+xml")
