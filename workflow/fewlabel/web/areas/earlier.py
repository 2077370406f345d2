"""The screens of one project."""

from fewlabel.web import api, forms, screens
from fewlabel.web.routing import Access, Area

area = Area()
for _name in ("start", "progress", "records", "record", "export"):
    area.get(f"/{_name}", Access.OWNER)(getattr(screens, _name))
area.get("/", Access.OWNER)(screens.label)
for _name in ("last", "opinion"):
    area.get(f"/api/{_name}", Access.OWNER)(getattr(api, _name))
for _path, _handler in {
    "/start": forms.set_task,
    "/record": forms.decide,
    "/audit": forms.start_audit,
    "/api/queue": api.queue,
    "/api/decide": api.decide,
}.items():
    area.post(_path, Access.OWNER)(_handler)
area.tab("/", Access.MEMBER, 10)(lambda _: "Label")
area.tab("/records", Access.MEMBER, 20)(lambda _: "Records")
area.tab("/progress", Access.MEMBER, 40)(lambda _: "Progress")
area.tab("/start", Access.OWNER, 90)(lambda _: "Setup")
